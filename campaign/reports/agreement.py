"""An agreement report as tables."""

from collections.abc import Sequence
from typing import Any

from campaign.analysis.agreement import Agreement, Report
from campaign.analysis.agreement_statistics import STATISTICS


def rows_of(report: Report, by: str) -> list[Agreement]:
    """The rows by `pair` (then the models' against the people) or by `topic`; the overall row comes last."""
    return [*(report.topics if by == "topic" else report.pairs + report.models), report.overall]


def subject(report: Report, row: Agreement) -> str:
    return "overall" if row is report.overall else row.topic or " vs ".join(row.assessors)


def summary(report: Report, by: str = "pair", statistics: Sequence[str] = tuple(STATISTICS)) -> dict[str, list[Any]]:
    """A row for each pair or topic, with each statistic followed by the two ends of its interval."""
    rows = rows_of(report, by)
    columns: dict[str, list[Any]] = {by: [subject(report, row) for row in rows], "items": [row.items for row in rows]}
    for name in statistics:
        columns[name] = [row.values[name] for row in rows]
        for end, suffix in enumerate(("from", "to")):
            columns[f"{name}_{suffix}"] = [(row.intervals[name] or (None, None))[end] for row in rows]
    return columns | {"low": [row.low for row in rows]}


def details(row: Agreement) -> dict[str, list[Any]]:
    """Every statistic of one row, with its interval."""
    intervals = [row.intervals[name] or (None, None) for name in STATISTICS]
    return {
        "statistic": list(STATISTICS),
        "value": [row.values[name] for name in STATISTICS],
        "95% from": [low for low, _ in intervals],
        "to": [high for _, high in intervals],
        "meaning": [statistic.meaning for statistic in STATISTICS.values()],
    }


def confusion(report: Report, row: Agreement) -> dict[str, list[Any]]:
    """The first assessor's grade by row and the second's by column."""
    counts = {str(grade): [line[at] for line in row.confusion] for at, grade in enumerate(report.grades)}
    return {"first \\ second": report.grades} | counts
