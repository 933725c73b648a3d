"""Decode audio, identify it by its content, and resample it."""

import hashlib
import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import numpy.typing as npt
import soundfile
import soxr

from sebench.errors import EMPTY_FILE, NOT_AUDIO, UnreadableAudioError

Samples = npt.NDArray[np.float32]

RATE = 16_000
MAX_SECONDS = 300
MAX_FILE_BYTES = 256 * 2**20
MIN_RATE, MAX_RATE = 4_000, 192_000
INTEGER_SCALE_PEAK = 64  # no float recording overshoots by 36 dB, and no int16 speech is this faint
STREAMED_SIZE = 0x7FFF0000  # writers that cannot seek put a size from here up in the header
BLOCK_VALUES = 2**20
CANCELLED_POWER = 0.01  # of what unrelated channels keep when they are mixed


@dataclass(frozen=True, eq=False)
class Clip:
    """Mono audio at its own rate."""

    samples: Samples
    rate: int
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @cached_property
    def id(self) -> str:
        """The same for the same samples and rate, whatever the container."""
        content = hashlib.sha256(f"{self.rate}:".encode())
        content.update(np.ascontiguousarray(self.samples, "<f4").data)
        return content.hexdigest()[:32]

    @cached_property
    def at_16k(self) -> Samples:
        return self.resampled(RATE)

    def derived[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Computed once while the clip is in memory, so that judges share such steps as an alignment."""
        if key not in self._derived:
            self._derived[key] = compute()
        return cast(T, self._derived[key])

    def resampled(self, rate: int) -> Samples:
        return self.samples if rate == self.rate else np.asarray(soxr.resample(self.samples, self.rate, rate))


def from_samples(samples: npt.ArrayLike, rate: int) -> Clip:
    """Check float samples shaped [frames] or [frames, channels], and mix them down."""
    values = np.asarray(samples)
    if not values.size:
        raise UnreadableAudioError("holds no samples")
    mono = _mix_down([values.astype(np.float32, copy=False)])
    _check_limits(len(mono), rate)
    peak = float(np.abs(mono).max())
    if not np.isfinite(peak):
        raise UnreadableAudioError("holds NaN or infinite samples")
    return Clip(mono / np.float32(32768) if peak > INTEGER_SCALE_PEAK else mono, rate)


def decode(path: Path) -> Clip:
    try:
        size = path.stat().st_size
        if size == 0:
            raise UnreadableAudioError(EMPTY_FILE)
        if size > MAX_FILE_BYTES:
            raise UnreadableAudioError(f"is over the limit of {MAX_FILE_BYTES // 2**20} MB")
        with path.open("rb") as file:
            head = file.read(12)
    except OSError:
        raise UnreadableAudioError("cannot be opened (absent, a broken link, or no permission)") from None
    try:
        # soundfile cannot encode a name that is not UTF-8, and on Windows it needs text.
        with _ForwardReader(path if os.name == "nt" else os.fsencode(path)) as sound:
            return from_samples(_mix_down(_blocks(sound, size)), sound.samplerate)
    except soundfile.LibsndfileError:
        raise UnreadableAudioError(_why_undecodable(head)) from None


class _ForwardReader(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        # soundfile seeks after each read, which fails in a FLAC that was written to a pipe.
        return False


def _blocks(sound: soundfile.SoundFile, file_bytes: int) -> Iterator[Samples]:
    length_known = sound.frames < 2**62
    _check_limits(sound.frames if length_known else 0, sound.samplerate)
    if sound.frames == 0 and file_bytes > 1024:
        raise UnreadableAudioError("has a header that says zero length though data follows; its writer never closed it")
    frames = 0
    while len(block := sound.read(BLOCK_VALUES // sound.channels, dtype="float32")):
        yield block
        frames += len(block)
        _check_limits(frames, sound.samplerate)
    # An MP3's length may be an estimate.
    promised = sound.frames * (0.9 if sound.format == "MP3" else 1) if length_known else 0
    if frames < promised or _log_shows_truncation(sound.extra_info):
        raise UnreadableAudioError("is truncated: it ends before its header says it should")


def _log_shows_truncation(log: str) -> bool:
    """libsndfile reads a short WAV or Ogg with no error, and only logs it."""
    short = re.search(r"^data : (\d+) \(should be (\d+)\)", log, re.MULTILINE)
    return bool(short and int(short[2]) < int(short[1]) < STREAMED_SIZE) or "lacks an end-of-stream bit" in log


def _mix_down(blocks: Iterable[Samples]) -> Samples:
    mixed, apart, together = [np.zeros(0, np.float32)], 0.0, 0.0
    for block in blocks:
        mixed.append(block if block.ndim == 1 else block.mean(axis=1, dtype=np.float32))
        if block.ndim == 2:
            apart += float(np.square(block, dtype=np.float64).sum()) / block.shape[1] ** 2
            together += float(np.square(mixed[-1], dtype=np.float64).sum())
    if together < CANCELLED_POWER * apart:
        raise UnreadableAudioError("has channels that cancel when mixed, as one is inverted; save it as mono")
    return np.concatenate(mixed)


def _check_limits(frames: int, rate: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise UnreadableAudioError(f"has a sample rate of {rate} Hz, outside {MIN_RATE} to {MAX_RATE} Hz")
    if frames > MAX_SECONDS * rate:
        raise UnreadableAudioError(f"is over the limit of {MAX_SECONDS} seconds")


def _why_undecodable(head: bytes) -> str:
    if head[4:8] == b"ftyp":
        return "is M4A (AAC), which is not supported; convert it to WAV or FLAC"
    if head[:4] == b"\x1aE\xdf\xa3":
        return "is WebM, which is not supported; convert it to WAV or FLAC"
    if head[:4] in (b"RIFF", b"RF64", b"fLaC", b"OggS"):
        return "is truncated or corrupt"
    return NOT_AUDIO
