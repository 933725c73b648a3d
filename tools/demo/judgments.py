"""Write the demo's example judgments from its record of how each clip was made. Runs in sebench's own environment."""

import json

from msgspec.structs import replace

from sebench import audio, demo
from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.edits import (
    EmotionEdit,
    EventEdit,
    StyleEdit,
)
from sebench.benchmarks.selection import Selection
from sebench.judges.llm.judgments import write_judgments
from tools.demo.example_judgments import example_judgment

NOTICEABLE = 2


def made_clips():
    return [json.loads(line) for line in (demo.DATA / "made.jsonl").read_text("utf-8").splitlines()]


def judgments():
    """For the sources too, so that a baseline of the demo is complete."""
    samples = {sample.key: sample for sample in load_benchmark(demo.DATA, Selection()).samples}
    for clip in made_clips():
        sample = samples[f"{clip['task']}/{clip['sample_id']}"]
        for edit in sample.edits:
            if clip["path"] and (answer := _answer(edit, clip)):
                heard, achieved, made = answer
                rationale = f"An example: no model listened. The clip was made {made}."
                yield example_judgment(sample, heard, audio.decode(demo.DATA / clip["path"]).id, achieved, rationale)


def _answer(edit, clip):
    """The emotion and event judges are not told the target, so they answer with what the clip holds."""
    if isinstance(edit, EmotionEdit):
        return replace(edit, emotion=clip["emotion"]), True, f"to sound {clip['emotion']}"
    if isinstance(edit, StyleEdit):
        return edit, clip["style"] == edit.style, f"to sound {clip['style']}"
    if isinstance(edit, EventEdit):
        for event, strength in clip["events"].items():
            noticeable = strength >= NOTICEABLE
            return (
                EventEdit("add", event),
                noticeable,
                f"with a {'clear' if noticeable else 'faint'} {event}",
            )
        return replace(edit, operation="add"), False, "with no breath, laugh, cough or sigh added"
    return None


if __name__ == "__main__":
    write_judgments(demo.JUDGMENTS, judgments())
