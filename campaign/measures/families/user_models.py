"""Measures that follow a user who may stop at each rank."""

import numpy as np

from campaign.formats.texts import Array
from campaign.measures.families.gain import GAINS, gains_of
from campaign.measures.hits import Hits, ratio
from campaign.measures.lists import Lists
from campaign.measures.registry import Parameter, measure

MOFFAT = "Moffat and Zobel 2008, Rank-biased precision for measurement of retrieval effectiveness"


def _reach(lists: Lists, persistence: float) -> Array:
    """Entry i is the chance of reaching rank i, for i from 1 to one past the longest list."""
    steps = np.full(lists.lengths.max(initial=0) + 1, persistence, np.float64)
    steps[0] = 1.0
    return np.concatenate(([0.0], np.cumprod(steps)))


def _biased_sum(lists: Lists, hits: Hits, gains: Array | float, persistence: float) -> Array:
    return (1.0 - persistence) * hits.total(gains * _reach(lists, persistence).take(hits.ranks))


def _gain_range(lists: Lists) -> tuple[float, Array]:
    """The least gain, and per list the greatest, among the grades up to its topic's top one and those named."""
    rows = lists.qrels_rows(lists.qrels_grades > 0)
    top = np.zeros(len(lists.qrels.topics), np.int64)
    np.maximum.at(top, lists.qrels.topic_codes[rows], lists.qrels_grades[rows])
    named = dict(lists.options.gains)
    for grade in sorted(named, reverse=True):
        top[top == grade] -= 1
    greatest = np.maximum(gains_of(lists, top), max([0.0, *named.values()]))
    return min([0.0, *named.values()]), greatest.take(lists.topics)


@measure(
    "rbp",
    "(1 - p) times the sum over all ranks i of gain p^(i - 1), with the topic's gains scaled to lie from 0 to 1 if "
    "they do not",
    MOFFAT,
    GAINS,
    graded=True,
)
def rank_biased_precision(lists: Lists, *, p: float = 0.9) -> Array:
    least, greatest = _gain_range(lists)
    if lists.options.gains:
        hits, chosen = lists.choose((lists.grades >= 0) | (gains_of(lists, lists.grades) != 0))
    else:
        hits, chosen = lists.positive
    span = np.where((least < 0) | (greatest > 1), greatest - least, 1.0)
    return _biased_sum(lists, hits, (gains_of(lists, lists.grades.take(chosen)) - least) / hits.spread(span), p)


@measure("RBP", "(1 - p) times the sum of p^(i - 1), with relevance as yes or no", MOFFAT)
def binary_rank_biased_precision(lists: Lists, *, p: float = 0.8) -> Array:
    return _biased_sum(lists, lists.relevant, 1.0, p)


@measure(
    "rbp_resid",
    "p^n + (1 - p) times the sum of p^(i - 1) over the ranks i of unjudged documents; 0 if there are none",
    MOFFAT,
    GAINS,
)
def rank_biased_residual(lists: Lists, *, p: float = 0.9) -> Array:
    judged, reach = lists.judged, _reach(lists, p)
    weights = judged.total_by_rank(reach)
    unjudged = np.maximum(np.cumsum(reach).take(lists.lengths) - weights, 0.0)
    return np.where(judged.counts < lists.lengths, reach.take(lists.lengths + 1) + (1.0 - p) * unjudged, 0.0)


@measure(
    "ERR",
    "the sum over ranks i up to k of s(i) / i times the product of 1 - s above i, where s = (2^grade - 1) / "
    "2^max_grade; max_grade is 4, as in the TREC Web track, or the qrels' top grade if that is higher",
    "Chapelle, Metzler, Zhang and Grinspan 2009, Expected reciprocal rank for graded relevance",
    Parameter("ranks", (None,)),
    graded=True,
)
def expected_reciprocal_rank(lists: Lists, depth: int | None, *, max_grade: float = 4) -> Array:
    hits, chosen = lists.positive
    top = float(max(max_grade, lists.qrels_grades.max(initial=0)))
    stops = np.exp2(lists.grades.take(chosen) - top) - np.exp2(-top)
    reached = np.where(hits.ordinals > 1, np.roll(hits.running(1.0 - stops, np.multiply), 1), 1.0)
    return hits.nth(hits.running(ratio(stops * reached, hits.ranks)), hits.within(depth))
