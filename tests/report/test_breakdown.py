from collections import Counter
from statistics import fmean

import pytest

from sebench.errors import SebenchError
from sebench.report.tables.breakdown import breakdown
from tools.fixtures.made_up_runs import made_up_run

RUN = made_up_run(size=600, missing=0.1)


def parts(table, task):
    return {group.label: group for group in table.groups if group.task == task and group.values}


@pytest.mark.parametrize("rules", ["corrected", "official"])
def test_the_default_split_gives_the_summarys_rates(rules):
    summary = RUN.summary.tasks if rules == "corrected" else RUN.summary.official.tasks
    table = breakdown(RUN, rules=rules)
    assert {g.task: g.rates.joint for g in table.groups if not g.values} == {t: r.joint for t, r in summary.items()}
    composed = parts(table, "compositional_editing")
    assert list(composed) == ["en", "zh", "two_way", "three_way"]
    assert composed["zh"].rates == summary["compositional_editing"].languages["zh"]


@pytest.mark.parametrize("by", ["target_emotion", "emotion", "Target-Emotion", "anchor.target_emotion", "task,emotion"])
def test_a_field_of_the_anchor_splits_the_tasks_that_have_it(by):
    table = breakdown(RUN, by)
    rows = zip(RUN.samples, RUN.dataset, strict=True)
    passes = Counter(e.row["anchor"]["target_emotion"] for s, e in rows if s.task == "emotion_editing" and s.joint)
    assert {label: group.rates.joint.passed for label, group in parts(table, "emotion_editing").items()} == passes
    assert not parts(table, "content_editing")
    assert list(parts(table, "compositional_editing"))[-1] == "(none)"


def test_fields_cross_and_the_parts_add_up():
    table = breakdown(RUN, ["corpus", "lang"])
    assert table.by == ("source_dataset", "language")
    own = parts(table, "style_editing")
    assert "iemocap, en" in own
    assert sum(group.samples for group in own.values()) == RUN.summary.tasks["style_editing"].joint.total


def test_an_unknown_field_is_refused_with_those_there_are():
    with pytest.raises(SebenchError, match=r"Did you mean edit_type\?.*combo_type.*subset"):
        breakdown(RUN, "edit_typ")


def test_the_failure_split_accounts_for_every_sample():
    group = breakdown(RUN).groups[0]
    own = [(s.target, s.preservation) for s in RUN.samples if s.task == group.task and s.status == "scored"]
    assert [group.causes[name] for name in ("edit", "words", "both")] == [
        own.count(pair) for pair in ((False, True), (True, False), (False, False))
    ]
    assert group.causes.total() + group.rates.joint.passed == group.samples
    assert group.differ == sum(s.joint != s.official.joint for s in RUN.samples if s.task == group.task)


def test_the_mean_covers_only_tasks_with_a_full_rate():
    run = made_up_run(size=600, language_model=False)
    mean = breakdown(run).mean
    assert mean.tasks == ("content_editing", "speaker_editing", "prosody_editing", "acoustic_editing")
    assert mean.joint == fmean(run.summary.tasks[task].joint.rate for task in mean.tasks)
    assert breakdown(made_up_run(tasks=["content_editing"])).mean is None
