"""Build, score and grade the trial's three sets and a folder of published edits. Exits 1 if a bar is missed.

python -m tools.validate [--corpus LibriSpeech/test-clean] [--trials FOLDER] [--published FOLDER]
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import sebench
from tools.fixtures.corpus import ROOT, if_shared
from tools.trial.build import SETS, add_corpus_options, build, chosen_recordings
from tools.trial.grade import grade

FINAL_SEEDS = [101, 102, 103]  # no threshold is tuned on these
NOT_OFFICIAL = ("clean edits cleared", "side effects caught")  # the official rules have no such check


def build_missing(folder, options):
    """Each set's trials, by seed."""
    trials = {name: {seed: folder / f"{name}-{seed}" for seed in options.seeds} for name in options.sets}
    missing = [(root, name, seed) for name in trials for seed, root in trials[name].items() if not root.exists()]
    _say(f"Building {len(missing)} trials, and reusing {sum(map(len, trials.values())) - len(missing)}, in {folder}.")
    if missing:
        recordings = chosen_recordings(options)
        with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
            for job in [pool.submit(build, root, recordings, *which, options.rounds) for root, *which in missing]:
                job.result()
    return trials


def score(trial, options):
    """The trial's folder and its run's."""
    began, out = time.perf_counter(), options.out / trial.name
    run = sebench.score(trial / "outputs", data=trial, models=options.models, out=out, jobs=options.jobs)
    _say(f"{trial.name}: {len(run.samples)} samples in {time.perf_counter() - began:.0f} s")
    return trial, out


def table(grades):
    """In Markdown. `grades` holds each set's corrected and official grade."""
    lines = [_line("Set", "Question", "Cases", "Bar", "Corrected", "Official"), _line("---", "---", *["--:"] * 4)]
    for name, (corrected, official) in grades.items():
        for bar, share in corrected.shares.items():
            ours = f"{'MISSED ' * (share < corrected.bars[bar])}{share:.1%}"
            theirs = "no check" if bar in NOT_OFFICIAL else f"{official.shares[bar]:.1%}"
            lines.append(_line(name, bar, len(corrected.by_bar[bar]), f"{corrected.bars[bar]:.0%}", ours, theirs))
    return "\n".join(lines)


def _line(name, question, cases, bar, corrected, official):
    return f"| {name:15} | {question:19} | {cases:>5} | {bar:>3} | {corrected:>12} | {official:>8} |"


def _say(message):
    print(message, file=sys.stderr, flush=True)


def parse(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_options(parser)
    parser.add_argument("--rounds", type=int, default=5, help="cases of each kind in each language")
    parser.add_argument("--sets", nargs="*", choices=SETS, default=list(SETS))
    parser.add_argument("--seeds", nargs="+", type=int, default=FINAL_SEEDS)
    parser.add_argument(
        "--trials", type=Path, help="keep trials here as SET-SEED, and use any that are there as they are"
    )
    parser.add_argument(
        "--published",
        type=Path,
        nargs="?",
        default=if_shared("published-edits"),
        help="real systems' outputs, laid out as a trial; with no folder, they are left out",
    )
    parser.add_argument("--models", type=Path, default=if_shared("models"), help="as for `sebench score`")
    parser.add_argument("--out", type=Path, default=ROOT / "build/validation", help="for the runs")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--wrong", action="store_true", help="list each wrong sample")
    options = parser.parse_args(arguments)
    if options.published and not (options.published / "truth.jsonl").is_file():
        parser.error(f"{options.published} has no truth.jsonl")
    if not options.sets and not options.published:
        parser.error("there is nothing to grade")
    return options


def main(arguments=None):
    options, grades = parse(arguments), {}
    with tempfile.TemporaryDirectory() as scratch:
        built = build_missing(options.trials or Path(scratch), options)
        sets = {name: list(trials.values()) for name, trials in built.items()}
        for name, trials in (sets | ({"published": [options.published]} if options.published else {})).items():
            pairs = [score(trial, options) for trial in trials]
            grades[name] = grade(pairs), grade(pairs, official=True)
    print(f"Seeds {', '.join(map(str, options.seeds))}, pooled. The runs are in {options.out}.\n\n{table(grades)}\n")
    for name, (corrected, _) in grades.items():
        for line in corrected.faults + corrected.wrong * options.wrong:
            print(f"{name}: {line}")
    missed = [name for name, (corrected, _) in grades.items() if not corrected.passed]
    print(f"MISSED: {', '.join(missed)}." if missed else "Every bar is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
