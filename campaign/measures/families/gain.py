"""Measures of graded gain. A document's gain is its grade unless the measure says otherwise, whatever the level."""

from typing import NamedTuple

import numpy as np

from campaign.formats.texts import Array
from campaign.measures.hits import Hits, ratio
from campaign.measures.lists import Lists, shared
from campaign.measures.names import UNJUDGED_KEY
from campaign.measures.positions import ranges
from campaign.measures.registry import RANKS, TREC_EVAL, Parameter, measure

JARVELIN = "Järvelin and Kekäläinen 2002, Cumulated gain-based evaluation of IR techniques"
GAINS = Parameter("gains")


class Gains(NamedTuple):
    """The documents with a gain in some lists, the gains, and the discounted gain gathered by each document."""

    hits: Hits
    gains: Array
    gathered: Array

    def within(self, depth: Array | int | None) -> Array:
        """Per list: the discounted gain down to a rank."""
        return self.hits.nth(self.gathered, self.hits.within(depth))


def gains_of(lists: Lists, grades: Array) -> Array:
    gains = np.maximum(grades, 0).astype(np.float64)
    if lists.options.exponential:
        gains = np.exp2(np.minimum(gains, 900)) - 1.0  # beyond this, sums would overflow
    for grade, gain in lists.options.gains:
        gains[grades < 0 if grade == UNJUDGED_KEY else (grades == grade) & (grades >= 0)] = gain
    return gains


def _gathering(hits: Hits, gains: Array) -> Gains:
    return Gains(hits, gains, hits.running(gains / np.log2(hits.ranks + 1.0)))


@shared
def retrieved_gains(lists: Lists) -> Gains:
    if lists.options.gains:
        hits, chosen = lists.choose(gains_of(lists, lists.grades) != 0)
    else:
        hits, chosen = lists.positive
    return _gathering(hits, gains_of(lists, lists.grades.take(chosen)))


@shared
def ideal_gains(lists: Lists) -> Gains:
    """A list for each topic of the qrels: all its documents of positive gain, best first."""
    rows = lists.qrels_rows(lists.qrels_grades >= (0 if lists.options.gains else 1))
    gains = gains_of(lists, lists.qrels_grades.take(rows))
    topics, gains = lists.qrels.topic_codes.take(rows[gains > 0]), gains[gains > 0]
    hits = Hits.every(np.bincount(topics, minlength=len(lists.qrels.topics)))
    return _gathering(hits, gains.take(np.lexsort((-gains, topics))))


@shared
def ideal_ordinals(lists: Lists) -> tuple[Array, Array]:
    """For each retrieved document with a gain: its topic, and how many ideal documents stand at its rank or above."""
    hits = retrieved_gains(lists).hits
    return hits.spread(lists.topics), np.minimum(hits.ranks, hits.spread(ideal_gains(lists).hits.counts[lists.topics]))


@measure("dcg", "the sum over all ranks i of gain / log2(i + 1)", JARVELIN, GAINS, graded=True)
def discounted_gain(lists: Lists) -> Array:
    return retrieved_gains(lists).within(None)


@measure("ideal_dcg", "dcg of all the topic's positive gains in falling order", JARVELIN, GAINS, graded=True)
def ideal_discounted_gain(lists: Lists) -> Array:
    return ideal_gains(lists).within(None).take(lists.topics)


@measure("ndcg", "dcg / ideal_dcg", JARVELIN, GAINS, spellings=("nDCG", "NDCG"), graded=True)
def normalised_gain(lists: Lists) -> Array:
    return ratio(discounted_gain(lists), ideal_discounted_gain(lists))


@measure(
    "ndcg_cut",
    "ndcg with the run and the ideal ranking both cut at k",
    JARVELIN,
    Parameter("ranks", RANKS),
    spellings=("nDCG@", "NDCG@"),
    graded=True,
)
def normalised_gain_at(lists: Lists, depth: int) -> Array:
    return ratio(retrieved_gains(lists).within(depth), ideal_gains(lists).within(depth).take(lists.topics))


@measure(
    "ndcg_rel",
    "the mean, over documents of positive gain, of ndcg_cut at the document's rank, or of ndcg if it is not retrieved",
    TREC_EVAL,
    GAINS,
    graded=True,
)
def normalised_gain_at_relevant(lists: Lists) -> Array:
    (hits, gains, gathered), ideal = retrieved_gains(lists), ideal_gains(lists)
    topics, ordinals = ideal_ordinals(lists)
    total = hits.total(ratio(gathered, ideal.hits.nth(ideal.gathered, ordinals, topics)) * (gains > 0))
    wanted = ideal.hits.counts.take(lists.topics)
    missed = wanted - (hits.total(gains > 0) if lists.options.gains else hits.counts)
    total += ratio(missed * discounted_gain(lists), ideal_discounted_gain(lists))
    return ratio(np.where(total > 0, total, 0.0), wanted)


@measure(
    "Rndcg",
    "the mean of ndcg_cut at the last rank of each gain in the ideal ranking, and of ndcg if the run is at least "
    "2 longer than that ranking; 0 if R = 0",
    TREC_EVAL,
    GAINS,
    graded=True,
)
def normalised_gain_at_tiers(lists: Lists) -> Array:
    run, ideal = retrieved_gains(lists), ideal_gains(lists)
    last = np.ones(len(ideal.gains), bool)
    last[:-1] = (np.diff(ideal.gains) != 0) | (np.diff(ideal.hits.lists) != 0)
    tier_ends = np.flatnonzero(last)
    tiers = Hits(ideal.hits.starts, tier_ends)
    # A point for each list and each tier of its topic.
    points = Hits.every(tiers.counts.take(lists.topics))
    ends = tier_ends.take(ranges(tiers.offsets.take(lists.topics), points.counts))
    limits = points.spread(run.hits.starts[:-1]) + np.minimum(ideal.hits.ranks[ends], points.spread(lists.lengths))
    found = np.searchsorted(run.hits.places, limits) - points.spread(run.hits.offsets[:-1])
    total = points.total(run.hits.nth(run.gathered, found, points.lists) / ideal.gathered[ends])
    longer = (points.counts > 0) & (lists.lengths >= ideal.hits.counts.take(lists.topics) + 2)
    mean = ratio(total + np.where(longer, normalised_gain(lists), 0.0), points.counts + longer)
    return np.where(lists.relevant_total > 0, mean, 0.0)


@measure("binG", "(sum of 1 / log2(2 + i - r(i))) / R", TREC_EVAL)
def binary_gain(lists: Lists) -> Array:
    relevant = lists.relevant
    return ratio(relevant.total(1.0 / np.log2(2.0 + (relevant.ranks - relevant.ordinals))), lists.relevant_total)


@measure(
    "G",
    "the sum over all ranks of gain / log2(2 + C - A), divided by the ideal ranking's total gain, where A is the gain "
    "so far and C the ideal gain so far, in which each rank counts at least 1",
    TREC_EVAL,
    GAINS,
    graded=True,
)
def gain_against_cost(lists: Lists) -> Array:
    (hits, gains, _), ideal = retrieved_gains(lists), ideal_gains(lists)
    topics, ordinals = ideal_ordinals(lists)
    costs = ideal.hits.nth(ideal.hits.running(np.maximum(ideal.gains, 1.0)), ordinals, topics) + (hits.ranks - ordinals)
    # Only a gain given to unjudged documents can put a run ahead of the ideal.
    total = hits.total(gains / np.log2(np.maximum(2.0 + costs - hits.running(gains), 2.0)))
    return ratio(total, ideal.hits.total(ideal.gains).take(lists.topics))
