from itertools import pairwise

import numpy as np
import pytest

from campaign.analysis.correlation import kendall_tau
from campaign.analysis.measured import Measured
from campaign.analysis.reusability.judgments import nested_subsets
from campaign.analysis.reusability.topics import swap_rates
from campaign.analysis.significance import generator
from campaign.formats.qrels import Qrels
from campaign.measures.scoring import Options, score_positions
from campaign.services import pools, runs
from campaign.services.results import reusability
from campaign.services.results.views import open_results
from tests.factories import make_track
from tests.judging import take_in
from tests.results import GRADES, RUNS, judged_track


@pytest.fixture
def ctx(one_ctx):
    return one_ctx


def report(ctx):
    return reusability.report(open_results(ctx, "t", "current"))


def test_a_team_loses_only_what_it_alone_pooled(ctx):
    judged_track(ctx, grades=GRADES | {"3": "d=1 x=0 y=0 unpooled=0"})
    study = report(ctx).teams
    # Only alpha found b. Without that judgment its topic 1 is still perfect, and nothing is unique to team-b.
    assert (study.unique_relevant.tolist(), study.without.tolist()) == ([1, 0, 0], study.score.tolist())
    assert study.verdict.sound

    take_in(ctx, "assessor-1", {"1": "a=0"})
    study = report(ctx).teams
    assert (study.score[0], study.without[0]) == pytest.approx((5 / 6, 2 / 3))
    assert (study.verdict.sound, study.verdict.answer) == (False, "Yes")


def test_a_score_of_zero_that_gets_worse_is_a_penalty(ctx):
    judged_track(ctx)
    study = reusability.report(open_results(ctx, "t"), "unj_10").teams
    assert (study.score[0], study.without[0]) == pytest.approx((0, 1 / 30))
    assert np.isnan(study.share_lost).all()
    assert (study.verdict.sound, "(alpha, from 0)" in study.verdict.reason) == (False, True)


def test_only_pooled_runs_and_depths_contribute_and_a_withdrawn_run_still_does(ctx):
    ranked = {"one": {"1": "a b"}, "two": {"1": "c a"}, "gone": {"1": "c"}}
    make_track(ctx, topic_ids=["1"], runs=ranked, phase="closed")
    take_in(ctx, "assessor-1", {"1": "a=1 b=1 c=1"})
    assert "No pool was built" in report(ctx).caveat
    assert report(ctx).teams.unique_relevant.tolist() == [0, 1, 0]
    pools.build(ctx, "t", 1)
    runs.withdraw(ctx, "t", "gone")
    assert (report(ctx).caveat, report(ctx).teams.unique_relevant.tolist()) == ("", [1, 0])


def test_other_assessors_keep_or_overturn_the_order(ctx):
    judged_track(ctx)
    assert report(ctx).assessors.verdict.sound is None
    take_in(ctx, "assessor-2", {"1": "a=2 b=1"})
    agreeing = report(ctx).assessors
    assert (agreeing.tau.min(), agreeing.tau_ap.min(), agreeing.share_judged_twice) == (1, 1, 0.2)
    assert agreeing.verdict.sound

    take_in(ctx, "assessor-2", {"1": "a=0 b=0 x=1", "2": "c=0 x=1"})
    differing = report(ctx).assessors
    # Each of the four combinations of assessors comes up about 250 times.
    assert np.unique(differing.tau.round(2), return_counts=True)[1].min() > 150
    assert (differing.tau.max(), differing.verdict.sound) == (1, False)


def test_fewer_judgments_give_what_scoring_the_subset_gives(ctx):
    random = np.random.default_rng(1)
    documents = [f"d{number}" for number in range(60)]
    grades = {topic: " ".join(f"{each}={random.choice([-1, 0, 0, 1])}" for each in documents[:50]) for topic in "123"}
    ranked = {f"r{run}": {topic: " ".join(random.permutation(documents)[:40]) for topic in "123"} for run in range(8)}
    make_track(ctx, topic_ids="123", runs=ranked, phase="closed", grades=[-1, 0, 1])
    take_in(ctx, "assessor-1", grades)
    positions = open_results(ctx, "t").everything().scorer.positions
    subsets = nested_subsets(positions.qrels, 1, generator(0))
    for name, measure in (("map", "map"), ("bpref", "bpref"), ("map_judged_only", "AP(judged_only=True)")):
        full, *rest = (score_positions(positions, [measure], Options(), keep=keep) for keep in (None, *subsets))
        expected = [kendall_tau(full.summary[measure], each.summary[measure]) for each in rest]
        assert report(ctx).judgments.tau[name] == pytest.approx(expected)
        assert min(expected) < 0.9


def test_subsets_are_nested_and_keep_their_share_of_each_kind():
    qrels = Qrels.of(["1"] * 1200, map(str, range(1200)), [1] * 200 + [0] * 1000)
    subsets = nested_subsets(qrels, 1, generator(0))
    assert [(keep[:200].sum(), keep[200:].sum()) for keep in subsets[::11]] == [(180, 900), (2, 10)]
    assert all((later <= earlier).all() for earlier, later in pairwise(subsets))


def test_noise_swaps_half_the_time_and_a_steady_gap_never():
    def study(values):
        return swap_rates(Measured("map", "mean", 1, values, values.mean(axis=1)), generator(0))

    noise = study(np.random.default_rng(0).random((60, 40)))
    assert noise.sizes == [4, 8, 12, 16, 20]
    assert noise.swaps.sum() / noise.comparisons.sum() == pytest.approx(0.5, abs=0.03)
    assert noise.verdict.sound is False
    steady = study(np.tile(np.array([[0.1], [0.135], [0.6]]), 10))
    assert (steady.swaps.sum(), np.flatnonzero(steady.comparisons[-1]).tolist()) == (0, [3, 20])
    assert steady.verdict.sound


def test_depth_counts_new_documents_and_flags_dense_topics(ctx):
    judged_track(ctx)
    study = report(ctx).depth
    assert (study.new_judged.tolist(), study.new_relevant.tolist()) == ([5, 4, 1], [3, 1, 0])
    assert (study.flagged.tolist(), study.verdict.sound) == ([True, False, False], False)
    take_in(ctx, "assessor-1", {"1": "a=0 b=0", "2": "c=0", "3": "d=0"})
    assert report(ctx).depth.verdict.sound is None


def test_one_run_on_one_topic_leaves_most_questions_open(ctx):
    judged_track(ctx, {"only": {"1": RUNS["team-a/alpha"]["1"]}}, {"1": GRADES["1"]})
    assert [verdict.sound for verdict in report(ctx).verdicts().values()] == [None, None, None, None, False]
