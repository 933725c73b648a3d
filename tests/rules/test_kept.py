from collections import defaultdict
from functools import cache

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench import demo
from sebench.audio import RATE, decode
from sebench.benchmarks import edits
from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.selection import Selection
from sebench.models.profiles import load_profile
from sebench.questions.voice import CompareSpokenVoice, CompareVoiceWithSource, Similarity
from sebench.rules.case import Case
from sebench.rules.table import CHECKS
from tests import demo_speech
from tests.small_models import stand_in_models
from tests.support import needs_shared
from tools.demo import sounds
from tools.demo.judgments import made_clips
from tools.fixtures.context import MemoryContext, local_judges
from tools.fixtures.corpus import SHARED
from tools.fixtures.prosody_edits import Vocoder, overlap_add, splice
from tools.fixtures.side_effects import HARMLESS, SOUND_CHANGES, case_of, sample_of
from tools.fixtures.sounds import hiss, impulse_response, in_room, with_noise

TEXT, SPEECH = demo_speech.sentence("en", 1)
WORD = (1.0, 1.4)
DELETE = edits.ContentEdit(TEXT, TEXT.replace("boxes ", ""), "delete")
HIGHER, FASTER, STYLE = edits.PitchEdit("higher"), edits.SpeedEdit("faster"), edits.StyleEdit("dramatic")
HALL, NEW_VOICE = edits.RoomEdit((0.8, 1.5)), edits.SpeakerEdit("reference.wav")
WITHOUT_MODEL = ("pace", "pitch", "sound")


@cache
def judges(models=None):
    return local_judges(load_profile(), models, offline=True)


@cache
def vocoder():
    return Vocoder(SPEECH)


def context(models=None):
    return MemoryContext(defaultdict(lambda: judges(models)))


def check(name, output, *asked, source=SPEECH, models=None):
    return CHECKS[name].check(case_of(context(models), source, output, *asked))


def changed(output, *asked, source=SPEECH):
    case = case_of(context(), source, output, *asked)
    return {name for name in WITHOUT_MODEL if CHECKS[name].applies(case) and not CHECKS[name].check(case).passed}


@pytest.mark.parametrize(
    ("asked", "names"),
    [
        ((), "voice pace pitch sound"),
        ((DELETE, edits.EventEdit("add", "laugh")), "voice pace pitch sound locality"),
        ((DELETE, FASTER), "voice pitch sound"),
        ((STYLE, HALL), "voice"),
        ((NEW_VOICE,), "sound"),
    ],
)
def test_each_check_applies_where_the_row_leaves_its_aspect_alone(asked, names):
    case = case_of(context(), SPEECH, SPEECH, *asked)
    assert [name for name, rule in CHECKS.items() if rule.applies(case)] == names.split()


@pytest.mark.parametrize("name", HARMLESS)
def test_level_padding_rate_and_transparent_codecs_change_nothing(name):
    assert not changed(HARMLESS[name](splice(SPEECH, WORD)), DELETE)


def test_the_asked_edit_is_no_side_effect():
    assert not changed(vocoder().speak())
    assert not changed(vocoder().speak(semitones=6), HIGHER)
    assert not changed(overlap_add(SPEECH, 1.5), FASTER)
    assert not changed(vocoder().stress(WORD), edits.StressEdit(("boxes",)))
    assert not changed(vocoder().speak(semitones=10, formants=1.15), NEW_VOICE)
    assert not changed(in_room(SPEECH, impulse_response(1.2)), HALL)
    assert not changed(splice(SPEECH, (1, 1), 0.08 * sounds.laugh()), edits.EventEdit("add", "laugh"))


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", SOUND_CHANGES)
def test_a_change_of_sound_is_named_with_the_measure_that_failed(name, language):
    source, (cause, change) = demo_speech.speech(language, 1), SOUND_CHANGES[name]
    verdict = check("sound", change(source), source=source)
    [measure] = verdict.measures.values()
    assert verdict.passed is False and cause in verdict.reason and measure.missed_bound is not None


def test_music_is_noise_and_taking_away_a_background_or_a_room_is_a_change():
    musical, echoing = with_noise(SPEECH, sounds.music(5), 15), in_room(SPEECH, impulse_response(0.7))
    assert "Noise was added" in check("sound", musical).reason
    assert "background was removed" in check("sound", SPEECH, source=musical).reason
    assert "room was removed" in check("sound", SPEECH, source=echoing).reason
    assert not changed(splice(musical, WORD), DELETE, source=musical)


@pytest.mark.parametrize("tempo", [0.8, 1.25])
def test_another_pace_is_measured(tempo):
    output = overlap_add(SPEECH, tempo)
    assert changed(output) == {"pace"}
    assert check("pace", output).measures["pace_ratio"].value == pytest.approx(1 / tempo, abs=0.02)


@pytest.mark.parametrize("semitones", [-2, 4])
def test_another_pitch_is_measured(semitones):
    output = vocoder().speak(semitones=semitones)
    assert changed(output) == {"pitch"}
    assert check("pitch", output).measures["pitch_shift"].value == pytest.approx(semitones, abs=0.15)


def test_a_wrong_rate_in_the_header_is_no_clean_pitch_edit():
    assert "pace" in changed(soxr.resample(SPEECH, 22_050, RATE), HIGHER)


@pytest.mark.parametrize("start", [0.4, 0.6, 0.8])
def test_a_long_cut_in_a_short_clip_leaves_the_pace(start):
    source = SPEECH[: 2 * RATE]
    verdict = check("pace", splice(source, (start, start + 0.7)), DELETE, source=source)
    assert verdict.measures["pace_ratio"].value == pytest.approx(1, abs=0.04)


def test_other_speech_keeps_neither_pace_nor_pitch_and_a_whisper_has_no_pitch_to_keep():
    assert {"pace", "pitch"} <= changed(demo_speech.speech("zh"))
    breathy = Vocoder(SPEECH)
    breathy.f0[:] = 0
    assert check("pitch", breathy.speak()).passed is False
    assert check("pitch", 0.5 * breathy.speak(), source=breathy.speak()).passed is True


@pytest.mark.parametrize("delay", [0, 171, 8000])
def test_a_splice_is_local_at_any_delay_and_level(delay):
    measures = check("locality", 0.3 * np.pad(splice(SPEECH, WORD), (delay, 0)), DELETE).measures
    assert (measures["change_outside_edit"].value, measures["first_change_at"].value) == (0, None)


def test_locality_ranks_a_splice_a_vocoder_and_new_speech_and_gates_nothing():
    source = demo_speech.clip("data/content_editing/audio/en_delete")
    respoken = demo_speech.clip("systems/good/prosody_editing/en_slower")
    verdicts = [check("locality", one, DELETE, source=source) for one in (source, Vocoder(source).speak(), respoken)]
    none, some, much = (verdict.measures["change_outside_edit"].value for verdict in verdicts)
    assert none == 0 and 1 < some < much
    assert all(verdict.passed is None for verdict in verdicts)


def test_a_second_change_is_found_where_it_is():
    output = SPEECH.copy()
    output[int(2.4 * RATE) : int(2.6 * RATE)] *= 0.5
    output[int(0.5 * RATE) : int(1.0 * RATE)] = demo_speech.speech("zh")[RATE : RATE * 3 // 2]
    assert check("locality", output, DELETE).measures["first_change_at"].value == pytest.approx(2.4, abs=0.17)


@pytest.mark.parametrize(
    ("asked", "least"), [(DELETE, 0.45), (FASTER, 0.45), (HIGHER, 0.405), (HALL, 0.405), (STYLE, 0.36)]
)
def test_the_voices_threshold_follows_the_card_and_allows_for_the_edit(asked, least):
    for cosine in (least, least - 0.001):
        case = Case(sample_of(asked), "output", "source", None, None, lambda _, found=cosine: Similarity(found, 0.45))
        assert CHECKS["voice"].check(case).passed is (cosine == least)


@needs_shared
def test_another_voice_is_caught_and_an_edited_one_is_not():
    models, other = SHARED / "models", demo_speech.clip("systems/good/speaker_editing/en_am_michael_to_af_bella")
    assert check("voice", other, STYLE, models=models).passed is False
    assert check("voice", vocoder().speak(semitones=6), HIGHER, models=models).passed
    assert check("voice", in_room(SPEECH, impulse_response(1.2)), HALL, models=models).passed
    assert check("voice", np.pad(splice(SPEECH, WORD), 5 * RATE), DELETE, models=models).passed


@needs_shared
@pytest.mark.parametrize("decibels", [-38, 0, 30])
def test_a_copy_of_a_voice_beside_the_words_does_not_pass_for_it(decibels):
    asking, reference = context(SHARED / "models"), demo_speech.speech("en", 4)
    converted = demo_speech.clip("systems/good/speaker_editing/en_am_michael_to_af_bella")
    source, voice = asking.add(SPEECH), asking.add(reference)
    trick = asking.add(np.r_[np.tile(reference, 3) * 10 ** (decibels / 20), SPEECH] / 50)
    assert asking.ask(CompareSpokenVoice(source, trick, voice)).cosine < 0.4
    assert asking.ask(CompareSpokenVoice(source, asking.add(converted), voice)).cosine > 0.6
    assert asking.ask(CompareVoiceWithSource(source, source)).cosine == 1


@pytest.mark.parametrize("system", ["good", "poor"])
def test_the_demos_right_edits_have_the_side_effects_that_they_were_given(system):
    aspects = {"slows": {"pace"}, "pitch": {"pitch"}, "voice": {"pitch"}}  # the other voice is a lower one
    samples = {sample.sample_id: sample for sample in load_benchmark(demo.DATA, Selection()).samples}
    for clip in (clip for clip in made_clips() if clip["system"] == system and clip["right"]):
        sample, (_, _, also) = samples[clip["sample_id"]], clip["how"].partition("Also")
        expected = next((found for word, found in aspects.items() if word in also), {"sound"}) if also else set()
        source, output = (decode(demo.DATA / path) for path in (sample.audio_path, clip["path"]))
        assert changed(output, *sample.edits, source=source) == expected, clip


@pytest.fixture(scope="module")
def small_models(tmp_path_factory):
    return stand_in_models(tmp_path_factory.mktemp("models"))


ODD = st.builds(
    lambda sound, length: sound[:length],
    st.sampled_from([SPEECH[RATE:], hiss(RATE), np.zeros(RATE), np.ones(RATE), np.eye(1, RATE)[0], 1e-9 * SPEECH]),
    st.sampled_from([1, 319, 2560, 4000, 7000, 2 * RATE]),
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=150, deadline=None, derandomize=True)
@given(source=ODD, output=ODD)
def test_any_pair_gets_a_verdict_with_finite_measures(small_models, source, output):
    case = case_of(context(small_models), source, output, DELETE)
    for name, rule in CHECKS.items():
        verdict = rule.check(case)
        assert (verdict.passed is None) == (name == "locality")
        assert all(one.value is None or np.isfinite(one.value) for one in verdict.measures.values())
        assert verdict.passed is not False or verdict.measures
