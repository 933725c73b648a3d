import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from sebench.run.records import Rate
from sebench.run.summary import rate, task_rates
from tools.fixtures import shared_sources
from tools.fixtures.made_up_runs import made_up_run


def independent(passed, total):
    return [(row, row < passed) for row in range(total)]


@pytest.mark.parametrize(("passed", "total"), [(0, 1), (1, 1), (1, 2), (0, 20), (20, 20), (3, 7), (412, 600)])
def test_with_no_shared_source_the_interval_is_scipys_wilson(passed, total):
    wilson = binomtest(passed, total).proportion_ci(method="wilson")
    assert rate(independent(passed, total)).interval == pytest.approx(tuple(wilson), abs=1e-6)


@pytest.mark.parametrize("passed", [0, 12, 30])
def test_repeating_each_source_adds_no_certainty(passed):
    once = independent(passed, 30)
    assert rate(once * 10).interval == pytest.approx(rate(once).interval, abs=0.005)


def test_one_source_is_worth_one_row():
    assert rate([("source", True)] * 50).interval == rate([("source", True)]).interval


def test_unscored_rows_give_bounds_and_no_rate():
    found = rate([(row, verdict) for row, verdict in enumerate([True] * 3 + [None] * 5 + [False] * 2)])
    assert (found.passed, found.total, found.unscored, found.rate, found.bounds) == (3, 10, 5, None, (0.3, 0.8))
    assert found.interval == (rate(independent(3, 10)).interval[0], rate(independent(8, 10)).interval[1])


def test_no_rows_give_no_figures():
    assert rate([]) == Rate(0, 0, 0, None, None, None)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 8), st.sampled_from([True, False, None])), min_size=1, max_size=60))
def test_the_interval_holds_the_bounds_whatever_the_order(outcomes):
    found = rate(outcomes)
    assert 0 <= found.interval[0] <= found.bounds[0] <= found.bounds[1] <= found.interval[1] <= 1
    assert found.interval[0] < found.interval[1]
    assert rate(outcomes[::-1]).interval == pytest.approx(found.interval, abs=2e-6)


@pytest.mark.parametrize(("layout", "truth"), [("600 rows, 3 a source", 0.5), ("200 rows, 5 a source", 0.1)])
def test_intervals_cover_93_to_97_percent_with_shared_sources(layout, truth):
    rng, sizes = np.random.default_rng(1), shared_sources.LAYOUTS[layout]
    intervals = [rate(shared_sources.outcomes(rng, sizes, truth, 0.5)).interval for _ in range(2000)]
    assert 0.93 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.97


def test_official_totals_drop_missing_outputs_but_keep_unscored_ones():
    run = made_up_run(size=600, missing=0.2, language_model=False)
    ours, theirs = (task_rates(run.samples, run.dataset, rules) for rules in ("corrected", "official"))
    for task in ("prosody_editing", "emotion_editing"):
        statuses = [sample.status for sample in run.samples if sample.task == task]
        assert ours[task].joint.total == len(statuses)
        assert theirs[task].joint.total == len(statuses) - statuses.count("missing") < len(statuses)
        assert sum(own.joint.total for own in ours[task].languages.values()) == len(statuses)
    assert theirs["emotion_editing"].target.unscored == theirs["emotion_editing"].target.total
    assert theirs["content_editing"].preservation.total == 0


def test_components_are_pooled_and_those_of_a_missing_output_fail():
    run = made_up_run(size=600, missing=0.3)
    parts = [part for sample in run.samples for part in sample.components]
    ours, theirs = run.summary.tasks["compositional_editing"], run.summary.official.tasks["compositional_editing"]
    assert (ours.component.passed, ours.component.total) == (sum(part.target for part in parts), len(parts))
    assert theirs.component.total == sum(part.official is not None for part in parts) < len(parts)
    assert run.summary.tasks["content_editing"].component is None
