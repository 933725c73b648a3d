"""Figures that gate nothing, under the official evaluator's names.

Every output gets UTMOS and, outside the speaker task, its voice's similarity to the source's. An enhancement row also
gets STOI and PESQ of output and source against the clean recording, and the gain between them. A figure that cannot
be had is null, and its `unit` says why.
"""

from typing import Any

from sebench.benchmarks.samples import short_name
from sebench.errors import JudgeUnavailableError
from sebench.questions.acoustics import Pesq, Stoi, Utmos
from sebench.questions.question import Measure, Question
from sebench.questions.voice import CompareVoices, Similarity
from sebench.rules.case import Case

NO_JUDGE = "unavailable: no judge"
NO_SPEECH = "unavailable: too little speech"


def measures(case: Case) -> dict[str, Measure]:
    found = {name: _measure(case, question) for name, question in _questions(case).items()}
    for name in ("stoi", "pesq") if case.clean else ():
        output, source = found[name], found[f"source_{name}"]
        gain = None if None in (output.value, source.value) else round(output.value - source.value, 4)
        found[f"{name}_gain"] = Measure(gain, unit=output.unit or source.unit, rules="diagnostic")
    return found


def _questions(case: Case) -> dict[str, Question[Any]]:
    questions: dict[str, Question[Any]] = {"utmos": Utmos(case.output)}
    if short_name(case.sample.task) != "speaker":
        questions["source_output_speaker_similarity"] = CompareVoices(case.output, case.source)
    if case.clean:
        for name, kind in (("stoi", Stoi), ("pesq", Pesq)):
            questions[name] = kind(case.output, case.clean)
            questions[f"source_{name}"] = kind(case.source, case.clean)
    return questions


def _measure(case: Case, question: Question[Any]) -> Measure:
    try:
        answer = case.ask(question)
    except JudgeUnavailableError:  # its message may hold paths, which results must not
        return Measure(None, unit=NO_JUDGE, rules="diagnostic")
    value = answer.cosine if isinstance(answer, Similarity) else answer.value
    return Measure(value, unit=NO_SPEECH if value is None else "", rules="diagnostic")
