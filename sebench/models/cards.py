"""A card says where a judge's files come from, what they hash to, and how they are run."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from sebench.errors import SebenchError
from sebench.files import read_text
from sebench.judges.table import JUDGES

MAX_TOML_BYTES = 1_000_000
BUNDLED = Path(__file__).with_name("bundled")

Sha256 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Repo = Annotated[str, Meta(pattern=r"\A\w[\w.-]*/\w[\w.-]*\Z")]

_KEEP_CASE = frozenset({"repo", "revision", "path", "package", "description", "licence", "card", "dataset", "extends"})
_PATHS = frozenset({"path", "card", "dataset", "extends"})


class _Strict(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Pin(_Strict, frozen=True):
    path: str = ""  # in the repository, where that differs from the local name
    sha256: Sha256 | None = None  # without one, the hub's own hash for the revision is used


class Card(_Strict, frozen=True):
    name: str
    judge: str
    description: str = ""
    licence: str = ""
    repo: Repo | None = None
    revision: str = ""
    package: str = ""  # a folder of an installed package, in place of a repository
    megabytes: Annotated[int, Meta(ge=0)] = 0  # roughly, for plans and progress bars
    files: dict[str, Pin] = {}
    settings: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if self.judge not in JUDGES:
            raise ValueError(f"`judge` must be one of {', '.join(JUDGES)}")
        if set(self.files) != (names := set(JUDGES[self.judge].files)):
            raise ValueError(f"`files` of a {self.judge} card must list {', '.join(sorted(names)) or 'nothing'}")
        if self.files and not self.package and not (self.repo and self.revision):
            raise ValueError("a card with files needs `repo` and `revision`")
        if not self.pinned and not re.fullmatch("[0-9a-f]{40}", self.revision):
            raise ValueError("give every file a `sha256`, or make `revision` a 40-digit commit, which cannot move")

    @property
    def pinned(self) -> bool:
        return all(pin.sha256 for pin in self.files.values())

    def settings_with(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Complete and checked; or `msgspec.ValidationError`."""
        return msgspec.structs.asdict(msgspec.convert(self.settings | changes, JUDGES[self.judge].settings))


class TaskFiles(_Strict, frozen=True):
    sha256: Sha256  # of samples.jsonl
    audio_files: int = 0
    audio_bytes: int = 0


class DatasetCard(_Strict, frozen=True):
    name: str
    repo: Repo
    revision: str
    tasks: dict[str, TaskFiles]


def bundled_names(group: str) -> list[str]:
    return sorted(path.stem for path in (BUNDLED / group).glob("*.toml"))


def find(group: str, name: str, beside: Path) -> Path:
    """The bundled file of that name, or the user's at that path."""
    if name.lower() in (known := bundled_names(group)):
        return BUNDLED / group / f"{name.lower()}.toml"
    if (path := beside / Path(name).expanduser()).is_file():
        return path
    raise SebenchError(f"{name} is not a file, nor one of the bundled {group}: {', '.join(known)}.")


def load_card[T](path: Path, kind: type[T]) -> T:
    """A card is named after its file."""
    try:
        return msgspec.convert(read_toml(path) | {"name": re.sub(r"[^\w.-]+", "-", path.stem)}, kind)
    except msgspec.ValidationError as error:
        raise SebenchError(f"{path}: {str(error).replace('`$.', '`')}") from None


def bundled_cards() -> list[Card]:
    return [load_card(BUNDLED / "cards" / f"{name}.toml", Card) for name in bundled_names("cards")]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(read_text(path, MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Put a Windows path in 'single quotes'." if re.search(r"'\\'|hex value", str(error)) else ""
        raise SebenchError(f"{path} is not valid TOML: {error}.{hint}") from None
    return dict(_tidy(table))


def _tidy(value: Any, key: str = "", keep_case: bool = False) -> Any:
    """Undo differences of letter case and path separator, which mean nothing."""
    if isinstance(value, dict):
        # The language model's table holds names and paths of its own.
        return {name.lower(): _tidy(item, name.lower(), keep_case or key == "llm") for name, item in value.items()}
    if not isinstance(value, str) or keep_case:
        return value
    if key in _PATHS:
        return value.replace("\\", "/")
    return value if key in _KEEP_CASE else value.lower()
