import json
import threading

import msgspec
import pytest

from sebench.errors import JudgeUnavailableError, RunError, SebenchError
from sebench.judges.llm.judgments import write_judgments
from sebench.judges.llm.store import JudgmentStore
from sebench.questions.speech import Transcribe
from tests.llm_support import ask, judgment, language_model, load_clip, question, questions, server  # noqa: F401
from tools.fixtures.llm_server import LanguageModelServer, failure, says

# ruff: noqa: F811


def notes(llm):
    return "\n".join(llm.notes())


@pytest.mark.parametrize(
    "options",
    [{}, {"confirm": lambda _plan: False}, {"live": True, "offline": True}, {"confirm": bool, "offline": True}],
)
def test_nothing_is_uploaded_without_consent(server, options):
    llm, evidence = ask(questions(3), **options)
    assert (server.requests, evidence, llm.identity()) == ([], {}, None)
    assert "3 of 3 judgments are missing. To close the bounds, add --live" in notes(llm)


def test_the_prompt_sees_only_what_is_still_to_pay_for(server):
    ask(questions(2), live=True)
    shown = []
    _, evidence = ask(questions(5) * 2, confirm=lambda plan: shown.append(plan) or True)
    assert [(plan.questions, plan.at_hand, plan.calls) for plan in shown] == [(5, 2, 3)]
    assert (len(evidence), len(server.requests)) == (5, 5)
    ask(questions(5), confirm=shown.append)
    assert len(shown) == 1


def test_the_plan_names_the_calls_the_host_and_the_cost(server):
    asked = [msgspec.structs.replace(question(2), audio=str(number)) for number in range(2600)]
    plan = language_model().plan([*asked, Transcribe("0", "en")], {one.audio: 10 for one in asked})
    # 2,600 * ((320 + 300) * $1.50 + (600 or 1,700) * $7.50) / 1e6
    assert "2,600 calls to gemini-3.8-flash" in plan.describe()
    assert f"to {server.url[7:]}. Estimated cost: $14.12 to $35.57." in plan.describe()
    assert "cost is unknown" in language_model(judge="gemini-9").plan(asked[:1], {"0": 1}).describe()


def test_whoever_consents_is_told_what_googles_free_tier_does_with_uploads(server):
    shown = []
    ask(questions(1), confirm=shown.append)
    ask(questions(1), confirm=shown.append, judge_url=server.openai_url)
    assert ["free tier, Google may use the uploads to improve" in plan.describe() for plan in shown] == [True, False]


def test_with_no_key_nobody_is_asked_and_the_note_says_why(server, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    llm, _ = ask(questions(1), confirm=lambda _plan: pytest.fail("asked"))
    assert "GEMINI_API_KEY is not set" in notes(llm)


def test_live_warm_and_replayed_evidence_are_the_same_bytes(server, tmp_path, monkeypatch):
    server.respond = says(version="gemini-3.8-flash-001")
    live, evidence = ask(questions(6), live=True)
    for name in server.gemini_environment:
        monkeypatch.delenv(name)
    warm, stored = ask(questions(6))
    write_judgments(tmp_path / "evidence.jsonl", evidence.values())
    monkeypatch.setenv("SEBENCH_CACHE_DIR", str(tmp_path / "empty"))
    replay, replayed = ask(questions(6), replay=tmp_path)
    assert len({msgspec.json.encode(list(lines.values())) for lines in (evidence, stored, replayed)}) == 1
    assert live.identity() == warm.identity() == replay.identity()
    assert [llm.usage()["mode"] for llm in (live, warm, replay)] == ["live", "stored", "replayed"]
    assert len(server.requests) == 6
    assert not (tmp_path / "empty").exists()


def test_calls_overlap_and_start_does_not_wait_for_them(server):
    together, llm = threading.Barrier(5), language_model(live=True, judge_jobs=4)
    server.respond = lambda request: (together.wait(20), says()(request))[1]
    llm.start(llm.plan(questions(4), {one.audio: 1 for one in questions(4)}), load_clip)
    together.wait(20)
    assert all(llm.evidence(one) for one in questions(4))


def test_stop_waits_for_no_call_and_sends_no_more(server):
    arrived, release, llm = threading.Event(), threading.Event(), language_model(live=True, judge_jobs=1)
    server.respond = lambda request: (arrived.set(), release.wait(20), failure(503)(request))[2]
    llm.start(llm.plan(questions(4), {one.audio: 1 for one in questions(4)}), load_clip)
    assert arrived.wait(20)
    llm.stop()
    llm.wait()
    with pytest.raises(JudgeUnavailableError):
        llm.evidence(question(0))
    release.set()
    for thread in threading.enumerate():
        if thread.name == "language model":
            thread.join(20)
    assert len(server.requests) == 1


def test_two_servers_with_one_model_name_share_nothing_unless_told(server):
    first, _ = ask(questions(2), judge="omni", judge_url=server.openai_url, live=True)
    with LanguageModelServer() as other:
        second, evidence = ask(questions(3), judge="omni", judge_url=other.openai_url)
        assert not evidence
        assert f"add --judge {first.identity()}" in notes(second)
        ask(questions(3), judge=first.identity(), judge_url=other.openai_url, live=True)
        assert len(other.requests) == 1
    assert len(ask(questions(3), judge="omni")[1]) == 3
    assert not ask(questions(3))[1]


def test_judgments_from_another_proxy_are_pointed_out(server, monkeypatch):
    ask(questions(2), live=True)
    assert "came from" not in notes(ask(questions(2))[0])
    monkeypatch.delenv("GEMINI_BASE_URL")
    monkeypatch.delenv("GEMINI_API_KEY")
    assert f"2 stored judgments by gemini-3.8-flash came from {server.url[7:]}" in notes(ask(questions(2))[0])


def test_a_judge_with_other_prompts_is_never_topped_up(server):
    JudgmentStore().add([judgment(0, by="gemini-2.5-pro@official")])
    llm, evidence = ask(questions(2), judge="gemini-2.5-pro@official", live=True)
    assert (len(evidence), server.requests) == (1, [])
    assert "had other prompts" in notes(llm)


def test_a_full_disk_stops_the_spending(server, monkeypatch):
    append = JudgmentStore._append

    def full(store, lines):
        if lines:
            raise OSError(28, "No space left on device")
        append(store, lines)

    monkeypatch.setattr(JudgmentStore, "_append", full)
    llm, evidence = ask(questions(5), live=True, judge_jobs=1)
    assert (len(server.requests), len(evidence)) == (1, 1)
    assert "No space left on device" in notes(llm)


def test_a_store_that_cannot_be_written_is_found_before_any_call(server, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SEBENCH_CACHE_DIR", str(tmp_path / "file"))
    with pytest.raises(RunError, match="Cannot store judgments"):
        ask(questions(1), live=True)
    assert not server.requests


def test_of_two_runs_at_once_both_use_the_answer_stored_first(server):
    late = language_model(live=True)
    plan = late.plan([question(0)], {question(0).audio: 1})
    server.script = [says(json.dumps({"predicted_emotion": label})) for label in ("sad", "happy")]
    _, evidence = ask([question(0)], live=True)
    late.start(plan, load_clip)
    assert late.evidence(question(0)) == evidence[question(0)]
    assert len(server.requests) == 2


def test_replay_explains_each_miss(tmp_path):
    lines = [judgment(0), judgment(1), judgment(2)]
    write_judgments(tmp_path / "j.jsonl", [*(line.evidence() for line in lines), judgment(3, by="b@c").evidence()])
    other_task = msgspec.structs.replace(question(2), audio=question(6).audio)
    asked = [question(0), msgspec.structs.replace(question(3), transcript="Hi."), other_task, question(9), question(12)]
    llm, evidence = ask(asked, replay=tmp_path / "j.jsonl", judge="some-model")
    assert list(evidence) == [question(0)]
    causes = ["differs in its transcript", "another task only", "that of b@c", "no judgment of this audio"]
    for number, cause in enumerate(causes, 1):
        assert cause in llm.usage()["misses"][f"sample-{number}"]
        assert f"No judgment for sample-{number}: " in notes(llm)


def test_replay_never_picks_among_judges_or_reads_the_store(tmp_path):
    path = tmp_path / "j.jsonl"
    write_judgments(path, [judgment(0).evidence(), judgment(0, "happy", by="b@c").evidence()])
    JudgmentStore().add([judgment(1, by="b@c")])
    with pytest.raises(SebenchError, match="several judges"):
        ask([question(0)], replay=path)
    with pytest.raises(SebenchError, match="no judgment by d"):
        ask([question(0)], replay=path, judge="d")
    with pytest.raises(SebenchError, match="cannot go with --live"):
        ask([question(0)], replay=path, live=True)
    _, evidence = ask([question(0), question(3)], replay=path, judge="b@c")
    assert [line.answer["predicted_emotion"] for line in evidence.values()] == ["happy"]


def test_replay_reports_a_conflict(tmp_path):
    write_judgments(tmp_path / "j.jsonl", [judgment(0, "sad").evidence(), judgment(0, "angry").evidence()])
    llm, evidence = ask([question(0)], replay=tmp_path / "j.jsonl")
    assert evidence[question(0)].answer["predicted_emotion"] == "angry"
    assert f"conflicting judgments for 1 question, on audio {question(0).audio}" in notes(llm)


def test_asking_again_uses_the_runs_model_and_stores_nothing(server):
    lines = [judgment(seed, by="gemini-7@prompts").evidence() for seed in range(2)]
    unwilling = language_model()
    assert unwilling.ask_again(lines, load_clip) == [None, None]
    assert unwilling.notes() == ["2 of 2 judgments are missing. Asking again needs --live."]
    server.script = [says('{"predicted_emotion": "happy"}'), says(ended_by="blocked")]
    llm = language_model(live=True, judge_jobs=1)
    fresh, failed = llm.ask_again(lines, load_clip)
    assert (fresh.answer, failed) == ({"predicted_emotion": "happy"}, None)
    assert [request.model for request in server.requests] == ["gemini-7"] * 2
    assert "The run's judge was gemini-7@prompts" in notes(llm)
    language_model(live=True, judge="gemini-8").ask_again(lines[:1], load_clip)
    assert server.requests[-1].model == "gemini-8"
    assert JudgmentStore().all() == []


def test_asking_a_local_judge_again_needs_its_address(server):
    with pytest.raises(SebenchError, match="--judge-url"):
        language_model(live=True).ask_again([judgment(by="omni+server=abc@p").evidence()], load_clip)


def test_a_bad_proxy_address_stops_only_the_calls(server, monkeypatch):
    ask(questions(1), live=True)
    monkeypatch.setenv("GEMINI_BASE_URL", server.url.removeprefix("http://"))
    llm, evidence = ask(questions(2), live=True)
    assert (len(evidence), len(server.requests)) == (1, 1)
    assert "GEMINI_BASE_URL must be an address" in notes(llm)
