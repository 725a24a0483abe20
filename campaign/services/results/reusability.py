"""The reusability report of a track: five questions, each with its test and a plain answer."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from campaign.analysis.measured import Measured
from campaign.analysis.reusability import assessors, depth, judgments, teams, topics
from campaign.analysis.reusability.verdict import Verdict
from campaign.analysis.significance import generator
from campaign.formats.parallel import parallel_map
from campaign.formats.texts import Array
from campaign.services.results.snapshots import Snapshot
from campaign.services.results.views import Results

# By the name of the report's attribute that answers it.
QUESTIONS = {
    "teams": "Is a team that was not pooled penalised?",
    "assessors": "Does the order of the runs survive other assessors?",
    "judgments": "Does the order survive fewer judgments?",
    "topics": "Are there enough topics?",
    "depth": "Is the pool deep enough?",
}


@dataclass(frozen=True)
class Report:
    """Each test is made when it is first asked for. Those about the order look at the official runs alone."""

    _snapshot: Snapshot
    measure: str
    seed: int

    @cached_property
    def teams(self) -> teams.WithoutTeam:
        snapshot = self._snapshot
        names, numbers = [run.team for run in snapshot.runs], np.array([run.team_id for run in snapshot.runs])
        return teams.leave_teams_out(
            snapshot.scorer, self._measured, names, numbers, snapshot.evidence.sole_team, snapshot.official
        )

    @cached_property
    def assessors(self) -> assessors.OtherAssessors:
        opinions = self._snapshot.evidence.opinions
        return assessors.draw_assessors(
            self._snapshot.scorer, self._measured, self._official, opinions, generator(self.seed)
        )

    @cached_property
    def judgments(self) -> judgments.FewerJudgments:
        return self._snapshot.thinned(self.seed)

    @cached_property
    def topics(self) -> topics.SwapRates:
        return topics.swap_rates(self._measured.of_runs(self._official), generator(self.seed))

    @cached_property
    def depth(self) -> depth.PoolDepth:
        snapshot = self._snapshot
        return depth.by_depth(snapshot.qrels, snapshot.facts.relevant_from, snapshot.evidence.pooled_at)

    @property
    def caveat(self) -> str:
        facts = self._snapshot.facts
        supposed = (
            f"No pool was built here, so the tests suppose one of every official run to depth {facts.pool_depth:,}."
        )
        return "" if facts.has_pool else supposed

    def verdicts(self) -> dict[str, Verdict]:
        """The tests run side by side, the slowest first, once the runs are loaded."""
        _ = self._snapshot.scorer
        order = sorted(QUESTIONS, key=lambda test: test != "judgments")
        parallel_map(lambda test: getattr(self, test), order)
        return {test: getattr(self, test).verdict for test in QUESTIONS}

    def tables(self) -> dict[str, dict[str, Any]]:
        verdicts = self.verdicts().values()
        answers = dict(zip(Verdict._fields, map(list, zip(*verdicts, strict=True)), strict=True))
        return {
            "verdicts": {"test": list(QUESTIONS), "question": list(QUESTIONS.values()), **answers},
            "runs": self.teams.columns(),
            "assessors": self.assessors.columns(),
            "judgments": self.judgments.columns(),
            "swaps": self.topics.columns(),
            "depths": self.depth.columns(),
            "topics": self.depth.topic_columns(),
        }

    @cached_property
    def _measured(self) -> Measured:
        return self._snapshot.measured(self.measure)

    @property
    def _official(self) -> Array:
        return np.flatnonzero(self._snapshot.official)


def report(results: Results, measure: str | None = None, seed: int | None = None) -> Report:
    snapshot = results.everything()
    return _shared(snapshot, results.measured(measure).name, results.facts.seed if seed is None else seed)


# A page, its plots and its tables are separate requests for one report.
_shared = lru_cache(maxsize=4)(Report)
