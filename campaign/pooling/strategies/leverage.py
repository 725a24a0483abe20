"""Campaign's own strategy. docs/pooling.md says how its constants were tuned, and how it fares."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from campaign.formats.texts import Array
from campaign.pooling.candidates import Candidates
from campaign.pooling.registry import NOT_RELEVANT, OPEN, Verdicts, strategy

# Before any judgment, the log-odds of relevance rise from the first to the second as a document nears every run's top.
PRIOR_LOG_ODDS = (-2.0, 1.0)
# How far judgments may move the topic's base rate, the worth of the runs' consensus, and all the runs' own weights.
PRIOR_VARIANCES = (1.0, 4.0, 60.0)
# A run's vote for a document fades to nothing at this many times the pool's depth.
REACH = 10
CHANCE_EXPONENT = 0.6
BIAS_WEIGHT = 0.7
# A replay fits again each time the judged have grown by this share, which keeps its cost near linear.
REFIT_AFTER = 0.1

_TINY = 1e-12


@strategy("leverage", "leverage", adaptive=True)
def leverage(candidates: Candidates, verdicts: Verdicts, random: np.random.Generator) -> Iterator[int]:
    """The document that is likely relevant and would most change the runs' order by AP.

    The others hunt for relevant documents, but one that every run ranks alike tells the runs apart no better than a
    miss. So a document's chance, learnt from the judgments so far, is weighed by its pull on the order, and by whether
    that pull is the way in which all that is unjudged would move the runs. The idea of judging for the order comes from
    Carterette, Allan and Sitaraman (2006).
    """
    ranks = np.where(candidates.ranks > 0, candidates.ranks, np.float32(np.inf)).astype(np.float32)
    features, prior = _features(ranks, candidates.depth)
    by_rank = np.argsort(ranks, axis=1)
    reciprocal = 1 / np.take_along_axis(ranks, by_rank, axis=1)
    while len(unchosen := np.flatnonzero(verdicts == OPEN)):
        with _libraries().limit(limits=1, user_api="blas"):
            chances = _chances(features, prior, verdicts)
            pulls, chance = _pulls(chances, by_rank, reciprocal)[:, unchosen], chances[unchosen]
            bias = pulls @ chance
            pull = np.linalg.norm(pulls, axis=0) + BIAS_WEIGHT * (bias @ pulls) / (np.linalg.norm(bias) + _TINY)
        order = np.lexsort((-chance, -(chance**CHANCE_EXPONENT) * pull))
        yield from unchosen[order[: max(1, int(REFIT_AFTER * (len(verdicts) - len(unchosen))))]].tolist()


@cache
def _libraries() -> Any:
    """Matrices this small gain nothing from threads, and on a busy machine the threads wait minutes for each other."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _features(ranks: Array, depth: int) -> tuple[Array, Array]:
    """A row per document, scaled so that each weight's prior is standard normal; and the prior log-odds."""
    votes = np.clip(1 - np.log(ranks) / np.log(REACH * depth), 0, 1)
    consensus = votes.mean(axis=0)
    base, shared, own = np.sqrt(PRIOR_VARIANCES)
    columns = np.full_like(consensus, base), shared * consensus, (votes - consensus) * own / np.sqrt(len(ranks))
    return np.vstack(columns).T, np.interp(consensus, (0, 1), PRIOR_LOG_ODDS)


def _chances(features: Array, prior: Array, verdicts: Verdicts) -> Array:
    """Each document's probability of relevance, by logistic regression on the judged, fitted by Newton's method."""
    judged = verdicts >= NOT_RELEVANT
    seen, weights = features[judged], np.zeros(features.shape[1])
    for _ in range(20):
        fitted = _logistic(prior[judged] + seen @ weights)
        curvature = (seen.T * (fitted * (1 - fitted))) @ seen + np.eye(len(weights))
        step = np.linalg.solve(curvature, seen.T @ (verdicts[judged] - fitted) - weights)
        longest = np.abs(seen @ step).max(initial=0)
        weights += step / max(1, longest / 3)  # a full step from afar can overshoot
        if longest < 0.3:
            break
    return np.where(judged, verdicts, _logistic(prior + features @ weights)).astype(np.float32)


def _logistic(log_odds: Array) -> Array:
    return (1 + np.tanh(log_odds / 2)) / 2


def _pulls(chances: Array, by_rank: Array, reciprocal: Array) -> Array:
    """Runs by documents: what a document's relevance adds to each run's expected AP, as far as that reorders runs."""
    chance = chances[by_rank]
    precision = (chance.cumsum(axis=1) - chance + 1) * reciprocal
    lifted = (chance * reciprocal).cumsum(axis=1)
    pulls = np.empty_like(precision)
    np.put_along_axis(pulls, by_rank, precision + lifted[:, -1:] - lifted, axis=1)
    # Adding the same to every run, or stretching the gaps that there already are, leaves the order as it is.
    pulls -= pulls.mean(axis=0)
    standing = (chance * precision).sum(axis=1)
    standing -= standing.mean()
    standing /= np.linalg.norm(standing) + _TINY
    return pulls - np.outer(standing, standing @ pulls)
