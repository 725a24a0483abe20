"""Which differences between runs are real. Scores come as a matrix with a row per run and a column per topic.

A test gives a two-sided p-value for every pair of rows, in the order of `pairs`.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from campaign.analysis.correlation import TIE, ranks, signs
from campaign.errors import InputError, LimitError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

ALPHA = 0.05
TRIALS = 10_000
MOST_TRIALS = 10_000_000
# Trials are made in batches of about this many numbers, which stay in the processor's cache.
_BATCH = 65_536
_SHUFFLED_SCORES = 200_000_000


class Test(NamedTuple):
    title: str
    p_values: Callable[[Floats, int, np.random.Generator], Floats]
    random: bool
    # Tukey's p-values allow for the number of pairs already; the others get Holm's adjustment.
    familywise: bool = False


class Pairs(NamedTuple):
    """One entry per pair of runs. `difference` is the mean of `first` minus `second`; wins are those of `first`."""

    first: Integers
    second: Integers
    difference: Floats
    wins: Integers
    ties: Integers
    losses: Integers
    p: Floats
    p_adjusted: Floats


def pairs(runs: int) -> tuple[Integers, Integers]:
    """The rows of each pair: (0, 1), (0, 2) ... (1, 2) ..."""
    first, second = np.triu_indices(runs, 1)
    return first, second


def paired_t(scores: Floats, trials: int, random: np.random.Generator) -> Floats:
    """Student's paired t-test. Runs that score alike on every topic have p = 1; one topic gives NaN."""
    from scipy.special import stdtr

    runs, topics = scores.shape
    if topics < 2:
        return np.full(runs * (runs - 1) // 2, np.nan)
    statistics = []
    for differences in _against_later(scores):
        mean, error = differences.mean(axis=1), differences.std(axis=1, ddof=1) / np.sqrt(topics)
        with np.errstate(divide="ignore", invalid="ignore"):
            statistics.append(np.where(signs(mean) == 0, 0, np.abs(mean) / error))
    return 2 * stdtr(topics - 1, -np.concatenate(statistics))


def randomisation(scores: Floats, trials: int, random: np.random.Generator) -> Floats:
    """Fisher's test, which flips the signs of the per-topic differences.

    A flipped sum of differences is the difference of two flipped sums, so one product with one matrix of signs
    serves every pair.
    """
    runs, topics = scores.shape
    observed = [np.abs(gaps)[:, None] - _noise(scores) for gaps in _against_later(scores.sum(axis=1))]
    hits = [np.zeros(len(gaps), np.int64) for gaps in observed]
    for size in _batches(trials, max(runs // 2, topics // 8)):
        # One draw per sign, so that a pair's p does not depend on the batch size, and so on the other runs.
        sums = scores @ np.where(random.random((size, topics)) < 0.5, 1.0, -1.0).T
        for gaps, reached, count in zip(_against_later(sums), observed, hits, strict=True):
            extreme = np.packbits(np.abs(gaps, out=gaps) >= reached, axis=1)
            count += np.bitwise_count(extreme).sum(axis=1, dtype=np.int64)
    return (np.concatenate(hits) + 1) / (trials + 1)


def tukey(scores: Floats, trials: int, random: np.random.Generator) -> Floats:
    """Randomised Tukey HSD (Carterette 2012): shuffle each topic's scores among the runs, and see how often the
    best and worst means lie as far apart as the pair's.

    Drawing a permutation costs ten times as much as applying one, so a batch draws `size + topics` of them and
    trial i gives number i + j to topic j. A trial's shuffles are still independent and uniform. Each topic is also
    shuffled once per batch, so that trials which share a permutation do not resemble each other.
    """
    runs, topics = scores.shape
    ranges = []
    for size in _batches(trials, runs):
        orders = random.permuted(np.tile(np.arange(runs), (size + topics, 1)), axis=1)
        sums = np.zeros((size, runs))
        for topic, values in enumerate(random.permuted(scores.T, axis=1)):
            sums += values.take(orders[topic : topic + size], mode="wrap")
        ranges.append(np.ptp(sums, axis=1))
    observed = np.abs(np.concatenate(list(_against_later(scores.sum(axis=1))))) - _noise(scores)
    hits = trials - np.searchsorted(np.sort(np.concatenate(ranges)), observed)
    return (hits + 1) / (trials + 1)


TESTS = {
    "t": Test("paired t-test", paired_t, random=False),
    "randomisation": Test("randomisation test", randomisation, random=True),
    "tukey": Test("randomised Tukey HSD", tukey, random=True, familywise=True),
}


def find_test(name: str) -> Test:
    found = TESTS.get(name.lower().replace("randomization", "randomisation"))
    if found is None:
        raise InputError(f"There is no test {name!r}", f"Use one of {', '.join(TESTS)}")
    return found


def generator(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError(f"The seed is {seed}", "Give a whole number from 0 up")
    return np.random.default_rng(seed)


def compare_pairs(scores: Floats, test: str = "t", trials: int = TRIALS, seed: int = 0) -> Pairs:
    """Test every pair of rows, and adjust for their number."""
    chosen = find_test(test)
    if not 1 <= trials <= MOST_TRIALS:
        raise LimitError(f"{trials:,} trials cannot be made", f"Ask for 1 to {MOST_TRIALS:,}")
    if len(scores) < 2:
        raise InputError("A comparison needs at least two runs")
    first, second = pairs(len(scores))
    means = scores.mean(axis=1)
    outcomes = [((found > 0).sum(axis=1), (found < 0).sum(axis=1)) for found in map(signs, _against_later(scores))]
    wins, losses = np.concatenate(outcomes, axis=1)
    p = chosen.p_values(scores, trials, generator(seed))
    ties = scores.shape[1] - wins - losses
    return Pairs(
        first, second, means[first] - means[second], wins, ties, losses, p, p if chosen.familywise else holm(p)
    )


def holm(p: Floats) -> Floats:
    """Holm's step-down adjustment, which bounds the chance of even one false finding."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted


def margins(scores: Floats) -> Floats:
    """Half the width of Student's 95% confidence interval for each row's mean; NaN with one topic."""
    from scipy.special import stdtrit

    runs, topics = scores.shape
    if topics < 2:
        return np.full(runs, np.nan)
    return stdtrit(topics - 1, 1 - ALPHA / 2) * scores.std(axis=1, ddof=1) / np.sqrt(topics)


def affordable_trials(runs: int, topics: int) -> int:
    """The usual number, or down to a tenth of it where Tukey's test would keep a page waiting."""
    return min(TRIALS, max(_SHUFFLED_SCORES // (runs * topics) // 1000 * 1000, TRIALS // 10))


def groups(scores: Floats, trials: int = TRIALS, seed: int = 0) -> list[range]:
    """For each row, the numbers (from 1, the highest mean first) of the groups that it belongs to.

    Two runs share a group exactly when randomised Tukey HSD cannot tell them apart. That holds both ways because
    its p-value depends only on the gap between the means, which is not so for the other tests.
    """
    runs = len(scores)
    if runs < 2:
        return [range(1, 2)] * runs
    order = np.argsort(ranks(scores.mean(axis=1)), kind="stable")
    alike = tukey(scores[order], trials, generator(seed)) >= ALPHA
    places = np.arange(runs)
    reach = places + np.bincount(pairs(runs)[0][alike], minlength=runs)
    # A group runs from a place to the last that is alike, unless the group before it covers all that.
    ends, starts = np.unique(reach, return_index=True)
    place = np.argsort(order)
    firsts, lasts = np.searchsorted(ends, place), np.searchsorted(starts, place, side="right")
    return [range(first + 1, last + 1) for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)]


def _against_later(rows: Floats) -> Iterator[Floats]:
    """Each row minus every later one, a row at a time so that memory stays small."""
    return (rows[row] - rows[row + 1 :] for row in range(len(rows) - 1))


def _noise(scores: Floats) -> float:
    """How far rounding can move a sum over topics. A trial that comes this close has reached the difference."""
    return TIE * max(1.0, float(np.abs(scores).sum(axis=1).max()))


def _batches(trials: int, width: int) -> list[int]:
    size = max(_BATCH // max(width, 1), 256)
    return [min(size, trials - done) for done in range(0, trials, size)]
