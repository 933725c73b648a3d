"""Time one `sebench` command from the outside, start-up included."""

import os
import subprocess
import time
from typing import NamedTuple

from tests.command import SEBENCH


class Timing(NamedTuple):
    seconds: float
    peak_megabytes: float


def timed(*arguments, store=""):
    began = time.perf_counter()
    environment = os.environ | {"SEBENCH_CACHE_DIR": str(store)}
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen([*SEBENCH, *map(str, arguments)], env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: sebench {' '.join(map(str, arguments))}")
    return Timing(time.perf_counter() - began, usage.ru_maxrss / 1024)
