"""Cases whose readings are given, for testing the rules on words without a model."""

from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.errors import JudgeUnavailableError
from sebench.questions.speech import Activity, FindActivity, Reading, Transcribe, Word
from sebench.rules.case import Case

STYLE = {"type": "style", "target_style": "intimate"}


def language_of(text):
    return "zh" if any("\u4e00" <= char <= "\u9fff" for char in text) else "en"


def reading(text, seconds_a_word=0.5, **checks):
    words = text.split() if language_of(text) == "en" else list(text)
    timed = (Word(word, index * seconds_a_word, (index + 1) * seconds_a_word) for index, word in enumerate(words))
    return Reading(text, tuple(timed), **checks)


def edit(kind, target, old=None, new=None, after=None):
    fields = {"edit_original": old, "edit_target": new, "insert_after": after}
    return {"type": "content", "edit_type": kind, "transcript_target": target, **fields}


def heard_case(transcript, output, *anchors, source=None):
    """`output` and `source` are texts or readings. By default the source is heard to say its transcript."""
    readings = {"output": output, "source": transcript if source is None else source}

    def ask(question):
        if not isinstance(question, Transcribe | FindActivity):
            raise JudgeUnavailableError("Only the words are given.")
        found = readings[question.audio]
        found = reading(found) if isinstance(found, str) else found
        return Activity(0.5 * len(found.words)) if isinstance(question, FindActivity) else found

    anchors = anchors or (STYLE,)
    row = {"sample_id": "x", "audio_path": "x.wav", "transcript": transcript, "language": language_of(transcript)}
    if len(anchors) == 1:
        row |= {"task": f"{anchors[0]['type']}_editing", "anchor": anchors[0]}
    else:
        row |= {"task": "compositional_editing", "components": [{"anchor": anchor} for anchor in anchors]}
    return Case(parse_row(row), "output", "source", None, None, ask)
