"""The machine and libraries that a run used."""

import platform
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from sebench.files import digest

# A new version of one of these can move a measurement in its last digits.
_MEASURING_LIBRARIES = (
    *("numpy", "onnx", "onnxruntime", "pyworld-prebuilt", "scipy", "sherpa-onnx", "soundfile"),
    *("soxr", "tokenizers", "librosa", "numba", "pesq", "pystoi"),
    *("cn2an", "pypinyin", "rapidfuzz", "whisper-normalizer"),  # they decide what a recogniser is asked to listen for
)


def usable_cores() -> int:
    """Physical cores, less those that this process's affinity or its container's quota rules out."""
    import loky
    import psutil

    allowed: int = loky.cpu_count()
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
def _libraries() -> dict[str, str]:
    found = {}
    for name in _MEASURING_LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # some come only with an extra
            found[name] = metadata.version(name)
    return found


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), "sebench": metadata.version("sebench"), **_libraries()}


def measures_alike(other_processor: str, other_versions: dict[str, str]) -> bool:
    """Whether that machine's measurements repeat here to the last digit. A library that either lacks played no part."""
    shared = _libraries().keys() & other_versions.keys()
    same = all(_libraries()[name] == other_versions[name] for name in shared)
    return other_processor == processor() and bool(shared) and same


@cache
def fingerprint() -> str:
    """Part of every stored measurement's key, so that a warm run gives what a cold one would."""
    return digest([processor(), _libraries()])[:12]
