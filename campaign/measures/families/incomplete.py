"""Measures that tell unjudged documents from non-relevant ones."""

import numpy as np

from campaign.formats.texts import Array
from campaign.measures.families.precision import ROBERTSON, floored_logarithm
from campaign.measures.hits import ratio
from campaign.measures.lists import Lists, shared
from campaign.measures.positions import ranges
from campaign.measures.registry import TREC_EVAL, Parameter, measure

_SMOOTHING = 0.00001


@measure(
    "bpref",
    "(sum of 1 - min(a, R) / min(N, R)) / R, where N documents are judged non-relevant and a of them stand above i",
    "Buckley and Voorhees 2004, Retrieval evaluation with incomplete information",
    spellings=("Bpref", "BPref"),
)
@shared
def bpref(lists: Lists) -> Array:
    relevant, total = lists.relevant, lists.relevant_total
    nonrelevant = lists.count_in_qrels(lists.qrels_grades >= 0) - total
    # Where none is judged non-relevant, none stands above either, and each term is 1.
    most = relevant.spread(np.maximum(np.minimum(nonrelevant, total), 1))
    return ratio(relevant.total(1.0 - np.minimum(lists.nonrelevant_above, most) / most), total)


@measure("gm_bpref", "the geometric mean over topics of max(bpref, 0.00001)", ROBERTSON, summary="geometric")
def log_bpref(lists: Lists) -> Array:
    return floored_logarithm(bpref(lists))


@measure(
    "infAP",
    "(sum of (1 + (b + a + u) (b + e) / (b + a + 2 e)) / i) / R, where b relevant, a non-relevant and u negatively "
    "graded documents stand above i, and e = 0.00001",
    "Yilmaz and Aslam 2006, Estimating average precision with incomplete and imperfect judgments",
)
def inferred_average_precision(lists: Lists) -> Array:
    ranks, relevant_above = lists.relevant.ranks.astype(np.float64), lists.relevant.ordinals - 1.0
    above = ranks - 1.0
    pooled_share = lists.listed_above / np.maximum(above, 1.0)
    relevant_share = (relevant_above + _SMOOTHING) / (relevant_above + lists.nonrelevant_above + 2 * _SMOOTHING)
    expected = 1.0 / ranks + above / ranks * pooled_share * relevant_share
    return ratio(lists.relevant.total(expected), lists.relevant_total)


@measure(
    "unj",
    "the number of the top k that the qrels lack or grade below 0, divided by k",
    TREC_EVAL,
    Parameter("ranks", (5, 10, 20)),
)
def unjudged_at(lists: Lists, depth: int) -> Array:
    return (lists.retrieved_within(depth) - lists.judged.within(depth)) / depth


@measure(
    "Judged",
    "the number of the top k that have a grade of 0 or more, divided by min(k, n)",
    "MacAvaney, Macdonald and Ounis 2022, Streamlining evaluation with ir-measures",
    Parameter("ranks", (None,)),
)
def judged_at(lists: Lists, depth: int | None) -> Array:
    return ratio(lists.judged.within(depth), lists.retrieved_within(depth))


@measure(
    "relstring",
    "the grades of the top k as text, with > for a grade above 9, a full stop for a negative one and - for none",
    TREC_EVAL,
    Parameter("numbers", (10,), length=1),
    summary="text",
)
def grade_string(lists: Lists, depths: tuple[float]) -> Array:
    listed, depth = lists.listed, max(int(depths[0]), 0)
    lengths, counts = lists.retrieved_within(depth), listed.within(depth)
    ends = np.cumsum(lengths + 1)
    letters = np.full(int((lengths + 1).sum()), ord("-"), np.uint8)
    letters[ends - 1] = ord("\n")
    shown = ranges(listed.offsets[:-1], counts)
    places = listed.places[shown] + np.repeat(ends - lengths - 1 - listed.starts[:-1], counts)
    letters[places] = np.frombuffer(b".0123456789>", np.uint8)[np.clip(lists.grades[shown], -1, 10) + 1]
    return np.array(letters.tobytes().decode().split("\n")[:-1], object)
