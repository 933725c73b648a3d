import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from sebench import demo
from sebench.audit.page import blind_page, draw
from sebench.audit.queries import queries
from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.selection import Selection
from sebench.errors import SebenchError
from tools.fixtures.audible_runs import audible_run, page_data, table_run, tone, write_settled
from tools.fixtures.made_up_runs import made_up_run

RUN = made_up_run(size=600, missing=0.1)


def ids(drawn):
    return [sample.sample_id for sample, _ in drawn]


def test_the_seed_fixes_the_draw():
    assert ids(draw(RUN, 40, seed=3)) == ids(draw(RUN, 40, seed=3)) != ids(draw(RUN, 40, seed=4))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(size=st.integers(1, 700), seed=st.integers())
def test_tasks_get_equal_shares_and_languages_their_due(size, seed):
    drawn = draw(RUN, size, seed)
    heard = [sample for sample in RUN.samples if sample.output_hash]
    assert len(set(ids(drawn))) == len(drawn) == min(size, len(heard))
    assert all(sample.output_hash for sample, _ in drawn)
    have, got = Counter(sample.task for sample in heard), Counter(sample.task for sample, _ in drawn)
    for task in have:
        assert got[task] >= min(have[task], max(got.values()) - 1)
        english = sum((sample.task, sample.language) == (task, "en") for sample in heard) / have[task]
        assert abs(sum((one.task, one.language) == (task, "en") for one, _ in drawn) - english * got[task]) < 1


def test_passes_and_failures_are_equally_likely_to_be_drawn_and_their_order_tells_nothing():
    run = made_up_run(size=100, tasks=["emotion_editing"], missing=0, skill=0.8)
    draws = [draw(run, 5, seed) for seed in range(1500)]
    share = sum(sample.target for sample in run.samples) / len(run.samples)
    for place in range(5):
        assert sum(drawn[place][0].target for drawn in draws) / len(draws) == pytest.approx(share, abs=0.04)


def test_unscored_and_unselected_samples_are_not_drawn():
    run = made_up_run(language_model=False)
    drawn = draw(run, 50, selection=Selection.parse("zh", "content,emotion"))
    assert {(sample.task, sample.language) for sample, _ in drawn} == {("content_editing", "zh")}
    with pytest.raises(SebenchError, match="nothing to audit"):
        draw(run, 50, selection=Selection.parse(task="emotion"))


def test_the_page_is_the_same_whatever_the_verdicts_and_the_name(tmp_path):
    run = audible_run(tmp_path, "secret-system")
    drawn = draw(run, 16)
    html = blind_page(run, drawn)
    flipped = {s.key: structs.replace(s, target=not s.target, heard="x", reason="x", measures={}) for s in run.samples}
    other = replace(run, samples=list(flipped.values()), info=structs.replace(run.info, name="other"))
    assert blind_page(other, [(flipped[sample.key], entry) for sample, entry in drawn]) == html
    assert not any(secret in html for secret in ("secret-system", str(tmp_path), *ids(drawn)))


def test_the_target_emotion_is_not_in_the_page(tmp_path):
    run = audible_run(tmp_path, size=60, tasks=["emotion_editing", "compositional_editing"], text="")
    for entry in run.dataset:
        entry.row["instruction"] = "Make it angry, happy or sad."
    items = page_data(blind_page(run, draw(run, 30)))["items"]
    emotional = [query for item in items for query in item["queries"] if "angry" in query["choices"]]
    assert len(emotional) > sum(item["task"] == "emotion" for item in items) > 0
    assert len({json.dumps(query["choices"]) for query in emotional}) == 2  # one fixed list for each language
    for query in emotional:
        query.pop("choices")
    assert not any(label in json.dumps(items) for label in ("angry", "happy", "sad"))


def test_audio_that_changed_is_refused(tmp_path):
    run = audible_run(tmp_path)
    drawn = draw(run, 4)
    write_settled(path := Path(run.info.files[drawn[2][0].key].output), tone(500))
    with pytest.raises(SebenchError, match=f"{path.name} has changed since it was scored"):
        blind_page(run, drawn)


@pytest.mark.parametrize(
    ("sample_id", "words", "passes", "beside"),
    [
        ("en_replace", "“party” in place of the source's “rain”", "yes", ("source",)),
        ("zh_insert", "add “已经”", "yes", ("source",)),
        ("en_delete", "“old” gone", "yes", ("source",)),
        ("en_af_heart_to_am_puck", "same person", "yes", ("reference",)),
        ("zh_angry", "Which emotion", "angry", ()),
        ("zh_public-broadcast", "newsreader", "yes", ()),
        ("en_slower", "spoken slower", "yes", ("source",)),
        ("zh_lower", "pitch lower", "yes", ("source",)),
        ("en_stress", "stress “green”", "yes", ("source",)),
        ("en_add_laugh", "noticeable laugh", "yes", ()),
        ("en_remove_cough", "noticeable cough", "no", ()),
        ("en_noisy", "cleaner", "yes", ("source",)),
        ("en_large_hall", "large hall", "yes", ("source",)),
        ("zh_outdoor", "outdoor sounds", "yes", ("source",)),
    ],
)
def test_each_kind_of_edit_has_its_question(sample_id, words, passes, beside):
    sample = next(one for one in load_benchmark(demo.DATA, Selection()).samples if one.sample_id == sample_id)
    edit, kept, *_ = queries(sample)
    assert words in edit.text
    assert (edit.passes, edit.compare_with) == (passes, beside)
    assert kept.quote
    assert not set(kept.quote) & set("<{[")  # annotation is not to be listened for


def test_a_tables_rows_have_their_questions(tmp_path):
    run = table_run(tmp_path)
    drawn = draw(run, 20)
    items = dict(zip(ids(drawn), page_data(blind_page(run, drawn))["items"], strict=True))
    asked = {name: {query["id"]: query for query in item["queries"]} for name, item in items.items()}
    assert list(asked["same"]) == ["words", "voice", "pace", "pitch", "sound"]
    assert list(asked["several"]) == ["edit1", "edit2", "edit3", "words"]
    for name, words in {
        "sites": "“blue” in place of the source's “red”? Does the output say “south”",
        "speed": "faster than the source, at about 1.3 times",
        "pitch": "lower than the source's, by about 3 semitones",
        "volume": "quieter than the source, by about 6 dB",
        "emotion": "smug: Pleased with oneself.",
        "style": "sports commentary",
    }.items():
        assert words in asked[name]["edit1"]["text"] + asked[name]["edit1"]["quote"]
    assert {"smug", "neutral", "angry"} < set(asked["emotion"]["edit1"]["choices"])
