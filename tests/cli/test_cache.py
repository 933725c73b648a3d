import json
import os
import shutil
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from sebench.cli.cache import app
from sebench.errors import SebenchError
from sebench.judges.llm.judgment_files import write_judgments
from sebench.judges.llm.store import JudgmentStore
from sebench.questions.ratings import EVENTS
from sebench.store.measurements import MeasurementStore
from tests.llm_support import clip, consult, judgment, question, questions, write_benchmark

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
    session, evidence = consult(questions(3), model="gemini-2.5-pro")
    assert session.identity() == "gemini-2.5-pro@official"
    assert (len(evidence), evidence[question(0)].answer) == (3, {"predicted_emotion": "sad"})
    session, evidence = consult(questions(3))
    assert not evidence
    assert session.notes()[-1].endswith("add --judge gemini-2.5-pro@official")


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
    assert question(0) not in consult(questions(3), model="gemini-2.5-pro")[1]
    official.load("--trust-newer-audio")
    session, evidence = consult(questions(3), model="gemini-2.5-pro")
    assert ["audio_newer_than_verdict" in line.answer for line in evidence.values()] == [True, False, False]
    assert "1 judgment came in with --trust-newer-audio" in " ".join(session.notes())


def test_a_cached_empty_reply_and_a_broken_line_are_refused(official):
    official.add("outputs", [*REPLIES[:2], {}])
    with (official.folder / f"{TAGS[0]}.jsonl").open("a") as file:
        file.write('{"ts": "2026-')
    said = official.load()
    assert "Refused 1 (s002.wav): the reply lacks `event_scores`" in said
    assert f"Refused 1 ({TAGS[0]}.jsonl:2): the line is broken" in said
    assert len(JudgmentStore().all()) == 2


def test_a_verdict_from_after_the_retirement_is_not_credited_to_the_papers_judge(official):
    official.add("outputs", ts="2026-12-24T10:00:00")
    official.load()
    assert consult(questions(3), model="gemini-2.5-pro")[0].identity() == "unreported+asked=gemini-2.5-pro@official"
