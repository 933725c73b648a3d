import numpy as np
import pytest

from sebench.dsp import f0
from tests.demo_speech import speech
from tools.fixtures.prosody_edits import tone


@pytest.mark.parametrize("hz", [65, 120, 233, 440])
@pytest.mark.parametrize("level", [1, 0.001])
def test_a_tone_is_tracked_at_any_level(hz, level):
    assert f0.track(tone(hz) * level)[8:-8] == pytest.approx(hz, rel=0.005)


@pytest.mark.parametrize("length", [1, 255, 256, 257, 16_000])
def test_silence_is_unvoiced_with_a_frame_every_hop(length):
    assert f0.track(np.zeros(length, np.float32)).tolist() == [0] * (1 + length // f0.HOP)


@pytest.mark.parametrize("mains", [50, 60])
def test_mains_hum_is_not_taken_for_the_voice(mains):
    voice = tone(150)
    hum = voice.std() * np.sin(2 * np.pi * mains * np.arange(len(voice)) / 16_000)
    assert f0.track((voice + hum).astype(np.float32))[8:-8] == pytest.approx(150, rel=0.005)


def test_digital_silence_beside_a_voice_is_unvoiced():
    track = f0.track(np.pad(speech(), 16_000))
    assert track[70:-70].any()
    assert not track[:60].any()
    assert not track[-60:].any()
