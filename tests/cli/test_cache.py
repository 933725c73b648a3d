import json
import math
import os
import shutil
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.cli.cache import app
from sebench.errors import SebenchError
from sebench.judges.llm.judgments import write_judgments
from sebench.judges.llm.store import JudgmentStore
from sebench.questions.ratings import EVENTS
from sebench.rules.case import Case
from sebench.rules.table import EDITS
from sebench.store.measurements import MeasurementStore
from tests.llm_support import ANCHORS, answering, ask, clip, judgment, question, questions, write_benchmark

TAGS = ["eval_emotion_accuracy", "eval_style_target_success", "eval_paralinguistic_accuracy"]
REPLIES = [{"predicted_emotion": "Sad"}, {"target_style_score": 3}, {"event_scores": dict.fromkeys(EVENTS, 1)}]
MADE = datetime(2026, 6, 1, 8, tzinfo=UTC).timestamp()


def cache(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False).output


def test_export_clear_and_import_bring_every_judgment_back(tmp_path):
    judgments = {judgment(0), judgment(1), judgment(0, by="other@p")}
    JudgmentStore().add(judgments)
    MeasurementStore().put({"a": "b"})
    assert "some-model@prompts  2 emotion" in cache("info")
    assert "Wrote 1 judgment" in cache("export", tmp_path / "j.jsonl", "--judge", "other")
    assert "Wrote 3 judgment" in cache("export", tmp_path / "j.jsonl")
    assert "Kept 3 judgment" in cache("clear")
    assert (MeasurementStore().count(), set(JudgmentStore().all())) == (0, judgments)
    cache("clear", "--judgments")
    assert JudgmentStore().all() == []
    assert "Imported 3 judgments; 0 already stored" in cache("import", tmp_path / "j.jsonl")
    assert "Imported 0 judgments; 3 already stored" in cache("import", tmp_path / "j.jsonl")
    assert set(JudgmentStore().all()) == judgments


def test_export_does_not_replace_judgments_that_the_store_lacks(tmp_path):
    JudgmentStore().add([judgment(0)])
    write_judgments(tmp_path / "j.jsonl", [judgment(1).evidence()])
    with pytest.raises(SebenchError, match="left alone"):
        cache("export", tmp_path / "j.jsonl")


def test_a_conflict_is_reported_and_the_stored_judgment_stands(tmp_path):
    JudgmentStore().add([judgment(0, "sad")])
    write_judgments(tmp_path / "j.jsonl", [judgment(0, "happy").evidence(), judgment(1).evidence()])
    said = cache("import", tmp_path / "j.jsonl")
    assert "Imported 1 judgment; 0 already stored; 1 in conflict." in said
    assert question(0).audio in said
    assert set(JudgmentStore().all()) == {judgment(0, "sad"), judgment(1)}


@pytest.fixture
def official(tmp_path):
    """Three outputs, and `add`, which appends lines to the official cache as if they had been judged in `folder`."""

    class Official:
        paths = write_benchmark(tmp_path, [clip(seed) for seed in range(3)])
        folder = tmp_path / ".cache" / "eval_llm_judge"

        def add(self, folder, replies=REPLIES, ts="2026-06-01T09:00:00.123456", separator="/"):
            for path, tag, reply in zip(self.paths, TAGS, replies, strict=False):
                written = separator.join([str(folder), path.parent.name, path.name])
                line = {"ts": ts, "key": "0" * 40, "caller_tag": tag, "model": "gemini-2.5-pro"}
                with (self.folder / f"{tag}.jsonl").open("a") as file:
                    file.write(json.dumps(line | {"audio_path": written, "obj": reply}) + "\n")

        def load(self, *options):
            return cache("import", self.folder, "--data", tmp_path, *options)

    Official.folder.mkdir(parents=True)
    for path in Official.paths:
        os.utime(path, (MADE, MADE))
    return Official()


def test_official_verdicts_are_used_only_when_their_judge_is_named(official):
    official.add("outputs", [{"predicted_emotion": "angry"}])
    official.add("outputs")
    assert "Imported 3 judgment" in official.load()
    llm, evidence = ask(questions(3), judge="gemini-2.5-pro")
    assert llm.identity() == "gemini-2.5-pro@official"
    assert (len(evidence), evidence[question(0)].answer) == (3, {"predicted_emotion": "sad"})
    llm, evidence = ask(questions(3))
    assert not evidence
    assert llm.notes()[-1].endswith("add --judge gemini-2.5-pro@official")


def test_a_folder_that_moved_from_windows_is_matched(official, tmp_path):
    official.add("D:\\runs\\mine", separator="\\")
    with pytest.raises(SebenchError, match="Nothing was imported"):
        official.load()
    assert "Imported 3 judgment" in official.load("--outputs", tmp_path / "outputs")


def test_one_systems_verdicts_are_never_guessed_to_be_anothers(official, tmp_path):
    official.add("/old/mine")
    official.add("/old/theirs", [{"predicted_emotion": "angry"}])
    for vague in ([], ["--old-folder", "/old"]):
        with pytest.raises(SebenchError, match="--old-folder /old/theirs"):
            official.load("--outputs", tmp_path / "outputs", *vague)
    assert "Imported 3 " in official.load("--outputs", tmp_path / "outputs", "--old-folder", "/old/mine")
    assert "3 already stored" in official.load("--outputs", shutil.move(tmp_path / "outputs", tmp_path / "mine"))


def test_a_folder_that_never_moved_is_not_taken_for_another_systems(official, tmp_path):
    official.add(tmp_path / "outputs")
    other = shutil.copytree(tmp_path / "outputs", tmp_path / "other")
    shutil.copy2(official.paths[1], other / "emotion_editing" / "s000.wav")
    assert "Refused 1 (s000.wav): the file that was judged is still" in official.load("--outputs", other)
    assert len(JudgmentStore().all()) == 2


def test_audio_newer_than_its_verdict_is_refused_unless_overridden_on_the_record(official):
    official.add("outputs")
    os.utime(official.paths[0], (MADE + 7200, MADE + 7200))
    assert "Refused 1 (s000.wav): its audio is newer than the verdict" in official.load()
    assert question(0) not in ask(questions(3), judge="gemini-2.5-pro")[1]
    official.load("--trust-newer-audio")
    llm, evidence = ask(questions(3), judge="gemini-2.5-pro")
    assert ["audio_newer_than_verdict" in line.answer for line in evidence.values()] == [True, False, False]
    assert "1 judgment came in with --trust-newer-audio" in " ".join(llm.notes())


def test_a_broken_line_is_refused(official):
    official.add("outputs")
    with (official.folder / f"{TAGS[0]}.jsonl").open("a") as file:
        file.write('{"ts": "2026-')
    assert f"Refused 1 ({TAGS[0]}.jsonl:2): the line is broken" in official.load()
    assert len(JudgmentStore().all()) == 3


@pytest.mark.parametrize(
    ("replies", "passed"),  # for sad, intimate, and a cough removed
    [
        ([{"predicted_emotion": "wistful"}, {"target_style_score": 9}, {"event_scores": {"cough": 7}}], [0, 1, 0]),
        ([{"Predicted_Emotion": "sad"}, {"Target_Style_Score": 4}, {"event_scores": {"cough": "-1"}}], [0, 0, 1]),
        ([{"predicted_emotion": ["sad"]}, {"style_scores": {"intimate": "2.6"}}, {"event_scores": []}], [0, 1, 1]),
        ([{"predicted_emotion": " SAD", "confidence": math.nan}, {"style_scores": {"Intimate": 4}}, {}], [1, 0, 1]),
        ([{}, {"target_style_score": 4, "target_style_success": "partly"}, {"event_scores": {"cough": 1.5}}], [0] * 3),
        ([{}, {"target_style_score": None, "style_scores": {"intimate": 4}}, {"event_scores": {"cough": 2}}], [0] * 3),
    ],
)
def test_every_cached_reply_gets_the_verdict_that_the_official_code_gives(official, tmp_path, replies, passed):
    official.add("outputs", replies)
    assert "Imported 3 judgments" in official.load()
    cache("export", tmp_path / "j.jsonl")
    evidence = ask(questions(3), replay=tmp_path / "j.jsonl")[1]
    assert [verdict("official", *pair).passed for pair in zip(ANCHORS, evidence.items(), strict=True)] == passed


def test_a_cached_reply_with_no_score_passes_no_removal_under_the_corrected_rules(official):
    official.add("outputs", [*REPLIES[:2], {}])
    official.load()
    [answered] = ask([question(2)], judge="gemini-2.5-pro")[1].items()
    assert verdict("corrected", ANCHORS[2], answered).unscored


def verdict(rules, anchor, answered):
    (asked, evidence), row = answered, {"sample_id": "x", "audio_path": "x.wav", "transcript": "Good morning."}
    sample = parse_row(row | {"task": f"{anchor['type']}_editing", "anchor": anchor})
    [edit], case = sample.edits, Case(sample, asked.audio, "source", None, None, answering(lambda _: evidence))
    return getattr(EDITS[type(edit)], rules)(case, edit)


def test_a_verdict_from_after_the_retirement_is_not_credited_to_the_papers_judge(official):
    official.add("outputs", ts="2026-12-24T10:00:00")
    official.load()
    assert ask(questions(3), judge="gemini-2.5-pro")[0].identity() == "unreported+asked=gemini-2.5-pro@official"
