"""The speed of `report`, `show` and `compare`, and how well their statistics are calibrated.

python -m tools.benchmarks.reports [speed|calibration]
"""

import argparse
import math
import tempfile
from pathlib import Path

import numpy as np

from sebench.run.summary import rate
from sebench.stats import ALPHA, Z_95, difference
from tools.benchmarks.commands import timed
from tools.fixtures import shared_sources
from tools.fixtures.made_up_runs import made_up_run

COMMANDS = (
    "report a",
    "report a --by corpus,language --format latex",
    "report a --by sample_id",
    "report a --format official",
    "show a",
    "show a --near",
    "compare a b",
)
REPEATS = 3
CORRELATION = 0.5


def speed(options):
    """The best of three, in a fresh process each time, so start-up is included."""
    times, sizes = {}, (options.samples, 10 * options.samples)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for seed, name in enumerate("ab"):
                made_up_run(Path(folder, name), size, seed=seed)
            for command in COMMANDS:
                times[command, size] = min(timed(*command.split(), cwd=folder)[:2] for _ in range(REPEATS))
    print(f"{'seconds, wall (processor)':<48}{sizes[0]:>14,}{sizes[1]:>16,}   ratio")
    for command in COMMANDS:
        small, large = (times[command, size] for size in sizes)
        cells = "".join(f"{wall:8.2f} ({busy:5.2f})" for wall, busy in (small, large))
        print(f"{command:<46}{cells}{large[1] / small[1]:8.1f}")


def calibration(options):
    print(
        f"{options.trials:,} trials a line; rows of one source correlate at {CORRELATION}."
        " Naive: rows taken as independent."
    )
    print(f"{'':<30}rate  covers (naive)  difference covers  rejects a true null (naive)")
    for name, sizes in shared_sources.LAYOUTS.items():
        for truth in (0.1, 0.5):
            rng, counts = np.random.default_rng(0), np.zeros(5)
            for _ in range(options.trials):
                counts += _trial(rng, sizes, truth)
            own, naive, paired, rejects, naive_rejects = 100 * counts / options.trials
            print(
                f"{name:<30}{truth:4.0%}{own:8.1f}  ({naive:.1f}){paired:19.1f}{rejects:21.1f}  ({naive_rejects:.1f})"
            )


def _trial(rng, sizes, truth):
    outcomes = shared_sources.outcomes(rng, sizes, truth, CORRELATION)
    own, naive = rate(outcomes).interval, rate([(row, passed) for row, (_, passed) in enumerate(outcomes)]).interval
    low, high = difference([shared_sources.pairs(rng, sizes, truth, truth + 0.1, CORRELATION)], draws=1).interval
    null = difference([shared_sources.pairs(rng, sizes, truth, truth, CORRELATION)], draws=2_000)
    mcnemar = abs(null.gained - null.lost) > Z_95 * math.sqrt(null.gained + null.lost)
    return own[0] <= truth <= own[1], naive[0] <= truth <= naive[1], low <= 0.1 <= high, null.p <= ALPHA, mcnemar


def main():
    parts = {"speed": speed, "calibration": calibration}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--samples", type=int, default=4_700, help="of the smaller run")
    parser.add_argument("--trials", type=int, default=2_000, help="for each line of the calibration")
    options = parser.parse_args()
    for name in [options.part] if options.part else parts:
        parts[name](options)


if __name__ == "__main__":
    main()
