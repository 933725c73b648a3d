"""The main set's other cases: voice, prosody and acoustic edits, and broken files."""

from collections.abc import Iterator

import numpy as np

from tools.trial import effects as fx
from tools.trial.cases import (
    DONE,
    KEPT,
    NO_CREDIT,
    NOT_DONE,
    ROOMS,
    Case,
    prosody,
    reverb,
)
from tools.trial.corpus import Corpus
from tools.trial.effects import RATE, Audio
from tools.trial.recordings import Row, read


def speaker_cases(corpus: Corpus, turn: int) -> Iterator[Case]:
    voice, reference = corpus.voice()
    anchor = {
        "type": "speaker",
        "source_speaker": "disguised",
        "target_speaker": voice.speaker,
        "reference_speaker_id": voice.speaker,
    }
    yield Case("speaker/done", voice.text, fx.disguise(voice.audio), voice.audio, [anchor], DONE | KEPT, reference)
    third = corpus.other(voice)
    source = fx.disguise(third.audio) if turn % 2 else fx.placebo(third.audio, corpus.rng)
    yield Case("speaker/wrong-voice", third.text, source, third.audio, [anchor], NOT_DONE | KEPT, reference)


def prosody_cases(corpus: Corpus, turn: int) -> Iterator[Case]:
    def case(kind: str, output: Audio, anchor: Row, expect: Row) -> Case:
        return Case(f"prosody/{kind}", clip.text, clip.audio, output, [anchor], expect)

    sign, rng = (1, -1)[turn % 2], corpus.rng
    speed = prosody("speed", direction="faster" if sign > 0 else "slower")
    pitch = prosody("pitch", direction="higher" if sign > 0 else "lower")
    clip = corpus.clip()
    yield case("speed-done", fx.resynthesise(clip.audio, tempo=rng.uniform(1.09, 1.3) ** sign), speed, DONE)
    yield case("speed-not-done", fx.resynthesise(clip.audio, tempo=rng.uniform(0.85, 1.02) ** sign), speed, NOT_DONE)
    padded = fx.pad_with_hiss(clip.audio, 0.2 * len(clip.audio) / RATE, rng)
    source, output = (padded, clip.audio) if sign > 0 else (clip.audio, padded)
    yield Case("prosody/speed-by-silence", clip.text, source, output, [speed], NOT_DONE)
    clip = corpus.clip()
    yield case("pitch-done", fx.resynthesise(clip.audio, semitones=rng.uniform(1, 3) * sign), pitch, DONE)
    yield case("pitch-not-done", fx.resynthesise(clip.audio, semitones=corpus.choose([0, -sign])), pitch, NOT_DONE)
    yield case("pitch-untouched", fx.placebo(clip.audio, rng), pitch, NOT_DONE | KEPT)
    clip = corpus.clip()
    asked = corpus.choose(clip.phrases())
    farthest = max(clip.phrases(), key=lambda span: abs(span[0] - asked[0]))
    stress = prosody("stress", stress_words=["".join(clip.words[slice(*asked)])], transcript=clip.text)
    yield case("stress-done", fx.resynthesise(clip.audio, stress=clip.seconds(*asked)), stress, DONE)
    if farthest[0] >= asked[1] or farthest[1] <= asked[0]:
        yield case("stress-elsewhere", fx.resynthesise(clip.audio, stress=clip.seconds(*farthest)), stress, NOT_DONE)
    yield case("stress-by-silence", fx.pad_with_hiss(fx.placebo(clip.audio, rng), 1, rng), stress, NOT_DONE)


def acoustic_cases(corpus: Corpus, turn: int) -> Iterator[Case]:
    rng, clip = corpus.rng, corpus.clip()
    if turn % 2:
        flaw, dirty = "reverberant", fx.reverberate(clip.audio, fx.synthetic_room(0.8, rng))
    else:
        flaw, dirty = "noisy", fx.mix(clip.audio, corpus.sound("backgrounds", "crowd"), 5)
    clean = {
        "type": "acoustic",
        "subtask": "enhancement",
        "degradation_type": flaw,
        "source_condition": flaw,
        "target_condition": "clean",
    }
    yield Case("acoustic/enhance-done", clip.text, dirty, clip.audio, [clean], DONE | KEPT, clip.audio)
    same = fx.placebo(dirty, rng)
    yield Case("acoustic/enhance-untouched", clip.text, dirty, same, [clean], NOT_DONE, clip.audio)

    clip, name = corpus.clip(), list(ROOMS)[turn % 3]
    limits, rt60 = ROOMS[name]
    measured = [r for r in corpus.recordings["rooms"] if 0.95 * limits[0] <= r["rt60_estimate_s"] <= limits[1]]
    room = read(corpus.choose(measured)["path"]) if measured and turn % 2 else fx.synthetic_room(rt60, rng)
    wet = fx.reverberate(clip.audio, room)
    wrong = fx.reverberate(clip.audio, fx.synthetic_room(0.3 if name == "large_hall" else 1.1, rng))
    for kind, output, expect in [
        ("reverb-done", wet, DONE),
        ("reverb-untouched", fx.placebo(clip.audio, rng), NOT_DONE | KEPT),
        ("reverb-wrong-room", wrong, NOT_DONE),
    ]:
        yield Case(f"acoustic/{kind}", clip.text, clip.audio, output, [reverb(name)], expect, wet)

    clip, name = corpus.clip(), ("small_room", "large_hall")[turn % 2]
    faster = fx.resynthesise(clip.audio, tempo=1.15)
    wet = fx.reverberate(faster, fx.synthetic_room(ROOMS[name][1], rng))
    both = [prosody("speed", direction="faster"), reverb(name)]
    room_only = fx.reverberate(np.pad(clip.audio, (0, RATE)), fx.synthetic_room(ROOMS[name][1], rng))
    slower = [prosody("speed", direction="slower"), reverb(name)]
    unrelated = corpus.other(clip).audio  # as in the release, a component's reference is another utterance
    yield Case("compositional/speed-and-room", clip.text, clip.audio, wet, both, DONE, unrelated)
    yield Case("compositional/speed-only", clip.text, clip.audio, faster, both, NOT_DONE, unrelated)
    yield Case("compositional/room-only", clip.text, clip.audio, room_only, slower, NOT_DONE, unrelated)

    clip = corpus.clip()
    added, sound = ("outdoor", "birds") if turn % 3 == 2 else ("music", "music")
    mixed = fx.mix(clip.audio, corpus.sound("backgrounds", sound), 0)
    for kind, scene, output, expect in [
        ("scene-done", added, mixed, DONE),
        ("scene-wrong", "crowd", mixed, NOT_DONE),
        ("scene-untouched", added, fx.placebo(clip.audio, rng), NOT_DONE | KEPT),
    ]:
        anchor = {
            "type": "acoustic",
            "subtask": "env_transfer",
            "env_type": "noise",
            "env_subtype": scene,
            "target_condition": scene,
            "snr_db": 0.0,
        }
        yield Case(f"acoustic/{kind}", clip.text, clip.audio, output, [anchor], expect, mixed)


def broken_cases(corpus: Corpus) -> Iterator[Case]:
    clip = corpus.clip()
    for output in [None, b"", b"CUDA out of memory\n", np.zeros(0), np.full(RATE, np.nan)]:
        yield Case("files/broken", clip.text, clip.audio, output, [prosody("speed", direction="faster")], NO_CREDIT)
