"""The measures that a summary averages, and what each sample adds to them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sebench.questions.question import AudioId
from sebench.run.records import DatasetRow, Mean, SampleResult
from sebench.stats import mean_interval

DECIMALS = 6


class Term(NamedTuple):
    """A mean is the sum of the amounts over the sum of the weights."""

    amount: float
    weight: float = 1.0


class Averaged(NamedTuple):
    label: str
    unit: str
    higher_is_better: bool
    term: Callable[[SampleResult], Term | None]


def _first(sample: SampleResult, *names: str) -> float | None:
    for name in names:
        if (measure := sample.measures.get(name)) and measure.value is not None:
            return float(measure.value)
    return None


def _plain(*names: str, change: Callable[[float], float] = float) -> Callable[[SampleResult], Term | None]:
    return lambda sample: None if (value := _first(sample, *names)) is None else Term(change(value))


def _word_error(sample: SampleResult) -> Term | None:
    errors, words = _first(sample, "word_errors_with_edit", "word_errors"), _first(sample, "words_with_edit", "words")
    return None if errors is None or not words else Term(errors, words)


def _word_error_outside_edit(sample: SampleResult) -> Term | None:
    errors, words = _first(sample, "word_errors"), _first(sample, "words")
    return Term(errors, words) if errors is not None and words and "words_with_edit" in sample.measures else None


MEANS = {
    "word_error": Averaged("Word error", "%", False, _word_error),
    "word_error_outside_edit": Averaged("Word error outside the edit", "%", False, _word_error_outside_edit),
    # To the voice that the output should have: the source's, or in a speaker edit the reference's.
    "voice_similarity": Averaged(
        "Voice similarity", "", True, _plain("voice_similarity", "spoken_speaker_similarity", "speaker_similarity")
    ),
    "pace_drift": Averaged("Pace drift", "%", False, _plain("pace_ratio", change=lambda ratio: abs(ratio - 1))),
    "pitch_drift": Averaged("Pitch drift", "st", False, _plain("pitch_shift", change=abs)),
    "change_outside_edit": Averaged("Change outside the edit", "dB", False, _plain("change_outside_edit")),
    "utmos": Averaged("UTMOS", "", True, _plain("utmos")),
    "stoi": Averaged("STOI", "", True, _plain("stoi")),
    "stoi_gain": Averaged("STOI gain", "", True, _plain("stoi_gain")),
    "pesq": Averaged("PESQ", "", True, _plain("pesq")),
    "pesq_gain": Averaged("PESQ gain", "", True, _plain("pesq_gain")),
    "source_output_speaker_similarity": Averaged(
        "Whole-clip voice similarity", "", True, _plain("source_output_speaker_similarity")
    ),
}


def means(rows: Iterable[tuple[SampleResult, DatasetRow]]) -> dict[str, Mean]:
    """Those that any of the samples has."""
    terms = defaultdict[str, list[tuple[AudioId, Term]]](list)
    for sample, row in rows:
        for name, averaged in MEANS.items():
            if term := averaged.term(sample):
                terms[name].append((row.source_hash, term))
    return {name: mean(terms[name]) for name in MEANS if name in terms}


def mean(terms: Sequence[tuple[AudioId, Term]]) -> Mean:
    value, interval = mean_interval(terms)
    if interval:
        low = max(interval[0], 0.0) if all(term.amount >= 0 for _, term in terms) else interval[0]
        interval = round(low, DECIMALS), round(interval[1], DECIMALS)
    return Mean(round(value, DECIMALS), len(terms), interval)
