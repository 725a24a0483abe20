"""Worked examples for the measures that trec_eval 9 cannot check."""

from math import log2

import pytest

from campaign.errors import InputError
from campaign.formats.qrels import Qrels, read_qrels
from campaign.formats.runs import Run, read_run
from campaign.measures.ranking import rank
from campaign.measures.scoring import Options, score
from tests.support import shared

# The run retrieves a to e, with the grades 2, 0, none, 1, -1. The relevant f and g are not retrieved.
QRELS = Qrels.of("111111", "abdefg", [2, 0, 1, -1, 1, 3])
RANKING = rank(Run.of("11111", "abcde", [5, 4, 3, 2, 1]))
OPTIONS = Options(collection_size=104, known=Qrels.of("1111", "afgb", [1, 1, 1, 1]))


def value(name, ranking=RANKING, qrels=QRELS, options=OPTIONS):
    (values,) = score([ranking], qrels, [name], options).summary.values()
    return values[0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("F@2", 2 * (1 / 2) * (1 / 4) / (1 / 2 + 1 / 4)),
        ("F(beta=2)@2", 5 * (1 / 2) * (1 / 4) / (4 / 2 + 1 / 4)),
        ("E@2", 2 / 3),
        ("fallout", 3 / 100),
        ("fallout@2", 1 / 100),
        ("coverage", 1 / 3),
        ("novelty", 1 / 2),
        ("novelty@3", 0),
        ("relative_recall.1", 1),
        ("relative_recall.5", 2 / 5),
        ("recall_effort.2", 2 / 4),
        ("recall_effort.3", 0),
        ("IPrec@0.25", 1),
        ("IPrec@0.26", 1 / 2),
        ("iprec_at_recall.0.26", 1),
        ("iprec_at_recall.0.375", 1 / 2),
        ("IPrec@0.51", 0),
        ("ERR@3", 3 / 16),
        ("ERR", 3 / 16 + (13 / 16) * (1 / 16) / 4),
        ("ERR(max_grade=3)@1", 3 / 8),
        ("Judged@4", 3 / 4),
        ("Judged@10", 3 / 5),
        ("unj.10", 2 / 10),
        ("dcg", 2 + 1 / log2(5)),
        ("ideal_dcg", 3 + 2 / log2(3) + 1 / 2 + 1 / log2(5)),
        ("nDCG(dcg='exp-log2')@1", 3 / 7),
        ("nDCG(gains={2:1, 3:10})@1", 1 / 10),
        ("rbp.p=0.5", 0.5 * (2 / 3 + 1 / 3 / 8)),
        ("RBP(rel=2)", 0.2),
        ("rbp_resid.p=0.5", 1 / 32 + 0.5 * (1 / 4 + 1 / 16)),
        ("AP(rel=2)", 1 / 2),
        ("AP@3", 1 / 4),
        ("P(judged_only=True)@3", 2 / 3),
        ("NumRet(rel=1)", 2),
        ("SetF(beta=2)", 3 * (2 / 5) * (1 / 2) / (2 * 2 / 5 + 1 / 2)),
    ],
)
def test_worked_example(name, expected):
    assert value(name) == pytest.approx(expected)


def test_recall_levels_are_exact():
    # In doubles 0.07 * 100 exceeds 7.
    qrels = Qrels.of(["1"] * 100, map(str, range(100)), [1] * 100)
    assert value("IPrec@0.07", rank(Run.of("1" * 7, "0123456", range(7))), qrels) == 1


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("fallout", Options(), "-N"),
        ("fallout", Options(collection_size=3), "as small"),
        ("novelty", Options(), "--known"),
    ],
)
def test_a_measure_says_what_it_lacks(name, options, said):
    with pytest.raises(InputError, match=said):
        value(name, options=options)


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("adi-27", {"P@10": 6 / 10, "R@10": 6 / 33, "P@21": 13 / 21, "R@21": 13 / 33, "IPrec@0.4": 0}),
        ("ten-relevant", {"AP": 0.29, "Rprec": 0.4}),
        (
            "ten-relevant",
            {f"IPrec@{at / 10}": best for at, best in enumerate([1, 1, 2 / 3, 1 / 2, 2 / 5, 1 / 3, 0, 0])},
        ),
    ],
)
def test_textbook_example(example, expected):
    ranking, qrels = rank(read_run(shared(f"textbook/{example}.run"))), read_qrels(shared(f"textbook/{example}.qrels"))
    assert {name: value(name, ranking, qrels) for name in expected} == pytest.approx(expected)
