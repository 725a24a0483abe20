"""Textbook measures that trec_eval lacks."""

import numpy as np

from campaign.errors import InputError
from campaign.formats.texts import Array
from campaign.measures.families.precision import RECALL_LEVELS, interpolated, precision_at, precisions, recall_at
from campaign.measures.families.sets import CLEVERDON, VAN_RIJSBERGEN, weighted_harmonic_mean
from campaign.measures.hits import Hits, ratio
from campaign.measures.lists import Lists, shared
from campaign.measures.positions import look_up
from campaign.measures.registry import RANKS, Parameter, measure

BAEZA_YATES = "Baeza-Yates and Ribeiro-Neto 1999, Modern Information Retrieval"
WHOLE_OR_CUT = Parameter("ranks", (None,))


@measure(
    "IPrec",
    "the best precision at any recall of x or more, in exact arithmetic",
    BAEZA_YATES,
    Parameter("fractions", RECALL_LEVELS),
)
def exact_precision_at_recall(lists: Lists, level: float) -> Array:
    from fractions import Fraction

    exact = Fraction(repr(level))
    totals, codes = np.unique(lists.relevant_total, return_inverse=True)
    return interpolated(lists, np.array([-(-exact * total // 1) for total in totals.tolist()], np.int64)[codes])


@measure(
    "F",
    "(beta^2 + 1) P recall / (beta^2 P + recall), from precision and recall at k",
    VAN_RIJSBERGEN,
    Parameter("ranks", RANKS),
    spellings=("F1@",),
)
def f_at(lists: Lists, depth: int, *, beta: float = 1) -> Array:
    return weighted_harmonic_mean(precision_at(lists, depth), recall_at(lists, depth), beta**2)


@measure("E", "1 - F at k", VAN_RIJSBERGEN, Parameter("ranks", RANKS))
def e_at(lists: Lists, depth: int, *, beta: float = 1) -> Array:
    return 1.0 - f_at(lists, depth, beta=beta)


@measure("fallout", "(min(k, n) - r(k)) / (collection size - R)", CLEVERDON, WHOLE_OR_CUT)
def fallout(lists: Lists, depth: int | None) -> Array:
    size = lists.options.collection_size
    seen = lists.lengths + lists.relevant_total - lists.relevant.counts
    if size < max(seen.max(initial=0), 1):
        cause = f"The collection cannot be as small as {size:,}" if size else "Fallout needs the collection's size"
        raise InputError(cause, "Give the number of documents with -N, or with collection_size in Python")
    return ratio(lists.retrieved_within(depth) - lists.relevant.within(depth), size - lists.relevant_total)


@shared
def _known(lists: Lists) -> tuple[Hits, Array]:
    """The relevant documents that the user knew: those retrieved, and per list how many there are in all."""
    known = lists.options.known
    if known is None:
        remedy = "List them in a qrels file, and give it with `campaign trec-eval --known`, or with known in Python"
        raise InputError("Coverage and novelty need the documents that the user already knew", remedy)
    rows, judgments = look_up(known, lists.qrels)
    mask = np.zeros(len(lists.qrels), bool)
    mask[judgments[known.grades[rows] > 0]] = True
    mask &= lists.qrels_grades >= lists.level
    return lists.choose(mask.take(lists.judgments))[0], lists.count_in_qrels(mask)


@measure("coverage", "the share retrieved of the relevant documents that the user knew", BAEZA_YATES, WHOLE_OR_CUT)
def coverage(lists: Lists, depth: int | None) -> Array:
    retrieved, total = _known(lists)
    return ratio(retrieved.within(depth), total)


@measure(
    "novelty", "the share of the relevant documents retrieved that the user did not know", BAEZA_YATES, WHOLE_OR_CUT
)
def novelty(lists: Lists, depth: int | None) -> Array:
    found = lists.relevant.within(depth)
    return ratio(found - _known(lists)[0].within(depth), found)


@measure(
    "relative_recall",
    "min(h, e) / e, where the parameter e is the number of relevant documents that the user expects",
    BAEZA_YATES,
    Parameter("ranks", (10,)),
    spellings=("RelativeRecall@",),
)
def relative_recall(lists: Lists, expected: int) -> Array:
    return np.minimum(lists.relevant.counts, expected) / expected


@measure(
    "recall_effort",
    "e / the rank of the e-th relevant document, with e as in relative_recall; 0 if it is never reached",
    BAEZA_YATES,
    Parameter("ranks", (10,)),
    spellings=("RecallEffort@",),
)
def recall_effort(lists: Lists, expected: int) -> Array:
    return lists.relevant.nth(precisions(lists), np.full(len(lists.lengths), expected))
