"""What the built-in judge is asked about the emotion in a voice."""

from msgspec import Struct

from sebench.questions.question import AudioId, Question

BUILTIN = "builtin"  # its name where a language model's could stand
EMOTION_ROLE = "emotion"


class Emotions(Struct, frozen=True):
    probabilities: dict[str, float]  # of every label that the judge knows
    voiceprints: bool  # whether they were heard too

    @property
    def likeliest(self) -> str:
        return max(sorted(self.probabilities), key=self.probabilities.__getitem__)


class SourceStates(Struct, frozen=True):
    mean: tuple[float, ...]


class ClassifyEmotion(Question[Emotions], frozen=True):
    """It holds neither the target nor the words."""

    kind = "emotion-probabilities"
    role = EMOTION_ROLE

    audio: AudioId
    source: AudioId | None  # the same speaker, in any emotion
    voiceprints: bool  # whether the speaker judge can be asked


class EncodeSource(Question[SourceStates], frozen=True):
    kind = "emotion-source"
    role = EMOTION_ROLE

    audio: AudioId
