"""The one reading of an output, and of a source, that every task shares."""

from sebench.questions.question import Language
from sebench.questions.speech import Reading, Transcribe, Word
from sebench.rules.case import Case

OFFICIAL_ENGLISH_SECONDS = 30


def transcribe_output(case: Case) -> Transcribe:
    content = case.sample.content
    rival = content.transcript_original if content else ""
    return Transcribe(case.output, case.sample.language, case.sample.expected_text, rival)


def transcribe_source(case: Case) -> Transcribe:
    return Transcribe(case.source, case.sample.language, case.sample.transcript)


def said(reading: Reading, language: Language) -> str:
    """The recogniser's text, with the speech it skipped put in and the words it invented left out."""
    if not reading.skipped and not reading.unfounded:
        return reading.text
    unfounded = set(reading.unfounded)
    words = [word for index, word in enumerate(reading.words) if index not in unfounded]
    return _joined(sorted([*words, *reading.skipped], key=lambda word: word.start or 0), language)


def officially_said(reading: Reading, language: Language) -> str:
    """The recogniser's own text. The official code hears one window of English."""
    if language == "zh" or not reading.words or (reading.words[-1].start or 0) < OFFICIAL_ENGLISH_SECONDS:
        return reading.text
    return _joined([word for word in reading.words if (word.start or 0) < OFFICIAL_ENGLISH_SECONDS], language)


def _joined(words: list[Word], language: Language) -> str:
    return (" " if language == "en" else "").join(word.text for word in words)
