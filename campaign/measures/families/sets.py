"""Counts, and measures that take what was retrieved as a set."""

import numpy as np

from campaign.formats.texts import Array
from campaign.measures.hits import ratio
from campaign.measures.lists import Lists
from campaign.measures.registry import TREC_EVAL, Parameter, measure

CLEVERDON = "Cleverdon, Mills and Keen 1966, Factors determining the performance of indexing systems"
VAN_RIJSBERGEN = "van Rijsbergen 1979, Information Retrieval"


@measure("runid", "the tag on the run's last line", TREC_EVAL, summary="tag", needs=None)
def run_number(lists: Lists) -> Array:
    return lists.positions.runs


@measure("num_q", "the number of topics averaged", TREC_EVAL, spellings=("NumQ",), summary="count", needs=None)
def topic_count(lists: Lists) -> Array:
    return np.ones(len(lists.topics))


@measure("num_ret", "n", TREC_EVAL, spellings=("NumRet",), summary="sum")
def retrieved(lists: Lists) -> Array:
    return lists.lengths


@measure("num_rel", "R", TREC_EVAL, spellings=("NumRel",), summary="sum")
def relevant(lists: Lists) -> Array:
    return lists.relevant_total


@measure("num_rel_ret", "h", TREC_EVAL, spellings=("NumRelRet",), summary="sum")
def relevant_retrieved(lists: Lists) -> Array:
    return lists.relevant.counts


@measure("num_nonrel_judged_ret", "the number retrieved that are judged non-relevant", TREC_EVAL, summary="sum")
def nonrelevant_retrieved(lists: Lists) -> Array:
    return lists.judged.counts - lists.relevant.counts


@measure("set_P", "h / n", CLEVERDON, spellings=("SetP",))
def set_precision(lists: Lists) -> Array:
    return ratio(lists.relevant.counts, lists.lengths)


@measure("set_relative_P", "h / min(n, R)", TREC_EVAL, spellings=("SetRelP",))
def set_relative_precision(lists: Lists) -> Array:
    return ratio(lists.relevant.counts, np.minimum(lists.lengths, lists.relevant_total))


@measure("set_recall", "h / R", CLEVERDON, spellings=("SetR",))
def set_recall(lists: Lists) -> Array:
    return ratio(lists.relevant.counts, lists.relevant_total)


@measure("set_map", "h^2 / (n R)", TREC_EVAL, spellings=("SetAP",))
def set_average_precision(lists: Lists) -> Array:
    return ratio(lists.relevant.counts**2, lists.lengths * lists.relevant_total)


@measure(
    "set_F",
    "(x + 1) set_P set_recall / (x set_P + set_recall), where x is the parameter, or beta, and is not squared",
    VAN_RIJSBERGEN,
    Parameter("numbers", (1.0,), length=1),
    spellings=("SetF",),
)
def set_f(lists: Lists, weights: tuple[float], *, beta: float = 1.0) -> Array:
    # The two spellings of the one weight: whichever is not given is 1.
    return weighted_harmonic_mean(set_precision(lists), set_recall(lists), weights[0] * beta)


@measure(
    "utility",
    "a h + b (n - h) + c (R - h) + d (collection size - n - R + h), for the parameters a, b, c, d",
    TREC_EVAL,
    Parameter("numbers", (1.0, -1.0, 0.0, 0.0), length=4),
)
def utility(lists: Lists, weights: tuple[float, ...]) -> Array:
    found, missed = lists.relevant.counts, lists.relevant_total - lists.relevant.counts
    rest = lists.options.collection_size - lists.lengths - missed
    return weights[0] * found + weights[1] * (lists.lengths - found) + weights[2] * missed + weights[3] * rest


def weighted_harmonic_mean(precision: Array, recall: Array, weight: float) -> Array:
    return ratio((weight + 1.0) * precision * recall, weight * precision + recall)
