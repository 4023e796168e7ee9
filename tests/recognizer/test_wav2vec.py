import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import save_file

from earmark.progress import finish
from earmark.recognizer import encoders
from earmark.recognizer.encoder_download import add_encoder
from earmark.recognizer.encoder_spec import W2V_BERT, EncoderSpec
from earmark.recognizer.encoders import load_encoder
from tests.recognizer.test_encoders import relative_error, sound
from tests.recognizer.tiny_wav2vec import tiny_wav2vec

KINDS = {
    "wav2vec2": {},
    "mms": {"do_stable_layer_norm": True, "feat_extract_norm": "layer", "adapter_attn_dim": 4},
    "hubert": {"family": "hubert", "conv_pos_batch_norm": True},
    "wavlm": {"family": "wavlm"},
    "data2vec": {"family": "data2vec-audio"},
}


@pytest.fixture(params=["w2v-bert", *KINDS])
def tiny(request, tmp_path):
    """The spec, its weights, and what the whole model gives at the same layer."""
    if request.param == "w2v-bert":
        config = transformers.Wav2Vec2BertConfig(
            hidden_size=64, intermediate_size=256, num_attention_heads=1, num_hidden_layers=3
        )
        torch.manual_seed(0)
        model, weights = transformers.Wav2Vec2BertModel(config).eval(), tmp_path / "bert"
        save_file(model.state_dict(), weights)
        spec = EncoderSpec("bert", "Tiny w2v-BERT", 64, layers=2, family=W2V_BERT)
        extractor, margins = transformers.SeamlessM4TFeatureExtractor(), (200, 40)
    else:
        model, weights = tiny_wav2vec(tmp_path, **KINDS[request.param]), None
        spec = finish(add_encoder(str(tmp_path)))
        assert spec.layers == 3
        extractor, margins = transformers.Wav2Vec2FeatureExtractor(), 40

    def reference(wave):
        inputs = extractor(np.pad(wave, margins, "reflect"), sampling_rate=16000, return_tensors="pt")
        return model(**inputs, output_hidden_states=True).hidden_states[spec.layers][0].detach().numpy()

    return spec, weights, reference


def test_features_agree_with_the_whole_model_whatever_the_batch(tiny, monkeypatch):
    spec, weights, reference = tiny
    for dtype, tolerance in [(torch.float32, 1e-3), (torch.bfloat16, 0.03)]:
        monkeypatch.setattr(encoders, "fast_dtype", lambda device, dtype=dtype: dtype)
        encoder = load_encoder(spec, weights)
        [alone] = encoder.encode([sound(1)])
        assert relative_error(alone, reference(sound(1))) < tolerance
        assert np.array_equal(alone, encoder.encode([sound(2, seed=1), sound(1)])[1])


def test_any_length_or_silence_gives_a_finite_frame_for_each_20_ms_begun(tiny):
    spec, weights, _ = tiny
    waves = [sound(0), sound(0.005), sound(0.0201), np.zeros(8000, np.float32), sound(30.01)]
    features = load_encoder(spec, weights).encode(waves)
    assert [one.shape for one in features] == [(frames, spec.width) for frames in (1, 1, 2, 25, 1501)]
    assert all(np.isfinite(one).all() for one in features)
