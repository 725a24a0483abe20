"""How alike two orders of the same runs are. Both functions take scores, not ranks: higher is better."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Scores this close are one value that was added up in two orders.
TIE = 1e-12


def signs(differences: ArrayLike) -> NDArray[np.int8]:
    """1, 0 or -1 for each difference of two scores, with rounding noise taken as a tie."""
    values = np.asarray(differences)
    return (values > TIE).astype(np.int8) - (values < -TIE)


def kendall_tau(reference: ArrayLike, estimate: ArrayLike) -> float:
    """Kendall's tau-b. NaN where either order is one big tie, or there are fewer than two runs."""
    first, second = _above(reference), _above(estimate)
    untied = int(np.count_nonzero(first)) * int(np.count_nonzero(second))
    return int((first * second).sum()) / math.sqrt(untied) if untied else math.nan


def tau_ap(reference: ArrayLike, estimate: ArrayLike) -> float:
    """AP correlation (Yilmaz, Aslam and Robertson 2008), which weighs a swap near the top more.

    Each run is held against those that the estimate puts strictly above it. A pair tied in the reference counts
    neither for nor against. NaN where either order is one big tie.
    """
    truth, placed_above = _above(reference), _above(estimate) > 0
    counts = placed_above.sum(axis=0)
    if not counts.any() or not truth.any():
        return math.nan
    agreement = (truth * placed_above).sum(axis=0)
    return float(np.mean(agreement[counts > 0] / counts[counts > 0]))


def ranks(scores: ArrayLike) -> NDArray[np.int64]:
    """Each run's place from 1. Tied runs share the better place."""
    return 1 + (_above(scores) > 0).sum(axis=0)


def _above(scores: ArrayLike) -> NDArray[np.int8]:
    """[i, j] is 1 where run i beats run j, and -1 where it loses."""
    values = np.asarray(scores, dtype=np.float64)
    return signs(values[:, None] - values)
