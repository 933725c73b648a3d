"""Locality: how far the speech outside an edit moved from the source, and where it first did. It gates nothing.

It applies where every edit has a place: content, stress and events. The texts say how long each place may be. The
figure is a spectral distance: 0 dB for a splice, about 2 dB through a vocoder or a neural codec, and 4 dB or more for
speech that was spoken anew.
"""

from sebench.benchmarks.edits import ContentEdit, Edit, EventEdit, StressEdit
from sebench.benchmarks.samples import Sample
from sebench.questions.question import Measure
from sebench.questions.sound import CompareOutsideEdits, Extent
from sebench.rules.case import Case, Verdict
from sebench.text.align import align

LONG_WORDS = 1.5  # the edited words may take this many times their share of the time
JOIN_SECONDS = 0.8  # both joins together, with the neighbouring sounds that an editor blends
EVENT_SECONDS = 2.0


def applies(case: Case) -> bool:
    edits = case.sample.edits
    return bool(edits) and all(isinstance(edit, ContentEdit | StressEdit | EventEdit) for edit in edits)


def check(case: Case) -> Verdict:
    found = case.ask(_question(case))
    measures = {
        "change_outside_edit": Measure(found.decibels, unit="dB"),
        "first_change_at": Measure(found.first_at, unit="s"),
    }
    if found.decibels is None:
        return Verdict(None, "The edit leaves no speech outside it.", measures)
    if found.first_at is None:
        return Verdict(None, "The speech outside the edit is the source's own.", measures)
    reason = f"The speech outside the edit moved by {found.decibels:.1f} dB, first at {found.first_at:.1f} s."
    return Verdict(None, reason, measures)


def _question(case: Case) -> CompareOutsideEdits:
    extents = (extent for edit in case.sample.edits for extent in _extents(case.sample, edit))
    return CompareOutsideEdits(case.source, case.output, tuple(sorted(extents, reverse=True)))


def _extents(sample: Sample, edit: Edit) -> list[Extent]:
    if isinstance(edit, ContentEdit):
        change = align(edit.transcript_original, edit.transcript_target, sample.language, by_sound=True)
        return [_words(len(block.expected), len(change.expected.units)) for block in change.blocks if block.errors]
    if isinstance(edit, StressEdit):
        return [_words(len(word), len(sample.transcript)) for word in edit.words]
    removes = isinstance(edit, EventEdit) and edit.operation == "remove"
    return [Extent(0, JOIN_SECONDS + EVENT_SECONDS * removes)]


def _words(edited: int, total: int) -> Extent:
    return Extent(round(LONG_WORDS * edited / max(total, 1), 3), JOIN_SECONDS)
