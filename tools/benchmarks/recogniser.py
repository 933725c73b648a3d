"""The default recogniser alone, by kind of input, beside faster-whisper and whisper.cpp on the same cores.

python -m tools.benchmarks.recogniser [--clips 40] [--hard 4] [--long 2]

All three read files, with their models loaded and warm. Ours is told what should be said, as in a run, and also times
each word. Under "other text" it is told another clip's words, and under "no text" nothing. It is done in seconds, which
a busy moment would distort, so its time is the median of three rounds: before, between and after the peers'.
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import soundfile

from sebench import audio
from sebench.options import Options
from sebench.questions.speech import Transcribe
from sebench.run.answers import Answers, JudgeContext
from sebench.store.measurements import MemoryStore
from sebench.text.align import align
from tools.benchmarks import speech
from tools.benchmarks.commands import add_common_options, report_bars
from tools.benchmarks.peer import PEERS, Group, Peer
from tools.trial.build import chosen_recordings

LENGTHS = (3, 12, 28)
LEAST_RATIO = 20


def write_inputs(options, folder):
    """By language and kind: the files, and what each says."""
    files, said = {}, {}
    for corpus in speech.corpora(chosen_recordings(options)):
        kinds = {
            "recorded": speech.recorded(corpus, options.clips),
            "noise": speech.in_noise(corpus, options.hard),
            "rooms": speech.in_rooms(corpus, options.hard),
            **{f"{seconds} s": speech.of_length(corpus, seconds, options.long) for seconds in LENGTHS},
        }
        for kind, clips in kinds.items():
            name = f"{corpus.language} {kind}"
            for index, (samples, text) in enumerate(clips):
                soundfile.write(path := folder / f"{name} {index}.wav", samples, audio.RATE, "FLOAT")
                files.setdefault(name, []).append((path, corpus.language))
                said.setdefault(name, []).append(text)
    return files, said


def transcribe(answers, files, expected):
    """With nothing stored."""

    def text(file, draft):
        clip = audio.decode(file[0])
        return JudgeContext(answers, lambda _: clip).ask(Transcribe(clip.id, file[1], draft)).text

    answers.store = MemoryStore()
    with ThreadPoolExecutor(answers.jobs) as pool:
        start = time.perf_counter()
        texts = list(pool.map(text, files, expected))
        return Group(time.perf_counter() - start, texts)


def error_rate(said, heard, language):
    """Percent of words, or of characters in Mandarin. A reading that loops counts as wholly wrong, and no more."""
    pairs = [align(text, other, language) for text, other in zip(said, heard, strict=True)]
    sizes = [len(pair.expected.units) for pair in pairs]
    return 100 * sum(min(pair.errors, size) for pair, size in zip(pairs, sizes, strict=True)) / sum(sizes)


def rows(said):
    """Each row's label, the name of its files, and what ours is told that they say."""
    for name, texts in said.items():
        yield name, name, texts
        if name.endswith("recorded"):
            yield name.replace("recorded", "other text"), name, texts[1:] + texts[:1]
            yield name.replace("recorded", "no text"), name, [""] * len(texts)


def compare(options, files, said):
    recorded = [name for name in files if name.endswith("recorded")]
    peers = [Peer(name, options.peer_model, options.cores, files[recorded[0]][0]) for name in PEERS]
    answers = Answers(Options(models=options.models, jobs=options.cores), MemoryStore())
    for name in recorded:  # with and without its text, a clip loads and warms every model of the chain
        transcribe(answers, files[name][:1] * 2, [said[name][0], ""])

    def our_round():
        return {label: transcribe(answers, files[name], expected) for label, name, expected in rows(said)}

    rounds, theirs = [our_round()], []
    for peer in peers:
        theirs.append(peer.transcribe(files))
        rounds.append(our_round())

    print(f"The recogniser alone on {options.cores} cores. With {options.peer_model}: A is {peers[0]}, B {peers[1]}.")
    print(f"{'':22}{'seconds a clip':>24}{'times faster':>16}{'errors, %':>24}")
    print(
        f"{'':16}{'clips':>6}"
        + "".join(f"{name:>8}" for name in ("ours", "A", "B", "than A", "than B", "ours", "A", "B"))
    )
    ratios = {}
    for label, name, expected in rows(said):
        ours = Group(median(one[label].seconds for one in rounds), rounds[0][label].texts)
        groups = [ours, *(peer[name] for peer in theirs)]
        ratios[label] = [group.seconds / groups[0].seconds for group in groups[1:]]
        cells = [f"{group.seconds / len(expected):8.3f}" for group in groups]
        cells += [f"{ratio:8.1f}" for ratio in ratios[label]]
        cells += [f"{error_rate(said[name], group.texts, name[:2]):8.1f}" for group in groups]
        print(f"{label:16}{len(expected):6}{''.join(cells)}", flush=True)
    fast = all(ratios[name][0] >= LEAST_RATIO for name in recorded)
    return {
        f"at least {LEAST_RATIO} times faster than faster-whisper on recorded speech in each language": fast,
        "no kind of input slower than faster-whisper": all(ratio >= 1 for ratio, _ in ratios.values()),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=40, help="of each language, as recorded")
    parser.add_argument("--hard", type=int, default=4, help="of each language in noise, and again in rooms")
    parser.add_argument("--long", type=int, default=2, help="of each language at each length")
    parser.add_argument("--peer-model", default="whisper-small")
    add_common_options(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return report_bars(compare(options, *write_inputs(options, Path(scratch))))


if __name__ == "__main__":
    sys.exit(main())
