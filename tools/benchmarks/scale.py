"""The benchmark's real size, and ten times it: cold and warm runs, a second system, and memory.

python -m tools.benchmarks.scale [--samples 4700]
"""

import argparse
import itertools
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import soundfile

import sebench
from sebench import audio
from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.selection import Selection
from sebench.errors import UnreadableAudioError
from tools.benchmarks.commands import add_common_options, judge_flags, report_bars, start, timed
from tools.trial.build import build, chosen_recordings, write_lines
from tools.trial.grade import read

MOST_MEGABYTES, MOST_WARM_SHARE = 2_000, 0.01


def write_variant(clip, path, number):
    """Delayed by `number` samples, so that no stored measurement serves two copies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.pad(clip.samples, (number, 0)), clip.rate)
    return clip.seconds


def spread(trial, root, count):
    """Copy the trial's readable samples until there are `count` with distinct audio. Returns the hours of output."""
    benchmark, rows, seconds, usable = load_benchmark(trial, Selection()), defaultdict(list), 0, []
    for sample in benchmark.samples:
        try:
            audio.decode(output := trial / "outputs" / sample.task / f"{sample.sample_id}.wav")
        except UnreadableAudioError:
            continue
        usable.append((sample, output))
    for number, (sample, output) in enumerate(itertools.islice(itertools.cycle(usable), count)):
        name = f"{sample.sample_id}.{number}"
        row = sample.row | {"sample_id": name, "audio_path": f"data/{sample.task}/audio/{name}.wav"}
        write_variant(audio.decode(trial / sample.audio_path), root / row["audio_path"], number % 997)
        if sample.reference_path:
            row["reference_audio_path"] = f"data/{sample.task}/audio/reference/{name}.wav"
            write_variant(audio.decode(trial / sample.reference_path), root / row["reference_audio_path"], number % 997)
        seconds += write_variant(audio.decode(output), root / "outputs" / f"{name}.wav", 1 + number % 997)
        rows[sample.task].append(row)
    for task, some in rows.items():
        write_lines(root / "data" / task / "samples.jsonl", some)
    return seconds / 3600


def multiply(root, bigger, times):
    """More rows over the same audio, so that all the time is outside the judges."""
    (bigger / "outputs").mkdir(parents=True)
    for path in root.glob("data/*/samples.jsonl"):
        rows = [row | {"sample_id": f"{row['sample_id']}.{copy}"} for copy in range(times) for row in read(path)]
        write_lines(bigger / path.relative_to(root), rows)
        (bigger / "data" / path.parent.name / "audio").symlink_to(path.parent / "audio")
        for row in rows:
            original = root / "outputs" / f"{row['sample_id'].rpartition('.')[0]}.wav"
            (bigger / "outputs" / f"{row['sample_id']}.wav").symlink_to(original)


def second_system(root, flags, store, count):
    """Score new audio for some rows, and count the new measurements that concern no new audio."""
    first = sebench.load_run(root / "run")
    for sample in first.samples[:: max(1, len(first.samples) // count)]:
        clip = audio.decode(root / "outputs" / f"{sample.sample_id}.wav")
        write_variant(clip, root / "second" / f"{sample.sample_id}.wav", 1000)
    score(root, flags, store, "second", "second-run")
    second = sebench.load_run(root / "second-run")
    outputs = {sample.output_hash for sample in second.samples} - {None}
    known = {str(line) for line in read(root / "run/evidence.jsonl")}
    new = [line for line in read(root / "second-run/evidence.jsonl") if str(line) not in known]
    of_sources = Counter(line["kind"] for line in new if outputs.isdisjoint(map(str, line["question"].values())))
    return len(outputs), second.info.measured, dict(of_sources)


def score(root, flags, store, outputs="outputs", out="run"):
    return timed("score", root / outputs, "--data", root, "--out", root / out, *flags, store=store)


def seconds_to_stop(root, flags, store, after):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
    process = start("score", root / "outputs", "--data", root, "--out", root / "stopped", *flags, store=store)
    time.sleep(after)
    process.send_signal(signal.SIGINT)
    began = time.perf_counter()
    process.communicate()
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=4700)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave it")
    parser.add_argument("--trial", type=Path, help="one that is built already")
    add_common_options(parser)
    options = parser.parse_args()
    flags = ["--jobs", options.cores, *judge_flags(options)]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = options.keep or Path(temporary)
        root, bigger, store = scratch / "full", scratch / "tenfold", scratch / "store"
        trial = options.trial or build(scratch / "trial", chosen_recordings(options), seed=105)
        hours = spread(trial, root, options.samples)
        time.sleep(2)  # a fresher file is not trusted to be unchanged
        cold = score(root, flags, store)
        print(f"{options.samples:,} samples, {hours:.1f} h: cold {cold.seconds:.0f} s, {cold.peak_megabytes:.0f} MB")
        warm = min(score(root, flags, store) for _ in range(3))
        print(f"warm {warm.seconds:.2f} s ({warm.seconds / cold.seconds:.2%} of cold), {warm.peak_megabytes:.0f} MB")
        outputs, measured, of_sources = second_system(root, flags, store, 100)
        print(f"second system, {outputs} outputs: measured {measured}; of sources, for the first time: {of_sources}")
        stops = [seconds_to_stop(root, flags, scratch / "stopped store", after) for after in (1, 4, 20)]
        print(f"Ctrl-C stops a cold run within {max(stops):.2f} s")
        multiply(root, bigger, 10)
        score(bigger, flags, store)
        big = score(bigger, flags, store)
        ratios = big.seconds / warm.seconds, big.peak_megabytes / warm.peak_megabytes
        print(f"ten times the rows, warm: {ratios[0]:.1f} times the time, {ratios[1]:.1f} times the memory")
    return report_bars(
        {
            f"a peak under {MOST_MEGABYTES:,} MB": cold.peak_megabytes < MOST_MEGABYTES,
            f"a warm run under {MOST_WARM_SHARE:.0%} of the cold one": warm.seconds < MOST_WARM_SHARE * cold.seconds,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
