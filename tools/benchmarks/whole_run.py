"""A whole cold `sebench score` of the main trial, beside faster-whisper merely transcribing the same outputs.

python -m tools.benchmarks.whole_run [--trial FOLDER] [--no-peer] [--one-job]

Cold means that the models are downloaded and built, and the store is empty. Our time includes start-up and loading the
models; a peer's does not. faster-whisper is timed on every readable output, and whisper.cpp on one in sixteen.
"""

import argparse
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import sebench
from sebench.run.environment import processor
from sebench.run.folder import RESULT_FILES
from sebench.run.local_judges import LocalJudges
from tools.benchmarks.commands import add_common_options, judge_flags, report_bars, timed
from tools.benchmarks.peer import Peer
from tools.trial.build import build, chosen_recordings
from tools.trial.grade import grade

LEAST_RATIO = 9
WHISPER_CPP_STEP = 16


def print_shares(trial, scratch, options):
    """Of a cold run through the API, which also downloads and builds any model that is missing."""
    spent, state, lock = Counter(), threading.local(), threading.Lock()

    def clocked(method, name):
        def call(judges, first, *more):
            outer, state.inner, began = getattr(state, "inner", 0), 0, time.thread_time()
            try:
                return method(judges, first, *more)
            finally:
                whole = time.thread_time() - began
                with lock:
                    spent[name(first)] += whole - state.inner
                state.inner = outer + whole

        return call

    measure = clocked(LocalJudges.measure, lambda question: f"{question.role}: {question.kind}")
    load = clocked(LocalJudges.load, lambda _: "loading models")
    chosen, began = {"models": options.models, "jobs": options.cores, "limit": options.limit}, time.process_time()
    with (
        mock.patch.multiple(LocalJudges, measure=measure, load=load),
        mock.patch.dict(os.environ, SEBENCH_CACHE_DIR=str(scratch / "profiled store")),
    ):
        sebench.score(trial / "outputs", data=trial, out=scratch / "profiled", **chosen)
    spent["outside the judges"] = time.process_time() - began - spent.total()
    print(f"Processor time of a cold run, {spent.total():.0f} s, by judge and question:")
    for name, seconds in spent.most_common():
        print(f"  {name:36}{seconds:7.1f} s{seconds / spent.total():7.1%}", flush=True)


def score(trial, out, jobs, options):
    flags = ["--data", trial, "--out", out, "--jobs", jobs, *judge_flags(options)]
    limit = ["--limit", options.limit] if options.limit else []
    return timed("score", trial / "outputs", *flags, *limit, store=f"{out} store")


def peers_seconds(run, options):
    """Each peer, and its time for all the outputs."""
    files = [(run.info.files[one.key].output, one.language) for one in run.samples if one.output_hash]
    for name, some in (("faster-whisper", files), ("whisper.cpp", files[::WHISPER_CPP_STEP])):
        peer = Peer(name, options.peer_model, options.cores, files[0])
        seconds = peer.transcribe({"outputs": some})["outputs"].seconds
        print(f"{peer} on {len(some)} of {len(files)} outputs, with {options.peer_model}: {seconds:.1f} s")
        yield name, seconds * len(files) / len(some)


def measure(scratch, options):
    trial = options.trial or build(scratch / "trial", chosen_recordings(options), seed=options.seed)
    print(f"{processor()}, {options.cores} cores.")
    print_shares(trial, scratch, options)
    cold, run = score(trial, scratch / "cold", options.cores, options), sebench.load_run(scratch / "cold")
    print(f"{len(run.samples)} samples, cold: {cold.seconds:.1f} s, with a peak of {cold.peak_megabytes:.0f} MB")
    print(f"Warm: {score(trial, run.folder, options.cores, options).seconds:.1f} s", flush=True)
    if not options.limit:
        print(f"Its verdicts: {grade([(trial, run.folder)])}", flush=True)
    runs = [scratch / "profiled", run.folder]
    if options.one_job:
        runs.append(scratch / "one")
        print(f"Cold, with one job: {score(trial, runs[-1], 1, options).seconds:.1f} s", flush=True)
    same = all(len({(folder / name).read_bytes() for folder in runs}) == 1 for name in RESULT_FILES)
    bars = {"the same bytes from each run": same}
    for name, seconds in () if options.no_peer else peers_seconds(run, options):
        print(f"The whole cold run is {seconds / cold.seconds:.1f} times as fast as {name} transcribing.", flush=True)
        if name == "faster-whisper":
            bars[f"at least {LEAST_RATIO} times faster than {name}"] = seconds / cold.seconds >= LEAST_RATIO
    return bars


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trial", type=Path, help="one that is built already")
    parser.add_argument("--seed", type=int, default=106)
    parser.add_argument("--limit", type=int, help="as for `sebench score`")
    parser.add_argument("--one-job", action="store_true", help="also score with one job")
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--peer-model", default="whisper-small")
    add_common_options(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return report_bars(measure(Path(scratch), options))


if __name__ == "__main__":
    sys.exit(main())
