"""The first layers of w2v-BERT (Chung et al. 2021) or of a wav2vec2-family model, run by transformers.

Each utterance is run alone and at its true length, so that its features depend on nothing else.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
import transformers
from huggingface_hub.errors import StrictDataclassError
from torch import Tensor, nn
from torch.nn import functional

from earmark.recognizer.encoder_spec import W2V_BERT, EncoderSpec
from earmark.recognizer.logmel import FRAME_SAMPLES, RATE

_ROW_STEP = 32  # the processor's library compiles and keeps a kernel for each shape, so shapes are few
_BERT_HEAD_WIDTH = 64
_BERT_MARGINS = (200, 40)  # so that each 25 ms window is centred on its 10 ms step


class Wav2Vec(nn.Module):
    def __init__(self, spec: EncoderSpec, tensors: Mapping[str, Tensor], dtype: torch.dtype) -> None:
        """Products are taken in `dtype`, and the rest in float32. Raises ValueError if the parts disagree."""
        super().__init__()
        settings = dict(spec.config)
        self.extractor: Any
        if spec.family == W2V_BERT:
            self.extractor = transformers.SeamlessM4TFeatureExtractor()
            settings = {
                "hidden_size": spec.width,
                "intermediate_size": 4 * spec.width,
                "num_attention_heads": spec.width // _BERT_HEAD_WIDTH,
                "num_hidden_layers": spec.layers,
            }
        else:
            self.extractor = transformers.Wav2Vec2FeatureExtractor(
                do_normalize=settings.pop("do_normalize", True)
            )
        try:
            config = transformers.AutoConfig.for_model(spec.family, mask_time_prob=0.0, **settings)
            with torch.device("meta"):
                self.model = transformers.AutoModel.from_config(config)
            self.model.requires_grad_(False).load_state_dict(tensors, assign=True)
        except (RuntimeError, StrictDataclassError) as error:
            raise ValueError(spec.name) from error
        self.margins = _BERT_MARGINS if spec.family == W2V_BERT else _margins(config)
        if settings.get("do_stable_layer_norm") and spec.family != "data2vec-audio":
            self.model.encoder.layer_norm = nn.Identity()  # it belongs after the last layer
        _speed_up(self.model.encoder.layers, dtype)
        for tensor in (*self.parameters(), *self.buffers()):
            if tensor.dtype == torch.float16:
                tensor.data = tensor.data.float()
        self.eval()

    def forward(self, waves: Sequence[Tensor]) -> list[Tensor]:
        """Waves of whole frames -> (frames, width) each."""
        features = []
        for wave in waves:
            samples = functional.pad(wave[None], self.margins, "reflect")[0].cpu().numpy()
            inputs = self.extractor(samples, sampling_rate=RATE, return_tensors="pt")
            heard = inputs[self.model.main_input_name].to(wave.device, torch.float32)
            features.append(self.model(heard).last_hidden_state[0])
        return features


class _Product(nn.Module):
    """A linear layer, or a convolution one frame wide, in the fast number format."""

    weight: Tensor
    bias: Tensor | None

    def __init__(self, layer: nn.Linear | nn.Conv1d, dtype: torch.dtype) -> None:
        super().__init__()
        self.axis = 1 if isinstance(layer, nn.Conv1d) else 2
        self.register_buffer("weight", layer.weight.flatten(1).to(dtype))
        self.register_buffer("bias", None if layer.bias is None else layer.bias.to(dtype))

    def forward(self, hidden: Tensor) -> Tensor:
        rows = hidden.transpose(self.axis, 2)[0].to(self.weight.dtype)
        padded = functional.pad(rows, (0, 0, 0, -len(rows) % _ROW_STEP))
        product = functional.linear(padded, self.weight, self.bias)
        return product[None, : len(rows)].float().transpose(self.axis, 2)


def _speed_up(module: nn.Module, dtype: torch.dtype) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) or (isinstance(child, nn.Conv1d) and child.kernel_size == (1,)):
            setattr(module, name, _Product(child, dtype))
        elif not hasattr(child, "gru_rel_pos_linear"):  # WavLM's attention reads its layers' weights itself
            _speed_up(child, dtype)


def _margins(config: Any) -> tuple[int, int]:
    """The samples to add at each end, so that the convolutions give one frame for every 20 ms."""
    reach = 1
    for kernel, stride in zip(config.conv_kernel[::-1], config.conv_stride[::-1], strict=True):
        reach = (reach - 1) * stride + kernel
    spare = reach - FRAME_SAMPLES
    if not 0 <= spare <= FRAME_SAMPLES:
        raise ValueError(reach)
    return spare // 2, spare - spare // 2
