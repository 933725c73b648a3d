from itertools import product

import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from sebench.stats import difference, holm, mean_difference
from tools.fixtures import shared_sources

PAIRS = st.lists(st.tuples(st.integers(0, 8), st.booleans(), st.booleans()), min_size=1, max_size=40)


def independent(gained, lost, same):
    verdicts = [(False, True)] * gained + [(True, False)] * lost + [(True, True)] * same
    return [(source, *pair) for source, pair in enumerate(verdicts)]


@pytest.mark.parametrize(("gained", "lost"), [(5, 0), (9, 3), (70, 50), (140, 170)])
def test_with_no_shared_source_p_is_that_of_mcnemars_exact_test(gained, lost):
    exact = binomtest(gained, gained + lost).pvalue
    assert difference([independent(gained, lost, 40)]).p == pytest.approx(exact, abs=0.004)


def test_with_no_shared_source_the_interval_is_bonett_and_prices():
    up, down = (20 + 1) / 102, (8 + 1) / 102
    half = 1.959964 * ((up + down - (up - down) ** 2) / 102) ** 0.5
    assert difference([independent(20, 8, 72)]).interval == pytest.approx((up - down - half, up - down + half))


def test_p_matches_a_count_of_every_way_to_flip_the_sources():
    changes = [4, 3, 3, -2, 1, 1, -1, 2]
    pairs = [(source, change < 0, change > 0) for source, change in enumerate(changes) for _ in range(abs(change))]
    totals = [abs(np.dot(signs, changes)) for signs in product((-1, 1), repeat=len(changes))]
    assert difference([pairs]).p == pytest.approx(np.mean(np.array(totals) >= sum(changes)), abs=0.004)


def test_a_hundred_wins_on_one_source_prove_nothing():
    assert difference([[("one", False, True)] * 100 + independent(0, 0, 50)]).p == 1


def test_each_task_weighs_the_same_in_a_mean():
    found = difference([independent(5, 0, 5), [(f"other {row}", True, True) for row in range(990)]])
    assert (found.base_rate, found.rate, found.difference, found.pairs) == (0.75, 1, 0.25, 1000)
    assert found.interval[1] - found.interval[0] > 0.2  # it rests on ten rows, not on a thousand


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(PAIRS, min_size=1, max_size=3))
def test_swapping_the_runs_mirrors_the_result(strata):
    found = difference(strata, draws=200)
    swapped = difference([[(source, new, old) for source, old, new in pairs] for pairs in strata], draws=200)
    assert -1 <= found.interval[0] <= found.difference <= found.interval[1] <= 1
    assert (swapped.difference, swapped.p) == (pytest.approx(-found.difference), found.p)
    assert swapped.interval == pytest.approx((-found.interval[1], -found.interval[0]))


def test_with_shared_sources_a_true_null_is_rejected_at_most_6_percent_of_the_time():
    rng, sizes = np.random.default_rng(1), shared_sources.LAYOUTS["200 rows, 5 a source"]
    found = [difference([shared_sources.pairs(rng, sizes, 0.5, 0.5, 0.5)], draws=1000) for _ in range(1500)]
    assert 0.02 <= np.mean([one.p <= 0.05 for one in found]) <= 0.06
    assert 0.93 <= np.mean([one.interval[0] <= 0 <= one.interval[1] for one in found]) <= 0.97


def test_the_mean_over_tasks_that_share_sources_is_calibrated_too():
    rng, found = np.random.default_rng(2), []
    for _ in range(1200):
        pairs = shared_sources.pairs(rng, [4] * 60, 0.4, 0.4, 0.5)
        found.append(difference([pairs[::4], [pair for row, pair in enumerate(pairs) if row % 4]], draws=500))
    assert 0.02 <= np.mean([one.p <= 0.05 for one in found]) <= 0.06
    assert 0.93 <= np.mean([one.interval[0] <= 0 <= one.interval[1] for one in found]) <= 0.97


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005], [1] * 4) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.02, 0.02, 0.6], [2, 1, 1]) == pytest.approx([0.04, 0.04, 0.6])
    assert holm([], []) == []


def test_a_mean_of_perfect_tasks_is_exactly_one():
    assert difference([[(str(task), False, True)] for task in range(7)]).rate == 1


@pytest.mark.parametrize("size", [2, 3, 4, 5, 8, 31, 600])
def test_the_test_of_means_is_students_when_no_source_is_shared(size):
    before, after = np.random.default_rng(size).normal([[0], [0.3]], 1, (2, size))
    found = mean_difference([(str(n), (before[n], 1), (after[n], 1)) for n in range(size)])
    expected = scipy.stats.ttest_rel(after, before)
    assert found.p == pytest.approx(expected.pvalue, abs=1e-9)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()), abs=1e-5)


def test_repeating_a_sources_rows_adds_no_evidence_on_a_mean():
    rows = [(str(n), (n % 3, 10), (n % 4, 10)) for n in range(12)]
    assert mean_difference(rows * 5).p == pytest.approx(mean_difference(rows).p)


def test_sources_that_all_moved_alike_count_only_by_their_signs():
    found = [mean_difference([(str(n), (0, 10), (1, 10)) for n in range(size)]) for size in (1, 3)]
    assert [(one.difference, one.p) for one in found] == [(0.1, 1), (0.1, 0.25)]


@pytest.mark.parametrize("sources", [8, 60])
def test_alike_systems_rarely_differ_in_pooled_word_error(sources):
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(400):
        words, hardness = rng.integers(4, 30, sources), rng.exponential(0.05, sources)
        errors = rng.poisson(words * hardness * rng.exponential(1, (2, sources)))
        rejected += mean_difference(
            [(str(n), *((own[n], words[n]) for own in errors)) for n in range(sources)]
        ).significant
    assert rejected / 400 <= 0.065
