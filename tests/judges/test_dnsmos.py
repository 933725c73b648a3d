import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.audio import RATE, Clip
from sebench.dsp.alignment import align
from sebench.errors import JudgeUnavailableError
from sebench.judges.acoustic.dnsmos import FILE, DnsmosJudge, _covering_windows, official_windows
from sebench.judges.acoustic.dnsmos_network import CELL, WINDOW, WINDOW_CELLS, Network
from sebench.judges.acoustic.removal import common_band, removed_db
from sebench.judges.judge import Model
from sebench.judges.runtime import open_session
from sebench.questions.acoustics import FindRemoval, MeasureLevelledQuality, MeasureQuality
from tests import demo_speech
from tools.demo.sounds import outdoor
from tools.fixtures import sounds
from tools.fixtures.context import MemoryContext

SPEECH = demo_speech.speech("en", 1)


@pytest.fixture(scope="module")
def context():
    return MemoryContext({"dnsmos": DnsmosJudge(sounds.DNSMOS)})


@pytest.mark.parametrize(
    "length",
    [
        90_001,  # doubled, with frames that do not repeat
        *(pytest.param(n, marks=pytest.mark.accept) for n in (64_000, 50_080, 144_160, 35 * RATE + 7)),
    ],
)
def test_scores_match_the_speechmos_package(context, length):
    from speechmos import dnsmos

    speech = demo_speech.long_speech(36)[:length]
    noisy = sounds.with_noise(speech, outdoor(7), 15) / 2
    ours, theirs = context.ask(MeasureQuality(context.add(noisy))), dnsmos.run(noisy, RATE)
    expected = [theirs[f"{scale}_mos"] for scale in ("sig", "bak", "ovrl")]
    assert [ours.sig, ours.bak, ours.ovrl] == pytest.approx(expected, abs=1e-4)


def test_shared_and_pruned_network_equals_the_whole_one_on_extreme_sounds():
    pieces = [np.zeros(9000), np.sign(sounds.hiss(9000)), sounds.hiss(9000) * 1e-5, np.sin(np.arange(9000.0) ** 1.1)]
    loop = np.concatenate([*pieces, np.ones(2400)], dtype=np.float32)
    assert len(loop) % CELL == 0  # so one period serves the whole of both windows
    whole, starts = open_session(sounds.DNSMOS.folder / FILE), [0, 33]
    expected = [whole.run(None, {"input_1": np.resize(loop, s * CELL + WINDOW)[None, -WINDOW:]})[0][0] for s in starts]
    assert Network(sounds.DNSMOS.folder / FILE).raw_scores(loop, starts) == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize(
    ("seconds", "starts"),
    [(5, [0]), (4, range(7)), (9.5, [0]), (12, range(3)), (33, range(7)), (35, [*range(7), 24, 25])],
)
def test_official_windows_skip_what_the_official_code_skips(seconds, starts):
    assert official_windows(int(seconds * RATE)) == [start * RATE // CELL for start in starts]


@given(st.integers(1, 300 * RATE // CELL))
@settings(derandomize=True, database=None)
def test_corrected_windows_cover_the_whole_clip(cells):
    starts = _covering_windows(cells)
    assert starts[0] == 0
    assert starts[-1] + WINDOW_CELLS == max(cells, WINDOW_CELLS)
    assert all(0 < step < WINDOW_CELLS for step in np.diff(starts))


def test_levelled_score_does_not_depend_on_level(context):
    noisy = sounds.with_noise(SPEECH, sounds.hiss(RATE), 15)
    loud, faint = (context.ask(MeasureLevelledQuality(context.add(noisy * gain), 7000)) for gain in (8, 0.05))
    assert loud.ovrl == pytest.approx(faint.ovrl, abs=1e-3)


def test_a_lost_band_is_found_and_is_not_removal():
    noisy = sounds.with_noise(SPEECH, sounds.hiss(RATE), 10)
    narrow = sounds.through_rate(noisy, 8000)
    assert common_band(noisy, noisy) == common_band(narrow, narrow) == 7000
    assert common_band(noisy, narrow) == 3500
    assert abs(removed_db(align(noisy, narrow))) < 0.2 < 3 < removed_db(align(noisy, SPEECH))


@pytest.mark.parametrize(("length", "rate"), [(1, 48_000), (RATE // 5, RATE)])
def test_silence_and_single_samples_are_rated(context, length, rate):
    clip = context.add(Clip(np.zeros(length, np.float32), rate))
    assert 0 < context.ask(MeasureQuality(clip)).ovrl < 5
    assert 0 < context.ask(MeasureLevelledQuality(clip, 7000)).ovrl < 5
    assert context.ask(FindRemoval(context.add(sounds.hiss(RATE)), clip)).removed_db == 0


def test_another_model_is_refused(tmp_path):
    with pytest.raises(JudgeUnavailableError, match="not Microsoft's DNSMOS"):
        DnsmosJudge(Model("dnsmos", tmp_path, "", {}))
    with pytest.raises(JudgeUnavailableError, match="not Microsoft's DNSMOS"):
        DnsmosJudge(Model("dnsmos", sounds.DNSMOS.folder.with_name("pdnsmos_models"), "", {}))
