"""Significance tests between a track's runs."""

from collections.abc import Sequence

from campaign.analysis.comparison import Comparison, compare_runs
from campaign.services.results.views import Results


def compare(
    results: Results,
    tags: Sequence[str] = (),
    measure: str | None = None,
    test: str = "t",
    trials: int | None = None,
    seed: int | None = None,
) -> Comparison:
    """Every pair of the named runs, in the order given; or else of all visible runs, the best first."""
    measured, facts = results.measured(measure), results.facts
    rows = [results.row_of(tag) for tag in tags] or measured.best_first()
    return compare_runs(
        [results.runs[row].tag for row in rows],
        results.topics,
        measured.of_runs(rows),
        test,
        facts.trials if trials is None else trials,
        facts.seed if seed is None else seed,
    )
