"""Put a card's files on disk, with the hashes it pins."""

from importlib.util import find_spec
from pathlib import Path

from sebench import folders
from sebench.errors import RunError
from sebench.files import digest
from sebench.models.cards import Card
from sebench.models.hashes import remembered_sha256
from sebench.models.locks import writing_to
from sebench.models.receipt import read_receipt, write_receipt
from sebench.progress import Progress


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
    with writing_to(folder, progress):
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
    from sebench.models import hashes, hub

    repo = hub.Repository(str(card.repo), card.revision)
    listed = {} if card.pinned else hub.listing(repo)
    with progress.step(f"Downloading {card.name}", card.megabytes * 10**6 or None, "bytes") as advance:
        for name in names:
            path, target = card.files[name].path or name, folder / name
            if not (expected := card.files[name].sha256 or listed.get(path, ("", 0))[0]):
                raise RunError(f"{card.repo} has no file {path} at revision {card.revision[:12]}.")
            if target.exists():
                if hashes.matches(target, expected):  # it arrived, but the run ended before its receipt was written
                    continue
                progress.note(f"{target} is corrupt, so it is fetched again.")
            hub.download(repo, path, expected, target, advance)
    write_receipt(folder, card.name, fingerprints(card))
