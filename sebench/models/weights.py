"""Put a card's files on disk, with the hashes it pins."""

from importlib.util import find_spec
from pathlib import Path

import msgspec

from sebench import folders
from sebench.errors import RunError
from sebench.files import digest, write_whole
from sebench.models.cards import Card
from sebench.models.hashes import matches, remembered_sha256
from sebench.progress import Progress

RECEIPT = "receipt.json"


class Receipt(msgspec.Struct, frozen=True, omit_defaults=True):
    """Kept beside downloaded or carried files, to say what they were when they arrived."""

    card: str = ""
    sha256: dict[str, str] = {}  # by file name
    fingerprints: dict[str, str] = {}  # as the card gave them
    same_as: str = ""  # the role whose folder holds the files; links do not survive every disk and archive


def read_receipt(folder: Path) -> Receipt:
    """An empty one if there is none to read; the files are then known by their hashes alone."""
    try:
        return msgspec.json.decode((folder / RECEIPT).read_bytes(), type=Receipt)
    except OSError, msgspec.DecodeError, UnicodeDecodeError:
        return Receipt()


def save_receipt(folder: Path, receipt: Receipt) -> None:
    write_whole(folder / RECEIPT, msgspec.json.format(msgspec.json.encode(receipt)))


def fingerprints(card: Card) -> dict[str, str]:
    """What stands for each file's content: its hash, or else its place in a commit."""
    return {name: pin.sha256 or f"{card.repo}@{card.revision}/{pin.path or name}" for name, pin in card.files.items()}


def home(card: Card) -> Path:
    if card.package:
        package, _, inside = card.package.partition("/")
        spec = find_spec(package) if package.isidentifier() else None  # finds it without running it
        if not spec or not spec.submodule_search_locations:
            raise RunError(f"The {package} package is not installed.")
        return Path(spec.submodule_search_locations[0], inside)
    return folders.models() / digest(fingerprints(card))[:16]


def on_disk(card: Card) -> bool:
    """Whether the files are there; their hashes are checked when they are used."""
    return not card.repo or any(all((folder / name).is_file() for name in card.files) for folder in _places(card))


def obtain(card: Card, offline: bool, progress: Progress, rehash: bool = False) -> Path:
    """The folder that holds the checked files, downloaded if need be. `rehash` trusts no remembered hash."""
    for folder in _places(card):
        if not _faulty(card, folder, rehash):
            return folder
    folder = home(card)
    if card.package:
        raise RunError(f"{folder / _faulty(card, folder)[0]} is absent or corrupt. Reinstall its package.")
    if offline:
        corrupt = [name for name in _faulty(card, folder) if (folder / name).exists()]
        problem = f"{folder / corrupt[0]} is corrupt" if corrupt else f"{card.name} has not been downloaded"
        raise RunError(f"{problem}, and this run is offline.")
    with folders.writing_to(folder, progress):
        if names := _faulty(card, folder):  # unless another run fetched them meanwhile
            _download(card, names, folder, progress)
    return folder


def _places(card: Card) -> list[Path]:
    """Other tools may already have put these very files in the hub's cache, which is only read."""
    own = home(card)
    if not card.repo or not card.pinned or all((own / name).is_file() for name in card.files):
        return [own]
    from huggingface_hub.constants import HF_HUB_CACHE

    return [own, Path(HF_HUB_CACHE, f"models--{card.repo.replace('/', '--')}", "snapshots", card.revision)]


def _faulty(card: Card, folder: Path, rehash: bool = False) -> list[str]:
    received = {} if card.pinned else read_receipt(folder).sha256
    expected = {name: pin.sha256 or received.get(name, "") for name, pin in card.files.items()}
    return [name for name in card.files if remembered_sha256(folder / name, rehash) != expected[name]]


def _download(card: Card, names: list[str], folder: Path, progress: Progress) -> None:
    from sebench.models.hub import Repository

    repo = Repository(str(card.repo), card.revision, "model", progress)
    listed = {} if card.pinned else repo.listing()
    with progress.step(f"Downloading {card.name}", card.megabytes * 10**6 or None, "bytes") as advance:
        for name in names:
            path, target = card.files[name].path or name, folder / name
            if not (expected := card.files[name].sha256 or listed.get(path, ("", 0))[0]):
                raise RunError(f"{card.repo} has no file {path} at revision {card.revision[:12]}.")
            if target.exists():
                if matches(target, expected):  # it arrived, but the run ended before its receipt was written
                    continue
                progress.note(f"{target} is corrupt, so it is fetched again.")
            repo.download(path, expected, target, advance)
    received = {name: remembered_sha256(folder / name) or "" for name in card.files}
    save_receipt(folder, Receipt(card.name, received, fingerprints(card)))
