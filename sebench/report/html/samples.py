"""The entries of a page's sample list: one for each sample, with every run's result on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

from sebench.benchmarks.samples import short_name
from sebench.options import Rules
from sebench.report.html.clips import Recording, recordings
from sebench.report.samples.causes import verdicts
from sebench.report.samples.explanation import Explanation, NamedMeasure, explain
from sebench.report.samples.fields import anchors, field_value
from sebench.report.wording import prose
from sebench.run.records import DatasetRow, Run, SampleResult
from sebench.text.annotation import blank_markup

Plot = Literal["pitch", "level"]
Filters = dict[str, str | int]  # of the list, as in the page's address
# Label, what is needed, and the passing range. Each is written once in a page, and numbered.
MeasureKinds = dict[tuple[str, str, float | None, float | None], int]
ListedMeasure = tuple[int, str, bool | None]  # its kind, its value in words, and whether it is met


class ListedResult(Struct, omit_defaults=True):
    cause: str  # the joint's; else "imprecise" if an aspect changed, else "pass"
    target: bool | None
    preservation: bool | None
    reason: str
    diff: list[tuple[bool, str | None, str]]  # whether they agree; expected, unless written as heard; heard
    gates: list[ListedMeasure]
    others: list[ListedMeasure] = []
    kept: dict[str, bool | None] = {}
    kept_reasons: dict[str, str] = {}  # of the aspects that did not pass
    clip: int | None = None
    parts: list[tuple[str, bool | None, str]] = []  # of a compositional row: kind, verdict, reason
    rationales: list[str] = []
    recogniser_notes: list[str] = []
    disagreement: str = ""
    as_heard: str = ""  # where the diff leaves out some of it as annotation
    flips: list[str] = []  # against the first run; see `flip_tag`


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
        """Flips of the joint or Precise come first, then failures that can be heard, other failures, and the rest."""
        causes = {outcome.cause for outcome in self.card.outcomes}
        flips = {tag.partition("-")[2] for outcome in self.card.outcomes for tag in outcome.flips}
        ranks = [flips & {"", "precise"}, causes & {"edit", "words", "both", "imprecise"}, causes - {"pass"}, True]
        return next(rank for rank, applies in enumerate(ranks) if applies)


def listed_samples(
    runs: Sequence[Run],
    rules: Rules,
    fields: Sequence[str],
    flips: Mapping[tuple[int, str], list[str]],
    kinds: MeasureKinds,
) -> list[SampleWithAudio]:
    """The most urgent first, and among equals the tasks take turns. The runs hold the same samples in one order."""
    found, places, seen = list[SampleWithAudio](), [], Counter[tuple[int, str]]()
    for entry, *results in zip(runs[0].dataset, *(run.samples for run in runs), strict=True):
        card = _sample(entry, results, rules, fields, kinds)
        for run, outcome in enumerate(card.outcomes):
            outcome.flips = flips.get((run, results[0].key), [])
        draft = SampleWithAudio(
            card, [recordings(run, result, entry) for run, result in zip(runs, results, strict=True)]
        )
        seen[draft.urgency, card.task] += 1
        places.append((draft.urgency, seen[draft.urgency, card.task], len(found)))
        found.append(draft)
    return [found[index] for *_, index in sorted(places)]


def flip_tag(verdict: str, gained: bool) -> str:
    return ("won" if gained else "lost") + f"-{verdict}" * (verdict != "joint")


def _sample(
    entry: DatasetRow, results: list[SampleResult], rules: Rules, fields: Sequence[str], kinds: MeasureKinds
) -> ListedSample:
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
        [_result(one, kinds) for one in explained],
        plots,
        transcript if transcript != expected or _annotated(transcript) else "",
    )


def _plots(anchor: dict[str, Any]) -> tuple[Plot, ...]:
    if anchor.get("prosody_type") == "stress":
        return "pitch", "level"
    if anchor.get("prosody_type") == "pitch" or "target_emotion" in anchor or "target_style" in anchor:
        return ("pitch",)
    return ("level",) if "subtask" in anchor or anchor.get("prosody_type") == "volume" else ()


def _result(found: Explanation, kinds: MeasureKinds) -> ListedResult:
    sample, own, official = found.sample, verdicts(found.sample, found.rules), found.rules == "official"
    gates = sorted(found.gates(), key=lambda named: named.met is not False)
    gated = {(named.part, named.name) for named in gates}
    reasons = {} if official else sample.kept_reasons or {}
    # An output with no speech fails each aspect for the joint's own reason, which is said once.
    kept = {
        name: verdict
        for name, verdict in (sample.kept or {}).items()
        if not official and (verdict is not False or name in found.side_effects)
    }
    return ListedResult(
        found.cause or ("imprecise" if found.side_effects else "pass"),
        own.target,
        own.preservation,
        found.reason,
        [(one.kind == "equal", None if one.expected == one.heard else one.expected, one.heard) for one in found.diff],
        [_measure(named, found.rules, kinds) for named in gates],
        [
            _measure(named, found.rules, kinds)
            for named in found.named_measures
            if (named.part, named.name) not in gated
        ],
        kept,
        {name: prose(reasons[name]) for name, verdict in kept.items() if not verdict},
        parts=[
            (one.component_type, one.official, prose(one.official_reason))
            if official
            else (one.component_type, one.target, prose(one.reason))
            for one in sample.components
        ],
        rationales=found.rationales,
        recogniser_notes=found.recogniser_notes,
        disagreement=found.disagreement,
        as_heard=heard if _annotated(heard := sample.heard or "") else "",
    )


def _annotated(text: str) -> bool:
    return blank_markup(text) != text


def _measure(named: NamedMeasure, rules: Rules, kinds: MeasureKinds) -> ListedMeasure:
    measure = named.measure
    label = f"{named.part}: " * bool(named.part) + named.name.replace("_", " ")
    label += f" ({measure.rules})" * (measure.rules not in ("both", rules))
    return kinds.setdefault((label, named.needs, measure.low, measure.high), len(kinds)), named.value, named.met
