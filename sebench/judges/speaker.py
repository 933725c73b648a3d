"""Speaker embeddings from an ONNX model that takes Kaldi filterbanks, such as CAM++ or WeSpeaker's."""

import math
from typing import Annotated, Literal

import kaldi_native_fbank as knf
import numpy as np
from msgspec import Meta

from sebench.audio import RATE, Samples
from sebench.judges.judge import Context, Examples, Finding, Judge, Model, Settings
from sebench.judges.runtime import open_checked
from sebench.questions.voice import CompareVoices, Embedding, EmbedVoice, Similarity

MEL_BINS = 80
MIN_SECONDS = 0.25  # below this the models' pooling has next to nothing to average
MAX_PIECE_SECONDS = 40  # longer clips are embedded in pieces, which bounds memory
BLOCK = RATE // 50
SILENCE_DB = 45  # below the loudest block
KEPT_SILENCE_BLOCKS = 25  # half a second on each side of any sound
PEAK = 0.5  # Kaldi floors each energy, so without a set level a faint clip would lose its quiet bands


class SpeakerSettings(Settings, frozen=True):
    window: Literal["povey", "hamming", "hanning"]
    scale: Literal[1, 32768]
    dimensions: Annotated[int, Meta(gt=0)]
    threshold: Annotated[float, Meta(gt=0, lt=1)]


class SpeakerJudge(Judge):
    kind = "speaker"
    roles = ("speaker",)
    files = ("model.onnx",)
    settings = SpeakerSettings

    def __init__(self, model: Model) -> None:
        self._settings = settings = model.settings
        probe = np.random.default_rng(0).standard_normal((1, 25, MEL_BINS), np.float32)
        wanted = (
            f"a speaker model that turns {MEL_BINS} mel bins into {settings['dimensions']} values, as its card says"
        )
        self._run = open_checked(model.folder / "model.onnx", probe, settings["dimensions"], wanted)
        self._options = knf.FbankOptions()
        self._options.frame_opts.dither = 0
        self._options.frame_opts.window_type = settings["window"]
        self._options.mel_opts.num_bins = MEL_BINS

    def measure(self, question: EmbedVoice | CompareVoices, context: Context) -> Embedding | Similarity:
        if isinstance(question, EmbedVoice):
            return self._embed(context.clip(question.audio).at_16k)
        one, other = (context.ask(EmbedVoice(audio)).vector for audio in (question.audio, question.other))
        cosine = round(math.fsum(a * b for a, b in zip(one, other, strict=True)), 4) if one and other else None
        return Similarity(cosine, self._settings["threshold"])

    def _embed(self, samples: Samples) -> Embedding:
        if len(samples) < MIN_SECONDS * RATE or not np.ptp(samples):
            return Embedding(())
        kept = _without_long_silence(samples / np.abs(samples).max()) * np.float32(PEAK * self._settings["scale"])
        pieces = np.array_split(kept, math.ceil(len(kept) / (MAX_PIECE_SECONDS * RATE)))
        vector = _unit(np.sum([_unit(self._run(self._features(piece)[None])) for piece in pieces], axis=0, dtype=float))
        return Embedding(tuple(vector.round(6).tolist()) if vector.any() else ())

    def _features(self, samples: Samples) -> Samples:
        fbank = knf.OnlineFbank(self._options)
        fbank.accept_waveform(RATE, samples.tolist())
        fbank.input_finished()
        frames = np.stack([fbank.get_frame(index) for index in range(fbank.num_frames_ready)])
        return np.asarray(frames - frames.mean(axis=0))

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return examples.tells_edit_from_source("en_af_heart_to_am_puck")


def _without_long_silence(samples: Samples) -> Samples:
    """The models average over every frame, so padding would pull an embedding away from its voice."""
    power = np.pad(samples, (0, -len(samples) % BLOCK), "edge").reshape(-1, BLOCK).var(axis=1)
    sounding = power >= power.max() * 10 ** (-SILENCE_DB / 10)
    near = np.convolve(sounding, np.ones(2 * KEPT_SILENCE_BLOCKS + 1))[KEPT_SILENCE_BLOCKS:-KEPT_SILENCE_BLOCKS] > 0
    return samples[near.repeat(BLOCK)[: len(samples)]]


def _unit(vector: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(vector)
    return vector / length if 0 < length < np.inf else np.zeros_like(vector)
