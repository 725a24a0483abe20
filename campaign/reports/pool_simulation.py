"""A pool simulation as tables. Every figure is a mean over the seeds unless its name says otherwise."""

from typing import Any

from campaign.analysis.pool_simulation import STEPS, Simulation
from campaign.reports.tables import columns_of


def summary(simulation: Simulation) -> dict[str, list[Any]]:
    """A row per strategy, the thriftiest first: what it must judge before the runs' order stays as it is."""
    rows = []
    for replay in sorted(simulation.replays, key=lambda each: each.steps_needed.mean()):
        steps = replay.steps_needed
        rows.append(
            {
                "strategy": replay.strategy.name,
                "share_needed": float(steps.mean() / STEPS),
                "least": float(steps.min() / STEPS),
                "most": float(steps.max() / STEPS),
                "judgments": round(simulation.judgments[steps - 1].mean()),
                "found_at_10%": float(replay.found[:, STEPS // 10 - 1].mean() / simulation.relevant),
                "found_at_50%": float(replay.found[:, STEPS // 2 - 1].mean() / simulation.relevant),
            }
        )
    return columns_of(rows, *rows[0])


def curves(simulation: Simulation) -> dict[str, list[Any]]:
    """A row per strategy and step."""
    replays = simulation.replays
    return {
        "strategy": [replay.strategy.name for replay in replays for _ in range(STEPS)],
        "share": [step / STEPS for step in range(1, STEPS + 1)] * len(replays),
        "judgments": simulation.judgments.tolist() * len(replays),
        "relevant_found": [value for replay in replays for value in replay.found.mean(axis=0).tolist()],
        "tau": [value for replay in replays for value in replay.tau.mean(axis=0).tolist()],
    }
