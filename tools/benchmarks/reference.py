"""Whether our Whisper is Transformers' Whisper. Exits 1 if a check fails.

python -m tools.benchmarks.reference [logits] [readings] [large] [--weights int8] [--model whisper-base] [--clips 30]
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from sebench.judges.asr.whisper.features import log_mel
from sebench.judges.asr.whisper.network import Network
from sebench.judges.asr.whisper.recogniser import WhisperJudge
from sebench.questions.speech import Transcribe
from tools.benchmarks.peer import in_peer_environment
from tools.benchmarks.speech import spread
from tools.fixtures import checkpoints
from tools.fixtures.context import MemoryContext
from tools.fixtures.corpus import SHARED, corpus_clip, corpus_rows

EXACT = {"weights": "fp32", "window": "full", "reading": "free"}
MAX_LOGIT_ERROR = 1e-3
MAX_MEDIAN_SECONDS = 0.08
MAX_GIGABYTES = 8


def logits(_options):
    with tempfile.TemporaryDirectory() as scratch:
        model, samples = checkpoints.write_random(Path(scratch), **checkpoints.SMALL), checkpoints.sweep()
        out = Path(scratch, "theirs.npz")
        in_peer_environment(
            "transformers_whisper.forward",
            checkpoint=scratch,
            samples=samples.tolist(),
            tokens=checkpoints.TOKENS,
            out=out,
        )
        theirs = dict(np.load(out))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            ours, attention, *_ = pool.submit(_forward, replace(model, settings=EXACT), scratch).result()
    errors = {
        "log-mel": np.abs(log_mel(samples, checkpoints.MEL_BINS, 3000) - theirs["mel"]).max(),
        "logits": np.abs(ours - theirs["logits"]).max(),
        "attention": np.abs(attention - theirs["attention"][..., : attention.shape[2]]).max(),
    }
    print("Random weights with large-v3's traits, largest difference:", *(f"{k} {v:.1e}" for k, v in errors.items()))
    return max(errors.values()) < MAX_LOGIT_ERROR


def readings(options):
    settings = EXACT | {"weights": options.weights or "fp32"}  # with int8, those of the `paper` profile
    exact, default = (WhisperJudge(checkpoints.published(options.model, **one)) for one in (settings, {}))
    passed = True
    for language in ("en", "zh"):
        rows, context, same, gaps = spread(corpus_rows(language), options.clips), MemoryContext({}), 0, []
        files = [(SHARED / "corpus" / row["path"], language) for row in rows]
        folder = checkpoints.published(options.model).folder
        found = in_peer_environment(
            "transformers_whisper.readings", checkpoint=folder, files=files, threads=options.threads
        )
        for row, theirs in zip(rows, found, strict=True):
            question = Transcribe(context.add(corpus_clip(row["path"])), language, row["transcript"])
            text = exact.measure(question, context).text
            same += text == theirs["text"]
            if text != theirs["text"]:
                print(f"  {row['path']}: {text!r} against {theirs['text']!r}")
            ours = [(word.text, word.start, word.end) for word in default.measure(question, context).words]
            gaps += _time_gaps(ours, theirs["words"])
        median, most = np.percentile(gaps, [50, 90])
        print(
            f"{options.model}, {language}: the same text on {same} of {len(rows)} clips; {len(gaps)} word edges differ "
            f"by {median * 1000:.0f} ms at the median, {most * 1000:.0f} ms at the 90th percentile"
        )
        passed &= same == len(rows) and median <= MAX_MEDIAN_SECONDS
    return passed


def large(options):
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        model = pool.submit(checkpoints.write_random, Path(scratch), **checkpoints.LARGE_V3).result()
        model = replace(model, settings={"weights": options.weights or "int8", "window": "full"})
        ours, _, seconds, building, running = pool.submit(_forward, model, scratch).result()
    print(
        f"Random weights of large-v3's size, {model.settings['weights']}: building peaks at {building:.1f} GB, "
        f"running at {running:.1f} GB; a window takes {seconds:.1f} core-seconds"
    )
    return np.isfinite(ours).all() and max(building, running) < MAX_GIGABYTES


def _forward(model, home):
    """In a process of its own. Logits, attention, the encoder's time, and peak gigabytes in building and running."""
    os.environ["SEBENCH_HOME"] = home
    network = Network(model)
    start = time.process_time()
    memory = network.encode(checkpoints.sweep())
    seconds = time.process_time() - start
    step = network.decode(memory, checkpoints.TOKENS)
    rows, unit = network.logits(step.hidden), 1e9 if sys.platform == "darwin" else 1e9 / 1024
    peaks = (resource.getrusage(who).ru_maxrss / unit for who in (resource.RUSAGE_CHILDREN, resource.RUSAGE_SELF))
    return rows, step.attention, seconds, *peaks


def _time_gaps(ours, theirs):
    """Between starts, and between ends, wherever both readings have one at the same letter."""
    (letters, edges), (their_letters, their_edges) = _edges(ours), _edges(theirs)
    gaps = []
    for mine, other, size in SequenceMatcher(None, letters, their_letters, autojunk=False).get_matching_blocks():
        for offset in range(size):
            pairs = zip(edges[mine + offset], their_edges[other + offset], strict=True)
            gaps += [abs(one - two) for one, two in pairs if one is not None and two is not None]
    return gaps


def _edges(words):
    letters, edges = [], []
    for text, start, end in words:
        own = [char for char in text.lower() if char.isalnum()]
        letters += own
        edges += [(None if index else start, None if index < len(own) - 1 else end) for index in range(len(own))]
    return letters, edges


def main():
    checks = {check.__name__: check for check in (logits, readings, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=["logits", "readings"], help=", ".join(checks))
    parser.add_argument("--model", default="whisper-base")
    parser.add_argument("--clips", type=int, default=30, help="of each language")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--weights", choices=["int8", "fp32"], help="default: fp32 in readings, int8 in large")
    options = parser.parse_args()
    failed = [name for name in options.checks if not checks[name](options)]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
