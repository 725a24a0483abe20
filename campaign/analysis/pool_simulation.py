"""Replaying pooling strategies on finished judgments: what each would have found, and how soon."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from campaign.analysis.correlation import kendall_tau
from campaign.errors import InputError, StateError
from campaign.formats.qrels import Qrels
from campaign.formats.texts import Array
from campaign.measures.positions import locate
from campaign.measures.ranking import Ranking
from campaign.measures.scoring import Options, score_positions
from campaign.pooling.candidates import Candidates, candidates_of
from campaign.pooling.choosing import checked_seed, choices, shares, topic_random, truth_of
from campaign.pooling.registry import OPEN, Strategy
from campaign.pooling.selection import checked_positive
from campaign.progress import Progress, silent

TARGET_TAU = 0.95
STEPS = 100
MOST_SEEDS = 1000


@dataclass(frozen=True)
class Replay:
    """One strategy's results: a row for each seed, and a column for each further hundredth of the pool."""

    strategy: Strategy
    found: Array
    tau: Array

    @property
    def steps_needed(self) -> Array:
        """For each seed, the first step from which tau never again falls under the target."""
        return np.minimum(STEPS + 1 - (self.tau[:, ::-1] >= TARGET_TAU).cumprod(axis=1).sum(axis=1), STEPS)


@dataclass(frozen=True)
class Simulation:
    """`judgments` are those spent by each step. The pool's `unjudged` pairs were taken as not relevant."""

    depth: int
    runs: int
    topics: int
    relevant: int
    unjudged: int
    seeds: range
    judgments: Array
    replays: list[Replay]

    @property
    def pairs(self) -> int:
        return int(self.judgments[-1])


def simulate(
    rankings: Sequence[Ranking],
    qrels: Qrels,
    depth: int,
    strategies: Sequence[Strategy],
    *,
    relevant_from: int = 1,
    seeds: int = 10,
    first_seed: int = 0,
    progress: Progress = silent,
) -> Simulation:
    """Judge the same share of each topic's depth-k pool, and hold the runs' order by MAP against the whole pool's."""
    if not 1 <= seeds <= MOST_SEEDS:
        raise InputError(f"A simulation cannot have {seeds} seeds", f"Use 1 to {MOST_SEEDS:,}")
    if len(rankings) < 2:
        raise StateError("One run has no order to keep", "Simulate with at least two runs")
    numbers = range(checked_seed(first_seed), first_seed + seeds)
    grades: dict[str, dict[str, int]] = {topic: {} for topic in qrels.topics}
    for topic, document, grade in qrels.select(qrels.grades >= 0).rows():
        grades[topic][document] = grade
    sizes, relevant, turns, unjudged = [], [], [], 0
    for at, candidates in enumerate(candidates_of(rankings, qrels.topics, checked_positive(depth, "depth"))):
        progress("Replaying the topics", at, len(qrels.topics))
        topic = qrels.topics[at]
        truth = truth_of(candidates, grades[topic], relevant_from)
        sizes.append(len(truth))
        unjudged += sum(document not in grades[topic] for document in candidates.documents)
        relevant += [(at, candidates.documents[each]) for each in np.flatnonzero(truth)]
        turns.append([_turns(strategy, candidates, truth, topic, numbers) for strategy in strategies])
    if not relevant:
        raise StateError(f"The depth-{depth} pool holds no relevant document", "Judge it first, or go deeper")

    topic_of, documents = zip(*relevant, strict=True)
    budgets = np.array([shares(round(sum(sizes) * step / STEPS), sizes) for step in range(1, STEPS + 1)])
    affordable = budgets[:, topic_of]
    # MAP depends on the relevant documents alone, so the others need not be looked up.
    positions = locate(rankings, Qrels.of([qrels.topics[at] for at in topic_of], documents, np.ones(len(documents))))

    def means(known: Array) -> Array:
        return score_positions(positions, ["map"], Options(), keep=known).summary["map"]

    whole = means(np.ones(len(documents), dtype=bool))
    if math.isnan(kendall_tau(whole, whole)):
        raise StateError("All the runs have the same MAP, so they have no order to keep")
    taus: dict[bytes, float] = {}
    replays = []
    for at, strategy in enumerate(strategies):
        found, tau = np.zeros((2, seeds, STEPS))
        for seed, turn in enumerate(np.concatenate([each[at] for each in turns], axis=1)):
            progress("Scoring the runs", at * seeds + seed, len(strategies) * seeds)
            for step, known in enumerate(turn < affordable):
                if (key := np.packbits(known).tobytes()) not in taus:
                    taus[key] = kendall_tau(whole, means(known))
                found[seed, step], tau[seed, step] = known.sum(), taus[key]
        # While all runs are tied, the order is no more like the final one than unlike it.
        replays.append(Replay(strategy, found, np.nan_to_num(tau)))
    return Simulation(depth, len(rankings), len(sizes), len(relevant), unjudged, numbers, budgets.sum(axis=1), replays)


def _turns(strategy: Strategy, candidates: Candidates, truth: Array, topic: str, seeds: range) -> Array:
    """Seeds by relevant documents: how many judgments come before each one's."""
    turns = np.full((len(seeds), len(truth)), len(truth))
    for row, seed in enumerate(seeds):
        random, left, order = topic_random(seed, topic), int(truth.sum()), []
        unused = random.bit_generator.state
        chosen = choices(strategy, candidates, np.full(len(truth), OPEN, np.int8), random, truth)
        while left and (document := next(chosen, None)) is not None:
            order.append(document)
            left -= int(truth[document])
        turns[row:, order] = np.arange(len(order))
        if random.bit_generator.state == unused:  # it left nothing to chance, so every seed gives this
            break
        turns[row + 1 :] = len(truth)
    return turns[:, truth > 0]
