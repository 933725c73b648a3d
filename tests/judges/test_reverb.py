import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from sebench.audio import RATE, Clip
from sebench.dsp.alignment import align
from sebench.judges.acoustic.reverb import ReverbJudge, official_rt60
from sebench.judges.acoustic.room import FRAME_SECONDS, fit_room, tails
from sebench.questions.acoustics import Deconvolve, FitRoom
from sebench.rules.room import added_rt60
from tests import demo_speech
from tests.support import needs_shared
from tools.benchmarks.reverb import conditions, tally
from tools.fixtures import sounds
from tools.fixtures.context import MemoryContext
from tools.fixtures.corpus import corpus_rows

SPEECH = demo_speech.speech("en", 1)


def fitted(source, output):
    return fit_room(source, output, align(source, output))


@pytest.mark.parametrize("rt60", [0.3, 1.1])
def test_official_estimate_is_about_right_on_white_noise(rt60):
    source = np.pad(sounds.hiss(4 * RATE), (0, 2 * RATE)) / 10
    output = sounds.in_room(source, sounds.impulse_response(rt60))
    assert official_rt60(source, output) == pytest.approx(rt60, rel=0.2)


def test_official_estimate_on_a_copy_half_volume_and_silence():
    source = SPEECH
    assert official_rt60(source, source[:-100]) == 0.03
    assert official_rt60(source, source / 2) == 4.0
    assert official_rt60(source, source * 0) is None


def test_official_estimate_drops_a_response_that_peaks_at_its_end():
    source = sounds.hiss(4 * RATE) / 10
    assert official_rt60(source, np.pad(source, (25_000, 0))) is None


def test_a_tail_keeps_the_power_and_falls_60_db_in_its_rt60():
    click = np.eye(400, 1, dtype=np.float32)
    (tail,) = tails(click, [100 * FRAME_SECONDS])
    assert tail.sum() == pytest.approx(1, rel=1e-4)
    assert tail[100, 0] / tail[0, 0] == pytest.approx(1e-6, rel=1e-3)


@pytest.mark.parametrize("rt60", [0.1, 0.3, 1.1])
def test_fit_holds_through_level_rate_codec_and_delay(rt60):
    source = SPEECH
    wet = sounds.in_room(source, sounds.impulse_response(rt60), ring_out=True)
    copies = [wet, sounds.quieter(wet), sounds.through_rate(wet, 8000), sounds.through_mp3(wet), np.pad(wet, 12_345)]
    assert [added_rt60(fitted(source, copy)) for copy in copies] == pytest.approx([rt60] * 5, rel=0.25)


@needs_shared
def test_fit_meets_its_bars_in_the_measured_rooms():
    rng, rooms = np.random.default_rng(1), len(corpus_rows("rooms"))
    for (name, pairs), bar in zip(conditions(5, rng), (0.85, 0.75, 0.75), strict=False):
        counts = [tally(source, dry, rng) for source, dry in pairs]
        assert np.mean([count["fitted"] for count in counts]) / rooms >= bar, name
        assert not any(count["dry"] for count in counts), name


def test_steady_noise_is_not_a_room():
    source = SPEECH
    assert added_rt60(fitted(source, sounds.with_noise(source, sounds.hiss(len(source)), 10))) is None


@pytest.mark.accept
def test_fit_holds_on_the_longest_clip():
    source = demo_speech.long_speech(300)
    assert fitted(source, sounds.in_room(source, sounds.impulse_response(0.3))).rt60 == pytest.approx(0.3, rel=0.15)


CLIPS = st.builds(
    lambda length, gain, offset, rate: Clip(sounds.hiss(length) * np.float32(gain) + np.float32(offset), rate),
    st.sampled_from([1, 2, 300, 20_000]),
    st.sampled_from([0, 1e-12, 0.1, 10]),
    st.sampled_from([0, 0.5]),
    st.sampled_from([RATE, 48_000]),
)


@pytest.mark.filterwarnings("error")
@given(CLIPS, CLIPS)
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
def test_any_pair_of_clips_gets_finite_answers(source, output):
    context = MemoryContext({"reverb": ReverbJudge(None)})
    pair = context.add(source), context.add(output)
    assert all(math.isfinite(figure) for figure in astuple(context.ask(FitRoom(*pair))))
    official = context.ask(Deconvolve(*pair)).rt60
    assert official is None or 0.03 <= official <= 4
