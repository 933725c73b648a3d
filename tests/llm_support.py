"""Clips, questions and small benchmarks for the tests of the language-model judge."""

import json
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pytest
import soundfile

from sebench import audio
from sebench.errors import JudgeUnavailableError
from sebench.judges.llm import calls
from sebench.judges.llm.judgments import JudgeName, Judgment
from sebench.judges.llm.language_model import LanguageModel
from sebench.models.profiles import load_profile
from sebench.options import Options
from sebench.progress import Progress
from sebench.questions.acoustics import Change, FindChange
from sebench.questions.ratings import EmotionRating, NameEmotion, RateEvents, RateStyle
from tools.fixtures.llm_server import LanguageModelServer

PROFILE = load_profile()
ANCHORS = [
    {"type": "emotion", "target_emotion": "sad"},
    {"type": "style", "target_style": "intimate"},
    {"type": "paralinguistic", "operation": "remove", "event": "cough"},
]
_CLIPS = {}


@pytest.fixture
def server(monkeypatch):
    """Gemini's address points at it, and waits between attempts are short."""
    monkeypatch.setattr(calls, "FIRST_WAIT_SECONDS", 0.002)
    with LanguageModelServer() as running:
        for name, value in running.gemini_environment.items():
            monkeypatch.setenv(name, value)
        yield running


class Notes(Progress):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)


def clip(seed):
    made = audio.from_samples(np.random.default_rng(seed).integers(-3000, 3000, 1600, dtype=np.int16), audio.RATE)
    return _CLIPS.setdefault(made.id, made)


def load_clip(audio_id):
    return _CLIPS[audio_id]


def question(seed, language="en"):
    """Emotion, style and paralinguistic in turn."""
    heard = clip(seed).id
    return [
        NameEmotion(heard, language, "iemocap_en" if language == "en" else "csemotions_zh", "Good morning."),
        RateStyle(heard, language, "intimate", "Good morning."),
        RateEvents(heard, language),
    ][seed % 3]


def questions(count):
    return [question(seed) for seed in range(count)]


def judgment(seed=0, emotion="sad", by="some-model@prompts"):
    return Judgment(JudgeName.parse(by), question(3 * seed), EmotionRating(emotion, rationale="低沉"))


def language_model(settings=None, **options):
    return LanguageModel(Options.parse(options, *options), settings or {}, PROFILE.folder)


def ask(asked, **options):
    """Returns the language model, and the evidence for the questions that got any."""
    llm, evidence = language_model(**options), {}
    names = [(one, f"sample-{number}") for number, one in enumerate(asked)]
    llm.start(llm.plan(asked, {one.audio: load_clip(one.audio).seconds for one in asked}, names), load_clip)
    llm.wait()
    for one in asked:
        with suppress(JudgeUnavailableError):
            evidence[one] = llm.evidence(one)
    return llm, evidence


def write_benchmark(root, clips, transcripts=None):
    """`root/data` and `root/outputs`, with one judged sample for each clip. Returns the outputs' paths."""
    paths = []
    for number, made in enumerate(clips):
        anchor = ANCHORS[number % 3]
        task, name = f"{anchor['type']}_editing", f"s{number:03}"
        paths.append(root / "outputs" / task / f"{name}.wav")
        source = root / "data" / task / f"{name}.wav"
        for path in (paths[-1], source):
            path.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, made.samples, made.rate, "FLOAT")
        transcript = transcripts[number] if transcripts else "Good morning."
        row = {"sample_id": name, "task": task, "audio_path": source.name, "transcript": transcript, "anchor": anchor}
        with (source.parent / "samples.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")
    return paths


def write_official_cache(folder, outputs):
    """The official evaluator's cache, as if it had just judged the emotion outputs to be happy."""
    folder.mkdir(parents=True)
    line = {"ts": datetime.now(UTC).replace(tzinfo=None).isoformat(), "caller_tag": "eval_emotion_accuracy"}
    line |= {"key": "0" * 40, "model": "gemini-2.5-pro", "obj": {"predicted_emotion": "happy"}}
    paths = [f"/old/mine/emotion_editing/{path.name}" for path in (outputs / "emotion_editing").iterdir()]
    lines = [json.dumps(line | {"audio_path": path}) + "\n" for path in paths]
    (folder / "eval_emotion_accuracy.jsonl").write_text("".join(lines), "utf-8")


def answering(find):
    """A case's `ask`, for an output that is far from a copy. `find` gives the evidence of each judgment."""
    return lambda asked: Change(10, 10) if isinstance(asked, FindChange) else asked.read(find(asked))
