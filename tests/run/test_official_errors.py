"""Where the official code meets an error, our official rate is its rate, or lower."""

import numpy as np
import pytest
import soundfile

import sebench
from sebench import demo
from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.selection import Selection
from tests.small_models import write_speaker

SAMPLES = {sample.sample_id: sample for sample in load_benchmark(demo.DATA, Selection()).samples}
SPEAKER = "en_af_heart_to_am_puck"


def official(sample_id, output, **options):
    sample = SAMPLES[sample_id]
    source, reference, _ = (path and demo.DATA / path for path in sample.audio_paths(False))
    found = sebench.Scorer(**options).judge(sample.row, source=source, output=output, reference=reference).official
    return found.target, found.preservation, found.joint


@pytest.mark.parametrize("content", [b"", b"CUDA out of memory"])
def test_a_file_that_nothing_decodes_counts_as_the_official_code_counts_it(tmp_path, content):
    (path := tmp_path / "output.wav").write_bytes(content)
    for sample_id in ("en_replace", "en_happy", "en_intimate", "en_add_laugh"):
        assert official(sample_id, path) == (False, None, False)
    for sample_id in (SPEAKER, "en_slower", "en_noisy", "en_content_prosody"):
        assert official(sample_id, path) == (None, None, None)


def test_a_file_that_only_we_refuse_fails(tmp_path):
    soundfile.write(path := tmp_path / "output.wav", np.ones(9000) / 2, 16_000)
    path.write_bytes(path.read_bytes()[:9000])
    for sample_id in (SPEAKER, "en_slower", "en_noisy", "en_happy"):
        assert official(sample_id, path) == (False, False, False)


def test_three_empty_files_of_six_halve_the_official_rate(scored, tmp_path):
    (outputs := tmp_path / "half").mkdir()
    for number, path in enumerate(sorted((demo.SYSTEMS["good"] / "content_editing").iterdir())):
        (outputs / path.name).write_bytes(path.read_bytes() if number % 2 else b"")
    joint = (
        sebench.score(outputs, data=demo.DATA, out=tmp_path / "half-run")
        .summary.official.tasks["content_editing"]
        .joint
    )
    assert joint.total == 6 and joint.passed <= 3


def test_a_silent_speaker_output_fails(tmp_path):
    write_speaker(tmp_path / "speaker", dimensions=192)
    assert official(SPEAKER, (np.zeros(32_000), 16_000), models=tmp_path) == (False, False, False)


def test_a_pitch_output_with_no_voice_is_dropped_only_if_it_is_silent():
    bursts = np.random.default_rng(0).normal(0, 0.1, 32_000) * (np.arange(32_000) % 8000 < 4000)
    assert official("en_higher", (np.zeros(32_000), 16_000)) == (None, None, None)
    assert official("en_higher", (np.diff(bursts, 3), 16_000)) == (False, False, False)


def test_channels_that_cancel_are_named(tmp_path):
    samples, rate = soundfile.read(source := demo.DATA / SAMPLES["en_slower"].audio_path)
    soundfile.write(tmp_path / "inverted.wav", np.c_[samples, -0.98 * samples], rate)
    result = sebench.Scorer().judge(SAMPLES["en_slower"].row, source=source, output=tmp_path / "inverted.wav")
    assert (result.status, "one is inverted" in result.reason) == ("unreadable", True)
