import resource
import shutil

import numpy as np
import pytest
import soundfile

from sebench import audio, demo, load_run
from tests.command import sebench
from tests.small_models import stand_in_models
from tools.benchmarks.formats import FORMATS, agreement

pytestmark = pytest.mark.accept


def test_the_same_speech_gets_the_same_verdicts_however_it_is_saved(tmp_path):
    """The poor system has both right and wrong edits. tools/benchmarks/formats.py does this on a whole trial."""
    options = {"task": "content,prosody,acoustic", "limit": 2, "models": stand_in_models(tmp_path / "models")}
    changed, total = agreement(demo.SYSTEMS["poor"], tmp_path, data=demo.DATA, **options)
    assert total == 12
    assert changed == {name: [] for name in FORMATS}


def test_oversized_outputs_are_refused_under_a_memory_cap_and_fail_alone(scored, tmp_path):
    content = scored.outputs / "content_editing"
    with soundfile.SoundFile(content / "en_insert.flac", "w", 48_000, 2) as hours:  # 2.8 GB once decoded
        for _ in range(120):
            hours.write(np.zeros((60 * 48_000, 2), np.int16))
    with (content / "zh_insert.flac").open("ab") as sparse:
        sparse.truncate(20 * 2**30)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    sebench("score", scored.outputs, *scored.flags, "--out", tmp_path / "again", preexec_fn=cap)
    pairs = zip(load_run(scored.run).samples, load_run(tmp_path / "again").samples, strict=True)
    assert {after.sample_id: after.reason for before, after in pairs if before != after} == {
        "en_insert": "The output is over the limit of 300 seconds.",
        "zh_insert": "The output is over the limit of 256 MB.",
    }


def test_every_task_fails_an_output_that_loops_one_word_for_over_a_minute(tmp_path):
    speech = audio.decode(demo.SYSTEMS["good"] / "content_editing/en_replace.flac").at_16k
    (outputs := tmp_path / "outputs").mkdir()
    soundfile.write(loop := tmp_path / "loop.wav", np.resize(speech[4000:14_000], 65 * audio.RATE), audio.RATE)
    looping = ["en_replace", "en_stress", "en_large_hall", "en_noisy", "en_higher"]
    for name in looping:
        shutil.copy(loop, outputs / f"{name}.wav")
    sebench("score", outputs, "--data", demo.DATA, "--out", tmp_path / "run")
    results = {sample.sample_id: sample for sample in load_run(tmp_path / "run").samples}
    assert {(results[name].status, results[name].preservation) for name in looping} == {("scored", False)}
