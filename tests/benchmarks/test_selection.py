import random
from collections import Counter

import pytest

from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.selection import Selection
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.demo import DATA
from sebench.errors import SebenchError


def paralinguistic(number, language, event):
    anchor = {"operation": "add", "event": event}
    row = {"task": "paralinguistic_editing", "audio_path": "a.wav", "transcript": "", "anchor": anchor}
    return parse_row(row | {"sample_id": f"{language}{number}", "language": language})


def test_a_limit_is_stratified_nested_and_blind_to_order():
    rows = [paralinguistic(n, lang, "laugh" if n < 75 else "sigh") for lang in ("en", "zh") for n in range(100)]
    chosen = Selection(limit=8).apply(rows)
    assert Counter((one.language, one.edits[0].event) for one in chosen) == {
        (lang, event): count for lang in ("en", "zh") for event, count in (("laugh", 6), ("sigh", 2))
    }
    keys = {one.key for one in chosen}
    assert keys < {one.key for one in Selection(limit=9).apply(rows)}
    assert keys == {one.key for one in Selection(limit=8).apply(random.Random(0).sample(rows, len(rows)))}


def test_without_reaches_into_compositional_rows():
    def kinds(**options):
        samples = load_benchmark(DATA, Selection.parse(task="compositional", **options)).samples
        return {anchor.task for sample in samples for anchor in sample.edits}

    assert "speaker" in kinds()
    assert "speaker" not in kinds(without="speaker_editing")


def test_the_data_folder_itself_will_do():
    inner, outer = load_benchmark(DATA / "data", Selection()), load_benchmark(DATA, Selection())
    assert inner == outer
    assert all(inner.locate(sample, sample.audio_path).is_file() for sample in inner.samples)


@pytest.mark.parametrize(
    "options",
    [{}, {"task": "all"}, {"lang": "ZH", "limit": 3}, {"task": ["Prosody,content_editing"], "without": "style"}],
)
def test_a_selection_is_recovered_from_its_description(options):
    selection = Selection.parse(**options)
    assert Selection.from_description(selection.describe()) == selection


@pytest.mark.parametrize(
    ("options", "message"),
    [({"task": "pitch"}, "Choose from content"), ({"lang": "fr"}, "en or zh"), ({"limit": 0}, "1")],
)
def test_a_bad_selection_lists_the_choices(options, message):
    with pytest.raises(SebenchError, match=message):
        Selection.parse(**options)


def test_a_task_whose_folder_cannot_be_reached_is_not_left_out_in_silence(tmp_path):
    (tmp_path / "content_editing").symlink_to(DATA / "data" / "content_editing")
    assert {sample.task for sample in load_benchmark(tmp_path, Selection()).samples} == {"content_editing"}
    (tmp_path / "prosody_editing").symlink_to("prosody_editing")  # a loop, since root may read any folder
    with pytest.raises(SebenchError, match=r"Cannot read .*prosody_editing"):
        load_benchmark(tmp_path, Selection())
