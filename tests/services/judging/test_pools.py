from concurrent.futures import ThreadPoolExecutor

import pytest

from campaign.errors import InputError, NotFoundError, StateError
from campaign.formats.streams import Upload
from campaign.services import collections, desk, judgments, pool_plans, pools, runs, topics, workloads
from tests.factories import make_track
from tests.judging import assigned, in_track, judge_all, pooled_track, take_in, upcoming

TEAMS = {"a/a1": {"1": "a b c"}, "a/a2": {"1": "d e f"}, "b/b1": {"1": "a x y", "2": "z"}}
GOOD_AND_BAD = {name: {"1": " ".join(f"{name}{rank}" for rank in range(1, 10))} for name in ("good", "bad")}


def is_good(topic, document):
    return int(document.startswith("good"))


def test_the_pool_breaks_ties_as_scoring_does(ctx):
    pooled_track(ctx, {"r": {"1": "a=1 b=1 c=1"}}, depth=1)
    assert pools.export(ctx, "t") == {"1": ["c"]}


def test_each_teams_order_of_runs_is_honoured(ctx):
    make_track(ctx, runs=TEAMS, phase="closed")
    runs.reorder(ctx, "t", ["a2", "a1"])
    pools.build(ctx, "t", 2, runs_per_team=1, topics=["01"])
    assert pools.export(ctx, "t") == {"1": ["a", "d", "e", "x"]}
    assert {run.tag for run in runs.list_runs(ctx, "t") if run.pooled} == {"a2", "b1"}
    pools.build(ctx, "t", 1)
    depths = in_track(ctx, pools.pooled_depths)
    assert {topic: sorted(each.values()) for topic, each in depths.items()} == {"1": [1, 2, 2], "2": [1, 1, 1]}
    assert [(each.runs, each.topics, each.pairs) for each in pools.list_builds(ctx, "t")] == [(2, 1, 4), (3, 2, 1)]


def test_the_plan_counts_what_is_still_to_judge_and_finds_the_deepest_pool(ctx):
    make_track(ctx, runs=TEAMS)
    plan = pool_plans.plan(ctx, "t", 3, seconds=1800)
    assert [(each.runs, each.depth, each.documents, each.hours) for each in plan.costs] == [
        (2, 1, 2, 1),
        (2, 3, 6, 3),
        (3, 1, 3, 1.5),
        (3, 3, 9, 4.5),
    ]

    def deepest(**budget):
        return [(each.runs_per_team, each.depth) for each in pool_plans.plan(ctx, "t", **budget).deepest]

    assert deepest(budget=6) == deepest(hours=3, seconds=1800) == [(1, 3), (2, 2)]
    assert (deepest(budget=5), deepest(budget=6, overlap=1), deepest(budget=1)) == (
        [(1, 2), (2, 1)],
        [(1, 1), (2, 1)],
        [],
    )
    take_in(ctx, "earlier", {"1": "a=1 b=0 d=0 unlisted=1"})
    assert deepest(budget=6) == [(1, 3), (2, 3)]
    assert pools.export(ctx, "t") == {}


def test_documents_without_text_are_reported(ctx):
    collections.load(ctx, "c", [Upload("d.tsv", b"a\ttext\nf\ttext\n")], collections.LoadOptions(partial=True))
    assert pooled_track(ctx, depth=1, collection="c").without_text == [("1", "b"), ("2", "e")]


def test_refusals(ctx):
    make_track(ctx, "open", runs=TEAMS)
    with pytest.raises(StateError, match="closed first"):
        pools.build(ctx, "open", 1)
    make_track(ctx, runs=TEAMS, phase="closed")
    for options, message in [
        ({"depth": 0}, "depth cannot be 0"),
        ({"strategy": "best"}, "Use one of"),
        ({"strategy": "MaxMean"}, "needs a budget"),
        ({"budget": -1}, "budget cannot"),
        ({"seed": -1}, "seed"),
        ({"topics": []}, "empty"),
    ]:
        with pytest.raises(InputError, match=message):
            pools.build(ctx, "t", **options)
    with pytest.raises(NotFoundError, match="no topic 7"):
        pools.build(ctx, "t", 1, topics=["7"])
    assert pools.list_builds(ctx, "t") == []


def test_rbp_spends_its_budget_on_what_is_not_pooled_yet(ctx):
    make_track(ctx, runs={"r1": {"1": "a b c"}, "r2": {"1": "d b e"}}, phase="closed")
    pools.build(ctx, "t", 3, strategy="rbp-a", budget=1)
    assert pools.export(ctx, "t") == {"1": ["b"]}
    pools.build(ctx, "t", 3, strategy="rbp-a", budget=2)
    assert pools.export(ctx, "t") == {"1": ["a", "b", "d"]}


@pytest.mark.parametrize("strategy", ["move-to-front", "max-mean"])
def test_live_judgments_steer_an_adaptive_pool_within_its_budget(ctx, strategy):
    make_track(ctx, runs=GOOD_AND_BAD, phase="closed")
    built = pools.build(ctx, "t", 9, strategy=strategy, budget=8)
    assert (built.pairs, built.to_choose) == (2, 6)
    (one,) = assigned(ctx, "one")
    assert desk.progress(one, "t").total == 8
    met = [document for _, document in judge_all(one, is_good)]
    assert met == ["bad1", *(f"good{rank}" for rank in range(1, 8))]
    assert pools.export(ctx, "t") == {"1": met}


def test_many_tabs_neither_overspend_nor_choose_far_ahead(ctx):
    make_track(ctx, runs=GOOD_AND_BAD, phase="closed")
    pools.build(ctx, "t", 9, strategy="max-mean", budget=6, start_depth=0)
    one, two = assigned(ctx, "one", "two", overlap=0.5)
    with ThreadPoolExecutor(4) as threads:
        for _ in range(3):
            (pairs,) = set(threads.map(lambda _: tuple(upcoming(one)), range(4)))
            assert len(pairs) == 2
            for pair in pairs:
                judgments.record(one, "t", *pair, is_good(*pair))
    assert (upcoming(one), len(upcoming(two)), workloads.totals(ctx, "t").pooled) == ([], 3, 6)


def test_stopping_keeps_what_was_chosen(ctx):
    make_track(ctx, runs=GOOD_AND_BAD, phase="closed")
    pools.build(ctx, "t", 9, strategy="max-mean", budget=100)
    (one,) = assigned(ctx, "one")
    assert (pools.stop(ctx, "t"), len(judge_all(one))) == (16, 2)


def test_a_pooled_topic_that_no_run_answers_can_be_removed(ctx):
    make_track(ctx, runs=GOOD_AND_BAD, phase="closed")
    pools.build(ctx, "t", 9, strategy="max-mean", budget=5)
    assigned(ctx, "one")
    topics.remove(ctx, "t", ["2"])
    assert pools.list_builds(ctx, "t")[0].topics == 1
