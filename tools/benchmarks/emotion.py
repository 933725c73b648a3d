"""What `--judge builtin` adds to a cold run of emotion rows, beside the same run without it.

python -m tools.benchmarks.emotion [--table FILE] [--rows 200] [--repeats 10]

The table is the one that the head is trained on, in JSON lines, with a `text` column. A row's source and output are one
actor's takes of one sentence, and no clip serves twice. The two runs take turns to go first, since runs vary by
more than the judge costs.
"""

import argparse
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, stdev

from tools.benchmarks.commands import add_common_options, judge_flags, report_bars, timed
from tools.benchmarks.flat_table import write_table
from tools.fixtures.corpus import if_shared
from tools.trial.grade import read

MAX_ADDED = 0.05


def rows(table):
    takes = defaultdict(dict)
    for clip in read(table):
        if clip.get("text") and clip["language"] in ("en", "zh"):
            takes[clip["speaker"], clip["text"]][clip["label"]] = (table.parent / clip["path"]).absolute()
    for (_, text), paths in takes.items():
        labels = sorted(paths)
        for before, after in zip(labels[::2], labels[1::2], strict=False):
            yield {"source": paths[before], "output": paths[after], "text": text, "emotion": after}


def measure(scratch, options):
    found = list(rows(options.table))
    chosen = random.Random(0).sample(found, min(options.rows, len(found)))
    write_table(scratch / "rows.csv", [{"id": number, **row} for number, row in enumerate(chosen)])

    def score(name, *judge):
        flags = ["--samples", scratch / "rows.csv", "--out", scratch / name, "--jobs", options.cores, *judge]
        return timed("score", scratch, *flags, *judge_flags(options), store=scratch / f"{name} store").seconds

    added = []
    for repeat in range(options.repeats):
        runs = [("without",), ("with", "--judge", "builtin")][:: (-1) ** repeat]
        seconds = {name: score(f"{name} {repeat}", *judge) for name, *judge in runs}
        added.append(seconds["with"] / seconds["without"] - 1)
        print(f"{len(chosen)} rows: {seconds['without']:.2f} s without the judge, {seconds['with']:.2f} s with it")
    print(f"It adds {mean(added):.1%}, with a standard error of {stdev(added) / len(added) ** 0.5:.1%}.")
    return {f"the judge adds under {MAX_ADDED:.0%}": mean(added) < MAX_ADDED}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, default=(folder := if_shared("emotion")) and folder / "clips.jsonl")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=10)
    add_common_options(parser)
    options = parser.parse_args()
    if not options.table:
        parser.error("give a --table of labelled clips")
    with tempfile.TemporaryDirectory() as scratch:
        return report_bars(measure(Path(scratch), options))


if __name__ == "__main__":
    sys.exit(main())
