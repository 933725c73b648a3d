"""How often each check behind `kept` clears a right edit, and catches a side effect laid over one.

python -m tools.benchmarks.kept [SEED]
"""

import sys
from collections import defaultdict
from itertools import chain
from typing import NamedTuple

import numpy as np
import soxr

from sebench.audio import RATE
from sebench.benchmarks import edits
from sebench.models.profiles import load_profile
from sebench.rules.table import CHECKS
from tools.fixtures.context import MemoryContext, local_judges
from tools.fixtures.corpus import SHARED, corpus_rows
from tools.fixtures.prosody_edits import Vocoder, overlap_add, splice, transpose
from tools.fixtures.side_effects import HARMLESS, SOUND_CHANGES, case_of
from tools.fixtures.sounds import impulse_response, in_room, speech, with_noise

CLIPS = 12  # in each language, each by another speaker
CONTENT = edits.ContentEdit("", "", "replace")
SPEED, PITCH, STYLE = edits.SpeedEdit("faster"), edits.PitchEdit("higher"), edits.StyleEdit("dramatic")
SPEAKER, ACOUSTIC, EVENT = edits.SpeakerEdit(""), edits.EnhancementEdit(), edits.EventEdit("add", "laugh")


class Pair(NamedTuple):
    name: str
    edit: edits.Edit
    source: np.ndarray
    output: np.ndarray
    changed: str | None = None


def recording(rng, group, *labels):
    rows = [row for row in corpus_rows(group) if not labels or row["label"] in labels]
    return speech(rng.choice(rows)["path"])


def right_edits(x, vocoder, rng):
    """First those that keep the sound."""
    middle, sign = len(x) / RATE / 2, rng.choice([-1, 1])
    word, event = (middle, middle + 0.5), recording(rng, "events")[: 2 * RATE]
    respoken = {"tempo": np.exp(vocoder.wander(rng, 0.15)), "semitones": vocoder.wander(rng, 1.5)}
    yield Pair("words put in", CONTENT, splice(x, word), x)
    yield Pair("words cut, respoken", CONTENT, x, splice(vocoder.speak(**respoken), word))
    yield Pair("event added", EVENT, x, splice(x, (middle, middle), event * x.std() / event.std()))
    yield Pair("speed by 1.5", SPEED, x, overlap_add(x, 1.5**sign))
    yield Pair("pitch by 3", PITCH, x, vocoder.speak(semitones=3 * sign))
    yield Pair("pitch by 6", PITCH, x, vocoder.speak(semitones=6 * sign))
    yield Pair(
        "new delivery", STYLE, x, vocoder.speak(1.2**sign, 3 * sign + respoken["semitones"], vocoder.wander(rng, 4))
    )
    yield Pair("new voice", SPEAKER, x, vocoder.speak(semitones=8 * sign, formants=1.18**sign))
    noisy = with_noise(x, recording(rng, "backgrounds"), 5)
    yield Pair("hall asked for", ACOUSTIC, x, in_room(x, impulse_response(1.5, -3), ring_out=True))
    yield Pair("background asked for", ACOUSTIC, x, noisy)
    yield Pair("noise removal asked for", ACOUSTIC, noisy, x)
    yield Pair("noisy source vocoded", CONTENT, noisy, Vocoder(noisy).speak())


def sound_changes(rng):
    yield from ((name, change) for name, (_, change) in SOUND_CHANGES.items())
    for label in ("music", "crowd", "outdoor"):
        for snr in (8, 15):
            bed = recording(rng, "backgrounds", label)
            yield f"{label} {snr} dB down", lambda x, bed=bed, snr=snr: with_noise(x, bed, snr)
    for room in corpus_rows("rooms"):
        yield room["label"], lambda x, room=room: in_room(x, speech(room["path"]))


def pairs(seed):
    rng = np.random.default_rng(seed)
    for language in ("en", "zh"):
        rows = {row["speaker"]: row for row in rng.permutation(corpus_rows(language)) if 3 < row["duration_s"] < 8}
        for row in list(rows.values())[:CLIPS]:
            x, sign = speech(row["path"]), rng.choice([-1, 1])
            vocoder = Vocoder(x)
            right = list(right_edits(x, vocoder, rng))
            yield from right
            for name, change in HARMLESS.items():
                pair = right[rng.integers(8)]
                yield pair._replace(name=name, output=change(pair.output))
            for name, change in sound_changes(rng):
                pair = right[rng.integers(8)]
                yield pair._replace(name=name, output=change(pair.output), changed="sound")
            yield Pair("noise removed", CONTENT, with_noise(x, recording(rng, "backgrounds"), 12), x, "sound")
            yield Pair("room removed", CONTENT, in_room(x, impulse_response(0.7)), x, "sound")
            yield Pair("pace by 1.2", CONTENT, x, overlap_add(x, 1.2**sign), "pace")
            yield Pair("pitch by 2", CONTENT, x, vocoder.speak(semitones=2 * sign), "pitch")
            for aspect in ("pace", "pitch"):
                yield Pair(f"22.05 kHz header on 16 ({aspect})", CONTENT, x, soxr.resample(x, 22_050, RATE), aspect)
            for edit in (CONTENT, PITCH, STYLE):
                name = f"voice 4 semitones smaller or larger ({type(edit).__name__})"
                yield Pair(name, edit, x, transpose(x, 4 * sign), "voice")


def acted_pairs():
    """People who say one sentence in several emotions: nothing but the words is shared, and the clips are short."""
    rows = corpus_rows("emotion")
    for neutral in (row for row in rows if row["label"] == "neutral"):
        for row in rows:
            if row is not neutral and row["transcript"] == neutral["transcript"]:
                clips = speech(neutral["path"]), speech(row["path"])
                if row["speaker"] == neutral["speaker"]:
                    yield Pair("the same actor in another emotion", STYLE, *clips)
                else:
                    yield Pair("another actor", STYLE, *clips, "voice")


def main(seed=0):
    judges, marks = local_judges(load_profile(), SHARED / "models"), defaultdict(list)
    for pair in chain(pairs(int(seed)), acted_pairs()):
        case = case_of(MemoryContext(defaultdict(lambda: judges)), pair.source, pair.output, pair.edit)
        aspects = [pair.changed] if pair.changed else filter(case.sample.keeps, edits.ASPECTS)
        kept = all(CHECKS[aspect].check(case).passed for aspect in aspects)
        marks["caught" if pair.changed else "cleared", pair.name].append(kept != bool(pair.changed))
    for (outcome, name), right in marks.items():
        print(f"{name}: {sum(right)} of {len(right)} {outcome}")


if __name__ == "__main__":
    main(*sys.argv[1:])
