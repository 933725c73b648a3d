"""Answer a sample's questions: from the store, else from a judge."""

import hashlib
from collections import Counter
from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any, Protocol, cast
from weakref import WeakValueDictionary

import msgspec

from sebench.audio import Clip
from sebench.errors import JudgeUnavailableError, SebenchError
from sebench.judges.judge import Lab
from sebench.measures.question import A, AudioId, Evidence, Question
from sebench.run import environment
from sebench.run.workers import serial_blas
from sebench.store.measurements import Store

LANGUAGE_MODEL = "llm"


class Judges(Protocol):
    def identity(self, role: str, /) -> str: ...

    def measure(self, question: Any, lab: Lab, /) -> msgspec.Struct: ...


class NotStoredError(Exception):
    """Raised in place of measuring, when only stored answers were wanted."""


class Measurer:
    """The local judges behind the store. One serves every thread."""

    def __init__(self, judges: Judges, store: Store) -> None:
        self._judges, self._store = judges, store
        self._in_progress = WeakValueDictionary[str, Any]()
        self._lock = Lock()
        self.identity = cache(judges.identity)
        self.measured = Counter[str]()
        self.failures: dict[str, str] = {}  # role: the first cause

    def stored(self, question: Question[Any]) -> Evidence:
        try:
            answer = self._store.get(self._key(question))
        except JudgeUnavailableError:
            answer = None
        if answer is None:
            raise NotStoredError
        return self._evidence(question, answer)

    def answer(self, question: Question[Any], load_clip: Callable[[AudioId], Clip]) -> Evidence:
        try:
            return self._evidence(question, self._stored_or_measured(question, load_clip))
        except JudgeUnavailableError as want:
            self.failures.setdefault(question.role, str(want))
            raise

    def _stored_or_measured(self, question: Question[Any], load_clip: Callable[[AudioId], Clip]) -> str:
        key = self._key(question)
        with self._lock:
            turn = self._in_progress.setdefault(key, Lock())
        with turn:  # samples that share a source wait for one measurement of it
            if (answer := self._store.get(key)) is None:
                answer = msgspec.json.encode(self._measure(question, load_clip)).decode()
                self._store.put({key: answer})
                with self._lock:
                    self.measured[question.kind] += 1
        return answer

    def _measure(self, question: Question[Any], load_clip: Callable[[AudioId], Clip]) -> msgspec.Struct:
        try:
            with serial_blas:
                return self._judges.measure(question, _JudgesLab(self, load_clip))
        except (SebenchError, OSError):
            raise
        except Exception as error:  # one odd clip must not cost the other samples their run
            cause = f"The {question.role} judge failed with {type(error).__name__}: {error}. Please report this."
            raise JudgeUnavailableError(cause) from error

    def _key(self, question: Question[Any]) -> str:
        setting = f"{environment.fingerprint()}:{self.identity(question.role)}:".encode()
        return f"{question.kind}:{hashlib.sha256(setting + msgspec.json.encode(question)).hexdigest()[:32]}"

    def _evidence(self, question: Question[Any], answer: str) -> Evidence:
        fields = msgspec.to_builtins(question)
        return Evidence(question.kind, self.identity(question.role), fields, msgspec.json.decode(answer))


class _JudgesLab:
    def __init__(self, measurer: Measurer, load_clip: Callable[[AudioId], Clip]) -> None:
        self._measurer, self.clip = measurer, load_clip

    def ask(self, question: Question[A]) -> A:
        return typed_answer(question, self._measurer.answer(question, self.clip))


class Inquiry:
    """One sample's questions, and the evidence that answered them."""

    def __init__(self, find: Callable[[Question[Any]], Evidence]) -> None:
        self._find = find
        self._answers: dict[Question[Any], msgspec.Struct | None] = {}
        self.evidence: dict[Question[Any], Evidence] = {}

    def ask(self, question: Question[A]) -> A:
        if question not in self._answers:
            try:
                self.evidence[question] = self._find(question)
                self._answers[question] = typed_answer(question, self.evidence[question])
            except JudgeUnavailableError:
                self._answers[question] = None
        if (answer := self._answers[question]) is None:
            # The cause differs between machines, so it goes into the run's notes and not into its results.
            raise JudgeUnavailableError(f"No verdict, for want of the {judge_name(question.role)} judge.")
        return cast(A, answer)


def typed_answer(question: Question[A], evidence: Evidence) -> A:
    return cast(A, msgspec.convert(evidence.answer, question.answer_type))


def judge_name(role: str) -> str:
    return "language-model" if role == LANGUAGE_MODEL else role
