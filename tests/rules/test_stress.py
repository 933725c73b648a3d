"""The words here are labels on stretches of real speech: the rules read their times, and not their sound."""

import numpy as np
import pytest

from sebench.audio import RATE
from sebench.questions.prosody import Emphasis, Prominence
from sebench.rules import stress
from tools.fixtures import prosody_edits as edits
from tools.fixtures import sounds

SPANS = [(0.05, 0.4), (0.4, 0.8), (0.8, 1.2), (1.2, 1.6), (1.6, 2.0), (2.0, 2.4)]
WORDS = ["the", "Europe", "they", "left", "Europe", "behind"]


def stressed(place, decibels=5, semitones=2):
    return edits.vocoder().stress(SPANS[place], decibels, semitones, longer=1)


def verdicts(output, asked, *, words=WORDS, heard=None, spans=SPANS, source_spans=None, language="en"):
    bench, source = edits.Bench(), edits.sentence()
    bench.hears(output, words, spans)
    bench.hears(source, heard or words, source_spans or spans)
    return bench.verdicts(source, output, asked, " ".join(words), language)


def passes(*arguments, **named):
    return tuple(verdict.passed for verdict in verdicts(*arguments, **named))


def test_a_stressed_word_passes_and_its_changes_are_measured():
    corrected, official = verdicts(edits.vocoder().stress(SPANS[3], 5, 2, 1.3), ["left"])
    assert corrected.passed and official.passed
    assert corrected.measures["word_level_change"].value == pytest.approx(5, abs=1.2)
    assert corrected.measures["word_pitch_change"].value == pytest.approx(2, abs=0.4)
    assert corrected.measures["word_length_ratio"].value == pytest.approx(1.3, abs=0.1)


def test_a_large_accent_is_not_read_an_octave_low():
    assert verdicts(stressed(3, 0, 8), ["left"])[0].measures["word_pitch_change"].value == pytest.approx(8, abs=1)


def test_a_pitch_accent_counts_unless_the_word_fades_by_more():
    def accent(decibels):
        return verdicts(stressed(3, decibels, 5), ["left"])[0]

    slightly_quieter = accent(-1.5 - accent(0).measures["word_level_change"].value)
    assert slightly_quieter.passed and slightly_quieter.measures["word_level_change"].value < -1.2
    assert not accent(-6).passed


@pytest.mark.parametrize("word", ["the", "they", "left", "behind"])
def test_a_copy_or_a_change_to_every_word_is_no_stress(word):
    voice = edits.vocoder()
    for output in np.pad(edits.sentence(), (170, 0)), voice.speak(), voice.speak(0.85, 2, 6):
        assert not verdicts(output, [word])[0].passed


def test_stress_on_another_word_is_not_credited_even_if_some_spills_over():
    voice = edits.vocoder()
    corrected, _ = verdicts(voice.speak(decibels=9 * voice.within(SPANS[5]) + 3 * voice.within(SPANS[3])), ["left"])
    assert not corrected.passed and "since the speech at 2." in corrected.reason


def test_hiss_after_the_speech_is_no_stress():
    assert passes(edits.pad(edits.sentence(), 0, 1), ["left"]) == (False, True)


def test_either_occurrence_may_be_stressed():
    assert passes(stressed(1), ["Europe"]) == (True, True)
    assert passes(stressed(4), ["Europe"]) == (True, False)


def test_the_recogniser_may_spell_the_word_another_way():
    assert passes(stressed(3), ["left"], heard=[*WORDS[:3], "lefft", *WORDS[4:]]) == (True, False)


def test_a_word_untimed_in_the_source_is_timed_in_the_output():
    untimed = [*SPANS[:3], None, *SPANS[4:]]
    later = (np.array(SPANS) + 1).tolist()
    assert passes(edits.pad(stressed(3), 1, 0), ["left"], spans=later, source_spans=untimed) == (True, False)


def test_a_word_heard_in_neither_fails():
    corrected, official = verdicts(stressed(3), ["absent"])
    assert (corrected.passed, corrected.reason) == (False, 'The word "absent" was not heard.')
    assert (official.passed, official.measures["target_found_all"].value) == (False, False)


@pytest.mark.parametrize(("start", "officially"), [(0.09, False), (0.11, True), (0.0, True)])
def test_a_mandarin_word_may_open_the_clip(start, officially):
    spans = [(start, 0.4), *SPANS[1:]]
    output = edits.vocoder().stress((0, 0.8), longer=1)
    assert passes(output, ["金融"], words=list("金融变化很大"), spans=spans, language="zh") == (True, officially)


def test_every_word_asked_for_must_be_stressed():
    voice = edits.vocoder()
    both = voice.speak(decibels=6 * (voice.within(SPANS[2]) | voice.within(SPANS[5])))
    assert passes(both, ["they", "behind"]) == (True, True)
    one = voice.speak(decibels=6 * voice.within(SPANS[2]) - 2 * voice.within(SPANS[5]))
    corrected, official = verdicts(one, ["they", "behind"])
    assert not corrected.passed and '"behind"' in corrected.reason
    assert (official.passed, official.measures["rpg"].value) == (False, 0.5)


def test_a_silent_output_fails():
    assert not verdicts(np.zeros(40_000), ["left"])[0].passed


def laid_on(place, sound):
    """As loud as the word."""
    output, word = edits.sentence().copy(), slice(*(round(time * RATE) for time in SPANS[place]))
    sound = np.resize(sound, word.stop - word.start)
    output[word] += sound * output[word].std() / sound.std()
    return output


@pytest.mark.parametrize("place", [2, 3])
def test_a_sound_laid_on_the_word_is_no_stress(place):
    whistle, clicks = np.sin(np.arange(RATE) / 4), np.arange(RATE) % 900 == 0
    for sound in sounds.hiss(RATE), whistle, clicks, edits.chord(), edits.tone(310):
        assert not verdicts(laid_on(place, sound), [WORDS[place]])[0].passed


def test_stress_shows_through_steady_noise():
    assert verdicts(edits.mix(stressed(3), sounds.hiss(RATE), 10), ["left"])[0].passed


@pytest.mark.parametrize("power", [-0.7, 0.6])
def test_a_compressor_or_an_expander_stresses_no_word(power):
    level = np.sqrt(np.convolve(edits.sentence() ** 2, np.ones(480), "same"))
    output = edits.sentence() * np.maximum(level / level.max(), 0.03) ** power
    assert not any(verdicts(output, [word])[0].passed for word in WORDS)


def test_a_gain_that_the_other_words_reach_by_chance_is_no_stress():
    def judged(chance):
        return stress._judge_word("left", [Emphasis(Prominence(0.3, 0, 0), Prominence(chance, 0, 0), 0.15, 1.0)])

    assert judged(0.05).passed
    assert not judged(0.15).passed and "the other words changed too" in judged(0.15).reason
    assert judged(0.15).measures["prominence_gain_beyond_chance"].missed_bound
