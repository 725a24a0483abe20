"""Does the order survive fewer judgments? (Buckley and Voorhees 2004)"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from campaign.analysis.correlation import kendall_tau
from campaign.analysis.measured import Scorer
from campaign.analysis.reusability.verdict import SAME_ORDER, Verdict, unanswered
from campaign.formats.qrels import Qrels
from campaign.formats.texts import Array, offsets_of
from campaign.measures.families.incomplete import bpref
from campaign.measures.families.precision import average_precision
from campaign.measures.lists import Lists

PERCENTS = (90, 80, 70, 60, 50, 40, 30, 20, 10, 5, 3, 1)
TITLES = {"map": "MAP", "bpref": "bpref", "map_judged_only": "MAP on judged documents"}
# As in the paper, a topic keeps at least this many judgments of each kind.
_FEWEST_RELEVANT, _FEWEST_OTHERS = 1, 10
_ENOUGH = 50


@dataclass(frozen=True)
class FewerJudgments:
    """For each of `TITLES`, tau between its order on each of `PERCENTS` of the judgments and its order on all."""

    judgments: list[int]
    tau: dict[str, list[float]]

    def holds_down_to(self, measure: str) -> int:
        held = np.logical_and.accumulate(np.array(self.tau[measure]) >= SAME_ORDER)
        return (100, *PERCENTS)[np.count_nonzero(held)]

    @property
    def verdict(self) -> Verdict:
        if np.isnan(list(self.tau.values())).all():
            return unanswered("The official runs are in no order.")
        limits = {title: self.holds_down_to(measure) for measure, title in TITLES.items()}
        listed = ", ".join(f"{percent}% for {title}" for title, percent in limits.items())
        reason = f"The share of the judgments down to which tau stays at {SAME_ORDER} or more is {listed}."
        robust = [title for title, percent in limits.items() if percent <= _ENOUGH]
        if not robust:
            return Verdict(False, "No", f"{reason} No measure keeps its order on half of them.")
        return Verdict(True, "Yes" if len(robust) == len(limits) else f"Yes, by {' or '.join(robust)}", reason)

    def columns(self) -> dict[str, Any]:
        taus = {f"tau_{measure}": values for measure, values in self.tau.items()}
        return {"percent": list(PERCENTS), "judgments": self.judgments, **taus}


def nested_subsets(qrels: Qrels, level: int, random: np.random.Generator) -> list[Array]:
    """A mask of the judgments for each of `PERCENTS`, sampled by topic, the relevant apart from the others."""
    relevant = qrels.grades >= level
    strata = qrels.topic_codes.astype(np.int64) * 3 + np.where(qrels.grades < 0, 2, relevant)
    shuffled = random.permutation(len(qrels))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    sizes = np.bincount(strata)
    turn = np.empty(len(qrels), np.int64)
    turn[order] = np.arange(len(qrels)) - (np.cumsum(sizes) - sizes)[strata[order]]
    always = turn < np.where(relevant, _FEWEST_RELEVANT, _FEWEST_OTHERS)
    return [always | (turn < (sizes * percent // 100)[strata]) for percent in PERCENTS]


def thin_judgments(scorer: Scorer, runs: Array, random: np.random.Generator) -> FewerJudgments:
    """`runs` are the rows whose order is looked at."""
    subsets = nested_subsets(scorer.positions.qrels, scorer.options.level, random)
    orders = _scores_on_subsets(scorer, subsets)
    tau = {
        measure: [kendall_tau(full[runs], thinned[runs]) for thinned in rest]
        for measure, (full, *rest) in zip(TITLES, zip(*orders, strict=True), strict=True)
    }
    return FewerJudgments([int(keep.sum()) for keep in subsets], tau)


def _scores_on_subsets(scorer: Scorer, subsets: list[Array]) -> Iterator[list[Array]]:
    """The runs' scores by each of `TITLES`, on all judgments and then on each subset.

    All three follow from the few relevant documents and a count of the non-relevant above each. That is several
    times faster than handing every judged document to the measures for each subset.
    """
    positions, qrels = scorer.positions, scorer.positions.qrels
    starts, relevant = offsets_of(positions.lengths), qrels.grades >= scorer.options.level
    # The subsets are nested, so one number says which of them hold a judgment.
    lives = (1 + np.sum(subsets, axis=0)) * (qrels.grades >= 0)
    lives_of_others = np.where(relevant, 0, lives).astype(np.int8).take(positions.judgments)
    found, firsts = np.flatnonzero(relevant.take(positions.judgments)), np.searchsorted(positions.places, starts[:-1])
    for step in range(len(subsets) + 1):
        found = found[lives[positions.judgments[found]] > step]
        only_relevant = positions._replace(places=positions.places[found], judgments=positions.judgments[found])
        grades = np.where(lives > step, qrels.grades, -1)
        plain = Lists(only_relevant, grades, None, scorer.options)
        hits = plain.relevant
        before_hit, before_list = _count_before(lives_of_others > step, found, firsts)
        plain.nonrelevant_above = before_hit - hits.spread(before_list)
        closed_up = hits.spread(starts[:-1]) + plain.nonrelevant_above + hits.ordinals - 1
        condensed = Lists(only_relevant._replace(places=closed_up), grades, None, scorer.options)
        by_list = average_precision(plain), bpref(plain), average_precision(condensed)
        yield [np.bincount(positions.runs, each, len(positions.tags)) / len(qrels.topics) for each in by_list]


def _count_before(mask: Array, *places: Array) -> list[Array]:
    """How many of the mask are set before each place. Counting 64 at a time is ten times as fast as a running sum."""
    packed = np.packbits(mask, bitorder="little")
    words = np.pad(packed, (0, 8 - len(packed) % 8)).view("<u8")
    through = np.cumsum(np.bitwise_count(words), dtype=np.int64)
    return [through[each >> 6] - np.bitwise_count(words[each >> 6] >> (each & 63).astype(np.uint64)) for each in places]
