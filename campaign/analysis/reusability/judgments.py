"""Does the order survive fewer judgments? (Buckley and Voorhees 2004)"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from campaign.analysis.correlation import kendall_tau
from campaign.analysis.measured import Scorer
from campaign.analysis.reusability.verdict import SAME_ORDER, Verdict, unanswered
from campaign.formats.qrels import Qrels
from campaign.formats.texts import Array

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


def thin_judgments(scorer: Scorer, random: np.random.Generator) -> FewerJudgments:
    subsets = nested_subsets(scorer.positions.qrels, scorer.options.level, random)
    full = _orders(scorer, None)
    tau: dict[str, list[float]] = {measure: [] for measure in TITLES}
    for keep in subsets:
        # Each subset lies within the last, so there is ever less to score.
        positions = scorer.positions
        hits = np.flatnonzero(keep[positions.judgments])
        fewer = positions._replace(places=positions.places[hits], judgments=positions.judgments[hits])
        scorer = replace(scorer, positions=fewer)
        for values, before, after in zip(tau.values(), full, _orders(scorer, keep), strict=True):
            values.append(kendall_tau(before, after))
    return FewerJudgments([int(keep.sum()) for keep in subsets], tau)


def _orders(scorer: Scorer, keep: Array | None) -> list[Array]:
    found = scorer.measures(["map", "bpref"], keep=keep)
    condensed = scorer.judged_only().measure("map", keep=keep)
    return [found["map"].summary, found["bpref"].summary, condensed.summary]
