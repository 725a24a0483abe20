"""Means over the judgment groups of a topic, each of which has qrels of its own."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from campaign.formats.texts import Array
from campaign.measures.families.precision import MULTIPLES, average_precision, precision_at, precision_at_multiple
from campaign.measures.lists import Lists, shared
from campaign.measures.registry import RANKS, TREC_EVAL, Parameter, measure

if TYPE_CHECKING:
    from campaign.formats.grouped import GroupedQrels


@shared
def _by_group(lists: Lists) -> list[Lists]:
    """The lists as every topic's first group judges them, then as its second does, and so on."""
    entries, views = cast("GroupedQrels", lists.qrels).entries, []
    for group in range(entries.groups.max() + 1):
        rows = np.flatnonzero(entries.groups == group)
        grades, kept = np.zeros(len(lists.qrels), np.int64), np.zeros(len(lists.qrels), bool)
        grades[entries.pairs[rows]], kept[entries.pairs[rows]] = entries.grades[rows], True
        views.append(Lists(lists.positions, grades, kept, lists.options))
    return views


@shared
def _group_counts(lists: Lists) -> Array:
    entries, counts = cast("GroupedQrels", lists.qrels).entries, np.zeros(len(lists.qrels.topics), np.int64)
    np.maximum.at(counts, lists.qrels.topic_codes[entries.pairs], entries.groups + 1)
    return counts.take(lists.topics)


def _mean(lists: Lists, function: Callable[..., Array], *arguments: Any) -> Array:
    # A topic with fewer groups has nothing relevant in the later views, and so adds 0.
    return sum(function(view, *arguments) for view in _by_group(lists)) / _group_counts(lists)


@measure("map_avgjg", "the mean of map over the judgment groups", TREC_EVAL, needs="qrels_jg")
def mean_average_precision(lists: Lists) -> Array:
    return _mean(lists, average_precision)


@measure("P_avgjg", "the mean of P over the judgment groups", TREC_EVAL, Parameter("ranks", RANKS), needs="qrels_jg")
def mean_precision_at(lists: Lists, depth: int) -> Array:
    return _mean(lists, precision_at, depth)


@measure(
    "Rprec_mult_avgjg",
    "the mean of Rprec_mult over the judgment groups",
    TREC_EVAL,
    Parameter("fractions", MULTIPLES),
    needs="qrels_jg",
)
def mean_precision_at_multiple(lists: Lists, multiple: float) -> Array:
    return _mean(lists, precision_at_multiple, multiple)
