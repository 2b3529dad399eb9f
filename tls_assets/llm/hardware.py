"""Chooses the device and the precision that suit this machine."""

import torch


def device() -> str:
    """Returns the best device that PyTorch finds."""
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def best_precision() -> str:
    """Returns the smallest floating-point type that this machine runs fast."""
    if device() == "cuda":
        # A T4 or V100 only emulates it, which PyTorch counts as support unless told not to, and vLLM refuses.
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    return "float16" if device() == "mps" else cpu_precision()


def prefers_integers() -> bool:
    """Says whether int8 arithmetic beats the bfloat16 that OpenVINO would choose, as it does without AMX."""
    return _can("avx512_bf16") and not _can("amx_bf16")


def cpu_precision() -> str:
    """Returns bfloat16 if the processor has its instructions. Without them it is ten times slower than float32."""
    return "bfloat16" if _can("avx512_bf16") or _can("amx_bf16") else "float32"


def _can(instructions: str) -> bool:
    return bool(hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get(instructions))
