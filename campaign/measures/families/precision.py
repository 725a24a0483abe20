"""Precision and recall down a ranking, with relevance taken as yes or no."""

import numpy as np

from campaign.formats.texts import Array
from campaign.measures.families.sets import CLEVERDON
from campaign.measures.hits import ratio
from campaign.measures.lists import Lists, shared
from campaign.measures.registry import RANKS, TREC_EVAL, Parameter, measure

BUCKLEY_VOORHEES = "Buckley and Voorhees 2005, Retrieval system evaluation"
ROBERTSON = "Robertson 2006, On GMAP: and other transformations"
RECALL_LEVELS = tuple(tenths / 10 for tenths in range(11))
MULTIPLES = tuple(fifths / 5 for fifths in range(1, 11))
GEOMETRIC_FLOOR = 0.00001


@shared
def precisions(lists: Lists) -> Array:
    """The precision at each relevant document."""
    return lists.relevant.ordinals / lists.relevant.ranks


@shared
def precision_sum(lists: Lists) -> Array:
    return lists.relevant.total(precisions(lists))


@shared
def running_precision_sum(lists: Lists) -> Array:
    return lists.relevant.running(precisions(lists))


@shared
def best_precisions(lists: Lists) -> Array:
    """The best precision at each relevant document or below it."""
    return lists.relevant.running(precisions(lists), np.maximum, upwards=True)


def interpolated(lists: Lists, needed: Array) -> Array:
    """The best precision at any rank by which so many relevant documents have been retrieved."""
    return lists.relevant.nth(best_precisions(lists), np.maximum(needed, 1))


def floored_logarithm(values: Array) -> Array:
    return np.log(np.maximum(values, GEOMETRIC_FLOOR))


@measure("map", "(sum of r(i) / i) / R", BUCKLEY_VOORHEES, spellings=("AP", "MAP"))
def average_precision(lists: Lists) -> Array:
    return ratio(precision_sum(lists), lists.relevant_total)


@measure("gm_map", "the geometric mean over topics of max(map, 0.00001)", ROBERTSON, summary="geometric")
def log_average_precision(lists: Lists) -> Array:
    return floored_logarithm(average_precision(lists))


@measure(
    "map_cut", "(sum of r(i) / i for i up to k) / R", TREC_EVAL, Parameter("ranks", RANKS), spellings=("AP@", "MAP@")
)
def average_precision_at(lists: Lists, depth: int) -> Array:
    return ratio(lists.relevant.nth(running_precision_sum(lists), lists.relevant.within(depth)), lists.relevant_total)


@measure(
    "yaap", "ln((1 + S) / (1 + R - S)), where S = sum of r(i) / i", "Robertson 2012, On smoothing average precision"
)
def smoothed_average_precision(lists: Lists) -> Array:
    return np.log((1.0 + precision_sum(lists)) / (1.0 + lists.relevant_total - precision_sum(lists)))


@measure(
    "P", "r(k) / k, even if fewer than k are retrieved", CLEVERDON, Parameter("ranks", RANKS), ("P@", "Precision@")
)
def precision_at(lists: Lists, depth: int) -> Array:
    return lists.relevant.within(depth) / depth


@measure("recall", "r(k) / R", CLEVERDON, Parameter("ranks", RANKS), spellings=("R@", "Recall@"))
def recall_at(lists: Lists, depth: int) -> Array:
    return ratio(lists.relevant.within(depth), lists.relevant_total)


@measure("relative_P", "r(k) / min(k, R)", TREC_EVAL, Parameter("ranks", RANKS))
def relative_precision_at(lists: Lists, depth: int) -> Array:
    return ratio(lists.relevant.within(depth), np.minimum(lists.relevant_total, depth))


@measure("success", "1 if r(k) > 0, else 0", TREC_EVAL, Parameter("ranks", (1, 5, 10)), spellings=("Success@",))
def success_at(lists: Lists, depth: int) -> Array:
    return lists.relevant.within(depth) > 0


@measure("Rprec", "r(R) / R", BUCKLEY_VOORHEES, spellings=("RPrec",))
def r_precision(lists: Lists) -> Array:
    return ratio(lists.relevant.within(lists.relevant_total), lists.relevant_total)


@measure("Rprec_mult", "the precision at rank trunc(x R + 0.9)", TREC_EVAL, Parameter("fractions", MULTIPLES))
def precision_at_multiple(lists: Lists, multiple: float) -> Array:
    depths = (multiple * lists.relevant_total + 0.9).astype(np.int64)
    return ratio(lists.relevant.within(depths), depths)


@measure(
    "recip_rank",
    "1 / the rank of the first relevant document",
    "Voorhees 1999, The TREC-8 question answering track report",
    spellings=("RR", "MRR"),
)
def reciprocal_rank(lists: Lists) -> Array:
    return lists.relevant.nth(precisions(lists), np.ones_like(lists.lengths))


@measure(
    "iprec_at_recall",
    "the best precision at any rank with at least x R relevant documents, where version 10 rounds x R, halves up, "
    "and version 9 takes trunc(x R + 0.9)",
    BUCKLEY_VOORHEES,
    Parameter("fractions", RECALL_LEVELS),
)
def precision_at_recall(lists: Lists, level: float) -> Array:
    exact = level * lists.relevant_total
    # Adding a half before truncating would round the largest double below a half up.
    needed = exact + 0.9 if lists.options.version == 9 else np.floor(exact) + (exact - np.floor(exact) >= 0.5)
    return interpolated(lists, needed.astype(np.int64))


@measure(
    "11pt_avg", "the mean of iprec_at_recall over the levels", BUCKLEY_VOORHEES, Parameter("numbers", RECALL_LEVELS)
)
def mean_precision_at_recall(lists: Lists, levels: tuple[float, ...]) -> Array:
    total = np.zeros(len(lists.lengths))
    for level in sorted(levels, reverse=True):  # trec_eval's order of addition
        total += precision_at_recall(lists, level)
    return total / len(levels)
