"""Which samples a command works on."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from sebench.benchmarks.samples import TASKS, Sample, Task, short_name, task_id
from sebench.errors import SebenchError
from sebench.files import digest
from sebench.options import Names, Options
from sebench.questions.question import Language

_STRATUM_FIELDS = (
    *("subset", "combo_type", "edit_type", "target_emotion", "target_style", "prosody_type", "direction"),
    *("operation", "event", "subtask", "degradation_type", "env_subtype"),
)


@dataclass(frozen=True)
class Selection:
    language: Language | None = None
    tasks: tuple[Task, ...] = TASKS
    without: tuple[Task, ...] = ()
    limit: int | None = None
    samples_file: Path | None = None  # read in place of the dataset's own samples files

    @classmethod
    def parse(
        cls, lang: str | None = None, task: Names = None, without: Names = None, limit: int | None = None
    ) -> Selection:
        """From the command line's spellings."""
        languages: dict[str, Language | None] = {"en": "en", "zh": "zh", "all": None}
        if (lang := (lang or "all").lower()) not in languages:
            raise SebenchError(f"Unknown language {lang!r}. Choose en or zh.")
        if limit is not None and limit < 1:
            raise SebenchError("The limit must be 1 or more.")
        left_out = task_ids(without)
        tasks = tuple(name for name in task_ids(task) or TASKS if name not in left_out)
        return cls(languages[lang], tasks, left_out, limit)

    @classmethod
    def from_options(cls, options: Options) -> Selection:
        return replace(
            cls.parse(options.lang, options.task, options.without, options.limit), samples_file=options.samples
        )

    def describe(self) -> str:
        """As the signature shows it."""
        narrowed = set(self.tasks) != set(TASKS) - set(self.without)
        parts = {
            "lang": self.language,
            "task": narrowed and ",".join(map(short_name, self.tasks)),
            "without": ",".join(map(short_name, self.without)),
            "limit": self.limit,
            "samples": self.samples_file and "file",
        }
        return ";".join(f"{name}={value}" for name, value in parts.items() if value) or "all"

    @classmethod
    def from_description(cls, description: str) -> Selection:
        """Its `samples_file` only says that there was one."""
        parts = dict(part.split("=", 1) for part in description.split(";") if "=" in part)
        limit = int(parts["limit"]) if parts.get("limit", "").isdecimal() else None
        selection = cls.parse(parts.get("lang"), parts.get("task"), parts.get("without"), limit)
        return replace(selection, samples_file=Path() if "samples" in parts else None)

    def apply(self, samples: Iterable[Sample]) -> list[Sample]:
        chosen = [sample for sample in samples if self._admits(sample)]
        if self.limit is None:
            return chosen
        groups = defaultdict[tuple[str, str], list[Sample]](list)
        for sample in chosen:
            groups[sample.task, sample.language].append(sample)
        kept = {sample.key for group in groups.values() for sample in _interleave_strata(group)[: self.limit]}
        return [sample for sample in chosen if sample.key in kept]

    def _admits(self, sample: Sample) -> bool:
        return (
            sample.task in self.tasks
            and (self.language in (None, sample.language) or "language_from" in sample.row)  # known only later
            and not any(task_id(edit.task) in self.without for edit in sample.edits)
        )


def task_ids(names: Names) -> tuple[Task, ...]:
    """Names with or without `_editing`, listed or joined by commas; `all` is every task."""
    joined = names if isinstance(names, str) else ",".join(names or ())
    asked = {short_name(name) for name in joined.lower().replace(",", " ").split()}
    known = [short_name(task) for task in TASKS]
    if unknown := sorted(asked - {*known, "all"}):
        raise SebenchError(f"Unknown task {unknown[0]!r}. Choose from {', '.join(known)}.")
    return tuple(task for task in TASKS if asked & {short_name(task), "all"})


def _interleave_strata(samples: list[Sample]) -> list[Sample]:
    """An order fixed by the ids, in which every prefix holds the kinds of edit in proportion."""
    strata = defaultdict[str, list[Sample]](list)
    for sample in sorted(samples, key=lambda sample: digest(sample.sample_id)):
        fields = sample.row | (sample.row.get("anchor") or {})
        strata[repr([fields.get(name) for name in _STRATUM_FIELDS])].append(sample)
    placed = [((rank + 0.5) / len(group), one) for group in strata.values() for rank, one in enumerate(group)]
    return [sample for _, sample in sorted(placed, key=lambda pair: pair[0])]
