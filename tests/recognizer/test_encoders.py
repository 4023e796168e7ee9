from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier, BrokenBarrierError

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from earmark.errors import EarmarkError
from earmark.recognizer import encoders
from earmark.recognizer.encoder_catalog import BUILT_IN_ENCODER, encoder_spec
from earmark.recognizer.encoders import load_encoder
from earmark.recognizer.precision import best_device, fast_dtype, fast_int8
from tests.recognizer.tiny_whisper import tiny_whisper

SPEC, TENSORS = tiny_whisper()


def sound(seconds, seed=0):
    time = np.arange(round(16000 * seconds)) / 16000
    noise = np.random.default_rng(seed).normal(0, 0.02, len(time))
    return (noise + 0.3 * np.sin(2 * np.pi * (200 + 90 * time) * time) * np.sin(5 * time)).astype(np.float32)


def relative_error(values, reference):
    return np.linalg.norm(values - reference) / np.linalg.norm(reference)


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    path = tmp_path_factory.mktemp("encoder") / "tiny.safetensors"
    save_file(TENSORS, path)
    return path


@pytest.fixture(scope="module", params=["whisper", "built in"])
def encoder(request, weights):
    return load_encoder(SPEC if request.param == "whisper" else encoder_spec(BUILT_IN_ENCODER), weights)


def with_transformers(wave, frames):
    """The features of the wave, padded with silence to so many frames."""
    from transformers import WhisperConfig, WhisperFeatureExtractor
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    mel = WhisperFeatureExtractor()(wave, sampling_rate=16000, return_tensors="pt").input_features
    config = WhisperConfig(
        d_model=128,
        encoder_layers=2,
        encoder_attention_heads=2,
        encoder_ffn_dim=512,
        max_source_positions=frames,
    )
    reference = WhisperEncoder(config).eval()
    reference.layer_norm = torch.nn.Identity()
    state = {name.removeprefix("model.encoder."): torch.tensor(tensor) for name, tensor in TENSORS.items()}
    reference.load_state_dict(state | {"embed_positions.weight": state["embed_positions.weight"][:frames]})
    return reference(mel[..., : 2 * frames]).last_hidden_state[0, : len(wave) // 320].detach().numpy()


@pytest.mark.parametrize(
    ("dtype", "int8", "tolerance"),
    [(torch.float32, False, 1e-3), (torch.bfloat16, False, 0.03), (torch.float32, True, 0.05)],
)
def test_thirty_seconds_agree_with_transformers(weights, monkeypatch, dtype, int8, tolerance):
    monkeypatch.setattr(encoders, "fast_dtype", lambda device: dtype)
    monkeypatch.setattr(encoders, "fast_int8", lambda device: int8 and fast_int8(device))
    [features] = load_encoder(SPEC, weights).encode([sound(30)])
    assert relative_error(features, with_transformers(sound(30), 1500)) < tolerance


def test_a_short_clip_comes_out_much_as_if_padded(weights):
    [features] = load_encoder(SPEC, weights).encode([sound(2)])
    padded, bare = with_transformers(sound(2), 1500), with_transformers(sound(2), 100)
    assert relative_error(features, padded) < relative_error(bare, padded) / 3


def test_batch_mates_change_nothing(encoder):
    waves = [sound(0.73), 30 * sound(2.001, 1), sound(0.01, 2), sound(1.2, 3) / 100]
    for wave, together in zip(waves, encoder.encode(waves), strict=True):
        assert relative_error(together, encoder.encode([wave])[0]) < 0.01


def test_any_clip_gives_a_finite_frame_for_each_20_ms(encoder):
    waves = [sound(0), sound(0.005), np.zeros(16000), sound(0.021), np.full(640, np.nan), np.full(640, 1e30)]
    results = encoder.encode(waves)
    assert [result.shape for result in results] == [(n, encoder.spec.width) for n in (1, 1, 50, 2, 2, 2)]
    assert all(result.dtype == np.float32 and np.isfinite(result).all() for result in results)
    assert encoder.encode([]) == []


def test_long_audio_is_heard_in_overlapping_windows(encoder):
    wave = sound(61)
    whole, middle = encoder.encode([wave, wave[24 * 16000 : 54 * 16000]])
    assert len(whole) == 3050
    assert relative_error(whole[1300:2600], middle[100:1400]) < 0.01


def test_absent_or_damaged_weights_say_what_to_do(tmp_path, weights):
    path = tmp_path / "tiny.safetensors"
    with pytest.raises(EarmarkError, match=r"not installed.*download it"):
        load_encoder(SPEC, path)
    path.write_bytes(weights.read_bytes()[:-1])
    with pytest.raises(EarmarkError, match="not a whole copy"):
        load_encoder(SPEC, path)
    save_file({name: tensor[:1] for name, tensor in TENSORS.items()}, path)
    with pytest.raises(EarmarkError, match="not a whole copy"):
        load_encoder(SPEC, path)


def test_bfloat16_is_never_emulated(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert fast_dtype(torch.device("cpu")) == torch.float32
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_f": True, "avx512_bf16": False})
    assert fast_dtype(torch.device("cpu")) == torch.float32


def test_a_card_that_cannot_be_used_is_passed_over(monkeypatch):
    def too_old(*_, **__):
        raise RuntimeError("no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", too_old)
    assert best_device() == torch.device("cpu")


def test_threads_take_turns_on_a_card():
    meeting, met = Barrier(2), []

    def network(waves):
        with suppress(BrokenBarrierError):
            met.append(meeting.wait(0.2))
        return [torch.zeros(1, SPEC.width)]

    encoder = encoders.Encoder(SPEC, network, torch.device("meta"))
    with ThreadPoolExecutor(2) as pool:
        assert len(list(pool.map(encoder.encode, [[sound(0.02)]] * 2))) == 2
    assert not met
