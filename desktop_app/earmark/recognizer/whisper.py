"""The first layers of Whisper's encoder (Radford et al. 2022), on the audio's true length.

The frames of all utterances are packed into one matrix for the linear layers, and attention looks
within each utterance, so nothing is spent on padding to 30 seconds or to the longest of a batch.

Whisper was trained with that padding, though, and leans on it. So attention is also shown a sample of
padding frames, worked out once. The features are then far closer to those of a padded run, at almost no cost.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.recognizer.encoder_spec import WHISPER_POSITIONS
from earmark.recognizer.int8 import Int8Linear
from earmark.recognizer.logmel import FRAME_SAMPLES, RATE, LogMel

_HEAD_WIDTH = 64  # the same in every size of Whisper
# The processor's library compiles and keeps a kernel for each shape, so shapes are few.
_ROW_STEP, _ATTENTION_STEP = 64, 32
_MOST_SCORES = 1_000_000  # of attention at once: a larger array leaves the cache and is mapped anew each time
_PADDING = range(66, WHISPER_POSITIONS, 32)  # the sample's positions, which start after the buzz


class Whisper(nn.Module):
    positions: Tensor

    def __init__(
        self, tensors: Mapping[str, Tensor], layers: int, dtype: torch.dtype, int8: bool = False
    ) -> None:
        """`tensors` are named as on the hub. Products are taken in `dtype` and summed up in float32.

        With `int8`, the large ones are taken in integers.
        """
        super().__init__()
        self.dtype = dtype
        self.log_mel = LogMel()
        linear = partial(_linear, tensors, dtype, int8)
        self.conv1 = _linear(tensors, dtype, False, "model.encoder.conv1")
        self.conv2 = linear("model.encoder.conv2")
        self.register_buffer("positions", tensors["model.encoder.embed_positions.weight"].float())
        blocks = [_Layer(tensors, f"model.encoder.layers.{n}", linear, dtype) for n in range(layers)]
        self.layers = nn.ModuleList(blocks)
        self.to(self.positions.device)
        # This first run is also the sample by which the integer layers set their scales.
        hidden, lengths = self._embed([_padded_buzz().to(self.positions.device)])
        for layer in blocks:
            layer.remember_padding(hidden)
            hidden = layer(hidden, lengths)

    def forward(self, waves: Sequence[Tensor]) -> list[Tensor]:
        """Waves of whole frames, at most 30 s each -> (frames, width) each."""
        hidden, lengths = self._embed(waves)
        for layer in self.layers:
            hidden = layer(hidden, lengths)
        return _unpack(hidden, lengths)

    def _embed(self, waves: Sequence[Tensor]) -> tuple[Tensor, list[int]]:
        mels = [_neighbours(self.log_mel(wave).to(self.dtype), 1) for wave in waves]
        columns = functional.gelu(self.conv1(_pack(mels)))
        lengths = [mel.shape[0] // 2 for mel in mels]
        pairs = [_neighbours(part, 2) for part in _unpack(columns, [2 * length for length in lengths])]
        positions = _pack([self.positions[:length] for length in lengths])
        return functional.gelu(self.conv2(_pack(pairs))) + positions, lengths


def _linear(tensors: Mapping[str, Tensor], dtype: torch.dtype, int8: bool, *names: str) -> nn.Module:
    """Several of the hub's linear layers side by side, or a convolution over `_neighbours`."""
    weights = [tensors[f"{name}.weight"] for name in names]
    biases = [tensors.get(f"{name}.bias", weights[0].new_zeros(len(weights[0]))) for name in names]
    weight, bias = torch.cat(weights).movedim(1, -1).flatten(1).contiguous(), torch.cat(biases)
    return Int8Linear(weight, bias) if int8 else _FloatLinear(weight.to(dtype), bias.to(dtype))


class _FloatLinear(nn.Module):
    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.register_buffer("weight", weight)
        self.register_buffer("bias", bias)

    def forward(self, rows: Tensor) -> Tensor:
        return functional.linear(rows.to(self.weight.dtype), self.weight, self.bias)


class _Layer(nn.Module):
    padding: Tensor

    def __init__(
        self, tensors: Mapping[str, Tensor], name: str, linear: Callable[..., nn.Module], dtype: torch.dtype
    ) -> None:
        super().__init__()
        self.dtype = dtype
        self.attention_norm = _layer_norm(tensors, f"{name}.self_attn_layer_norm")
        self.query_key_value = linear(*(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        self.mix = linear(f"{name}.self_attn.out_proj")
        self.final_norm = _layer_norm(tensors, f"{name}.final_layer_norm")
        self.widen = linear(f"{name}.fc1")
        self.narrow = linear(f"{name}.fc2")
        self.register_buffer("padding", None)

    def remember_padding(self, hidden: Tensor) -> None:
        self.padding = self.query_key_value(self.attention_norm(hidden))[list(_PADDING)].to(self.dtype)

    def forward(self, hidden: Tensor, lengths: Sequence[int]) -> Tensor:
        projected = self.query_key_value(self.attention_norm(hidden)).to(self.dtype)
        hidden += self.mix(_pack([_attend(part, self.padding) for part in _unpack(projected, lengths)]))
        hidden += self.narrow(functional.gelu(self.widen(self.final_norm(hidden))))
        return hidden


def _layer_norm(tensors: Mapping[str, Tensor], name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(len(tensors[f"{name}.weight"]))
    norm.load_state_dict({part: tensors[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm.requires_grad_(False)


def _attend(projected: Tensor, padding: Tensor) -> Tensor:
    frames = projected.shape[0]
    # On a processor, torch's own attention gains nothing from bfloat16, and plain products need few shapes.
    by_products = projected.dtype == torch.bfloat16 and projected.device.type == "cpu"
    spare = -frames % _ATTENTION_STEP if by_products else 0
    parts = (projected, padding, padding[:spare])
    query, key, value = torch.cat(
        [part.unflatten(1, (3, -1, _HEAD_WIDTH)).permute(1, 2, 0, 3) for part in parts], 2
    )
    # A sampled frame stands for all those up to the next, unless the utterance itself reaches that far.
    after_end = torch.tensor([*_PADDING, *[-1] * spare], device=key.device) >= frames
    bias = functional.pad(torch.where(after_end, math.log(_PADDING.step), -math.inf), (frames, 0)).to(
        key.dtype
    )
    query = query[:, : frames + spare]
    if by_products:
        heads = max(1, _MOST_SCORES // (query.shape[1] * key.shape[1]))
        groups = zip(query.split(heads), key.split(heads), value.split(heads), strict=True)
        scale = _HEAD_WIDTH**-0.5
        attended = torch.cat([torch.baddbmm(bias, q, k.mT, alpha=scale).softmax(2) @ v for q, k, v in groups])
    else:
        attended = functional.scaled_dot_product_attention(query[None], key[None], value[None], bias[None])[0]
    return attended[:, :frames].transpose(0, 1).flatten(1)


def _padded_buzz() -> Tensor:
    """A second of something like a voice: padding after silence alone is unlike padding after speech."""
    time = torch.arange(RATE) / RATE
    phase = 2 * math.pi * (120 + 15 * time) * time
    voice = torch.stack([torch.sin(harmonic * phase) / harmonic**1.5 for harmonic in range(1, 30)]).sum(0)
    syllables = 0.15 * torch.sin(4 * math.pi * time).square()
    return functional.pad(voice * syllables, (0, WHISPER_POSITIONS * FRAME_SAMPLES - RATE))


def _neighbours(rows: Tensor, stride: int) -> Tensor:
    """Every `stride`th row between the rows before and after it."""
    padded = functional.pad(rows, (0, 0, 1, 1))
    return torch.cat([padded[:-2:stride], padded[1:-1:stride], padded[2::stride]], 1)


def _pack(parts: Sequence[Tensor]) -> Tensor:
    spare = -sum(part.shape[0] for part in parts) % _ROW_STEP
    return torch.cat([*parts, parts[0].new_zeros(spare, parts[0].shape[1])])


def _unpack(rows: Tensor, lengths: Sequence[int]) -> list[Tensor]:
    return list(rows[: sum(lengths)].split(list(lengths)))
