"""When a reading is good enough that the next, larger recogniser of a chain need not be asked.

The first recogniser settles only what no better one could turn. The last is asked wherever the one before it has found
a fault that could be its own mishearing.
"""

from collections.abc import Collection

from msgspec.structs import replace

from sebench.questions.question import Language
from sebench.questions.speech import Reading, Transcribe
from sebench.text.align import align
from sebench.text.edit import Outcome, outcome
from sebench.text.said import said, words_at

FIRST, LAST = "asr-first", "asr-last"  # roles

# Shares of the words outside the edit
MAX_WRONG = 0.04  # so that a long clip need not be faultless
MAX_DOUBTFUL = 0.1  # so that the words pass even if every doubtful one is wrong
MISSING_OR_ADDED = OTHER_WORDS = 0.25
IN_LOST_PASSAGES = 0.12
MAX_MATCHED = 0.2  # by other speech, or by a mumble

# Words
LEAST_MISSING_OR_ADDED, LEAST_OTHER_WORDS, LEAST_WITH_SKIPPED = 3, 4, 5
PASSAGE, LEAST_IN_PASSAGES = 10, 15
WORDS_A_SECOND = {"en": 4, "zh": 6}  # of fast speech: what wordless sound could hide

# Natural logs
SLIGHT_BIAS = {"en": 0.0, "zh": 2.0}  # in English any bias is an error under the official rules
CLEAR_FIT, VERY_CLEAR_FIT = -0.35, -0.15  # of the recogniser's own choices, on average
EDITED_ODDS, UNEDITED_ODDS = 9.0, -5.0

SHORT_WORD_BYTES = 3  # one Chinese character, or "the": the sentence alone can make a small model sure of it


def in_order(role: str, chain: Collection[str]) -> list[str]:
    return [FIRST] * (FIRST in chain) + [role] + [LAST] * (LAST in chain)


def is_clear(reading: Reading, question: Transcribe) -> bool:
    """Every word is there, or so much is wrong that mishearing cannot account for it."""
    if not question.expected or not reading.words:
        return False
    found = _against_the_likelier_text(reading, question)
    if _is_other_speech(found):
        return True
    if _is_broken(reading, found):
        return not question.rival or (not found.wrong_at_sites() and abs(reading.edit_odds or 0) >= EDITED_ODDS)
    if question.rival and reading.wordless_seconds:
        return False  # one word hidden there could be the edit's
    return _is_whole(reading, found, question.language) and _site_is_clear(reading, question, found)


def has_no_slip(reading: Reading, question: Transcribe) -> bool:
    """Of a source. It plainly says its text, or plainly says another, so no mishearing of it could excuse an output."""
    if not reading.words:
        return False
    found = _against_the_likelier_text(reading, question)
    if _is_other_speech(found):
        return _clarity(reading) > CLEAR_FIT
    return not (found.alignment.errors or reading.wordless_seconds) and _is_whole(reading, found, question.language)


def is_settled(reading: Reading, question: Transcribe) -> bool:
    """It is clear with no word misheard, or every word and the edit site are as they should be. So is silence."""
    if not reading.words:
        return True
    found = _against_the_likelier_text(reading, question)
    if is_clear(reading, question) and not _misheard_word(reading, found):
        return True
    return not found.alignment.errors and _site_is_clear(reading, question, found)


def is_surely_edited(reading: Reading, question: Transcribe) -> bool:
    """It hears the target at the site with no bias, whatever became of the other words."""
    unbiased = replace(reading, doubts=tuple(doubt for doubt in reading.doubts if doubt.bias))
    is_edited = (reading.edit_odds or 0) > 0
    return is_edited and _site_is_clear(unbiased, question, _against_the_likelier_text(reading, question))


def _against_the_likelier_text(reading: Reading, question: Transcribe) -> Outcome:
    heard = said(reading, question.language)
    if not question.rival:
        return Outcome(align(question.expected, heard, question.language), [])
    texts = (question.rival, question.expected) if (reading.edit_odds or 0) < 0 else (question.expected, question.rival)
    return outcome(*texts, heard, question.language)


def _clarity(reading: Reading) -> float:
    return sum(doubt.fit + doubt.bias for doubt in reading.doubts) / len(reading.words)


def _is_other_speech(found: Outcome) -> bool:
    matched = sum(len(block.expected) for block in found.alignment.blocks if not block.errors)
    return matched <= MAX_MATCHED * len(found.alignment.expected.units) and found.rest_units >= LEAST_WITH_SKIPPED


def _is_broken(reading: Reading, found: Outcome) -> bool:
    """Mishearing puts one word for another here and there. It seldom changes their number, or takes a whole passage.

    Nor is it sure of itself in one word out of four.
    """
    errors = found.rest_errors()
    in_passages = sum(count for count in errors.values() if count >= PASSAGE)
    if in_passages >= max(IN_LOST_PASSAGES * found.rest_units, LEAST_IN_PASSAGES):
        return True
    clarity = _clarity(reading)
    other_words = sum(errors.values()) - len(reading.unfounded) - len(reading.skipped)
    if clarity > VERY_CLEAR_FIT and other_words >= max(OTHER_WORDS * found.rest_units, LEAST_OTHER_WORDS):
        return True
    changed = sum(min(count, abs(len(block.expected) - len(block.heard))) for block, count in errors.items())
    least = max(MISSING_OR_ADDED * found.rest_units, LEAST_WITH_SKIPPED if reading.skipped else LEAST_MISSING_OR_ADDED)
    return changed - len(reading.unfounded) >= least and clarity > CLEAR_FIT and not reading.wordless_seconds


def _is_whole(reading: Reading, found: Outcome, language: Language) -> bool:
    errors = max(sum(found.rest_errors().values()), len(reading.unfounded) + len(reading.skipped))
    misheard = _misheard_word(reading, found) if language == "en" else []
    biased = sum(doubt.bias > SLIGHT_BIAS[language] and doubt.word not in misheard for doubt in reading.doubts)
    doubtful = errors + biased + reading.wordless_seconds * WORDS_A_SECOND[language]
    return (bool(misheard) or errors <= MAX_WRONG * found.rest_units) and doubtful <= MAX_DOUBTFUL * found.rest_units


def _misheard_word(reading: Reading, found: Outcome) -> list[int]:
    """Its index, if the only fault is one word in place of another. That is mostly a name, and no sign of damage."""
    blocks = [block for block, errors in found.rest_errors().items() if errors]
    if len(blocks) != 1 or reading.unfounded or reading.skipped:
        return []
    is_one_for_one = len(blocks[0].expected) == len(blocks[0].heard) == 1
    return words_at(reading, found.alignment.heard, blocks[0].heard) if is_one_for_one else []


def _site_is_clear(reading: Reading, question: Transcribe, found: Outcome) -> bool:
    if not question.rival:
        return True
    if reading.edit_odds is not None and reading.edit_odds <= UNEDITED_ODDS:
        return True  # whatever is said there, it is not the target
    if reading.edit_odds is None or found.wrong_at_sites():
        return False
    words = words_at(reading, found.alignment.heard, found.heard_at_sites())
    is_doubted = any(doubt.word in words for doubt in reading.doubts)
    letters = "".join(filter(str.isalnum, "".join(reading.words[index].text for index in words)))
    return reading.edit_odds >= EDITED_ODDS and not is_doubted and not 0 < len(letters.encode()) <= SHORT_WORD_BYTES
