"""How often an edit by the asked amount passes, and one by half or double of it fails.

python -m tools.benchmarks.amounts [--clips 20] [--seed 0]
"""

import argparse
from collections import defaultdict

import numpy as np
import soxr

from sebench.audio import RATE
from sebench.benchmarks.edits import PitchEdit, RoomEdit, SpeedEdit, VolumeEdit
from sebench.benchmarks.table.rows import RT60_RANGE
from sebench.models.profiles import load_profile
from tools.fixtures.context import MemoryContext, by_kind, local_judges
from tools.fixtures.corpus import corpus_clip, corpus_rows
from tools.trial import effects

ROW = {"transcript": "-", "anchor": {"type": "prosody", "prosody_type": "speed", "direction": "faster"}}
SHARES = {"asked": 1, "half": 0.5, "double": 2}


def overlap_add(x, tempo):
    """WSOLA, so that speed and pitch are not tried on one vocoder alone."""
    size, hop, reach = 512, 256, 128
    padded, window = np.pad(x, (reach, 4 * size + int(size * tempo))), np.hanning(size)
    output, follows = np.zeros(int(len(x) / tempo) + 2 * size), reach
    for at in range(0, int(len(x) / tempo), hop):
        near = int(at * tempo)
        start = near + np.correlate(padded[near : near + size + 2 * reach], padded[follows : follows + size]).argmax()
        output[at : at + size] += padded[start : start + size] * window
        follows = start + hop
    return output


def edits(x, rng, vocoder):
    """Each edit, and the output that makes a share of it."""

    def faster(tempo):
        return effects.resynthesise(x, tempo=tempo) if vocoder else overlap_add(x, tempo)

    def higher(semitones):
        if vocoder:
            return effects.resynthesise(x, semitones=semitones)
        return soxr.resample(overlap_add(x, 2 ** (-semitones / 12)), RATE * 2 ** (semitones / 12), RATE)

    factor = rng.choice([0.5, 0.7, 0.8, 0.9, 1.1, 1.25, 1.5, 2])
    semitones, decibels = (
        rng.choice([1, 2, 3, 5, 7]) * rng.choice([-1, 1]),
        rng.choice([2, 3, 6, 12]) * rng.choice([-1, 1]),
    )
    rt60 = rng.choice([0.3, 0.5, 0.8, 1.2])
    return {
        "speed": (SpeedEdit("faster" if factor > 1 else "slower", factor), lambda share: faster(factor**share)),
        "pitch": (
            PitchEdit("higher" if semitones > 0 else "lower", semitones),
            lambda share: higher(semitones * share),
        ),
        "volume": (
            VolumeEdit("louder", decibels),
            lambda share: np.pad(x, (777, RATE)) * 10 ** (decibels * share / 20),
        ),
        "room": (
            RoomEdit(tuple(rt60 * share for share in RT60_RANGE)),
            lambda share: effects.reverberate(x, effects.synthetic_room(rt60 * share, rng)),
        ),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=20, help="in each language")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, judges, right = np.random.default_rng(options.seed), local_judges(load_profile()), defaultdict(list)
    for language in ("en", "zh"):
        rows = [row for row in corpus_rows(language) if row["duration_s"] < 8]
        for number, index in enumerate(rng.permutation(len(rows))[: options.clips]):
            x = corpus_clip(rows[index]["path"]).at_16k.astype(float)
            for name, (edit, make) in edits(x, rng, vocoder=number % 2).items():
                context = MemoryContext(dict.fromkeys(("timing", "pitch", "level", "reverb"), judges))
                for kind, share in SHARES.items():
                    verdict = by_kind.corrected(context.case(ROW, x, make(share)), edit)
                    right[name, kind].append(verdict.passed == (share == 1))
                    if not right[name, kind][-1]:
                        print(f"wrong: {rows[index]['path']} {kind} {edit}: {verdict.reason}")
    for (name, kind), marks in right.items():
        print(f"{name:7} {kind:7} {'pass' if kind == 'asked' else 'fail'} {sum(marks)} of {len(marks)}")


if __name__ == "__main__":
    main()
