"""The note kept beside downloaded or carried model files, saying what they were when they arrived."""

from pathlib import Path

import msgspec
from msgspec import Struct

from sebench.files import write_whole
from sebench.models.hashes import remembered_sha256

RECEIPT = "receipt.json"


class Receipt(Struct, frozen=True, omit_defaults=True):
    card: str = ""
    sha256: dict[str, str] = {}  # by file name
    fingerprints: dict[str, str] = {}  # as the card gave them
    same_as: str = ""  # the role whose folder holds the files; links do not survive every disk and archive


def read_receipt(folder: Path) -> Receipt:
    """An empty one if there is none to read; the files are then known by their hashes alone."""
    try:
        return msgspec.json.decode((folder / RECEIPT).read_bytes(), type=Receipt)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return Receipt()


def write_receipt(folder: Path, card: str, fingerprints: dict[str, str]) -> None:
    hashes = {name: remembered_sha256(folder / name) or "" for name in fingerprints}
    save_receipt(folder, Receipt(card, hashes, fingerprints))


def save_receipt(folder: Path, receipt: Receipt) -> None:
    write_whole(folder / RECEIPT, msgspec.json.format(msgspec.json.encode(receipt)))
