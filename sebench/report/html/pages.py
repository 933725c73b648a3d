"""The HTML report of a run or a comparison. It holds no path but the links to audio that it does not embed."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from sebench.benchmarks.edits import ASPECTS
from sebench.phrases import counted, listed
from sebench.progress import Progress
from sebench.report.comparison.differences import Comparison
from sebench.report.comparison.tables import finding, method_note
from sebench.report.document import Report
from sebench.report.html.document import document
from sebench.report.html.figures import field_labels, field_rows, subset, task_rows
from sebench.report.html.headlines import comparison_tiles, run_tiles
from sebench.report.html.playlist import Playlist
from sebench.report.html.samples import MeasureKinds, SampleWithAudio, flip_tag, listed_samples
from sebench.report.html.sheets import comparison_sheets, run_sheets
from sebench.report.html.traces import LEVEL_FLOOR_DB, PITCH_FLOOR_HZ
from sebench.report.samples.causes import ASPECT_LABELS, CAUSE_LABELS, RULES_LABELS, other_rules
from sebench.report.tables.breakdown import Breakdown, breakdown
from sebench.report.tables.notes import run_notes
from sebench.report.tables.rates import scope
from sebench.report.wording import labelled_signatures
from sebench.run.records import Run

_LABELS = {
    "rules": RULES_LABELS,
    "causes": {"pass": "passed", "imprecise": "side effect only"} | CAUSE_LABELS,
    "aspects": ASPECT_LABELS,
    "flips": {
        flip_tag(verdict, gained): f"{'won' if gained else 'lost'} on {label}"
        for verdict, label in ({"joint": "the joint", "precise": "Precise"} | {one: one for one in ASPECTS}).items()
        for gained in (True, False)
    },
}


def run_page(report: Report, out_path: Path | None, progress: Progress | None = None) -> str:
    """Links are relative to `out_path`, or to the working folder without one."""
    table = cast(Breakdown, report.subject)
    texts: dict[str, object] = {
        "title": table.name,
        "names": [table.name],
        "findings": [],
        "headlines": [run_tiles(table)],
        "sheets": run_sheets(report.tables),
        "notes": report.notes,
        "signatures": labelled_signatures(report.signatures),
    }
    return _page([table], {}, texts, out_path, progress or Progress())


def comparison_page(comparison: Comparison, out_path: Path | None, progress: Progress | None = None) -> str:
    base, *others = comparison.names
    tables = [breakdown(subset(run, comparison.keys), rules=comparison.rules) for run in comparison.runs]
    own_notes = [run_notes(run, comparison.rules) for run in comparison.runs]
    shared = [note for note in own_notes[0] if all(note in notes for notes in own_notes)]
    tiles = [row for run in range(1, len(tables)) for row in comparison_tiles(comparison, run)]
    texts: dict[str, object] = {
        "title": f"{listed(others)} against {base}" if others else base,
        "names": comparison.names,
        "findings": [finding(comparison, name) for name in others],
        "headlines": tiles if others else [run_tiles(tables[0])],
        "sheets": comparison_sheets(comparison),
        "notes": list(dict.fromkeys(filter(None, [method_note(comparison), *comparison.notes, *shared]))),
        "signatures": labelled_signatures(comparison.signatures),
    }
    return _page(tables, _flips(comparison, [table.run for table in tables]), texts, out_path, progress or Progress())


def _flips(comparison: Comparison, runs: Sequence[Run]) -> dict[tuple[int, str], list[str]]:
    """By a run's number and a sample's key."""
    found = defaultdict[tuple[int, str], list[str]](list)
    for flips, is_joint in ((comparison.flips, True), (comparison.precise_flips, False)):
        for flip in flips:
            both = flip.before, flip.after
            is_precise = any(one.precise for one in both) and all(None not in (one.kept or {}).values() for one in both)
            verdicts = ["joint"] * is_joint + ["precise"] * (is_precise and comparison.rules == "corrected")
            found[comparison.names.index(flip.name), flip.after.key] += [flip_tag(one, flip.gained) for one in verdicts]
    for number, name in enumerate(comparison.names[1:], 1):
        for before, after in zip(runs[0].samples, runs[number].samples, strict=True):
            for aspect in comparison.kept[name]:
                old, new = ((one.kept or {}).get(aspect) for one in (before, after))
                if {old, new} == {True, False}:
                    found[number, after.key].append(flip_tag(aspect, bool(new)))
    return found


def _page(
    tables: Sequence[Breakdown],
    flips: dict[tuple[int, str], list[str]],
    texts: dict[str, object],
    out_path: Path | None,
    progress: Progress,
) -> str:
    runs, rules, fields = [table.run for table in tables], tables[0].rules, field_labels(tables[0].run)
    kinds: MeasureKinds = {}
    listing = listed_samples(runs, rules, list(fields), flips, kinds)
    with_pitch = {one.id for draft in listing if "pitch" in draft.card.plots for one in draft.all_recordings}
    folder = out_path.parent if out_path else Path()
    playlist = Playlist([draft.all_recordings for draft in listing], with_pitch, runs, folder, progress)
    for draft in listing:
        _number_clips(draft, playlist)
    cards = [draft.card for draft in listing]
    audio_notes = _audio_notes(playlist, sum(card.embedded for card in cards))
    if lost := sum(bool(clip.problem) for clip in playlist.clips):
        audio_notes.append(f"{counted(lost, 'audio file')} moved or changed after scoring, and cannot be played.")
        progress.note(f"{audio_notes[-1]} Score the outputs again to mend that.")
    data = texts | {
        "scope": scope(tables[0]),
        "rules": rules,
        "otherRules": other_rules(rules),
        "labels": _LABELS | {"fields": fields},
        "tasks": task_rows(tables),
        "breakdowns": field_rows(runs, rules, cards),
        "audioNotes": audio_notes,
        "floors": {"level": LEVEL_FLOOR_DB, "pitch": PITCH_FLOOR_HZ},
        "measures": list(kinds),
        "samples": cards,
        "clips": playlist.clips,
    }
    return document("report", f"{texts['title']} · sebench", data, playlist.mp3s)


def _number_clips(draft: SampleWithAudio, playlist: Playlist) -> None:
    card = draft.card
    numbers = [{role: playlist.numbers[one] for role, one in own.items()} for own in draft.recordings]
    card.source, card.reference = numbers[0]["source"], numbers[0].get("reference")
    for outcome, own in zip(card.outcomes, numbers, strict=True):
        outcome.clip = own.get("output")
    card.embedded = playlist.holds(draft.all_recordings)


def _audio_notes(playlist: Playlist, embedded: int) -> list[str]:
    notes = [f"The audio of {counted(embedded, 'sample')} is inside this page, compressed."] * bool(embedded)
    if any(clip.link for clip in playlist.clips):
        notes.append("Other audio is linked, and plays only while this page stays where it was written.")
    return notes
