"""The description of a wav2vec2-family encoder that a user added, as JSON.

It travels in model files and projects, so nothing in it is trusted. The encoder's name is worked out from
the description, which fixes the weights: no description can take the name of another encoder.
"""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from earmark.recognizer.encoder_spec import EncoderSpec, Shapes

FAMILIES = {"wav2vec2": "wav2vec2", "hubert": "HuBERT", "wavlm": "WavLM", "data2vec-audio": "data2vec-audio"}
HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,95}/[A-Za-z0-9][\w.-]{0,95}", re.ASCII)
REVISION = re.compile("[0-9a-f]{40}")
LONGEST_DESCRIPTION = 500_000
_MOST_NUMBERS = 1_450_000_000  # XLS-R 2B, the family's largest, needs 1.3 billion
_FRAME_SAMPLES = 320
_DEPTH = 0.6  # sounds are clearest a little past the middle (Pasad et al. 2021)
_ACTIVATIONS = ("gelu", "gelu_new", "relu", "selu", "silu", "swish")
_CHOICES = {
    "hidden_act": _ACTIVATIONS,
    "feat_extract_activation": _ACTIVATIONS,
    "feat_extract_norm": ("group", "layer"),
}
_SWITCHES = (
    "do_normalize",
    "do_stable_layer_norm",
    "conv_bias",
    "feat_proj_layer_norm",
    "conv_pos_batch_norm",
)
_SIZES = {
    "num_hidden_layers": 100,
    "hidden_size": 4096,
    "intermediate_size": 16384,
    "num_attention_heads": 64,
    "num_conv_pos_embeddings": 256,
    "num_conv_pos_embedding_groups": 256,
    "conv_pos_kernel_size": 256,
    "adapter_attn_dim": 4096,
    "num_buckets": 4096,
    "max_bucket_distance": 16384,
}
_LISTS = {"conv_dim": 2048, "conv_kernel": 64, "conv_stride": 16}
_KEPT = {*_CHOICES, *_SWITCHES, *_SIZES, *_LISTS, "layer_norm_eps"}
_TENSOR = re.compile(r"(feature_extractor|feature_projection|encoder)\.[\w.]{1,100}", re.ASCII)


def plain_name(tensor: str) -> str:
    """A tensor's name in today's bare model, whatever head or version it was saved with."""
    return (
        re.sub(r"^(wav2vec2|wav2vec2_bert|hubert|wavlm|data2vec_audio)\.", "", tensor)
        .replace(".weight_g", ".parametrizations.weight.original0")
        .replace(".weight_v", ".parametrizations.weight.original1")
    )


def cut_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """Only what shapes the layers that are run: the rest may hold paths, or name code to fetch."""
    kept = {name: value for name, value in config.items() if name in _KEPT and value is not None}
    return kept | {"num_hidden_layers": max(1, round(_DEPTH * config["num_hidden_layers"]))}


def is_needed(tensor: str, layers: int) -> bool:
    layer = re.match(r"encoder\.layers\.(\d+)\.", tensor)
    within = not layer or int(layer[1]) < layers
    return within and bool(_TENSOR.fullmatch(tensor)) and not tensor.endswith("num_batches_tracked")


@lru_cache(maxsize=64)
def described(description: str) -> EncoderSpec:
    """Raises ValueError unless it describes an encoder that Earmark can run."""
    _require(len(description) <= LONGEST_DESCRIPTION)
    try:
        return _spec(**json.loads(description))
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(error) from error


def _spec(
    family: str,
    config: dict[str, Any],
    shapes: Shapes,
    checksum: str,
    repository: str = "",
    revision: str = "",
    download_bytes: int = 0,
) -> EncoderSpec:
    _require(all(_is_allowed(name, value) for name, value in config.items()))
    _require(math.prod(config["conv_stride"]) == _FRAME_SAMPLES)
    _require(len(config["conv_kernel"]) == len(config["conv_stride"]))
    layers = config["num_hidden_layers"]
    for name, shape in shapes.items():
        _require(is_needed(name, layers) and len(shape) <= 4 and all(_is_size(n, 1 << 16) for n in shape))
    numbers = sum(map(math.prod, shapes.values()))
    _require(0 < numbers <= _MOST_NUMBERS and re.fullmatch("[0-9a-f]{64}", checksum))
    if repository:
        _require(HUB_NAME.fullmatch(repository) and REVISION.fullmatch(revision))
        _require(_is_size(download_bytes, 4 * numbers) and download_bytes >= 2 * numbers)
    else:
        _require((repository, revision, download_bytes) == ("", "", 0))
    parts = {"family": family, "config": config, "shapes": shapes, "checksum": checksum}
    parts |= {"repository": repository, "revision": revision}
    description = json.dumps(parts | {"download_bytes": download_bytes}, sort_keys=True)
    mark = hashlib.sha256(description.encode()).hexdigest()[:16]
    stem = re.sub("[^a-z0-9]+", "-", (repository.partition("/")[2] or family).lower())[:32].strip("-")
    kind = FAMILIES[family]
    return EncoderSpec(
        f"{stem}-{mark}",
        f"{repository or kind} ({mark[:6]})",
        width=config["hidden_size"],
        download_bytes=download_bytes,
        repository=repository,
        revision=revision,
        layers=layers,
        checksum=checksum,
        family=family,
        config=config,
        shapes={name: tuple(shape) for name, shape in shapes.items()},
        description=description,
    )


def _is_allowed(name: str, value: Any) -> bool:
    if name in _CHOICES:
        return value in _CHOICES[name]
    if name in _SWITCHES:
        return isinstance(value, bool)
    if name in _LISTS:
        return isinstance(value, list) and len(value) <= 16 and all(_is_size(n, _LISTS[name]) for n in value)
    return 0 < value < 1 if name == "layer_norm_eps" else _is_size(value, _SIZES[name])


def _is_size(value: object, most: int) -> bool:
    return type(value) is int and 0 < value <= most


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("not an encoder's description")
