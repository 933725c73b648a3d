"""Both kinds of request, against servers on loopback."""

import gc
import io
import json
import logging
import time

import numpy as np
import pytest
import soundfile

from sebench import audio, folders
from sebench.errors import SebenchError
from sebench.judges.llm.endpoint import Settings, find_endpoint
from sebench.judges.llm.request import wav_base64
from sebench.judges.llm.store import JudgmentStore
from tests.llm_support import Notes, ask, clip, question, questions, server  # noqa: F401
from tools.fixtures.llm_server import KEY, LanguageModelServer, failure, good_answer, out_of_quota, rate_limited, says

# ruff: noqa: F811


@pytest.fixture(params=["gemini", "openai"])
def either(request, server, monkeypatch):
    """`ask`, live, of either kind of server."""
    own = {"judge": "omni", "judge_url": server.openai_url} if request.param == "openai" else {}
    monkeypatch.setenv("SEBENCH_JUDGE_API_KEY", KEY)
    return lambda asked, **options: ask(asked, **{"live": True, "judge_jobs": 1} | own | options)


def fenced(request):
    return f"Here it is:\n```json\n{json.dumps(good_answer(request))}\n```"


@pytest.mark.parametrize(
    "respond",
    [says(), says(fenced), says(thought='```{"predicted_emotion": "x"}```')],
    ids=["good", "fenced", "thought"],
)
def test_a_good_reply_is_used_and_stored(either, server, respond):
    server.respond = respond
    llm, evidence = either(questions(3))
    assert [line.answer for line in evidence.values()] == [good_answer(request) for request in server.requests]
    assert len(JudgmentStore().all()) == 3
    assert [llm.usage()[name] for name in ("calls", "input_tokens", "output_tokens")] == [3, 1200, 300]


def test_the_connections_are_closed_once_nothing_can_call(either):
    llm, _ = either(questions(1))
    client = llm._calls._client
    assert not client.is_closed
    del llm
    for _ in range(100):  # the thread that made the call may still be ending
        gc.collect()
        if client.is_closed:
            break
        time.sleep(0.02)
    assert client.is_closed


@pytest.mark.parametrize(
    ("respond", "calls", "cause"),
    [
        (says("{}"), 2, "lacks `predicted_emotion`"),
        (says('[{"predicted_emotion": "sad"}]'), 2, "is not a JSON object"),
        (says('{"predicted_emotion": "wistful"}'), 2, "outside the set"),
        (says("I cannot hear it."), 2, "is not JSON"),
        (says(ended_by="blocked"), 1, "was blocked"),
        (says(ended_by="length"), 2, "ran out of tokens"),
        (failure(503, "Overloaded."), 4, "503: Overloaded."),
        (failure(400, "Audio is not supported."), 1, "400: Audio is not supported."),
        (rate_limited(0.001), 10, "kept limiting the rate"),
        (lambda _: (200, {"Content-Type": "text/html"}, b"<html>Sign in</html>"), 1, "other than a model's reply"),
        (lambda _: (502, {"Content-Type": "text/html"}, b"<html>Bad gateway</html>"), 4, "answered 502"),
    ],
)
def test_a_failure_is_neither_stored_nor_a_verdict_and_spares_the_rest(either, server, respond, calls, cause):
    server.script = [respond] * calls
    llm, evidence = either(questions(2))
    assert list(evidence) == [stored.question for stored in JudgmentStore().all()] == [question(1)]
    assert len(server.requests) == calls + 1
    assert cause in llm.usage()["misses"]["sample-0"]


def test_a_time_out_is_retried_and_then_reported(either, server):
    server.respond = says(after=1)
    llm, evidence = either(questions(1), settings={"timeout": 0.05})
    assert (evidence, JudgmentStore().all(), llm.usage()["calls"]) == ({}, [], 4)
    assert "did not answer within 0.05 s" in llm.notes()[0]


def test_a_passing_fault_costs_no_judgment(either, server):
    server.script = [failure(503), says("{}"), failure(500)]
    assert len(either(questions(1))[1]) == 1


def test_the_delay_that_the_server_asks_for_is_honoured(either, server):
    server.script = [rate_limited(0.4)]
    assert len(either(questions(1))[1]) == 1
    assert server.requests[1].time - server.requests[0].time >= 0.4


def test_one_rate_limit_pauses_every_thread(server):
    server.script = [rate_limited(1), says(after=0.5)]
    assert len(ask(questions(3), live=True, judge_jobs=2)[1]) == 3
    assert min(request.time for request in server.requests[2:]) - server.requests[0].time >= 1


@pytest.mark.parametrize(
    ("respond", "cause"),
    [
        (out_of_quota, "daily quota|no credit"),
        (failure(429, "Your project has exceeded its monthly spending cap."), "reached its spending cap"),
        (failure(429, "Your prepayment credits are depleted."), "no credit"),
        (failure(402, "Your prepayment credits are depleted."), "no credit"),
        (failure(400, "'response_format' of type 'json_schema' is not supported"), "`json_schema = false`"),
        (failure(400, "This model only support stream mode"), "`stream = true`"),
        (failure(401), "refused the key"),
        (failure(400, details=[{"reason": "API_KEY_INVALID"}]), "refused the key"),
        (failure(404), "retired"),
        (failure(500, "audio input is not supported"), "takes no audio"),
        (rate_limited(7200), "a wait of 7200 s"),
    ],
)
def test_calls_stop_at_once_when_none_can_succeed(either, server, respond, cause):
    server.script, server.respond = [says()], respond
    llm, evidence = either(questions(30))
    assert (len(server.requests), len(evidence), len(JudgmentStore().all())) == (2, 1, 1)
    assert any(part in " ".join(llm.notes()) for part in cause.split("|"))


def test_a_server_that_is_down_is_given_up_on(either, server):
    server.respond = failure(503)
    llm, _ = either(questions(40))
    assert len(server.requests) == 12 * 4
    assert "12 questions in a row failed" in " ".join(llm.notes())


def test_a_changed_version_stops_the_calls_and_is_never_mixed_in(either, server):
    server.script, server.respond = [says(version="v-001")] * 3, says(version="v-002")
    llm, evidence = either(questions(6))
    assert len(server.requests) == 4
    assert [line.judge for line in evidence.values()] == [llm.identity()] * 3
    assert llm.identity().startswith("v-001+asked=")
    advice = next(note for note in llm.notes() if "changed from v-001 to v-002" in note)

    llm, evidence = either(questions(6), judge=advice.split("`--judge ")[1].split("`")[0])
    assert len(server.requests) == 4 + 5  # the one reply of the new version was paid for, and kept
    assert [line.judge[:5] for line in evidence.values()] == ["v-002"] * 6


def test_an_answer_by_another_model_is_plain(server):
    server.respond, progress = says(version="gemini-3.8-flash"), Notes()
    llm, _ = ask(questions(1), judge="gemini-2.5-pro", live=True, progress=progress)
    assert llm.identity().startswith("gemini-3.8-flash+asked=gemini-2.5-pro@")
    warm, _ = ask(questions(1), judge="gemini-2.5-pro")
    for notes in (progress.said, llm.notes(), warm.notes()):
        assert "gemini-2.5-pro was asked for, and gemini-3.8-flash answered." in notes


def test_a_local_models_path_stays_out_of_the_results(server):
    server.respond = says(version="/home/me/Qwen Omni.gguf")
    llm, _ = ask(questions(1), judge_url=server.url, live=True)
    assert llm.identity().startswith("Qwen_Omni.gguf+asked=default+server=")


def test_the_request_to_gemini(server, monkeypatch):
    monkeypatch.setenv("GEMINI_BASE_URL", f"{server.url}/v1/")
    monkeypatch.setenv("GOOGLE_API_KEY", "another-google-key")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    ask(questions(1), live=True)
    [request] = server.requests
    assert request.path == "/v1beta/models/gemini-3.8-flash:generateContent"
    assert (request.headers["x-goog-api-key"], request.headers["authorization"]) == (KEY, f"Bearer {KEY}")
    assert request.body["store"] is False
    assert request.body["generationConfig"]["temperature"] == 0
    assert request.body["generationConfig"]["responseMimeType"] == "application/json"
    samples, rate = soundfile.read(io.BytesIO(request.wav), dtype="float32")
    assert audio.Clip(samples, rate).id == clip(0).id


def test_a_profile_asks_for_a_data_url_and_a_stream(server):
    whole = ask(questions(3), judge="whole", judge_url=server.openai_url, live=True)[1]
    server.respond, settings = says(thought="Hmm."), {"data_url": True, "stream": True}
    llm, streamed = ask(questions(3), judge="omni", judge_url=server.openai_url, live=True, settings=settings)
    assert [line.answer for line in streamed.values()] == [line.answer for line in whole.values()] != []
    assert llm.identity().startswith("omni+server=")
    assert llm.usage()["output_tokens"] == 300
    sent = [(one.audio.startswith("data:;base64,"), one.body.get("stream", False)) for one in server.requests]
    assert sent == [(False, False)] * 3 + [(True, True)] * 3


def test_a_stream_that_was_cut_off_is_no_judgment(server):
    server.respond = says(ended_by="length")
    llm, evidence = ask(questions(1), judge_url=server.openai_url, live=True, settings={"stream": True})
    assert not evidence
    assert "ran out of tokens" in llm.notes()[0]


def test_a_profile_asks_for_no_schema(either, server):
    server.respond = says('{"predicted_emotion": "sad"}')
    assert either(questions(1), settings={"json_schema": False})[1]
    assert "additionalProperties" not in json.dumps(server.requests[0].body)


def test_no_key_from_the_environment_reaches_another_server(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "not-for-you")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: not-for-you")
    assert ask(questions(1), judge_url=server.openai_url, live=True)[1]
    assert not any(secret in repr(server.requests) for secret in ("not-for-you", KEY))
    assert "authorization" not in server.requests[0].headers


def test_neither_a_redirect_nor_a_proxy_carries_a_local_call_away(either, server, monkeypatch):
    with LanguageModelServer() as other:
        monkeypatch.setenv("HTTP_PROXY", other.url)
        monkeypatch.setenv("NO_PROXY", "")
        server.respond = lambda request: (307, {"Location": other.url + request.path}, {})
        llm, _ = either(questions(2))
        assert (len(server.requests), other.requests) == (1, [])
    assert "redirects elsewhere" in " ".join(llm.notes())


def test_the_key_reaches_no_message_log_or_file(either, server, caplog, capfd):
    echo = says(json.dumps({"predicted_emotion": "sad", "rationale": KEY}), version=KEY)
    server.script, progress = [echo, failure(400, f"Bad: {KEY}"), failure(401, f"Wrong key {KEY}\x1b[2J")], Notes()
    with caplog.at_level(logging.DEBUG):
        llm, evidence = either(questions(3), progress=progress)
    shown = repr([llm.notes(), llm.usage(), evidence, progress.said, caplog.text, capfd.readouterr()])
    assert KEY not in shown
    assert "Wrong key [key] [2J" in shown
    assert not any(KEY.encode() in path.read_bytes() for path in folders.judgments().rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "url", ["localhost:8080", "ftp://h/v1", "http://h:port", "http://me:secret@h", "http://h?secret"]
)
def test_a_bad_address_is_refused_and_not_repeated(url):
    with pytest.raises(SebenchError, match="--judge-url") as refusal:
        find_endpoint(None, url, Settings())
    assert "secret" not in str(refusal.value)


def test_a_local_models_audio_is_not_sent_to_google_for_want_of_a_url(monkeypatch):
    monkeypatch.delenv("GOOGLE_GEMINI_BASE_URL", raising=False)
    assert "needs --judge-url" in find_endpoint("qwen-omni", None, Settings()).obstacle()


def test_the_longest_clip_fits_a_request_and_a_loud_one_does_not_clip():
    longest = audio.Clip(np.full(audio.MAX_SECONDS * 22_050, 0.1, np.float32), 22_050)
    assert len(wav_base64(longest)) < 19e6
    wave = np.sin(np.arange(1600) / 5, dtype=np.float32)
    assert wav_base64(audio.Clip(4 * wave, audio.RATE)) == wav_base64(audio.Clip(2 * wave, audio.RATE))
    assert wav_base64(audio.Clip(np.zeros(1, np.float32), 48_000))
