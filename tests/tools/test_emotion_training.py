"""Training, on made-up features whose answer is known."""

import numpy as np
import pytest

from sebench.errors import SebenchError
from sebench.judges.emotion import ALONE, WITH_SOURCE, WITH_VOICEPRINTS
from tools.emotion.clips import LabelledClip, read_clips, swapped
from tools.emotion.features import Features, Version
from tools.emotion.figures import HeldOut, tables
from tools.emotion.fit import fit

LABELS = ["angry", "neutral", "sad"]
WIDTH = 4


def held_out(clips, habit, label_of=lambda clip: clip.label):
    """A clip's features are its label's, its speaker's `habit` and a little noise."""
    rng = np.random.default_rng(0)
    habits = {speaker: rng.normal(0, habit, WIDTH) for speaker in sorted({clip.speaker for clip in clips})}
    sound = np.array([np.eye(WIDTH)[LABELS.index(label_of(clip))] + habits[clip.speaker] for clip in clips])
    sound = (sound + rng.normal(0, 0.05, sound.shape)).astype(np.float32)
    versions = np.stack([sound] * len(Version), axis=1)
    features = Features(np.tile(versions, 3), versions, sound, sound[:, ::-1], np.zeros((len(clips), 1, 3 * WIDTH)))
    training = [index for index, clip in enumerate(clips) if clip.use == "train"]
    return HeldOut(clips, features, training, fit(clips, features, training, LABELS, 0), LABELS, 0)


def corpus(name, use="train"):
    return [LabelledClip("", label, f"{name}{speaker}", name, use=use) for speaker in range(20) for label in LABELS * 2]


def test_the_source_allows_for_a_speakers_habit():
    held = held_out(corpus("a") + corpus("b"), habit=1)
    recall = {heard: held.rates(held.edits(), heard)[0] for heard in (ALONE, WITH_SOURCE, WITH_VOICEPRINTS)}
    assert recall[ALONE] + 0.1 < min(recall[WITH_SOURCE], recall[WITH_VOICEPRINTS])


def test_the_head_leans_less_on_what_varies_within_a_clip():
    clips = corpus("a")
    steady = held_out(clips, habit=0).features
    offsets = steady.piece_offsets.copy()
    offsets[:, :, ::WIDTH] = 3  # the first feature of each layer, which stands for the first label
    before, after = (
        fit(clips, features, list(range(len(clips))), LABELS, 0)[ALONE][:-1:WIDTH, 0].sum()
        for features in (steady, steady._replace(piece_offsets=offsets))
    )
    assert 0 < after < 0.8 * before


def test_a_corpus_is_judged_by_a_head_that_never_saw_it():
    def label_of(clip):
        return LABELS[LABELS.index(clip.label) - (clip.corpus == "b")]

    held = held_out(corpus("a") + corpus("b"), habit=0, label_of=label_of)
    assert held.rates(held.edits())[0] == 0


def test_one_corpus_is_split_by_speaker_and_simulated_systems_come_in_order():
    held = held_out(corpus("a") + corpus("b", use="check"), habit=0)
    assert not held.by_corpus
    assert held.simulated_rates(held.edits()) == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=0.01)
    assert "speaker left out" in str(tables(held)[0].title)


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "a.wav").touch()
    (table := tmp_path / "clips.csv").write_text("Path;Label;Speaker\r\na.wav;Fear;7\r\na.wav;sad;7\r\n", "utf-8-sig")
    clips = read_clips(table)
    assert clips[0] == LabelledClip(str(tmp_path / "a.wav"), "fearful", "7")
    assert [clip.label for clip in swapped(clips, "clips", "sad", "fearful")] == ["sad", "fearful"]
    table.write_text("path,label\nb.wav,sad\n")
    with pytest.raises(SebenchError, match="line 2: there is no file"):
        read_clips(table)
