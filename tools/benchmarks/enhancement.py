"""How often each rule set credits real enhancement and changes that remove nothing, and what DNSMOS costs.

python -m tools.benchmarks.enhancement [CLIPS]
"""

import sys
import time
from collections import defaultdict

import numpy as np

from sebench.audio import RATE
from sebench.judges.acoustic.dnsmos import FILE, DnsmosJudge, official_windows
from sebench.judges.acoustic.dnsmos_network import CELL, WINDOW
from sebench.judges.runtime import open_session
from sebench.questions.acoustics import MeasureQuality
from sebench.rules import enhancement
from sebench.rules.case import Case
from tools.fixtures import sounds
from tools.fixtures.context import MemoryContext
from tools.fixtures.corpus import corpus_rows


def outputs(clean, dirty):
    level = np.sqrt(np.convolve(clean**2, np.ones(RATE // 50), "same"))
    return {
        "the clean recording": clean,
        "the clean recording, MP3, 20 dB quieter": sounds.quieter(sounds.through_mp3(clean)),
        "noise or reverberation 6 dB down": (clean + dirty) / 2,
        "pauses muted": dirty * (level > level.max() / 30),
        "expanded": dirty * level / level.max(),
        "copy, 20 dB quieter and 35 ms late": sounds.quieter(np.pad(dirty, (560, 0))),
        "copy, through 8 kHz": sounds.through_rate(dirty, 8000),
        "copy, MP3": sounds.through_mp3(dirty),
        "copy, 1 s of faint hiss appended": np.concatenate([dirty, sounds.hiss(RATE) * dirty.std() / 300]),
    }


def main(count):
    rng, context = np.random.default_rng(0), MemoryContext({"dnsmos": DnsmosJudge(sounds.DNSMOS)})
    whole = open_session(sounds.DNSMOS.folder / FILE)
    credited, ours, theirs = defaultdict(list), 0.0, 0.0
    for turn, row in enumerate(rng.choice(corpus_rows("en") + corpus_rows("zh"), count, replace=False)):
        clean = sounds.speech(row["path"])
        if turn % 3:
            noise = sounds.speech(rng.choice(corpus_rows("backgrounds"))["path"])
            dirty = sounds.with_noise(clean, noise, rng.uniform(0, 15))
        else:
            dirty = sounds.in_room(clean, sounds.impulse_response(rng.uniform(0.4, 1.2), seed=turn))
        source, started = context.add(dirty), time.thread_time()
        context.ask(MeasureQuality(source))
        ours, started = ours + time.thread_time() - started, time.thread_time()
        for start in official_windows(len(dirty)):
            whole.run(None, {"input_1": np.resize(dirty, start * CELL + WINDOW)[None, -WINDOW:]})
        theirs += time.thread_time() - started
        for name, output in outputs(clean, dirty).items():
            case = Case(None, context.add(output), source, None, None, context.ask)
            credited[name].append((enhancement.official(case, None).passed, enhancement.corrected(case, None).passed))
    print(f"Credited, of {count}: official, corrected")
    for name, verdicts in credited.items():
        print(f"{name:45}", *np.sum(verdicts, axis=0))
    print(f"Official windows: {ours / count:.2f} s a clip, {theirs / ours:.1f} times faster than one by one")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 30)
