import sys

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.dsp import harmonics
from sebench.dsp.alignment import align
from sebench.errors import JudgeUnavailableError
from sebench.questions.prosody import ComparePitch, CompareStress, CompareTiming, MeasureProminence, TrackPitch
from tools.fixtures import prosody_edits as edits


def test_pyin_without_librosa_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "librosa", None)
    with pytest.raises(JudgeUnavailableError, match="pip install 'librosa"):
        edits.Bench("pyin")


def test_a_shift_is_found_though_the_tracker_follows_mains_hum():
    source, output = edits.sentence(), edits.vocoder().speak(semitones=2).astype(np.float32)
    alignment, hum = align(source, output), np.full(len(source) // 256 + 1, 60.0)
    voice = harmonics.follow(source, output, hum, alignment, alignment.matched())
    assert np.nanmedian(voice.shifts) == pytest.approx(2, abs=0.1)


def test_the_official_prominence_of_known_tones():
    context = edits.Bench().context
    clip = context.add(np.concatenate([edits.tone(100, 3) / 2, edits.tone(200, 1)]))
    word = context.ask(MeasureProminence(clip, (3.2, 3.8)))
    assert (word.energy, word.pitch, word.length) == pytest.approx((np.log(1.6), 1, np.log(0.15)), abs=0.01)
    assert word.total == pytest.approx(0.5 * np.log(1.6) + 0.3 + 0.2 * np.log(0.15), abs=0.01)


@pytest.mark.accept
def test_pyin_and_the_level_track_are_librosas():
    import librosa

    samples, context = edits.sentence(), edits.Bench("pyin").context
    hz = librosa.pyin(samples, fmin=50, fmax=500, sr=16_000, frame_length=2048, hop_length=256)[0]
    rms = librosa.feature.rms(y=samples, frame_length=1024, hop_length=256)[0]
    assert context.ask(TrackPitch(context.add(samples))).hz == tuple(np.nan_to_num(hz))
    word = context.ask(MeasureProminence(context.add(samples), (0.79, 1.29)))
    assert word.energy == pytest.approx(np.log(rms[50:81].mean() / rms[rms > 0].mean()), abs=1e-5)
    assert word.pitch == pytest.approx(np.log2(np.nanmedian(hz[50:81]) / np.nanmedian(hz)), abs=1e-5)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    lengths=st.tuples(*[st.sampled_from([1, 300, 1500, 5000, 30_000])] * 2),
    levels=st.tuples(*[st.sampled_from([0, 1e-30, 1, 1, 50])] * 2),
    start=st.floats(0, 3),
    length=st.floats(0, 3),
)
def test_any_clips_and_span_get_answers_that_can_be_stored(lengths, levels, start, length):
    context, span = edits.Bench().context, (start, start + length)
    pair = [context.add(edits.sentence()[8000:][:size] * level) for size, level in zip(lengths, levels, strict=True)]
    for question in (
        CompareTiming(*pair),
        ComparePitch(*pair),
        CompareStress(*pair, (span,)),
        MeasureProminence(pair[0], span),
    ):
        answer = context.ask(question)
        assert msgspec.json.decode(msgspec.json.encode(answer), type=question.answer_type) == answer
