"""An asked amount passes, and half or double of it fails."""

import numpy as np
import pytest

from sebench.benchmarks.edits import PitchEdit, SpeedEdit, VolumeEdit
from sebench.models.profiles import load_profile
from sebench.rules.amounts import tolerated
from tools.fixtures.context import MemoryContext, by_kind, local_judges
from tools.fixtures.prosody_edits import sentence
from tools.trial.effects import resynthesise

ROW = {"transcript": "-", "anchor": {"type": "prosody", "prosody_type": "speed", "direction": "faster"}}


def passes(edit, output):
    judges = local_judges(load_profile())
    context = MemoryContext(dict.fromkeys(("timing", "pitch", "level"), judges))
    return by_kind.corrected(context.case(ROW, sentence(), output), edit).passed


@pytest.mark.parametrize("share", [0, 0.5, 1, 2])
@pytest.mark.parametrize("sign", [1, -1])
def test_only_the_asked_amount_passes(sign, share):
    speed = SpeedEdit("faster" if sign > 0 else "slower", 1.3**sign)
    assert passes(speed, resynthesise(sentence(), tempo=1.3 ** (sign * share))) is (share == 1)
    pitch = PitchEdit("higher" if sign > 0 else "lower", 3 * sign)
    assert passes(pitch, resynthesise(sentence(), semitones=3 * sign * share)) is (share == 1)
    volume = VolumeEdit("louder" if sign > 0 else "quieter", 4 * sign)
    assert passes(volume, np.pad(sentence(), 5000) * 10 ** (4 * sign * share / 20)) is (share == 1)


def test_only_the_speech_counts_for_volume():
    burst = np.random.default_rng(0).normal(0, 4 * sentence().std(), 16_000)
    assert not passes(VolumeEdit("louder"), np.r_[sentence(), burst])
    assert not passes(VolumeEdit("quieter"), np.pad(sentence(), 80_000))
    assert not passes(VolumeEdit("quieter"), sentence() * 0)
    assert passes(VolumeEdit("quieter"), np.r_[sentence() / 2, burst])


@pytest.mark.parametrize("change", [0.01, -0.2, 5])
def test_no_amount_is_met_by_no_change(change):
    low, high = tolerated(change, least=0.3)
    assert low < change < high and low * high > 0
