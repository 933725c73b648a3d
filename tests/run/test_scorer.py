import numpy as np
import pytest
import soundfile

import sebench
from sebench import demo


@pytest.fixture(scope="module")
def scorer():
    return sebench.Scorer(replay=demo.JUDGMENTS)


def test_an_edit_in_memory_gets_the_result_that_the_folder_got(scored, scorer):
    run = sebench.load_run(scored.run)
    for result, entry in list(zip(run.samples, run.dataset, strict=True))[::5]:
        output = soundfile.read(scored.outputs / result.task / f"{result.sample_id}.flac")
        assert scorer.judge(entry.row, source=demo.DATA / entry.row["audio_path"], output=output) == result


def test_a_diverged_model_gets_a_failure_and_no_exception(scorer):
    row = {"transcript": "Hello.", "anchor": {"type": "prosody", "prosody_type": "pitch", "direction": "lower"}}
    result = scorer.judge(row, source=(np.zeros(800), 16_000), output=(np.full(800, np.nan), 16_000))
    assert (result.status, result.joint) == ("unreadable", False)


def test_a_speaker_edit_needs_its_reference(scorer):
    clip = np.zeros(800), 16_000
    with pytest.raises(sebench.SebenchError, match="needs `reference`"):
        scorer.judge({"transcript": "Hello.", "anchor": {"type": "speaker"}}, source=clip, output=clip)
