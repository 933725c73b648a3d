"""The listener beside faster-whisper (int8, greedy, same weights, same cores), and where its time goes.

python -m tools.benchmarks.listener [--clips 40] [--hard 10] [--long 2] [--cores N] [--model whisper-small]

Both read files, with their model loaded and warm. Ours also times each word; the peer only writes text.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import soundfile
from threadpoolctl import threadpool_limits

from sebench import audio
from sebench.judges.asr.whisper.recogniser import WhisperJudge
from sebench.questions.speech import Transcribe
from sebench.text.align import align
from tools.benchmarks import speech
from tools.benchmarks.peer import Peer
from tools.benchmarks.throughput import print_profile
from tools.fixtures.checkpoints import published
from tools.fixtures.context import MemoryContext

LANGUAGES = ("en", "zh")
LENGTHS = (3, 12, 28)
LEAST_RATIO = 8
MOST_POINTS_WORSE = 0.5


def conditions(language, options):
    hard = speech.recorded(language, options.hard)
    found = {
        "corpus": speech.recorded(language, options.clips),
        "noise": speech.in_noise(hard),
        "rooms": speech.in_rooms(hard),
        **{f"{seconds} s": speech.of_length(language, seconds, options.long) for seconds in LENGTHS},
    }
    return {name: clips for name, clips in found.items() if clips}


def listen(judge, file, draft):
    (path, language), context = file, MemoryContext({})
    return judge.measure(Transcribe(context.add(audio.decode(path)), language, draft), context).text


def timed(pool, judge, files, drafts):
    start = time.perf_counter()
    texts = list(pool.map(listen, [judge] * len(files), files, drafts))
    return time.perf_counter() - start, texts


def error_rate(said, heard, language):
    """Percent of words, or of characters in Mandarin. A reading that loops counts as wholly wrong, and no more."""
    pairs = [align(text, other or "", language) for text, other in zip(said, heard, strict=True)]
    sizes = [len(pair.expected.units) for pair in pairs]
    return 100 * sum(min(pair.errors, size) for pair, size in zip(pairs, sizes, strict=True)) / sum(sizes)


def compare(options, scratch):
    files, said = {}, {}
    for language in LANGUAGES:
        for condition, clips in conditions(language, options).items():
            name = f"{language} {condition}"
            files[name] = [(scratch / f"{name} {index}.wav", language) for index in range(len(clips))]
            said[name] = [clip.text for clip in clips]
            for (path, _), clip in zip(files[name], clips, strict=True):
                soundfile.write(path, clip.samples, audio.RATE, "FLOAT")

    model = published(options.model)
    peer = Peer(model)
    split = peer.best_split(
        [file for one in LANGUAGES for file in files[f"{one} corpus"][: options.cores]], options.cores
    )
    theirs = peer.transcribe(files, split).groups
    checked, free = WhisperJudge(model), WhisperJudge(published(options.model, reading="free"))
    print(
        f"{options.model} on {options.cores} cores; the peer is fastest as {split.workers} x {split.threads} threads."
    )
    print(f"{'':16}{'clips':>6}{'seconds a clip':>18}{'':>9}{'errors, %':>24}")
    print(f"{'':22}{'peer':>9}{'ours':>9}{'ratio':>9}{'peer':>8}{'no bias':>8}{'default':>8}")
    ratios, points = {}, {}
    with ThreadPoolExecutor(options.cores) as pool:
        for name in (f"{language} corpus" for language in LANGUAGES):  # warm up, as the peer does
            timed(pool, checked, files[name][: options.cores], _others(said[name])[: options.cores])
        rows = [(name, name, said[name]) for name in files]
        rows += [(f"{one} other text", f"{one} corpus", _others(said[f"{one} corpus"])) for one in LANGUAGES]
        for label, name, drafts in sorted(rows, key=lambda row: row[0][:2]):
            seconds, default = timed(pool, checked, files[name], drafts)
            _, unbiased = timed(pool, free, files[name], drafts if label == name else default)
            rates = [error_rate(said[name], heard, name[:2]) for heard in (theirs[name].texts, unbiased, default)]
            ratios[label], points[label], count = theirs[name].seconds / seconds, rates[1] - rates[0], len(drafts)
            times = f"{theirs[name].seconds / count:9.3f}{seconds / count:9.3f}{ratios[label]:8.1f}x"
            print(f"{label:16}{count:6}{times}" + "".join(f"{rate:8.1f}" for rate in rates), flush=True)

    main_rows = [f"{language} corpus" for language in LANGUAGES]
    bars = {
        f"at least {LEAST_RATIO} times faster in both languages": min(map(ratios.get, main_rows)) >= LEAST_RATIO,
        "nowhere slower": min(ratios.values()) >= 1,
        f"no bias, at most {MOST_POINTS_WORSE} points more errors": max(map(points.get, main_rows))
        <= MOST_POINTS_WORSE,
    }
    print(*(f"{'Met' if met else 'MISSED'}: {bar}." for bar, met in bars.items()), sep="\n")
    work = [pair for name in main_rows for pair in zip(files[name], said[name], strict=True)]
    print_profile(model, checked.network, len(work), lambda: [listen(checked, *pair) for pair in work])


def _others(texts):
    return texts[1:] + texts[:1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=40, help="of each language, as recorded")
    parser.add_argument("--hard", type=int, default=10, help="of each language in noise, and again in rooms")
    parser.add_argument("--long", type=int, default=2, help="of each language at each length")
    parser.add_argument("--cores", type=int, default=psutil.cpu_count(logical=False))
    parser.add_argument("--model", default="whisper-small")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        compare(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
