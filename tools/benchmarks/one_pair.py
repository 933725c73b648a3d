"""`sebench check` on a 5 s pair from a fresh process, and `Scorer.judge` on such pairs once its models are loaded.

python -m tools.benchmarks.one_pair [--repeats 5]

Each repeat is another sentence, made a fifth faster, and starts with an empty store.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import soundfile

import sebench
from tools.benchmarks import speech
from tools.benchmarks.commands import add_common_options, judge_flags, timed
from tools.trial.build import chosen_recordings
from tools.trial.effects import RATE, resynthesise

SECONDS = 5


def check(folder, clip, output, options):
    folder.mkdir()
    for name, samples in (("source.wav", clip.audio), ("output.wav", output)):
        soundfile.write(folder / name, samples, RATE, "FLOAT")
    flags = ["--text", clip.text, "--speed", "faster", *judge_flags(options)]
    pair = folder / "source.wav", folder / "output.wav"
    return timed("check", *pair, *flags, store=folder / "store", codes=(0, 1))  # 1 is a verdict too


def judge(scorer, clip, output):
    began = time.perf_counter()
    result = scorer.judge({"text": clip.text, "speed": "faster"}, source=clip.audio, output=output, rate=RATE)
    if result.precise is None:
        raise SystemExit("A judge could not answer, so these times leave out its work. Run `sebench models check`.")
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    add_common_options(parser)
    options = parser.parse_args()
    clips = sorted(
        speech.corpora(chosen_recordings(options))[0].clips, key=lambda one: abs(len(one.audio) - SECONDS * RATE)
    )
    first, *pairs = [(clip, resynthesise(clip.audio, tempo=1.2)) for clip in clips[: options.repeats + 1]]
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch, "first"), *first, options)  # downloads and builds the models
        timings = sorted(check(Path(scratch, str(number)), *pair, options) for number, pair in enumerate(pairs))
    length = median(len(clip.audio) for clip, _ in pairs) / RATE
    print(f"`sebench --help`: {median(timed('--help').seconds for _ in pairs):.2f} s")
    print(
        f"`sebench check` on a {length:.1f} s pair: {median(one.seconds for one in timings):.2f} s at the median of "
        f"{len(pairs)} ({timings[0].seconds:.2f} to {timings[-1].seconds:.2f}), "
        f"with a peak of {max(one.peak_megabytes for one in timings):.0f} MB",
        flush=True,
    )
    scorer = sebench.Scorer(models=options.models)
    judge(scorer, *first)
    print(f"`Scorer.judge` on the same pairs: {median(judge(scorer, *pair) for pair in pairs):.2f} s")


if __name__ == "__main__":
    main()
