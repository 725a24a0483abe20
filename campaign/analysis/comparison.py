"""Named runs tested against each other on one measure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from campaign.analysis.correlation import signs
from campaign.analysis.measured import Measured
from campaign.analysis.significance import ALPHA, Pairs, Test, compare_pairs, find_test
from campaign.errors import InputError, counted, sample
from campaign.formats.texts import Array


@dataclass(frozen=True)
class Comparison:
    """`pairs` index `runs`. A win is a topic on which the first run is better, whichever way the measure runs."""

    runs: list[str]
    topics: list[str]
    measured: Measured
    test: Test
    trials: int
    seed: int
    pairs: Pairs

    @property
    def significant(self) -> Array:
        return self.pairs.p_adjusted < ALPHA

    @property
    def method(self) -> str:
        """The test, in words fit for a caption."""
        parts = [f"Two-sided {self.test.title} on {self.measured.name} over {counted(len(self.topics), 'topic')}"]
        if self.test.random:
            parts.append(f"with {counted(self.trials, 'trial')} and seed {self.seed}")
        if len(self.runs) > 2 and not self.test.familywise:
            parts.append(f"Holm-adjusted over {len(self.pairs.p):,} pairs")
        return ", ".join(parts) + "."

    @property
    def caveat(self) -> str:
        """Says so where too few trials were made for any pair to pass the adjustment."""
        count = len(self.pairs.p)
        if not self.test.random or self.test.familywise or count / (self.trials + 1) < ALPHA:
            return ""
        return (
            f"With {counted(self.trials, 'trial')}, no adjusted p of {counted(count, 'pair')} can be under {ALPHA}. "
            f"That takes {round(count / ALPHA):,} trials or more; Tukey's test needs no adjustment."
        )

    @property
    def conclusion(self) -> str:
        if np.isnan(self.pairs.p).all():
            return "With one topic the test is undefined."
        if len(self.runs) > 2:
            return f"{self.significant.sum():,} of {len(self.pairs.p):,} pairs differ significantly at {ALPHA}."
        if not self.significant[0]:
            return f"The two runs cannot be told apart at {ALPHA}."
        better, worse = self.runs[:: self.outcomes()[0, 1]]
        return f"{better} is significantly better than {worse} at {ALPHA}."

    def outcomes(self) -> Array:
        """[i, j] is 1 where run i is significantly better than run j, -1 where worse, and otherwise 0."""
        above = np.zeros((len(self.runs), len(self.runs)), np.int8)
        above[self.pairs.first, self.pairs.second] = signs(self.pairs.difference) * self.significant
        return above - above.T

    def columns(self) -> dict[str, Any]:
        pairs, runs, summary = self.pairs, np.array(self.runs, object), self.measured.summary
        return {
            "run_a": runs[pairs.first],
            "run_b": runs[pairs.second],
            "score_a": summary[pairs.first],
            "score_b": summary[pairs.second],
            "difference": summary[pairs.first] - summary[pairs.second],
            "wins": pairs.wins,
            "ties": pairs.ties,
            "losses": pairs.losses,
            "p": pairs.p,
            "p_adjusted": pairs.p_adjusted,
            "significant": self.significant,
        }

    def topic_columns(self) -> dict[str, Any]:
        """Two runs side by side."""
        if len(self.runs) != 2:
            raise InputError("Differences by topic are between two runs", "Name exactly two")
        first, second = self.measured.values
        return {"topic": self.topics, "score_a": first, "score_b": second, "difference": first - second}


def compare_runs(
    runs: Sequence[str], topics: Sequence[str], measured: Measured, test: str, trials: int, seed: int
) -> Comparison:
    if twice := [run for run, count in Counter(runs).items() if count > 1]:
        raise InputError(f"The run {sample(twice)} is named twice", "Compare different runs")
    found = compare_pairs(measured.tested(topics), test, trials, seed)
    return Comparison(list(runs), list(topics), measured, find_test(test), trials, seed, found)
