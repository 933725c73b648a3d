"""What a listener is asked about a sample, and which answer means that the edit was made."""

from dataclasses import dataclass

from sebench.dataset.samples import (
    AcousticAnchor,
    Anchor,
    ContentAnchor,
    EmotionAnchor,
    ParalinguisticAnchor,
    ProsodyAnchor,
    Sample,
    SpeakerAnchor,
    StyleAnchor,
)
from sebench.measures.emotions import LABELS
from sebench.text.annotation import blank_markup

WORDS = "words"  # the id of the query about preservation
UNSURE = "unsure"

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

    def verdict(self, answer: str | None) -> bool | None:
        return None if answer in (None, UNSURE) else answer == self.passes


def queries(sample: Sample) -> list[Query]:
    """One for each edit, then one for the words."""
    aside = " Leave aside the change asked about above." if sample.content else ""
    text = f"Does the output say this text, with at most one word in ten wrong, missing or added?{aside}"
    words = Query(WORDS, text, quote=" ".join(blank_markup(sample.expected_text).split()))
    return [*(_about(anchor, f"edit{number}") for number, anchor in enumerate(sample.anchors, 1)), words]


def _about(anchor: Anchor, name: str) -> Query:
    match anchor:
        case ContentAnchor():
            return Query(name, _content(anchor), compare_with=("source",))
        case SpeakerAnchor():
            return Query(
                name, "Is the output in the same person's voice as the reference?", compare_with=("reference",)
            )
        case EmotionAnchor():
            text = "Which emotion is strongest in the output's voice? Go by the voice, not the words."
            return Query(name, text, anchor.target_emotion, LABELS[anchor.emotion_taxonomy])
        case StyleAnchor():
            return Query(name, f"Is the output's manner of speaking clearly {_STYLES[anchor.target_style]}?")
        case ParalinguisticAnchor():
            text = f"Is there a noticeable {anchor.event} in the output? A faint one does not count."
            return Query(name, text, "yes" if anchor.operation == "add" else "no")
        case ProsodyAnchor():
            return Query(name, _prosody(anchor), compare_with=("source",))
        case AcousticAnchor():
            return Query(name, _acoustic(anchor), compare_with=("source",))


def _content(anchor: ContentAnchor) -> str:
    if anchor.edit_type == "replace":
        return f"Does the output say “{anchor.edit_target}” in place of the source's “{anchor.edit_original}”?"
    if anchor.edit_type == "insert":
        return f"Does the output add “{anchor.edit_target}” at the place where the text below has it?"
    return f"Is the source's “{anchor.edit_original}” gone from its place in the output's sentence?"


def _prosody(anchor: ProsodyAnchor) -> str:
    if anchor.prosody_type == "speed":
        return f"Is the output spoken {anchor.direction} than the source? Silence at either end does not count."
    if anchor.prosody_type == "pitch":
        return f"Is the output's pitch {anchor.direction} than the source's?"
    return f"Does the output stress “{'” and “'.join(anchor.stress_words)}” more than the source does?"


def _acoustic(anchor: AcousticAnchor) -> str:
    if anchor.subtask == "enhancement":
        return "Is the output cleaner than the source, with less noise or reverberation? Merely quieter does not count."
    return (
        f"Compared with the source, does the output add {_SURROUNDINGS.get(anchor.env_subtype or '', 'reverberation')}?"
    )
