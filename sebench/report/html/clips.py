"""Find a run's audio again, make sure that it is what was scored, and compress it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import lameenc
import numpy as np

from sebench import audio
from sebench.errors import UnreadableAudioError
from sebench.files import file_marks
from sebench.progress import Progress
from sebench.questions.question import AudioId
from sebench.report.html.traces import Traces, traces
from sebench.run.environment import usable_cores
from sebench.run.records import DatasetRow, Run, SampleResult
from sebench.run.workers import map_in_threads

MOVED = "is no longer where it was when it was scored"
CHANGED = "has changed since it was scored"


class Recording(NamedTuple):
    id: AudioId
    path: str | None


class Quality(NamedTuple):
    rate: int
    kbps: int


FOR_READERS = Quality(audio.RATE, 32)  # the band that the judges hear, small enough to send
FOR_LISTENERS = Quality(32_000, 56)  # they judge noise and reverberation, so the codec must add little of either


@dataclass(frozen=True)
class Encoded:
    mp3: bytes  # the one compressed format that every browser plays
    seconds: float
    traces: Traces


def recordings(run: Run, sample: SampleResult, entry: DatasetRow) -> dict[str, Recording]:
    """By role: source, reference and output, of which the last two may be absent."""
    files = run.info.files.get(sample.key)
    ids = {"source": entry.source_hash, "reference": entry.reference_hash, "output": sample.output_hash}
    return {role: Recording(found, getattr(files, role, None)) for role, found in ids.items() if found}


def durations(
    wanted: Iterable[Recording], runs: Iterable[Run], progress: Progress
) -> tuple[dict[Recording, float], dict[Recording, str]]:
    """The length of each recording that is still what was scored, and what became of the others."""
    untouched = {}
    for run in runs:
        for row in run.rows:
            for recording in recordings(run, *row).values():
                marks, seconds = run.info.recordings.get(recording.path or "", ("", 0.0))
                if recording.path and marks and file_marks(recording.path) == marks:
                    untouched[recording] = seconds
    decoded, problems = _with_each(
        (one for one in wanted if one not in untouched), lambda clip: clip.seconds, progress, "Checking audio"
    )
    return untouched | decoded, problems


def encode_all(
    wanted: Iterable[Recording], quality: Quality, progress: Progress, with_pitch: Collection[AudioId] = ()
) -> tuple[dict[AudioId, Encoded], dict[Recording, str]]:
    def encode(clip: audio.Clip) -> Encoded:
        return Encoded(_mp3(clip, quality), clip.seconds, traces(clip, clip.id in with_pitch))

    encoded, problems = _with_each(wanted, encode, progress, "Compressing audio")
    return {recording.id: one for recording, one in encoded.items()}, problems


def _with_each[T](
    wanted: Iterable[Recording], use: Callable[[audio.Clip], T], progress: Progress, label: str
) -> tuple[dict[Recording, T], dict[Recording, str]]:
    results, problems = dict[Recording, T](), dict[Recording, str]()

    def attempt(recording: Recording) -> None:
        clip = _load(recording)
        if isinstance(clip, str):
            problems[recording] = clip
        else:
            results[recording] = use(clip)

    map_in_threads(attempt, list(dict.fromkeys(wanted)), usable_cores(), progress, label)
    return results, problems


def _load(recording: Recording) -> audio.Clip | str:
    try:
        if recording.path is None or not Path(recording.path).is_file():
            return MOVED
        clip = audio.decode(Path(recording.path))
    except OSError:
        return "cannot be opened"
    except UnreadableAudioError as problem:
        return f"{CHANGED}, and now {problem}"
    return clip if clip.id == recording.id else CHANGED


def _mp3(clip: audio.Clip, quality: Quality) -> bytes:
    samples = clip.resampled(quality.rate)
    samples = np.pad(samples, (0, max(0, quality.rate // 10 - len(samples))))  # a browser needs a few whole frames
    encoder = lameenc.Encoder()
    encoder.set_channels(1)
    encoder.set_in_sample_rate(quality.rate)
    encoder.set_out_sample_rate(quality.rate)
    encoder.set_bit_rate(quality.kbps)  # constant, so that any browser can tell the length and seek
    encoder.set_quality(7)  # five times as fast as libsndfile's fixed setting, and as close to the input
    pcm = (samples * (32767 / max(1.0, float(np.abs(samples).max())))).astype(np.int16)
    return bytes(encoder.encode(pcm.tobytes()) + encoder.flush())
