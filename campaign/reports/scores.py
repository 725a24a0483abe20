"""Scores as a table for people to read."""

from typing import Any

import numpy as np

from campaign.measures.scoring import Scores


def by_run(scores: Scores) -> dict[str, Any]:
    """A row per run and a column per measure, the highest on the first measure first."""
    order = np.argsort(-next(iter(scores.summary.values())), kind="stable")
    summary = {name: values[order] for name, values in scores.summary.items()}
    return {"run": [scores.runs[index] for index in order], **summary}
