import itertools

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from campaign.analysis.significance import TESTS, compare_pairs, groups, margins
from campaign.errors import InputError


def simulated(runs, topics, spread=0.0, seed=0):
    """Skewed scores with hard and easy topics. With no spread, the runs differ by chance alone."""
    random = np.random.default_rng(seed)
    return random.beta(1, 3, topics) * random.beta(4, 2, (runs, topics)) + np.linspace(spread, 0, runs)[:, None]


def test_t_and_holm_match_scipy_and_statsmodels():
    scores = simulated(7, 20, 0.06)
    found = compare_pairs(scores)
    expected = stats.ttest_rel(scores[found.first], scores[found.second], axis=1).pvalue
    assert found.p == pytest.approx(expected)
    assert found.p_adjusted == pytest.approx(multipletests(expected, method="holm")[1])


def test_margins_match_scipy():
    scores = simulated(3, 12)
    _, high = stats.t.interval(0.95, 11, scores.mean(axis=1), stats.sem(scores, axis=1))
    assert scores.mean(axis=1) + margins(scores) == pytest.approx(high)


def test_randomisation_approaches_the_exact_test_where_most_trials_tie():
    tenths = np.array([[3, 1, 7, 2, 6, 3, 9, 1], [2, 2, 6, 1, 5, 3, 7, 0]])
    flips = np.array(list(itertools.product([1, -1], repeat=8)))
    exact = np.mean(np.abs(flips @ (tenths[0] - tenths[1])) >= 6)
    for test in ("randomisation", "tukey"):  # for two runs they are the same test
        assert compare_pairs(tenths / 10, test, 100_000).p[0] == pytest.approx(exact, abs=0.004)


def test_tukey_approaches_the_exact_test():
    scores = np.array([[9, 5, 7, 4, 8], [6, 5, 3, 4, 5], [2, 3, 4, 0, 6]], float)
    shuffles = itertools.product(*(itertools.permutations(column) for column in scores.T))
    ranges = np.ptp(np.array(list(shuffles)).sum(axis=1), axis=1)
    exact = [np.mean(ranges >= gap) for gap in (10, 18, 8)]
    assert compare_pairs(scores, "tukey", 100_000).p == pytest.approx(exact, abs=0.006)


@pytest.mark.parametrize("test", TESTS)
def test_a_true_null_is_rejected_one_time_in_twenty(test):
    results = [compare_pairs(simulated(5, 30, seed=seed), test, 399, seed + 10_000) for seed in range(1500)]
    any_pair = np.mean([(found.p_adjusted <= 0.05).any() for found in results])
    each_pair = np.mean([found.p <= 0.05 for found in results])
    assert any_pair < 0.065
    assert 0.035 < (any_pair if TESTS[test].familywise else each_pair) < 0.065


@pytest.mark.parametrize("test", ["randomisation", "tukey"])
def test_a_random_test_never_gives_zero_and_follows_its_seed(test):
    assert compare_pairs(simulated(2, 60, 5), test, 999).p[0] == 1 / 1000
    first, again, other = (compare_pairs(simulated(4, 20), test, 999, seed).p.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_a_pairs_randomisation_does_not_depend_on_the_other_runs():
    scores = simulated(60, 25)
    assert compare_pairs(scores, "randomisation").p[0] == compare_pairs(scores[:2], "randomisation").p[0]


@pytest.mark.parametrize("test", TESTS)
def test_equal_runs_are_not_told_apart(test):
    found = compare_pairs(np.array([[0.1 + 0.2, 0.5, 0.1 + 0.2], [0.3, 0.5, 0.3]]), test, 99)
    assert (found.p[0], found.wins[0], found.ties[0], found.losses[0]) == (1, 0, 3, 0)


def test_one_topic_leaves_t_and_the_interval_undefined():
    assert np.isnan(compare_pairs(simulated(3, 1)).p_adjusted).all()
    assert np.isnan(margins(simulated(3, 1))).all()


def test_runs_share_a_group_exactly_when_tukey_cannot_tell_them_apart():
    scores = simulated(15, 30, 0.12)
    scores = scores[np.argsort(-scores.mean(axis=1))]
    found, member = compare_pairs(scores, "tukey", 2000), groups(scores, 2000)
    shared = [bool(set(member[a]) & set(member[b])) for a, b in zip(found.first, found.second, strict=True)]
    assert shared == (found.p >= 0.05).tolist()
    assert member[0][0] == 1 < member[-1][0]
    assert groups(scores[::-1], 2000) == member[::-1]


@pytest.mark.parametrize(
    ("runs", "options", "cause"),
    [(1, {}, "two runs"), (2, {"test": "z"}, "no test"), (2, {"trials": 0}, "trials"), (2, {"seed": -1}, "seed")],
)
def test_bad_requests_are_refused(runs, options, cause):
    with pytest.raises(InputError, match=cause):
        compare_pairs(simulated(runs, 5), **options)
