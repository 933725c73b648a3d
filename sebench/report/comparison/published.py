"""Published results, set beside a run's rates under the official rules."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sebench.benchmarks.samples import TASKS, Task, short_name
from sebench.benchmarks.speecheditbench.published import RELEASE_ROWS, PublishedResult, published_results
from sebench.report.document import Record, Table, TableRow
from sebench.report.samples.fields import field_value
from sebench.report.wording import ALL, NO_VALUE, rate_text, task_list
from sebench.run.records import OFFICIAL_LABEL, VERDICT_NAMES, Rates, Run
from sebench.run.summary import rates

PUBLISHED_LABEL = "published, scored by other judges"


@dataclass(frozen=True)
class PublishedSlice:
    """One slice of the benchmark: the runs that cover it in full, and the figures published for it."""

    task: Task
    subset: str  # empty for the whole task
    language: str  # "both", "en" or "zh"
    ours: dict[str, Rates]  # by run name, under the official rules
    figures: list[PublishedResult]  # best first


def published_slices(runs: Sequence[Run], names: Sequence[str]) -> tuple[list[PublishedSlice], list[str]]:
    """The slices that some run covers in full, and notes that say how to read them and what was left out."""
    found, slices = [], defaultdict[tuple[Task, str, str], list[PublishedResult]](list)
    for result in published_results():
        slices[result.task, result.subset, result.language].append(result)
    for (task, subset, language), figures in slices.items():
        ours = {
            name: own for name, run in zip(names, runs, strict=True) if (own := _rates(run, task, subset, language))
        }
        if ours:
            found.append(
                PublishedSlice(task, subset, language, ours, sorted(figures, key=lambda one: -(one.joint or 0)))
            )
    found.sort(key=lambda part: TASKS.index(part.task))
    notes = [
        f"Published figures were scored by other judges; ours are under {OFFICIAL_LABEL}. "
        "They are a rough guide to each other, and no test is made between them."
    ] * bool(found)
    for name, run in zip(names, runs, strict=True):
        shown = {part.task for part in found if name in part.ours}
        if run.summary.setup.dataset == "custom":
            notes.append(f"No published figure is set beside {name}: its rows are not those of the v1.1 release.")
        elif partial := [task for task in dict.fromkeys(sample.task for sample in run.samples) if task not in shown]:
            notes.append(
                f"No published figure is set beside {name} for {task_list(partial)}: it covers only some rows."
            )
    return found, notes


def published_records(slices: Sequence[PublishedSlice], signatures: dict[str, str]) -> list[Record]:
    records: list[Record] = []
    for part in slices:
        place = {"task": part.task, "subset": part.subset or ALL, "language": part.language}
        for verdict in VERDICT_NAMES:
            for name, own in part.ours.items():
                result = {"verdict": verdict, "rate": getattr(own, verdict).rate, "source": "sebench"}
                records.append(
                    {"run": name, "rules": OFFICIAL_LABEL} | place | result | {"signature": signatures[name]}
                )
            for figure in part.figures:
                if (rate := getattr(figure, verdict)) is not None:
                    result = {"verdict": verdict, "rate": rate, "source": figure.source}
                    records.append({"run": figure.system, "rules": PUBLISHED_LABEL} | place | result)
    return records


def published_table(slices: Sequence[PublishedSlice]) -> Table:
    rows = []
    for part in slices:
        details = [detail for detail in (part.subset, part.language) if detail not in ("", "both")]
        rows.append(TableRow([", ".join([short_name(part.task), *details]), "", "", "", ""], strong=True))
        for name, own in part.ours.items():
            figures = [
                as_published(one.rate) if one.rate is not None else rate_text(one)
                for one in (own.target, own.preservation, own.joint)
            ]
            rows.append(TableRow([name, f"sebench, n = {own.joint.total:,}", *figures], indented=True, strong=True))
        for one in part.figures:
            figures = [as_published(share) for share in (one.target, one.preservation, one.joint)]
            rows.append(TableRow([one.system, one.source.replace("; joint from arXiv", ","), *figures], indented=True))
    title = f"Success (%): ours under {OFFICIAL_LABEL}; the rest {PUBLISHED_LABEL}"
    return Table(title, ["System", "Source", "Target", "Preserv.", "Joint"], rows, text_columns=2)


def as_published(share: float | None) -> str:
    """Two decimals, as the figures were published."""
    return NO_VALUE if share is None else f"{100 * share:.2f}"


def _rates(run: Run, task: Task, subset: str, language: str) -> Rates | None:
    rows = [row for row in run.rows if row[0].task == task]
    chosen = [
        row for row in rows if language in ("both", row[0].language) and subset in ("", field_value(*row, "difficulty"))
    ]
    whole_language = language != "both" and not subset and 2 * len(chosen) == RELEASE_ROWS[task]
    if run.summary.setup.dataset == "custom" or not (len(rows) == RELEASE_ROWS[task] or whole_language):
        return None
    return rates(chosen, "official")
