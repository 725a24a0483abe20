"""A track's results as DataFrames, and publishing them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from campaign.api.comparison import comparison_frame
from campaign.reports.plots.style import Plot
from campaign.reports.results import downloads, exhibits, publishing
from campaign.reports.results.exhibits import Selection
from campaign.reports.tables import Columns, columns_of
from campaign.services.context import Context
from campaign.services.results import changes, comparison, details, readiness, releases, reusability, views

Place = str | os.PathLike[str]


class Results:
    """A track's current grades, or one release, as they stood when this was made."""

    def __init__(self, results: views.Results) -> None:
        self._results = results

    def __repr__(self) -> str:
        return (
            f"<Results of {self._results.facts.track}, {f'release {self.number}' if self.number else 'current grades'}>"
        )

    @property
    def number(self) -> int | None:
        """The release's number; None for the current grades."""
        return self._results.release.number if self._results.release else None

    def leaderboard(self, measure: str | None = None, where: Mapping[str, str] | None = None) -> pd.DataFrame:
        """A row per run: rank, scores, interval, groups, marks and answers. `where` is like `{"kind": "manual"}`."""
        return self.table("runs", measure=measure, where=where or {})

    def scores(self, per_topic: bool = False) -> pd.DataFrame:
        """The official measures, in the shape that `evaluate` gives."""
        return _frame(details.all_scores(self._results, per_topic=per_topic))

    def run(self, tag: str, measure: str | None = None, *, per_topic: bool = False) -> pd.DataFrame:
        """A run's measures, 11-point curve and precisions; or its score on each topic beside the median."""
        return self.table("run-topics" if per_topic else "run", tag, measure=measure)

    def topics(self, measure: str | None = None) -> pd.DataFrame:
        """Each topic's best, median and worst score."""
        return self.table("topics", measure=measure)

    def ranking(self, tag: str, topic: str | int) -> pd.DataFrame:
        """A run's documents for a topic, with grade, precision and recall at each rank."""
        return self.table("ranking", tag, topic=str(topic))

    def compare(
        self,
        *tags: str,
        measure: str | None = None,
        test: str = "t",
        per_topic: bool = False,
        trials: int | None = None,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """Every pair of the named runs, or of all runs, in the shape that `campaign.compare` gives."""
        return comparison_frame(comparison.compare(self._results, tags, measure, test, trials, seed), per_topic)

    def reusability(self, measure: str | None = None, seed: int | None = None) -> dict[str, pd.DataFrame]:
        """The tables verdicts, runs, assessors, judgments, swaps, depths and topics."""
        return _frames(reusability.report(self._results, measure, seed).tables())

    def changes(self, since: int | None = None) -> dict[str, pd.DataFrame]:
        """What moved since an earlier release, by default the last: judgments, scores, ranks, runs and settings."""
        return _frames(changes.changes(self._results, since).tables())

    def qrels(self) -> pd.DataFrame:
        return pd.DataFrame(self._results.qrels.rows(), columns=["topic", "document", "grade"])

    def table(self, name: str, *tags: str, **about: Any) -> pd.DataFrame:
        """Any table by name. `about` may give measure, topic, test, trials, seed, top, where and since."""
        return _frame(exhibits.table(self._results, name, Selection(runs=tags, **about)))

    def plot(self, name: str, *tags: str, **about: Any) -> Plot:
        """Any plot by name, as for `table`. A notebook shows it, and `.save("figure.pdf")` writes it."""
        return exhibits.plot(self._results, name, Selection(runs=tags, **about))

    def write_site(self, folder: Place) -> None:
        publishing.write_site(self._results, Path(folder))

    def write_team_zip(self, team: str, path: Place) -> None:
        Path(path).write_bytes(downloads.team_zip(self._results, team))


class TrackResults:
    """The methods of a track that concern its results."""

    def __init__(self, ctx: Context, name: str) -> None:
        self._ctx, self.name = ctx, name

    def results(self, release: int | str = views.CURRENT) -> Results:
        """On the current grades; or a release, by its number or as `latest`."""
        return Results(views.open_results(self._ctx, self.name, release))

    def leaderboard(self, measure: str | None = None, where: Mapping[str, str] | None = None) -> pd.DataFrame:
        """`Results.leaderboard` on the current grades."""
        return self.results().leaderboard(measure, where)

    def compare(self, *tags: str, **options: Any) -> pd.DataFrame:
        """`Results.compare` on the current grades."""
        return self.results().compare(*tags, **options)

    def reusability(self, measure: str | None = None, seed: int | None = None) -> dict[str, pd.DataFrame]:
        """`Results.reusability` on the current grades."""
        return self.results().reusability(measure, seed)

    def readiness(self) -> pd.DataFrame:
        """A row for each thing to look at before a release."""
        return _frame(readiness.check(self._ctx, self.name).columns())

    def releases(self) -> pd.DataFrame:
        return _frame(columns_of(releases.list_releases(self._ctx, self.name), *downloads.RELEASE_FIELDS))

    def publish(
        self,
        to: str | None = None,
        *,
        site: Place | None = None,
        allow_incomplete: bool = False,
        note: str = "",
        seed: int | None = None,
        as_released: bool = False,
    ) -> Results:
        """As `campaign publish`: `to` is `teams` or `public`."""
        request = releases.Request(to, allow_incomplete, note, seed, as_released)
        return Results(publishing.publish(self._ctx, self.name, request, None if site is None else Path(site)).results)


def _frame(columns: Columns) -> pd.DataFrame:
    """Whole numbers stay whole where some are missing, as the rank of an unofficial run is."""
    frame = pd.DataFrame(columns)
    lists = {name: values for name, values in columns.items() if isinstance(values, list)}
    return frame.astype(
        {name: "Int64" for name, values in lists.items() if set(map(type, values)) == {int, type(None)}}
    )


def _frames(tables: Mapping[str, Columns]) -> dict[str, pd.DataFrame]:
    return {name: _frame(columns) for name, columns in tables.items()}
