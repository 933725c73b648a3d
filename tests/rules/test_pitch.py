import numpy as np
import pytest

from sebench.audio import RATE
from sebench.judges.asr.activity import ActivityJudge
from sebench.questions.prosody import ComparePitch, FilePitch, PitchChange, SummarisePitch
from tools.fixtures import prosody_edits as edits

SURROUNDINGS = {
    "none": lambda samples: samples,
    "hall": lambda samples: edits.reverberate(samples, edits.hall(1.2, np.random.default_rng(0))),
    "music": lambda samples: edits.mix(edits.pad(samples, 1, 1), edits.chord(), 0),
    "faster, less a word": lambda samples: edits.splice(edits.overlap_add(samples, 1.2), (0.9, 1.3)),
}


def shift(source, output):
    return edits.Bench().verdicts(source, output, "higher")[0].measures["aligned_shift_semitone"].value


@pytest.mark.parametrize("semitones", [-2, 0, 0.8])
@pytest.mark.parametrize("surrounding", SURROUNDINGS)
@pytest.mark.parametrize("name", ["en_higher", "zh_lower"])
def test_the_shift_is_that_of_the_voice(name, surrounding, semitones):
    output = SURROUNDINGS[surrounding](edits.transpose(edits.sentence(name), semitones))
    assert shift(edits.sentence(name), output) == pytest.approx(semitones, abs=0.25)


@pytest.mark.parametrize("semitones", [-7, 12])
def test_a_large_shift_is_not_taken_for_an_octave_error(semitones):
    assert shift(edits.sentence(), edits.vocoder().speak(semitones=semitones)) == pytest.approx(semitones, abs=0.2)


def test_a_new_contour_counts_by_its_level():
    contour = edits.vocoder().wander(np.random.default_rng(0), 2)
    assert shift(edits.sentence(), edits.vocoder().speak(1.1, contour + 2)) == pytest.approx(2, abs=0.5)


def test_the_bass_of_added_music_is_not_a_lower_voice():
    assert edits.Bench().passes(edits.sentence(), SURROUNDINGS["music"](edits.sentence()), "lower") == (False, True)


def test_a_silent_output_fails_and_is_not_dropped():
    bench = edits.Bench()
    bench.context.judges["activity"] = ActivityJudge(None)
    assert bench.passes(edits.sentence(), np.zeros(RATE), "lower") == (False, None)


def test_a_whisper_has_no_pitch():
    whisper = edits.vocoder().speak(semitones=-np.inf)
    for direction in ("higher", "lower"):
        verdict = edits.Bench().verdicts(edits.sentence(), whisper, direction)[0]
        assert (verdict.passed, "voices too little" in verdict.reason) == (False, True)


def test_a_shift_of_three_bins_is_not_left_to_float_rounding():
    bins, source, verdicts = (50 * 2 ** (np.arange(400) / 120)).tolist(), edits.sentence(), set()
    bench = edits.Bench()
    pair = bench.context.add(source), bench.context.add(source / 2)
    bench.context.answers[ComparePitch(*pair)] = PitchChange(0.3)
    for low, high in zip(bins, bins[3:], strict=False):
        bench.context.answers[SummarisePitch(pair[0])] = FilePitch(low, 1)
        bench.context.answers[SummarisePitch(pair[1])] = FilePitch(high, 1)
        verdicts.add(bench.passes(source, source / 2, "higher"))
    assert verdicts == {(True, True), (True, False)}


def test_the_medians_are_reported():
    measures = edits.Bench().verdicts(edits.tone(100), edits.tone(200), "higher")[1].measures
    found = [measures[name].value for name in ("input_f0_median", "output_f0_median", "shift_semitone")]
    assert found == pytest.approx([100, 200, 12], rel=0.005)
