"""What a reader must know to take a run's figures rightly."""

from sebench.benchmarks.samples import short_name
from sebench.phrases import counted, listed
from sebench.run.records import Run, SampleResult

PAPER_LANGUAGE_MODEL = "gemini-2.5-pro"


def run_notes(run: Run) -> list[str]:
    """Facts about the results, fit to be published with them: they hold no path and no advice."""
    notes = [_absent(run), _unscored(run), _not_attempted(run), _same_sound(run), _substitutes(run)]
    return [note for note in notes if note]


def terminal_notes(run: Run, name_judges: bool) -> list[str]:
    """To go beside the run's own notes, which already say what is missing and what the language model cost."""
    judges = _substitutes(run)
    if judges and not name_judges:
        judges = f"Judges that differ from the paper's: {', '.join(_substituted(run))}. `sebench report` names them."
    return [note for note in (_unscored(run), _not_attempted(run), _same_sound(run), judges) if note]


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
    phrases = [f"{role}, {phrase}" for role, phrase in _substituted(run).items()]
    return f"Judges that differ from the paper's: {'; '.join(phrases)}." if phrases else ""


def _substituted(run: Run) -> dict[str, str]:
    """By role, a phrase that names our judge and the paper's."""
    ours = {role: judge.rpartition("@")[0] for role, judge in run.summary.setup.judges.items()}
    theirs = dict(run.info.differs_from_paper)
    if PAPER_LANGUAGE_MODEL not in ours.get("llm", PAPER_LANGUAGE_MODEL):
        theirs["llm"] = PAPER_LANGUAGE_MODEL
    return {role: f"{ours[role]} in place of {paper}" for role, paper in theirs.items() if role in ours}
