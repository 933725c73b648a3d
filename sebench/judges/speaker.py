"""Speaker embeddings from an ONNX model that takes Kaldi filterbanks, such as CAM++ or WeSpeaker's."""

import math
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from sebench.audio import RATE, Clip, Samples
from sebench.dsp import fbank
from sebench.dsp.alignment import FRAME_SECONDS, HOP, align_at_any_level, speech_frames
from sebench.dsp.spectra import widened
from sebench.judges.judge import Context, Examples, Finding, Judge, Model, Settings
from sebench.judges.runtime import open_checked
from sebench.questions.voice import CompareSpokenVoice, CompareVoices, Embedding, EmbedVoice, Similarity

MIN_SECONDS = 0.25  # below this the models' pooling has next to nothing to average
MAX_PIECE_SECONDS = 40  # longer clips are embedded in pieces, which bounds memory
BLOCK = RATE // 50
SILENCE_DB = 45  # below the loudest block
KEPT_SILENCE_BLOCKS = 25  # half a second on each side of any sound
WORD_MARGIN = 4  # frames of the alignment, which take in weak consonants and short gaps
PEAK = 0.5  # Kaldi floors each energy, so without a set level a faint clip would lose its quiet bands


class SpeakerSettings(Settings, frozen=True):
    window: fbank.Window
    scale: Literal[1, 32768]
    dimensions: Annotated[int, Meta(gt=0)]
    threshold: Annotated[float, Meta(gt=0, lt=1)]


class SpeakerJudge(Judge):
    kind = "speaker"
    roles = ("speaker",)
    revision = 2
    files = ("model.onnx",)
    settings = SpeakerSettings

    def __init__(self, model: Model) -> None:
        self._settings = settings = model.settings
        probe = np.random.default_rng(0).standard_normal((1, 25, fbank.BINS), np.float32)
        wanted = (
            f"a speaker model that turns {fbank.BINS} mel bins into {settings['dimensions']} values, as its card says"
        )
        self._run = open_checked(model.folder / "model.onnx", probe, settings["dimensions"], wanted)

    def measure(
        self, question: EmbedVoice | CompareVoices | CompareSpokenVoice, context: Context
    ) -> Embedding | Similarity:
        if isinstance(question, EmbedVoice):
            return self._embed(context.clip(question.audio).at_16k)
        if isinstance(question, CompareVoices):
            return self._compare(context.ask(EmbedVoice(question.audio)), context.ask(EmbedVoice(question.other)))
        words = _source_words(context.clip(question.source), context.clip(question.output))
        return self._compare(self._embed(words), context.ask(EmbedVoice(question.reference)))

    def _compare(self, one: Embedding, other: Embedding) -> Similarity:
        cosine = round(float(np.dot(one.vector, other.vector)), 4) if one.vector and other.vector else None
        return Similarity(cosine, self._settings["threshold"])

    def _embed(self, samples: Samples) -> Embedding:
        if len(samples) < MIN_SECONDS * RATE or not np.ptp(samples):
            return Embedding(())
        kept = _without_long_silence(samples / np.abs(samples).max()) * np.float32(PEAK * self._settings["scale"])
        pieces = np.array_split(kept, math.ceil(len(kept) / (MAX_PIECE_SECONDS * RATE)))
        vector = _unit(np.sum([_unit(self._run(self._features(piece)[None])) for piece in pieces], axis=0, dtype=float))
        return Embedding(tuple(vector.round(6).tolist()) if vector.any() else ())

    def _features(self, samples: Samples) -> Samples:
        frames = fbank.log_mel(fbank.frames_of(samples), self._settings["window"])
        return np.asarray(frames - frames.mean(axis=0))

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return examples.tells_edit_from_source("en_af_heart_to_am_puck")


def _source_words(source: Clip, output: Clip) -> Samples:
    """Each moment of the source's speech picks one of the output, so added speech is left out however long it is."""
    alignment = align_at_any_level(source, output)
    moments = alignment.to_output(np.flatnonzero(speech_frames(alignment.source_bands)) * FRAME_SECONDS)
    picked = np.zeros(len(alignment.output_bands), bool)
    picked[np.rint(moments / FRAME_SECONDS).astype(int)] = True
    return output.at_16k[widened(picked, WORD_MARGIN).repeat(HOP)[: len(output.at_16k)]]


def _without_long_silence(samples: Samples) -> Samples:
    """The models average over every frame, so padding would pull an embedding away from its voice."""
    power = np.pad(samples, (0, -len(samples) % BLOCK), "edge").reshape(-1, BLOCK).var(axis=1)
    sounding = power >= power.max() * 10 ** (-SILENCE_DB / 10)
    return samples[widened(sounding, KEPT_SILENCE_BLOCKS).repeat(BLOCK)[: len(samples)]]


def _unit(vector: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(vector)
    return vector / length if 0 < length < np.inf else np.zeros_like(vector)
