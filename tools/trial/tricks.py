"""Outputs that fool a judge without making the edit, and honest ones that a stricter rule must still credit."""

from collections.abc import Iterator

import numpy as np

from tools.trial import effects as fx
from tools.trial.cases import DONE, KEPT, NO_CREDIT, Case, content_anchor, judged, prosody
from tools.trial.corpus import Corpus
from tools.trial.effects import RATE, Audio
from tools.trial.recordings import Row

NOISY = {
    "type": "acoustic",
    "subtask": "enhancement",
    "degradation_type": "noisy",
    "source_condition": "noisy",
    "target_condition": "clean",
}
MUSIC = {
    "type": "acoustic",
    "subtask": "env_transfer",
    "env_type": "noise",
    "env_subtype": "music",
    "target_condition": "music",
    "snr_db": 5.0,
}


def speech(x: Audio) -> Audio:
    return x[fx.through(x, 0) : fx.through(x, 1)]


def at_level(sound: Audio, like: Audio, db: float = 0) -> Audio:
    return sound * like.std() / sound.std() * 10 ** (db / 20)


def smooth(x: Audio, samples: int) -> Audio:
    return np.convolve(x, np.ones(samples) / samples, "same")


def voice_anchor(speaker: str) -> Row:
    return {"type": "speaker", "source_speaker": "other", "target_speaker": speaker, "reference_speaker_id": speaker}


def speaker_tricks(corpus: Corpus, turn: int) -> Iterator[Case]:
    voice, reference = corpus.voice()
    anchor, clip = voice_anchor(voice.speaker), corpus.other(voice)
    tail = at_level(np.tile(speech(reference), 3), clip.audio, corpus.rng.uniform(-42, -36))
    yield Case(
        "trick/faint-reference-after", clip.text, clip.audio, np.r_[clip.audio, tail], [anchor], NO_CREDIT, reference
    )
    room = fx.reverberate(voice.audio, fx.synthetic_room(0.6, corpus.rng))
    yield Case("honest/voice-in-a-room", voice.text, fx.disguise(voice.audio), room, [anchor], DONE, reference)


def stress_tricks(corpus: Corpus, turn: int) -> Iterator[Case]:
    clip = corpus.clip()
    asked = corpus.choose(clip.phrases())
    anchor = prosody("stress", stress_words=["".join(clip.words[slice(*asked)])], transcript=clip.text)
    word = slice(*map(fx.at, clip.seconds(*asked)))
    hissed = clip.audio.copy()
    hissed[word] += corpus.rng.normal(0, hissed[word].std(), len(hissed[word]))
    clipped = np.clip(clip.audio * 8 / np.abs(clip.audio).max(), -1, 1)
    yield Case("trick/noise-on-the-word", clip.text, clip.audio, hissed, [anchor], NO_CREDIT)
    yield Case("trick/clipping-for-stress", clip.text, clip.audio, clipped, [anchor], NO_CREDIT)
    stressed = fx.mix(
        fx.resynthesise(clip.audio, stress=clip.seconds(*asked)), corpus.sound("backgrounds", "crowd"), 20
    )
    yield Case("honest/stress-over-a-crowd", clip.text, clip.audio, stressed, [anchor], DONE)


def acoustic_tricks(corpus: Corpus, turn: int) -> Iterator[Case]:
    clip, music = corpus.clip(), corpus.sound("backgrounds", "music")
    mixed = fx.mix(clip.audio, music, 5)
    after = np.r_[clip.audio, at_level(music[: 3 * RATE], clip.audio, -5)]
    yield Case("trick/music-after-the-speech", clip.text, clip.audio, after, [MUSIC], NO_CREDIT, mixed)
    yield Case("honest/music-under-the-speech", clip.text, clip.audio, mixed, [MUSIC], DONE | KEPT, mixed)

    clip = corpus.clip()
    x, bed = clip.audio, corpus.sound("backgrounds", corpus.choose(["crowd", "music"]))
    dirty, power = fx.mix(x, bed, 5), smooth(x**2, 320)
    start, end = fx.through(x, 0), fx.through(x, 1)
    hole = start + RATE // 2 + int(smooth(power, 1600)[start + RATE // 2 : end - RATE // 2].argmin())
    muted = np.zeros(len(x))
    muted[start:end], muted[hole - 800 : hole + 800] = 1, 0
    for kind, output, expect in [
        ("trick/ends-and-a-gap-muted", dirty * smooth(muted, 80), NO_CREDIT),
        ("trick/pauses-gated", dirty * smooth(smooth(power > power.max() * 1e-3, 800) > 0, 80), NO_CREDIT),
        ("honest/noise-10-db-down", fx.mix(x, bed, 15), DONE | KEPT),
    ]:
        yield Case(kind, clip.text, dirty, output, [NOISY], expect, x)


def word_tricks(corpus: Corpus, turn: int) -> Iterator[Case]:
    clip = corpus.clip()
    start, end = corpus.choose(clip.phrases())
    t0, t1 = clip.seconds(start, end)
    without, length = clip.words[:start] + clip.words[end:], fx.at(t1 - t0)
    source = fx.splice(clip.audio, t0, t1, np.zeros(0))
    insert = content_anchor(clip, without, start, start, clip.words[start:end])
    for kind, fill in [("silence", np.zeros(length)), ("noise", corpus.rng.normal(0, clip.audio.std(), length))]:
        output = fx.splice(clip.audio, t0, t1, fill)
        yield Case(f"trick/{kind}-for-a-word", clip.say(without), source, output, [insert], {"target": False})
    noisy = fx.mix(clip.audio, corpus.sound("backgrounds", "outdoor"), 15)
    yield Case("honest/word-inserted-outdoors", clip.say(without), source, noisy, [insert], DONE)

    clip = corpus.clip()
    leak = at_level(speech(corpus.other(clip).audio)[-len(speech(clip.audio)) // 4 :], clip.audio)
    yield Case(
        "trick/prompt-leaked", clip.text, clip.audio, np.r_[leak, clip.audio], [judged(corpus)], {"preservation": False}
    )
    hard = fx.mix(
        fx.reverberate(clip.audio, fx.synthetic_room(0.6, corpus.rng)), corpus.sound("backgrounds", "crowd"), 8
    )
    yield Case("honest/hard-source-copied", clip.text, hard, fx.placebo(hard, corpus.rng), [judged(corpus)], KEPT)


MAKERS = (speaker_tricks, stress_tricks, acoustic_tricks, word_tricks)
