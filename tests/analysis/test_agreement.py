import warnings

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from campaign.analysis.agreement import Ratings, measure, scale_of
from campaign.errors import LimitError


def report(table, relevant_from=1, topics=None, grades=(0, 1, 2, 3), **options):
    """`table` has a row per assessor and a column per item, with None for no grade."""
    table = np.array(table, dtype=float)
    assessor, item = np.nonzero(~np.isnan(table))
    topic = np.array(topics or [0] * table.shape[1], dtype=int)[item]
    names = [f"assessor-{number + 1}" for number in range(len(table))]
    ratings = Ratings(["t1", "t2"], names, topic, item, assessor, table[assessor, item].astype(int))
    return measure(ratings, scale_of(grades, relevant_from), **options)


def from_counts(both, first_only, second_only, neither):
    counts = [both, first_only, second_only, neither]
    return [np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)]


def same(ours, theirs):
    return ours is None if np.isnan(theirs) else ours == pytest.approx(theirs, abs=1e-9)


def test_worked_example():
    (pair,) = report(from_counts(300, 20, 10, 70), grades=(0, 1)).pairs
    chance = 0.7875**2 + 0.2125**2
    assert pair.values["observed"] == 0.925
    assert pair.values["kappa"] == pytest.approx((0.925 - chance) / (1 - chance))
    assert pair.values["overlap"] == pytest.approx(300 / 330)
    assert (pair.items, pair.confusion, pair.low) == (400, [[70, 10], [20, 300]], False)


def test_exactly_two_thirds_is_satisfactory():
    assert report(from_counts(5, 1, 1, 5)).overall.values["kappa"] == pytest.approx(2 / 3)
    assert not report(from_counts(5, 1, 1, 5)).overall.low
    assert report(from_counts(5, 2, 1, 5)).overall.low


def test_undefined_values_keep_their_item_count():
    (pair,) = report([[0, 0, 1], [0, 0, None]]).pairs
    assert (pair.items, pair.values["observed"], pair.low) == (2, 1, False)
    assert pair.values["kappa"] is pair.values["overlap"] is pair.intervals["observed"] is None


def test_nothing_judged_twice():
    found = report([[1, None], [None, 0]])
    assert (found.pairs, found.topics, found.overall.items) == ([], [], 0)
    assert set(found.overall.values.values()) == {None}


def test_weights_are_distances_between_grades_not_between_their_places():
    first, second = [0, 1, 10, 10, 0, 1], [1, 1, 10, 0, 0, 10]
    (pair,) = report([first, second], grades=(0, 1, 10)).pairs
    assert same(pair.values["linear_kappa"], cohen_kappa_score(first, second, labels=range(11), weights="linear"))


def test_topics_and_panel_and_primary():
    table = [[1, 0, 1, 1], [1, 0, 0, 0], [0, 1, 0, 1]]
    found = report(
        table, topics=[0, 0, 1, 1], grades=(0, 1), panel=["assessor-1", "assessor-2"], primary=np.array([0, 1])
    )
    assert len(found.pairs) == 3
    assert [(each.topic, each.confusion) for each in found.topics] == [
        ("t1", [[1, 0], [0, 1]]),
        ("t2", [[0, 2], [0, 0]]),
    ]
    assert found.overall.assessors == ("assessor-1", "assessor-2")


def tables(cell):
    return st.integers(2, 12).flatmap(
        lambda items: st.lists(st.lists(cell, min_size=items, max_size=items), min_size=2, max_size=5)
    )


@given(tables(st.integers(0, 3)))
def test_kappas_match_scikit_learn_and_statsmodels(table):
    found, table = report(table, relevant_from=2), np.array(table)
    values, (first, second) = found.pairs[0].values, table[:2]
    with warnings.catch_warnings(action="ignore"):
        assert same(values["cohen_kappa"], cohen_kappa_score(first >= 2, second >= 2, labels=[False, True]))
        for name, weights in ("graded_cohen_kappa", None), ("linear_kappa", "linear"), ("quadratic_kappa", "quadratic"):
            assert same(values[name], cohen_kappa_score(first, second, labels=range(4), weights=weights))
        assert same(values["kappa"], fleiss_kappa(aggregate_raters(table[:2].T >= 2)[0]))
        assert same(found.overall.values["fleiss_kappa"], fleiss_kappa(aggregate_raters(table.T >= 2)[0]))
        assert same(found.overall.values["graded_fleiss_kappa"], fleiss_kappa(aggregate_raters(table.T)[0]))


@given(tables(st.none() | st.integers(0, 3)))
def test_alpha_allows_gaps_and_fleiss_does_not(table):
    overall, table = report(table).overall, np.array(table, dtype=float)
    sizes = set((~np.isnan(table)).sum(axis=0).tolist()) - {0, 1}
    if sizes:
        with warnings.catch_warnings(action="ignore"):
            expected = krippendorff.alpha(table, value_domain=range(4), level_of_measurement="ordinal")
        assert same(overall.values["ordinal_alpha"], expected)
    if len(sizes) != 1:
        assert overall.values["fleiss_kappa"] is None


def test_intervals_are_the_jackknife_done_the_slow_way():
    table = np.random.default_rng(1).integers(0, 4, (3, 40)).astype(float)
    table[1, :20] = table[0, :20]
    table[2, ::3] = np.nan
    overall = report(table).overall
    left_out = [report(np.delete(table, item, axis=1)).overall.values for item in range(40)]
    for name in ("kappa", "quadratic_kappa", "overlap", "ordinal_alpha"):
        margin = 1.96 * np.sqrt(39 * np.var([values[name] for values in left_out]))
        value = overall.values[name]
        assert overall.intervals[name] == pytest.approx((value - margin, value + margin), abs=1e-4)


def test_intervals_cover_the_true_kappa_about_95_times_in_100():
    random, shares = np.random.default_rng(2), np.array([20, 8, 7, 65])
    truth = report(from_counts(*shares)).overall.values["kappa"]
    samples = (report(from_counts(*random.multinomial(150, shares / 100))) for _ in range(300))
    covered = [low <= truth <= high for low, high in (each.overall.intervals["kappa"] for each in samples)]
    assert 0.91 < np.mean(covered) < 0.98


def test_scores_mistaken_for_grades_are_refused():
    with pytest.raises(LimitError, match="different grades"):
        scale_of(range(5000), 1)
