"""Preservation: does the output still say the words?

Official: the word error rate (characters, in Mandarin) of the recogniser's text against the raw transcript is at most
0.10. English after 30 s is not heard, and rows that edit content are not checked.

Corrected: the same limit on every row, and over the whole clip. Annotation is not text, and spellings of the same
speech are equal. Speech that the recogniser skipped counts, and words that it invented do not. Where content is edited,
the rate is over the words outside the edit. A near miss that the recogniser also makes on the source is no error.
"""

from rapidfuzz.distance import Indel

from sebench.benchmarks.samples import COMPOSITIONAL
from sebench.questions.question import Language, Measure
from sebench.questions.speech import FindActivity, Reading
from sebench.rules.case import Case, Verdict
from sebench.rules.readings import officially_said, said, transcribe_output, transcribe_source
from sebench.text import edit
from sebench.text import official as official_text
from sebench.text.align import Alignment, Block, align
from sebench.text.tokens import has_words

MAX_ERROR = 0.10
MIN_ACTIVE_SECONDS = 0.1
NEAR_MISS_SIMILARITY = 0.5  # of spellings, or of pinyin


def heard(case: Case) -> str:
    return said(case.ask(transcribe_output(case)), case.sample.language)


def speech(case: Case) -> Verdict:
    active = case.ask(FindActivity(case.output)).seconds >= MIN_ACTIVE_SECONDS
    return Verdict(active and has_words(heard(case), case.sample.language), "The output holds no speech.")


def corrected(case: Case) -> Verdict:
    found = min(_outcomes(case), key=lambda one: sum(one.rest_errors().values()))
    errors, total = sum(found.rest_errors().values()), found.rest_units
    excused = _excused(case, found) if _rate(errors, total) > MAX_ERROR else 0
    rate = _rate(errors - excused, total)
    measures = {"word_error": Measure(rate, high=MAX_ERROR)}
    measures |= {"word_errors": Measure(errors - excused), "words": Measure(total)}
    if case.sample.content:
        whole = align(case.sample.expected_text, heard(case), case.sample.language)
        measures["word_errors_with_edit"] = Measure(max(whole.errors - excused, 0))
        measures["words_with_edit"] = Measure(len(whole.expected.units))
    unit = "words" if case.sample.language == "en" else "characters"
    reason = f"The output has {_count(errors - excused)} in {total} {unit}"
    reason += " outside the edit" * bool(found.sites) + f" ({rate:.1%}; the limit is {MAX_ERROR:.0%})"
    if excused:
        measures["misheard_in_source_too"] = Measure(excused, unit=unit)
    if skipped := case.ask(transcribe_output(case)).skipped:
        measures["skipped_by_recogniser"] = Measure(len(skipped), unit=unit)
        reason += f", counting speech at {skipped[0].start or 0:.1f} s that a first listening passed over"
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


def _outcomes(case: Case) -> list[edit.Outcome]:
    """Whether or not an edit was made, the words around it are the same."""
    language, content, text = case.sample.language, case.sample.content, heard(case)
    if content is None:
        return [edit.Outcome(align(case.sample.transcript, text, language), [])]
    texts = content.transcript_target, content.transcript_original
    return [edit.outcome(one, other, text, language) for one, other in (texts, texts[::-1])]


def _excused(case: Case, found: edit.Outcome) -> int:
    """Errors that are the recogniser's own. The source is heard only when they could change the verdict."""
    language, errors = case.sample.language, found.rest_errors()
    near = _near_misses(found.alignment, case.ask(transcribe_output(case)), language)
    if _rate(sum(count for block, count in errors.items() if block not in near), found.rest_units) > MAX_ERROR:
        return 0
    reading = case.ask(transcribe_source(case))
    source = align(case.sample.transcript, said(reading, language), language)
    slips = {unit for block in _near_misses(source, reading, language) for unit in source.expected.at(block.expected)}
    shared = {block: sum(unit in slips for unit in found.alignment.expected.at(block.expected)) for block in near}
    return sum(
        errors[block] if count == len(block.expected) else min(count, errors[block]) for block, count in shared.items()
    )


def _near_misses(alignment: Alignment, reading: Reading, language: Language) -> list[Block]:
    """Where the words were heard as similar ones, or heard but doubted."""
    doubted = set(align("", " ".join(reading.words[index].text for index in reading.unfounded), language).heard.units)

    def is_near(block: Block) -> bool:
        missed = "".join(unit for unit in alignment.expected.at(block.expected) if unit not in doubted)
        return Indel.normalized_similarity(missed, "".join(alignment.heard.at(block.heard))) >= NEAR_MISS_SIMILARITY

    return [block for block in alignment.blocks if block.errors and block.expected and is_near(block)]


def _rate(errors: int, total: int) -> float:
    return round(errors / max(total, 1), 4)


def _count(errors: int) -> str:
    return {0: "no error", 1: "1 error"}.get(errors, f"{errors} errors")
