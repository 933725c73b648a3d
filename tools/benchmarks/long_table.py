"""Whether a long flat table costs more a row than a short one.

python -m tools.benchmarks.long_table [--rows 1000 10000]

The rows repeat the demo's content edits under new ids, and the store is warm. So no judge runs: this times reading the
table, finding outputs, the rules, the statistics and writing the run, with start-up.
"""

import argparse
import csv
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from sebench import demo
from tools.benchmarks.commands import add_common_options, judge_flags, report_bars, timed
from tools.trial.grade import read


def write_table(folder, count):
    """Each row's output is a link of its own, to be found by its id."""
    (folder / "outputs").mkdir(parents=True)
    edits = read(demo.DATA / "data/content_editing/samples.jsonl")
    with (folder / "table.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "source", "text", "target_text"])
        for number, row in zip(range(count), cycle(edits)):
            output = demo.SYSTEMS["good"] / f"content_editing/{row['sample_id']}.flac"
            (folder / f"outputs/row{number}.flac").symlink_to(output)
            texts = row["transcript"], row["anchor"]["transcript_target"]
            table.writerow([f"row{number}", demo.DATA / row["audio_path"], *texts])


def warm(scratch, count, options):
    write_table(folder := scratch / str(count), count)
    flags = ["--samples", folder / "table.csv", "--out", folder / "run", "--jobs", options.cores, *judge_flags(options)]
    _, second = (timed("score", folder / "outputs", *flags, store=scratch / "store") for _ in range(2))
    return second


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs=2, default=[1_000, 10_000])
    add_common_options(parser)
    options, each = parser.parse_args(), []
    print("A flat table of many rows over six edits' clips, with a warm store, so that no judge runs:")
    with tempfile.TemporaryDirectory() as scratch:
        for count in options.rows:
            timing = warm(Path(scratch), count, options)
            each.append(1000 * timing.seconds / count)
            print(f"{count:8,} rows: {timing.seconds:.1f} s, {each[-1]:.2f} ms a row, {timing.peak_megabytes:.0f} MB")
    short, long = options.rows
    return report_bars({f"{long:,} rows cost no more a row than {short:,}": each[1] <= each[0]})


if __name__ == "__main__":
    sys.exit(main())
