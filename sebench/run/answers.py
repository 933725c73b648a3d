"""The one object that answers questions, for `score`, `Scorer`, `verify` and `models check`."""

import hashlib
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct

from sebench import folders
from sebench.audio import Clip
from sebench.errors import JudgeUnavailableError, RunError, SebenchError
from sebench.files import digest, write_whole
from sebench.judges.judge import Judge
from sebench.judges.llm.language_model import LanguageModel
from sebench.models.locations import ModelFiles
from sebench.models.profiles import load_profile
from sebench.options import Options
from sebench.questions.question import AudioId, Evidence, Question
from sebench.questions.ratings import LLM_ROLE
from sebench.run import environment
from sebench.run.local_judges import LocalJudges
from sebench.run.workers import serial_blas
from sebench.store.measurements import Store

LoadClip = Callable[[AudioId], Clip]

_OUT_OF_MEMORY = ("bad_alloc", "bad allocation", "Failed to allocate memory")  # in onnxruntime's own errors


class NotStoredError(Exception):
    """Raised in place of measuring, when only stored answers were wanted."""


class Answers:
    """From the store, else from the profile's judge for the question. One serves every thread."""

    def __init__(self, options: Options, store: Store, rehash: bool = False) -> None:
        self.options, self.store = options, store
        self.profile = load_profile(options.profile)
        self.files = ModelFiles(self.profile, options.models, options.offline, options.progress, rehash)
        self.local = LocalJudges(self.files)
        self.measured = Counter[str]()  # new measurements, by kind
        self.failures: dict[str, str] = {}  # role: the first cause
        self.crashed: set[str] = set()  # roles
        self._in_progress = WeakValueDictionary[str, Any]()
        self._lock = Lock()

    @cached_property
    def language_model(self) -> LanguageModel:
        return LanguageModel(self.options, self.profile.llm, self.profile.folder)

    @property
    def builtin_judge(self) -> bool:
        return self.language_model.replaced

    @cached_property
    def jobs(self) -> int:
        return self.options.jobs or environment.usable_cores()

    def find(self, question: Question[Any], load_clip: LoadClip | None = None) -> Evidence:
        """With no way to load clips, a local answer must be stored already, or `NotStoredError` is raised."""
        if question.role == LLM_ROLE:
            return self.language_model.evidence(question)
        try:
            answer = self._stored_or_measured(question, load_clip)
        except JudgeUnavailableError as cause:
            self.failures.setdefault(question.role, str(cause))
            raise
        fields = msgspec.to_builtins(question)
        return Evidence(question.kind, self.local.identity(question.role), fields, msgspec.json.decode(answer))

    def _stored_or_measured(self, question: Question[Any], load_clip: LoadClip | None) -> str:
        setting = f"{environment.fingerprint()}:{self.local.identity(question.role)}:".encode()
        key = f"{question.kind}:{hashlib.sha256(setting + msgspec.json.encode(question)).hexdigest()[:32]}"
        if (answer := self.store.get(key)) is not None:
            return answer
        if load_clip is None:
            raise NotStoredError
        with self._lock:
            turn = self._in_progress.setdefault(key, Lock())
        with turn:  # samples that share a source wait for one measurement of it
            if (answer := self.store.get(key)) is None:
                answer = msgspec.json.encode(self._measure(question, load_clip)).decode()
                self.store.put({key: answer})
                with self._lock:
                    self.measured[question.kind] += 1
        return answer

    def _measure(self, question: Question[Any], load_clip: LoadClip) -> msgspec.Struct:
        try:
            with serial_blas:
                answer: msgspec.Struct = self.local.measure(question, JudgeContext(self, load_clip))
                return answer
        except SebenchError, OSError:
            raise
        except Exception as error:  # one odd clip must not cost the other samples their run
            if isinstance(error, MemoryError) or any(words in str(error) for words in _OUT_OF_MEMORY):
                advice = "Close other programs or lower --jobs; the same command resumes."
                raise RunError(f"The {question.role} judge ran out of memory. {advice}") from None
            cause = f"The {question.role} judge crashed with {type(error).__name__}: {error}."
            with self._lock:
                if question.role not in self.crashed:
                    self.crashed.add(question.role)
                    self.failures[question.role] = f"{cause} {_keep_traceback()}"
            raise JudgeUnavailableError(cause) from error


@dataclass(frozen=True)
class JudgeContext:
    answers: Answers
    load_clip: LoadClip

    def clip(self, audio: AudioId, /) -> Clip:
        return self.load_clip(audio)

    def ask[A: Struct](self, question: Question[A], /) -> A:
        return question.read(self.answers.find(question, self.load_clip))

    def judge(self, role: str, /) -> Judge:
        return self.answers.local.load(role)


def _keep_traceback() -> str:
    """It names paths, so it stays out of the run folder, which gets published."""
    text = traceback.format_exc()
    path = folders.crashes() / f"{digest(ascii(text))[:8]}.txt"
    with suppress(OSError):
        write_whole(path, text.encode(errors="backslashreplace"))
        return f"Please report this, with the traceback in {path}."
    return f"Please report this, with the traceback:\n{text}"
