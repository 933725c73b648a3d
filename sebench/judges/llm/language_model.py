"""The language model in one run: what is at hand, consent, the calls, and what came of them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any

from sebench.errors import JudgeUnavailableError, RunError, SebenchError
from sebench.judges.llm import notes
from sebench.judges.llm.calls import Calls, LoadClip
from sebench.judges.llm.choice import Replayed, Stored
from sebench.judges.llm.endpoint import MAX_CONCURRENCY, find_endpoint, read_settings
from sebench.judges.llm.judgments import EXAMPLE_JUDGE, JudgeName, Judgment, from_evidence
from sebench.judges.llm.notes import Plan, dollars
from sebench.judges.llm.prompts import Prompts
from sebench.judges.llm.store import JudgmentStore
from sebench.options import Options
from sebench.questions.emotion import BUILTIN
from sebench.questions.question import AudioId, Evidence, Question
from sebench.questions.ratings import RatingQuestion

# It goes into the results, which must not depend on why; the notes say that.
NO_JUDGMENT = "No language-model judgment is at hand."


class LanguageModel:
    def __init__(self, options: Options, table: dict[str, Any], folder: Path) -> None:
        """`table` is a profile's `[llm]`, whose paths start at `folder`."""
        if options.replay and (options.live or options.judge_url):
            advice = "To ask for what a file lacks, run `sebench cache import` on it, and then use --live alone."
            raise SebenchError(f"--replay calls no model, so it cannot go with --live or --judge-url. {advice}")
        self._options, self._table, self._folder = options, table, folder
        self._progress = options.progress
        settings = read_settings(table)
        self.replaced = (options.judge or settings.model or "").lower() == BUILTIN  # then nothing is looked up or asked
        if self.replaced and (options.live or options.judge_url or options.replay):
            raise SebenchError(notes.BUILTIN_ALONE)
        concurrency = settings.concurrency if options.judge_jobs is None else options.judge_jobs
        if not 1 <= concurrency <= MAX_CONCURRENCY:
            raise SebenchError(f"--judge-jobs must be from 1 to {MAX_CONCURRENCY}.")
        self._prompts = Prompts(folder / settings.prompts.replace("\\", "/") if settings.prompts else None)
        self._judge = JudgeName.parse(options.judge or "")
        self._endpoint = find_endpoint(self._judge.model if self._judge else options.judge, options.judge_url, settings)
        self._store = JudgmentStore(self._progress)
        named = bool(options.judge or settings.model)
        self._held: Stored | Replayed = (
            Replayed(options.replay, options.judge, options.offline)
            if options.replay
            else Stored(self._store, self._endpoint, self._prompts.digests, named, options.live and not options.offline)
        )
        self._lock = Lock()
        self._names: dict[RatingQuestion, list[str]] = {}
        self._answers: dict[RatingQuestion, Judgment] = {}
        self._calls = Calls(self._endpoint, self._prompts, concurrency, self._receive, self._progress)
        self._called = False
        self._judged_before: JudgeName | None = None  # set when asking again
        self._again: LanguageModel | None = None

    def plan(
        self,
        questions: Iterable[Question[Any]],
        seconds: Mapping[AudioId, float],
        samples: Iterable[tuple[Question[Any], str]] = (),
    ) -> Plan:
        """Uploads nothing. `samples` pairs questions with the samples that ask them, for the notes."""
        if self.replaced:
            return self._priced(0, 0, [], seconds)
        asked = list(dict.fromkeys(question for question in questions if isinstance(question, RatingQuestion)))
        with self._lock:
            self._names |= {question: [] for question in asked}
            for question, name in samples:
                if isinstance(question, RatingQuestion):
                    self._names[question].append(name)
            if asked and (judge := self._judge or self._held.choose(asked)):
                self._judge = judge
                found = (self._held.find(judge, question) for question in asked if question not in self._answers)
                self._answers |= {judgment.question: judgment for judgment in found if judgment}
            missing = [question for question in asked if question not in self._answers]
        can_ask = not self._options.replay and self._unaskable() is None
        return self._priced(len(asked), len(asked) - len(missing), missing if can_ask else [], seconds)

    def start(self, plan: Plan, load_clip: LoadClip) -> None:
        """Make the plan's calls in the background, if the user consents."""
        if plan.calls and self._cleared_to_call(plan):
            self._calls.submit([question for question in plan.to_ask if question not in self._answers], load_clip)

    def wait(self) -> None:
        self._calls.wait()

    def stop(self) -> None:
        self._calls.stop()
        if self._again:
            self._again.stop()

    def evidence(self, question: Question[Any]) -> Evidence:
        assert isinstance(question, RatingQuestion)
        self._calls.wait_for(question)
        if self._judge is None or (judgment := self._answers.get(question)) is None:
            raise JudgeUnavailableError(NO_JUDGMENT)
        return replace(judgment, judge=self._judge).evidence()

    def identity(self) -> str | None:
        return str(self._judge) if self._answers else None

    def usage(self) -> dict[str, Any]:
        used, price = self._calls.used, self._endpoint.price
        tokens = used["input_tokens"], used["output_tokens"]
        mode = "live" if used["calls"] else "stored" if self._answers else "none"
        return {
            "mode": "replayed" if self._options.replay else mode,
            "judge": self.identity(),
            "questions": len(self._names),
            "judgments": len(self._answers),
            "calls": used["calls"],
            "input_tokens": tokens[0],
            "output_tokens": tokens[1],
            "cost_usd": round(dollars(price, *tokens), 4) if price else None,
            "misses": self._misses(),
        }

    def notes(self) -> list[str]:
        if self._again:
            return self._again.notes()
        missing = [question for question in list(self._names) if question not in self._answers]
        said: list[str] = []
        if self._judge and self._answers:
            host = None if self._options.replay else self._endpoint.host
            said += notes.about_judge(self._judge, list(self._answers.values()), host)
            if self._judged_before not in (None, self._judge):
                said.append(f"The run's judge was {self._judged_before}, and the new judgments are by {self._judge}.")
        said += notes.about_misses(self._misses())
        if missing:
            said.append(f"{len(missing):,} of {len(self._names):,} judgments are missing. {self._remedy()}")
        if self._calls.used["calls"]:
            said.append(notes.about_spending(self._calls.used, self._endpoint.price))
        return said if self._judged_before else said + self._held.notes(self._judge, missing)

    def ask_again(self, lines: Iterable[Evidence], load_clip: LoadClip) -> list[Evidence | None]:
        """New judgments of the same questions, by the same model unless the options name one. None is stored."""
        earlier = [judgment for line in lines if (judgment := from_evidence(line))]
        if not earlier:
            return []
        judge, options = earlier[0].judge, self._options
        if self.replaced:
            raise SebenchError(f"The run's judge is {judge}, and only a language model can be asked in its place.")
        if not (options.judge or options.judge_url) and (judge.server or judge == EXAMPLE_JUDGE):
            raise SebenchError(f"The run's judge, {judge}, is not Gemini. Name one with --judge or --judge-url.")
        options = replace(options, judge=options.judge or judge.model, replay=None)
        self._again = again = LanguageModel(options, self._table, self._folder)
        again._judged_before = judge
        again._names = {judgment.question: [] for judgment in earlier}
        seconds = {question.audio: load_clip(question.audio).seconds for question in again._names}
        again.start(again._priced(len(again._names), 0, list(again._names), seconds), load_clip)
        again.wait()
        return [fresh.evidence() if (fresh := again._answers.get(old.question)) else None for old in earlier]

    def _priced(self, total: int, at_hand: int, to_ask: list[RatingQuestion], seconds: Mapping[AudioId, float]) -> Plan:
        audio = sum(seconds[question.audio] for question in to_ask)
        return Plan(total, at_hand, tuple(to_ask), audio, replace(self._endpoint, key=""))

    def _unaskable(self) -> str | None:
        """Why a call would not reach the judge whose judgments are in use."""
        if self._judge and self._judge.prompts != self._prompts.digests:
            return f"{self._judge} had other prompts than this profile has"
        if self._judge and bool(self._judge.server) == self._endpoint.gemini:
            return f"{self._judge} {'needs' if self._judge.server else 'was not reached through'} --judge-url"
        return None

    def _obstacle(self) -> str | None:
        return self._unaskable() or ("--offline forbids calls" if self._options.offline else self._endpoint.obstacle())

    def _cleared_to_call(self, plan: Plan) -> bool:
        live, confirm = self._options.live, self._options.confirm
        if obstacle := self._obstacle():
            if live:
                self._progress.note(f"The language model cannot be called: {obstacle}.")
            return False
        if self._calls.stopped_because or not (live or (confirm and confirm(plan))):
            return False
        if not self._judged_before:
            self._store.add([])  # a store that cannot be written is found before money is spent
        if live:
            self._progress.note(plan.describe())
        self._called = True
        return True

    def _receive(self, fresh: Judgment) -> None:
        with self._lock:
            first = self._judge is None
            self._judge = judge = self._judge or fresh.judge
        if first and not judge.version.startswith(judge.model):
            self._progress.note(next(notes.about_judge(judge, [], None)))
        # Giving a judge's full name is the user's word that a server which has moved is the same one.
        kept = replace(fresh, judge=replace(fresh.judge, server=judge.server))
        try:
            if not self._judged_before:
                # If another run stored an answer meanwhile, that one stands, as it will in every rerun.
                [kept] = self._store.add([kept])
        finally:
            if kept.judge.version == judge.version:
                self._answers[kept.question] = kept
        if kept.judge.version != judge.version:
            change = f"the version that answers changed from {judge.version} to {kept.judge.version}"
            raise RunError(f"{change}, and a run never mixes them; `--judge {kept.judge}` judges all anew")

    def _misses(self) -> dict[str, str]:
        """The samples whose judgment is missing for a cause of their own."""
        return {
            name: cause
            for question, names in list(self._names.items())
            if question not in self._answers
            and (cause := self._calls.failures.get(question) or self._held.explain(self._judge, question))
            for name in names or [f"audio {question.audio} ({question.kind})"]
        }

    def _remedy(self) -> str:
        if self._options.replay:
            return "To ask for them, run `sebench cache import` on the file, and then use --live instead of --replay."
        if self._calls.stopped_because:
            return f"The calls were stopped: {self._calls.stopped_because}."
        if unaskable := self._unaskable():
            return f"They cannot be asked for, since {unaskable} and a run never mixes judges."
        if self._called:
            return "The same command asks again for these alone."
        if self._judged_before:
            return f"At present {obstacle}." if (obstacle := self._obstacle()) else "Asking again needs --live."
        return notes.how_to_close(self._endpoint, self._obstacle())
