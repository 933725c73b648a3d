"""The machine and libraries that a run used."""

import os
import platform
from functools import cache
from importlib import metadata
from pathlib import Path

import psutil

from sebench.files import digest

# A new version of one of these can move a measurement in its last digits.
_MEASURING_LIBRARIES = (
    *("kaldi-native-fbank", "numpy", "onnxruntime", "pyworld-prebuilt", "scipy", "sherpa-onnx", "soundfile", "soxr"),
    "tokenizers",
)


def usable_cores() -> int:
    """Physical cores, less those that this process may not use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


@cache
def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    facts = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    if "model name" in facts:
        return f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')})"
    return platform.processor() or platform.machine()


@cache
def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("sebench", *_MEASURING_LIBRARIES)}
    return {"python": platform.python_version(), **libraries}


@cache
def fingerprint() -> str:
    """Part of every stored measurement's key, so that a warm run gives what a cold one would."""
    return digest([processor(), [versions()[name] for name in _MEASURING_LIBRARIES]])[:12]
