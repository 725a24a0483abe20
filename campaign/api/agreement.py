"""Measure agreement between assessors from Python, with no database."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from campaign.analysis.agreement import Report
from campaign.analysis.agreement_sets import compare_sets
from campaign.api.inputs import Data, as_qrels, distinct_tags
from campaign.errors import InputError
from campaign.reports import agreement as tables

Judgments = Data | Iterable[Data] | Mapping[str, Data]

_ASSESSOR_COLUMNS = ("assessor", "annotator", "judge", "rater")


def agreement(*judgments: Judgments, relevant_from: int = 1, by: str = "pair") -> pd.DataFrame:
    """Compare assessors' grades, and return a row for each pair of assessors or each topic, then `overall`.

    The columns are `items`, each statistic with the ends of its 95% interval (`kappa`, `kappa_from`, `kappa_to`, ...),
    `low` for a kappa under 2/3, and the `confusion` matrix over the grades in `attrs["grades"]`. NaN is undefined.

    Args:
        judgments: Each assessor's qrels (a path, a DataFrame or `{topic: {document: grade}}`), one after another,
            in a list or as `{name: qrels}`; or one DataFrame with an `assessor` column.
        relevant_from: The grade from which a document is relevant.
        by: `pair` or `topic`.

    Raises:
        InputError: The input cannot be read, or no two assessors have graded the same topic and document.

    Example:
        >>> agreement({"1": {"a": 1, "b": 0}}, {"1": {"a": 1, "b": 0}})[["pair", "items", "kappa"]]
                               pair  items  kappa
        0  assessor-1 vs assessor-2      2    1.0
        1                   overall      2    1.0
    """
    named = _named(judgments[0] if len(judgments) == 1 else judgments)
    if len(named) < 2:
        raise InputError("Agreement needs at least two assessors", "Give each one's qrels")
    report = compare_sets({name: as_qrels(data, name) for name, data in named.items()}, relevant_from)
    if not report.pairs:
        raise InputError("No two assessors have graded the same pair", "Give them the same topic and document ids")
    return report_frame(report, by)


def report_frame(report: Report, by: str = "pair") -> pd.DataFrame:
    if by not in ("pair", "topic"):
        raise InputError(f"Agreement cannot be shown by {by!r}", "Choose pair or topic")
    columns = tables.summary(report, by) | {"confusion": [row.confusion for row in tables.rows_of(report, by)]}
    frame = pd.DataFrame(columns).astype(dict.fromkeys(columns.keys() - {by, "items", "low", "confusion"}, float))
    frame.attrs.update(grades=report.grades, relevant_from=report.relevant_from)
    return frame


def _named(given: Any) -> dict[str, Any]:
    if isinstance(given, pd.DataFrame):
        column = next((each for each in given.columns if str(each).lower() in _ASSESSOR_COLUMNS), None)
        if column is None or given[column].isna().any():
            raise InputError("The DataFrame does not say whose each grade is", "Give it a full `assessor` column")
        return {str(name): rows.drop(columns=column) for name, rows in given.groupby(column, sort=False)}
    if isinstance(given, Mapping):
        return {str(name): data for name, data in given.items()}
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    paths = [os.fspath(each) if isinstance(each, str | os.PathLike) else "" for each in listed]
    sources = [path or f"assessor-{number}" for number, path in enumerate(paths, 1)]
    return dict(
        zip(distinct_tags([Path(source.removesuffix(".gz")).stem for source in sources], sources), listed, strict=True)
    )
