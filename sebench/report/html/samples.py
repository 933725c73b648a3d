"""The entries of a page's sample list: one for each sample, with every run's result on it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from sebench.benchmarks.samples import short_name
from sebench.options import Rules
from sebench.report.html.clips import Recording, recordings
from sebench.report.samples.causes import verdicts
from sebench.report.samples.explanation import Explanation, NamedMeasure, explain
from sebench.report.samples.fields import anchors, field_value
from sebench.run.records import DatasetRow, Run, SampleResult
from sebench.text.annotation import blank_markup

Plot = Literal["pitch", "level"]


class ListedMeasure(Struct, frozen=True, array_like=True):
    part: str
    name: str
    text: str
    rules: str
    met: bool | None = None
    needs: str = ""
    value: float | None = None
    low: float | None = None
    high: float | None = None


class ListedResult(Struct, omit_defaults=True):
    cause: str  # or "pass"
    target: bool | None
    preservation: bool | None
    reason: str
    diff: list[tuple[bool, str | None, str]]  # whether they agree; expected, unless written as heard; heard
    gauges: list[ListedMeasure]
    clip: int | None = None
    parts: list[tuple[str, bool | None, str]] = []  # of a compositional row: kind, verdict, reason
    rationales: list[str] = []
    disagreement: str = ""
    as_heard: str = ""  # where the diff leaves out some of it as annotation


class ListedSample(Struct, omit_defaults=True):
    id: str
    task: str
    fields: dict[str, str]
    instruction: str
    expected: str
    outcomes: list[ListedResult]
    plots: list[Plot] = []
    transcript: str = ""  # the source's, where the diff does not show it as written
    source: int | None = None
    reference: int | None = None
    flips: list[str] = []  # "won" and "lost", against the first run
    embedded: bool = False


class SampleWithAudio(Struct):
    """A card whose clips have no numbers yet."""

    card: ListedSample
    recordings: list[dict[str, Recording]]  # for each run, by role

    @property
    def all_recordings(self) -> list[Recording]:
        return [recording for own in self.recordings for recording in own.values()]

    @property
    def urgency(self) -> int:
        """Flips come first, then failures that can be heard, other failures, and the rest."""
        causes = {outcome.cause for outcome in self.card.outcomes}
        ranks = [self.card.flips, causes & {"edit", "words", "both"}, causes - {"pass"}, True]
        return next(rank for rank, applies in enumerate(ranks) if applies)


def listed_samples(
    runs: Sequence[Run], rules: Rules, fields: Sequence[str], flips: dict[str, list[str]]
) -> list[SampleWithAudio]:
    """The most urgent first, and among equals the tasks take turns. The runs hold the same samples in one order."""
    found, places, seen = list[SampleWithAudio](), [], Counter[tuple[int, str]]()
    for entry, *results in zip(runs[0].dataset, *(run.samples for run in runs), strict=True):
        card = _sample(entry, results, rules, fields)
        card.flips = flips.get(results[0].key, [])
        draft = SampleWithAudio(
            card, [recordings(run, result, entry) for run, result in zip(runs, results, strict=True)]
        )
        seen[draft.urgency, card.task] += 1
        places.append((draft.urgency, seen[draft.urgency, card.task], len(found)))
        found.append(draft)
    return [found[index] for *_, index in sorted(places)]


def _sample(entry: DatasetRow, results: list[SampleResult], rules: Rules, fields: Sequence[str]) -> ListedSample:
    first, explained = results[0], [explain(result, entry, rules) for result in results]
    values = {name: value for name in fields if (value := field_value(first, entry, name))}
    plots = list(dict.fromkeys(plot for anchor in anchors(entry.row) for plot in _plots(anchor)))
    expected, transcript = explained[0].expected, str(entry.row["transcript"])
    return ListedSample(
        first.sample_id,
        short_name(first.task),
        values,
        explained[0].instruction,
        expected,
        [_result(one) for one in explained],
        plots,
        transcript if transcript != expected or _annotated(transcript) else "",
    )


def _plots(anchor: dict[str, Any]) -> tuple[Plot, ...]:
    if anchor.get("prosody_type") == "stress":
        return "pitch", "level"
    if anchor.get("prosody_type") == "pitch" or "target_emotion" in anchor or "target_style" in anchor:
        return ("pitch",)
    return ("level",) if "subtask" in anchor else ()


def _result(found: Explanation) -> ListedResult:
    own, official = verdicts(found.sample, found.rules), found.rules == "official"
    return ListedResult(
        found.cause or "pass",
        own.target,
        own.preservation,
        found.reason,
        [(one.kind == "equal", None if one.expected == one.heard else one.expected, one.heard) for one in found.diff],
        [_measure(named) for named in found.named_measures],
        parts=[
            (part.component_type, *((part.official, part.official_reason) if official else (part.target, part.reason)))
            for part in found.sample.components
        ],
        rationales=found.rationales,
        disagreement=found.disagreement,
        as_heard=heard if _annotated(heard := found.sample.heard or "") else "",
    )


def _annotated(text: str) -> bool:
    return blank_markup(text) != text


def _measure(named: NamedMeasure) -> ListedMeasure:
    measure = named.measure
    limits = () if named.met is None else (named.met, named.needs, measure.value, measure.low, measure.high)
    return ListedMeasure(named.part, named.name, named.value, measure.rules, *limits)
