"""Does the order survive fewer judgments? (Buckley and Voorhees 2004)"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from campaign.analysis.correlation import kendall_tau
from campaign.analysis.measured import Scorer
from campaign.analysis.reusability.verdict import SAME_ORDER, Verdict, unanswered
from campaign.formats.qrels import Qrels
from campaign.formats.texts import Array, offsets_of
from campaign.measures.hits import Hits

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
    positions, qrels = scorer.positions, scorer.positions.qrels
    subsets = nested_subsets(qrels, scorer.options.level, random)
    orders = []
    for keep in (np.ones(len(qrels), bool), *subsets):
        grades = np.where(keep, qrels.grades, -1)
        # Each subset lies within the last, so there is ever less to score.
        hits = np.flatnonzero((grades >= 0).take(positions.judgments))
        positions = positions._replace(places=positions.places.take(hits), judgments=positions.judgments.take(hits))
        # With the judged documents moved together, MAP is that of judged documents only, and bpref is as before.
        counts = Hits(offsets_of(positions.lengths), positions.places).counts
        condensed = positions._replace(lengths=counts, places=np.arange(len(hits)))
        plain = Scorer(positions, scorer.options).measure("map", grades)
        judged = Scorer(condensed, scorer.options).measures(["map", "bpref"], grades)
        orders.append([plain.summary, judged["bpref"].summary, judged["map"].summary])
    tau = {
        measure: [kendall_tau(full[runs], thinned[runs]) for thinned in rest]
        for measure, (full, *rest) in zip(TITLES, zip(*orders, strict=True), strict=True)
    }
    return FewerJudgments([int(keep.sum()) for keep in subsets], tau)
