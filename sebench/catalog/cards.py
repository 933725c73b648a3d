"""A card says where a judge's files come from, what they hash to, and how they are run."""

import re
import tomllib
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from sebench.dataset.samples import Task
from sebench.errors import SebenchError

MAX_TOML_BYTES = 1_000_000
BUNDLED = Path(str(resources.files("sebench.models")))

JudgeKind = Literal[
    "whisper", "paraformer", "activity", "timing", "pitch", "speaker",
    "dnsmos", "reverb", "tagger", "utmos", "stoi", "pesq",
]  # fmt: skip
Sha256 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Repo = Annotated[str, Meta(pattern=r"\A\w[\w.-]*/\w[\w.-]*\Z")]
T = TypeVar("T")

# What each judge opens. Since these are the only local names, no card can steer a write elsewhere.
_FILES: dict[JudgeKind, set[str]] = {
    "whisper": {"model.safetensors", "config.json", "generation_config.json", "tokenizer.json"},
    "paraformer": {"model.onnx", "tokens.txt"},
    "speaker": {"model.onnx"},
    "dnsmos": {"sig_bak_ovr.onnx"},
    "tagger": {"model.onnx", "class_labels_indices.csv"},
    "utmos": {"model.onnx"},
}
_KEEP_CASE = frozenset({"repo", "revision", "path", "package", "description", "licence", "card", "dataset", "extends"})
_PATHS = frozenset({"path", "card", "dataset", "extends"})


class _Strict(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class _WhisperSettings(_Strict, frozen=True):
    weights: Literal["int8", "fp32"] = "int8"
    window: Literal["thinned", "full"] = "thinned"
    reading: Literal["checked", "free"] = "checked"


class _PitchSettings(_Strict, frozen=True):
    tracker: Literal["dio", "pyin"]


class _SpeakerSettings(_Strict, frozen=True):
    window: Literal["povey", "hamming", "hanning"]
    scale: Literal[1, 32768]
    dimensions: Annotated[int, Meta(gt=0)]
    threshold: Annotated[float, Meta(gt=0, lt=1)]


_SETTINGS: dict[JudgeKind, type[_Strict]] = {
    "whisper": _WhisperSettings,
    "pitch": _PitchSettings,
    "speaker": _SpeakerSettings,
}


class Pin(_Strict, frozen=True):
    path: str = ""  # in the repository, where that differs from the local name
    sha256: Sha256 | None = None  # without one, the hub's own hash for the revision is used


class Card(_Strict, frozen=True):
    name: str
    judge: JudgeKind
    description: str = ""
    licence: str = ""
    repo: Repo | None = None
    revision: str = ""
    package: str = ""  # a folder of an installed package, in place of a repository
    megabytes: Annotated[int, Meta(ge=0)] = 0  # roughly, for plans and progress bars
    files: dict[str, Pin] = {}
    settings: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if set(self.files) != (names := _FILES.get(self.judge, set())):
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
        return msgspec.structs.asdict(msgspec.convert(self.settings | changes, _SETTINGS.get(self.judge, _Strict)))


class TaskFiles(_Strict, frozen=True):
    sha256: Sha256  # of samples.jsonl
    audio_files: int = 0
    audio_bytes: int = 0


class DatasetCard(_Strict, frozen=True):
    name: str
    repo: Repo
    revision: str
    tasks: dict[Task, TaskFiles]


def bundled_names(shelf: str) -> list[str]:
    return sorted(path.stem for path in (BUNDLED / shelf).glob("*.toml"))


def find(shelf: str, name: str, beside: Path) -> Path:
    """The bundled file of that name, or the user's at that path."""
    if name.lower() in (known := bundled_names(shelf)):
        return BUNDLED / shelf / f"{name.lower()}.toml"
    if (path := beside / Path(name).expanduser()).is_file():
        return path
    raise SebenchError(f"{name} is not a file, nor one of the bundled {shelf}: {', '.join(known)}.")


def load_card(path: Path, kind: type[T]) -> T:
    """A card is named after its file."""
    try:
        return msgspec.convert(read_toml(path) | {"name": re.sub(r"[^\w.-]+", "-", path.stem)}, kind)
    except msgspec.ValidationError as error:
        raise SebenchError(f"{path}: {str(error).replace('`$.', '`')}") from None


def bundled_cards() -> list[Card]:
    return [load_card(BUNDLED / "cards" / f"{name}.toml", Card) for name in bundled_names("cards")]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_TOML_BYTES:
            raise SebenchError(f"{path} is over the limit of {MAX_TOML_BYTES:,} bytes.")
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise SebenchError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Put a Windows path in 'single quotes'." if re.search(r"'\\'|hex value", str(error)) else ""
        raise SebenchError(f"{path} is not valid TOML: {error}.{hint}") from None
    except OSError as error:
        raise SebenchError(f"Cannot read {path}: {error.strerror}.") from None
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
