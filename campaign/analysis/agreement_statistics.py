"""The agreement statistics. Each is a function of grade-by-grade counts, computed for many tables at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]


class Tables(NamedTuple):
    """Two stacks of grade-by-grade tables. Both add up over items, which is what makes the jackknife cheap.

    `confusion` counts each comparison of two assessors on an item, the first one's grade by row. `coincidence` is
    Krippendorff's symmetric form, in which every grade given weighs 1 however many assessors shared the item.
    """

    confusion: Reals
    coincidence: Reals


class Scale(NamedTuple):
    """The grades along the tables' sides, ascending, and the first that counts as relevant."""

    grades: NDArray[np.int64]
    relevant_from: int

    @property
    def relevant(self) -> NDArray[np.bool_]:
        return self.grades >= self.relevant_from

    @property
    def distance(self) -> Reals:
        return np.abs(self.grades[:, None] - self.grades).astype(np.float64)

    @property
    def across_threshold(self) -> Reals:
        return (self.relevant[:, None] != self.relevant).astype(np.float64)


class Statistic(NamedTuple):
    meaning: str
    compute: Callable[[Tables, Scale], Reals]
    lowest: float = -1.0
    needs_equal_panels: bool = False


def _ratio(part: Reals, whole: Reals) -> Reals:
    # Leaving an item out by subtraction can leave rounding dust where the true count is zero.
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 1e-9)


def _weighted(tables: Reals, weights: NDArray[np.generic]) -> Reals:
    return tables.reshape(len(tables), weights.size) @ weights.ravel().astype(np.float64)


def _kappa(tables: Reals, cost: Reals) -> Reals:
    """(P(A) - P(E)) / (1 - P(E)), written as 1 - observed cost / cost expected by chance from the marginals."""
    rows, columns = np.einsum("tij->ti", tables), np.einsum("tij->tj", tables)
    by_chance = np.einsum("tj,tj->t", rows @ cost, columns)
    return 1 - _ratio(_weighted(tables, cost) * rows.sum(axis=1), by_chance)


def _pooled(tables: Reals) -> Reals:
    return tables + tables.transpose(0, 2, 1)


def _observed(tables: Tables, scale: Scale) -> Reals:
    return _ratio(_weighted(tables.confusion, 1 - scale.across_threshold), tables.confusion.sum(axis=(1, 2)))


def _overlap(tables: Tables, scale: Scale) -> Reals:
    first, second = scale.relevant[:, None], scale.relevant
    return _ratio(_weighted(tables.confusion, first & second), _weighted(tables.confusion, first | second))


def _ordinal_alpha(tables: Tables, scale: Scale) -> Reals:
    """The ordinal distance between two grades is the number of grades given between their midpoints, squared."""
    given = np.einsum("tij->ti", tables.coincidence)
    midpoints = given.cumsum(axis=1) - given / 2
    cost = (midpoints[:, :, None] - midpoints[:, None, :]) ** 2
    observed = np.einsum("tij,tij->t", tables.coincidence, cost)
    return 1 - _ratio(observed * (given.sum(axis=1) - 1), np.einsum("ti,tij,tj->t", given, cost, given))


STATISTICS: dict[str, Statistic] = {
    "observed": Statistic("share of comparisons that agree on relevant or not", _observed, lowest=0.0),
    "kappa": Statistic(
        "binary kappa with both assessors' marginals pooled",
        lambda tables, scale: _kappa(_pooled(tables.confusion), scale.across_threshold),
    ),
    "cohen_kappa": Statistic(
        "binary kappa with each assessor's own marginals",
        lambda tables, scale: _kappa(tables.confusion, scale.across_threshold),
    ),
    "graded_cohen_kappa": Statistic(
        "Cohen's kappa over all grades", lambda tables, scale: _kappa(tables.confusion, np.sign(scale.distance))
    ),
    "linear_kappa": Statistic(
        "Cohen's kappa weighted by the distance between grades",
        lambda tables, scale: _kappa(tables.confusion, scale.distance),
    ),
    "quadratic_kappa": Statistic(
        "Cohen's kappa weighted by the squared distance",
        lambda tables, scale: _kappa(tables.confusion, scale.distance**2),
    ),
    "overlap": Statistic("intersection over union of the relevant sets", _overlap, lowest=0.0),
    # With equally many assessors on each item, Fleiss's kappa is the pooled kappa of the coincidences.
    "fleiss_kappa": Statistic(
        "Fleiss's binary kappa",
        lambda tables, scale: _kappa(tables.coincidence, scale.across_threshold),
        needs_equal_panels=True,
    ),
    "graded_fleiss_kappa": Statistic(
        "Fleiss's kappa over all grades",
        lambda tables, scale: _kappa(tables.coincidence, np.sign(scale.distance)),
        needs_equal_panels=True,
    ),
    "ordinal_alpha": Statistic("Krippendorff's alpha for ordered grades", _ordinal_alpha),
}
