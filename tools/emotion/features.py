"""Each clip's features, by the judge's own code: as it is, damaged, and lengthened."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import diskcache
import numpy as np

from sebench import audio
from sebench.errors import SebenchError, UnreadableAudioError
from sebench.judges.asr.activity import envelope_of
from sebench.judges.asr.chain import FIRST
from sebench.judges.asr.windows import excerpt, windows
from sebench.judges.emotion import OUTPUT_LAYERS, EmotionJudge, output_states, source_states
from sebench.run.workers import map_in_threads
from tools.emotion.clips import by_voice
from tools.emotion.damage import damaged

DAMAGED_SHARE, LONG_SHARE = 1 / 3, 1 / 2
LONG_SECONDS = (4, 11)  # actors' clips last two or three, and a mean state depends on the length
TEACHER = "asr-en"
TEACHER_DEPTH, TEACHER_LAYERS = 7, 3  # whisper-small's layers 5 to 7
PIECES = 7  # of an actor's clip, each about as long as a word


class Version(IntEnum):
    CLEAN = 0
    DAMAGED = 1
    LONG = 2  # followed by more clips of its speaker and emotion


class Features(NamedTuple):
    """A row for each clip. The first two are [clips, versions, features], with NaN for a version that a clip lacks."""

    states: np.ndarray
    voiceprints: np.ndarray
    source_states: np.ndarray
    teacher_states: np.ndarray  # a larger Whisper's, which only training hears
    piece_offsets: np.ndarray  # [clips, pieces, features]: how far each piece's states lie from the whole clip's

    def has(self, index: int, version: Version) -> bool:
        return not np.isnan(self.states[index, version, 0])


def extract(clips, answers, seed: int, cache_folder: Path) -> Features:
    """Features are kept by their audio and their models, so a second run only fits."""
    recogniser, speaker, teacher = map(answers.local.load, (FIRST, "speaker", TEACHER))
    models = EmotionJudge.revision, *map(answers.local.identity, (*EmotionJudge.uses, TEACHER))
    voices = by_voice(clips, range(len(clips)))

    def heard(clip):
        """None if the clip holds too little speech for a voiceprint."""
        voiceprint = np.array(speaker.embed_excerpt(clip).vector, np.float32)
        return (output_states(recogniser, clip), voiceprint) if voiceprint.size else None

    def kept(measure, clip):
        if (key := (measure.__name__, clip.id, models)) not in cache:
            cache[key] = measure(clip)
        return cache[key]

    def as_source(clip):
        return source_states(recogniser, clip)

    def by_teacher(clip):
        layers = teacher.network.layer_states(_speech(clip, level=True), TEACHER_DEPTH)[-TEACHER_LAYERS:]
        return np.mean([states.mean(axis=0) for states in layers], axis=0)

    def by_piece(clip):
        layers = recogniser.network.layer_states(_speech(clip, level=True), max(OUTPUT_LAYERS))
        states = np.hstack([layers[layer - 1] for layer in OUTPUT_LAYERS])
        return np.array([piece.mean(axis=0) for piece in np.array_split(states, PIECES)]) - states.mean(axis=0)

    def of(index):
        clip = _decode(clips[index].path)
        if not (clean := kept(heard, clip)):
            raise SebenchError(f"{clips[index].path} holds too little speech. Take it out of the table.")
        rng, altered = np.random.default_rng([seed, int(clip.id, 16)]), {}
        if rng.random() < DAMAGED_SHARE:
            altered[Version.DAMAGED] = kept(heard, audio.Clip(damaged(clip.at_16k, rng), audio.RATE))
        alike = [clips[other].path for other in voices[clips[index].voice] if clips[other].label == clips[index].label]
        alike.remove(clips[index].path)
        if alike and rng.random() < LONG_SHARE:
            altered[Version.LONG] = kept(heard, _lengthened(clip, alike, rng))
        lacking = [part * np.nan for part in clean]
        states, voiceprints = zip(clean, *(altered.get(one) or lacking for one in list(Version)[1:]), strict=True)
        return states, voiceprints, kept(as_source, clip), kept(by_teacher, clip), kept(by_piece, clip)

    with diskcache.Cache(cache_folder) as cache:
        rows = map_in_threads(of, range(len(clips)), answers.jobs, answers.options.progress, "Hearing the clips")
    return Features(*map(np.array, zip(*rows, strict=True)))


def _lengthened(clip: audio.Clip, paths: list[str], rng) -> audio.Clip:
    samples, wanted = _speech(clip, level=False), rng.uniform(*LONG_SECONDS) * audio.RATE
    for path in rng.permutation(paths):
        if len(samples) < wanted:
            samples = np.concatenate([samples, _speech(_decode(path), level=False)])
    return audio.Clip(samples, audio.RATE)


def _speech(clip: audio.Clip, level: bool) -> np.ndarray:
    """The window that the recogniser hears first."""
    sound = envelope_of(clip)
    return excerpt(clip.at_16k, next(iter(windows(sound, trim=True)), range(len(sound.level))), level)


def _decode(path: str) -> audio.Clip:
    try:
        return audio.decode(Path(path))
    except UnreadableAudioError as problem:
        raise SebenchError(f"{path} {problem}.") from None
