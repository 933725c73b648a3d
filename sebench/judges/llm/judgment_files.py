"""Files of judgments: JSON lines in the shape of a run's evidence."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from sebench.errors import SebenchError
from sebench.files import numbered_lines, write_whole
from sebench.judges.llm import replies
from sebench.judges.llm.judgment import JudgeName, Judgment
from sebench.questions.question import Evidence
from sebench.questions.ratings import QUESTION_TYPES

FORMAT = 1
MAX_DOWNLOAD_BYTES = 2**30
DOWNLOAD_TIMEOUT_SECONDS = 30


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


def would_lose_lines(path: Path, lines: Iterable[Evidence]) -> bool:
    """Whether the file holds anything but some of these lines."""
    kept = {msgspec.json.encode(line).decode() for line in lines}
    return path.exists() and any(line.strip() not in kept for _, line in numbered_lines(path))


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
        name: value.lower() if isinstance(value, str) and name != "transcript" else value
        for name, value in _lower_keys(line.question).items()
    }
    question = msgspec.convert(fields, question_type)
    try:
        return Judgment(judge, question, replies.from_json(question, line.answer), via)
    except replies.BadReplyError as error:
        raise ValueError(f"`answer` {error}") from None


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
