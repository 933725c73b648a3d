"""Find a system's outputs: files named after their samples, at any depth."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sebench.benchmarks.samples import TASKS, Sample
from sebench.errors import SebenchError
from sebench.phrases import counted, first_few

# Formats that cannot be decoded are found too, so that their samples say why they failed.
AUDIO_SUFFIXES = frozenset({".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".mp4", ".webm"})
_TRIED_FOR_A_HINT = 3


@dataclass(frozen=True)
class Outputs:
    folder: Path
    files: dict[str, list[str]]  # by sample key; several when the folder is ambiguous
    unmatched: list[str]  # relative to the folder

    def describe_unmatched(self, samples: list[Sample]) -> str:
        files = counted(len(self.unmatched), "file")
        return f"No sample matches {files}: {first_few(self.unmatched)}.{self._renaming_hint(samples)}"

    def nothing_matches(self, samples: list[Sample]) -> str:
        first = samples[0]
        expected = f"{first.task}/{first.sample_id}.wav or {first.sample_id}.wav (or .flac, .mp3, .ogg, .opus)"
        found = self.describe_unmatched(samples) if self.unmatched else "It holds no audio for the selected samples."
        return (
            f"No file in {self.folder} is named after a selected sample. Expected names such as {expected}. "
            f"{found} `sebench inputs` lists every expected path."
        )

    def _renaming_hint(self, samples: list[Sample]) -> str:
        for name in self.unmatched[:_TRIED_FOR_A_HINT]:
            stem = Path(name).stem
            inside = max((sample.sample_id for sample in samples if sample.sample_id in stem), key=len, default="")
            if inside == stem:
                return f" {name} is in another task's folder."
            if inside:
                extra = " and ".join(repr(part) for part in stem.split(inside, 1) if part)
                return f" Remove {extra} from such names: a file is named after its sample id alone."
        return ""


def find_outputs(
    folder: Path, samples: list[Sample], unselected_ids: frozenset[str] = frozenset(), skip: Path | None = None
) -> Outputs:
    """`skip` is the dataset's folder, whose sources bear the same names as the outputs."""
    if not folder.is_dir():
        problem = "is a file. For one pair, run `sebench check SOURCE OUTPUT`" if folder.exists() else "does not exist"
        raise SebenchError(f"The outputs folder {folder} {problem}.")
    if any(sample.from_table for sample in samples):
        return _of_table(folder, samples, unselected_ids)
    return _by_id(folder, samples, unselected_ids, skip)


def _of_table(folder: Path, samples: list[Sample], unselected_ids: frozenset[str]) -> Outputs:
    """A table's sources bear their samples' ids and may lie anywhere, so they must not be taken for outputs.

    They are, only where a row says so, or where the folder holds them and nothing else.
    """
    top, found = os.path.abspath(folder), _by_id(folder, samples, unselected_ids, None)  # noqa: PTH100
    inputs = {path for sample in samples for path in sample.audio_paths(False) if path}
    by_id = {key: [os.path.normpath(path) for path in paths] for key, paths in found.files.items()}
    files = {key: [path for path in paths if path not in inputs] for key, paths in by_id.items()}
    files |= {sample.key: _named(top, sample.output_paths, inputs) for sample in samples if sample.output_paths}
    if not any(files.values()):
        files = {key: [path for path in paths if Path(path).parent == Path(top)] for key, paths in by_id.items()}
    used = inputs.union(*files.values())
    unmatched = [name for name in found.unmatched if os.path.normpath(f"{top}/{name}") not in used]
    return Outputs(folder, {key: paths for key, paths in files.items() if paths}, unmatched)


def _named(top: str, written: tuple[str, ...], inputs: set[str]) -> list[str]:
    """The first that exists of the row's paths, and of the ends of its own, which may be another machine's."""
    parts = written[0].split("/")
    ends = ("/".join(parts[start:]) for start in range(1, len(parts)))
    first, *others = (os.path.normpath(os.path.join(top, path)) for path in (*written, *ends))  # noqa: PTH118
    return list(filter(os.path.isfile, [first, *(path for path in others if path not in inputs)]))[:1]


def _by_id(folder: Path, samples: list[Sample], unselected_ids: frozenset[str], skip: Path | None) -> Outputs:
    by_name = defaultdict[str, list[Sample]](list)
    for sample in samples:
        by_name[folded(sample.sample_id)].append(sample)
    selected_tasks, unselected = {sample.task for sample in samples}, {folded(name) for name in unselected_ids}
    files, unmatched = defaultdict[str, list[str]](list), []
    for path, task in walk(str(folder.absolute()), skip):
        stem, suffix = os.path.splitext(os.path.basename(path))  # noqa: PTH119, PTH122
        is_audio = suffix.lower() in AUDIO_SUFFIXES
        named = [sample for sample in by_name.get(folded(stem), ()) if is_audio and task in (None, sample.task)]
        for sample in [sample for sample in named if sample.sample_id == stem] or named:
            files[sample.key].append(path)
        wanted_here = task is None or task in selected_tasks
        if not named and wanted_here and folded(stem) not in unselected and (is_audio or folded(stem) in by_name):
            unmatched.append((not is_audio, os.path.relpath(path, folder)))
    # Side files such as <id>.json are worth naming only when they are all there is.
    return Outputs(folder, dict(files), [name for other, name in sorted(unmatched) if not (other and files)])


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def walk(top: str, skip: Path | None = None) -> Iterator[tuple[str, str | None]]:
    """Each file, with the task whose folder it lies in."""
    seen = {os.path.realpath(skip)} - {os.path.realpath(top)} if skip else set()
    for parent, children, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            children.clear()
            continue
        seen.add(real)
        children[:] = sorted(child for child in children if not child.startswith((".", "__MACOSX")))
        inner_first = reversed(Path(parent).relative_to(top).parts)
        task = next((part.lower() for part in inner_first if part.lower() in TASKS), None)
        yield from ((f"{parent}{os.sep}{name}", task) for name in sorted(names) if not name.startswith("."))
