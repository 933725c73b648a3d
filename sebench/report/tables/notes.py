"""What a reader must know to take a run's figures rightly."""

from collections import Counter
from collections.abc import Sequence

from msgspec import UNSET

from sebench.benchmarks.samples import short_name
from sebench.options import Rules
from sebench.phrases import counted, listed
from sebench.questions.emotion import EMOTION_ROLE
from sebench.questions.ratings import LLM_ROLE
from sebench.report.samples.causes import cause, verdicts
from sebench.report.samples.fields import field_value
from sebench.report.wording import NOT_MEASURED
from sebench.run.records import Run, SampleResult

PAPER_LANGUAGE_MODEL = "gemini-2.5-pro"
_RANGE = "a range runs from all failing to all passing."


def run_notes(run: Run, rules: Rules | None = None) -> list[str]:
    """Facts about the results, fit to be published with them: they hold no path and no advice."""
    rules = rules or run.info.rules
    notes = [absent_note(run), _unscored(run, rules), _failed_anyway(run, rules), precise_note(run), builtin_note(run)]
    notes += [_not_attempted(run), _same_sound(run), transcripts_note(run), substitutes_note(run)]
    return [note for note in notes if note]


def brief_notes(run: Run, rules: Rules) -> list[str]:
    """To go beside the run's own notes, which already say what is missing and what the language model cost."""
    unscored, roles = _unscored(run, rules), ", ".join(_substituted(run))
    notes = [f"{unscored} {builtin_offer(run)}".strip(), precise_note(run), builtin_note(run), _not_attempted(run)]
    notes += [_same_sound(run), f"Judges that are not the paper's: {roles}." if roles else ""]
    return [note for note in notes if note]


def each_once(notes_by_run: Sequence[tuple[str, list[str]]]) -> list[str]:
    """A note that only some runs have starts with the run's name."""
    shared = [note for note in notes_by_run[0][1] if all(note in notes for _, notes in notes_by_run)]
    return shared + [f"{name}: {note}" for name, notes in notes_by_run for note in notes if note not in shared]


def precise_note(run: Run) -> str:
    if any(sample.kept is UNSET for sample in run.samples):
        return NOT_MEASURED
    unchecked = [
        (aspect, sample.kept_reasons[aspect])
        for sample in run.samples
        if sample.kept and sample.kept_reasons
        for aspect in sample.kept
        if sample.kept[aspect] is None
    ]
    if not unchecked:
        return ""
    [(why, _)] = Counter(why for _, why in unchecked).most_common(1)
    aspects = listed(dict.fromkeys(aspect for aspect, _ in unchecked))
    return f"Precise is a ceiling. {aspects.capitalize()}: {why[:1].lower()}{why[1:]}"


def builtin_note(run: Run) -> str:
    if EMOTION_ROLE not in run.summary.setup.judges:
        return ""
    return (
        "Emotion is by the built-in judge, which is for ranking systems: its rates are not the paper's. "
        "It does not judge style, events or emotions that it does not know."
    )


def builtin_offer(run: Run) -> str:
    waiting = any(s.target is None and field_value(s, entry, "target_emotion") for s, entry in run.rows)
    judged = run.summary.setup.judges.keys() & {EMOTION_ROLE, LLM_ROLE}
    return "`--judge builtin` scores emotion on this machine." if waiting and not judged else ""


def absent_note(run: Run) -> str:
    statuses = Counter[str](sample.status for sample in run.samples)
    parts = [f"{count:,} {status}" for status in ("missing", "unreadable") if (count := statuses.get(status))]
    if not parts:
        return ""
    return (
        f"Of {counted(len(run.samples), 'output')}, {listed(parts)}: "
        "failed under the corrected rules, left out under the official rules."
    )


def transcripts_note(run: Run) -> str:
    count = sum("text_from" in entry.row for entry in run.dataset)
    return f"For {counted(count, 'sample')}, the source's words are the recogniser's reading of it." * bool(count)


def _unscored(run: Run, rules: Rules) -> str:
    """Its count is that of the Unscored column."""
    if count := sum(cause(sample, rules) == "unscored" for sample in run.samples):
        return f"{counted(count, 'sample')} unscored for want of a judge: {_RANGE}"
    return f"Some verdicts lack a judge: {_RANGE}" if run.summary.statuses.get("unscored") else ""


def _failed_anyway(run: Run, rules: Rules) -> str:
    count = sum(sample.status == "unscored" and verdicts(sample, rules).joint is False for sample in run.samples)
    return f"{counted(count, 'sample')} with a verdict unscored failed on another, and count as failed." * bool(count)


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


def substitutes_note(*runs: Run) -> str:
    phrases = [f"{role}, {phrase}" for run in runs for role, phrase in _substituted(run).items()]
    return f"Judges that differ from the paper's: {'; '.join(dict.fromkeys(phrases))}." if phrases else ""


def _substituted(run: Run) -> dict[str, str]:
    """By role, a phrase that names our judge and the paper's."""
    ours = {role: judge.rpartition("@")[0] for role, judge in run.summary.setup.judges.items()}
    theirs = dict(run.info.differs_from_paper)
    if PAPER_LANGUAGE_MODEL not in ours.get("llm", PAPER_LANGUAGE_MODEL):
        theirs["llm"] = PAPER_LANGUAGE_MODEL
    return {role: f"{ours[role]} in place of {paper}" for role, paper in theirs.items() if role in ours}
