"""One contender's time and peak memory. It needs a process to itself."""

import resource
import sys
import time
from dataclasses import dataclass

import psutil
import torch

from benchmarks.generation.contenders import CONTENDERS, Setup
from pipeline.backends.loading import quiet
from pipeline.presets import get_preset


@dataclass(frozen=True, slots=True)
class Measurement:
    seconds: float
    tokens: int
    peak_gb: float
    peak_gpu_gb: float
    """As torch counts it, so 0 for CTranslate2."""
    other_load: float
    """The share of the processors that other programs took meanwhile."""


def measure(name: str, setup: Setup, article: str) -> Measurement:
    decodings = get_preset("paper").decodings
    with quiet():
        contender = CONTENDERS[name](setup)
        contender.generate(article[:200], decodings[:2])  # Brings the weights into memory.
        contender.afterwards()
        start, others_start = time.perf_counter(), _others_cpu_seconds()
        tokens = contender.generate(article, decodings)
        seconds = time.perf_counter() - start
        other_load = (_others_cpu_seconds() - others_start) / seconds / (psutil.cpu_count() or 1)
        contender.afterwards()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_bytes = peak if sys.platform == "darwin" else peak * 1024
    gpu_bytes = torch.cuda.max_memory_allocated(setup.device) if setup.device.type == "cuda" else 0
    return Measurement(seconds, tokens, peak_bytes / 1e9, gpu_bytes / 1e9, max(other_load, 0))


def _others_cpu_seconds() -> float:
    machine = psutil.cpu_times()
    return machine.user + machine.nice + machine.system - time.process_time()
