import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from campaign.formats.runs import read_run
from campaign.measures.ranking import rank, share_vocabulary
from campaign.pooling.balance import balance
from campaign.pooling.candidates import Candidates, candidates_of
from campaign.pooling.choosing import choices, shares, topic_random, verdicts_of
from campaign.pooling.depth import entries
from campaign.pooling.registry import DEPTH, all_strategies, strategy, strategy_named
from campaign.pooling.selection import select_pool
from tests.factories import run_file

lists = st.lists(
    st.lists(st.sampled_from("abcdefghijé"), unique=True, min_size=1).map(" ".join), min_size=1, max_size=4
)


def rankings(*runs):
    return share_vocabulary([rank(read_run(run_file(f"r{at}", {"1": run}))) for at, run in enumerate(runs)])


def order(name, runs, relevant="", known=None, depth=10, seed=0):
    (candidates,) = candidates_of(rankings(*runs), ["1"], depth)
    truth = np.array([document in relevant for document in candidates.documents], dtype=np.int8)
    verdicts = verdicts_of(candidates, known or {}, 1)
    chosen = choices(strategy_named(name), candidates, verdicts, topic_random(seed, "1"), truth)
    return "".join(candidates.documents[each] for each in chosen)


@given(lists, st.integers(1, 12))
def test_the_depth_pool_is_the_union_of_the_tops(runs, depth):
    expected = sorted({document for run in runs for document in run.split()[:depth]})
    assert entries(rankings(*runs), ["unanswered", "1"], depth).documents(2) == [[], expected]


@pytest.mark.parametrize("name", [each.name for each in all_strategies()])
@given(runs=lists, depth=st.integers(1, 12))
def test_a_strategy_offers_every_open_candidate_once(name, runs, depth):
    pool = {document for run in runs for document in run.split()[:depth]}
    assert sorted(order(name, runs, "acf", {"a": 1, "b": 0, "c": None}, depth)) == sorted(pool - set("abc"))


@pytest.mark.parametrize("chosen", all_strategies())
def test_a_topic_that_no_run_answers_gets_nothing(chosen):
    first, second = select_pool(rankings("a b c"), ["2", "1"], 5, strategy=chosen, budget=2)
    assert (first.documents, first.remaining, len(second.documents) + second.remaining) == ([], 0, 2)


def test_depth_order_breaks_ties_by_the_seed():
    assert {order(DEPTH, ["a c", "b a"], seed=seed) for seed in range(20)} == {"abc", "bac"}


def test_rbp_adds_up_over_runs():
    # c: 0.2 (0.8 + 0.8) = 0.32; a: 0.2 (1 + 0.512) = 0.3024; b: 0.2; d: 0.128, as it is past the second run's depth
    assert order("RBP-A", ["a c d", "b c x a d"], depth=4).replace("x", "") == "cabd"


def test_move_to_front_stays_on_a_run_until_it_misses():
    found = {order("move-to-front", ["a b c d", "w x y z"], "abx", seed=seed) for seed in range(20)}
    assert found == {"abcwdxyz", "wabcxydz"}


def test_max_mean_counts_every_judged_document_that_a_run_lists():
    assert order("max-mean", ["a b z", "c d y"], known={"z": 1, "y": 0}) == "abcd"
    assert order("max-mean", ["a b z", "c d y"], known={"z": 0, "y": 1}) == "cdab"


def test_a_name_cannot_be_registered_twice():
    with pytest.raises(ValueError, match="twice"):
        strategy(all_strategies()[0].name, "again")(lambda *given: iter(()))


def test_candidates_survive_storage():
    for candidates in candidates_of(rankings("é b c", "c d"), ["1", "2"], 2):
        stored = Candidates.from_bytes(candidates.to_bytes())
        assert (stored.documents, stored.lists()) == (candidates.documents, candidates.lists())


@given(st.integers(0, 500), st.lists(st.integers(0, 100), max_size=8))
def test_shares_spend_the_budget_in_proportion(budget, sizes):
    parts, spent = shares(budget, sizes), min(budget, sum(sizes))
    assert sum(parts) == spent
    assert all(abs(part - spent * size / max(sum(sizes), 1)) < 1 for part, size in zip(parts, sizes, strict=True))


def test_balance_counts_the_work_that_people_already_have():
    loads = {"x": 5}
    given = balance({1: 4, 2: 3, 3: 1, 4: 9}, {1: "xy", 2: "xy", 3: "x", 4: ""}, loads)
    assert (given, loads) == ({3: "x", 1: "y", 2: "y"}, {"x": 6, "y": 7})
