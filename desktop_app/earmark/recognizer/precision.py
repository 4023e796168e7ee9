"""Where and in which number format the networks run fastest on this computer."""

import os
from contextlib import suppress

import torch

_TRIAL_FLOATS = 250_000_000  # a gigabyte


def best_device() -> torch.device:
    """torch also calls a card available that is too old or too full to use, so each is tried first."""
    for name, available in (("cuda", torch.cuda.is_available), ("mps", torch.backends.mps.is_available)):
        with suppress(RuntimeError):
            if available() and torch.ones(_TRIAL_FLOATS, device=name)[:2].sum().item() == 2:
                return torch.device(name)
    return torch.device("cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 only where the hardware multiplies it: emulated, it is many times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "ALL").upper()
        native = (
            device.type == "cpu"
            and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
            and torch.backends.cpu.get_cpu_capability() == "AVX512"
            and not limit.startswith(("SSE", "AVX2"))
        )
    return torch.bfloat16 if native else torch.float32


def fast_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def largest_int8_weight() -> int:
    """Without the VNNI instructions, products are added in pairs in 16 bits, which must not overflow."""
    has = torch.cpu.get_capabilities()
    limited = "ONEDNN_MAX_CPU_ISA" in os.environ
    return 127 if (has.get("avx512_vnni") or has.get("avx_vnni")) and not limited else 63
