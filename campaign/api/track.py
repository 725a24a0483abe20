"""`Track`: the steps of a campaign, through the same services as the commands."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from campaign.api.agreement import report_frame
from campaign.api.frames import frame_of
from campaign.api.inputs import Data, as_qrels, as_runs
from campaign.api.results import TrackResults
from campaign.errors import InputError, Problem
from campaign.formats import topics as topic_files
from campaign.formats.runs import write_run
from campaign.formats.streams import Upload
from campaign.formats.teams import read_teams
from campaign.services import (
    adjudication,
    agreement,
    assignments,
    evaluation,
    grades,
    imports,
    pool_plans,
    pools,
    runs,
    status,
    submissions,
    topics,
    tracks,
)

Place = str | os.PathLike[str]

_RUN_COLUMNS = ("tag", "team", "version", "official", "pooled", "late", "topics", "lines", "submitted_at", "sha256")


class Track(TrackResults):
    """One track of a `Campaign`. A refusal raises `CampaignError` and changes nothing."""

    def __repr__(self) -> str:
        return f"<Track {self.name}>"

    def status(self) -> dict[str, Any]:
        """The phase, some counts and the next step."""
        found = status.status(self._ctx, self.name)
        return found.facts() | {"next_step": found.next_step.advice}

    def settings(self) -> dict[str, Any]:
        return tracks.settings(self._ctx, self.name)

    def edit(self, **settings: Any) -> None:
        tracks.edit(self._ctx, self.name, **settings)

    def open(self) -> None:
        tracks.open_track(self._ctx, self.name)

    def close(self) -> None:
        """Take no more runs."""
        tracks.close_track(self._ctx, self.name)

    def load_topics(self, path: Place, encoding: str | None = None) -> None:
        """Add a file's new topics, and reword the known ones."""
        topics.load(self._ctx, self.name, topic_files.read_topics(path, encoding), file=os.fspath(path))

    def topics(self) -> pd.DataFrame:
        listed = topics.list_topics(self._ctx, self.name)
        return pd.DataFrame(topic_files.topic_columns([topic_files.Topic(each.id, each.fields) for each in listed]))

    def check(self, *given: Data, tag: str | None = None) -> pd.DataFrame:
        """A row for each problem and warning of some runs, given as for `submit`; none if all is well."""
        reports = submissions.check(self._ctx, self.name, _submissions(given, None, tag, {}))
        rows = [(*each, True) for report in reports for each in report.problems]
        rows += [(*each, False) for report in reports for each in report.warnings]
        return pd.DataFrame(rows, columns=[*Problem._fields, "refuses"])

    def submit(
        self,
        *given: Data,
        team: str | None = None,
        teams: Place | Mapping[str, str] | None = None,
        tag: str | None = None,
        answers: Mapping[str, Any] | None = None,
        replace: bool = False,
        late: bool = False,
        official: bool | None = None,
    ) -> pd.DataFrame:
        """Store runs, all or none, and return their receipts. Each is a path, a DataFrame or a dict.

        Give their `team`, or `teams`: each tag's team, as a dict or a file.
        """
        if (team is None) == (teams is None):
            raise InputError("A run belongs to one team", "Give either team or teams")
        listed = teams if teams is None or isinstance(teams, Mapping) else read_teams(teams)
        how = submissions.Terms(replace, late, official, listed)
        done = submissions.submit(self._ctx, self.name, _submissions(given, team, tag, answers or {}), how)
        return frame_of(done.receipts, *_RUN_COLUMNS, "warnings")

    def runs(self) -> pd.DataFrame:
        return frame_of(runs.list_runs(self._ctx, self.name), *_RUN_COLUMNS, "answers")

    def plan_pool(self, depth: int | None = None, **options: Any) -> pd.DataFrame:
        """What pools would cost, by depth and runs per team. The options are those of `pool plan`."""
        return pd.DataFrame(pool_plans.plan(self._ctx, self.name, depth, **options).costs)

    def build_pool(self, depth: int | None = None, **options: Any) -> pools.Built:
        """Add to the pool. The options are those of `pool build`."""
        return pools.build(self._ctx, self.name, depth, **options)

    def pool(self) -> pd.DataFrame:
        pooled = pools.export(self._ctx, self.name)
        pairs = [(topic, document) for topic, documents in pooled.items() for document in documents]
        return pd.DataFrame(pairs, columns=["topic", "document"])

    def assign(self, *assessors: str, **options: Any) -> assignments.Assigned:
        """Share the pool among assessors. The options are those of `assign`, such as `overlap=0.2`."""
        return assignments.assign(self._ctx, self.name, assessors, **options)

    def import_judgments(self, qrels: Data, assessor: str, **options: Any) -> imports.Imported:
        """Take in a path, a DataFrame or a dict. The options are those of `judgments import`, such as `model=True`."""
        source = qrels if isinstance(qrels, str | os.PathLike) else as_qrels(qrels)
        return imports.import_judgments(self._ctx, self.name, source, assessor, **options)

    def agreement(self, *assessors: str, relevant_from: int | None = None, by: str = "pair") -> pd.DataFrame:
        """As the function `agreement`, for these assessors or all."""
        return report_frame(agreement.report(self._ctx, self.name, assessors, relevant_from), by)

    def adjudicate(self, topic: str, document: str, grade: int | None, note: str = "") -> None:
        """Rule on a pair's official grade; None withdraws the ruling."""
        adjudication.adjudicate(self._ctx, self.name, str(topic), str(document), grade, note)

    def qrels(self, assessor: str | None = None) -> pd.DataFrame:
        """The official grades as they stand, or one assessor's."""
        return pd.DataFrame(
            grades.export(self._ctx, self.name, assessor).rows(), columns=["topic", "document", "grade"]
        )

    def evaluate(
        self, measures: str | Iterable[Any] = (), per_topic: bool = False, *, runs: str | Sequence[str] = ()
    ) -> pd.DataFrame:
        """As the function `evaluate`, on the current official grades; by default all runs and the official measures."""
        names = [measures] if isinstance(measures, str) else [str(measure) for measure in measures]
        return evaluation.evaluate(self._ctx, self.name, names, [runs] if isinstance(runs, str) else runs).frame(
            per_topic
        )


def _submissions(
    given: Iterable[Data], team: str | None, tag: str | None, answers: Mapping[str, Any]
) -> list[submissions.Submission]:
    sources: list[Place | Upload] = []
    for data in given:
        if isinstance(data, str | os.PathLike):
            sources.append(data)
            continue
        for run in as_runs(data):  # a run in memory is stored as the file that it would make
            run.tag, file = tag or run.tag, io.BytesIO()
            write_run(run, file)
            sources.append(Upload(f"{run.tag}.run", file.getvalue()))
    return [submissions.Submission(source, team, tag, answers) for source in sources]
