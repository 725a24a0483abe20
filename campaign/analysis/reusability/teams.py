"""Is a team that was not pooled penalised? (Zobel 1998)"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from campaign.analysis.correlation import kendall_tau, signs
from campaign.analysis.measured import Measured, Scorer
from campaign.analysis.reusability.verdict import Verdict, unanswered
from campaign.errors import counted, sample
from campaign.formats.texts import Array, offsets_of
from campaign.measures.hits import Hits
from campaign.measures.positions import Positions, ranges

NOBODY, SEVERAL = -1, -2
# A run is penalised if it loses more than this share of its score, and more than a trifle.
TOLERATED_SHARE, TRIFLE = 0.05, 0.005


@dataclass(frozen=True)
class WithoutTeam:
    """An entry per run. `unique_relevant` counts the relevant documents that only its team put in the pool."""

    measure: str
    runs: list[str]
    teams: list[str]
    score: Array
    without: Array
    loss: Array
    places_lost: list[int | None]
    unique_relevant: Array
    tau: float

    @property
    def share_lost(self) -> Array:
        """Undefined where a score of 0 moves, as it can where lower is better."""
        from_zero = np.where(signs(self.loss) == 0, 0, np.nan)
        return np.divide(self.loss, np.abs(self.score), out=from_zero, where=self.score != 0)

    @property
    def penalised(self) -> Array:
        return self.loss > np.maximum(TOLERATED_SHARE * np.abs(self.score), TRIFLE)

    @property
    def verdict(self) -> Verdict:
        if len(set(self.teams)) < 2:
            return unanswered("All runs are from one team.")
        worst = int(self.loss.argmax())
        if signs(self.loss[worst]) <= 0:
            return Verdict(True, "No", f"No run's {self.measure} is worse without its team's own part of the pool.")
        most = max(filter(None, self.places_lost), default=0)
        share = f"{self.share_lost[worst]:.1%}" if self.score[worst] else "from 0"
        reason = (
            f"Without its team's own part of the pool, a run's {self.measure} is worse by {self.loss.mean():.4f} on "
            f"average and by {self.loss[worst]:.4f} at most ({self.runs[worst]}, {share}). "
            f"The furthest fall is {counted(max(most, 0), 'place')}."
        )
        if not np.isnan(self.tau):
            reason += f" Kendall's tau with the official order is {self.tau:.3f}."
        hurt = [run for run, penalised in zip(self.runs, self.penalised, strict=True) if penalised]
        if not hurt:
            return Verdict(True, "Not materially", reason)
        limit = f"Over {TOLERATED_SHARE:.0%} is lost by {counted(len(hurt), 'run')}: {sample(hurt)}."
        return Verdict(False, "Yes", f"{reason} {limit}")

    def columns(self) -> dict[str, Any]:
        return {
            "run": self.runs,
            "team": self.teams,
            "score": self.score,
            "score_without_team": self.without,
            "share_lost": self.share_lost,
            "places_lost": self.places_lost,
            "unique_relevant": self.unique_relevant,
        }


def contributions(positions: Positions, teams: Array, depths: Array) -> tuple[Array, Array]:
    """For each judgment, the one team that pooled it (else NOBODY or SEVERAL), and the best rank it was pooled at.

    `teams` numbers each run's team from 0. `depths[run, topic]` is how deep it was pooled, or 0.
    """
    hits = Hits(offsets_of(positions.lengths), positions.places)
    counts = hits.within(depths[positions.runs, positions.topics])
    pooled = ranges(hits.offsets[:-1], counts)
    judgments, team = positions.judgments[pooled], np.repeat(teams[positions.runs], counts)
    ranks = positions.places[pooled] - np.repeat(hits.starts[:-1] - 1, counts)
    sole = np.full(len(positions.qrels), NOBODY, np.int32)
    sole[judgments] = team
    sole[judgments[sole[judgments] != team]] = SEVERAL
    first = np.full(len(sole), np.iinfo(np.int64).max)
    np.minimum.at(first, judgments, ranks)
    return sole, np.where(sole == NOBODY, 0, first)


def leave_teams_out(
    scorer: Scorer, full: Measured, names: Sequence[str], teams: Array, sole_team: Array, official: Array
) -> WithoutTeam:
    """Score each team's runs again without the judgments that only it brought. `names` and `teams` are per run."""
    without, unique = full.summary.astype(float), np.zeros(len(teams), np.int64)
    relevant = scorer.positions.qrels.grades >= scorer.options.level
    for team in np.unique(teams):
        own, runs = sole_team == team, np.flatnonzero(teams == team)
        if own.any():
            without[runs] = scorer.of_runs(runs).measure(full.name, keep=~own).summary
            unique[runs] = np.count_nonzero(own & relevant)
    before, after = full.merit, without * full.direction
    # Each run falls alone, past the other teams' official scores.
    rivals = official & (teams != teams[:, None])
    ahead = [(rivals & (signs(before - merit[:, None]) > 0)).sum(axis=1) for merit in (before, after)]
    places = [int(fall) if counts else None for fall, counts in zip(ahead[1] - ahead[0], official, strict=True)]
    tau = kendall_tau(before[official], after[official])
    tags = scorer.positions.tags
    return WithoutTeam(full.name, tags, list(names), full.summary, without, before - after, places, unique, tau)
