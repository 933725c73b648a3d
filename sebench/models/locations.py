"""Which files serve each role: the profile's card, or the user's folder in its place."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sebench import folders
from sebench.errors import RunError, SebenchError
from sebench.files import digest
from sebench.judges.asr.chain import FIRST
from sebench.judges.judge import Model
from sebench.judges.table import JUDGES, ROLES
from sebench.models import weights
from sebench.models.cards import Card, bundled_cards
from sebench.models.hashes import remembered_sha256
from sebench.models.profiles import Choice, Profile
from sebench.models.weights import RECEIPT, Receipt, read_receipt, save_receipt
from sebench.progress import Progress

CUSTOM = "custom-"

# Timing, activity and the corrected RT60 serve only the corrected rules, so the paper has nothing to match them.
_PAPER = {
    "asr-en": "Whisper large-v3 in plain fp32",
    "asr-zh": "FunASR's Paraformer-large",
    "pitch": "pYIN",
    "speaker": "WavLM-large ECAPA",
    "dnsmos": "DNSMOS P.835",
    "tagger": "PANNs CNN14",
    "emotion": "Gemini 2.5 Pro",
    "utmos": "the UTMOS22 checkpoint",
}
_SAME_AS_PAPER: dict[str, tuple[str, dict[str, Any]]] = {
    "asr-en": ("whisper-large-v3", {"weights": "fp32", "window": "full", "reading": "free", "chain": ()}),
    "pitch": ("pyin", {"tracker": "pyin"}),
    "dnsmos": ("dnsmos-p835", {}),
}


@dataclass(frozen=True)
class RoleFiles:
    name: str  # the card's; for weights that no card pins, CUSTOM and the kind of judge
    card: Card
    digest: str  # of the files' contents
    settings: dict[str, Any]
    carried: Path | None = None  # the user's folder
    problem: str = ""  # with that folder

    @property
    def licence(self) -> str:
        return "" if self.name.startswith(CUSTOM) else self.card.licence

    @property
    def uses(self) -> tuple[str, ...]:
        """The roles whose judges its answers depend on."""
        return (*JUDGES[self.card.judge].uses, *self.settings.get("chain", ()))


class ModelFiles:
    """With `rehash`, no remembered hash is trusted."""

    def __init__(
        self, profile: Profile, models_dir: Path | None, offline: bool, progress: Progress, rehash: bool = False
    ) -> None:
        self.profile, self._offline, self._progress, self._rehash = profile, offline, progress, rehash
        self._carried = {} if models_dir is None else _role_folders(Path(models_dir), profile, progress)
        self._chosen: dict[str, RoleFiles] = {}

    def of(self, role: str) -> RoleFiles:
        """Downloads nothing."""
        if role not in self._chosen:
            choice = self.profile.judges[role]
            if role in self._carried:
                if FIRST not in self._carried and "chain" in choice.changes:  # a folder with one Whisper means that one
                    chain = [other for other in choice.changes["chain"] if other != FIRST]
                    choice = replace(choice, changes=choice.changes | {"chain": chain})
                self._chosen[role] = _identify(choice, self._carried[role], self._rehash)
            else:
                self._chosen[role] = _of_card(choice.card, choice.changes)
        return self._chosen[role]

    def with_used(self, roles: Iterable[str]) -> list[str]:
        """These roles and those that they use, in the table's order."""
        needed = {one for role in roles for one in (role, *self.of(role).uses)}
        return [role for role in ROLES if role in needed]

    def paper_judge_replaced(self, role: str) -> str | None:
        """The paper's judge for the role, unless ours is that very judge."""
        files = self.of(role)
        return None if _SAME_AS_PAPER.get(role) == (files.name, files.settings) else _PAPER.get(role)

    def to_download(self, role: str) -> bool:
        return role not in self._carried and not weights.on_disk(self.of(role).card)

    def whereabouts(self, role: str) -> str:
        files = self.of(role)
        if files.carried:
            return files.problem or str(files.carried)
        if not files.card.repo:
            return "installed" if files.card.package else "needs none"
        return f"about {files.card.megabytes:,} MB to fetch" if self.to_download(role) else "downloaded"

    def model(self, role: str) -> Model:
        """With its files on disk and checked; or `RunError`, with the cause and what mends it."""
        files = self.of(role)
        if files.problem:
            raise RunError(files.problem)
        try:
            folder = files.carried or weights.obtain(files.card, self._offline, self._progress, self._rehash)
        except RunError as error:
            if not files.card.repo:
                raise
            pull = f"sebench models pull {role}{self.profile.option}"
            raise RunError(f"{error} Run `{pull}` where the hub can be reached, or pass --models.") from None
        return Model(files.name, folder, files.digest, files.settings, self._progress)

    def carry(self, role: str, destination: Path) -> Path:
        """Copy a role's files into a folder for `--models`, unless another role's there are the same."""
        model, card, folder = self.model(role), self.of(role).card, destination / role
        receipt = read_receipt(model.folder)
        hashes = {name: remembered_sha256(model.folder / name) or "" for name in card.files}
        receipt = receipt if receipt.sha256 == hashes else Receipt(model.name, hashes, hashes)
        present = {name: remembered_sha256(folder / name) for name in hashes if (folder / name).exists()}
        # With our receipt beside them, files that differ were damaged on the way and may be replaced.
        if not (read_receipt(folder).sha256 or present).items() <= hashes.items():
            raise RunError(f"{folder} holds another model. Remove it, or choose another folder.")
        twins = [other for other in ROLES if other != role and read_receipt(destination / other).sha256 == hashes]
        with folders.writing_to(folder, self._progress), self._progress.step(f"Copying {model.name} to {folder}"):
            if twins and not present:
                save_receipt(folder, Receipt(model.name, same_as=twins[0]))
                return destination / twins[0]
            for name in hashes:
                if present.get(name) != hashes[name]:
                    Path(shutil.copyfile(model.folder / name, folder / f"{name}.partial")).replace(folder / name)
            save_receipt(folder, receipt)
        return folder


def _role_folders(models_dir: Path, profile: Profile, progress: Progress) -> dict[str, Path]:
    if not folders.utf8_named(models_dir).is_dir():
        raise SebenchError(f"The models folder {models_dir} does not exist.")
    roles = [role for role in ROLES if profile.judges[role].card.files]
    inside = {path.name.lower().replace("_", "-"): path for path in models_dir.absolute().iterdir() if path.is_dir()}
    if not inside.keys() & roles:
        raise SebenchError(f"{models_dir} holds no folder named after a role: {', '.join(roles)}.")
    for name in sorted(inside.keys() - roles):
        if not name.startswith("."):
            progress.note(f"{inside[name]} is not used, since the roles with files are {', '.join(roles)}.")
    found = {}
    for role in inside.keys() & roles:
        twin = read_receipt(inside[role]).same_as
        has_own = any((inside[role] / name).exists() for name in profile.judges[role].card.files)
        found[role] = inside[role] if has_own else inside.get(twin, inside[role])
    return found


def _of_card(card: Card, changes: dict[str, Any], carried: Path | None = None) -> RoleFiles:
    return RoleFiles(card.name, card, digest(weights.fingerprints(card)), card.settings_with(changes), carried)


def _identify(choice: Choice, folder: Path, rehash: bool) -> RoleFiles:
    """Weights that a card pins are that card's, with its front end and threshold, wherever they lie."""
    hashes = {name: remembered_sha256(folder / name, rehash) for name in choice.card.files}
    receipt, problem = read_receipt(folder), ""
    if absent := [name for name, found in hashes.items() if found is None]:
        problem = f"{folder} lacks {', '.join(absent)}. Add the files, or remove the folder to use {choice.card.name}."
    elif changed := [name for name, found in hashes.items() if receipt.sha256.get(name, found) != found]:
        problem = (
            f"{folder / changed[0]} is corrupt. Copy it again, or rerun `sebench models pull --to`. "
            f"If you replaced it on purpose, delete the {RECEIPT} beside it."
        )
    known_as = [hashes, receipt.fingerprints] if receipt.sha256 == hashes else [hashes]
    if weights.fingerprints(choice.card) in known_as:
        return _of_card(choice.card, choice.changes, folder)
    for card in bundled_cards():
        if card.judge == choice.card.judge and weights.fingerprints(card) in known_as:
            return _of_card(card, choice.changes, folder)
    settings = choice.card.settings_with(choice.changes)
    return RoleFiles(CUSTOM + choice.card.judge, choice.card, digest(hashes), settings, folder, problem)
