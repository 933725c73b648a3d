"""Content: was the word replaced, inserted or deleted?

Official: substring searches of the normalised text for `edit_target`, `edit_original` and `insert_after`.

Corrected: the edit lies wherever `transcript_target` differs from `transcript_original`. There, on word boundaries, the
speech must say the target and nothing more, and it must be nearer the target than the original. A recogniser can guess
a word from the sentence around it, so words that it is unsure of must have wider odds. An edit
between two texts that sound the same cannot be checked, and passes.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from sebench.benchmarks.edits import ContentEdit
from sebench.questions.question import Measure
from sebench.rules import preservation
from sebench.rules.case import Case, Verdict
from sebench.rules.readings import transcribe_output
from sebench.text.align import Alignment, Block, align
from sebench.text.edit import outcome, sounds_the_same
from sebench.text.official import normalise
from sebench.text.said import bare, words_at

# Odds, fits and biases are natural logs.
NARROW_ODDS, MIN_ODDS_GAIN = 12.0, 3.0
GUESSED_FIT = -0.25  # on average over the site's words
MIN_GUESSED_ODDS = 5.0
MAX_ENGLISH_BIAS = 3.0
MAX_QUOTED_CHARACTERS = 60

_UNEDITED = "The edit site is no nearer the target than the original text."


def corrected(case: Case, edit: ContentEdit) -> Verdict:
    language, original, target = case.sample.language, edit.transcript_original, edit.transcript_target
    if sounds_the_same(original, target, language):
        reason = "The original and the target sound the same, so nobody could hear whether the edit was made."
        return Verdict(True, reason, {"sounds_the_same": Measure(True)})
    measures = {}
    for name, measure, reason in _requirements(case, edit):
        measures[name] = measure
        if measure.missed_bound is not None:
            return Verdict(False, reason, measures)
    return Verdict(True, "The edit site says the target text.", measures)


def official(case: Case, edit: ContentEdit) -> Verdict:
    measures = preservation.official_measures(case)
    texts = measures["transcript_predicted"].value, edit.edit_original, edit.edit_target, edit.insert_after
    heard, old, new, after = (normalise(text or "", case.sample.language) for text in texts)
    passed, code = _official_rule(edit.edit_type, heard, old, new, after)
    measures["exact_match"] = Measure(heard == normalise(edit.transcript_target, case.sample.language))
    measures["edit_success_reason"] = Measure(code)
    return Verdict(passed, f"The official search of the text gives {code}.", measures)


def _requirements(case: Case, edit: ContentEdit) -> Iterator[tuple[str, Measure, str]]:
    """Each measure's name, the measure, and what its failure means. One is measured only if those before it pass."""
    language, original, target = case.sample.language, edit.transcript_original, edit.transcript_target
    heard, reading = preservation.heard(case), case.ask(transcribe_output(case))
    found, odds = outcome(target, original, heard, language), reading.edit_odds
    wrong = found.wrong_at_sites()
    if wrong and wrong.expected and reading.edit_heard_by and (odds or 0) >= MIN_GUESSED_ODDS:
        # Recognisers slip on different words, and one that is sure of the target unprompted has not guessed it.
        yield "edit_heard_by", Measure(reading.edit_heard_by), ""
        wrong = None
    is_unedited = outcome(original, target, heard, language).wrong_at_sites() is None
    reason = _UNEDITED if is_unedited or not wrong else _says_otherwise(found.alignment, wrong)
    yield "edit_site_errors", Measure(wrong.errors if wrong else 0, high=0), reason

    to_target, to_original = (align(text, heard, language, by_sound=True).errors for text in (target, original))
    yield "words_nearer_target", Measure(to_original - to_target, low=0), _UNEDITED

    words = words_at(reading, found.alignment.heard, found.heard_at_sites())
    doubts = [doubt for doubt in reading.doubts if doubt.word in words]
    is_guess = sum(doubt.fit for doubt in doubts) < GUESSED_FIT * len(words)
    if odds is not None:
        reason = "The edit site is too unclear to tell from the original text." if odds >= 0 else _UNEDITED
        yield "edit_odds", Measure(odds, low=MIN_GUESSED_ODDS if is_guess else 0), reason
    if doubts and language == "en":
        most = max(doubts, key=lambda doubt: doubt.bias)
        reason = f"The recogniser hears {_quote(reading.words[most.word].text)} only when it is told to expect it."
        yield "edit_site_bias", Measure(most.bias, high=MAX_ENGLISH_BIAS), reason
    # A recogniser leans towards the more fluent text, so narrow odds must beat those of the unedited source.
    if odds is not None and odds < NARROW_ODDS:
        before = case.ask(replace(transcribe_output(case), audio=case.source, recogniser=reading.recogniser)).edit_odds
        if before is not None:
            reason = "The edit site sounds no more like the target than the source does."
            yield "edit_odds_gain", Measure(round(odds - before, 1), low=MIN_ODDS_GAIN), reason


def _says_otherwise(found: Alignment, wrong: Block) -> str:
    instead, wanted = bare(found.heard.written(wrong.heard)), bare(found.expected.written(wrong.expected))
    if not instead:
        return f"At the edit site the output lacks {_quote(wanted)}."
    if not wanted:
        return f"At the edit site the output says {_quote(instead)}, which should not be there."
    return f"At the edit site the output says {_quote(instead)}, not {_quote(wanted)}."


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
    text = bare(text)
    return f'"{text[:MAX_QUOTED_CHARACTERS]}{"..." * (len(text) > MAX_QUOTED_CHARACTERS)}"'
