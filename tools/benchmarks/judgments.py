"""Do calls to the language model overlap with each other and with the local judges?

    python -m tools.benchmarks.judgments

`sebench score` judges 200 corpus clips against a server on loopback that takes 1 s to reply. Each live run is set
against the longer of the same run with no judge and 200 s over the concurrency. It fails above 1.3.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from sebench.audio import Clip
from tests.command import sebench
from tests.llm_server import LanguageModelServer, says
from tests.llm_support import write_benchmark
from tools.fixtures.corpus import corpus_clip, corpus_rows

REPLY_SECONDS = 1
LIMIT = 1.3


def write_corpus_benchmark(root, count):
    rows = corpus_rows("en")
    chosen = [rows[number % len(rows)] for number in range(count)]
    clips = [corpus_clip(row["path"]) for row in chosen]
    distinct = [Clip(clip.samples * (1 - number / 1000), clip.rate) for number, clip in enumerate(clips)]
    write_benchmark(root, distinct, [row["transcript"] for row in chosen])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--concurrency", type=int, default=8)
    arguments = parser.parse_args()
    floor = arguments.count * REPLY_SECONDS / arguments.concurrency
    with tempfile.TemporaryDirectory() as folder, LanguageModelServer(says(after=REPLY_SECONDS)) as server:
        root = Path(folder)
        write_corpus_benchmark(root, arguments.count)

        def timed(store, *options):
            environment = server.gemini_environment | {"SEBENCH_CACHE_DIR": root / store}
            started = time.perf_counter()
            sebench("score", root / "outputs", "--data", root, "--out", root / "run", *options, env=environment)
            return time.perf_counter() - started

        def live(store, *options):
            server.requests.clear()
            seconds = timed(store, "--live", "--strict", "--judge-jobs", arguments.concurrency, *options)
            assert len(server.requests) == arguments.count
            return seconds

        timed("unused", "--limit", 1)  # downloads and builds the models
        cold, warm = timed("local"), timed("local")
        results = [
            ("Gemini, cold", cold, live("together")),
            ("Gemini, measurements stored", warm, live("local")),
            ("OpenAI-compatible, measurements stored", warm, live("local", "--judge-url", server.openai_url)),
        ]
    print(f"{'':40}{'local s':>9}{'calls s':>9}{'run s':>9}{'ratio':>9}")
    ratios = [seconds / max(local, floor) for _, local, seconds in results]
    for (name, local, seconds), ratio in zip(results, ratios, strict=True):
        print(f"{name:40}{local:9.1f}{floor:9.1f}{seconds:9.1f}{ratio:9.2f}")
    return max(ratios) > LIMIT


if __name__ == "__main__":
    sys.exit(main())
