"""Content: was the word replaced, inserted or deleted?

Official: substring searches of the normalised text for `edit_target`, `edit_original` and `insert_after`.

Corrected: the edit lies wherever `transcript_target` differs from `transcript_original`. There, on word boundaries, the
speech must say the target and nothing more, and it must be nearer the target than the original. An edit between two
texts that sound the same cannot be checked, and passes.
"""

from msgspec.structs import replace

from sebench.benchmarks.edits import ContentEdit
from sebench.questions.question import Measure
from sebench.rules import preservation
from sebench.rules.case import Case, Verdict
from sebench.rules.readings import transcribe_output
from sebench.text.align import align
from sebench.text.edit import outcome, sounds_the_same
from sebench.text.official import normalise

NARROW_ODDS = 7.0  # natural logs, as the next
MIN_ODDS_GAIN = 3.0
MAX_QUOTED_CHARACTERS = 60


def corrected(case: Case, edit: ContentEdit) -> Verdict:
    language, original, target = case.sample.language, edit.transcript_original, edit.transcript_target
    if sounds_the_same(original, target, language):
        reason = "The original and the target sound the same, so no listener can tell whether the edit was made."
        return Verdict(True, reason, {"sounds_the_same": Measure(True)})
    heard, odds = preservation.heard(case), case.ask(transcribe_output(case)).edit_odds
    measures = {} if odds is None else {"edit_odds": Measure(odds, low=0)}
    found = outcome(target, original, heard, language)
    wrong = found.wrong_at_sites()
    to_target, to_original = (align(text, heard, language, by_sound=True).errors for text in (target, original))
    if wrong is None and to_target < to_original and (odds is None or odds >= 0):
        return _unless_the_source_says_it_too(case, odds, measures)
    if wrong is None or outcome(original, target, heard, language).wrong_at_sites() is None:
        return Verdict(False, "The edit site is no nearer the target than the original text.", measures)
    instead, wanted = found.alignment.heard.written(wrong.heard), found.alignment.expected.written(wrong.expected)
    return Verdict(False, f"At the edit site the output says {_quote(instead)}, not {_quote(wanted)}.", measures)


def official(case: Case, edit: ContentEdit) -> Verdict:
    measures = preservation.official_measures(case)
    texts = measures["transcript_predicted"].value, edit.edit_original, edit.edit_target, edit.insert_after
    heard, old, new, after = (normalise(text or "", case.sample.language) for text in texts)
    passed, code = _official_rule(edit.edit_type, heard, old, new, after)
    measures["exact_match"] = Measure(heard == normalise(edit.transcript_target, case.sample.language))
    measures["edit_success_reason"] = Measure(code)
    return Verdict(passed, f"The official search of the text gives {code}.", measures)


def _unless_the_source_says_it_too(case: Case, odds: float | None, measures: dict[str, Measure]) -> Verdict:
    """A recogniser leans towards the more fluent text, so narrow odds must beat those of the unedited source."""
    if odds is not None and odds < NARROW_ODDS:
        before = case.ask(replace(transcribe_output(case), audio=case.source)).edit_odds
        if before is not None:
            gain = round(odds - before, 1)
            measures["edit_odds_gain"] = Measure(gain, low=MIN_ODDS_GAIN)
            if gain < MIN_ODDS_GAIN:
                return Verdict(False, "The edit site sounds no more like the target than the source does.", measures)
    return Verdict(True, "The edit site says the target text.", measures)


def _official_rule(edit_type: str, heard: str, old: str, new: str, after: str) -> tuple[bool, str]:
    if edit_type == "delete":
        if not old:
            return False, "delete_missing_edit_original"
        return (False, "delete_original_present") if old in heard else (True, "delete_original_absent")
    if not new:
        return False, f"{edit_type}_missing_edit_target"
    present = new in heard
    if edit_type == "replace":
        absent = not old or old not in heard
        if present and absent:
            return True, "replace_target_present_original_absent"
        return False, f"replace_target_present={present};original_absent={absent}"
    if not after:
        return present, "insert_target_present" if present else "insert_target_absent"
    in_order = 0 <= heard.find(after) <= heard.find(new)
    if in_order:
        return True, "insert_target_present_after_anchor"
    return False, f"insert_target_present={present};after_before_target={in_order}"


def _quote(text: str) -> str:
    text = text.strip(".,;:!?。、 ")
    return f'"{text[:MAX_QUOTED_CHARACTERS]}{"..." * (len(text) > MAX_QUOTED_CHARACTERS)}"' if text else "nothing"
