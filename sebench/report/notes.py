"""What a reader must know to take a run's figures rightly."""

from sebench.dataset.selection import short_name
from sebench.report.wording import counted, listed
from sebench.run.records import Run, SampleResult


def run_notes(run: Run) -> list[str]:
    """Facts about the results, fit to be published with them: they hold no path and no advice."""
    notes = [_absent(run), _unscored(run), _not_attempted(run), _same_sound(run), _substitutes(run)]
    return [note for note in notes if note]


def usage_note(run: Run) -> str:
    """What the language-model judge did; empty if it did nothing."""
    usage = {name.replace("_", " "): value for name, value in run.info.language_model.items() if value}
    counts = [f"{value:,} {name}" for name, value in usage.items() if type(value) is int]
    return f"Language-model judge: {', '.join(counts)}." if counts else ""


def _absent(run: Run) -> str:
    statuses = run.summary.statuses
    parts = [f"{count:,} {status}" for status in ("missing", "unreadable") if (count := statuses.get(status))]
    if not parts:
        return ""
    return (
        f"Of {counted(len(run.samples), 'output')}, {listed(parts)}: "
        "failed under the corrected rules, left out under the official rules."
    )


def _unscored(run: Run) -> str:
    if not (count := run.summary.statuses.get("unscored")):
        return ""
    return f"{counted(count, 'sample')} unscored for want of a judge: a range runs from all failing to all passing."


def _not_attempted(run: Run) -> str:
    parts = [
        short_name(task) + (f" ({languages[0]})" if len(languages) == 1 else "")
        for task, languages in run.summary.not_attempted.items()
    ]
    return f"Not attempted: {', '.join(parts)}." if parts else ""


def _same_sound(run: Run) -> str:
    if not (count := sum(map(_sounds_the_same, run.samples))):
        return ""
    return f"{counted(count, 'content edit')} cannot be heard, as the new words sound like the old: taken as made."


def _sounds_the_same(sample: SampleResult) -> bool:
    holders = (sample.measures, *(part.measures for part in sample.components))
    return any((measure := measures.get("sounds_the_same")) and measure.value for measures in holders)


def _substitutes(run: Run) -> str:
    judges = run.summary.setup.judges
    parts = [
        f"{role} is {judges[role].rpartition('@')[0] or judges[role]}, not {paper}" if role in judges else role
        for role, paper in run.info.differs_from_paper.items()
    ]
    return f"Judges that differ from the paper's: {'; '.join(parts)}." if parts else ""
