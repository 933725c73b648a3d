"""A whole cold `sebench score` of the trial, beside faster-whisper merely transcribing the same outputs.

python -m tools.benchmarks.whole_run [--rounds 5] [--no-peer]
"""

import argparse
import os
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import sebench
from sebench import audio
from sebench.run.environment import processor, usable_cores
from sebench.run.local_judges import LocalJudges
from tests import trials
from tests.command import result_bytes
from tools.benchmarks.peer import Peer
from tools.benchmarks.timed import timed
from tools.fixtures.checkpoints import published


def profiled(trial, out, jobs):
    """Score through the API. Returns the wall seconds, and the CPU seconds of each role and of all else."""
    spent, state, measure = Counter(), threading.local(), LocalJudges.measure

    def clocked(judges, question, context):
        outer, state.inner, began = getattr(state, "inner", 0), 0, time.thread_time()
        try:
            return measure(judges, question, context)
        finally:
            whole = time.thread_time() - began
            spent[question.role] += whole - state.inner
            state.inner = outer + whole

    wall, cpu = time.perf_counter(), time.process_time()
    with mock.patch.object(LocalJudges, "measure", clocked):
        sebench.score(trial / "outputs", data=trial, models=trials.MODELS, out=out, jobs=jobs)
    spent["outside the judges"] = time.process_time() - cpu - spent.total()
    return time.perf_counter() - wall, spent


def in_memory_seconds(run, count=40):
    """`Scorer.judge` on one core, once its models are loaded."""
    scorer, edits = sebench.Scorer(models=trials.MODELS), []
    readable = [(result, entry) for result, entry in zip(run.samples, run.dataset, strict=True) if result.output_hash]
    for result, entry in readable[:: max(1, len(readable) // (2 * count))]:
        files = run.info.files[result.key]
        paths = {"source": files.source, "output": files.output, "reference": files.reference}
        clips = {part: audio.decode(Path(path)) for part, path in paths.items() if path}
        edits.append((entry.row, {part: (clip.samples, clip.rate) for part, clip in clips.items()}))
    for half in (edits[::2], edits[1::2]):
        began = time.perf_counter()
        for row, clips in half:
            scorer.judge(row, **clips)
    return (time.perf_counter() - began) / len(half)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=106)
    parser.add_argument("--no-peer", action="store_true")
    options, cores = parser.parse_args(), usable_cores()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        trial = trials.build(scratch / "trial", options.seed, options.rounds)

        def score(name, *more):
            flags = ["--data", trial, "--models", trials.MODELS, "--out", scratch / name, *more]
            return timed("score", trial / "outputs", *flags, store=scratch / f"{name} store")

        score("build", "--task", "speaker,content")  # cold means models downloaded and built, and an empty store
        print(f"{processor()}, {cores} cores. --help: {min(timed('--help').seconds for _ in range(5)):.2f} s")
        small = score("small", "--task", "content", "--lang", "en", "--limit", 1)
        cold, one = score("cold", "--jobs", cores), score("one", "--jobs", 1)
        run = sebench.load_run(scratch / "cold")
        print(f"One sample, cold: {small.seconds:.1f} s")
        print(f"{len(run.samples)} samples, cold: {cold.seconds:.1f} s, {cold.peak_megabytes:.0f} MB")
        same = result_bytes(scratch / "cold") == result_bytes(scratch / "one")
        print(f"One job: {one.seconds:.1f} s, {one.seconds / cold.seconds:.2f} times as long; same bytes: {same}")
        print("OfficialResult:", trials.grade([(trial, run.folder)]).stdout.splitlines()[-1], flush=True)

        os.environ["SEBENCH_CACHE_DIR"] = str(scratch / "api store")
        seconds, spent = profiled(trial, scratch / "api", cores)
        print(f"Through the API: {seconds:.1f} s; one edit in memory: {in_memory_seconds(run):.2f} s")
        print(*(f"  {role:20}{cpu / spent.total():6.1%}" for role, cpu in spent.most_common()), sep="\n", flush=True)
        if options.no_peer:
            return
        files = [(run.info.files[one.key].output, one.language) for one in run.samples if one.output_hash]
        peer = Peer(published("whisper-small"))
        split = peer.best_split(files[: 3 * cores], cores)
        theirs = peer.transcribe({"outputs": files}, split).groups["outputs"].seconds
        print(f"faster-whisper, loaded and warm, as {split.workers} x {split.threads} threads: {theirs:.0f} s")
        print(f"The whole cold run is {theirs / cold.seconds:.1f} times faster.")


if __name__ == "__main__":
    main()
