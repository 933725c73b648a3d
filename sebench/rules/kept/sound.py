"""Sound: the background, the room and the fidelity are the source's.

Level, delay, padding, sample rate, a transparent codec and a vocoder change none of the measures. Where the row asks
for another voice or delivery, which have a spectrum and a level of their own, the limits are wider. One change often
moves several measures, so the cause that is named is the first below that fails.
"""

from typing import NamedTuple

from sebench.benchmarks.edits import EmotionEdit, SpeakerEdit, StyleEdit
from sebench.questions.question import Measure
from sebench.questions.sound import CompareSound, SoundChange
from sebench.rules.case import Case, Verdict

ROOM_RIPPLE = 0.4  # dB²


class Limits(NamedTuple):
    """For the fields of `SoundChange`."""

    clipped_added: float
    slowest_decay: float
    slowest_decay_with_ripple: float  # a small room hardly slows the decay, but its reflections leave a pattern
    fastest_decay: float
    noise_added: float
    noise_removed: float
    band_lost: float
    band_gained: float
    bass_lost: float
    hiss_added: float


SAME_DELIVERY = Limits(
    clipped_added=0.025, slowest_decay=0.8, slowest_decay_with_ripple=0.9, fastest_decay=1.45,
    noise_added=-26, noise_removed=-22, band_lost=15, band_gained=20, bass_lost=7, hiss_added=3.5,
)  # fmt: skip
NEW_DELIVERY = Limits(
    clipped_added=0.06, slowest_decay=0.72, slowest_decay_with_ripple=0.82, fastest_decay=1.55,
    noise_added=-24, noise_removed=-19, band_lost=25, band_gained=25, bass_lost=12, hiss_added=5.5,
)  # fmt: skip


def applies(case: Case) -> bool:
    return case.sample.keeps("sound")


def check(case: Case) -> Verdict:
    anew = any(isinstance(edit, SpeakerEdit | EmotionEdit | StyleEdit) for edit in case.sample.edits)
    causes = _causes(case.ask(CompareSound(case.source, case.output)), NEW_DELIVERY if anew else SAME_DELIVERY)
    for name, measure, sentence in causes:
        if measure.missed_bound is not None:
            return Verdict(False, sentence, {f"sound_{name}": measure})
    return Verdict(True, "The background, the room and the fidelity are the source's.")


def _causes(change: SoundChange, limits: Limits) -> list[tuple[str, Measure, str]]:
    least_decay = limits.slowest_decay_with_ripple if change.ripple_added > ROOM_RIPPLE else limits.slowest_decay
    decay = f"sounds die away {change.decay_ratio:.2f} times as fast as in the source"
    return [
        (
            "clipped_share",
            Measure(change.clipped_added, high=limits.clipped_added),
            f"The output is clipped: {change.clipped_added:.1%} more of its samples lie near its peak.",
        ),
        ("decay_ratio", Measure(change.decay_ratio, low=least_decay), f"A room was added: {decay}."),
        (
            "noise_added",
            Measure(change.noise_added, high=limits.noise_added, unit="dB"),
            f"Noise was added: the background gained a sound {_against_speech(change.noise_added)}.",
        ),
        (
            "band_lost",
            Measure(change.band_lost, high=limits.band_lost, unit="dB"),
            f"A band was lost: the spectrum fell by {change.band_lost:.0f} dB from about {change.band_lost_hz} Hz.",
        ),
        (
            "bass_lost",
            Measure(change.bass_lost, high=limits.bass_lost, unit="dB"),
            f"A band was lost: the bass fell by {change.bass_lost:.0f} dB.",
        ),
        (
            "hiss_added",
            Measure(change.hiss_added, high=limits.hiss_added, unit="dB"),
            f"The speech is distorted or hisses: the weak parts of its treble rose by {change.hiss_added:.1f} dB.",
        ),
        ("decay_ratio", Measure(change.decay_ratio, high=limits.fastest_decay), f"The room was removed: {decay}."),
        (
            "noise_removed",
            Measure(change.noise_removed, high=limits.noise_removed, unit="dB"),
            f"The background was removed: it lost a sound {_against_speech(change.noise_removed)}.",
        ),
        (
            "band_gained",
            Measure(change.band_gained, high=limits.band_gained, unit="dB"),
            f"A band was added: part of the spectrum rose by {change.band_gained:.0f} dB.",
        ),
    ]


def _against_speech(decibels: float) -> str:
    return f"{-decibels:.0f} dB below the speech" if decibels < -1 else "as loud as the speech"
