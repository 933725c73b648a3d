"""When a reading is good enough that the next, larger recogniser of a chain need not be asked.

The first recogniser settles only what no better one could turn. The last is asked wherever the one before it has found
a fault that could be its own mishearing.
"""

from collections.abc import Collection

from sebench.questions.question import Language
from sebench.questions.speech import Reading, Transcribe
from sebench.text.align import align, diff
from sebench.text.edit import Outcome, outcome

FIRST, LAST = "asr-first", "asr-last"  # roles

# Shares of the words outside the edit
MAX_WRONG = 0.04  # so that a long clip need not be faultless
MAX_DOUBTFUL = 0.1  # so that the words pass even if every biased one is wrong
MISSING_OR_ADDED = 0.25
OTHER_SPEECH = 0.75

LEAST_MISSING_OR_ADDED, LEAST_SKIPPED = 3, 5  # words

# Natural logs
SLIGHT_BIAS = {"en": 0.0, "zh": 2.0}  # in English any bias is an error under the official rules
CLEAR_FIT = -0.35  # of the recogniser's own choices, on average
EDITED_ODDS, UNEDITED_ODDS = 9.0, -5.0

SHORT_WORD_BYTES = 3  # one Chinese character, or "the": the sentence alone can make a small model sure of it


def in_order(role: str, chain: Collection[str]) -> list[str]:
    return [one for one in (FIRST, role, LAST) if one == role or one in chain]


def is_clear(reading: Reading, question: Transcribe) -> bool:
    """Every word is there, or so much is wrong that mishearing cannot account for it."""
    if not question.expected:
        return False
    found = _against_the_likelier_text(reading, question)
    if _is_other_speech(reading, found):
        return True
    if _is_broken(reading, found):
        return not question.rival or (not found.wrong_at_sites() and abs(reading.edit_odds or 0) >= EDITED_ODDS)
    return _is_whole(reading, found, question.language) and _site_is_clear(reading, question, found)


def is_settled(reading: Reading, question: Transcribe) -> bool:
    """It is clear, or at least every word and the edit site are as they should be."""
    found = _against_the_likelier_text(reading, question)
    is_faultless = not (found.alignment.errors or reading.unfounded)
    return is_clear(reading, question) or (is_faultless and _site_is_clear(reading, question, found))


def _against_the_likelier_text(reading: Reading, question: Transcribe) -> Outcome:
    if not question.rival:
        return Outcome(align(question.expected, reading.text, question.language), [])
    texts = (question.rival, question.expected) if (reading.edit_odds or 0) < 0 else (question.expected, question.rival)
    return outcome(*texts, reading.text, question.language)


def _is_heard_well(reading: Reading) -> bool:
    return sum(doubt.fit + doubt.bias for doubt in reading.doubts) > CLEAR_FIT * len(reading.words)


def _is_other_speech(reading: Reading, found: Outcome) -> bool:
    matched = sum(len(block.expected) for block in found.alignment.blocks if not block.errors)
    is_unlike = matched <= (1 - OTHER_SPEECH) * len(found.alignment.expected.units)
    return is_unlike and not reading.unfounded and _is_heard_well(reading)


def _is_broken(reading: Reading, found: Outcome) -> bool:
    """Mishearing puts one word for another, and seldom changes how many there are."""
    changed = sum(min(errors, abs(len(one.expected) - len(one.heard))) for one, errors in found.rest_errors().items())
    least = max(MISSING_OR_ADDED * found.rest_units, LEAST_SKIPPED if reading.skipped else LEAST_MISSING_OR_ADDED)
    return changed + len(reading.skipped) >= least and not reading.wordless_seconds and _is_heard_well(reading)


def _is_whole(reading: Reading, found: Outcome, language: Language) -> bool:
    errors = found.alignment.errors + len(reading.unfounded) + len(reading.skipped)
    biased = sum(doubt.bias > SLIGHT_BIAS[language] for doubt in reading.doubts)
    is_within = errors <= MAX_WRONG * found.rest_units and errors + biased <= MAX_DOUBTFUL * found.rest_units
    return is_within and not reading.wordless_seconds


def _site_is_clear(reading: Reading, question: Transcribe, found: Outcome) -> bool:
    if not question.rival:
        return True
    if reading.edit_odds is None or found.wrong_at_sites():
        return False
    if reading.edit_odds < 0:
        return reading.edit_odds <= UNEDITED_ODDS
    new = " ".join(
        piece.heard for piece in diff(question.rival, reading.text, question.language) if piece.kind != "equal"
    )
    is_doubted = any(reading.words[doubt.word].text in new for doubt in reading.doubts)
    is_short = 0 < len("".join(filter(str.isalnum, new)).encode()) <= SHORT_WORD_BYTES
    return reading.edit_odds >= EDITED_ODDS and not is_doubted and not is_short
