"""Schedule the work: stored answers first, then local judges on every core while the language model is asked."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from sebench.errors import JudgeUnavailableError
from sebench.measures.question import Evidence, Question
from sebench.progress import Progress
from sebench.run.lab import LANGUAGE_MODEL, Measurer, NotStoredError
from sebench.run.recordings import Recordings
from sebench.run.results import Entry, Scored, score_entry
from sebench.run.workers import map_in_threads

Find = Callable[[Question[Any]], Evidence]

_LONG_SECONDS = 20


@dataclass(frozen=True)
class Engine:
    measurer: Measurer
    recordings: Recordings
    jobs: int
    progress: Progress
    with_diagnostics: bool = False

    def score(self, entries: list[Entry], judgment: Find) -> list[Scored]:
        # Stored answers need only Python, which threads would slow down.
        done: dict[int, Scored] = {}
        for index, entry in enumerate(entries):
            with suppress(NotStoredError):
                done[index] = score_entry(entry, by_role(self.measurer.stored, judgment), self.with_diagnostics)
        waiting = [index for index in range(len(entries)) if index not in done]
        waiting.sort(key=lambda index: self._turn(entries[index]))
        measured = map_in_threads(
            lambda index: self._measure(entries[index], judgment), waiting, self.jobs, self.progress, "Scoring"
        )
        done.update(zip(waiting, measured, strict=True))
        return [done[index] for index in range(len(entries))]

    def _measure(self, entry: Entry, judgment: Find) -> Scored:
        local = partial(self.measurer.answer, load_clip=cache(self.recordings.load))
        return score_entry(entry, by_role(local, judgment), self.with_diagnostics)

    def _turn(self, entry: Entry) -> tuple[bool, str]:
        """Long clips go first, so that none is left running alone; the rest in hash order, for a steady estimate."""
        assert entry.output is not None
        return self.recordings.seconds[entry.output] < _LONG_SECONDS, entry.output


def by_role(local: Find, judgment: Find) -> Find:
    return lambda question: judgment(question) if question.role == LANGUAGE_MODEL else local(question)


def no_judgment_yet(question: Question[Any]) -> Evidence:
    raise JudgeUnavailableError(f"The {question.kind} judgment has not arrived.")
