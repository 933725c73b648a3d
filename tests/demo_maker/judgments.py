"""Write the demo's example judgments from its record of how each clip was made. Runs in sebench's own environment."""

import json

from msgspec.structs import replace

from sebench import audio, demo
from sebench.dataset.benchmark import load_benchmark
from sebench.dataset.samples import EmotionAnchor, ParalinguisticAnchor, StyleAnchor
from sebench.dataset.selection import Selection
from sebench.run.example_judgments import example_judgment
from sebench.store.judgment_files import write_judgments

NOTICEABLE = 2


def made_clips():
    return [json.loads(line) for line in (demo.DATA / "made.jsonl").read_text("utf-8").splitlines()]


def judgments():
    """For the sources too, so that a baseline of the demo is complete."""
    samples = {sample.key: sample for sample in load_benchmark(demo.DATA, Selection()).samples}
    for clip in made_clips():
        sample = samples[f"{clip['task']}/{clip['sample_id']}"]
        for anchor in sample.anchors:
            if clip["path"] and (answer := _answer(anchor, clip)):
                heard, achieved, made = answer
                rationale = f"An example: no model listened. The clip was made {made}."
                yield example_judgment(sample, heard, audio.decode(demo.DATA / clip["path"]).id, achieved, rationale)


def _answer(anchor, clip):
    """The emotion and event judges are not told the target, so they answer with what the clip holds."""
    if isinstance(anchor, EmotionAnchor):
        return replace(anchor, target_emotion=clip["emotion"]), True, f"to sound {clip['emotion']}"
    if isinstance(anchor, StyleAnchor):
        return anchor, clip["style"] == anchor.target_style, f"to sound {clip['style']}"
    if isinstance(anchor, ParalinguisticAnchor):
        for event, strength in clip["events"].items():
            noticeable = strength >= NOTICEABLE
            return (
                ParalinguisticAnchor("add", event),
                noticeable,
                f"with a {'clear' if noticeable else 'faint'} {event}",
            )
        return replace(anchor, operation="add"), False, "with no breath, laugh, cough or sigh added"
    return None


if __name__ == "__main__":
    write_judgments(demo.JUDGMENTS, judgments())
