import json

import pandas as pd
import pytest

from campaign.api.agreement import agreement
from campaign.api.pooling import pool
from campaign.errors import InputError, NotFoundError
from tests.support import shared

FIRST, SECOND = {"1": {"a": 1, "b": 0, "c": 1}, "2": {"d": 0}}, {"1": {"a": 1, "b": 0, "c": 0}, "2": {"d": 0}}
RUNS = {name: {"1": {f"{name}{rank}": -rank for rank in range(1, 6)}} for name in ("good", "bad")}


def test_agreement_takes_files_frames_and_dicts_alike(tmp_path):
    rows = [
        (name, topic, document, grade)
        for name, qrels in (("x", FIRST), ("y", SECOND))
        for topic, judged in qrels.items()
        for document, grade in judged.items()
    ]
    frame = pd.DataFrame(rows, columns=["assessor", "query_id", "doc_id", "relevance"])
    for name in "xy":
        (tmp_path / f"{name}.txt").write_text("".join(f"{t} 0 {d} {g}\n" for who, t, d, g in rows if who == name))
    expected = agreement({"x": FIRST, "y": SECOND})
    assert expected.loc[0, ["pair", "cohen_kappa", "confusion"]].tolist() == ["x vs y", 0.5, [[2, 0], [1, 1]]]
    for found in agreement(frame), agreement(tmp_path / "x.txt", str(tmp_path / "y.txt")):
        pd.testing.assert_frame_equal(found, expected)
    by_topic = agreement([FIRST, SECOND], by="topic")
    assert (by_topic.topic.tolist(), by_topic.kappa.isna().tolist()) == (["1", "2", "overall"], [False, True, False])


def test_a_negative_grade_is_unjudged():
    found = agreement(FIRST, SECOND | {"2": {"d": -1}})
    assert (found["items"][0], found.attrs["grades"]) == (3, [0, 1])


def test_agreement_of_real_assessors():
    folder = shared("campaigns/dl19/rejudged")
    expected = json.loads((folder / "facts.json").read_text())["all-eight"]
    overall = agreement(sorted((folder / "all-eight").iterdir()), relevant_from=2).iloc[-1]
    assert overall[list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "at least two"),
        (["one.txt"], "at least two"),
        ([FIRST], "cannot be read"),
        ([FIRST, {"9": {"a": 1}}], "same pair"),
        ([{"1": {"a": -1}}, {"1": {"a": -1}}], "same pair"),
        ([pd.DataFrame({"topic": ["1"], "document": ["a"], "grade": [1]})], "whose"),
    ],
)
def test_agreement_refusals(given, message):
    with pytest.raises(InputError, match=message):
        agreement(*given)


def test_pool_follows_the_ranking_rule():
    close = {"1": {"a": 0.30000001, "b": 0.3}, "007": {"a": 1, "b": 1, "c": 1}}
    assert pool(close, 1).values.tolist() == [["1", "a"], ["007", "c"]]
    assert pool(close, 1, trec_eval=9, topics=[1]).values.tolist() == [["1", "b"]]


def test_an_adaptive_pool_replays_the_qrels():
    qrels = {"1": dict.fromkeys(RUNS["good"]["1"], 1)}
    found = pool(RUNS, strategy="max-mean", budget=5, qrels=qrels)
    assert found.document.tolist() == ["bad1", "good1", "good2", "good3", "good4"]
    assert pool(RUNS, strategy="rbp-a", budget=2).document.tolist() == ["bad1", "good1"]


def test_pool_refusals():
    for options in (
        {"strategy": "max-mean", "budget": 3},
        {"qrels": FIRST},
        {"depth": 0},
        {"depth": 2.5},
        {"trec_eval": 8},
    ):
        with pytest.raises(InputError):
            pool(RUNS, **options)
    with pytest.raises(NotFoundError):
        pool(RUNS, topics=["2"])


def test_the_real_depth_100_pool():
    assert len(pool(sorted(shared("campaigns/robust03/runs").iterdir()), 100, trec_eval=9)) == 49_528
