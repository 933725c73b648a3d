"""The contents of a run folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from sebench.benchmarks.samples import Task
from sebench.options import Rules
from sebench.questions.question import AudioId, Language, Measure

FORMAT = 2
OFFICIAL_LABEL = "official rules, substitute judges"

Status = Literal["scored", "unscored", "missing", "unreadable"]
VerdictName = Literal["target", "preservation", "joint"]
VERDICT_NAMES: tuple[VerdictName, ...] = ("target", "preservation", "joint")


class OfficialResult(Struct, frozen=True):
    target: bool | None
    preservation: bool | None
    joint: bool | None


class ComponentResult(Struct, frozen=True):
    component_type: str
    target: bool | None
    official: bool | None
    reason: str
    official_reason: str
    measures: dict[str, Measure]


class SampleResult(Struct, frozen=True, omit_defaults=True):
    """One line of `samples.jsonl`."""

    sample_id: str
    task: Task
    language: Language
    status: Status
    target: bool | None
    preservation: bool | None
    joint: bool | None
    official: OfficialResult
    output_hash: AudioId | None
    heard: str | None
    reason: str
    official_reason: str
    measures: dict[str, Measure]
    official_unscored: tuple[VerdictName, ...] = ()  # null for want of a judge; other official nulls leave the total
    components: tuple[ComponentResult, ...] = ()
    # Format 1 did not measure these, so there they are UNSET, which is false as a condition.
    precise: bool | UnsetType | None = UNSET  # joint, and every value in `kept`
    kept: dict[str, bool | None] | UnsetType = UNSET  # for each aspect that the row does not ask to change
    kept_reasons: dict[str, str] | UnsetType = UNSET
    reward: float | UnsetType | None = UNSET  # None while any verdict lacks its judge

    @property
    def key(self) -> str:
        return f"{self.task}/{self.sample_id}"


class DatasetRow(Struct, frozen=True, omit_defaults=True):
    """One line of `dataset.jsonl`, in the order of `samples.jsonl`."""

    row: dict[str, Any]
    source_hash: AudioId
    reference_hash: AudioId | None = None
    clean_hash: AudioId | None = None


ScoredRow = tuple[SampleResult, DatasetRow]


class Rate(Struct, frozen=True):
    passed: int
    total: int
    unscored: int
    rate: float | None
    bounds: tuple[float, float] | None  # null when the total is 0
    interval: tuple[float, float] | None


class Mean(Struct, frozen=True):
    value: float
    count: int  # of the samples that have the measure
    interval: tuple[float, float] | None  # 95%; null for a single source


class Rates(Struct, frozen=True):
    target: Rate
    preservation: Rate
    joint: Rate
    component: Rate | None = None  # pooled over the components of compositional rows
    # UNSET in format 1, and under the official rules.
    precise: Rate | UnsetType = UNSET
    kept: dict[str, Rate] | UnsetType = UNSET  # each among the rows that must keep that aspect
    means: dict[str, Mean] | UnsetType = UNSET  # by the names in `run.means.MEANS`


class TaskRates(Rates, frozen=True):
    languages: dict[Language, Rates] = field(default_factory=dict)


class OfficialRates(Struct, frozen=True):
    label: str
    tasks: dict[Task, TaskRates]


class Setup(Struct, frozen=True):
    """All that moves a score; the signature is its short form."""

    dataset: str  # the dataset card's name when the samples files match its hashes, else "custom"
    rows_hash: str  # of `dataset.jsonl`
    selection: str
    rules_revision: int
    judges: dict[str, str]  # role: "name@digest", the digest covering weights, settings and revision
    diagnostics: bool = False  # they move no score, but add measures


class Summary(Struct, frozen=True):
    format: int
    signature: str
    setup: Setup
    statuses: dict[Status, int]
    not_attempted: dict[Task, list[Language]]
    tasks: dict[Task, TaskRates]
    official: OfficialRates


class SampleFiles(Struct, frozen=True, omit_defaults=True):
    source: str
    output: str | None = None
    reference: str | None = None


class RunInfo(Struct, frozen=True):
    """`run.json`: all that may vary between runs with the same results."""

    name: str
    rules: Rules  # which verdicts lead the table
    profile: str
    outputs: str
    data: str
    started: str
    seconds: float
    jobs: int
    versions: dict[str, str]
    processor: str
    measured: dict[str, int]  # new measurements, by kind
    language_model: dict[str, Any]  # live or replayed, calls, tokens
    differs_from_paper: dict[str, str]  # role: the paper's judge
    notes: list[str]  # what is missing or unscored, and what mends it
    files: dict[str, SampleFiles]  # by "<task>/<sample_id>"
    recordings: dict[str, tuple[str, float]] = {}  # path: its `file_marks` and seconds, to spare a page the decoding
    crashed: list[str] | UnsetType = UNSET  # roles whose judge met a fault of its own
    builtin_judge: bool | UnsetType = UNSET  # it was chosen in place of a language model


@dataclass(frozen=True)
class Run:
    folder: Path
    summary: Summary
    samples: list[SampleResult]
    dataset: list[DatasetRow]
    info: RunInfo

    @property
    def rows(self) -> list[ScoredRow]:
        return list(zip(self.samples, self.dataset, strict=True))
