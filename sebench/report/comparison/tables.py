"""The report of a comparison: its tables, its finding, and the samples that flipped."""

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.text import Text

from sebench.benchmarks.samples import short_name
from sebench.phrases import counted, listed, visible
from sebench.report.comparison.differences import Comparison, Flip, TaskDifferences, difference_records
from sebench.report.comparison.published import published_records, published_table
from sebench.report.document import Record, Report, Table, TableRow
from sebench.report.formats.terminal import Paragraph, notes_list, signature_lines, titled_table
from sebench.report.samples.causes import RULES_LABELS
from sebench.report.wording import NO_VALUE, measure_label, measure_text, p_text, percent, points
from sebench.run.means import MEANS
from sebench.run.records import VerdictName
from sebench.stats import ALPHA, Difference, MeanDifference, PairedTest

_MEAN = "the mean over tasks"


def report_comparison(comparison: Comparison, flips: int = 3) -> Report:
    """`flips` is how many samples the terminal lists in each direction."""
    findings = [finding(comparison, name) for name in comparison.names[1:]]
    differences = difference_records(comparison)
    published = published_records(comparison.published, comparison.signatures)
    return Report(
        signatures=comparison.signatures,
        judges={role: judge for run in comparison.runs for role, judge in run.summary.setup.judges.items()},
        tables=comparison_tables(comparison),
        notes=[note for note in (*findings, method_note(comparison), *comparison.notes) if note],
        records=differences + published,
        data={
            "base": comparison.names[0],
            "rules": RULES_LABELS[comparison.rules],
            "signatures": comparison.signatures,
            "samples": len(comparison.keys),
            "differences": differences,
            "flips": [_flip_record(flip) for flip in comparison.flips],
            "precise_flips": [_flip_record(flip) for flip in comparison.precise_flips],
            "published": published,
            "notes": comparison.notes,
        },
        terminal=_terminal(comparison, flips),
        subject=comparison,
    )


def comparison_tables(comparison: Comparison) -> list[Table]:
    tables = [table for name in comparison.names[1:] for table in run_tables(comparison, name)]
    return tables + ([published_table(comparison.published)] if comparison.published else [])


def run_tables(comparison: Comparison, name: str) -> list[Table]:
    """One run against the base: the joint, the two verdicts behind it, Precise and its aspects, and the means."""
    rows = [row for row in comparison.rows if row.name == name]
    runs = f"of {comparison.names[0]} (A) and {name} (B)"
    setting = f"(%) {runs}, under {RULES_LABELS[comparison.rules]}"
    joint = [_row(row, _all_figures(row.differences.get("joint"))) for row in rows]
    halves = [_row(row, _half_cells(row, "target") + _half_cells(row, "preservation")) for row in rows]
    precise = [_row(row, _all_figures(row.differences.get("precise"))) for row in rows]
    for number, (aspect, found) in enumerate(comparison.kept[name].items()):
        precise.append(TableRow([f"{aspect} kept", *_all_figures(found)], ruled=not number))
    means = [TableRow(_mean_cells(measure, found)) for measure, found in comparison.means[name].items()]
    columns = ["n", "A", "B", "B - A", "95% CI", "adj. p "]
    half = ["B", "B - A", "adj. p "]
    tables = [
        Table(f"Joint success {setting}", ["Task", *columns, "Won", "Lost"], joint),
        Table(f"Target and preservation {setting}", ["Task", "Target\nA", *half, "Preserv.\nA", *half], halves),
    ]
    if comparison.kept[name] or any("precise" in row.differences for row in rows):
        tables.append(Table(f"Precise success {setting}", ["Task", *columns, "Won", "Lost"], precise))
    return tables + ([Table(f"Means {runs}, over all the tasks above", ["Measure", *columns], means)] if means else [])


def finding(comparison: Comparison, name: str) -> str:
    """The answer to "is it really better?": a sentence on the joint, and one on whatever else differs."""
    base, joints = comparison.names[0], _by_task(comparison, name, "joint")
    leads = {f"Precise ({label})": _lead(found) for label, found in _by_task(comparison, name, "precise").items()}
    if (overall := f"Precise ({_MEAN})") in leads and leads[overall]:  # then only a task that goes against it is news
        leads = {"Precise": leads[overall]} | {label: lead for label, lead in leads.items() if lead == -leads[overall]}
    leads |= {f"{aspect} kept": _lead(found) for aspect, found in comparison.kept[name].items()}
    for measure, found in comparison.means[name].items():
        label = MEANS[measure].label
        leads[label if label.split()[0].isupper() else label.lower()] = _lead(found, MEANS[measure].higher_is_better)
    rest = f" Beyond the joint, {name} is significantly {claims}." if (claims := _claims(leads)) else ""
    if not joints:
        return f"No sample has a joint verdict in both {name} and {base}.{rest}"
    if not any(found.gained or found.lost for found in joints.values()):
        opening = "A tie on the joint" if rest else "No difference in the joint"
        return f"{opening}: {name} and {base} have the same verdict on every sample compared.{rest}"
    if claims := _claims({label: _lead(found) for label, found in joints.items()}):
        return f"Against {base}, the joint success of {name} is significantly {claims}.{rest}"
    widest = max(joints.values(), key=lambda found: found.pairs)
    basis = f"{counted(widest.pairs, 'sample')} from {counted(widest.sources, 'source')}"
    return f"On {basis}, no difference in joint success between {name} and {base} is significant.{rest}"


def method_note(comparison: Comparison) -> str:
    tests = sum(len(row.differences) for row in comparison.rows) + sum(map(len, comparison.kept.values()))
    if not tests:
        return ""
    means = sum(map(len, comparison.means.values()))
    of_means = f" For means it is from a paired t-test over sources, adjusted apart for {counted(means, 'test')}."
    return (
        f"p is from a paired sign-flip test over sources, adjusted for {counted(tests, 'test')} (weighted Holm)."
        f"{of_means if means else ''} * marks {ALPHA} or less. Intervals are not adjusted. "
        "Won and Lost count what only B, or only A, passes."
    )


def _by_task(comparison: Comparison, name: str, verdict: str) -> dict[str, Difference]:
    rows = (row for row in comparison.rows if row.name == name and verdict in row.differences)
    return {short_name(row.task) if row.task else _MEAN: row.differences[verdict] for row in rows}


def _lead(found: PairedTest, higher_is_better: bool = True) -> int:
    """1 if B is significantly better, -1 if worse, else 0."""
    return found.significant * (1 if (found.difference > 0) == higher_is_better else -1)


def _claims(leads: dict[str, int]) -> str:
    ways = {word: [label for label in leads if leads[label] == way] for word, way in (("better", 1), ("worse", -1))}
    return ", and ".join(f"{word} on {listed(labels)}" for word, labels in ways.items() if labels)


def _row(row: TaskDifferences, figures: list[str]) -> TableRow:
    label = short_name(row.task) if row.task else f"mean of {len(row.tasks)}"
    return TableRow([label, *figures], ruled=row.task is None)


def _all_figures(found: Difference | None) -> list[str]:
    if found is None:
        return ["0", *[NO_VALUE] * 3, "unscored", "", "", ""]
    *rates, p = _figures(found)
    interval = " to ".join(map(points, found.interval))
    return [f"{found.pairs:,}", *rates, interval, p, f"{found.gained:,}", f"{found.lost:,}"]


def _half_cells(row: TaskDifferences, verdict: VerdictName) -> list[str]:
    found = row.differences.get(verdict)
    return _figures(found) if found else [*[NO_VALUE] * 3, ""]


def _figures(found: Difference) -> list[str]:
    return [percent(found.base_rate), percent(found.rate), points(found.difference), _p_cell(found)]


def _mean_cells(measure: str, found: MeanDifference) -> list[str]:
    change, *ends = (measure_text(measure, value, signed=True) for value in (found.difference, *(found.interval or ())))
    means = (measure_text(measure, value) for value in (found.base_mean, found.mean))
    return [measure_label(measure), f"{found.pairs:,}", *means, change, " to ".join(ends), _p_cell(found)]


def _p_cell(found: PairedTest) -> str:
    return p_text(found.p_adjusted) + ("*" if found.significant else " ")


def _terminal(comparison: Comparison, flips: int) -> RenderableType:
    parts: list[RenderableType] = []
    for name in comparison.names[1:]:
        parts += [part for table in run_tables(comparison, name) for part in (titled_table(table), "")]
        for listing, verdict in ((comparison.flips, ""), (comparison.precise_flips, " on Precise alone")):
            for gained in (False, True):
                own = [flip for flip in listing if flip.name == name and flip.gained == gained]
                parts += _flips(own, verdict, flips) if own and flips else []
    if comparison.published:
        parts += [titled_table(published_table(comparison.published)), ""]
    findings = [Paragraph(Text(visible(finding(comparison, name)), "bold")) for name in comparison.names[1:]]
    notes = notes_list([method_note(comparison), *comparison.notes])
    return Stack(*parts, *findings, *[""] * bool(findings), notes, signature_lines(comparison.signatures))


def _flips(flips: list[Flip], verdict: str, limit: int) -> list[RenderableType]:
    gained, name = flips[0].gained, flips[0].name
    shown = flips if limit >= len(flips) else [flips[index * len(flips) // limit] for index in range(limit)]
    title = f"{name} {'won' if gained else 'lost'} {counted(len(flips), 'sample')}{verdict}"
    more = f"; showing {len(shown)} (--flips N lists more)" if len(shown) < len(flips) else ""
    parts: list[RenderableType] = [Text.assemble((visible(title), "bold"), (more, "dim"))]
    for flip in shown:
        mark = ("+ ", "green") if gained else ("- ", "red")
        label = f"{short_name(flip.after.task)}/{visible(flip.after.sample_id)}"
        why = ("In A: " if gained else "") + visible(flip.reason)
        parts += [Text.assemble(mark, label, no_wrap=True, overflow="ignore"), Paragraph(Text(why, "dim"), "    ")]
    return [*parts, ""]


def _flip_record(flip: Flip) -> Record:
    sample = {"task": flip.after.task, "sample_id": flip.after.sample_id}
    return {"run": flip.name} | sample | {"gained": flip.gained, "reason": flip.reason}
