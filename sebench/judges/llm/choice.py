"""Which one judge's judgments a run uses, when a store or a file holds those of several."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from sebench.errors import SebenchError
from sebench.judges.llm.endpoint import Endpoint
from sebench.judges.llm.judgments import JudgeName, Judgment, name_part, read_judgments, shown
from sebench.judges.llm.store import JudgmentStore
from sebench.phrases import counted, first_few
from sebench.questions.ratings import RatingQuestion

Questions = Collection[RatingQuestion]


class Stored:
    """The user's own judgments."""

    def __init__(self, store: JudgmentStore, endpoint: Endpoint, prompts: str, named: bool, live: bool) -> None:
        """`named` says that the user gave the model's name, which also admits judges that cannot be called now."""
        self.store, self._endpoint, self._prompts = store, endpoint, prompts
        self._any_source = named and not live and endpoint.gemini

    def find(self, judge: JudgeName, question: RatingQuestion) -> Judgment | None:
        return self.store.find(judge, question)

    def choose(self, questions: Questions) -> JudgeName | None:
        """Of the versions of the model asked for, the one that has answered most."""
        model = name_part(self._endpoint.model)
        fitting = {
            replace(judge, prompts=self._prompts) if judge.from_templates else judge
            for judge in self.store.judges()
            if judge.model == model
            and (self._any_source or (judge.server == self._endpoint.server and judge.from_templates))
        }
        return max(sorted(counts := coverage(self, fitting, questions)), key=counts.__getitem__, default=None)

    def explain(self, judge: JudgeName | None, question: RatingQuestion) -> str | None:
        return None

    def notes(self, judge: JudgeName | None, missing: Questions) -> list[str]:
        others = coverage(self, self.store.judges() - {judge}, missing) if missing else Counter()
        return [
            f"Another judge has answered {count:,} of the open questions; to use it instead, add --judge {other}"
            for other, count in others.most_common(3)
        ]


class Replayed:
    """The judgments of one file, and no others."""

    def __init__(self, source: str | Path, model: str | None, offline: bool) -> None:
        self.name = shown(source)
        self._judgments: dict[str, Judgment] = {}
        self._conflicts: set[str] = set()
        self._lines = read_judgments(source, offline)
        for judgment in self._lines:
            if self._judgments.setdefault(key := judgment.key, judgment).conflicts_with(judgment):
                self._conflicts.add(key)
        every = {judgment.judge for judgment in self._lines}
        self._judges = {judge for judge in every if not model or judge.goes_by(model)}
        if model and not self._judges:
            listed = ", ".join(sorted(map(str, every))) or "none"
            raise SebenchError(f"{self.name} holds no judgment by {model}. Its judges: {listed}")

    def find(self, judge: JudgeName, question: RatingQuestion) -> Judgment | None:
        return self._judgments.get(judge.key(question))

    def choose(self, questions: Questions) -> JudgeName | None:
        counts = coverage(self, self._judges, questions)
        if len(counts) > 1:
            listed = "".join(f"\n  --judge {judge}  ({count:,} judgments)" for judge, count in counts.most_common())
            raise SebenchError(f"{self.name} holds several judges, and a run never mixes them. Choose one:{listed}")
        return next(iter(counts), None)

    def explain(self, judge: JudgeName | None, question: RatingQuestion) -> str | None:
        if not self._lines:
            return f"{self.name} holds no judgments"
        about_audio = self._by_audio.get(question.audio, [])
        alike = [line for line in about_audio if line.question.kind == question.kind]
        if other := next((line.judge for line in alike if line.question == question), None):
            return f"{self.name} has only another judge's answer, that of {other}"
        if alike:
            theirs = alike[0].question
            fields = [name for name in question.__struct_fields__ if getattr(question, name) != getattr(theirs, name)]
            return f"{self.name} judges this audio, but for a dataset row that differs in its {' and '.join(fields)}"
        if about_audio:
            return f"{self.name} judges this audio for another task only"
        return f"{self.name} has no judgment of this audio (it was not judged, or was edited, resampled or re-encoded)"

    def notes(self, judge: JudgeName | None, missing: Questions) -> list[str]:
        audio = sorted({self._judgments[key].question.audio for key in self._conflicts})
        if not audio:
            return []
        conflicts = f"conflicting judgments for {counted(len(self._conflicts), 'question')}"
        return [f"{self.name} has {conflicts}, on audio {first_few(audio)}. The first of each stands."]

    @cached_property
    def _by_audio(self) -> dict[str, list[Judgment]]:
        grouped: dict[str, list[Judgment]] = {}
        for line in self._lines:
            grouped.setdefault(line.question.audio, []).append(line)
        return grouped


def coverage(held: Stored | Replayed, judges: Iterable[JudgeName], questions: Questions) -> Counter[JudgeName]:
    """How many of the questions each judge has answered, for those that have answered any."""
    return Counter(judge for judge in sorted(judges) for question in questions if held.find(judge, question))
