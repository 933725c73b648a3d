"""Let the recogniser supply the text, and the language, that a table's row leaves out."""

from functools import cache

from sebench.benchmarks.samples import Sample
from sebench.benchmarks.table.rows import with_speech
from sebench.errors import JudgeUnavailableError, RunError, SebenchError
from sebench.questions.question import Ask, AudioId
from sebench.questions.speech import DetectLanguage, Transcribe
from sebench.run.answers import Answers, JudgeContext
from sebench.run.recordings import Recordings
from sebench.run.workers import map_in_threads
from sebench.text.said import said


def transcribed(sample: Sample, source: AudioId, ask: Ask) -> Sample:
    """The reading has no draft, since one of the target text could hide the very edit that is asked for."""
    if not sample.text_is_heard:
        return sample
    try:
        language = ask(DetectLanguage(source)).language if "language_from" in sample.row else sample.language
        return with_speech(sample, said(ask(Transcribe(source, language)), language).strip(), language)
    except JudgeUnavailableError as cause:
        raise RunError(f"A row with no `text` needs the recogniser. {cause}") from None


def all_transcribed(samples: list[Sample], answers: Answers, recordings: Recordings) -> list[Sample]:
    lacking = [sample for sample in samples if sample.text_is_heard]
    recordings.identify((sample.audio_path for sample in lacking), "Reading the sources")

    def transcribe(sample: Sample) -> Sample:
        if (found := recordings.by_path[sample.audio_path]).id is None:
            raise SebenchError(f"The source of {sample.sample_id}, {sample.audio_path}, {found.problem}.")
        return transcribed(sample, found.id, JudgeContext(answers, cache(recordings.load)).ask)

    done = map_in_threads(transcribe, lacking, answers.jobs, answers.options.progress, "Transcribing the sources")
    by_key = {sample.key: sample for sample in done}
    return [by_key.get(sample.key, sample) for sample in samples]
