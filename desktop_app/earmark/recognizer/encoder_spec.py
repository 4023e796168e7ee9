"""What an encoder is: where its weights come from, and which tensors it needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

MEL_BANDS = 80
WHISPER_POSITIONS = 1500  # frames in 30 seconds
WHISPER = "whisper"
W2V_BERT = "wav2vec2-bert"

Shapes = Mapping[str, tuple[int, ...]]


@dataclass(frozen=True)
class EncoderSpec:
    name: str
    title: str
    width: int  # numbers per frame
    frame_seconds: float = 0.02
    download_bytes: int = 0  # 0 when there is nothing to download
    repository: str = ""  # on the Hugging Face hub; empty when built in or from a folder
    revision: str = ""
    layers: int = 0  # how many of the model's first layers are run
    checksum: str = ""  # SHA-256 of the float16 tensors in order of name: other weights give other features
    family: str = WHISPER  # transformers' model type
    # The rest is for an encoder that a user added. Its name stands for all of it.
    config: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    shapes: Shapes = field(default_factory=dict, compare=False, repr=False)
    description: str = field(default="", compare=False, repr=False)  # what models and projects carry

    @property
    def built_in(self) -> bool:
        return not self.layers

    def tensor_shapes(self) -> Shapes:
        """The tensors that this encoder needs."""
        if self.built_in or self.shapes:
            return self.shapes
        return (_whisper_shapes if self.family == WHISPER else _w2v_bert_shapes)(self.width, self.layers)


def _whisper_shapes(width: int, layers: int) -> Shapes:
    weights: dict[str, tuple[int, ...]] = {
        "conv1": (width, MEL_BANDS, 3),
        "conv2": (width, width, 3),
        "embed_positions": (WHISPER_POSITIONS, width),
    }
    parts = {f"self_attn.{part}_proj": (width, width) for part in ("q", "k", "v", "out")} | {
        "self_attn_layer_norm": (width,),
        "final_layer_norm": (width,),
        "fc1": (4 * width, width),
        "fc2": (width, 4 * width),
    }
    weights |= {f"layers.{n}.{part}": shape for n in range(layers) for part, shape in parts.items()}
    named = {f"model.encoder.{name}": shape for name, shape in weights.items()}
    return _with_biases(named, but=("k_proj", "embed_positions"))


def _w2v_bert_shapes(width: int, layers: int) -> Shapes:
    norms = ("ffn1_", "self_attn_", "conv_module.", "conv_module.depthwise_", "ffn2_", "final_")
    parts: dict[str, tuple[int, ...]] = {
        **{f"{norm}layer_norm": (width,) for norm in norms},
        **{f"self_attn.linear_{part}": (width, width) for part in ("q", "k", "v", "out")},
        **{f"ffn{n}.intermediate_dense": (4 * width, width) for n in (1, 2)},
        **{f"ffn{n}.output_dense": (width, 4 * width) for n in (1, 2)},
        "self_attn.distance_embedding": (73, 64),
        "conv_module.pointwise_conv1": (2 * width, width, 1),
        "conv_module.depthwise_conv": (width, 1, 31),
        "conv_module.pointwise_conv2": (width, width, 1),
    }
    weights = {f"encoder.layers.{n}.{part}": shape for n in range(layers) for part, shape in parts.items()}
    weights["feature_projection.layer_norm"] = (2 * MEL_BANDS,)
    weights["feature_projection.projection"] = (width, 2 * MEL_BANDS)
    return _with_biases(weights, but=("distance_embedding", "_conv", "_conv1", "_conv2"))


def _with_biases(weights: Shapes, but: tuple[str, ...]) -> Shapes:
    return {f"{name}.weight": shape for name, shape in weights.items()} | {
        f"{name}.bias": shape[:1] for name, shape in weights.items() if not name.endswith(but)
    }
