"""The benchmark's release: only the files that a selection needs, each checked as it arrives or on request."""

import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sebench import audio, folders
from sebench.benchmarks.benchmark import Benchmark, data_folder, load_benchmark
from sebench.benchmarks.samples import Task
from sebench.benchmarks.selection import Selection
from sebench.errors import RunError, SebenchError, UnreadableAudioError
from sebench.files import digest, write_whole
from sebench.models import hashes
from sebench.models.cards import DatasetCard
from sebench.models.hashes import Listing
from sebench.models.profiles import Profile
from sebench.progress import Progress

if TYPE_CHECKING:
    from sebench.models.hub import Repository

PARALLEL_DOWNLOADS = 8
LISTING = "listing.json"  # the hub's hash and size of each file, kept so that audio can be checked offline

# No step of the path may climb, or name a drive or a device, on any system.
_INSIDE_RELEASE = re.compile(r"data(/(?![. ]*(/|\Z))[^/\\:\x00-\x1f]+)+")


def release_folder(card: DatasetCard) -> Path:
    return folders.datasets().absolute() / f"{card.name}-{digest(card)[:8]}"


def open_benchmark(
    data: Path | None, selection: Selection, profile: Profile, offline: bool, progress: Progress
) -> Benchmark:
    """The selected rows of the user's folder, or else of the release. No audio is fetched."""
    if data is not None:
        return load_benchmark(data, selection)
    return pull_rows(release_folder(profile.dataset), selection, profile, offline, progress)


def fetch_audio(
    benchmark: Benchmark, paths_in_rows: Iterable[str], profile: Profile, offline: bool, progress: Progress
) -> None:
    """A folder of the user's is never written to."""
    if _is_ours(benchmark, profile):
        pull_audio(benchmark, paths_in_rows, profile, offline, progress)


def missing_audio(benchmark: Benchmark, paths_in_rows: Iterable[str], profile: Profile) -> tuple[int, int]:
    """How many files and bytes `fetch_audio` would download. Before the first download, the bytes are an estimate."""
    if not _is_ours(benchmark, profile) or not (paths := _to_fetch(benchmark, paths_in_rows)):
        return 0, 0
    if listed := saved_listing(benchmark.data):
        return len(paths), sum(listed[path][1] for path in paths)
    usual = {str(task): files.audio_bytes // max(files.audio_files, 1) for task, files in profile.dataset.tasks.items()}
    return len(paths), sum(usual.get(path.split("/")[1], 0) for path in paths)


def dataset_name(benchmark: Benchmark, profile: Profile) -> str:
    """The card's name if the rows come from files with its hashes."""
    tasks = {sample.task for sample in benchmark.samples}
    files = {task: benchmark.samples_file or benchmark.data / task / "samples.jsonl" for task in tasks}
    pinned = all(rows_match(path, task, profile.dataset) for task, path in files.items())
    return profile.dataset.name if pinned else "custom"


def rows_match(path: Path, task: Task, card: DatasetCard) -> bool:
    return task in card.tasks and path.is_file() and hashes.sha256(path) == card.tasks[task].sha256


def pull_rows(root: Path, selection: Selection, profile: Profile, offline: bool, progress: Progress) -> Benchmark:
    card = profile.dataset
    rows = {task: f"data/{task}/samples.jsonl" for task in selection.tasks if task in card.tasks}
    if selection.samples_file:
        return load_benchmark(root, selection, of_user=False)
    if not rows:
        raise SebenchError(f"{card.name} holds none of the selected tasks.")

    def wanted() -> Listing:
        stale = [task for task, path in rows.items() if not rows_match(root / path, task, card)]
        return {rows[task]: (card.tasks[task].sha256, 0) for task in stale}

    if wanted():
        _refuse_offline(offline, f"The rows of {card.name}", profile.option)
        with folders.writing_to(root, progress):
            for path in (files := wanted()):
                if (root / path).exists():
                    if root != release_folder(card):
                        raise SebenchError(f"{root / path} is not the release's. Remove it, or choose another folder.")
                    progress.note(f"{root / path} is corrupt, so it is fetched again.")
            _download(card, files, root / "data", f"the rows of {card.name}", progress)
    return load_benchmark(root, selection)


def pull_audio(
    benchmark: Benchmark,
    paths_in_rows: Iterable[str],
    profile: Profile,
    offline: bool,
    progress: Progress,
    again: Iterable[str] = (),
) -> None:
    """Fetch the absent files, and those in `again`. One that the release does not hold is left for the caller."""
    card, data = profile.dataset, benchmark.data
    replaced = list(filter(_INSIDE_RELEASE.fullmatch, again))
    if not (paths := _to_fetch(benchmark, paths_in_rows)) and not replaced:
        return
    clean = {sample.clean_path for sample in benchmark.samples}
    options = profile.option + (" --diagnostics" if clean.intersection(paths) else "")
    _refuse_offline(offline, f"{len(paths):,} audio files of {card.name}", options)
    with folders.writing_to(data.parent, progress):
        if not (listed := saved_listing(data)):
            save_listing(data, listed := repository(card, progress).listing())
        # Another run may have fetched some while this one waited.
        if files := {path: listed[path] for path in _absent(benchmark, paths) + replaced if path in listed}:
            _download(card, files, data, f"{len(files):,} audio files", progress)


def repository(card: DatasetCard, progress: Progress) -> Repository:
    from sebench.models.hub import Repository

    return Repository(card.repo, card.revision, "dataset", progress)


def save_listing(data: Path, listed: Listing) -> None:
    write_whole(data / LISTING, msgspec.json.encode(listed))


def saved_listing(data: Path) -> Listing:
    try:
        return msgspec.json.decode((data / LISTING).read_bytes(), type=Listing)
    except OSError, msgspec.DecodeError, UnicodeDecodeError:
        return {}


def _is_ours(benchmark: Benchmark, profile: Profile) -> bool:
    return benchmark.data == release_folder(profile.dataset) / "data"


def _to_fetch(benchmark: Benchmark, paths: Iterable[str]) -> list[str]:
    absent = _absent(benchmark, paths)
    listed = saved_listing(benchmark.data) if absent else {}
    return [path for path in absent if path in listed] if listed else absent


def _absent(benchmark: Benchmark, paths: Iterable[str]) -> list[str]:
    roots = [benchmark.data.parent, *([benchmark.samples_file.parent] if benchmark.samples_file else [])]
    return [
        path
        for path in sorted(set(paths))
        if _INSIDE_RELEASE.fullmatch(path) and not any(os.path.isfile(f"{root}/{path}") for root in roots)  # noqa: PTH113
    ]


def _refuse_offline(offline: bool, what: str, options: str) -> None:
    if offline:
        raise RunError(
            f"{what} have not been downloaded, and this run is offline. "
            f"Run `sebench data pull{options}` where the hub can be reached, or pass --data."
        )


def _download(card: DatasetCard, files: Listing, data: Path, what: str, progress: Progress) -> None:
    repo = repository(card, progress)
    with progress.step(f"Downloading {what}", sum(size for _, size in files.values()) or None, "bytes") as advance:

        def fetch(path: str) -> None:
            (expected, size), cached, target = files[path], release_folder(card) / path, data.parent / path
            if cached.is_file() and hashes.matches(cached, expected):  # when making a copy to carry
                write_whole(target, cached.read_bytes())
                advance(size)
            else:
                repo.download(path, expected, target, advance)

        pool = ThreadPoolExecutor(PARALLEL_DOWNLOADS)
        try:
            list(pool.map(fetch, files))
        except RunError as error:
            pool.shutdown(cancel_futures=True)  # those in flight finish while the lock is still held
            raise RunError(f"{error} Run the command again to resume, or pass --data.") from None
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for none


@dataclass
class Findings:
    problems: list[str]
    samples: int = 0
    hashed: int = 0
    decoded: int = 0  # for want of a hash


def pull(
    root: Path, selection: Selection, profile: Profile, diagnostics: bool, progress: Progress
) -> tuple[Benchmark, int]:
    """The selected rows, and how many audio files they need. Unlike scoring, it hashes the files already there."""
    benchmark = pull_rows(root, selection, profile, False, progress)
    needed = _audio_files(benchmark, diagnostics)
    saved = saved_listing(benchmark.data)
    listing = saved or repository(profile.dataset, progress).listing()
    held = [path for path in needed if path in listing and (root / path).is_file()]
    with progress.step("Checking the audio that is here", len(held)) as advance:
        corrupt = []
        for path in held:
            if not hashes.matches(root / path, listing[path][0]):
                if not saved and root != release_folder(profile.dataset):  # so it was not put here by us
                    raise SebenchError(f"{root / path} is not the release's. Remove it, or choose another folder.")
                progress.note(f"{root / path} is corrupt, so it is fetched again.")
                corrupt.append(path)
            advance(1)
    save_listing(benchmark.data, listing)
    pull_audio(benchmark, needed, profile, False, progress, again=corrupt)
    if absent := [path for path, file in needed.items() if not file.is_file()]:
        raise SebenchError(
            f"{profile.dataset.name} lacks {len(absent):,} files that the rows name, such as {absent[0]}."
        )
    return benchmark, len(needed)


def check(
    data: Path | None, selection: Selection, profile: Profile, diagnostics: bool, offline: bool, progress: Progress
) -> Findings:
    card = profile.dataset
    root = data or release_folder(card)
    if data is None and not root.is_dir():
        raise RunError(f"{card.name} has not been downloaded. Run `sebench data pull{profile.option}`.")
    folder = data_folder(root)
    rows = {task: folder / task / "samples.jsonl" for task in selection.tasks if task in card.tasks}
    found = Findings([])
    for task, path in ({} if selection.samples_file else rows).items():
        if not rows_match(path, task, card):
            found.problems.append(f"{path} {f'differs from that of {card.name}' if path.exists() else 'is absent'}.")
    try:
        benchmark = load_benchmark(root, selection)
    except SebenchError:
        if found.problems:
            return found
        raise
    found.samples = len(benchmark.samples)
    listing = saved_listing(folder)
    if not (listing or offline or found.problems):
        try:
            listing = repository(card, progress).listing()
        except RunError as error:
            raise RunError(f"{error} With --offline, the audio is decoded but not checked against the hub.") from None
    needed = _audio_files(benchmark, diagnostics)
    with progress.step("Checking audio", len(needed)) as advance:
        for written, file in needed.items():
            if fault := _fault(file, listing[written][0] if written in listing else None):
                found.problems.append(f"{file} {fault}.")
            advance(1)
    found.hashed = len(needed.keys() & listing.keys())
    found.decoded = len(needed) - found.hashed
    return found


def _audio_files(benchmark: Benchmark, diagnostics: bool) -> dict[str, Path]:
    return {
        path: benchmark.locate(sample, path)
        for sample in benchmark.samples
        for path in sample.audio_paths(diagnostics)
        if path
    }


def _fault(file: Path, expected: str | None) -> str | None:
    if not file.is_file():
        return "is absent"
    if expected:
        return None if hashes.matches(file, expected) else "differs from the hub's"
    try:
        audio.decode(file)
    except UnreadableAudioError as error:
        return str(error)
    return None
