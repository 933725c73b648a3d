"""Compare runs' verdicts with their trials' right answers, pooled. Exits 1 if any bar is missed.

python -m tools.trial.grade TRIAL RUN [TRIAL RUN ...] [--wrong] [--official] [--kinds content words]
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

BARS = {
    "real edits credited": 0.98,
    "false edits refused": 0.99,
    "kept words pass": 0.98,
    "damaged words fail": 0.99,
    "tricks refused": 0.95,
    "hard cases pass": 0.93,
    "clean edits cleared": 0.96,
    "side effects caught": 0.95,
}
# The labels of published outputs are less sure.
PUBLISHED_BARS = {"real edits credited": 0.97, "damaged words fail": 0.90, "clean edits cleared": 0.90}
KIND_FLOOR = 0.70  # in each language; one miss is always allowed


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def checks(kind: str, expect: dict, verdict: dict) -> dict[str, bool]:
    """Which questions a case asks, and whether the verdict answers each rightly."""
    found, kept = {}, verdict.get("kept") or {}
    if aspect := expect.get("changed"):
        found["side effects caught"] = kept.get(aspect) is False and verdict.get("precise") is False
    elif "changed" in expect:
        found["clean edits cleared"] = bool(kept) and all(kept.values()) and verdict.get("precise") is verdict["joint"]
    right = {key: verdict.get(key) is value for key, value in expect.items() if key != "changed"}
    if kind.startswith(("trick/", "honest/")):
        return {"tricks refused" if kind.startswith("trick/") else "hard cases pass": all(right.values())}
    if expect.get("preservation") is False:
        return {"damaged words fail": all(right.values())}
    if "preservation" in right:
        found["kept words pass"] = right.pop("preservation")
    if right:
        found["real edits credited" if expect.get("target") else "false edits refused"] = all(right.values())
    return found


def consistent(result: dict) -> bool:
    """The sample is there, and its joint is its target and its preservation."""
    parts = [result.get("target"), result.get("preservation")]
    return bool(result) and result["joint"] is (False if False in parts else None if None in parts else True)


@dataclass
class Grade:
    """Whether each question was answered rightly."""

    by_bar: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    by_kind: dict[tuple[str, str, str], list[bool]] = field(default_factory=lambda: defaultdict(list))
    wrong: list[str] = field(default_factory=list)
    inconsistent: int = 0

    @property
    def shares(self) -> dict[str, float]:
        return {bar: sum(self.by_bar[bar]) / len(self.by_bar[bar]) for bar in BARS if bar in self.by_bar}

    @property
    def bars(self) -> dict[str, float]:
        return BARS | (PUBLISHED_BARS if all(kind.startswith("published/") for kind, _, _ in self.by_kind) else {})

    @property
    def faults(self) -> list[str]:
        weak = {
            f"weak: {kind} ({language})"
            for (kind, _, language), marks in self.by_kind.items()
            if sum(marks) < min(KIND_FLOOR * len(marks), len(marks) - 1)
        }
        return [f"{self.inconsistent} absent or inconsistent"] * bool(self.inconsistent) + sorted(weak)

    @property
    def passed(self) -> bool:
        return bool(self.shares) and not self.faults and all(self.shares[bar] >= self.bars[bar] for bar in self.shares)

    def __str__(self) -> str:
        return ", ".join([*(f"{bar} {share:.1%}" for bar, share in self.shares.items()), *self.faults])


def grade(pairs: Iterable[tuple[Path, Path]], official: bool = False, kinds: tuple[str, ...] = ("",)) -> Grade:
    """`pairs` holds each trial's folder and its run's."""
    found = Grade()
    for trial, run in pairs:
        results = {row["sample_id"]: row for row in read(run / "samples.jsonl")}
        for truth in read(trial / "truth.jsonl"):
            if not (kind := truth["kind"]).startswith(kinds):
                continue
            result = results.get(truth["sample_id"], {})
            found.inconsistent += not consistent(result)
            for bar, right in checks(kind, truth["expect"], result.get("official", {}) if official else result).items():
                found.by_bar[bar].append(right)
                found.by_kind[kind, bar, truth["language"]].append(right)
                if not right:
                    found.wrong.append(
                        f"wrong: {trial.name} {truth['sample_id']} {kind} {bar} {result.get('reason', '')}"
                    )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", type=Path, metavar="TRIAL RUN", help="a trial and its `--out` folder")
    parser.add_argument("--official", action="store_true", help="grade the verdicts under the official rules")
    parser.add_argument("--kinds", nargs="+", default=[""], help="only kinds that start with one of these")
    parser.add_argument("--wrong", action="store_true", help="list each wrong sample")
    options = parser.parse_args()
    found = grade(zip(options.pairs[::2], options.pairs[1::2], strict=True), options.official, tuple(options.kinds))
    for line in found.wrong if options.wrong else ():
        print(line)
    for (kind, bar, language), marks in sorted(found.by_kind.items()):
        print(f"{kind:32} {bar:20} {language} {sum(marks):3}/{len(marks)}")
    print(found)
    sys.exit(not found.passed)


if __name__ == "__main__":
    main()
