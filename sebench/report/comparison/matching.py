"""Whether runs can be compared, and on which samples."""

from collections import Counter
from collections.abc import Sequence

from sebench.benchmarks.samples import short_name
from sebench.errors import SebenchError
from sebench.phrases import counted, visible
from sebench.questions.emotion import EMOTION_ROLE
from sebench.questions.ratings import LLM_ROLE
from sebench.run.records import DatasetRow, Run


def comparable(runs: Sequence[Run], common: bool) -> tuple[list[str], list[str]]:
    """A name for each run, all different, and the keys of the samples to compare.

    Refuses runs whose rules or judges differ, and without `common` those whose rows differ.
    """
    names = _distinct_names(runs)
    _check_setups(runs, names)
    return names, _shared_keys(runs, names, common)


def sample_notes(runs: Sequence[Run], names: Sequence[str], shared: int) -> list[str]:
    sizes = [f"{name} has {len(r.samples):,}" for name, r in zip(names, runs, strict=True) if len(r.samples) > shared]
    notes = [f"Compared on the {counted(shared, 'sample')} in common; {', '.join(sizes)}."] if sizes else []
    absent = {name: sum(not s.output_hash for s in run.samples) for name, run in zip(names, runs, strict=True)}
    counts = [f"{name} has {count:,}" for name, count in absent.items() if count]
    return notes + ([f"Missing or unreadable outputs: {', '.join(counts)}."] if counts else [])


def _distinct_names(runs: Sequence[Run]) -> list[str]:
    for names in ([run.info.name for run in runs], [run.folder.name for run in runs]):
        if all(names) and len(set(names)) == len(runs):
            return names
    return [f"{run.info.name} ({number})" for number, run in enumerate(runs, 1)]


def _check_setups(runs: Sequence[Run], names: Sequence[str]) -> None:
    """A judge that only some runs used is no obstacle: the others have no verdict from it to compare."""
    firsts: dict[str, tuple[str, str]] = {}
    differences: dict[tuple[str, str, str], str] = {}
    for name, run in zip(names, runs, strict=True):
        setup = run.summary.setup
        judges = {f"the {role} judge": identity for role, identity in setup.judges.items()}
        if emotion := setup.judges.get(EMOTION_ROLE) or setup.judges.get(LLM_ROLE):
            judges["the judge of emotion"] = emotion  # the built-in judge and a language model have different roles
        if EMOTION_ROLE in setup.judges:
            judges["the built-in judge"] = f"{'with' if 'speaker' in setup.judges else 'without'} the speaker model"
        for what, value in ({"the rules' revision": str(setup.rules_revision)} | judges).items():
            first_name, first = firsts.setdefault(what, (name, value))
            if first != value:
                clause = visible(f"  {what} is {first} in {first_name}, but {value} in {name}")
                differences.setdefault((name, first, value), clause)
    if differences:
        opening = "These runs cannot be compared, as they were not scored alike:"
        raise SebenchError(
            "\n".join([opening, *differences.values(), "Score them again with the same judges and rules."])
        )


def _shared_keys(runs: Sequence[Run], names: Sequence[str], common: bool) -> list[str]:
    """The samples whose row and audio are the same in every run, in the first run's order."""
    base, *others = ({s.key: entry for s, entry in run.rows} for run in runs)
    keys = [key for key, entry in base.items() if all(_same(entry, other.get(key)) for other in others)]
    if keys and (common or all(len(run.samples) == len(keys) for run in runs)):
        return keys
    lines = ["These runs were scored on different samples:"]
    for name, other in zip(names[1:], others, strict=True):
        lines += _described(f"only in {names[0]}", [key for key in base if key not in other])
        lines += _described(f"only in {name}", [key for key in other if key not in base])
        changed = [key for key, entry in base.items() if key in other and not _same(entry, other[key])]
        lines += _described(f"with the same id but another row or source audio in {name}", changed)
    lines.append(f"Add --common to compare the {len(keys):,} that they share." if keys else "They share none.")
    raise SebenchError("\n".join(lines))


def _same(one: DatasetRow, other: DatasetRow | None) -> bool:
    """The clean recording is left aside, since only diagnostics read it."""
    if other is None:
        return False
    return (one.source_hash, one.reference_hash, one.row) == (other.source_hash, other.reference_hash, other.row)


def _described(where: str, keys: list[str]) -> list[str]:
    if not keys:
        return []
    tasks = ", ".join(f"{short_name(t)} {n:,}" for t, n in Counter(key.partition("/")[0] for key in keys).items())
    return [visible(f"  {counted(len(keys), 'sample')} {where} ({tasks}), such as {keys[0].partition('/')[2]}")]
