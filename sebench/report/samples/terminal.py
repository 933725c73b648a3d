"""What `show` prints for a sample."""

from msgspec import UNSET
from rich.cells import cell_len
from rich.console import Group as Stack
from rich.console import RenderableType
from rich.text import Text

from sebench.benchmarks.samples import short_name
from sebench.phrases import listed, visible
from sebench.report.formats.terminal import Paragraph
from sebench.report.samples.causes import CAUSE_LABELS, other_rules, passed, verdicts
from sebench.report.samples.explanation import Explanation, NamedMeasure
from sebench.report.wording import prose
from sebench.run.records import VERDICT_NAMES, SampleFiles

_LABEL_WIDTH = 16
_MARKS = {True: ("✓", "green"), False: ("✗", "red"), None: ("?", "yellow")}

Field = tuple[str, Text]


def sample_text(one: Explanation, in_full: bool = True, files: SampleFiles | None = None) -> RenderableType:
    """Without `in_full`, only the measures that failed. Print it with `crop=False`."""
    fields = [Paragraph(text, _label(label)) for label, text in _fields(one, in_full)]
    paths = {"Source": files.source, "Reference": files.reference, "Output": files.output} if files else {}
    whole = [_unbroken((_label(label), "dim"), visible(path)) for label, path in paths.items() if path]
    return Stack(*_heading(one), *fields, *whole)


def _diff_text(one: Explanation) -> Text:
    """In the marks of `git diff --word-diff`, so that it reads without colour too."""
    pieces = []
    for piece in one.diff:
        if piece.kind == "equal":
            pieces.append(Text(visible(piece.heard or piece.expected)))
            continue
        lost = f"[-{visible(piece.expected)}-]" if piece.expected else ""
        added = f"{{+{visible(piece.heard)}+}}" if piece.heard else ""
        pieces.append(Text.assemble((lost, "red"), (added, "green")))
    return Text(" " if one.sample.language == "en" else "").join(piece for piece in pieces if piece)


def _heading(one: Explanation) -> list[RenderableType]:
    sample = one.sample
    mark, colour = _MARKS[passed(sample, one.rules)]
    title = _unbroken((f"{mark} ", f"bold {colour}"), (visible(sample.sample_id), "bold"))
    labels = [CAUSE_LABELS[one.cause]] if one.cause else []
    labels += [f"{listed(one.side_effects)} changed"] if one.side_effects else []
    outcome = Text.assemble(
        f"{short_name(sample.task)} · {sample.language} · ", ("; ".join(labels) or "passed", colour)
    )
    return [title, Paragraph(outcome, "  ")]


def _fields(one: Explanation, in_full: bool) -> list[Field]:
    fields = [("Instruction", Text(visible(one.instruction))), *_words(one, in_full)]
    fields += [("Recogniser", Text(visible(note), "dim")) for note in one.recogniser_notes]
    if in_full:
        fields.append(("Verdicts", _verdicts(one)))
    if in_full or one.cause or not one.side_effects:
        fields.append(("Why", Text(visible(one.reason))))
    fields += [(aspect.capitalize(), Text(visible(why))) for aspect, why in _aspect_reasons(one, in_full).items()]
    fields += [("Judge", Text(visible(rationale), "italic")) for rationale in one.rationales]
    measures = [
        m for m in one.named_measures if (m.name, m.measure.value) != ("transcript_predicted", one.sample.heard)
    ]
    others = [named for named in measures if named.measure.rules == other_rules(one.rules)]
    gates = one.gates()
    if in_full:
        listed_elsewhere = {(named.part, named.name) for named in (*gates, *others)}
        gates += [named for named in measures if (named.part, named.name) not in listed_elsewhere]
    else:
        gates = [named for named in gates if named.met is False] or gates
    fields += _measure_lines("Measures", gates)
    if one.disagreement:
        fields.append(("Rules differ", Text(visible(one.disagreement))))
    if in_full or one.disagreement:
        heading = "" if one.disagreement else other_rules(one.rules).capitalize()
        fields += _measure_lines(heading, sorted((m for m in others if in_full or m.needs), key=lambda m: not m.needs))
    return [(label, text) for label, text in fields if text]


def _aspect_reasons(one: Explanation, in_full: bool) -> dict[str, str]:
    """Those that changed, and in full also those with no verdict."""
    kept, reasons = one.sample.kept or {}, one.sample.kept_reasons or {}
    unscored = {aspect: prose(reasons[aspect]) for aspect, verdict in kept.items() if verdict is None}
    return one.side_effects | (unscored if in_full and one.rules == "corrected" else {})


def _words(one: Explanation, in_full: bool) -> list[Field]:
    expected = ("Expected", Text(visible(one.expected)))
    if one.sample.heard is None:
        return [expected]
    heard = ("Heard", Text(visible(one.sample.heard)) if one.sample.heard else Text("(nothing)", "dim"))
    if all(piece.kind == "equal" for piece in one.diff):
        return [expected, heard] if in_full else [("Heard", Text.assemble(heard[1], (" (as expected)", "dim")))]
    if not one.sample.heard:
        return [expected, heard]
    return [*([expected, heard] if in_full else []), ("Words", _diff_text(one))]


def _verdicts(one: Explanation) -> Text:
    own = verdicts(one.sample, one.rules)
    named: list[tuple[str, bool | None]] = [(name, getattr(own, name)) for name in VERDICT_NAMES]
    parts = [(p.component_type, p.official if one.rules == "official" else p.target) for p in one.sample.components]
    kept = list((one.sample.kept or {}).items()) if one.rules == "corrected" else []
    if one.rules == "corrected" and one.sample.precise is not UNSET:
        named.append(("precise", one.sample.precise))
    lines = (
        Text("  ").join(Text.assemble(_MARKS[value], f" {visible(name)}") for name, value in row)
        for row in (named, parts, kept)
    )
    return Text("\n").join(line for line in lines if line)


def _measure_lines(label: str, named_measures: list[NamedMeasure]) -> list[Field]:
    names = [visible(f"{named.part} {named.name}".strip()) for named in named_measures]
    width = max(map(cell_len, names), default=0)
    fields: list[Field] = []
    for name, named in zip(names, named_measures, strict=True):
        mark = _MARKS[named.met] if named.needs else ("·", "dim")
        line = Text.assemble(mark, f" {name:<{width}}  ", (visible(named.value), "bold" if named.needs else ""))
        fields.append(("" if fields else label, line.append(f"  needs {named.needs}" if named.needs else "", "dim")))
    return fields


def _label(label: str) -> str:
    return f"  {label}".ljust(_LABEL_WIDTH)


def _unbroken(*parts: str | tuple[str, str]) -> Text:
    """An id or a path stays on one line, to be copied."""
    return Text.assemble(*parts, no_wrap=True, overflow="ignore")
