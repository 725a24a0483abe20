"""How far settling each disagreement could move the order of the runs.

Scoring the runs again for every disputed pair would take minutes. What one changed grade does to AP and to nDCG has
a closed form, so all pairs are worked out together from one look-up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from campaign.analysis.correlation import TIE
from campaign.formats.qrels import Qrels
from campaign.formats.texts import Array, offsets_of
from campaign.measures.positions import locate
from campaign.measures.ranking import Ranking

# A run is held against this many below it; one grade does not carry a run further.
NEIGHBOURS = 10


class Effect(NamedTuple):
    """Each run's mean score, and by how much each dispute's other grade would shift it (disputes by runs)."""

    means: Array
    shifts: Array

    def moves(self) -> Array:
        """For each dispute, the gaps between runs that it would close: 1 for a swap, a half for half of a gap."""
        order = np.argsort(-self.means, kind="stable")
        means, shifts, closed = self.means[order], self.shifts[:, order], np.zeros(len(self.shifts))
        for step in range(1, min(NEIGHBOURS + 1, len(means))):
            gap, gained = means[:-step] - means[step:], shifts[:, step:] - shifts[:, :-step]
            gained = np.where(gap > TIE, gained, np.abs(gained))  # a tie breaks either way
            closed += np.clip(np.where(gained > TIE, gained, 0) / np.maximum(gap, TIE), 0, 1).sum(axis=1)
        return closed


class Disputes:
    """`rows` of the qrels are in dispute. The qrels hold the grade that each has now, 0 if it has none."""

    def __init__(self, rankings: Sequence[Ranking], qrels: Qrels, rows: Array) -> None:
        # A document that gains nothing and is not in dispute moves no score.
        kept = np.union1d(np.flatnonzero(qrels.grades > 0), rows)
        self.topics, self.runs = len(qrels.topics), len(rankings)
        self.qrels, self.rows = qrels.select(kept), np.searchsorted(kept, rows)
        found = locate(rankings, self.qrels)
        starts = offsets_of(found.lengths)
        self.list = np.searchsorted(starts, found.places, side="right") - 1
        self.rank, self.run = found.places - starts[self.list] + 1, found.runs[self.list]
        self.judgment = found.judgments

    def average_precision(self, grades: Array, relevant_from: int) -> Effect:
        """The effect on MAP of giving each dispute, alone, its grade in `grades`."""
        relevant = self.qrels.grades >= relevant_from
        hit = relevant[self.judgment].astype(np.float64)
        precision = (self._running(hit) - hit + 1) / self.rank
        # A relevant document adds its own precision, and 1 / rank to that of each relevant one below it.
        below = np.bincount(self.list, hit / self.rank)[self.list] - self._running(hit / self.rank)
        sign = (grades >= relevant_from).astype(np.float64) - relevant[self.rows]
        counts = np.bincount(self.qrels.topic_codes, relevant)
        return self._effect(hit * precision, precision + below, sign, counts, counts[self._topic] + sign)

    def ndcg(self, grades: Array, cutoff: int | None = None) -> Effect:
        """The same for nDCG, at a cut-off if one is given."""
        gains, new = np.maximum(self.qrels.grades, 0), np.maximum(grades, 0)
        places = np.arange(1, max(len(gains), self.rank.max(initial=0)) + 1)
        discounts = (places <= (cutoff or len(places))) / np.log2(places + 1)
        best_of = np.append(0, discounts.cumsum())
        ideal, changed = np.zeros(len(self.qrels.topics)), np.zeros(len(self.rows))
        levels = np.unique(np.concatenate(([0], gains, new)))
        for level, step in zip(levels[1:], np.diff(levels), strict=True):
            reach = np.bincount(self.qrels.topic_codes, gains >= level).astype(np.int64)
            ideal += step * best_of[reach]
            changed += step * best_of[reach[self._topic] + (new >= level) - (gains[self.rows] >= level)]
        discount = discounts[self.rank - 1]
        return self._effect(gains[self.judgment] * discount, discount, new - gains[self.rows], ideal, changed)

    @property
    def _topic(self) -> Array:
        return self.qrels.topic_codes[self.rows]

    def _running(self, values: Array) -> Array:
        """The sum so far within each ranked list."""
        totals = np.bincount(self.list, values)
        return values.cumsum() - (totals.cumsum() - totals)[self.list]

    def _effect(self, earned: Array, worth: Array, change: Array, scale: Array, new_scale: Array) -> Effect:
        """For a measure that is the sum of what a list's documents have `earned`, over its topic's `scale`."""
        sums, stakes = np.zeros((len(scale), self.runs)), np.zeros((len(self.rows) + 1, self.runs))
        np.add.at(sums, (self.qrels.topic_codes[self.judgment], self.run), earned)
        dispute = np.full(len(self.qrels), -1)
        dispute[self.rows] = np.arange(len(self.rows))
        stakes[dispute[self.judgment], self.run] = worth
        now = _share(sums, scale) / self.topics
        then = _share(sums[self._topic] + change[:, None] * stakes[:-1], new_scale) / self.topics
        return Effect(now.sum(axis=0), then - now[self._topic])


def _share(sums: Array, scale: Array) -> Array:
    return np.divide(sums, scale[:, None], out=np.zeros(sums.shape), where=scale[:, None] > 0)
