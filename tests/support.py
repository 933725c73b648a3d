"""The shared corpus, and a context that needs no store."""

import json
from pathlib import Path

import pytest

from sebench import audio
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.models.locations import ModelFiles
from sebench.progress import Progress
from sebench.rules.case import Case
from sebench.rules.table import EDITS
from sebench.run.local_judges import LocalJudges

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared corpus beside the checkout")


def corpus_rows(group):
    return [json.loads(line) for line in (SHARED / "corpus" / f"{group}.jsonl").read_text("utf-8").splitlines()]


def corpus_clip(path):
    return audio.decode(SHARED / "corpus" / path)


def model_files(profile, models=None, offline=False, progress=None):
    return ModelFiles(profile, models, offline, progress or Progress())


def local_judges(*arguments, **options):
    return LocalJudges(model_files(*arguments, **options))


class by_kind:
    """Each edit's own rule."""

    def needs(case, edit):
        return EDITS[type(edit)].needs(case, edit)

    def corrected(case, edit):
        return EDITS[type(edit)].corrected(case, edit)

    def official(case, edit):
        return EDITS[type(edit)].official(case, edit)


class MemoryContext:
    """Puts questions to the given judges, by role."""

    def __init__(self, judges):
        self.judges, self.clips, self.answers = judges, {}, {}

    def add(self, clip):
        """Take a Clip, or samples at 16 kHz, and return its id."""
        clip = clip if isinstance(clip, audio.Clip) else audio.from_samples(clip, audio.RATE)
        self.clips[clip.id] = clip
        return clip.id

    def clip(self, audio_id):
        return self.clips[audio_id]

    def ask(self, question):
        if question not in self.answers:
            self.answers[question] = self.judges[question.role].measure(question, self)
        return self.answers[question]

    def case(self, row, source, output, reference=None, clean=None):
        """`row` needs `transcript`, and `anchor` or `components`."""
        task = f"{row['anchor']['type']}_editing" if "anchor" in row else "compositional_editing"
        sample = parse_row({"sample_id": "x", "task": task, "audio_path": "x.wav", **row})
        ids = [None if clip is None else self.add(clip) for clip in (output, source, reference, clean)]
        return Case(sample, *ids, self.ask)
