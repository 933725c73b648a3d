import sys

import numpy as np
import pytest
from pystoi import stoi

import sebench
from sebench import audio, demo
from sebench.judges.table import ROLES
from sebench.models.profiles import load_profile
from sebench.questions.acoustics import Pesq, Stoi, Utmos
from sebench.rules import diagnostics
from tests.hub_server import hub  # noqa: F401
from tests.small_models import write_speaker, write_utmos
from tools.fixtures.context import MemoryContext, local_judges

RATE = 16_000
CLEAN = audio.decode(demo.DATA / "data/content_editing/audio/en_replace.flac").at_16k
ENHANCE = {"transcript": "hello", "anchor": {"type": "acoustic", "subtask": "enhancement"}}
CONVERT = {"transcript": "hello", "anchor": {"type": "speaker", "reference_wav": "reference.wav"}}


def noisy(level):
    return CLEAN + np.random.default_rng(0).normal(0, level, len(CLEAN)).astype(np.float32)


@pytest.fixture
def context(hub, tmp_path):  # noqa: F811
    write_speaker(tmp_path / "models/speaker", dimensions=192)
    write_utmos(tmp_path / "models/utmos")
    return MemoryContext(dict.fromkeys(ROLES, local_judges(load_profile(), tmp_path / "models", offline=True)))


def test_an_enhancement_row_gets_the_official_keys_and_none_of_them_gates(context, monkeypatch):
    monkeypatch.setitem(sys.modules, "pesq", None)
    case = context.case(ENHANCE, noisy(0.05), output := noisy(0.005)[:-800], clean=CLEAN)
    found = diagnostics.measures(case)
    assert found.keys() == {
        *("utmos", "source_output_speaker_similarity"),
        *("stoi", "source_stoi", "stoi_gain", "pesq", "source_pesq", "pesq_gain"),
    }
    assert {(one.rules, one.low, one.high) for one in found.values()} == {("diagnostic", None, None)}
    assert found["utmos"].value == pytest.approx(output.max(), abs=1e-4)
    assert found["stoi"].value == pytest.approx(stoi(CLEAN[:-800], output, RATE), abs=1e-4)
    assert 0 < found["stoi_gain"].value == pytest.approx(found["stoi"].value - found["source_stoi"].value)
    for name in ("pesq", "source_pesq", "pesq_gain"):
        assert (found[name].value, found[name].unit) == (None, diagnostics.NO_JUDGE)
    with pytest.raises(sebench.SebenchError, match="pip install pesq"):
        context.judges["pesq"].load("pesq")


def test_a_speaker_row_is_not_compared_with_its_source(context):
    assert diagnostics.measures(context.case(CONVERT, CLEAN, noisy(0.01), CLEAN)).keys() == {"utmos"}


def test_a_tiny_output_has_no_figures_and_says_why(context):
    found = diagnostics.measures(context.case(ENHANCE, noisy(0.05), np.ones(1), clean=CLEAN))
    for name in ("utmos", "source_output_speaker_similarity", "stoi", "stoi_gain"):
        assert (found[name].value, found[name].unit) == (None, diagnostics.NO_SPEECH)


@pytest.mark.filterwarnings("ignore:Not enough STFT frames")
def test_stoi_of_silence_is_zero_and_of_a_click_is_absent(context):
    assert context.ask(Stoi(context.add(np.zeros_like(CLEAN)), context.add(CLEAN))).value == 0
    assert context.ask(Stoi(context.add(CLEAN), context.add(np.eye(1, RATE, 4000)[0]))).value is None


def test_utmos_of_a_long_clip_is_the_mean_of_its_pieces(context):
    assert context.ask(Utmos(context.add(np.repeat([0.2, 0.4, 0.9], 40 * RATE)))).value == 0.5


def test_pesq_is_the_packages_wide_band_score_and_survives_silence_and_many_utterances(context):
    pesq = pytest.importorskip("pesq", reason="needs the pesq extra")
    clean = context.add(CLEAN)
    assert context.ask(Pesq(context.add(noisy(0.01)), clean)).value == round(
        pesq.pesq(RATE, CLEAN, noisy(0.01), "wb"), 4
    )
    assert context.ask(Pesq(context.add(np.zeros_like(CLEAN)), clean)).value is None
    bursts = context.add(np.tile(np.pad(CLEAN[RATE // 2 : RATE], (0, RATE // 2)), 70))
    assert context.ask(Pesq(bursts, bursts)).value > 4.5
