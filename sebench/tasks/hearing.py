"""The one reading of an output, and of a source, that every task shares."""

from sebench.measures.hearing import Listen
from sebench.tasks.case import Case


def listen_to_output(case: Case) -> Listen:
    content = case.sample.content
    rival = content.transcript_original if content else ""
    return Listen(case.output, case.sample.language, case.sample.expected_text, rival)


def listen_to_source(case: Case) -> Listen:
    return Listen(case.source, case.sample.language, case.sample.transcript)
