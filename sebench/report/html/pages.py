"""The HTML report of a run or a comparison. It holds no path but the links to audio that it does not embed."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from sebench.phrases import counted, listed
from sebench.progress import Progress
from sebench.report.comparison.differences import Comparison
from sebench.report.comparison.tables import comparison_tables, finding, method_note
from sebench.report.html.document import document
from sebench.report.html.figures import FIELDS, field_rows, subset, task_rows
from sebench.report.html.playlist import Playlist
from sebench.report.html.samples import SampleWithAudio, listed_samples
from sebench.report.html.traces import LEVEL_FLOOR_DB, PITCH_FLOOR_HZ
from sebench.report.samples.causes import CAUSE_LABELS, RULES_LABELS, other_rules
from sebench.report.tables.breakdown import Breakdown, breakdown
from sebench.report.tables.notes import run_notes
from sebench.report.tables.rates import component_note, mean_note, rates_table, scope
from sebench.report.wording import labelled_signatures, percent
from sebench.run.records import Run


def run_page(run: Run, out_path: Path | None, progress: Progress | None = None) -> str:
    """Links are relative to `out_path`, or to the working folder without one."""
    table = breakdown(run)
    texts: dict[str, object] = {
        "kind": "run",
        "title": run.info.name,
        "findings": [],
        "sheets": [rates_table(table)],
        "notes": [mean_note(table), component_note(table), *run_notes(run)],
        "signatures": labelled_signatures({table.name: table.signature}),
    }
    return _page([run], [run.info.name], [table], {}, texts, out_path, progress or Progress())


def comparison_page(comparison: Comparison, out_path: Path | None, progress: Progress | None = None) -> str:
    names, runs = comparison.names, [subset(run, comparison.keys) for run in comparison.runs]
    flips = defaultdict[str, list[str]](list)
    for flip in comparison.flips:
        flips[flip.before.key].append("won" if flip.gained else "lost")
    own_notes = {name: run_notes(run) for name, run in zip(names, comparison.runs, strict=True)}
    shared = [note for note in own_notes[names[0]] if all(note in notes for notes in own_notes.values())]
    texts: dict[str, object] = {
        "kind": "comparison",
        "title": f"{listed(names[1:])} against {names[0]}" if names[1:] else names[0],
        "findings": [finding(comparison, name) for name in names[1:]],
        "sheets": comparison_tables(comparison),
        "notes": [method_note(comparison), *comparison.notes, *shared],
        "signatures": labelled_signatures(comparison.signatures),
    }
    return _page(
        runs,
        names,
        [breakdown(run, rules=comparison.rules) for run in runs],
        flips,
        texts,
        out_path,
        progress or Progress(),
    )


def _page(
    runs: Sequence[Run],
    names: Sequence[str],
    tables: Sequence[Breakdown],
    flips: dict[str, list[str]],
    texts: dict[str, object],
    out_path: Path | None,
    progress: Progress,
) -> str:
    rules = tables[0].rules
    listing = listed_samples(runs, rules, list(FIELDS), flips)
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
    # Means over different tasks must not stand side by side.
    comparable = len({table.mean and table.mean.tasks for table in tables}) == 1
    data = texts | {
        "names": names,
        "scope": scope(tables[0]),
        "rules": rules,
        "otherRules": other_rules(rules),
        "labels": {"rules": RULES_LABELS, "causes": {"pass": "passed"} | CAUSE_LABELS, "fields": FIELDS},
        "means": [
            {"joint": percent(mean.joint), "tasks": len(mean.tasks)}
            for table in tables
            if comparable and (mean := table.mean)
        ],
        "tasks": task_rows([table.groups for table in tables]),
        "breakdowns": field_rows(runs, rules, cards),
        "audioNotes": audio_notes,
        "floors": {"level": LEVEL_FLOOR_DB, "pitch": PITCH_FLOOR_HZ},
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
