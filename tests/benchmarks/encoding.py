"""The default encoder beside a loop over the same layers of transformers' Whisper, unpadded and unbatched.

    python -m tests.benchmarks.encoding

Both start from samples in memory and use every core. It runs again with the processor limited to AVX2.
"""

import os
import subprocess
import sys
import time

import numpy as np
import torch
from safetensors.torch import load_file
from transformers import WhisperConfig, WhisperFeatureExtractor
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from earmark.audio.reading import Clip, probe, read
from earmark.formats.table import read_table
from earmark.recognizer.batching import BATCH_SECONDS, runs_of
from earmark.recognizer.encoder_catalog import DEFAULT_ENCODER, encoder_spec, weights_path
from earmark.recognizer.encoders import load_encoder
from earmark.recognizer.precision import fast_dtype
from earmark.recognizer.side_by_side import in_parallel
from tests.benchmarks.speech_projects import mboshi

AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
SPEC = encoder_spec(DEFAULT_ENCODER)


def peer(dtype):
    config = WhisperConfig(d_model=768, encoder_layers=6, encoder_attention_heads=12, encoder_ffn_dim=3072)
    config._attn_implementation = "sdpa"
    network, extractor = WhisperEncoder(config).eval(), WhisperFeatureExtractor()
    weights = {
        name.removeprefix("model.encoder."): one for name, one in load_file(weights_path(SPEC)).items()
    }
    assert all("layer_norm" in name for name in network.load_state_dict(weights, strict=False).missing_keys)
    network.to(dtype)

    @torch.inference_mode()
    def encode(wave):
        """Its own `forward` insists on 30 seconds."""
        mel = extractor(wave, sampling_rate=16000, padding="longest", return_tensors="pt").input_features
        gelu = torch.nn.functional.gelu
        hidden = gelu(network.conv2(gelu(network.conv1(mel.to(dtype))))).permute(0, 2, 1)
        hidden = hidden + network.embed_positions.weight[: hidden.shape[1]]
        for layer in network.layers:
            hidden = layer(hidden, None)
        assert hidden.shape[1:] == ((mel.shape[2] + 1) // 2, 768)
        return hidden.float().numpy()

    return lambda waves: list(map(encode, waves))


def ours():
    encoder = load_encoder(SPEC)
    return lambda waves: list(in_parallel(encoder.encode, runs_of(waves, len, BATCH_SECONDS * 16000)))


def speed(encode, waves):
    """After a tenth of them as a warm-up."""
    warm = len(waves) // 10
    encode(waves[:warm])
    began = time.perf_counter()
    encode(waves[warm:])
    return sum(map(len, waves[warm:])) / 16000 / (time.perf_counter() - began)


def main():
    limited = "ONEDNN_MAX_CPU_ISA" in os.environ
    rows = read_table(mboshi("dev.tsv"))[: 100 if limited else 200]
    short = [read(Clip(row.audio, 0, probe(row.audio).duration)) for row in rows]
    long = [np.concatenate(short[at : at + 4]) for at in range(0, len(short), 4)]
    dtype = fast_dtype(torch.device("cpu"))
    own, other = ours(), peer(dtype)
    if not limited:
        print(
            "| Processor | Utterances | Earmark, times real time | transformers | Ratio |\n"
            + "|---" * 5
            + "|"
        )
    for waves in (short, long):
        mine, theirs = speed(own, waves), speed(other, waves)
        length = np.mean([len(wave) for wave in waves]) / 16000
        kind = f"{torch.backends.cpu.get_cpu_capability()} | {length:.0f} s"
        print(f"| {kind} | {mine:.0f} | {theirs:.0f} ({str(dtype)[6:]}) | {mine / theirs:.1f}x |", flush=True)
    if not limited:
        subprocess.run([sys.executable, "-m", "tests.benchmarks.encoding"], env=os.environ | AVX2, check=True)


if __name__ == "__main__":
    main()
