"""Calls to the language model: made in the background while the local judges work, and tried again where that helps."""

import re
import time
import weakref
from collections import Counter, deque
from collections.abc import Callable, Iterable
from functools import cached_property
from threading import Condition, Event, Thread
from typing import TYPE_CHECKING

import tenacity

from sebench.audio import Clip
from sebench.errors import SebenchError
from sebench.judges.llm import replies
from sebench.judges.llm.endpoint import Endpoint
from sebench.judges.llm.judgments import UNREPORTED_VERSION, JudgeName, Judgment, name_part
from sebench.judges.llm.prompts import Prompts
from sebench.judges.llm.request import CallError, Failure, connect, send, wav_base64
from sebench.progress import Progress
from sebench.questions.question import AudioId
from sebench.questions.ratings import RatingQuestion

if TYPE_CHECKING:
    import httpx2

LoadClip = Callable[[AudioId], Clip]

ATTEMPTS: dict[Failure, int] = {"busy": 10, "outage": 4, "bad reply": 2}
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60
MAX_MESSAGE_CHARACTERS = 400
SHORTEST_REAL_KEY = 8  # a placeholder such as "x" or "none" is no secret, and occurs in ordinary words
OUT_OF_TOKENS = ("MAX_TOKENS", "length")
# With this many failures and no judgment between them, the fault is not in the questions.
FAILURES_IN_A_ROW: dict[Failure, int] = {"outage": 12, "busy": 12, "refused": 24, "bad reply": 60}
POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not interrupt an endless wait


class Calls:
    """`receive` takes each judgment as it arrives; by raising `SebenchError` it stops all further calls."""

    def __init__(
        self,
        endpoint: Endpoint,
        prompts: Prompts,
        concurrency: int,
        receive: Callable[[Judgment], None],
        progress: Progress,
    ) -> None:
        self._endpoint, self._prompts, self._concurrency = endpoint, prompts, concurrency
        self._receive, self._progress = receive, progress
        self._halted, self._changed = Event(), Condition()
        self._queue = deque[tuple[RatingQuestion, LoadClip]]()
        self._open: set[RatingQuestion] = set()
        self._workers = 0
        self._paused_until = 0.0
        self._in_a_row = Counter[Failure]()
        self.used = Counter[str]()
        self.failures: dict[RatingQuestion, str] = {}
        self.stopped_because: str | None = None

    def submit(self, questions: Iterable[RatingQuestion], load_clip: LoadClip) -> None:
        with self._changed:
            for question in questions:
                if question not in self._open and not self._halted.is_set():
                    self._open.add(question)
                    self._queue.append((question, load_clip))
            for _ in range(min(self._concurrency - self._workers, len(self._queue))):
                self._workers += 1
                # A daemon, so that a call in flight cannot keep the process alive after Ctrl-C.
                Thread(target=self._work, name="language model", daemon=True).start()

    def wait_for(self, question: RatingQuestion) -> None:
        with self._changed:
            while question in self._open:
                self._changed.wait(POLL_SECONDS)

    def wait(self) -> None:
        if not (left := len(self._open)):
            return
        with self._progress.step("Waiting for the language model", left) as advance:
            while left:
                with self._changed:
                    self._changed.wait_for(lambda before=left: len(self._open) != before, POLL_SECONDS)  # type: ignore[misc]
                    done = left - len(self._open)
                advance(done)
                left -= done

    def stop(self) -> None:
        """Send no more, and wait for nothing. A reply that still arrives is received."""
        with self._changed:
            self._halt()
            self._open.clear()

    def _halt(self) -> None:
        self._halted.set()
        self._open.difference_update(question for question, _ in self._queue)
        self._queue.clear()
        self._changed.notify_all()

    def _give_up(self, cause: str) -> None:
        """Calls in flight are paid for, so they stay open until they end."""
        with self._changed:
            if self._halted.is_set():
                return
            self.stopped_because = cause.rstrip(".")
            self._halt()
        self._progress.note(f"Stopped calling the language model: {self.stopped_because}.")

    def _work(self) -> None:
        while True:
            with self._changed:
                if not self._queue:
                    self._workers -= 1
                    return
                question, load_clip = self._queue.popleft()
            try:
                self._ask(question, load_clip)
            except SebenchError as error:
                self._give_up(str(error))
            except Exception as error:  # its text might hold the key
                self._give_up(f"a call failed unexpectedly ({type(error).__name__})")
            finally:
                with self._changed:
                    self._open.discard(question)
                    self._changed.notify_all()

    def _ask(self, question: RatingQuestion, load_clip: LoadClip) -> None:
        try:
            clip = load_clip(question.audio)
        except SebenchError as error:
            self.failures[question] = f"the audio could not be read again ({error})"
            return
        try:
            judgment = self._with_retries(question, wav_base64(clip))
        except CallError as error:
            self._failed(question, error)
        else:
            self._in_a_row.clear()
            self._receive(judgment)

    def _failed(self, question: RatingQuestion, error: CallError) -> None:
        cause = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", self._without_key(str(error)))[:MAX_MESSAGE_CHARACTERS]
        if error.failure == "fatal":
            self._give_up(cause)
            return
        self.failures[question] = cause
        with self._changed:
            self._in_a_row[error.failure] += 1
            count = self._in_a_row[error.failure]
        if count == FAILURES_IN_A_ROW.get(error.failure):
            self._give_up(f"{count} questions in a row failed, the last because {cause}")

    def _with_retries(self, question: RatingQuestion, wav: str) -> Judgment:
        failures = Counter[Failure]()

        def worth_another_attempt(error: BaseException) -> bool:
            if not isinstance(error, CallError):
                return False
            failures[error.failure] += 1
            return failures[error.failure] < ATTEMPTS.get(error.failure, 1)

        retry = tenacity.retry_if_exception(worth_another_attempt)
        retrying = tenacity.Retrying(self._sleep, retry=retry, wait=self._delay, reraise=True)
        return retrying(self._attempt, question, wav)

    def _delay(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        assert isinstance(error, CallError)
        if error.failure == "bad reply":
            return 0
        backoff = tenacity.wait_exponential_jitter(
            multiplier=FIRST_WAIT_SECONDS, max=LONGEST_WAIT_SECONDS, jitter=FIRST_WAIT_SECONDS
        )
        seconds = error.delay or backoff(state)
        if error.failure == "busy":  # the limit is the account's, so every thread waits
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        return seconds

    def _sleep(self, seconds: float) -> None:
        self._halted.wait(seconds)

    def _attempt(self, question: RatingQuestion, wav: str) -> Judgment:
        while (pause := self._paused_until - time.monotonic()) > 0 and not self._halted.is_set():
            self._sleep(pause)
        with self._changed:
            if self._halted.is_set():
                raise CallError("fatal", "the calls were stopped")
            client = self._client
            self.used.update(calls=1)
        reply = send(client, self._endpoint, self._prompts.fill(question), wav, replies.schema(question))
        with self._changed:
            self.used.update(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        if reply.ended_by in OUT_OF_TOKENS:
            raise CallError("bad reply", f"the reply ran out of tokens ({reply.ended_by})")
        if reply.ended_by:
            raise CallError("blocked", f"the reply was blocked ({reply.ended_by})")
        try:
            answer = replies.from_text(question, self._without_key(reply.text))
        except replies.BadReplyError as error:
            raise CallError("bad reply", f"the reply {error}") from None
        version = name_part(self._without_key(reply.version)) or UNREPORTED_VERSION
        name = JudgeName(name_part(self._endpoint.model), version, self._endpoint.server, self._prompts.digests)
        return Judgment(name, question, answer, self._endpoint.host)

    @cached_property
    def _client(self) -> httpx2.Client:
        client = connect(self._endpoint)
        weakref.finalize(self, client.close)  # not in `stop`, after which a reply may still arrive
        return client

    def _without_key(self, text: str) -> str:
        key = self._endpoint.key
        return text.replace(key, "[key]") if len(key) >= SHORTEST_REAL_KEY else text
