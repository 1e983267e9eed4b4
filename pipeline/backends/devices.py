"""Where models run, and at what precision."""

import re

import torch

from pipeline.errors import ModelError


def choose_device(requested: str = "auto") -> torch.device:
    """Resolve `auto` (CUDA first), `cpu`, `cuda` or `cuda:N` to a device that exists."""
    gpu_count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if requested == "cpu" or (requested == "auto" and not gpu_count):
        return torch.device("cpu")
    match = re.fullmatch(r"auto|cuda(?::([0-9]+))?", requested)
    if match is None:
        raise ModelError(f'"{requested}" is not a device. Use auto, cpu or cuda:N.')
    index = int(match[1] or 0)
    if index >= gpu_count:
        raise ModelError(f"Can't use the device {requested}: {_explain_missing_gpu(gpu_count)}")
    return torch.device("cuda", index)


def _explain_missing_gpu(gpu_count: int) -> str:
    if gpu_count:
        names = ", ".join(f"cuda:{index}" for index in range(gpu_count))
        return f"this machine has {names}. Use one of those, or cpu."
    if not torch.backends.cuda.is_built():
        return "this build of torch has no CUDA support. Install one that has, or use cpu."
    return "torch finds no GPU. Check the driver and CUDA_VISIBLE_DEVICES, or use cpu."


def choose_dtype(device: torch.device, *, wide_range: bool = False) -> torch.dtype:
    """Half precision where the card has it, float32 elsewhere.

    float16 is the more precise half type. `wide_range` is for models whose activations overflow
    it, such as T5 and most chat models: they get bfloat16, or float32 on a card without that.
    """
    if device.type != "cuda":
        return torch.float32
    capability = torch.cuda.get_device_capability(device)
    if wide_range:
        return torch.bfloat16 if capability >= (8, 0) else torch.float32
    return torch.float16 if capability >= (7, 0) else torch.float32


def describe_device(device: torch.device) -> str:
    """A device for people to read: `cpu`, or `cuda:0 (NVIDIA A100, 40 GB)`."""
    if device.type != "cuda":
        return str(device)
    card = torch.cuda.get_device_properties(device)
    return f"{device} ({card.name}, {card.total_memory / 2**30:.0f} GB)"


def is_out_of_memory(error: BaseException) -> bool:
    # torch's CPU allocator raises a plain RuntimeError.
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or (
        isinstance(error, RuntimeError) and "DefaultCPUAllocator" in str(error)
    )
