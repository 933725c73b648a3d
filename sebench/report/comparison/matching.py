"""Whether runs can be compared, and on which samples."""

from collections import Counter
from collections.abc import Sequence

from sebench.benchmarks.samples import short_name
from sebench.errors import SebenchError
from sebench.options import Rules
from sebench.phrases import counted, visible
from sebench.report.samples.causes import verdicts
from sebench.run.records import DatasetRow, Run


def check_setups(runs: Sequence[Run], names: Sequence[str]) -> None:
    """A judge that only some runs used is no obstacle: the others have no verdict from it to compare."""
    firsts: dict[str, tuple[str, str]] = {}
    differences = []
    for name, run in zip(names, runs, strict=True):
        setup = run.summary.setup
        judges = {f"the {role} judge": identity for role, identity in setup.judges.items()}
        for what, value in ({"the rules' revision": str(setup.rules_revision)} | judges).items():
            first_name, first = firsts.setdefault(what, (name, value))
            if first != value:
                differences.append(visible(f"  {what} is {first} in {first_name}, but {value} in {name}"))
    if differences:
        opening = "These runs cannot be compared, as they were not scored alike:"
        raise SebenchError("\n".join([opening, *differences, "Score them again with the same judges and rules."]))


def shared_keys(runs: Sequence[Run], names: Sequence[str], common: bool) -> list[str]:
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


def unjudged_keys(run: Run, rules: Rules) -> set[str]:
    """The samples of each kind of edit whose judge seems never to have answered: some are unscored and none passed.

    Their only verdicts are those of missing or silent outputs, which are no fair sample of the rest.
    """
    kinds = [(sample.task, str(entry.row.get("combo_type"))) for sample, entry in run.rows]
    waiting, answered = set(), set()
    for sample, kind in zip(run.samples, kinds, strict=True):
        unscored = "target" in sample.official_unscored if rules == "official" else sample.target is None
        if unscored or any(part.target is None for part in sample.components):
            waiting.add(kind)
        elif verdicts(sample, rules).target:
            answered.add(kind)
    never = waiting - answered
    return {
        sample.key
        for sample, kind in zip(run.samples, kinds, strict=True)
        if kind in never or any(part.target is None for part in sample.components)
    }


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
