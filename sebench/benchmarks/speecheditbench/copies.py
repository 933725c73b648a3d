"""Make a whole, checked copy of part of the release, and check a copy."""

from dataclasses import dataclass
from pathlib import Path

from sebench import audio
from sebench.benchmarks.benchmark import Benchmark, data_folder, load_benchmark
from sebench.benchmarks.selection import Selection
from sebench.benchmarks.speecheditbench import release
from sebench.errors import RunError, SebenchError, UnreadableAudioError
from sebench.models import hashes
from sebench.models.profiles import Profile
from sebench.progress import Progress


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
    benchmark = release.pull_rows(root, selection, profile, False, progress)
    needed = _audio_files(benchmark, diagnostics)
    saved = release.saved_listing(benchmark.data)
    listing = saved or release.repository(profile.dataset, progress).listing()
    held = [path for path in needed if path in listing and (root / path).is_file()]
    with progress.step("Checking the audio that is here", len(held)) as advance:
        corrupt = []
        for path in held:
            if not hashes.matches(root / path, listing[path][0]):
                if not saved and root != release.release_folder(profile.dataset):  # so it was not put here by us
                    raise SebenchError(f"{root / path} is not the release's. Remove it, or choose another folder.")
                progress.note(f"{root / path} is corrupt, so it is fetched again.")
                corrupt.append(path)
            advance(1)
    release.save_listing(benchmark.data, listing)
    release.pull_audio(benchmark, needed, profile, False, progress, again=corrupt)
    if absent := [path for path, file in needed.items() if not file.is_file()]:
        raise SebenchError(
            f"{profile.dataset.name} lacks {len(absent):,} files that the rows name, such as {absent[0]}."
        )
    return benchmark, len(needed)


def check(
    data: Path | None, selection: Selection, profile: Profile, diagnostics: bool, offline: bool, progress: Progress
) -> Findings:
    card = profile.dataset
    root = data or release.release_folder(card)
    if data is None and not root.is_dir():
        raise RunError(f"{card.name} has not been downloaded. Run `sebench data pull{profile.option}`.")
    folder = data_folder(root)
    rows = {task: folder / task / "samples.jsonl" for task in selection.tasks if task in card.tasks}
    found = Findings([])
    for task, path in ({} if selection.samples_file else rows).items():
        if not release.rows_match(path, task, card):
            found.problems.append(f"{path} {f'differs from that of {card.name}' if path.exists() else 'is absent'}.")
    try:
        benchmark = load_benchmark(root, selection)
    except SebenchError:
        if found.problems:
            return found
        raise
    found.samples = len(benchmark.samples)
    listing = release.saved_listing(folder)
    if not (listing or offline or found.problems):
        try:
            listing = release.repository(card, progress).listing()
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
        for path in (sample.audio_path, sample.reference_path, sample.clean_path if diagnostics else None)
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
