"""How long the HTML report of 4,700 samples takes to write, to open and to filter.

python -m tools.benchmarks.page [FOLDER] [--samples 4700]

The results are made up. The clips are pieces of the demo's speech, 7 s long, which is about the release's mean.
A FOLDER keeps the 2.5 GB of audio and the pages.
"""

import argparse
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

from sebench import audio, demo
from tools.benchmarks.commands import timed
from tools.fixtures.audible_runs import audible_run, chromium

CLIP_SECONDS, REPEATS = 7, 3
COMMANDS = {
    "run.html": ["report", "results/a"],
    "comparison.html": ["compare", "results/a", "results/b"],
    "audit.html": ["audit", "results/a"],
}
SEARCH = """() => new Promise(done => {
    const box = document.querySelector('[type=search]'), start = performance.now();
    box.value = 'river mill';
    box.dispatchEvent(new Event('input', {bubbles: true}));
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
})"""


def make_runs(folder, size):
    speech = np.concatenate([audio.decode(path).samples for path in sorted(demo.SYSTEMS["good"].rglob("*.flac"))])
    length = CLIP_SECONDS * audio.RATE

    def sound(name):
        return speech[zlib.crc32(name.encode()) % (len(speech) - length) :][:length]

    for seed, name in enumerate("ab"):
        audible_run(folder, name, size, sound, seed=seed)


def use(browser, path):
    """Seconds until the first clip can play, and for the first search."""
    page = browser.new_page()
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.locator("audio").first.evaluate(
        "one => new Promise(done => one.readyState ? done() : one.onloadedmetadata = done)"
    )
    opened = time.perf_counter() - start
    searched = page.evaluate(SEARCH) / 1000 if page.get_by_role("searchbox").count() else float("nan")
    page.close()
    return opened, searched


def measure(folder, size):
    make_runs(folder, size)
    print(f"The best of {REPEATS}, in seconds.\n{'page':16}{'MB':>6}{'write':>8}{'(CPU)':>8}{'open':>8}{'search':>8}")
    for name in COMMANDS:
        writing = np.min([timed(*COMMANDS[name], "--out", name, cwd=folder)[:2] for _ in range(REPEATS)], axis=0)
        with chromium() as browser:
            using = np.min([use(browser, folder / name) for _ in range(REPEATS)], axis=0)
        figures = "".join(f"{seconds:8.2f}" for seconds in (*writing, *using))
        print(f"{name:16}{(folder / name).stat().st_size / 1e6:6.1f}{figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--samples", type=int, default=4_700)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(options.folder or scratch).absolute(), options.samples)


if __name__ == "__main__":
    main()
