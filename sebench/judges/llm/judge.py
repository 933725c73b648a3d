"""Put one question to a language model, trying again where that can help."""

import base64
import io
import re
import threading
import time
from collections import Counter
from typing import Any

import numpy as np
import soundfile
import tenacity

from sebench.audio import RATE, Clip
from sebench.judges.llm import replies
from sebench.judges.llm.endpoint import Endpoint
from sebench.judges.llm.exchange import CallError, Failure, Reply, Server
from sebench.judges.llm.judgment import UNREPORTED_VERSION, JudgeName, Judgment, name_part
from sebench.judges.llm.prompts import Prompts
from sebench.questions.ratings import RatingQuestion

ATTEMPTS: dict[Failure, int] = {"busy": 10, "outage": 4, "bad reply": 2}
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60
MAX_MESSAGE_CHARACTERS = 400
SHORTEST_REAL_KEY = 8  # a placeholder such as "x" or "none" is no secret, and occurs in ordinary words
OUT_OF_TOKENS = ("MAX_TOKENS", "length")


class LanguageModelJudge:
    """Safe to call from many threads. Setting `halted` ends every wait, and no further request is sent."""

    def __init__(self, endpoint: Endpoint, prompts: Prompts, halted: threading.Event) -> None:
        self._endpoint, self._prompts, self._halted = endpoint, prompts, halted
        self._lock = threading.Lock()
        self._server: Server | None = None
        self._paused_until = 0.0
        self.used = Counter[str]()

    def judge(self, question: RatingQuestion, clip: Clip) -> Judgment:
        """Raises `CallError`, whose message is safe to show."""
        failures = Counter[Failure]()

        def worth_another_attempt(error: BaseException) -> bool:
            if not isinstance(error, CallError):
                return False
            failures[error.failure] += 1
            return failures[error.failure] < ATTEMPTS.get(error.failure, 1)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(worth_another_attempt), wait=self._wait, sleep=self._sleep, reraise=True
        )
        try:
            return retrying(self._attempt, question, wav_base64(clip))
        except CallError as error:
            failure, message = error.failure, str(error)
        # Raised out here, so that it carries no earlier exception with the key in its text.
        plain = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", self._without_key(message))
        raise CallError(failure, plain[:MAX_MESSAGE_CHARACTERS])

    def _wait(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        assert isinstance(error, CallError)
        if error.failure == "bad reply":
            return 0
        backoff = tenacity.wait_exponential_jitter(FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS, jitter=FIRST_WAIT_SECONDS)
        seconds = error.delay or backoff(state)
        if error.failure == "busy":  # the limit is the account's, so every thread waits
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        return seconds

    def _sleep(self, seconds: float) -> None:
        self._halted.wait(seconds)

    def _attempt(self, question: RatingQuestion, audio: str) -> Judgment:
        reply = self._send(self._prompts.fill(question), audio, replies.schema(question))
        self._count(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        if reply.ended_by in OUT_OF_TOKENS:
            raise CallError("bad reply", f"the reply ran out of tokens ({reply.ended_by})")
        if reply.ended_by:
            raise CallError("blocked", f"the reply was blocked ({reply.ended_by})")
        try:
            answer = replies.from_text(question, self._without_key(reply.text))
        except replies.BadReplyError as error:
            raise CallError("bad reply", f"the reply {error}") from None
        version = name_part(self._without_key(reply.version or "")) or UNREPORTED_VERSION
        name = JudgeName(name_part(self._endpoint.model), version, self._endpoint.server, self._prompts.digests)
        return Judgment(name, question, answer, self._endpoint.host)

    def _send(self, prompt: str, audio: str, schema: dict[str, Any]) -> Reply:
        server = self._connected()
        while (pause := self._paused_until - time.monotonic()) > 0 and not self._halted.is_set():
            self._sleep(pause)
        if self._halted.is_set():
            raise CallError("fatal", "the calls were stopped")
        self._count(calls=1)
        try:
            return server.send(prompt, audio, schema)
        except CallError:
            raise
        except Exception as error:  # the SDKs raise all sorts of things at a body that is not their API's
            problem = f"{self._endpoint.host} sent something other than a model's reply ({type(error).__name__})"
            raise CallError("refused", problem) from None

    def _connected(self) -> Server:
        """An SDK takes most of a second to import, so that happens here, beside the local judges' work."""
        with self._lock:
            if self._server is None and self._endpoint.gemini:
                from sebench.judges.llm.gemini import Gemini

                self._server = Gemini(self._endpoint)
            elif self._server is None:
                from sebench.judges.llm.openai_compatible import OpenAICompatible

                self._server = OpenAICompatible(self._endpoint)
            return self._server

    def _count(self, **amounts: int) -> None:
        with self._lock:
            self.used.update(amounts)

    def _without_key(self, text: str) -> str:
        key = self._endpoint.key
        return text.replace(key, "[key]") if len(key) >= SHORTEST_REAL_KEY else text


def wav_base64(clip: Clip) -> str:
    """16-bit mono at 16 kHz: the longest clip allowed makes 12.8 MB, and a request may hold 20 MB."""
    samples = clip.at_16k
    buffer = io.BytesIO()
    soundfile.write(buffer, samples / np.abs(samples).max(initial=1), RATE, "PCM_16", format="WAV")
    return base64.b64encode(buffer.getvalue()).decode()
