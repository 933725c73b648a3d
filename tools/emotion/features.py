"""Each clip's features, by the judge's own code, as it is and damaged."""

from pathlib import Path
from typing import NamedTuple

import diskcache
import numpy as np

from sebench import audio
from sebench.errors import SebenchError, UnreadableAudioError
from sebench.judges.asr.chain import FIRST
from sebench.judges.emotion import EmotionJudge, output_states, source_states
from sebench.run.workers import map_in_threads
from tools.emotion.damage import damaged

DAMAGED_SHARE = 1 / 3


class Features(NamedTuple):
    """A row for each clip. The last two hold NaN for a clip that has no damaged copy."""

    states: np.ndarray
    voiceprints: np.ndarray
    source_states: np.ndarray
    damaged_states: np.ndarray
    damaged_voiceprints: np.ndarray

    def has_damaged_copy(self, index: int) -> bool:
        return not np.isnan(self.damaged_states[index, 0])


def extract(clips, answers, seed: int, cache_folder: Path) -> Features:
    """Features are kept by their audio and their models, so a second run only fits."""
    recogniser, speaker = answers.local.load(FIRST), answers.local.load("speaker")
    models = EmotionJudge.revision, *map(answers.local.identity, EmotionJudge.uses)

    def heard(clip):
        """None if the clip holds too little speech for a voiceprint."""
        voiceprint = np.array(speaker.embed_excerpt(clip).vector, np.float32)
        return (output_states(recogniser, clip), voiceprint) if voiceprint.size else None

    def of(index):
        clip = _decode(clips[index].path)
        if (key := (clip.id, seed, models)) not in cache:
            rng = np.random.default_rng([seed, int(clip.id, 16)])
            if not (clean := heard(clip)):
                raise SebenchError(f"{clips[index].path} holds too little speech. Take it out of the table.")
            worse = [part * np.nan for part in clean]
            if rng.random() < DAMAGED_SHARE:
                worse = heard(audio.Clip(damaged(clip.at_16k, rng), audio.RATE)) or worse
            cache[key] = *clean, source_states(recogniser, clip), *worse
        return cache[key]

    with diskcache.Cache(cache_folder) as cache:
        rows = map_in_threads(of, range(len(clips)), answers.jobs, answers.options.progress, "Hearing the clips")
    return Features(*map(np.stack, zip(*rows, strict=True)))


def _decode(path: str) -> audio.Clip:
    try:
        return audio.decode(Path(path))
    except UnreadableAudioError as problem:
        raise SebenchError(f"{path} {problem}.") from None
