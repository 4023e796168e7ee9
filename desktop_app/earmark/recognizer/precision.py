"""Where and in which number format the networks run fastest on this computer."""

import os

import torch


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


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
