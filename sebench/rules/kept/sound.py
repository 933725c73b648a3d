"""Sound: the background, the room and the fidelity are the source's.

Level, delay, padding, sample rate, a transparent codec and a vocoder change none of the measures. Where the row asks
for another voice or delivery, which have spectra of their own, the limits on the spectrum are wider. One change often
moves several measures, so the cause that is named is the first below that fails.
"""

from typing import NamedTuple

from sebench.benchmarks.edits import EmotionEdit, SpeakerEdit, StyleEdit
from sebench.questions.question import Measure
from sebench.questions.sound import CompareSound, SoundChange
from sebench.rules.case import Case, Verdict

MOST_CLIPPED = 0.025
MOST_NOISE_ADDED, MOST_NOISE_REMOVED = -26.0, -22.0  # dB against the speech
LEAST_DECAY, MOST_DECAY = 0.8, 1.45
# A small room hardly slows the decay, so less is enough beside the pattern that its reflections leave.
ROOM_RIPPLE, LEAST_DECAY_WITH_RIPPLE = 0.5, 0.92


class Spectrum(NamedTuple):
    """Limits in dB."""

    band_lost: float
    band_gained: float
    bass_lost: float
    hiss_added: float


SAME_DELIVERY, NEW_DELIVERY = Spectrum(15, 20, 7, 3.5), Spectrum(25, 25, 10, 4.5)


def applies(case: Case) -> bool:
    return case.sample.keeps("sound")


def check(case: Case) -> Verdict:
    anew = any(isinstance(edit, SpeakerEdit | EmotionEdit | StyleEdit) for edit in case.sample.edits)
    causes = _causes(case.ask(CompareSound(case.source, case.output)), NEW_DELIVERY if anew else SAME_DELIVERY)
    for name, measure, sentence in causes:
        if measure.missed_bound is not None:
            return Verdict(False, sentence, {f"sound_{name}": measure})
    return Verdict(True, "The background, the room and the fidelity are the source's.")


def _causes(change: SoundChange, most: Spectrum) -> list[tuple[str, Measure, str]]:
    least_decay = LEAST_DECAY_WITH_RIPPLE if change.ripple_added > ROOM_RIPPLE else LEAST_DECAY
    decay = f"sounds die away {change.decay_ratio:.2f} times as fast as in the source"
    return [
        (
            "clipped_share",
            Measure(change.clipped_added, high=MOST_CLIPPED),
            f"The output is clipped: {change.clipped_added:.1%} more of its samples lie near its peak.",
        ),
        ("decay_ratio", Measure(change.decay_ratio, low=least_decay), f"A room was added: {decay}."),
        (
            "noise_added",
            Measure(change.noise_added, high=MOST_NOISE_ADDED, unit="dB"),
            f"Noise was added: the background gained a sound {_against_speech(change.noise_added)}.",
        ),
        (
            "band_lost",
            Measure(change.band_lost, high=most.band_lost, unit="dB"),
            f"A band was lost: the spectrum fell by {change.band_lost:.0f} dB from about {change.band_lost_hz} Hz.",
        ),
        (
            "bass_lost",
            Measure(change.bass_lost, high=most.bass_lost, unit="dB"),
            f"A band was lost: the bass fell by {change.bass_lost:.0f} dB.",
        ),
        (
            "hiss_added",
            Measure(change.hiss_added, high=most.hiss_added, unit="dB"),
            f"The speech is distorted or hisses: the weak parts of its treble rose by {change.hiss_added:.1f} dB.",
        ),
        ("decay_ratio", Measure(change.decay_ratio, high=MOST_DECAY), f"The room was removed: {decay}."),
        (
            "noise_removed",
            Measure(change.noise_removed, high=MOST_NOISE_REMOVED, unit="dB"),
            f"The background was removed: it lost a sound {_against_speech(change.noise_removed)}.",
        ),
        (
            "band_gained",
            Measure(change.band_gained, high=most.band_gained, unit="dB"),
            f"A band was added: part of the spectrum rose by {change.band_gained:.0f} dB.",
        ),
    ]


def _against_speech(decibels: float) -> str:
    return f"{-decibels:.0f} dB below the speech" if decibels < -1 else "as loud as the speech"
