"""Are there enough topics? (Buckley and Voorhees 2000)"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from campaign.analysis.correlation import TIE
from campaign.analysis.measured import Measured
from campaign.analysis.reusability.verdict import Verdict, unanswered
from campaign.analysis.significance import ALPHA, pairs
from campaign.formats.texts import Array

BINS = 21
# A bin with fewer comparisons than this is reported, but neither drawn nor relied on.
ENOUGH_COMPARISONS = 50
_SIZES, _SPLITS, _COMPARISONS_PER_SIZE, _MOST_PAIRS = 5, 1000, 1_000_000, 10_000
_LOT = 32_768


@dataclass(frozen=True)
class SwapRates:
    """`comparisons` and `swaps` have a row per size of topic set, and a column per bin of the difference.

    Bin i starts at i times `width`, and the last has no end. `gaps` holds each pair's difference over all topics.
    """

    measure: str
    sizes: list[int]
    width: float
    comparisons: Array
    swaps: Array
    gaps: Array

    @property
    def rates(self) -> Array:
        return np.divide(
            self.swaps, self.comparisons, out=np.full(self.swaps.shape, np.nan), where=self.comparisons > 0
        )

    @property
    def safe_difference(self) -> float | None:
        """From which difference on the largest sets seldom swap a pair."""
        reliable = np.flatnonzero(self.comparisons[-1] >= ENOUGH_COMPARISONS)
        unsafe = reliable[self.rates[-1, reliable] > ALPHA]
        safe = reliable[reliable > unsafe.max(initial=-1)]
        return float(safe[0] * self.width) if len(safe) else None

    @property
    def verdict(self) -> Verdict:
        if not self.comparisons.any():
            return unanswered("This takes two topics or more, and official runs that differ on them.")
        sets = f"Between disjoint sets of {self.sizes[-1]:,} of the topics"
        if (safe := self.safe_difference) is None:
            return Verdict(False, "No", f"{sets}, even the widest differences swap over {ALPHA:.0%} of the time.")
        share = float(np.mean(self.gaps >= max(safe, TIE)))
        reason = (
            f"{sets}, two runs that differ by {safe:.4g} or more in {self.measure} swap places at most {ALPHA:.0%} of "
            f"the time. {share:.0%} of the pairs of runs differ by that much. All the topics together are safer still."
        )
        return Verdict(share >= 0.5, "Yes, for most pairs" if share >= 0.5 else "Only for wide gaps", reason)

    def columns(self) -> dict[str, Any]:
        return {
            "topics": np.repeat(self.sizes, BINS),
            "difference_from": np.tile(np.round(np.arange(BINS) * self.width, 10), len(self.sizes)),
            "comparisons": self.comparisons.ravel(),
            "swaps": self.swaps.ravel(),
            "swap_rate": self.rates.ravel(),
        }


def swap_rates(measured: Measured, random: np.random.Generator) -> SwapRates:
    """Bin each pair by its difference on one set, and count a swap where a disjoint set gives the opposite sign."""
    terms = measured.terms
    runs, topics = terms.shape
    first, second = pairs(runs)
    gaps = np.abs(measured.summary[first] - measured.summary[second])
    if len(first) > _MOST_PAIRS:
        chosen = random.choice(len(first), _MOST_PAIRS, replace=False)
        first, second = first[chosen], second[chosen]
    sizes = sorted({topics // 2 * step // _SIZES for step in range(1, _SIZES + 1)} - {0})
    # Hundredths for a measure that runs up to 1, and in proportion for a larger one.
    width = float(10 ** np.ceil(np.log10(np.abs(measured.summary).max(initial=1)))) / 100
    splits = min(_SPLITS, max(_COMPARISONS_PER_SIZE // max(len(first), topics), 1))
    counts = np.zeros((len(sizes), BINS, 2), np.int64)
    for row, size in enumerate(sizes):
        turns = random.permuted(np.tile(np.arange(topics)[:, None], splits), axis=0)
        one, other = (measured.from_mean(terms @ (turns // size == part) / size) for part in (0, 1))
        # A few pairs at a time, so that the work stays in the processor's cache.
        for lot in np.array_split(np.arange(len(first)), len(first) * splits // _LOT + 1):
            here, there = (scores[first[lot]] - scores[second[lot]] for scores in (one, other))
            apart = np.abs(here)
            bins = np.minimum((apart + TIE) / width, BINS - 1).astype(np.uint8)
            swapped = (there < -TIE) & (here > 0) | (there > TIE) & (here < 0)
            counts[row] += np.bincount((2 * bins + swapped)[apart > TIE], minlength=2 * BINS).reshape(BINS, 2)
    return SwapRates(measured.name, sizes, width, counts.sum(axis=2), counts[..., 1], gaps)
