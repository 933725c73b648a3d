"""The built-in emotion judge: a linear head on what the recogniser and the speaker judge compute anyway.

Its features are Whisper's mean states over the output, an early layer's over the middle of the source, and the two
voiceprints. The source allows for the speaker's habit and the channel. Whisper's late layers, which know most about
the words, are left out.
"""

import json
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from sebench.audio import RATE, Clip, Samples
from sebench.dsp.alignment import clip_bands, speech_frames
from sebench.errors import JudgeUnavailableError, RunError
from sebench.judges.asr.chain import FIRST
from sebench.judges.asr.whisper.recogniser import WhisperJudge
from sebench.judges.asr.windows import EDGE_FRAMES, excerpt
from sebench.judges.judge import Context, Examples, Finding, Judge, Model
from sebench.judges.speaker import SHORT_EXCERPT, SpeakerJudge
from sebench.questions.emotion import EMOTION_ROLE, ClassifyEmotion, Emotions, EncodeSource, SourceStates
from sebench.questions.question import AudioId
from sebench.questions.voice import EmbedExcerpt, EmbedSameWords

HEAD_FILE = "head.safetensors"
OUTPUT_LAYERS = (2, 3, 4)
SOURCE_LAYER = 2
SOURCE_FRAMES = 75  # 1.5 s; more of the source, or a later layer, costs time and gains next to nothing
SOURCE_STEP = 2  # every other position gives as good a mean, at half the cost
SAME_MODEL_COSINE = 0.99

# A head has a matrix for each: the output's states; the source's as well; and the two voiceprints as well.
ALONE, WITH_SOURCE, WITH_VOICEPRINTS = "alone", "with_source", "with_voiceprints"


class Head(NamedTuple):
    labels: list[str]
    weights: dict[str, Samples]  # each [features + 1, labels], with the bias last
    # What the models that it was trained on make of a fixed sound. Unlike a file's hash, that survives a new export.
    recogniser_probe: Samples
    speaker_probe: Samples

    @classmethod
    def read(cls, path: Path) -> Head:
        try:
            with safe_open(path, "np") as file:
                weights = {name: file.get_tensor(name) for name in (ALONE, WITH_SOURCE, WITH_VOICEPRINTS)}
                probes = file.get_tensor("recogniser_probe"), file.get_tensor("speaker_probe")
                return cls(json.loads((file.metadata() or {})["labels"]), weights, *probes)
        except (SafetensorError, KeyError, ValueError) as error:
            raise RunError(f"{path} is not an emotion head as tools/emotion writes them: {error}") from None

    def to_bytes(self) -> bytes:
        probes = {"recogniser_probe": self.recogniser_probe, "speaker_probe": self.speaker_probe}
        tensors = {name: np.ascontiguousarray(values, np.float32) for name, values in (self.weights | probes).items()}
        return save(tensors, {"labels": json.dumps(self.labels)})


class EmotionJudge(Judge):
    kind = "emotion"
    roles = (EMOTION_ROLE,)
    revision = 3
    files = (HEAD_FILE,)
    uses = (FIRST, "speaker")

    def __init__(self, model: Model) -> None:
        self._head = Head.read(model.folder / HEAD_FILE)
        self._fits: dict[str, bool] = {}  # by role

    def measure(self, question: ClassifyEmotion | EncodeSource, context: Context, /) -> Emotions | SourceStates:
        recogniser, clip = self._recogniser(context), context.clip(question.audio)
        if isinstance(question, EncodeSource):
            return SourceStates(tuple(source_states(recogniser, clip).astype(float).round(5).tolist()))
        heard, features = ALONE, output_states(recogniser, clip)
        if question.source:
            heard, features = WITH_SOURCE, np.hstack([features, context.ask(EncodeSource(question.source)).mean])
            if question.voiceprints and (voiceprints := self._voiceprints(question.audio, question.source, context)):
                heard, features = WITH_VOICEPRINTS, np.hstack([features, voiceprints])
        chances = probabilities(features, self._head.weights[heard]).astype(float).round(4).tolist()
        return Emotions(dict(zip(self._head.labels, chances, strict=True)), heard == WITH_VOICEPRINTS)

    def _recogniser(self, context: Context) -> WhisperJudge:
        recogniser = cast(WhisperJudge, context.judge(FIRST))
        if FIRST not in self._fits:
            self._fits[FIRST] = _is_same(recogniser_probe(recogniser), self._head.recogniser_probe)
        if not self._fits[FIRST]:
            raise JudgeUnavailableError(
                f"The emotion head was trained on another model than this `{FIRST}`. The bundled one needs "
                "whisper-base; tools/emotion trains one for any Whisper."
            )
        return recogniser

    def _voiceprints(self, output: AudioId, source: AudioId, context: Context) -> tuple[float, ...]:
        """Empty if either clip has none, or if the head was trained on another speaker model's."""
        if "speaker" not in self._fits:
            speaker = cast(SpeakerJudge, context.judge("speaker"))
            self._fits["speaker"] = _is_same(speaker_probe(speaker), self._head.speaker_probe)
        after = context.ask(EmbedSameWords(source, output, SHORT_EXCERPT)).vector
        before = context.ask(EmbedExcerpt(source, SHORT_EXCERPT)).vector
        return after + before if after and before and self._fits["speaker"] else ()

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        """The demo's emotions are caricatures, which no head need name rightly."""
        example = examples.get("en_happy")
        plain, lively = (
            examples.ask(ClassifyEmotion(audio, example.source, voiceprints=False)).likeliest
            for audio in (example.source, example.output)
        )
        return Finding(plain != lively, f"It hears a plain sentence as {plain}, and a lively edit of it as {lively}.")


def output_states(recogniser: WhisperJudge, clip: Clip) -> Samples:
    return np.hstack([recogniser.layer_means(clip)[layer - 1] for layer in OUTPUT_LAYERS])


def source_states(recogniser: WhisperJudge, clip: Clip) -> Samples:
    spoken = np.flatnonzero(speech_frames(clip_bands(clip))).tolist() or [0]  # the alignment has these bands anyway
    frames = range(max(spoken[0] - EDGE_FRAMES, 0), spoken[-1] + 1 + EDGE_FRAMES)
    middle = frames[max(len(frames) - SOURCE_FRAMES, 0) // 2 :][:SOURCE_FRAMES]
    return _early_states(recogniser, excerpt(clip.at_16k, middle, level=True), SOURCE_STEP)


def probabilities(features: Samples, weights: Samples) -> Samples:
    """Of each label, for one row of features or for many."""
    logits = features @ weights[:-1] + weights[-1]
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def recogniser_probe(recogniser: WhisperJudge) -> Samples:
    return _early_states(recogniser, _probe_sound())


def speaker_probe(speaker: SpeakerJudge) -> Samples:
    return np.array(speaker.embed_excerpt(Clip(_probe_sound(), RATE)).vector, np.float32)


def _early_states(recogniser: WhisperJudge, samples: Samples, step: int = 1) -> Samples:
    return np.asarray(recogniser.network.layer_states(samples, SOURCE_LAYER, step)[-1].mean(axis=0))


def _probe_sound() -> Samples:
    """A second of a rising buzz, in bursts like syllables."""
    seconds = np.arange(RATE) / RATE
    sawtooth = (120 * seconds + 90 * seconds**2) % 1 - 0.5
    return np.asarray(sawtooth * np.sin(10 * seconds) ** 2, np.float32)


def _is_same(one: Samples, other: Samples) -> bool:
    lengths = np.linalg.norm(one) * np.linalg.norm(other)
    return one.shape == other.shape and bool(one @ other > SAME_MODEL_COSINE * lengths)
