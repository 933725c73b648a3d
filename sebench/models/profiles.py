"""A profile chooses a card for each role. A user's own names only what it changes."""

import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from sebench.errors import SebenchError
from sebench.judges.asr.chain import FIRST, LAST
from sebench.judges.table import DIAGNOSTIC_ROLES, JUDGES, ROLES
from sebench.models.cards import BUNDLED, Card, DatasetCard, find, load_card, read_toml

_BASE = BUNDLED / "profiles" / "laptop.toml"


@dataclass(frozen=True)
class Choice:
    card: Card
    changes: dict[str, Any]  # the profile's, to the card's settings


@dataclass(frozen=True)
class Profile:
    name: str
    folder: Path  # relative paths start here
    dataset: DatasetCard
    judges: dict[str, Choice]  # by role
    llm: dict[str, Any] = field(default_factory=dict)
    option: str = ""  # what selects it on the command line, for messages


def load_profile(name_or_path: str | Path | None = None) -> Profile:
    return _load(find("profiles", os.fspath(name_or_path or "laptop"), Path()), ())


def choose_roles(names: list[str] | None, diagnostics: bool) -> list[str]:
    """From the command line's spellings; with no name, all that every profile's scoring needs."""
    asked = set(
        ",".join(names or set(ROLES) - {*DIAGNOSTIC_ROLES, LAST}).lower().replace("_", "-").replace(",", " ").split()
    )
    if unknown := sorted(asked - set(ROLES)):
        raise SebenchError(f"Unknown role {unknown[0]!r}. Choose from {', '.join(ROLES)}.")
    return [role for role in ROLES if role in asked or (diagnostics and role in DIAGNOSTIC_ROLES)]


def _load(path: Path, extended_by: tuple[Path, ...]) -> Profile:
    if path.resolve() in extended_by:
        raise SebenchError(f"{path}: `extends` leads back to this file.")
    table, folder = read_toml(path), path.absolute().parent
    if unknown := sorted(table.keys() - {"extends", "dataset", "llm", *ROLES}):
        raise SebenchError(f"{path}: unknown key `{unknown[0]}`. Use extends, dataset, llm or {', '.join(ROLES)}.")

    def value(key: str, kind: Any, default: Any) -> Any:
        try:
            return msgspec.convert(table.get(key, default), kind)
        except msgspec.ValidationError as error:
            raise SebenchError(f"{path}, `{key}`: {error}") from None

    base = None
    if path != _BASE:
        base = _load(find("profiles", value("extends", str, "laptop"), folder), (*extended_by, path.resolve()))
    judges = dict(base.judges) if base else _without_files()
    for role in ROLES:
        if role in table:
            judges[role] = _choose(path, role, value(role, dict[str, Any], {}), judges.get(role))
    if base and "dataset" not in table:
        dataset = base.dataset
    else:
        dataset = load_card(find("datasets", value("dataset", str, ""), folder), DatasetCard)
    if base and "llm" not in table:
        llm, folder = base.llm, base.folder if base.llm else folder
    else:
        llm = value("llm", dict[str, Any], {})
    spelling = path.stem if path.parent == _BASE.parent else shlex.quote(path.as_posix())
    option = "" if path == _BASE else f" --profile {spelling}"
    return Profile(path.stem, folder, dataset, judges, llm, option)


def _without_files() -> dict[str, Choice]:
    """A judge that has no files needs no card, and serves its roles unless a profile names another."""
    return {
        role: Choice(Card(kind, kind), {}) for kind, judge in JUDGES.items() if not judge.files for role in judge.roles
    }


def _choose(path: Path, role: str, table: dict[str, Any], inherited: Choice | None) -> Choice:
    changes = {key: value for key, value in table.items() if key != "card"}
    if inherited and "card" not in table:
        card = inherited.card
    else:
        card = load_card(find("cards", str(table["card"]), path.parent), Card)
    if role not in JUDGES[card.judge].roles:
        raise SebenchError(f"{path}: {card.name} is a {card.judge} card, which cannot serve as `{role}`.")
    # How Whisper is run holds for any size of it; other settings belong to their card.
    if inherited and (card == inherited.card or card.judge == inherited.card.judge == "whisper"):
        # A profile that says anything of a recogniser means that one alone, unless it gives the chain too.
        changes = {key: value for key, value in inherited.changes.items() if key != "chain"} | changes
    if role in (FIRST, LAST) and changes.get("chain"):
        raise SebenchError(f"{path}: `{role}` is part of a chain, and cannot have one of its own.")
    try:
        card.settings_with(changes)
    except msgspec.ValidationError as error:
        raise SebenchError(f"{path}, settings of `{role}`: {str(error).replace('`$.', '`')}") from None
    return Choice(card, changes)
