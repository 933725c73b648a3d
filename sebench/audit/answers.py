"""The files that listeners save from the audit page."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from sebench.audit.queries import UNSURE, queries
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.errors import SebenchError
from sebench.files import digest
from sebench.run.records import Run, SampleResult

ANSWERS_FORMAT = 2  # format 1 has no answers about aspects
MAX_ANSWERS_BYTES = 16 * 2**20


class Answers(msgspec.Struct, frozen=True):
    format: int
    run: str  # the run's fingerprint
    sitting: str  # random, and the same in every file that one listener saves from one page
    answers: dict[str, dict[str, str]]  # by token, then by query
    listener: str = ""


def fingerprint(run: Run) -> str:
    """Of the rows and their audio, which is all that listeners hear: their answers outlive a change of judge."""
    rows = run.rows
    return digest([(entry.row, entry.source_hash, entry.reference_hash, one.output_hash) for one, entry in rows])[:32]


def token(run_id: str, sample: SampleResult) -> str:
    return digest([run_id, sample.key])[:16]


def read_answers(paths: Sequence[Path], run: Run) -> list[Answers]:
    run_id = fingerprint(run)
    rows = {token(run_id, sample): entry.row for sample, entry in run.rows}
    firsts, found = dict[str, Path](), []
    for path in paths:
        saved = _read(path)
        if saved.run != run_id:
            raise SebenchError(
                f"{path} answers an audit of another run: its rows or audio are not those of {run.folder}."
            )
        if saved.sitting in firsts:
            raise SebenchError(
                f"{firsts[saved.sitting]} and {path} were saved by one listener. Give the later one only."
            )
        firsts[saved.sitting] = path
        for name, given in saved.answers.items():
            allowed = {query.id: query.choices for query in queries(parse_row(rows[name]))} if name in rows else {}
            if any(key not in allowed or answer not in (*allowed[key], UNSURE) for key, answer in given.items()):
                raise SebenchError(
                    f"{path} is damaged: what it holds under {name} is not an answer that the page offers."
                )
        found.append(saved)
    return found


def _read(path: Path) -> Answers:
    try:
        if path.stat().st_size > MAX_ANSWERS_BYTES:
            raise SebenchError(f"{path} is over the limit of {MAX_ANSWERS_BYTES // 2**20} MB for a file of answers.")
        saved = msgspec.json.decode(path.read_text("utf-8-sig"), type=Answers)
    except OSError as error:
        raise SebenchError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SebenchError(f"{path} is not UTF-8 text. Give the file that the audit page saved.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise SebenchError(f"{path} is not a file saved by the audit page's Save button: {error}") from None
    if saved.format > ANSWERS_FORMAT:
        raise SebenchError(f"{path} is in format {saved.format}, which is newer than this sebench. Upgrade sebench.")
    return saved
