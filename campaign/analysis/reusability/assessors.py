"""Does the order survive other assessors? (Voorhees 2000)"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from campaign.analysis.correlation import kendall_tau, tau_ap
from campaign.analysis.measured import Measured, Scorer
from campaign.analysis.reusability.verdict import SAME_ORDER, Verdict, unanswered
from campaign.errors import counted
from campaign.formats.qrels import Qrels
from campaign.formats.texts import Array
from campaign.measures.positions import look_up

DRAWS = 1000
# With many runs there are fewer draws, so that about this many pairs of runs are looked at.
_PAIRS_IN_ALL, _FEWEST_DRAWS = 4_000_000, 50


class Opinions(NamedTuple):
    """Grades without their givers' names: an entry per grade given to a pair of the official qrels.

    `voice` numbers the assessors of the pair's topic from 0, and `judgment` is the pair's row in the qrels.
    """

    voice: Array
    judgment: Array
    grade: Array


@dataclass(frozen=True)
class OtherAssessors:
    """`tau` and `tau_ap` have an entry per draw, and none if no topic has a second assessor."""

    measure: str
    tau: Array
    tau_ap: Array
    topics: int
    share_judged_twice: float

    @property
    def verdict(self) -> Verdict:
        if not self.topics:
            return unanswered("No topic has grades from two assessors.")
        if not len(self.tau):
            return unanswered(f"{self.measure} puts the official runs in no order.")
        mean = self.tau.mean()
        reason = (
            f"Over {len(self.tau):,} draws of an assessor for each topic, Kendall's tau with the official order is "
            f"{mean:.3f} on average and {self.tau.min():.3f} at worst; tau_AP is {self.tau_ap.mean():.3f}. "
            f"{self.share_judged_twice:.1%} of the judgments, on {counted(self.topics, 'topic')}, have a second "
            "grade; the others keep their official one."
        )
        return Verdict(bool(mean >= SAME_ORDER), "Yes" if mean >= SAME_ORDER else "No", reason)

    def columns(self) -> dict[str, Any]:
        rows = {"tau": self.tau, "tau_ap": self.tau_ap} if len(self.tau) else {}
        figures: dict[str, Any] = {"mean": np.mean, "worst": np.min, "best": np.max}
        columns = {name: [float(figure(draws)) for draws in rows.values()] for name, figure in figures.items()}
        return {"correlation": list(rows), **columns, "draws": [len(self.tau)] * len(rows)}


def opinions_on(qrels: Qrels, assessors: Sequence[Qrels]) -> Opinions:
    """The grades of topics that have several assessors."""
    voices = np.zeros(len(qrels.topics), np.int64)
    parts = [[np.zeros(0, np.int64)] * 3]
    for graded in assessors:
        rows, judgments = look_up(graded, qrels)
        topics = qrels.topic_codes[judgments]
        parts.append([voices[topics], judgments, graded.grades[rows]])
        voices[np.unique(topics)] += 1
    voice, judgment, grade = np.concatenate(parts, axis=1)
    several = voices[qrels.topic_codes[judgment]] > 1
    return Opinions(voice[several], judgment[several], grade[several])


def draw_assessors(
    scorer: Scorer, full: Measured, runs: Array, opinions: Opinions, random: np.random.Generator
) -> OtherAssessors:
    """`runs` are the rows to put in order. A pair that the drawn assessor did not grade keeps its official grade."""
    qrels = scorer.positions.qrels
    voices = np.ones(len(qrels.topics), np.int64)
    np.maximum.at(voices, qrels.topic_codes[opinions.judgment], opinions.voice + 1)
    twice = np.count_nonzero(np.bincount(opinions.judgment) > 1) / len(qrels)
    if voices.max() == 1:
        return OtherAssessors(full.name, np.zeros(0), np.zeros(0), 0, 0.0)
    # A topic's score depends on its own grades alone, so one pass per voice serves every draw.
    layers = []
    for voice in range(voices.max()):
        grades, said = qrels.grades.copy(), opinions.voice == voice
        grades[opinions.judgment[said]] = opinions.grade[said]
        same = np.array_equal(grades, qrels.grades)
        layers.append((full if same else scorer.measure(full.name, grades=grades)).terms[runs].T * full.direction)
    by_voice, topics, merit = np.stack(layers), np.arange(len(voices)), full.merit[runs]
    draws = min(DRAWS, max(_PAIRS_IN_ALL // len(merit) ** 2, _FEWEST_DRAWS))
    orders = (by_voice[random.integers(voices), topics].mean(axis=0) for _ in range(draws))
    found = np.array([(kendall_tau(merit, order), tau_ap(merit, order)) for order in orders])
    tau, top_weighted = found[~np.isnan(found).any(axis=1)].T
    return OtherAssessors(full.name, tau, top_weighted, int(np.count_nonzero(voices > 1)), twice)
