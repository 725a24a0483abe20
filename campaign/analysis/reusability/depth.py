"""Is the pool deep enough?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from campaign.analysis.reusability.verdict import Verdict, unanswered
from campaign.errors import sample
from campaign.formats.qrels import Qrels
from campaign.formats.texts import Array


@dataclass(frozen=True)
class PoolDepth:
    """`new_judged` and `new_relevant` have an entry per depth from 1; `judged` and `relevant` one per topic."""

    new_judged: Array
    new_relevant: Array
    topics: list[str]
    judged: Array
    relevant: Array

    @property
    def flagged(self) -> Array:
        """Where over a third of the judged documents are relevant, many more are probably unjudged."""
        return 3 * self.relevant > self.judged

    @property
    def verdict(self) -> Verdict:
        depth = len(self.new_relevant)
        if not depth:
            return unanswered("No judged document was pooled.")
        if not self.relevant.any():
            return unanswered("No document was judged relevant.")
        tail = -(-depth // 10)
        last = f"Depth {depth:,}" if tail == 1 else f"Depths {depth - tail + 1:,} to {depth:,}"
        late, total = self.new_relevant[-tail:].sum(), self.new_relevant.sum()
        found = f"{last} brought {late:,} of the pool's {total:,} relevant documents."
        flagged = [topic for topic, flag in zip(self.topics, self.flagged, strict=True) if flag]
        if not flagged:
            return Verdict(True, "Yes", f"On no topic are over a third of the judged documents relevant. {found}")
        reason = (
            f"Over a third of the judged documents are relevant on {len(flagged):,} of {len(self.topics):,} topics "
            f"({sample(flagged)}), so more probably lie unjudged there. {found}"
        )
        return Verdict(False, "Not for every topic" if len(flagged) < len(self.topics) else "No", reason)

    def columns(self) -> dict[str, Any]:
        depths = np.arange(1, len(self.new_judged) + 1)
        return {"depth": depths, "new_judged": self.new_judged, "new_relevant": self.new_relevant}

    def topic_columns(self) -> dict[str, Any]:
        share = self.relevant / np.where(self.judged > 0, self.judged, np.nan)
        counts = {"topic": self.topics, "judged": self.judged, "relevant": self.relevant}
        return counts | {"share_relevant": share, "flagged": self.flagged}


def by_depth(qrels: Qrels, level: int, pooled_at: Array) -> PoolDepth:
    """`pooled_at` is the best rank at which each judgment was pooled, or 0."""
    size = int(pooled_at.max(initial=0)) + 1
    new = (np.bincount(pooled_at[qrels.grades >= lowest], minlength=size)[1:] for lowest in (0, level))
    return PoolDepth(next(new), next(new), qrels.topics, count_by_topic(qrels, 0), count_by_topic(qrels, level))


def count_by_topic(qrels: Qrels, lowest_grade: int) -> Array:
    return np.bincount(qrels.topic_codes[qrels.grades >= lowest_grade], minlength=len(qrels.topics))
