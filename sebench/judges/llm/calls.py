"""Calls to the language model, made in the background while the local judges work."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from threading import Condition, Event, Thread

from sebench.audio import Clip
from sebench.errors import SebenchError
from sebench.judges.llm.endpoint import Endpoint
from sebench.judges.llm.exchange import CallError, Failure
from sebench.judges.llm.judge import LanguageModelJudge
from sebench.judges.llm.judgment import Judgment
from sebench.judges.llm.prompts import Prompts
from sebench.progress import Progress
from sebench.questions.question import AudioId
from sebench.questions.ratings import RatingQuestion

LoadClip = Callable[[AudioId], Clip]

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
        self._concurrency, self._receive, self._progress = concurrency, receive, progress
        self._halted, self._changed = Event(), Condition()
        self._judge = LanguageModelJudge(endpoint, prompts, self._halted)
        self._queue = deque[tuple[RatingQuestion, LoadClip]]()
        self._open: set[RatingQuestion] = set()
        self._workers = 0
        self._in_a_row = Counter[Failure]()
        self.used = self._judge.used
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
            judgment = self._judge.judge(question, clip)
        except CallError as error:
            self._failed(question, error)
        else:
            self._in_a_row.clear()
            self._receive(judgment)

    def _failed(self, question: RatingQuestion, error: CallError) -> None:
        if error.failure == "fatal":
            self._give_up(str(error))
            return
        self.failures[question] = str(error)
        with self._changed:
            self._in_a_row[error.failure] += 1
            count = self._in_a_row[error.failure]
        if count == FAILURES_IN_A_ROW.get(error.failure):
            self._give_up(f"{count} questions in a row failed, the last because {error}")
