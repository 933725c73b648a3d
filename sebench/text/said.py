"""The texts that follow from a reading: what was said, and what the official rules take to have been said."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from itertools import accumulate

from sebench.questions.question import Language
from sebench.questions.speech import Reading, Word
from sebench.text.align import Side, align, diff
from sebench.text.annotation import standardise

OFFICIAL_ENGLISH_SECONDS = 30


def said(reading: Reading, language: Language, trusted: Collection[int] = ()) -> str:
    """The recogniser's text, with the speech it skipped put in, and the unfounded words left out unless `trusted`."""
    if not reading.skipped and not reading.unfounded:
        return reading.text
    return _joined((word for word, _ in _said_words(reading, trusted)), language)


def officially_said(reading: Reading, language: Language) -> str:
    """In English, the free reading of the one window that the official code hears, less any unspoken word.

    Whisper's free Mandarin mixes scripts and homophones, as the paper's recogniser does not. So there the transcript's
    spelling is kept, less the words that the sound does not bear out, or that the free reading has nothing for.
    """
    if language == "zh":
        unspoken = {*reading.unfounded, *_owed_to_the_draft(reading, language)}
        spoken = (word for index, word in enumerate(reading.words) if index not in unspoken)
        return _joined(spoken, language) if unspoken else reading.text
    free = reading.words if reading.unbiased is None else reading.unbiased
    # An unbiased word has the times of the checked word in its place.
    guessed = {(bare(reading.words[index].text).lower(), reading.words[index].start) for index in reading.unspoken}
    early = tuple(
        word
        for word in free
        if (word.start or 0) < OFFICIAL_ENGLISH_SECONDS and (bare(word.text).lower(), word.start) not in guessed
    )
    return reading.text if early == reading.words else _joined(early, language)


def biased_words(reading: Reading, language: Language) -> list[dict[str, str]]:
    """Wherever leaning to the expected text decided a word: what was heard, and what the free reading has there."""
    biased = [
        reading.words[doubt.word] for doubt in reading.doubts if doubt.bias and doubt.word not in reading.unfounded
    ]
    if not biased or reading.unbiased is None:
        return []
    return [
        {"heard": bare(piece.expected), "unbiased": bare(piece.heard)}
        for piece in diff(reading.text, _joined(reading.unbiased, language), language)
        if piece.kind != "equal" and any(bare(word.text) in piece.expected for word in biased)
    ]


def words_at(reading: Reading, heard: Side, units: Iterable[int]) -> list[int]:
    """The indices of the reading's words that hold these units of `said(reading)`."""
    words = _said_words(reading)
    indices = (words[place][1] for place in sorted(_places([word for word, _ in words], heard, units)))
    return [index for index in indices if index is not None]


def doubtful_in_both(reading: Reading, source: Reading, language: Language) -> set[int]:
    """The unfounded words that are as hard to make out in the source: doubted at that place, or not heard there."""
    found, biased = align(source.text, reading.text, language), {doubt.word for doubt in reading.doubts if doubt.bias}
    doubted, clear, shared = {doubt.word for doubt in source.doubts}, set[int](), set[int]()
    for block in (block for block in found.blocks if not block.errors):
        for before, after in zip(block.expected, block.heard, strict=True):
            is_doubted = _places(source.words, found.expected, [before]) & doubted
            (shared if is_doubted else clear).update(_places(reading.words, found.heard, [after]))
    return {index for index in reading.unfounded if index in shared or index in biased - clear}


def bare(text: str) -> str:
    return text.strip(".,;:!?。、 ")


def _said_words(reading: Reading, trusted: Collection[int] = ()) -> list[tuple[Word, int | None]]:
    """In the order of speech, each with its index among the reading's `words`."""
    found: list[tuple[Word, int | None]] = [
        (word, index) for index, word in enumerate(reading.words) if index not in reading.unfounded or index in trusted
    ]
    return sorted([*found, *((word, None) for word in reading.skipped)], key=lambda pair: pair[0].start or 0)


def _owed_to_the_draft(reading: Reading, language: Language) -> set[int]:
    if reading.unbiased is None:
        return set()
    found = align(reading.text, _joined(reading.unbiased, language), language)
    lacking = (unit for block in found.blocks if block.kind == "delete" for unit in block.expected)
    return _places(reading.words, found.expected, lacking) & {doubt.word for doubt in reading.doubts if doubt.bias}


def _places(words: Iterable[Word], side: Side, units: Iterable[int]) -> set[int]:
    """Which words hold these units of their text. Letters are counted, since the two may be spaced differently."""
    ends = list(accumulate(_letters(standardise(word.text)) for word in words))
    tokens = (side.tokens[side.owners[unit]] for unit in units)
    letters = (at for one in tokens for at in range(_letters(side.text[: one.start]), _letters(side.text[: one.end])))
    return {bisect_right(ends, at) for at in letters} - {len(ends)}


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _joined(words: Iterable[Word], language: Language) -> str:
    return (" " if language == "en" else "").join(word.text for word in words)
