from dataclasses import replace

import numpy as np
import pytest

from campaign.formats import hashing
from campaign.formats.qrels import Qrels, read_qrels
from campaign.formats.runs import Run, read_run
from campaign.measures.positions import locate
from campaign.measures.ranking import rank, share_vocabulary
from campaign.measures.scoring import Options, score, score_positions
from tests.support import shared


@pytest.fixture(scope="module")
def dl19():
    runs = sorted(shared("campaigns/dl19/runs").iterdir())[:5]
    return [rank(read_run(path)) for path in runs], read_qrels(shared("campaigns/dl19/qrels.txt"))


def test_a_shared_vocabulary_scores_as_files_do(dl19):
    rankings, qrels = dl19
    mixed = [rankings[0], *share_vocabulary(rankings[1:])]
    assert score(mixed, qrels, ["all_trec"]).columns(True) == score(rankings, qrels, ["all_trec"]).columns(True)


@pytest.mark.parametrize("options", [Options(), Options(level=2, judged_only=True, depth=50)])
def test_rescoring_equals_scoring_with_the_changed_qrels(dl19, options):
    rankings, qrels = dl19
    random = np.random.default_rng(1)
    grades, keep = random.integers(-1, 4, len(qrels)), random.random(len(qrels)) < 0.5
    positions = locate(share_vocabulary(rankings), qrels).of_runs([3, 1])
    again = score_positions(positions, ["all_trec"], options, grades, keep)
    afresh = score([rankings[3], rankings[1]], replace(qrels, grades=grades).select(keep), ["all_trec"], options)
    assert again.columns(True) == afresh.columns(True)


@pytest.mark.parametrize("arrange", [list, share_vocabulary])
def test_colliding_hashes_change_nothing(arrange, monkeypatch):
    monkeypatch.setattr(hashing, "_MULTIPLIERS", np.zeros(9, np.uint64))
    run = Run.of("11122", "abcab", [3, 2, 1, 2, 1])
    scores = score(arrange([rank(run)]), Qrels.of("1122", "cxbc", [1, 1, 1, 1]), ["recip_rank"])
    assert scores.per_topic["recip_rank"].tolist() == [[1 / 3, 1 / 2]]
    assert len(run.repeats()[0]) == 0


def test_a_missing_topic_is_empty_or_left_out():
    rankings, qrels = [rank(Run.of(["2", "3"], "aa", [1, 1], "r"))], Qrels.of(["2", "10"], "aa", [1, 1])
    complete = score(rankings, qrels, ["map", "unj.1"], Options(version=9))
    assert (complete.topics, complete.per_topic["map"].tolist()) == (["10", "2"], [[0, 1]])
    assert (complete.summary["map"], complete.summary["unj_1"]) == (0.5, 0)
    partial = score(rankings, qrels, ["map"], Options(complete=False)).frame(per_topic=True).to_dict("list")
    assert partial == {"run": ["r", "r"], "topic": ["2", "all"], "measure": ["map", "map"], "value": [1, 1]}


def test_nothing_to_score():
    qrels, ranking = Qrels.of("1", "a", [1]), rank(Run.of("1", "a", [1]))
    assert score([], qrels, ["all_trec"]).frame(True).empty
    assert score([ranking], Qrels.of([], [], []), ["all_trec"]).summary["map"].tolist() == [0]
    assert score(share_vocabulary([rank(Run.of([], [], []))]), qrels, ["all_trec"]).summary["num_rel"].tolist() == [1]
