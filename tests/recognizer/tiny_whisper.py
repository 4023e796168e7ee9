"""A Whisper of two narrow layers with random weights, laid out as on the hub."""

import hashlib
from dataclasses import replace

import numpy as np

from earmark.recognizer.encoder_spec import EncoderSpec


def tiny_whisper():
    """Its spec, and float32 tensors that float16 holds exactly."""
    spec = EncoderSpec("tiny", "Tiny Whisper", width=128, repository="earmark/tiny", revision="one", layers=2)
    random = np.random.default_rng(0)
    tensors = {
        name: random.normal(name.endswith("norm.weight"), 0.1, shape).astype(np.float16)
        for name, shape in sorted(spec.tensor_shapes().items())
    }
    checksum = hashlib.sha256(b"".join(tensor.tobytes() for tensor in tensors.values())).hexdigest()
    return replace(spec, checksum=checksum), {name: t.astype(np.float32) for name, t in tensors.items()}
