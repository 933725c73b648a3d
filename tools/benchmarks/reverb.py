"""How near each RT60 estimate comes to the truth on the corpus, and which verdicts follow.

python -m tools.benchmarks.reverb [CLIPS]
"""

import sys
import time
from collections import Counter
from itertools import permutations

import numpy as np

from sebench.audio import RATE
from sebench.benchmarks.edits import RoomEdit
from sebench.judges.acoustic.reverb import ReverbJudge
from sebench.questions.acoustics import Deconvolve, FitRoom
from sebench.rules import room
from sebench.rules.case import Case
from tools.fixtures import sounds
from tools.fixtures.context import MemoryContext
from tools.fixtures.corpus import corpus_rows

RANGES = {"bathroom": (0.05, 0.18), "small_room": (0.2, 0.4), "large_hall": (0.8, 1.5)}
ANCHORS = {name: RoomEdit(limits, name) for name, limits in RANGES.items()}
JUDGES = {"reverb": ReverbJudge(None)}


def without_a_word(row):
    samples, spans = sounds.speech(row["path"]), [span for span in row["word_times"] if span]
    start, end = max(spans[1:-1], key=lambda span: span[1] - span[0])
    return np.delete(samples, slice(round(start * RATE), round(end * RATE)))


def conditions(count, rng):
    """A name, and pairs of a source and the dry speech that goes into the room."""
    timed = [row for row in corpus_rows("en") + corpus_rows("zh") if row["word_times"]]
    rows = rng.choice(timed, min(count, len(timed)), replace=False)
    clips = [sounds.speech(row["path"]) for row in rows]
    yield "unchanged", zip(clips, clips, strict=True)
    yield "a word cut out", zip(clips, map(without_a_word, rows), strict=True)
    yield "resynthesised 15% faster", ((clip, sounds.vocoded(clip, speed=1.15)) for clip in clips)
    yield "resynthesised, other pitch and formants", ((clip, sounds.vocoded(clip, 1, 1.4, 1.15)) for clip in clips)
    edits = [row for row in corpus_rows("edits") if row["task"] != "acoustic"]
    for name, converted in (("real systems' edits", False), ("real voice conversions", True)):
        chosen = [row for row in edits if (row["task"] == "speaker") == converted]
        yield name, ((sounds.speech(row["source_path"]), sounds.speech(row["path"])) for row in chosen)
    takes = [
        (first["path"], second["path"])
        for first, second in permutations(corpus_rows("emotion"), 2)
        if first["transcript"] == second["transcript"] and first["speaker"] != second["speaker"]
    ]
    yield "another actor", (map(sounds.speech, pair) for pair in rng.choice(takes, min(count, len(takes)), False))


def tally(source, dry, rng):
    counts, context = Counter(pairs=1), MemoryContext(JUDGES)

    def case_of(output):
        return Case(None, context.add(output), context.add(source), None, None, context.ask)

    for row in corpus_rows("rooms"):
        case = case_of(sounds.in_room(dry, sounds.speech(row["path"]), ring_out=rng.random() < 0.5))
        started = time.thread_time()
        fitted = room.added_rt60(context.ask(FitRoom(case.source, case.output)))
        counts["fitted seconds"] += time.thread_time() - started
        for name, rt60 in (("fitted", fitted), ("official", context.ask(Deconvolve(case.source, case.output)).rt60)):
            counts[name] += abs((rt60 or 0) / row["rt60_estimate_s"] - 1) <= 0.25
    for name, limits in RANGES.items():
        response = sounds.impulse_response(rng.uniform(*limits), rng.uniform(-6, 6), rng.integers(2**31))
        counts[name] += room.corrected(case_of(sounds.in_room(dry, response)), ANCHORS[name]).passed
    counts["dry"] += any(room.corrected(case_of(dry), anchor).passed for anchor in ANCHORS.values())
    return counts


def main(count):
    rng, rooms = np.random.default_rng(7), len(corpus_rows("rooms"))
    print("Within 25% in the measured rooms (fitted, official); credited in synthetic rooms, and dry for any room")
    print(f"{'':40}pairs  fitted official bathroom  small   hall    dry   ms")
    for name, pairs in conditions(count, rng):
        total = sum((tally(source, dry, rng) for source, dry in pairs), Counter())
        shares = [total["fitted"] / rooms, total["official"] / rooms, *(total[key] for key in (*RANGES, "dry"))]
        cells = "".join(f"{share / total['pairs']:8.0%}" for share in shares)
        milliseconds = 1000 * total["fitted seconds"] / rooms / total["pairs"]
        print(f"{name:40}{total['pairs']:5}{cells}{milliseconds:5.0f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)
