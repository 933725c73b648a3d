"""Speaker embeddings from an ONNX model that takes Kaldi filterbanks, such as CAM++ or WeSpeaker's."""

import math
from collections.abc import Iterable
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from sebench.audio import RATE, Clip, Samples
from sebench.dsp import fbank
from sebench.dsp.alignment import FRAME_SECONDS, HOP, Times, align_at_any_level, align_clips, clip_bands, speech_frames
from sebench.dsp.spectra import Frames, widened
from sebench.judges.judge import Context, Examples, Finding, Judge, Model, Settings
from sebench.judges.runtime import open_checked
from sebench.questions.voice import (
    CompareSpokenVoice,
    CompareVoices,
    CompareVoiceWithSource,
    Embedding,
    EmbedExcerpt,
    EmbedSameWords,
    EmbedVoice,
    Similarity,
)

MIN_SECONDS = 0.25  # below this the models' pooling has next to nothing to average
MAX_PIECE_SECONDS = 40  # longer clips are embedded in pieces, which bounds memory
BLOCK = RATE // 50
SILENCE_DB = 45  # below the loudest block
KEPT_SILENCE_BLOCKS = 25  # half a second on each side of any sound
WORD_MARGIN = 4  # frames of the alignment, which take in weak consonants and short gaps
STRETCH = 20  # frames of the filterbank, so 0.2 s
LEAST_STRETCHES, SHORT_EXCERPT, LONG_EXCERPT = 2, 8, 25
DOUBTFUL = (0.5, 1.05)  # times the threshold; a short excerpt's cosine in this range gives way to a long one's
PEAK = 0.5  # Kaldi floors each energy, so without a set level a faint clip would lose its quiet bands


class SpeakerSettings(Settings, frozen=True):
    window: fbank.Window
    scale: Literal[1, 32768]
    dimensions: Annotated[int, Meta(gt=0)]
    threshold: Annotated[float, Meta(gt=0, lt=1)]


class SpeakerJudge(Judge):
    kind = "speaker"
    roles = ("speaker",)
    revision = 3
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
        self,
        question: EmbedVoice
        | EmbedExcerpt
        | EmbedSameWords
        | CompareVoices
        | CompareSpokenVoice
        | CompareVoiceWithSource,
        context: Context,
    ) -> Embedding | Similarity:
        if isinstance(question, EmbedVoice):
            return self._embed(context.clip(question.audio).at_16k)
        if isinstance(question, EmbedExcerpt):
            return self.embed_excerpt(context.clip(question.audio), question.stretches)
        if isinstance(question, CompareVoices):
            return self._compare(context.ask(EmbedVoice(question.audio)), context.ask(EmbedVoice(question.other)))
        source, output = context.clip(question.source), context.clip(question.output)
        if isinstance(question, EmbedSameWords):
            moments = align_clips(source, output).to_output(_spread(source, question.stretches))
            return self._embed_around(output.at_16k, moments)
        if isinstance(question, CompareSpokenVoice):
            words = _source_words(source, output)
            return self._compare(self._embed(words), context.ask(EmbedVoice(question.reference)))
        short = self._compare_excerpts(source, output, SHORT_EXCERPT, context)
        doubtful = short.cosine is not None and DOUBTFUL[0] <= short.cosine / short.threshold < DOUBTFUL[1]
        return self._compare_excerpts(source, output, LONG_EXCERPT, context) if doubtful else short

    def embed_excerpt(self, clip: Clip, stretches: int = SHORT_EXCERPT) -> Embedding:
        return self._embed_around(clip.at_16k, _spread(clip, stretches))

    def _compare_excerpts(self, source: Clip, output: Clip, stretches: int, context: Context) -> Similarity:
        voice = context.ask(EmbedExcerpt(source.id, stretches))
        if output.id == source.id:
            return self._compare(voice, voice)
        return self._compare(voice, context.ask(EmbedSameWords(source.id, output.id, stretches)))

    def _compare(self, one: Embedding, other: Embedding) -> Similarity:
        cosine = round(float(np.dot(one.vector, other.vector)), 4) if one.vector and other.vector else None
        return Similarity(cosine, self._settings["threshold"])

    def _embed(self, samples: Samples) -> Embedding:
        if _holds_no_voice(samples):
            return Embedding(())
        kept = _without_long_silence(self._scaled(samples))
        pieces = np.array_split(kept, math.ceil(len(kept) / (MAX_PIECE_SECONDS * RATE)))
        return self._embed_frames(map(fbank.frames_of, pieces))

    def _embed_around(self, samples: Samples, moments: Times) -> Embedding:
        if _holds_no_voice(samples) or len(moments) < LEAST_STRETCHES:
            return Embedding(())
        frames = fbank.frames_of(self._scaled(samples))
        starts = np.rint((moments * RATE - fbank.SIZE / 2) / fbank.HOP - STRETCH / 2).clip(0, len(frames) - STRETCH)
        return self._embed_frames([frames[np.unique(starts.astype(int)[:, None] + np.arange(STRETCH))]])

    def _embed_frames(self, pieces: Iterable[Frames]) -> Embedding:
        features = (fbank.log_mel(piece, self._settings["window"]) for piece in pieces)
        vectors = [_unit(self._run((one - one.mean(axis=0))[None])) for one in features]
        vector = _unit(np.sum(vectors, axis=0, dtype=float))
        return Embedding(tuple(vector.round(6).tolist()) if vector.any() else ())

    def _scaled(self, samples: Samples) -> Samples:
        return np.asarray(samples / np.abs(samples).max() * np.float32(PEAK * self._settings["scale"]))

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return examples.tells_edit_from_source("en_af_heart_to_am_puck")


def _holds_no_voice(samples: Samples) -> bool:
    return len(samples) < MIN_SECONDS * RATE or not np.ptp(samples)


def _spread(clip: Clip, stretches: int) -> Times:
    """The middles of that many stretches, or of as many as the speech fills, at even steps through it."""
    spoken = np.flatnonzero(speech_frames(clip_bands(clip)))
    count = min(stretches, math.ceil(len(spoken) * HOP / (STRETCH * fbank.HOP)))
    middles = (np.arange(count) + 0.5) * len(spoken) / max(count, 1)
    return np.asarray(spoken[middles.astype(int)] * FRAME_SECONDS)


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
