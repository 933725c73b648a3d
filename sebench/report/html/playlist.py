"""Which of a page's clips are embedded, which are linked, and which can no longer be played."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from sebench.progress import Progress
from sebench.questions.question import AudioId
from sebench.report.html.clips import FOR_READERS, Recording, durations, encode_all
from sebench.report.html.traces import Traces
from sebench.run.records import Run

MAX_EMBEDDED_SAMPLES = 200
MAX_EMBEDDED_SECONDS = 4500  # about 20 MB of the page


class Playable(Struct, frozen=True, omit_defaults=True):
    seconds: float | None = None
    mp3: int | None = None  # its number in the page
    traces: Traces | None = None
    link: str = ""
    problem: str = ""  # a clause that holds no path


class Playlist:
    def __init__(
        self,
        samples: Sequence[list[Recording]],
        with_pitch: Collection[AudioId],
        runs: Iterable[Run],
        folder: Path,
        progress: Progress,
    ) -> None:
        """`samples` holds the recordings of each sample, those most worth embedding first."""
        everything = list(dict.fromkeys(recording for sample in samples for recording in sample))
        seconds, problems = durations(everything, runs, progress)
        encoded, late_problems = encode_all(_to_embed(samples, seconds), FOR_READERS, progress, with_pitch)
        problems |= late_problems
        embedded = {audio_id: number for number, audio_id in enumerate(sorted(encoded))}
        self.mp3s = [encoded[audio_id].mp3 for audio_id in embedded]
        self.numbers = {recording: number for number, recording in enumerate(everything)}
        self.clips: list[Playable] = []
        links = _Links(folder)
        for recording in everything:
            if recording in problems or recording.path is None:
                self.clips.append(Playable(problem=problems[recording]))
            elif found := encoded.get(recording.id):
                self.clips.append(Playable(round(found.seconds, 3), embedded[recording.id], found.traces))
            else:
                self.clips.append(Playable(round(seconds[recording], 3), link=links.to(recording.path)))

    def holds(self, sample: Iterable[Recording]) -> bool:
        """Whether the sample plays wherever the page is opened."""
        clips = [self.clips[self.numbers[recording]] for recording in sample]
        return any(clip.mp3 is not None for clip in clips) and not any(clip.link for clip in clips)


def _to_embed(samples: Sequence[list[Recording]], seconds: dict[Recording, float]) -> list[Recording]:
    chosen, count, total = dict[AudioId, Recording](), 0, 0.0
    for sample in samples:
        playable = [recording for recording in sample if recording in seconds]
        new = {recording.id: recording for recording in playable if recording.id not in chosen}
        more = sum(seconds[recording] for recording in new.values())
        if playable and total + more <= MAX_EMBEDDED_SECONDS:
            chosen, count, total = chosen | new, count + 1, total + more
        if count == MAX_EMBEDDED_SAMPLES:
            break
    return list(chosen.values())


class _Links:
    """Relative, so that they say no more about this machine than they must, and survive a move of the whole tree."""

    def __init__(self, folder: Path) -> None:
        self._start = os.path.abspath(folder)  # noqa: PTH100 (a browser does not resolve symbolic links either)
        self._folders: dict[str, str] = {}

    def to(self, path: str) -> str:
        parent, name = os.path.split(path)
        if parent not in self._folders:
            try:
                self._folders[parent] = quote(os.path.relpath(parent, self._start).replace(os.sep, "/"))
            except ValueError:  # on another Windows drive
                self._folders[parent] = Path(parent).as_uri()
        return f"{self._folders[parent]}/{quote(name)}"
