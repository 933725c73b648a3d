import multiprocessing
import pickle

import numpy as np
import pytest
import soundfile

import sebench
from sebench import demo
from tests.small_models import stand_in_models

SOURCE = demo.DATA / "data/content_editing/audio/en_insert.flac"
SAMPLES, RATE = soundfile.read(SOURCE, dtype="int16")
FLOATS = SAMPLES / np.float32(32768)
TEXT = "My sister bought twenty five roses at the market today."
QUIETER = {"text": TEXT, "volume": -6}


@pytest.fixture(scope="module")
def scorer(tmp_path_factory):
    return sebench.Scorer(models=stand_in_models(tmp_path_factory.mktemp("models")))


def test_an_edit_in_memory_gets_the_result_that_the_folder_got(scored):
    run, scorer = sebench.load_run(scored.run), sebench.Scorer(replay=demo.JUDGMENTS)
    for result, entry in run.rows[::5]:
        output = soundfile.read(scored.outputs / result.task / f"{result.sample_id}.flac")
        row = entry.row | {"components": None}
        assert scorer.judge(row, source=demo.DATA / entry.row["audio_path"], output=output) == result


class Tensor:
    """What torch's tensors do that NumPy's arrays do not."""

    def __init__(self, values, detached=False):
        self.values, self.detached = values, detached

    def detach(self):
        return Tensor(self.values, detached=True)

    def cpu(self):
        return self

    float = cpu

    def is_floating_point(self):
        return True

    def __array__(self, dtype=None, copy=None):
        assert self.detached
        return self.values


@pytest.mark.parametrize(
    "output",
    [
        (FLOATS[None, None], RATE),
        (FLOATS[:, None], float(RATE)),
        (SAMPLES.astype(np.int64), np.int64(RATE)),
        (SAMPLES.astype(np.int32) << 16, RATE),
        (SAMPLES.tolist(), RATE),
        (RATE, SAMPLES),
        (np.stack([FLOATS, FLOATS]), RATE),
        (Tensor(FLOATS[None]), RATE),
        {"array": FLOATS.astype(float), "sampling_rate": RATE},
    ],
)
def test_audio_is_the_same_in_every_form_that_a_training_loop_holds(scorer, output):
    assert scorer.judge({"text": TEXT}, source=SOURCE, output=output) == scorer.judge(
        {"text": TEXT, "source": SOURCE}, output=FLOATS, rate=RATE
    )


@pytest.mark.parametrize(
    ("row", "output", "cause"),
    [
        (QUIETER, (np.stack([FLOATS] * 4), RATE), r"shaped \[4, \d+\].*judge_batch"),
        (QUIETER, (np.stack([FLOATS, FLOATS[::-1]]), RATE), "judge_batch"),
        (QUIETER, FLOATS, "no sample rate"),
        (QUIETER, (FLOATS, 16), "sample rate is 16"),
        (QUIETER, (np.arange(1024), RATE), "tokens"),
        (QUIETER, (FLOATS.astype(complex), RATE), "real samples"),
        (QUIETER, None, "no output"),
        ({"target_txt": "Hello."}, SOURCE, "`target_text` is meant"),
        ({"speed": "quick"}, SOURCE, "faster, slower"),
        ({"transcript": TEXT, "anchor": None, "components": None}, SOURCE, "`text` is meant"),
        ({"transcript": TEXT, "components": [None]}, SOURCE, "Bad row"),
        ({"transcript": TEXT, "anchor": {"type": "speaker"}}, SOURCE, "needs `reference`"),
        ("faster", SOURCE, "mapping"),
    ],
)
def test_what_could_be_misread_is_an_error(scorer, row, output, cause):
    with pytest.raises(sebench.SebenchError, match=cause):
        scorer.judge(row, source=SOURCE, output=output)


def test_the_reward_rises_with_each_thing_done_right(scorer):
    noise = np.random.default_rng(0).normal(0, FLOATS.std() / 8, len(FLOATS))
    outputs = [np.full(800, np.nan), FLOATS * 0, FLOATS[: len(FLOATS) // 2], FLOATS, FLOATS * 0.7]
    outputs += [FLOATS / 2 + noise, FLOATS / 2]
    results = scorer.judge_batch(QUIETER, sources=[SOURCE], outputs=outputs, rate=RATE)
    assert (results[0].status, results[0].reward) == ("unreadable", 0)
    rewards = [result.reward for result in results[1:]]
    assert rewards == sorted(set(rewards)) and (rewards[0], rewards[-1]) == (0, 1)


def test_a_verdict_that_lacks_its_judge_gives_no_reward(scorer):
    result = scorer.judge({"text": TEXT, "style": "dramatic"}, source=SOURCE, output=(FLOATS, round(RATE * 1.03)))
    assert (result.target, result.reward) == (None, None)
    assert "--live" in " ".join(scorer.notes)


def test_a_batch_gives_what_each_gives_alone(scorer):
    batch = np.stack([FLOATS, FLOATS / 2])[:, None]
    alone = [scorer.judge(QUIETER, source=SOURCE, output=(one, RATE)) for one in batch]
    assert scorer.judge_batch([QUIETER] * 2, sources=SOURCE, outputs=(batch, RATE)) == alone
    with pytest.raises(sebench.SebenchError, match="differ in length: 2, 3"):
        scorer.judge_batch([QUIETER] * 3, sources=SOURCE, outputs=batch, rate=RATE)


def judge_in_a_worker(scorer):
    return scorer.judge(QUIETER, source=SOURCE, output=(FLOATS / 2, RATE))


def test_a_scorer_can_be_sent_to_a_worker(scorer):
    here = judge_in_a_worker(scorer)
    assert len(pickle.dumps(scorer)) < 1000
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(judge_in_a_worker, [scorer]) == here


def test_diagnostics_are_added_on_request(tmp_path):
    scorer = sebench.Scorer(diagnostics=True, models=stand_in_models(tmp_path), offline=True)
    noisy = FLOATS + np.random.default_rng(0).normal(0, FLOATS.std() / 3, len(FLOATS))
    result = scorer.judge({"text": TEXT, "remove": "noise"}, source=noisy, output=FLOATS, clean=FLOATS, rate=RATE)
    assert result.measures["stoi"].value == 1 and result.measures["stoi_gain"].value > 0
