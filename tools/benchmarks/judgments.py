"""Do calls to the language model overlap with each other and with the local judges?

    python -m tools.benchmarks.judgments

`sebench score` judges 200 corpus clips against a server on loopback that takes 1 s to reply. Each live run is set
against the longer of the same run with no judge and 200 s over the concurrency. It fails above 1.3.
"""

import argparse
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import soundfile

from tools.benchmarks import speech
from tools.benchmarks.commands import add_common_options, judge_flags, report_bars, timed
from tools.fixtures.llm_server import LanguageModelServer, says
from tools.trial.build import chosen_recordings, write_lines
from tools.trial.effects import RATE

REPLY_SECONDS = 1
LIMIT = 1.3
ANCHOR = {"type": "emotion", "target_emotion": "sad"}


def write_benchmark(root, corpus, count):
    """Each output is its source, and each is a little quieter than the last, so that no two share an answer."""
    rows = []
    (root / "outputs").mkdir()
    for number, clip in zip(range(count), cycle(corpus.clips)):
        soundfile.write(root / (path := f"outputs/s{number}.wav"), clip.audio * 0.999**number, RATE, "FLOAT")
        row = {"sample_id": f"s{number}", "task": "emotion_editing", "audio_path": path, "anchor": ANCHOR}
        rows.append(row | {"transcript": clip.text, "language": clip.language})
    write_lines(root / "data/emotion_editing/samples.jsonl", rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--concurrency", type=int, default=8)
    add_common_options(parser)
    options = parser.parse_args()
    floor = options.count * REPLY_SECONDS / options.concurrency
    with tempfile.TemporaryDirectory() as folder, LanguageModelServer(says(after=REPLY_SECONDS)) as server:
        write_benchmark(root := Path(folder), speech.corpora(chosen_recordings(options))[0], options.count)

        def score(store, *more):
            flags = ["--data", root, "--out", root / "run", "--jobs", options.cores, *judge_flags(options), *more]
            return timed("score", root / "outputs", *flags, store=root / store, env=server.gemini_environment).seconds

        def live(store, *more):
            server.requests.clear()
            seconds = score(store, "--live", "--judge-jobs", options.concurrency, *more)
            assert len(server.requests) == options.count
            return seconds

        score("unused", "--limit", 1)  # downloads and builds the models
        cold, warm = score("local"), score("local")
        results = [
            ("Gemini, cold", cold, live("together")),
            ("Gemini, measurements stored", warm, live("local")),
            ("OpenAI-compatible, measurements stored", warm, live("local", "--judge-url", server.openai_url)),
        ]
    print(f"{'':40}{'local s':>9}{'calls s':>9}{'run s':>9}{'ratio':>9}")
    ratios = [seconds / max(local, floor) for _, local, seconds in results]
    for (name, local, seconds), ratio in zip(results, ratios, strict=True):
        print(f"{name:40}{local:9.1f}{floor:9.1f}{seconds:9.1f}{ratio:9.2f}")
    return report_bars({f"no ratio above {LIMIT}": max(ratios) <= LIMIT})


if __name__ == "__main__":
    sys.exit(main())
