"""Preservation: does the output still say the words?

Official: the word error rate (characters, in Mandarin) of the recogniser's text against the raw transcript is at most
0.10. English after 30 s is not heard, and rows that edit content are not checked.

Corrected: the same limit on every row, and over the whole clip. Annotation is not text, and spellings of the same
speech are equal. Speech that the recogniser skipped counts, and words that it invented do not. Where content is edited,
the rate is over the words outside the edit. An error that the recogniser makes in the same way at the same place in the
source is not the system's.
"""

from msgspec.structs import replace

from sebench.benchmarks.samples import COMPOSITIONAL
from sebench.phrases import counted
from sebench.questions.question import Measure
from sebench.questions.speech import FindActivity
from sebench.rules.case import Case, Verdict
from sebench.rules.readings import transcribe_output, transcribe_source
from sebench.text import edit
from sebench.text import official as official_text
from sebench.text.align import align
from sebench.text.said import biased_words, doubtful_in_both, officially_said, said
from sebench.text.tokens import has_words

MAX_ERROR = 0.10
MIN_ACTIVE_SECONDS = 0.1
OTHER_SPEECH_ERROR = 0.7
RESIZED = 0.2  # of both the words and the time that they take


def heard(case: Case) -> str:
    return said(case.ask(transcribe_output(case)), case.sample.language)


def speech(case: Case) -> Verdict:
    measures = {
        "sound_seconds": Measure(case.ask(FindActivity(case.output)).seconds, low=MIN_ACTIVE_SECONDS, unit="s"),
        "any_word_heard": Measure(int(has_words(heard(case), case.sample.language)), low=1),
    }
    return Verdict(
        all(measure.value >= measure.low for measure in measures.values()), "The output holds no speech.", measures
    )


def corrected(case: Case) -> Verdict:
    language, reading = case.sample.language, case.ask(transcribe_output(case))
    found = _outcome(case, heard(case))
    errors, total = sum(found.rest_errors().values()), found.rest_units
    excused = max(errors - _own_errors(case), 0) if _may_be_excused(case, found, _rate(errors, total)) else 0
    rate = _rate(errors - excused, total)
    measures = {"word_error": Measure(rate, high=MAX_ERROR)}
    measures |= {"word_errors": Measure(errors - excused), "words": Measure(total)}
    if case.sample.content:
        whole = align(case.sample.expected_text, heard(case), case.sample.language)
        measures["word_errors_with_edit"] = Measure(max(whole.errors - excused, 0))
        measures["words_with_edit"] = Measure(len(whole.expected.units))
    unit = "word" if language == "en" else "character"
    reason = f"The output has {counted(errors - excused, 'error') if errors > excused else 'no error'}"
    reason += f" in {counted(total, unit)}" + " outside the edit" * bool(found.sites)
    reason += f" ({rate:.1%}; the limit is {MAX_ERROR:.0%})"
    if reading.skipped:
        measures["skipped_by_recogniser"] = Measure(len(reading.skipped), unit=f"{unit}s")
        reason += f", counting speech at {reading.skipped[0].start or 0:.1f} s that the recogniser at first passed over"
    if excused:
        measures["misheard_in_source_too"] = Measure(excused, unit=f"{unit}s")
        reason += f", leaving out {counted(excused, 'error')} that the recogniser also makes in the source"
    if biased := biased_words(reading, language):
        measures["biased_words"] = Measure(biased)
    return Verdict(rate <= MAX_ERROR, f"{reason}.", measures)


def official(case: Case) -> Verdict:
    sample = case.sample
    if sample.content or (sample.task == COMPOSITIONAL and not sample.transcript):
        return Verdict(None, "The official rules do not check the words of this row.")
    measures = official_measures(case)
    metric = "wer" if sample.language == "en" else "cer"
    error = measures[metric].value
    measures["content_preservation_error"] = Measure(error, high=MAX_ERROR)
    return Verdict(error <= MAX_ERROR, f"The {metric.upper()} is {error:.1%}; the limit is {MAX_ERROR:.0%}.", measures)


def official_measures(case: Case) -> dict[str, Measure]:
    language = case.sample.language
    text = officially_said(case.ask(transcribe_output(case)), language)
    pair = official_text.normalise(case.sample.expected_text, language), official_text.normalise(text, language)
    return {
        "transcript_predicted": Measure(text),
        "wer": Measure(official_text.wer(*pair)),
        "cer": Measure(official_text.cer(*pair)),
    }


def _outcome(case: Case, text: str) -> edit.Outcome:
    """Whether or not an edit was made, the words around it are the same."""
    language, content = case.sample.language, case.sample.content
    if content is None:
        return edit.Outcome(align(case.sample.transcript, text, language), [])
    texts = content.transcript_target, content.transcript_original
    edited, unedited = (edit.outcome(one, other, text, language) for one, other in (texts, texts[::-1]))
    if edited.wrong_at_sites() is None and edited.alignment.errors <= unedited.alignment.errors:
        return edited
    return min(edited, unedited, key=lambda one: sum(one.rest_errors().values()))


def _may_be_excused(case: Case, found: edit.Outcome, rate: float) -> bool:
    """The source is heard only if that could change the verdict: not beside other speech, or far more or less of it."""
    if rate <= MAX_ERROR:
        return False
    if case.output == case.source or case.ask(transcribe_output(case)).unfounded:
        return True
    before, after = (case.ask(FindActivity(audio)).seconds for audio in (case.source, case.output))
    words_gained = len(found.alignment.heard.units) / max(len(found.alignment.expected.units), 1) - 1
    sound_gained = after / max(before, MIN_ACTIVE_SECONDS) - 1
    is_resized = min(abs(words_gained), abs(sound_gained)) > RESIZED and words_gained * sound_gained > 0
    return rate <= OTHER_SPEECH_ERROR and not is_resized


def _own_errors(case: Case) -> int:
    """The errors that remain where the output is also heard otherwise than the source is."""
    language, reading = case.sample.language, case.ask(transcribe_output(case))
    alike = replace(transcribe_source(case), recogniser=reading.recogniser)
    source = reading if case.output == case.source else case.ask(alike)
    after = said(reading, language, doubtful_in_both(reading, source, language))
    before = said(source, language, doubtful_in_both(source, reading, language))
    return _outcome(case, after).errors_beyond(align(before, after, language))


def _rate(errors: int, total: int) -> float:
    return round(errors / max(total, 1), 4)
