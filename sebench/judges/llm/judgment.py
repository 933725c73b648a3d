"""A language model's rating of one clip, with the name of the judge that gave it."""

import re
from dataclasses import dataclass

import msgspec

from sebench.files import digest
from sebench.questions.question import Evidence
from sebench.questions.ratings import QUESTION_TYPES, Rating, RatingQuestion

UNREPORTED_VERSION = "unreported"
_PART = r"[\w.:/-]{1,200}"
_NAME = re.compile(rf"({_PART})(?:\+asked=({_PART}))?(?:\+server=({_PART}))?@({_PART})")


def name_part(text: str) -> str:
    """A model's name as it may stand in a judge's."""
    return re.sub(r"[^\w.:/-]", "_", text.strip().removeprefix("models/"))[:200]


@dataclass(frozen=True, order=True)
class JudgeName:
    """Written `VERSION[+asked=MODEL][+server=TAG]@PROMPTS`, so that what really answered comes first."""

    model: str  # as it was asked for
    version: str  # as the reply gave it
    server: str  # a digest of `--judge-url`; empty for Gemini
    prompts: str  # a digest for each kind of question, joined by dots; or one word for prompts that are not ours

    @classmethod
    def parse(cls, text: str) -> "JudgeName | None":
        found = _NAME.fullmatch(text.strip())
        return cls(found[2] or found[1], found[1], found[3] or "", found[4].lower()) if found else None

    def __str__(self) -> str:
        asked = f"+asked={self.model}" if self.model != self.version else ""
        server = f"+server={self.server}" if self.server else ""
        return f"{self.version}{asked}{server}@{self.prompts}"

    def goes_by(self, name: str) -> bool:
        """`name` is a model's, or a judge's in full."""
        return self == JudgeName.parse(name) or self.model == name_part(name)

    @property
    def from_templates(self) -> bool:
        return self.prompts.count(".") == len(QUESTION_TYPES) - 1

    def key(self, question: RatingQuestion) -> str:
        """It covers only this kind's prompt, so that rewording one prompt keeps the judgments of the others."""
        prompt = self.prompts
        if self.from_templates:
            prompt = prompt.split(".")[list(QUESTION_TYPES).index(question.kind)]
        return digest([self.model, self.version, self.server, prompt, question.kind, question])[:32]


# The demo's judgments follow from how its clips were made. No model gave them.
EXAMPLE_JUDGE = JudgeName("example-from-how-clips-were-made", "example-from-how-clips-were-made", "", "none")


@dataclass(frozen=True)
class Judgment:
    judge: JudgeName
    question: RatingQuestion
    answer: Rating
    via: str = ""  # the host that was called; kept in the store, and out of evidence and exports

    @property
    def key(self) -> str:
        return self.judge.key(self.question)

    def evidence(self) -> Evidence:
        question, answer = msgspec.to_builtins(self.question), msgspec.to_builtins(self.answer)
        return Evidence(self.question.kind, str(self.judge), question, answer)

    def conflicts_with(self, other: "Judgment") -> bool:
        mine, theirs = (msgspec.structs.replace(each.answer, audio_newer_than_verdict=False) for each in (self, other))
        return mine != theirs
