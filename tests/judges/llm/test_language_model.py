import json
import threading

import msgspec
import pytest

from sebench.errors import JudgeUnavailableError, RunError, SebenchError
from sebench.judges.llm.journal import Journal
from sebench.judges.llm.judgment_files import write_judgments
from sebench.judges.llm.store import JudgmentStore
from sebench.questions.speech import Transcribe
from tests.llm_server import LanguageModelServer, failure, says
from tests.llm_support import consult, consultation, judgment, load_clip, question, questions, server  # noqa: F401

# ruff: noqa: F811


def notes(session):
    return "\n".join(session.notes())


@pytest.mark.parametrize(
    "options",
    [{}, {"confirm": lambda _plan: False}, {"live": True, "offline": True}, {"confirm": bool, "offline": True}],
)
def test_nothing_is_uploaded_without_consent(server, options):
    session, evidence = consult(questions(3), **options)
    assert (server.requests, evidence, session.identity()) == ([], {}, None)
    assert "3 of 3 judgments are missing. To close the bounds, add --live" in notes(session)


def test_the_prompt_sees_only_what_is_still_to_pay_for(server):
    consult(questions(2), live=True)
    shown = []
    _, evidence = consult(questions(5) * 2, confirm=lambda plan: shown.append(plan) or True)
    assert [(plan.questions, plan.at_hand, plan.calls) for plan in shown] == [(5, 2, 3)]
    assert (len(evidence), len(server.requests)) == (5, 5)
    consult(questions(5), confirm=shown.append)
    assert len(shown) == 1


def test_the_plan_names_the_calls_the_host_and_the_cost(server):
    asked = [msgspec.structs.replace(question(2), audio=str(number)) for number in range(2600)]
    plan = consultation().plan([*asked, Transcribe("0", "en")], {one.audio: 10 for one in asked})
    # 2,600 * ((320 + 300) * $1.50 + (600 or 1,700) * $7.50) / 1e6
    assert "2,600 calls to gemini-3.8-flash" in plan.describe()
    assert f"to {server.url[7:]}. Estimated cost: $14.12 to $35.57." in plan.describe()
    assert "cost is unknown" in consultation(model="gemini-9").plan(asked[:1], {"0": 1}).describe()


def test_with_no_key_nobody_is_asked_and_the_note_says_why(server, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    session, _ = consult(questions(1), confirm=lambda _plan: pytest.fail("asked"))
    assert "GEMINI_API_KEY is not set" in notes(session)


def test_live_warm_and_replayed_evidence_are_the_same_bytes(server, tmp_path, monkeypatch):
    server.respond = says(version="gemini-3.8-flash-001")
    live, evidence = consult(questions(6), live=True)
    for name in server.gemini_environment:
        monkeypatch.delenv(name)
    warm, stored = consult(questions(6))
    write_judgments(tmp_path / "evidence.jsonl", evidence.values())
    monkeypatch.setenv("SEBENCH_CACHE_DIR", str(tmp_path / "empty"))
    replay, replayed = consult(questions(6), replay=tmp_path)
    assert len({msgspec.json.encode(list(lines.values())) for lines in (evidence, stored, replayed)}) == 1
    assert live.identity() == warm.identity() == replay.identity()
    assert [session.usage()["mode"] for session in (live, warm, replay)] == ["live", "stored", "replayed"]
    assert len(server.requests) == 6
    assert not (tmp_path / "empty").exists()


def test_calls_overlap_and_start_does_not_wait_for_them(server):
    together, session = threading.Barrier(5), consultation(live=True, concurrency=4)
    server.respond = lambda request: (together.wait(20), says()(request))[1]
    session.start(session.plan(questions(4), {one.audio: 1 for one in questions(4)}), load_clip)
    together.wait(20)
    assert all(session.evidence(one) for one in questions(4))


def test_stop_waits_for_no_call_and_sends_no_more(server):
    arrived, release, session = threading.Event(), threading.Event(), consultation(live=True, concurrency=1)
    server.respond = lambda request: (arrived.set(), release.wait(20), failure(503)(request))[2]
    session.start(session.plan(questions(4), {one.audio: 1 for one in questions(4)}), load_clip)
    assert arrived.wait(20)
    session.stop()
    session.wait()
    with pytest.raises(JudgeUnavailableError):
        session.evidence(question(0))
    release.set()
    for thread in threading.enumerate():
        if thread.name == "language model":
            thread.join(20)
    assert len(server.requests) == 1


def test_two_servers_with_one_model_name_share_nothing_unless_told(server):
    first, _ = consult(questions(2), model="omni", url=server.openai_url, live=True)
    with LanguageModelServer() as other:
        second, evidence = consult(questions(3), model="omni", url=other.openai_url)
        assert not evidence
        assert f"add --judge {first.identity()}" in notes(second)
        consult(questions(3), model=first.identity(), url=other.openai_url, live=True)
        assert len(other.requests) == 1
    assert len(consult(questions(3), model="omni")[1]) == 3
    assert not consult(questions(3))[1]


def test_judgments_from_another_proxy_are_pointed_out(server, monkeypatch):
    consult(questions(2), live=True)
    assert "came from" not in notes(consult(questions(2))[0])
    monkeypatch.delenv("GEMINI_BASE_URL")
    monkeypatch.delenv("GEMINI_API_KEY")
    assert f"2 stored judgments by gemini-3.8-flash came from {server.url[7:]}" in notes(consult(questions(2))[0])


def test_a_judge_with_other_prompts_is_never_topped_up(server):
    JudgmentStore().add([judgment(0, by="gemini-2.5-pro@official")])
    session, evidence = consult(questions(2), model="gemini-2.5-pro@official", live=True)
    assert (len(evidence), server.requests) == (1, [])
    assert "had other prompts" in notes(session)


def test_a_full_disk_stops_the_spending(server, monkeypatch):
    append = Journal.append

    def full(journal, lines):
        if lines:
            raise OSError(28, "No space left on device")
        append(journal, lines)

    monkeypatch.setattr(Journal, "append", full)
    session, evidence = consult(questions(5), live=True, concurrency=1)
    assert (len(server.requests), len(evidence)) == (1, 1)
    assert "No space left on device" in notes(session)


def test_a_store_that_cannot_be_written_is_found_before_any_call(server, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SEBENCH_CACHE_DIR", str(tmp_path / "file"))
    with pytest.raises(RunError, match="Cannot store judgments"):
        consult(questions(1), live=True)
    assert not server.requests


def test_of_two_runs_at_once_both_use_the_answer_stored_first(server):
    late = consultation(live=True)
    plan = late.plan([question(0)], {question(0).audio: 1})
    server.script = [says(json.dumps({"predicted_emotion": label})) for label in ("sad", "happy")]
    _, evidence = consult([question(0)], live=True)
    late.start(plan, load_clip)
    assert late.evidence(question(0)) == evidence[question(0)]
    assert len(server.requests) == 2


def test_replay_explains_each_miss(tmp_path):
    lines = [judgment(0), judgment(1), judgment(2)]
    write_judgments(tmp_path / "j.jsonl", [*(line.evidence() for line in lines), judgment(3, by="b@c").evidence()])
    other_task = msgspec.structs.replace(question(2), audio=question(6).audio)
    asked = [question(0), msgspec.structs.replace(question(3), transcript="Hi."), other_task, question(9), question(12)]
    session, evidence = consult(asked, replay=tmp_path / "j.jsonl", model="some-model")
    assert list(evidence) == [question(0)]
    causes = ["another transcript", "another task only", "that of b@c", "no judgment of this audio"]
    for number, cause in enumerate(causes, 1):
        assert cause in session.usage()["misses"][f"sample-{number}"]
        assert f"No judgment for sample-{number}: " in notes(session)


def test_replay_never_picks_among_judges_or_reads_the_store(tmp_path):
    path = tmp_path / "j.jsonl"
    write_judgments(path, [judgment(0).evidence(), judgment(0, "happy", by="b@c").evidence()])
    JudgmentStore().add([judgment(1, by="b@c")])
    with pytest.raises(SebenchError, match="several judges"):
        consult([question(0)], replay=path)
    with pytest.raises(SebenchError, match="no judgment by d"):
        consult([question(0)], replay=path, model="d")
    with pytest.raises(SebenchError, match="cannot go with --live"):
        consult([question(0)], replay=path, live=True)
    _, evidence = consult([question(0), question(3)], replay=path, model="b@c")
    assert [line.answer["predicted_emotion"] for line in evidence.values()] == ["happy"]


def test_replay_reports_a_conflict(tmp_path):
    write_judgments(tmp_path / "j.jsonl", [judgment(0, "sad").evidence(), judgment(0, "angry").evidence()])
    session, evidence = consult([question(0)], replay=tmp_path / "j.jsonl")
    assert evidence[question(0)].answer["predicted_emotion"] == "angry"
    assert f"conflicting judgments for 1 question, on audio {question(0).audio}" in notes(session)


def test_asking_again_uses_the_runs_model_and_stores_nothing(server):
    lines = [judgment(seed, by="gemini-7@prompts").evidence() for seed in range(2)]
    unwilling = consultation()
    assert unwilling.ask_again(lines, load_clip) == [None, None]
    assert unwilling.notes() == ["2 of 2 judgments are missing. Asking again needs --live."]
    server.script = [says('{"predicted_emotion": "happy"}'), says(ended_by="blocked")]
    session = consultation(live=True, concurrency=1)
    fresh, failed = session.ask_again(lines, load_clip)
    assert (fresh.answer, failed) == ({"predicted_emotion": "happy"}, None)
    assert [request.model for request in server.requests] == ["gemini-7"] * 2
    assert "The run's judge was gemini-7@prompts" in notes(session)
    consultation(live=True, model="gemini-8").ask_again(lines[:1], load_clip)
    assert server.requests[-1].model == "gemini-8"
    assert JudgmentStore().all() == []


def test_asking_a_local_judge_again_needs_its_address(server):
    with pytest.raises(SebenchError, match="--judge-url"):
        consultation(live=True).ask_again([judgment(by="omni+server=abc@p").evidence()], load_clip)


def test_a_bad_proxy_address_stops_only_the_calls(server, monkeypatch):
    consult(questions(1), live=True)
    monkeypatch.setenv("GEMINI_BASE_URL", server.url.removeprefix("http://"))
    session, evidence = consult(questions(2), live=True)
    assert (len(evidence), len(server.requests)) == (1, 1)
    assert "GEMINI_BASE_URL must be an address" in notes(session)
