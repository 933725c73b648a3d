"""The one reading of an output, and of a source, that every task shares."""

from sebench.questions.speech import Transcribe
from sebench.rules.case import Case


def transcribe_output(case: Case) -> Transcribe:
    content = case.sample.content
    rival = content.transcript_original if content else ""
    return Transcribe(case.output, case.sample.language, case.sample.expected_text, rival)


def transcribe_source(case: Case) -> Transcribe:
    return Transcribe(case.source, case.sample.language, case.sample.transcript)
