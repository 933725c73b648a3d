"""What happens when a judge goes wrong, and how little it takes to add one."""

from types import SimpleNamespace

import numpy as np
import pytest
from msgspec import Struct

import sebench
from sebench import demo, folders
from sebench.cli.outcome import check_run
from sebench.judges import table
from sebench.judges.judge import Finding, Judge
from sebench.judges.prosody.timing import TimingJudge
from sebench.questions.question import AudioId, Measure, Question
from sebench.rules.case import Verdict
from sebench.rules.table import CHECKS


@pytest.fixture
def with_failing_judge(scored, tmp_path, monkeypatch):
    def score(error):
        def measure(self, question, context):
            raise error

        monkeypatch.setattr(TimingJudge, "revision", 1000)
        monkeypatch.setattr(TimingJudge, "measure", measure)
        return sebench.score(scored.outputs, **scored.options | {"task": "prosody", "out": tmp_path / "again"})

    return score


def test_a_crash_keeps_its_traceback_and_fails_the_command(with_failing_judge):
    run = with_failing_judge(ZeroDivisionError("odd clip"))
    assert {sample.status for sample in run.samples} == {"scored", "unscored"}
    [kept] = folders.crashes().iterdir()
    assert "in measure" in kept.read_text() and any(kept.name in note for note in run.info.notes)
    with pytest.raises(sebench.SebenchError, match=r"A judge crashed \(timing\)") as raised:
        check_run(sebench.load_run(run.folder), strict=False)
    assert raised.value.exit_code == 1


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("FAIL : Failed to allocate memory for buffer")])
def test_running_out_of_memory_says_so(with_failing_judge, error):
    with pytest.raises(sebench.SebenchError, match=r"ran out of memory\. Close other programs or lower --jobs"):
        with_failing_judge(error)


class Peak(Struct):
    value: float


class FindPeak(Question[Peak], frozen=True):
    kind = role = "peak"

    audio: AudioId


class PeakJudge(Judge):
    kind = "peak"
    roles = ("peak",)

    def measure(self, question, context):
        return Peak(round(float(np.abs(context.clip(question.audio).samples).max()), 4))

    def self_check(self, role, examples):
        return Finding(examples.ask(FindPeak(examples.get("en_noisy").output)).value > 0, "It finds a peak.")


def test_a_new_judge_and_a_new_check_each_take_one_line_in_a_table(scored, monkeypatch):
    def check(case):
        return Verdict(None, "", {"peak": Measure(case.ask(FindPeak(case.output)).value)})

    monkeypatch.setitem(table.JUDGES, "peak", PeakJudge)
    monkeypatch.setitem(CHECKS, "peak", SimpleNamespace(applies=lambda case: True, needs=lambda case: [], check=check))
    run = sebench.score(scored.outputs, **scored.options | {"task": "emotion", "out": scored.run})
    assert all(0 < sample.measures["peak"].value <= 1 for sample in run.samples)
    assert "peak@" in run.summary.signature
    assert sebench.verify_run(run, scored.outputs, remeasure=1, data=demo.DATA).problems == []
