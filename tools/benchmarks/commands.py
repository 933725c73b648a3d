"""Time `sebench` commands from the outside, start-up included, and say whether a figure meets its bar."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from sebench.run.environment import usable_cores
from tools.fixtures.corpus import if_shared
from tools.trial.build import add_corpus_options


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_megabytes: float


def add_common_options(parser):
    """Every benchmark that `make bench` runs unasked takes these, so one `ARGS` serves them all."""
    add_corpus_options(parser)
    parser.add_argument("--models", type=Path, default=if_shared("models"), help="as for `sebench score`")
    parser.add_argument("--cores", type=int, default=usable_cores())


def judge_flags(options):
    return ["--models", options.models] if options.models else []


def start(*arguments, store="", cwd=None, env=None, output=subprocess.DEVNULL):
    command = [sys.executable, "-m", "sebench", *map(str, arguments)]
    environment = os.environ | {"SEBENCH_CACHE_DIR": str(store)} | (env or {})
    return subprocess.Popen(command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)


def timed(*arguments, codes=(0,), **options):
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        _, status, usage = os.wait4(start(*arguments, output=output, **options).pid, 0)
        seconds = time.perf_counter() - began
        if os.waitstatus_to_exitcode(status) not in codes:
            output.seek(0)
            raise SystemExit(f"Failed: sebench {' '.join(map(str, arguments))}\n{output.read().decode()}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def report_bars(bars):
    """Returns the exit code."""
    print(*(f"{'Met' if met else 'MISSED'}: {bar}." for bar, met in bars.items()), sep="\n", flush=True)
    return not all(bars.values())
