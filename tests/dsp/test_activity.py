import numpy as np
import pytest

from sebench.audio import RATE
from sebench.judges.asr.activity import ActivityJudge, envelope
from sebench.judges.asr.whisper.features import WINDOW_SAMPLES
from sebench.judges.asr.windows import excerpt, windows
from sebench.questions.speech import FindActivity
from tools.fixtures.context import MemoryContext

NOISE = np.random.default_rng(0).standard_normal(100 * RATE).astype(np.float32)


def bursts(seconds, *spans):
    """Loud noise in the spans, and faint noise around them."""
    gain = np.full(int(seconds * RATE), 1e-3, np.float32)
    for start, end in spans:
        gain[int(start * RATE) : int(end * RATE)] = 0.2
    return NOISE[: len(gain)] * gain


def active_seconds(samples):
    context = MemoryContext({"activity": ActivityJudge(None)})
    return context.ask(FindActivity(context.add(samples))).seconds


@pytest.mark.parametrize(
    "samples", [np.zeros(RATE), np.ones(1), 0.1 * NOISE[: 5 * RATE]], ids=["silence", "click", "hiss"]
)
def test_silence_and_steady_noise_are_not_activity(samples):
    assert active_seconds(samples) < 0.1


@pytest.mark.parametrize("gain", [1, 1e-4])
def test_activity_does_not_depend_on_level(gain):
    assert active_seconds(gain * bursts(4, (1, 1.5), (2, 3))) == pytest.approx(1.5, abs=0.1)


def test_a_window_leaves_out_the_silent_ends_unless_the_clip_is_heard_as_it_is():
    samples = bursts(30, (10, 12))
    (trimmed,), (whole,) = (windows(envelope(samples), trim) for trim in (True, False))
    assert 480 < trimmed.start < 500
    assert 600 < trimmed.stop < 620
    assert np.array_equal(excerpt(samples, whole, level=False), samples)


@pytest.mark.parametrize("trim", [True, False])
def test_a_long_clip_is_cut_in_its_pauses_and_no_sound_is_lost(trim):
    sound = envelope(samples := bursts(100, *((start, start + 5) for start in range(1, 92, 7))))
    found = windows(sound, trim)
    assert sum(sound.part(frames).active.sum() for frames in found) == sound.active.sum()
    assert not any(sound.active[frames.start] for frames in found)
    assert all(320 * len(frames) <= WINDOW_SAMPLES + 320 for frames in found)
    assert np.allclose(*(excerpt(gain * samples, found[1], level=True) for gain in (1, 0.01)), atol=1e-5)
