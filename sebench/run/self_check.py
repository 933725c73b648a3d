"""Run each judge's self-check on the demo's clips."""

from sebench import audio, demo
from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.selection import Selection
from sebench.errors import JudgeUnavailableError
from sebench.judges.judge import Example, Finding
from sebench.questions.question import AudioId
from sebench.rules.case import Case
from sebench.rules.table import EDITS
from sebench.run.answers import Answers, JudgeContext


class DemoExamples:
    """Give it answers with an empty store, so that everything is measured now."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._benchmark = load_benchmark(demo.DATA, Selection())
        self._clips: dict[AudioId, audio.Clip] = {}
        self.clip = self._clips.__getitem__
        self.ask = JudgeContext(answers, self._clips.__getitem__).ask

    def check(self, role: str) -> Finding:
        try:
            return self._answers.local.load(role).self_check(role, self)
        except JudgeUnavailableError as error:
            return Finding(False, str(error))

    def get(self, sample_id: str, /) -> Example:
        case = self._case(sample_id)
        return Example(case.sample.transcript, case.source, case.output, case.clean)

    def add(self, clip: audio.Clip, /) -> AudioId:
        self._clips[clip.id] = clip
        return clip.id

    def tells_edit_from_source(self, sample_id: str, /) -> Finding:
        edited, unedited = self._case(sample_id), self._case(sample_id, edited=False)
        [edit] = edited.sample.edits
        right, wrong = (EDITS[type(edit)].corrected(case, edit) for case in (edited, unedited))
        if not right.passed:
            return Finding(False, f"It fails a right edit. {right.reason}")
        if wrong.passed:
            return Finding(False, f"It passes an unedited clip. {wrong.reason}")
        return Finding(True, "It passes a right edit and fails the unedited clip.")

    def _case(self, sample_id: str, edited: bool = True) -> Case:
        sample = next(sample for sample in self._benchmark.samples if sample.sample_id == sample_id)
        source, reference, clean = (
            path and self.add(audio.decode(self._benchmark.locate(sample, path))) for path in sample.audio_paths(True)
        )
        assert source
        output = self.add(audio.decode(next(demo.SYSTEMS["good"].glob(f"{sample.key}.*")))) if edited else source
        return Case(sample, output, source, reference, clean, self.ask)
