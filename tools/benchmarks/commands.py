"""Time `sebench` commands from the outside, start-up included, and say whether a figure meets its bar."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from sebench.run.environment import usable_cores
from tools.fixtures.corpus import if_shared
from tools.trial.build import add_corpus_options

# In a small process of its own, since a process's peak memory starts from its parent's.
TIMER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)
megabytes = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)
sys.exit(os.waitstatus_to_exitcode(status))
"""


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


def start(*arguments, store="", cwd=None, env=None, prefix=()):
    command = [*prefix, sys.executable, "-m", "sebench", *map(str, arguments)]
    environment = os.environ | {"SEBENCH_CACHE_DIR": str(store)} | (env or {})
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=cwd, env=environment, encoding="utf-8", **pipes)


def timed(*arguments, codes=(0,), **options):
    process = start(*arguments, prefix=[sys.executable, "-c", TIMER], **options)
    figures, said = process.communicate()
    if process.returncode not in codes or "Traceback" in said:
        raise SystemExit(f"Failed: sebench {' '.join(map(str, arguments))}\n{said}")
    return Timing(*map(float, figures.split()))


def report_bars(bars):
    """Returns the exit code."""
    print(*(f"{'Met' if met else 'MISSED'}: {bar}." for bar, met in bars.items()), sep="\n", flush=True)
    return not all(bars.values())
