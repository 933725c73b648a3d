"""One request to Gemini or to a server with OpenAI's chat interface, and what its reply or failure means."""

import base64
import io
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import quote

import msgspec
import numpy as np
import soundfile

from sebench.audio import RATE, Clip
from sebench.judges.llm.endpoint import Endpoint

if TYPE_CHECKING:
    import httpx2

MAX_DELAY_SECONDS = 300
MAX_REPLY_TOKENS = 2_048  # a small model that loops would otherwise fill its whole context
NO_CREDIT = ("insufficient_quota", "spending cap", "credits are depleted")  # these may come with a 429

# fatal: no other call can succeed. busy: wait as told. outage: try again. refused: this request is not accepted.
# bad reply: it was paid for, and is no judgment. blocked: the same, and asking again will not help.
Failure = Literal["fatal", "busy", "outage", "refused", "bad reply", "blocked"]


@dataclass(frozen=True)
class Reply:
    text: str
    version: str
    input_tokens: int
    output_tokens: int  # thinking included
    ended_by: str | None  # why the reply is not whole, in the server's word


class CallError(Exception):
    """The message is a clause such as "the reply is not JSON"."""

    def __init__(self, failure: Failure, message: str, delay: float | None = None) -> None:
        super().__init__(message)
        self.failure, self.delay = failure, delay


def connect(endpoint: Endpoint) -> httpx2.Client:
    import httpx2

    headers = {"x-goog-api-key": endpoint.key} if endpoint.gemini else {}
    if endpoint.key and not endpoint.is_google:
        headers["authorization"] = f"Bearer {endpoint.key}"
    return httpx2.Client(
        headers=headers,
        follow_redirects=False,
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        timeout=endpoint.timeout,
        trust_env=not endpoint.on_this_machine,  # HTTP_PROXY must not carry a local call's audio away
    )


def wav_base64(clip: Clip) -> str:
    """16-bit mono at 16 kHz: the longest clip allowed makes 12.8 MB, and a request may hold 20 MB."""
    samples = clip.at_16k
    buffer = io.BytesIO()
    soundfile.write(buffer, samples / np.abs(samples).max(initial=1), RATE, "PCM_16", format="WAV")
    return base64.b64encode(buffer.getvalue()).decode()


def send(client: httpx2.Client, endpoint: Endpoint, prompt: str, wav: str, schema: dict[str, Any]) -> Reply:
    import httpx2

    path, body = (_gemini_request if endpoint.gemini else _chat_request)(endpoint, prompt, wav, schema)
    try:
        response = client.post(endpoint.url + path, json=body)
    except httpx2.TimeoutException:
        raise CallError("outage", f"{endpoint.host} did not answer within {endpoint.timeout:g} s") from None
    except httpx2.RequestError as error:
        raise CallError("outage", f"{endpoint.host} cannot be reached ({error})") from None
    if not response.is_success:
        raise _failure(endpoint, response)
    try:
        return (_gemini_reply if endpoint.gemini else _chat_reply)(response.content)
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise CallError("refused", f"{endpoint.host} sent something other than a model's reply") from None


def _gemini_request(endpoint: Endpoint, prompt: str, wav: str, schema: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    parts = [{"text": prompt}, {"inlineData": {"mimeType": "audio/wav", "data": wav}}]
    config = {"temperature": 0, "responseMimeType": "application/json"}
    if endpoint.settings.json_schema:
        config["responseJsonSchema"] = schema
    body: dict[str, Any] = {"contents": [{"role": "user", "parts": parts}], "generationConfig": config}
    if endpoint.settings.ask_not_to_store:
        body["store"] = False
    # v1beta is what this benchmark's proxies serve.
    return f"/v1beta/models/{quote(endpoint.model.removeprefix('models/'))}:generateContent", body


def _gemini_reply(content: bytes) -> Reply:
    body = msgspec.json.decode(content)
    candidate, usage = (body.get("candidates") or [{}])[0], body.get("usageMetadata") or {}
    parts = (candidate.get("content") or {}).get("parts") or ()
    ended_by = (body.get("promptFeedback") or {}).get("blockReason") or candidate.get("finishReason")
    return Reply(
        "".join(part.get("text") or "" for part in parts if not part.get("thought")),
        str(body.get("modelVersion") or ""),
        int(usage.get("promptTokenCount") or 0),
        int(usage.get("candidatesTokenCount") or 0) + int(usage.get("thoughtsTokenCount") or 0),
        None if ended_by == "STOP" else ended_by,
    )


def _chat_request(endpoint: Endpoint, prompt: str, wav: str, schema: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    audio = {"data": f"data:;base64,{wav}" if endpoint.settings.data_url else wav, "format": "wav"}
    content = [{"type": "text", "text": prompt}, {"type": "input_audio", "input_audio": audio}]
    messages = [{"role": "user", "content": content}]
    body = {"model": endpoint.model, "messages": messages, "temperature": 0, "max_tokens": MAX_REPLY_TOKENS}
    if endpoint.settings.json_schema:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "judgment", "schema": schema}}
    if endpoint.settings.stream:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    return "/chat/completions", body


def _chat_reply(content: bytes) -> Reply:
    """A streamed reply has the same fields as a whole one, spread over its `data:` lines."""
    chunks = [msgspec.json.decode(chunk) for chunk in re.findall(rb"(?m)^data: ?(\{.*)", content) or [content]]
    choices = [choice for chunk in chunks for choice in chunk["choices"][:1]]
    messages = [choice.get("message") or choice.get("delta") or {} for choice in choices]
    usage: dict[str, int] = next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), {})
    endings = [choice["finish_reason"] for choice in choices if choice.get("finish_reason") not in (None, "stop")]
    return Reply(
        "".join(message.get("content") or "" for message in messages).rpartition("</think>")[2],
        _without_folder(chunks[-1].get("model") or ""),
        int(usage.get("prompt_tokens") or 0),
        int(usage.get("completion_tokens") or 0),
        "refusal" if any(message.get("refusal") for message in messages) else next(iter(endings), None),
    )


def _without_folder(model: str) -> str:
    """llama.cpp names a model by its file's path, which is no business of those who read the results."""
    path = model.replace("\\", "/").rstrip("/")
    return path.rpartition("/")[2] if path.startswith(("/", ".")) or path[1:3] == ":/" else model


def _failure(endpoint: Endpoint, response: httpx2.Response) -> CallError:
    status, body, host = response.status_code, response.text, endpoint.host
    try:
        said = str(response.json()["error"]["message"])
    except ValueError, LookupError, TypeError:
        said = body
    answered = f"{status}: {said}" if said else str(status)
    if status in (401, 403) or "API_KEY_INVALID" in body:
        return CallError("fatal", f"{host} refused the key in {endpoint.key_variable} ({answered})")
    if status in (404, 410):
        problem = f"{host} has no model {endpoint.model}: it is retired, or the name or address is wrong"
        return CallError("fatal", f"{problem} ({answered}); name another with --judge")
    if "audio input is not supported" in said:  # llama.cpp says so with a 500
        return CallError("fatal", f"the model at {host} takes no audio ({answered})")
    if 300 <= status < 400:
        return CallError("fatal", f"{host} redirects elsewhere ({status}), and audio and keys do not follow")
    if status == 400 and "json_schema" in said and "not supported" in said:
        return CallError("fatal", f"{host} needs `json_schema = false` in a profile's [llm] table ({answered})")
    if status == 400 and "only support stream" in said:
        return CallError("fatal", f"{host} needs `stream = true` in a profile's [llm] table ({answered})")
    if status == 402 or any(phrase in body for phrase in NO_CREDIT):
        return CallError("fatal", f"the account has no credit left, or has reached its spending cap ({answered})")
    if status == 429 and "PerDay" in body:  # it comes with a short delay, like any other 429
        return CallError("fatal", "the daily quota is used up; run the same command when it resets")
    if status == 429:
        retry_after = response.headers.get("retry-after", "")
        told = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", body) or re.fullmatch(r"(\d+(?:\.\d+)?)", retry_after)
        delay = float(told[1]) if told else None
        if delay and delay > MAX_DELAY_SECONDS:
            return CallError("fatal", f"{host} asks for a wait of {delay:.0f} s; run the same command later")
        return CallError("busy", f"{host} kept limiting the rate ({answered})", delay)
    return CallError("outage" if status >= 500 or status == 408 else "refused", f"{host} answered {answered}")
