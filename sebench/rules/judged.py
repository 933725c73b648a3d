"""What the verdicts on emotion, style and events share.

Their judges hear only the output, and often find the target in an unedited source. Under the corrected rules, an
output that is the source at another level, delay, padding, sample rate or codec therefore fails before any is asked.
"""

from sebench.questions.acoustics import FindChange
from sebench.questions.question import Measure
from sebench.questions.ratings import Rating
from sebench.rules.case import Case, Verdict

LEAST_SPEECH_CHANGE_DB = 3.0  # beyond the coarsest codecs; a pitch shift of one semitone gives 5 or more
LEAST_CHANGE_DB = 2.0  # beyond usual codecs; a faint breath gives little more


def copied(case: Case, pauses_count: bool = False) -> Verdict | None:
    """The failure of an output that is only its source. An event may lie in a pause; a manner lies in the speech."""
    change = case.ask(FindChange(case.source, case.output))
    found, least = (
        (change.anywhere_db, LEAST_CHANGE_DB) if pauses_count else (change.in_speech_db, LEAST_SPEECH_CHANGE_DB)
    )
    if found >= least:
        return None
    what = "The output is a copy of the source" if pauses_count else "The speech is a copy of the source's"
    reason = f"{what}: no moment differs by more than {found:g} dB, and an edit needs {least:g}."
    return Verdict(False, reason, {"change_from_source": Measure(found, low=least, unit="dB")})


def verdict(rating: Rating, passed: bool, finding: str, measures: dict[str, Measure]) -> Verdict:
    """`finding` is a sentence without its full stop."""
    reported = {"judge_confidence": rating.confidence, "judge_rationale": rating.rationale or None}
    extras = {name: Measure(value) for name, value in reported.items() if value is not None}
    return Verdict(passed, f"{finding}.", measures | extras)
