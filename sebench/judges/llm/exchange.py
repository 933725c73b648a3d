"""What the two kinds of server share: one reply, one failure, and the connection."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from sebench.judges.llm.endpoint import Endpoint

if TYPE_CHECKING:
    import httpx2

MAX_DELAY_SECONDS = 300

# fatal: no other call can succeed. busy: wait as told. outage: try again. refused: this request is not accepted.
# bad reply: it was paid for, and is no judgment. blocked: the same, and asking again will not help.
Failure = Literal["fatal", "busy", "outage", "refused", "bad reply", "blocked"]


@dataclass(frozen=True)
class Reply:
    text: str
    version: str | None
    input_tokens: int
    output_tokens: int  # thinking included
    ended_by: str | None = None  # why the reply is not whole, in the server's word


class CallError(Exception):
    """The message is a clause such as "the reply is not JSON"."""

    def __init__(self, failure: Failure, message: str, delay: float | None = None) -> None:
        super().__init__(message)
        self.failure, self.delay = failure, delay


class Server(Protocol):
    def send(self, prompt: str, wav_base64: str, schema: dict[str, Any]) -> Reply:
        """One attempt. It may be called from many threads."""


def connect(endpoint: Endpoint) -> "httpx2.Client":
    """A client that sends this endpoint's key to this endpoint, and nothing that an SDK found in the environment."""
    import httpx2

    credentials = {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    if endpoint.gemini:
        credentials = {"x-goog-api-key": endpoint.key} | ({} if endpoint.is_google else credentials)

    def set_headers(request: httpx2.Request) -> None:
        kept = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
        request.headers = httpx2.Headers({name: request.headers[name] for name in kept if name in request.headers})
        request.headers.update(credentials)

    return httpx2.Client(
        event_hooks={"request": [set_headers]},
        follow_redirects=False,
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        timeout=endpoint.timeout,
        trust_env=not endpoint.on_this_machine,  # HTTP_PROXY must not carry a local call's audio away
    )


def from_status(endpoint: Endpoint, status: int, said: str, body: str, retry_after: str | None) -> CallError:
    """`said` is the server's message, and `body` the whole error."""
    answered = f"{status}: {said}" if said else str(status)
    if status in (401, 403) or "API_KEY_INVALID" in body:
        return CallError("fatal", f"{endpoint.host} refused the key in {endpoint.key_variable} ({answered})")
    if status in (404, 410):
        problem = f"{endpoint.host} has no model {endpoint.model}: it is retired, or the name or address is wrong"
        return CallError("fatal", f"{problem} ({answered}); name another with --judge")
    if "audio input is not supported" in said:  # llama.cpp says so with a 500
        return CallError("fatal", f"the model at {endpoint.host} takes no audio ({answered})")
    if 300 <= status < 400:
        return CallError("fatal", f"{endpoint.host} redirects elsewhere ({status}), and audio and keys do not follow")
    if status == 429 and "PerDay" in body:  # it comes with a short delay, like any other 429
        return CallError("fatal", "the daily quota is used up; run the same command when it resets")
    if status == 402 or "insufficient_quota" in body:
        return CallError("fatal", f"the account has no credit left ({answered})")
    if status == 429:
        told = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", body) or re.fullmatch(r"(\d+(?:\.\d+)?)", retry_after or "")
        delay = float(told[1]) if told else None
        if delay and delay > MAX_DELAY_SECONDS:
            return CallError("fatal", f"{endpoint.host} asks for a wait of {delay:.0f} s; run the same command later")
        return CallError("busy", f"{endpoint.host} kept limiting the rate ({answered})", delay)
    return CallError("outage" if status >= 500 or status == 408 else "refused", f"{endpoint.host} answered {answered}")


def from_transport(endpoint: Endpoint, error: BaseException) -> CallError:
    import httpx2

    if isinstance(error, httpx2.TimeoutException):
        return CallError("outage", f"{endpoint.host} did not answer within {endpoint.timeout:g} s")
    return CallError("outage", f"{endpoint.host} cannot be reached ({error})")
