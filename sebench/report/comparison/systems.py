"""One table of several runs: a row for each system, and a column for each task or measure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from msgspec import UNSET

from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import TASKS, Task, short_name
from sebench.errors import SebenchError
from sebench.options import Names, Rules
from sebench.phrases import counted, listed
from sebench.questions.emotion import EMOTION_ROLE
from sebench.report.comparison.matching import comparable, sample_notes
from sebench.report.comparison.published import PUBLISHED_LABEL, as_published, published_slices
from sebench.report.document import Record, Report, Table, TableRow
from sebench.report.formats.terminal import plain_report
from sebench.report.samples.causes import RULES_LABELS, checked_rules, unjudged_keys
from sebench.report.samples.fields import split_names, with_rows
from sebench.report.tables.notes import (
    builtin_note,
    each_once,
    precise_note,
    substitutes_note,
    transcripts_note,
)
from sebench.report.tables.report import mean_columns, rate_columns
from sebench.report.wording import (
    AT_MOST,
    LANGUAGE_NAMES,
    NO_VALUE,
    heading,
    is_ceiling,
    mean_text,
    measure_label,
    percent,
    rate_text,
    task_list,
)
from sebench.run.means import DECIMALS, MEANS, means
from sebench.run.records import VERDICT_NAMES, Rate, Rates, Run, ScoredRow
from sebench.run.summary import rates

_RATE_LABELS = {name: name.capitalize() for name in (*VERDICT_NAMES, "precise")}
_RATE_LABELS |= {aspect: f"{aspect.capitalize()} kept" for aspect in ASPECTS}
_FOR_ONE_TASK = (
    "joint",
    "precise",
    "word_error",
    "voice_similarity",
    "pace_drift",
    "pitch_drift",
    "change_outside_edit",
)
_SHORTER = {"Paralinguistic": "Para.", "Compositional": "Comp.", "Preservation": "Preserv."}


@dataclass(frozen=True)
class Systems:
    runs: list[Run]  # each cut down to the samples that are compared
    rules: Rules
    rates: list[dict[Task, Rates]]  # for each run
    judged: dict[Task, tuple[int, int]]  # how many of its samples count, and of how many, under the built-in judge

    @property
    def tasks(self) -> list[Task]:
        return list(self.rates[0])

    @property
    def averaged(self) -> list[Task]:
        """The tasks in a mean of rates: those with a full joint rate in every run, if there are any."""
        whole = [task for task in self.tasks if task not in self.judged]
        return [task for task in whole if all(own[task].joint.rate is not None for own in self.rates)] or self.tasks


@dataclass(frozen=True)
class _Column:
    heading: str
    measure: str
    task: Task | None = None  # None for all the tasks

    @property
    def key(self) -> str:
        name = f"{self.measure}_kept" if self.measure in ASPECTS else self.measure
        return f"{self.task}_{name}" if self.task else name


@dataclass(frozen=True)
class _Cell:
    text: str
    record: Record
    merit: tuple[float, float] | None = None  # the least and the most that it can be, with higher always better


def systems_report(
    runs: Sequence[Run],
    measures: Names = None,
    rules: Rules | None = None,
    common: bool = False,
    published: bool = False,
) -> Report:
    if published and rules == "corrected":
        raise SebenchError("Published figures are under the official rules, so --published takes no --rules corrected.")
    rules = checked_rules(rules or ("official" if published else runs[0].info.rules))
    names, keys = comparable(runs, common)
    systems = _systems(runs, set(keys), rules)
    columns = _columns(systems, _measure_names(measures, rules))
    cells = [[_cell(systems, number, column) for column in columns] for number in range(len(runs))]
    best = [_best([own[number] for own in cells]) for number in range(len(columns))]
    signatures = {name: run.summary.signature for name, run in zip(names, runs, strict=True)}
    rows, records = [], list[Record]()
    for number, (name, own) in enumerate(zip(names, cells, strict=True)):
        won = [place for place, winners in enumerate(best) if number in winners]
        rows.append(TableRow([name, *(cell.text for cell in own)], best=tuple(place + 1 for place in won)))
        figures = {key: value for cell in own for key, value in cell.record.items()}
        ending = {"best": " ".join(columns[place].key for place in won), "signature": signatures[name]}
        records.append({"run": name, "rules": RULES_LABELS[rules]} | figures | ending)
    notes = _notes(systems, names, columns, cells) + sample_notes(runs, names, len(keys))
    if published:
        notes += _add_published(systems, names, columns, rows, records)
    table = Table(_title(systems, columns), ["System", *(c.heading for c in columns)], rows, may_split=True)
    return Report(
        signatures=signatures,
        judges={role: judge for run in runs for role, judge in run.summary.setup.judges.items()},
        tables=[table],
        notes=notes,
        records=records,
        data={"rules": RULES_LABELS[rules], "samples": len(keys), "systems": records, "notes": notes},
        terminal=plain_report([table], notes, signatures),
        subject=systems,
    )


def _systems(runs: Sequence[Run], keys: set[str], rules: Rules) -> Systems:
    runs = [with_rows(run, [row for row in run.rows if row[0].key in keys]) for run in runs]
    builtin = [run for run in runs if EMOTION_ROLE in run.summary.setup.judges]
    unjudged = {key for run in builtin for key in unjudged_keys(run, rules)}
    found, judged = [dict[Task, Rates]() for _ in runs], {}
    for run, own in zip(runs, found, strict=True):
        for task in TASKS:
            rows = _task_rows(run, task)
            if 0 < len(some := [row for row in rows if row[0].key not in unjudged]) < len(rows):
                judged[task], rows = (len(some), len(rows)), some
            if rows:
                own[task] = rates(rows, rules)
    return Systems(runs, rules, found, judged)


def _task_rows(run: Run, task: Task | None) -> list[ScoredRow]:
    return [row for row in run.rows if task in (None, row[0].task)]


def _measure_names(measures: Names, rules: Rules) -> list[str]:
    names = list(dict.fromkeys(split_names(measures)))
    if unknown := [name for name in names if name not in _RATE_LABELS and name not in MEANS]:
        raise SebenchError(f"Unknown measure {unknown[0]!r}. Choose from {', '.join([*_RATE_LABELS, *MEANS])}.")
    if rules == "official" and (ours := [name for name in names if name == "precise" or name in ASPECTS]):
        raise SebenchError(
            f"The official rules have no verdict on {ours[0]!r}. Choose --rules corrected, or another measure."
        )
    return names


def _columns(systems: Systems, measures: list[str]) -> list[_Column]:
    """Several measures, or one task, give a column for each measure. Otherwise each task has one."""
    precise = ["precise"] if systems.rules == "corrected" else []
    if len(systems.tasks) == 1 and not measures:
        measured = {"joint", *precise}.union(
            *(means(run.rows) for run in systems.runs if run.samples[0].kept is not UNSET)
        )
        measures = [name for name in _FOR_ONE_TASK if name in measured]
    if len(systems.tasks) == 1 or len(measures) > 1:
        return [_Column(_heading(_label(name)), name) for name in measures]
    [measure] = measures or ["joint"]
    columns = [_Column(_heading(short_name(task).capitalize()), measure, task) for task in systems.tasks]
    columns.append(_Column("All" if measure in MEANS else "Mean", measure))
    return columns + ([] if measures else [_Column("Mean\nPrecise", name) for name in precise])


def _label(measure: str) -> str:
    return measure_label(measure) if measure in MEANS else _RATE_LABELS[measure]


def _heading(label: str) -> str:
    return heading(_SHORTER.get(label, label))


def _cell(systems: Systems, number: int, column: _Column) -> _Cell:
    name, run = column.measure, systems.runs[number]
    if name in MEANS:
        mean = None if run.samples[0].kept is UNSET else means(_task_rows(run, column.task)).get(name)
        merit = None if mean is None else mean.value if MEANS[name].higher_is_better else -mean.value
        return _Cell(mean_text(name, mean), mean_columns(column.key, mean), None if merit is None else (merit, merit))
    tasks = [systems.rates[number][task] for task in ([column.task] if column.task else systems.averaged)]
    found = [(own.kept or {}).get(name) if name in ASPECTS else getattr(own, name) for own in tasks]
    if not (rate := _mean_rate([one for one in found if one and one.total])) or not rate.bounds:
        return _Cell(NO_VALUE, rate_columns(column.key, None))
    ceiling = name == "precise" and rate.unscored and any(map(is_ceiling, tasks))
    text = AT_MOST + percent(rate.bounds[1]) if ceiling else rate_text(rate)
    return _Cell(text, rate_columns(column.key, rate), rate.bounds)


def _mean_rate(rates: list[Rate]) -> Rate | None:
    """Each weighs the same. It has no interval, and its counts are the sums."""
    if len(rates) < 2:
        return rates[0] if rates else None
    passed, total, unscored = (sum(getattr(one, part) for one in rates) for part in ("passed", "total", "unscored"))
    low, high = (round(fmean(one.bounds[end] for one in rates if one.bounds), DECIMALS) for end in (0, 1))
    return Rate(passed, total, unscored, None if unscored else low, (low, high), None)


def _best(cells: list[_Cell]) -> list[int]:
    """The runs that surely have the best figure, with those that are shown as the same."""
    merits = [(cell.merit, cell.text.partition("±")[0]) for cell in cells if cell.merit]
    if len(merits) < 2:
        return []
    (least, most), text = max(merits)
    if least < most or any(merit[1] > least for merit, _ in merits):
        return []
    return [number for number, cell in enumerate(cells) if cell.text.partition("±")[0] == text]


def _title(systems: Systems, columns: list[_Column]) -> str:
    samples = systems.runs[0].samples
    languages = {sample.language for sample in samples}
    scope = counted(len(samples), f"{LANGUAGE_NAMES[languages.pop()]} sample" if len(languages) == 1 else "sample")
    if columns[0].task:
        measure = columns[0].measure
        subject = _label(measure) if measure in MEANS else f"{_label(measure)} (%)"
        return f"{subject} by task, on {scope} under {RULES_LABELS[systems.rules]}"
    return f"Success (%) and means on {scope} of {task_list(systems.tasks)}, under {RULES_LABELS[systems.rules]}"


def _notes(systems: Systems, names: list[str], columns: list[_Column], cells: list[list[_Cell]]) -> list[str]:
    measures = {column.measure for column in columns}
    notes = ["The best of each column is in bold, whether or not its lead is significant."] * (len(cells) > 1)
    notes += ["Precise: joint, with no change of voice, pace, pitch or sound but what was asked."] * (
        "precise" in measures
    )
    notes += ["Means are pooled over samples, with their 95% intervals."] * any(name in MEANS for name in measures)
    if len(systems.tasks) > 1 and measures - MEANS.keys():
        notes.append(f"A mean of rates gives equal weight to {task_list(systems.averaged)}.")
    if any("–" in cell.text[1:] for own in cells for cell in own):
        notes.append("A range runs from all unscored samples failing to all passing.")
    if measures - set(VERDICT_NAMES):
        notes += each_once(
            [(name, [*filter(None, [precise_note(run)])]) for name, run in zip(names, systems.runs, strict=True)]
        )
    notes += [*map(builtin_note, systems.runs), transcripts_note(systems.runs[0]), substitutes_note(*systems.runs)]
    counts = [f"{some:,} of {total:,} in {short_name(task)}" for task, (some, total) in systems.judged.items()]
    notes += [f"Rates are among the samples that were judged: {listed(counts)}."] if counts else []
    return [note for note in dict.fromkeys(notes) if note]


def _add_published(
    systems: Systems, names: list[str], columns: list[_Column], rows: list[TableRow], records: list[Record]
) -> list[str]:
    """A row for each system that has a published figure on just the samples of some column. Returns the notes."""
    slices, notes = published_slices(systems.runs[:1], ["these runs" if len(names) > 1 else names[0]])
    shares, sources = defaultdict[str, dict[str, float]](dict), defaultdict[str, dict[str, None]](dict)
    for column in columns:
        task = column.task or (systems.tasks[0] if len(systems.tasks) == 1 else None)
        languages = {sample.language for sample, _ in _task_rows(systems.runs[0], task)}
        place = task, "", languages.pop() if len(languages) == 1 else "both"
        for one in (one for part in slices if (part.task, part.subset, part.language) == place for one in part.figures):
            if task not in systems.judged and (share := getattr(one, column.measure, None)) is not None:
                shares[one.system][column.key] = share
                sources[one.system] |= dict.fromkeys(one.source.split("; joint from "))
    for number, (system, own) in enumerate(shares.items()):
        rows.append(
            TableRow([f"{system}†", *(as_published(own.get(column.key)) for column in columns)], ruled=not number)
        )
        records.append({"run": system, "rules": PUBLISHED_LABEL} | own | {"source": ", ".join(sources[system])})
    if not shares:
        return notes[bool(slices) :] or ["No published figure covers just these samples and measures."]
    cited = listed(sorted({source for own in sources.values() for source in own}))
    return [f"† From {cited}. Other judges scored them, so they are a rough guide and never in bold.", *notes[1:]]
