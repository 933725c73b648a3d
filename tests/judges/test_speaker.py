from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from sebench.judges.judge import Model
from sebench.judges.speaker import SpeakerJudge
from sebench.models.profiles import load_profile
from sebench.questions.voice import CompareVoices, EmbedVoice
from tests import demo_speech
from tests.small_models import write_speaker
from tests.support import needs_shared
from tools.fixtures.context import MemoryContext, model_files
from tools.fixtures.corpus import SHARED, corpus_clip, corpus_rows

RATE = 16_000


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEBENCH_HOME", str(tmp_path_factory.mktemp("home")))
        return SpeakerJudge(model_files(load_profile(), SHARED / "models").model("speaker"))


@pytest.fixture
def context(judge):
    return MemoryContext({"speaker": judge})


def small_judge(folder):
    settings = {"window": "povey", "scale": 1, "dimensions": 256, "threshold": 0.5}
    return SpeakerJudge(Model("", write_speaker(folder), "", settings))


def likeness(context, one, other):
    return context.ask(CompareVoices(context.add(one), context.add(other))).cosine


def kaldi_fbank(samples, window):
    """Written from Kaldi's description, apart from the library that the judge uses."""
    frames = np.lib.stride_tricks.sliding_window_view(samples.astype(float), 400)[::160]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames = frames - 0.97 * np.c_[frames[:, :1], frames[:, :-1]]
    power = np.abs(np.fft.rfft(frames * window, 512)) ** 2
    mel = 1127 * np.log1p(np.arange(257) * RATE / 512 / 700)
    edges = np.linspace(1127 * np.log1p(20 / 700), mel[-1], 82)
    bank = np.maximum(0, 1 - np.abs(mel[:, None] - edges[1:-1]) / (edges[1] - edges[0]))
    return np.log(power @ bank)


@pytest.mark.parametrize(
    ("card", "window"), [("campplus", np.hanning(400) ** 0.85), ("wespeaker-resnet34", np.hamming(400))]
)
def test_each_card_gets_its_own_front_end(tmp_path, card, window):
    (tmp_path / "profile.toml").write_text(f'speaker.card = "{card}"')
    settings = load_profile(tmp_path / "profile.toml").judges["speaker"].card.settings
    model = Model(card, write_speaker(tmp_path, settings["dimensions"]), "", settings)
    context = MemoryContext({"speaker": SpeakerJudge(model)})
    noise = np.random.default_rng(0).normal(0, 0.1, RATE)
    expected = kaldi_fbank(noise, window).var(axis=0)
    vector = context.ask(EmbedVoice(context.add(noise))).vector
    assert vector[:80] == pytest.approx(expected / np.linalg.norm(expected), abs=2e-4)
    assert context.ask(CompareVoices(context.add(noise), context.add(-noise))).threshold == settings["threshold"]


@needs_shared
def test_a_real_model_knows_a_voice_at_any_level_and_takes_no_other_sound_for_it(context):
    speech, hiss = demo_speech.speech(), np.random.default_rng(0).normal(0, 1e-4, 10 * RATE)
    assert likeness(context, speech, speech * 1e-4) == likeness(context, speech, speech * 8) == 1
    assert likeness(context, speech, np.pad(speech, (0, 290 * RATE))) > 0.97
    assert likeness(context, speech, np.r_[speech, hiss]) > 0.97
    beep, click, step = np.sin(np.arange(4000)), np.eye(1, 3 * RATE)[0], np.repeat([0.0, 1.0], RATE)
    assert all(-1 <= likeness(context, sound, speech) < 0.3 for sound in (beep, click, step))


@pytest.mark.parametrize("samples", [np.ones(1), np.ones(399), np.zeros(RATE), np.full(RATE, 0.3)])
def test_a_clip_with_no_sound_has_no_likeness(tmp_path, samples):
    context = MemoryContext({"speaker": small_judge(tmp_path)})
    assert likeness(context, samples, demo_speech.speech()) is None


def test_a_long_clip_reaches_the_model_in_bounded_pieces(tmp_path):
    judge, frames = small_judge(tmp_path), []
    run, judge._run = judge._run, lambda features: frames.append(features.shape[1]) or run(features)
    context = MemoryContext({"speaker": judge})
    vector = context.ask(EmbedVoice(context.add(np.random.default_rng(0).normal(0, 0.1, 300 * RATE)))).vector
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-4)
    assert max(frames) <= 4_000 and sum(frames) > 29_900


def error_rates(context, language):
    """The pairs of one speaker and of two, and the percentage of each that is judged wrongly."""
    clips, taken = [], Counter()
    for row in corpus_rows(language):
        taken[row["speaker"]] += 1
        if taken[row["speaker"]] <= 6:
            clips.append((row["speaker"], context.add(corpus_clip(row["path"]))))
    wrong = {True: [], False: []}
    for (speaker, clip), (other_speaker, other) in combinations(clips, 2):
        answer, same = context.ask(CompareVoices(clip, other)), speaker == other_speaker
        wrong[same].append((answer.cosine >= answer.threshold) != same)
    return [(len(errors), round(100 * np.mean(errors), 1)) for errors in wrong.values()]


@needs_shared
@pytest.mark.accept
def test_real_speakers_get_the_models_published_error_rates_and_real_conversions_pass(context):
    assert error_rates(context, "en") == [(420, 3.3), (13_608, 0.1)]
    assert error_rates(context, "zh") == [(48, 0), (1_548, 0.3)]
    rows = [row for row in corpus_rows("edits") if row["reference_path"]]
    assert len(rows) == 3
    for row in rows:
        output, source, reference = (corpus_clip(row[key]) for key in ("path", "source_path", "reference_path"))
        assert likeness(context, source, reference) < 0.5 <= likeness(context, output, reference)
