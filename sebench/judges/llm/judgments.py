"""A language model's rating of one clip, the name of the judge that gave it, and files of such judgments."""

import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from sebench.errors import SebenchError
from sebench.files import digest, numbered_lines, write_whole
from sebench.judges.llm import replies
from sebench.questions.question import Evidence
from sebench.questions.ratings import QUESTION_TYPES, Rating, RatingQuestion

FORMAT = 1
MAX_DOWNLOAD_BYTES = 2**30
DOWNLOAD_TIMEOUT_SECONDS = 30
OFFICIAL_PROMPTS = "official"
UNREPORTED_VERSION = "unreported"
_FREE_TEXT = ("transcript", "description", "descriptions")  # elsewhere in a question, letter case means nothing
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
    def parse(cls, text: str) -> JudgeName | None:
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

    def conflicts_with(self, other: Judgment) -> bool:
        mine, theirs = (msgspec.structs.replace(each.answer, audio_newer_than_verdict=False) for each in (self, other))
        return mine != theirs


def is_url(source: str | Path) -> bool:
    return bool(re.match(r"https?://", str(source), re.IGNORECASE))


def shown(source: str | Path) -> str:
    """A URL loses its password and query, where tokens travel."""
    return re.sub(r"(?<=//)[^/]*@|[?#].*", "", str(source)) if is_url(source) else str(source)


def read_judgments(source: str | Path, offline: bool = False) -> list[Judgment]:
    """`source` is a file, a run's folder or a URL. Lines of other kinds are skipped."""
    if not is_url(source):
        path = Path(source).expanduser()
        return _read(path / "evidence.jsonl" if path.is_dir() else path)
    if offline:
        raise SebenchError(f"--offline forbids fetching {shown(source)}. Download the file, and give its path.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "judgments.jsonl")
        _download(str(source), path)
        try:
            return _read(path)
        except SebenchError as error:
            raise SebenchError(str(error).replace(str(path), shown(source))) from None


def write_judgments(path: Path, lines: Iterable[Evidence]) -> int:
    """Write them sorted and with no repeats, and return how many that leaves."""
    encoded = sorted({msgspec.json.encode(line) + b"\n" for line in lines})
    write_whole(path, b"".join(encoded))
    return len(encoded)


def parse_line(line: str | bytes) -> Judgment | None:
    """None for evidence of another kind. Raises `ValueError`, naming the field, for a bad line."""
    fields = _lower_keys(msgspec.json.decode(line, type=dict[str, Any]))
    if "caller_tag" in fields:
        raise ValueError("this is the official evaluator's cache; `sebench cache import` takes it")
    if fields.get("format", FORMAT) != FORMAT:
        raise ValueError(f"its `format` is not {FORMAT}, the only one that this version of sebench reads")
    return from_evidence(msgspec.convert(fields, Evidence), str(fields.get("via", "")))


def from_evidence(line: Evidence, via: str = "") -> Judgment | None:
    question_type = QUESTION_TYPES.get(line.kind.strip().lower())
    if question_type is None:
        return None
    if (judge := JudgeName.parse(line.judge)) is None:
        raise ValueError("`judge` is not of the form MODEL@PROMPTS")
    fields = {
        name: value if name in _FREE_TEXT else _lowered(value) for name, value in _lower_keys(line.question).items()
    }
    question = msgspec.convert(fields, question_type)
    try:
        answer = replies.from_json(question, line.answer, official=judge.prompts == OFFICIAL_PROMPTS)
    except replies.BadReplyError as error:
        raise ValueError(f"`answer` {error}") from None
    return Judgment(judge, question, answer, via)


def _lowered(value: Any) -> Any:
    if isinstance(value, list):
        return [_lowered(item) for item in value]
    return value.lower() if isinstance(value, str) else value


def _lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {name.lower(): value for name, value in fields.items()}


def _read(path: Path) -> list[Judgment]:
    judgments = []
    for number, line in numbered_lines(path):
        try:
            judgments.append(parse_line(line))
        except (ValueError, RecursionError) as error:
            raise SebenchError(f"{path}, line {number}, is not a judgment: {error}") from None
    return [judgment for judgment in judgments if judgment]


def _download(url: str, path: Path) -> None:
    import httpx2

    try:
        with (
            httpx2.stream("GET", url, follow_redirects=True, timeout=DOWNLOAD_TIMEOUT_SECONDS) as response,
            path.open("wb") as file,
        ):
            if not response.is_success:
                raise SebenchError(f"Cannot fetch {shown(url)}: {urlsplit(url).hostname} said {response.status_code}.")
            for block in response.iter_bytes():
                file.write(block)
                if file.tell() > MAX_DOWNLOAD_BYTES:
                    raise SebenchError(f"{shown(url)} is over the limit of {MAX_DOWNLOAD_BYTES // 2**20:,} MB.")
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        raise SebenchError(f"Cannot fetch {shown(url)}: {error}") from None
