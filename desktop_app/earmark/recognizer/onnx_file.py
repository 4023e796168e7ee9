"""Encoder and head as one ONNX file: a wave in, each frame's log-probabilities of the tokens out."""

import json
import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.atomic import atomic_path
from earmark.recognizer import head
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.encoder_spec import WHISPER_POSITIONS
from earmark.recognizer.encoders import portable_network
from earmark.recognizer.logmel import FRAME_SAMPLES, RATE
from earmark.recognizer.model import Model


class _Pipeline(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.encoder = portable_network(encoder_spec(model.encoder))
        self.heads = nn.ModuleList(
            nn.ParameterDict({name: torch.tensor(array) for name, array in weights.items()})
            for weights in model.heads
        )

    def forward(self, wave: Tensor) -> Tensor:
        frames = (wave.shape[1] + FRAME_SAMPLES - 1) // FRAME_SAMPLES
        features = self.encoder([functional.pad(wave[0], (0, FRAME_SAMPLES))[: frames * FRAME_SAMPLES]])[0]
        heads = [dict[str, Tensor](one.named_parameters()) for one in self.heads]
        opinions = [
            head.forward(weights, (features - weights["mean"]) / weights["deviation"], torch.ones(1))
            for weights in heads
        ]
        return torch.stack(opinions).mean(0).log_softmax(1)[None]


def write_onnx(model: Model, path: Path) -> Path:
    """Returns the token list that is written beside it."""
    samples = torch.export.Dim("samples", min=2 * FRAME_SAMPLES, max=WHISPER_POSITIONS * FRAME_SAMPLES)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):  # about torch's own internals
        program = torch.onnx.export(
            _Pipeline(model).eval(),
            (torch.zeros(1, 3 * RATE + 1),),
            input_names=["audio"],
            output_names=["log_probs"],
            dynamic_shapes=[{1: samples}],
            verbose=False,
        )
    assert program
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, which hold this computer's paths
    units = model.alphabet.units
    program.model.metadata_props.update(tokens=json.dumps(units), sample_rate=str(RATE))
    tokens = path.with_suffix(".tokens.txt")
    with atomic_path(path) as partial, atomic_path(tokens) as listed:
        partial.write_bytes(program.model_proto.SerializeToString())
        listed.write_bytes("".join(f"{unit}\n" for unit in ("<blank>", "<space>", *units[2:])).encode())
    return tokens
