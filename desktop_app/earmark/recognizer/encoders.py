"""Turning sound into one vector per 20 ms frame."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from earmark.errors import EarmarkError
from earmark.recognizer.batching import Window, run_in_windows
from earmark.recognizer.encoder_catalog import weights_path
from earmark.recognizer.encoder_spec import W2V_BERT, WHISPER, WHISPER_POSITIONS, EncoderSpec
from earmark.recognizer.logmel import FRAME_SAMPLES, LogMel
from earmark.recognizer.precision import best_device, fast_dtype, fast_int8
from earmark.recognizer.whisper import Whisper

_CONTEXT_FRAMES = 100  # heard on each side of a cut in long audio
_BERT_FRAMES = 750  # its attention takes 256 bytes for every pair of frames
_BATCH_FRAMES = 900  # more no longer fit in a processor's cache
_LOUDEST = 1e6  # float files may pass 1, but the square of a sample must stay finite
_CARD = Lock()  # two threads at once crash Apple's GPU driver, and a small card has room for one batch

Network = Callable[[list[torch.Tensor]], list[torch.Tensor]]  # waves of whole frames -> (frames, width)


class Encoder:
    """Threads may share one."""

    def __init__(self, spec: EncoderSpec, network: Network, device: torch.device) -> None:
        self.spec = spec
        self._network = network
        self._device = device

    @torch.inference_mode()
    def encode(self, waves: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Mono 16 kHz waves -> float32 (frames, width): a frame for each 20 ms begun, and at least one."""

        def run(windows: list[Window]) -> list[np.ndarray]:
            pieces = [_whole_frames(waves[index], frames) for index, frames in windows]
            with nullcontext() if self._device.type == "cpu" else _CARD:
                return [one.cpu().numpy() for one in self._network([p.to(self._device) for p in pieces])]

        return run_in_windows(
            run,
            [max(1, -(-len(wave) // FRAME_SAMPLES)) for wave in waves],
            width=self.spec.width,
            longest=_BERT_FRAMES if self.spec.family == W2V_BERT else WHISPER_POSITIONS,
            context=_CONTEXT_FRAMES,
            batch_frames=_BATCH_FRAMES,
        )


def load_encoder(spec: EncoderSpec, weights: Path | None = None) -> Encoder:
    """`weights` is a safetensors file to use in place of the installed one."""
    if spec.built_in:
        return Encoder(spec, _Spectrogram(spec.width), torch.device("cpu"))
    device = best_device()
    tensors = _read_tensors(spec, weights or weights_path(spec))
    needed = {name: tensors[name].to(device) for name in spec.tensor_shapes()}
    if spec.family == WHISPER:
        return Encoder(spec, Whisper(needed, spec.layers, fast_dtype(device), fast_int8(device)), device)
    from earmark.recognizer.wav2vec import Wav2Vec  # transformers is slow to import

    try:
        return Encoder(spec, Wav2Vec(spec, needed, fast_dtype(device)), device)
    except ValueError as error:
        raise EarmarkError(
            f"The encoder {spec.title} has weights that do not fit its config.json."
        ) from error


def portable_network(spec: EncoderSpec) -> torch.nn.Module:
    """In float32 on the processor, for export."""
    if spec.built_in:
        return _Spectrogram(spec.width)
    if spec.family != WHISPER:
        raise EarmarkError(
            f"A model that uses {spec.title} cannot be exported as ONNX: export it as an Earmark model,"
            " or change the encoder to Whisper small."
        )
    return Whisper(_read_tensors(spec, weights_path(spec)), spec.layers, torch.float32)


class _Spectrogram(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.log_mel, self.width = LogMel(), width

    def forward(self, waves: list[torch.Tensor]) -> list[torch.Tensor]:
        return [self.log_mel(wave).reshape(-1, self.width) for wave in waves]


def _read_tensors(spec: EncoderSpec, path: Path) -> dict[str, torch.Tensor]:
    remedy = "download it, or take it from a folder"
    if not path.is_file():
        raise EarmarkError(f"The encoder {spec.title} is not installed at {path}: {remedy}.")
    damaged = EarmarkError(f"{path} is not a whole copy of the encoder {spec.title}: {remedy}.")
    try:
        tensors = load_file(path)
    except (OSError, SafetensorError) as error:
        raise damaged from error
    if any(
        name not in tensors or tensors[name].shape != shape for name, shape in spec.tensor_shapes().items()
    ):
        raise damaged
    return tensors


def _whole_frames(wave: np.ndarray, frames: slice) -> torch.Tensor:
    samples = np.zeros((frames.stop - frames.start) * FRAME_SAMPLES, np.float32)
    heard = wave[frames.start * FRAME_SAMPLES : frames.stop * FRAME_SAMPLES]
    samples[: len(heard)] = heard
    return torch.from_numpy(samples).nan_to_num_(0, 0, 0).clamp_(-_LOUDEST, _LOUDEST)
