import pytest

from sebench.benchmarks.speecheditbench.rows import parse_row


@pytest.mark.parametrize(
    ("transcript", "language"),
    [
        ("今天天气很好", "zh"),
        ("他负责 IT 部门[Cough]", "zh"),
        ("Good morning.", "en"),
        ("The sign says 出口 in red.", "en"),
    ],
)
def test_a_row_with_no_language_takes_that_of_its_script(transcript, language):
    anchor = {"target_emotion": "sad"}
    row = {
        "sample_id": "a",
        "task": "emotion_editing",
        "audio_path": "a.wav",
        "transcript": transcript,
        "anchor": anchor,
    }
    sample = parse_row(row)
    assert (sample.language, sample.edits[0].taxonomy[-2:]) == (language, language)
