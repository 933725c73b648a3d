"""Identify audio files by their content, and find them again by that identity."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from sebench import audio
from sebench.errors import RunError, UnreadableAudioError
from sebench.files import file_marks
from sebench.progress import Progress
from sebench.questions.question import AudioId
from sebench.run import environment
from sebench.run.workers import map_in_threads
from sebench.store.measurements import Store


class Recording(msgspec.Struct, frozen=True, array_like=True):
    id: AudioId | None
    seconds: float = 0.0
    problem: str = ""  # why there is no id, as a clause


class Recordings:
    """Holds paths, not samples, so memory stays flat however many there are."""

    def __init__(self, store: Store, jobs: int, progress: Progress) -> None:
        self._store, self._jobs, self._progress = store, jobs, progress
        self._paths: dict[AudioId, str] = {}
        self.by_path: dict[str, Recording] = {}
        self.seconds: dict[AudioId, float] = {}
        self.marks: dict[str, tuple[str, float]] = {}

    def identify(self, paths: Iterable[str], label: str) -> None:
        """Decodes only files that have changed since they were last seen."""
        marks = {path: file_marks(path) for path in dict.fromkeys(paths) if path not in self.by_path}
        keys = {path: f"file:{environment.fingerprint()}:{mark}:{path!a}" for path, mark in marks.items() if mark}
        stored = {path: self._store.get(key) for path, key in keys.items()}
        found = {path: msgspec.json.decode(text, type=Recording) for path, text in stored.items() if text}
        new = [path for path in marks if path not in found]
        found.update(zip(new, map_in_threads(_inspect, new, self._jobs, self._progress, label), strict=True))
        lasting = [path for path in new if found[path].id and path in keys]
        self._store.put({keys[path]: msgspec.json.encode(found[path]).decode() for path in lasting})
        self.by_path.update(found)
        for path, recording in found.items():
            if recording.id:
                self._paths[recording.id], self.seconds[recording.id] = path, recording.seconds
                if mark := marks[path]:
                    self.marks[path] = mark, recording.seconds

    def load(self, audio_id: AudioId) -> audio.Clip:
        path = self._paths[audio_id]
        try:
            clip = audio.decode(Path(path))
        except UnreadableAudioError:
            clip = None
        if clip is None or clip.id != audio_id:
            raise RunError(f"{path} changed while it was being scored. Run the command again; it resumes.")
        return clip


def _inspect(path: str) -> Recording:
    try:
        clip = audio.decode(Path(path))
    except UnreadableAudioError as problem:
        return Recording(None, problem=str(problem))
    return Recording(clip.id, clip.seconds)
