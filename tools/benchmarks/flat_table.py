"""Whether a trial's rows get the same verdicts as a flat CSV, with its `text` column and without.

python -m tools.benchmarks.flat_table [--trial FOLDER] [--kinds published/real]
"""

import argparse
import csv
import tempfile
from pathlib import Path

import sebench
from sebench.benchmarks import edits
from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.selection import Selection
from sebench.files import jsonl
from tools.fixtures.corpus import if_shared
from tools.trial.grade import read


def cells(edit, locate):
    match edit:
        case edits.ContentEdit():
            return {"target_text": edit.transcript_target}
        case edits.SpeakerEdit():
            return {"voice": locate(edit.reference_path)}
        case edits.EmotionEdit():
            return {"emotion": edit.emotion}
        case edits.StyleEdit():
            return {"style": edit.style}
        case edits.SpeedEdit():
            return {"speed": edit.direction}
        case edits.PitchEdit():
            return {"pitch": edit.direction}
        case edits.StressEdit():
            return {"stress": ",".join(edit.words)}
        case edits.EventEdit():
            return {edit.operation: edit.event}
        case edits.RoomEdit():
            return {"room": edit.room}
        case edits.BackgroundEdit():
            return {"background": edit.background}
    return {"remove": "noise"}


def flat_row(benchmark, sample):
    row = {"id": sample.sample_id, "source": benchmark.locate(sample, sample.audio_path), "text": sample.transcript}
    for edit in sample.edits:
        row |= cells(edit, lambda path: benchmark.locate(sample, path))
    return row


def write_table(path, rows, without=()):
    columns = [name for name in dict.fromkeys(name for row in rows for name in row) if name not in without]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trial", type=Path, default=if_shared("published-edits"))
    parser.add_argument("--kinds", nargs="+", default=["published/real", "published/stress", "published/converted"])
    parser.add_argument("--models", type=Path, default=if_shared("models"))
    options = parser.parse_args()
    wanted = {row["sample_id"] for row in read(options.trial / "truth.jsonl") if row["kind"] in options.kinds}
    benchmark = load_benchmark(options.trial, Selection())
    samples = [sample for sample in benchmark.samples if sample.sample_id in wanted]
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows = Path(scratch), [flat_row(benchmark, sample) for sample in samples]
        (folder / "rows.jsonl").write_bytes(jsonl(sample.row for sample in samples))
        write_table(folder / "flat.csv", rows)
        write_table(folder / "no-text.csv", rows, without=["text"])
        release, *tables = (
            sebench.score(
                options.trial / "outputs",
                samples=path,
                data=options.trial,
                models=options.models,
                out=folder / path.stem,
            )
            for path in (folder / name for name in ("rows.jsonl", "flat.csv", "no-text.csv"))
        )
    for title, run in zip(("With text", "With no text"), tables, strict=True):
        found = {result.sample_id: result for result in run.samples}
        for name in ("target", "preservation", "joint", "precise"):
            differing = [one for one in release.samples if getattr(one, name) != getattr(found[one.sample_id], name)]
            same = len(samples) - len(differing)
            named = ", ".join(one.sample_id for one in differing[:8])
            print(f"{title}: {name} is the same for {same} of {len(samples)} ({same / len(samples):.1%}). {named}")


if __name__ == "__main__":
    main()
