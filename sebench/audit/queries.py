"""What a listener is asked about a sample, and which answer means a pass."""

from dataclasses import dataclass
from typing import Literal

from sebench.benchmarks.edits import (
    ASPECTS,
    Aspect,
    BackgroundEdit,
    ContentEdit,
    Edit,
    EmotionEdit,
    EnhancementEdit,
    EventEdit,
    PitchEdit,
    RoomEdit,
    SpeakerEdit,
    SpeedEdit,
    StressEdit,
    StyleEdit,
    VolumeEdit,
)
from sebench.benchmarks.samples import Sample
from sebench.questions.ratings import EMOTIONS
from sebench.text.align import Piece, diff
from sebench.text.annotation import blank_markup
from sebench.text.tokens import language_of

Heard = Literal["target", "preservation"] | Aspect  # the verdicts that listeners check
HEARD: tuple[Heard, ...] = ("target", "preservation", *ASPECTS)
UNSURE = "unsure"

_SAME: dict[Aspect, str] = {
    "voice": "The same person's voice?",
    "pace": "The same pace?",
    "pitch": "The same pitch, overall?",
    "sound": "The same background, room and clarity? Loudness does not count.",
}
_STYLES = {
    "public-broadcast": "like a newsreader: projected, with authority, for a wide audience",
    "intimate": "intimate: quiet, warm and near, for one listener",
    "dramatic": "dramatic: heightened as on a stage, with large swings",
    "restrained-flat": "restrained and flat: held back, with little variation",
    "storytelling": "like a storyteller, leading the listener through a scene",
    "conversational": "conversational: easy, unplanned, everyday talk",
}
_SURROUNDINGS = {
    "bathroom": "the short reverberation of a bathroom",
    "small_room": "the reverberation of a small room",
    "large_hall": "the long reverberation of a large hall",
    "outdoor": "outdoor sounds in the background",
    "crowd": "a crowd in the background",
    "music": "music in the background",
}


@dataclass(frozen=True)
class Query:
    id: str
    text: str
    passes: str = "yes"  # never shown to the listener
    choices: tuple[str, ...] = ("yes", "no")
    compare_with: tuple[str, ...] = ()  # the clips that are needed beside the output
    quote: str = ""
    checks: Heard = "target"

    def verdict(self, answer: str | None) -> bool | None:
        return None if answer in (None, UNSURE) else answer == self.passes


def queries(sample: Sample) -> list[Query]:
    """One for each edit, one for the words, and one for each aspect that the row must keep."""
    aside = " Leave aside the change asked about above." if sample.content else ""
    text = f"Does the output say this text, with at most one word in ten wrong, missing or added?{aside}"
    return [
        *(_about(edit, f"edit{number}") for number, edit in enumerate(sample.edits, 1)),
        Query("words", text, quote=" ".join(blank_markup(sample.expected_text).split()), checks="preservation"),
        *(Query(name, _SAME[name], compare_with=("source",), checks=name) for name in ASPECTS if sample.keeps(name)),
    ]


def _about(edit: Edit, name: str) -> Query:
    match edit:
        case SpeakerEdit():
            return Query(
                name, "Is the output in the same person's voice as the reference?", compare_with=("reference",)
            )
        case EmotionEdit():
            text = "Which emotion is strongest in the output's voice? Go by the voice, not the words."
            meanings = (f"{label}: {own}" for label, own in zip(edit.labels, edit.descriptions, strict=True) if own)
            return Query(name, text, edit.emotion, edit.labels or EMOTIONS[edit.taxonomy], quote="\n".join(meanings))
        case StyleEdit() if edit.description:
            return Query(name, "Does the output's manner of speaking clearly fit this?", quote=edit.description)
        case StyleEdit():
            return Query(name, f"Is the output's manner of speaking clearly {_STYLES[edit.style]}?")
        case EventEdit():
            text = f"Is there a noticeable {edit.event} in the output? A faint one does not count."
            return Query(name, text, "yes" if edit.operation == "add" else "no")
    return Query(name, _against_source(edit), compare_with=("source",))


def _against_source(edit: Edit) -> str:
    match edit:
        case ContentEdit():
            change = diff(edit.transcript_original, edit.transcript_target, language_of(edit.transcript_target))
            return (
                " ".join(_about_words(piece) for piece in change if piece.kind != "equal") or "Is the text below said?"
            )
        case SpeedEdit():
            amount = f", at about {edit.factor:g} times its pace" if edit.factor else ""
            return (
                f"Is the output spoken {edit.direction} than the source{amount}? Silence at either end does not count."
            )
        case PitchEdit():
            return f"Is the output's pitch {edit.direction} than the source's{_by(edit.semitones, 'semitones')}?"
        case VolumeEdit():
            return f"Is the output {edit.direction} than the source{_by(edit.decibels, 'dB')}?"
        case StressEdit():
            return f"Does the output stress “{'” and “'.join(edit.words)}” more than the source does?"
        case EnhancementEdit():
            return "Is the output cleaner than the source, with less noise or reverberation? Quieter does not count."
        case RoomEdit():
            return (
                f"Compared with the source, does the output add {_SURROUNDINGS.get(edit.room or '', 'reverberation')}?"
            )
        case BackgroundEdit():
            return f"Compared with the source, does the output add {_SURROUNDINGS[edit.background]}?"
    raise AssertionError(f"no question for {edit}")


def _by(amount: float | None, unit: str) -> str:
    return f", by about {abs(amount):g} {unit}" if amount else ""


def _about_words(piece: Piece) -> str:
    """From the two transcripts, as the rule is: a row need not name the words that change."""
    old, new = (text.strip(".,;:!?。，、 ") for text in (piece.expected, piece.heard))
    if old and new:
        return f"Does the output say “{new}” in place of the source's “{old}”?"
    if new:
        return f"Does the output add “{new}” at the place where the text below has it?"
    return f"Is the source's “{old}” gone from its place in the output's sentence?"
