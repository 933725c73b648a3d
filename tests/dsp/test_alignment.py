import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.audio import MAX_SECONDS, RATE
from sebench.dsp.alignment import FRAME_SECONDS, bands, speech_frames
from sebench.dsp.alignment import align as align_samples
from tests import demo_speech
from tools.fixtures import prosody_edits as edits

CHANGES = {
    "level": lambda samples: samples / 100,
    "voice": lambda _: edits.vocoder().speak(semitones=5, formants=1.15),
    "noise": lambda samples: edits.mix(samples, np.random.default_rng(0).normal(size=len(samples)), 0),
    "hall": lambda samples: edits.reverberate(samples, edits.hall(1.2, np.random.default_rng(0))),
    "another sentence after": lambda samples: np.concatenate([samples, edits.sentence("en_higher")]),
}


def align(source, output):
    return align_samples(source.astype(np.float32), output.astype(np.float32))


def errors(alignment, truth):
    seconds = np.flatnonzero(speech_frames(alignment.source_bands)) * FRAME_SECONDS
    return np.abs(alignment.to_output(seconds) - truth(seconds))


def assert_covers_every_frame(alignment):
    steps = np.stack([alignment.source_frames, alignment.output_frames], axis=1)
    assert steps[0].tolist() == [0, 0]
    assert steps[-1].tolist() == [len(alignment.source_bands) - 1, len(alignment.output_bands) - 1]
    assert set(map(tuple, np.diff(steps, axis=0).tolist())) <= {(0, 1), (1, 0), (1, 1)}
    assert np.isfinite(alignment.similarity).all()


@pytest.mark.parametrize("change", CHANGES)
def test_the_speech_is_found_after_a_change_and_a_delay(change):
    output = edits.pad(edits.overlap_add(CHANGES[change](edits.sentence()), 1.2), 0.7, 0)
    assert np.quantile(errors(align(edits.sentence(), output), lambda seconds: seconds / 1.2 + 0.7), 0.8) < 0.04


def test_the_two_directions_agree():
    alignment = align(edits.sentence(), edits.overlap_add(edits.sentence(), 0.8))
    assert alignment.to_source(alignment.to_output([0.5, 1, 2])) == pytest.approx([0.5, 1, 2], abs=0.02)


def test_removed_words_are_not_matched():
    alignment = align(edits.sentence(), edits.splice(edits.sentence(), (1, 1.6)))
    speech, matched = speech_frames(alignment.source_bands), alignment.matched()
    assert matched[55:75].sum() < speech[55:75].sum() / 4
    assert (matched[:45] == speech[:45]).all()


@pytest.mark.parametrize("output", [np.zeros(RATE), np.random.default_rng(0).normal(size=3 * RATE)])
def test_nothing_is_matched_in_silence_or_noise(output):
    assert not align(edits.sentence(), output).matched().any()


def test_hiss_around_the_speech_is_not_speech():
    speech = speech_frames(bands(edits.pad(edits.sentence(), 1, 1, level=0.1).astype(np.float32)))
    assert not speech[:48].any() and not speech[-48:].any()
    assert speech[50:-50].mean() > 0.6


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 9000), st.integers(1, 9000), st.sampled_from([0, 1e-30, 1]), st.sampled_from([0, 1]))
def test_any_two_clips_give_a_whole_path(first, second, first_level, second_level):
    speech = edits.sentence()[8000:]
    assert_covers_every_frame(align(speech[:first] * first_level, speech[:second] * second_level))


def test_the_longest_clips_are_aligned_in_little_memory():
    source = demo_speech.long_speech(MAX_SECONDS)
    output = edits.pad(edits.overlap_add(source, 1.1), 20, 0).astype(np.float32)
    tracemalloc.start()
    alignment = align(source, output)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_covers_every_frame(alignment)
    assert np.quantile(errors(alignment, lambda seconds: seconds / 1.1 + 20), 0.98) < 0.05
    assert peak < 100 * 2**20
