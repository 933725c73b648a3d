import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.benchmarks.samples import NO_EDIT, TASKS
from sebench.benchmarks.speecheditbench.rows import parse_row, read_samples
from sebench.errors import SebenchError

ROW = {
    "sample_id": "a.b-1",
    "task": "prosody_editing",
    "audio_path": "data/prosody_editing/audio/a.wav",
    "transcript": "你好\u2028there",
    "language": "zh",
    "anchor": {"type": "prosody", "prosody_type": "speed", "direction": "faster"},
}


def written(tmp_path, *lines, encoding="utf-8", newline="\n"):
    text = newline.join(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False) for line in lines)
    (path := tmp_path / "samples.jsonl").write_bytes(text.encode(encoding))
    return path


def test_every_release_row_is_read_and_kept_as_it_was():
    samples = []
    for task in (task for task in TASKS if task != NO_EDIT):
        path = Path(__file__).with_name("release-rows") / f"{task}.jsonl"
        read = read_samples(path)
        assert "".join(json.dumps(one.row, ensure_ascii=False) + "\n" for one in read) == path.read_text("utf-8")
        samples += read
    assert len(samples) == 54
    three_way = next(one for one in samples if one.sample_id.startswith("en__three_way__content_speaker_emotion"))
    assert [anchor.task for anchor in three_way.edits] == ["content", "speaker", "emotion"]
    assert three_way.reference_path.startswith("data/speaker_editing/audio/reference/")
    assert three_way.expected_text.startswith("After nightfall")


def test_a_file_as_windows_saves_it_reads_as_a_clean_one(tmp_path):
    clean = read_samples(written(tmp_path, ROW))
    shouted = ROW | {"language": "ZH", "audio_path": ROW["audio_path"].replace("/", "\\")}
    shouted["Anchor"] = shouted.pop("anchor") | {"direction": "Faster"}
    assert read_samples(written(tmp_path, "", shouted, " ", "", encoding="utf-8-sig", newline="\r\n")) == clean


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("{not json", "malformed"),
        ("[1]", "object"),
        (ROW, "`sample_id` a.b-1 is already on line 1"),
        (ROW | {"transcript": None}, "transcript"),
        (ROW | {"language": "fr"}, "language"),
        (ROW | {"anchor": None}, "`anchor` is missing"),
        (ROW | {"anchor": ROW["anchor"] | {"direction": "higher"}}, "`direction`"),
        (ROW | {"anchor": {"type": "style", "target_style": "intimate"}}, "`anchor.type` is style"),
        (ROW | {"task": "emotion_editing", "anchor": {"target_emotion": "smug"}}, "target_emotion"),
        (ROW | {"task": "compositional_editing", "components": [{"anchor": {"type": "content"}}]}, "components.0"),
        (ROW | {"sample_id": "../../escape"}, "sample_id"),
        (ROW | {"sample_id": "C:\\escape"}, "sample_id"),
        (ROW | {"transcript": "a" * 10_001}, "`transcript` is over the limit"),
        pytest.param("x" * 1_000_001, "over the limit", id="long line"),
    ],
)
def test_a_bad_row_names_its_file_line_and_field(tmp_path, line, named):
    with pytest.raises(SebenchError, match=f"samples.jsonl, line 3: .*{named}"):
        read_samples(written(tmp_path, ROW, "", line))


def test_an_empty_file_is_not_a_task_with_no_samples(tmp_path):
    with pytest.raises(SebenchError, match="holds no rows"):
        read_samples(written(tmp_path, ""))


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(SebenchError, match="not UTF-8"):
        read_samples(written(tmp_path, ROW, encoding="utf-16"))


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["anchor", "type"]), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from([*ROW, "components", "emotion_taxonomy"]), st.sampled_from(TASKS), JSON)
def test_any_value_in_any_field_gives_a_sample_or_a_message(field, task, value):
    try:
        sample = parse_row(ROW | {"task": task, field: value})
    except ValueError as error:
        assert "`" in str(error)
    else:
        assert sample.edits
