"""Precision, recall and fallout at each rank of one ranking."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Curves(NamedTuple):
    """An entry per rank. `interpolated` is the best precision at that rank's recall or more."""

    relevant: NDArray[np.bool_]
    precision: Floats
    recall: Floats
    interpolated: Floats
    # None where the collection's size is unknown.
    fallout: Floats | None


def by_rank(relevant: NDArray[np.bool_], total_relevant: int, collection_size: int = 0) -> Curves:
    """`relevant` says which ranks hold a relevant document. An unjudged one counts as not relevant."""
    found, ranks = np.cumsum(relevant), np.arange(1, len(relevant) + 1)
    precision = found / ranks
    best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
    # Ranks with the same recall share the value of the first of them.
    interpolated = best_from_here[np.searchsorted(found, found)]
    others = collection_size - total_relevant
    fallout = (ranks - found) / others if others > 0 else None
    return Curves(relevant, precision, found / max(total_relevant, 1), interpolated, fallout)
