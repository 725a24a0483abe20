"""What a correction moved: judgments, scores, ranks, runs and settings."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from campaign.analysis.correlation import ranks, signs
from campaign.errors import StateError, counted
from campaign.formats.qrels import Qrels
from campaign.measures.positions import look_up
from campaign.services.results.views import Results

Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class Changes:
    """Each table has `before` and `after`, with None for what was not there. It covers runs visible in both."""

    old: int
    judgments: Columns
    scores: Columns
    ranks: Columns
    runs: Columns
    settings: Columns

    def tables(self) -> dict[str, Columns]:
        return {name: table for name, table in vars(self).items() if isinstance(table, dict)}

    def __str__(self) -> str:
        nouns = {
            "judgments": "judgment",
            "scores": "score",
            "ranks": "rank",
            "runs": "run detail",
            "settings": "setting",
        }
        moved = [counted(len(table["after"]), nouns[name]) for name, table in self.tables().items() if table["after"]]
        return f"Changed since release {self.old}: {', '.join(moved) or 'nothing'}."


def previous_release(results: Results) -> int | None:
    """The last release before these results that the viewer may see."""
    before = [each.number for each in results.releases if not results.release or each.number < results.release.number]
    return max(before, default=None)


def changes(new: Results, since: int | None = None) -> Changes:
    number = previous_release(new) if since is None else since
    if number is None:
        raise StateError("There is no earlier release to compare with")
    old = new.at(number)
    both_complete = old.complete and new.complete
    visible = [
        {run.tag: row for row, run in enumerate(each.runs) if both_complete or run.team_id == new.viewer.team_id}
        for each in (old, new)
    ]
    return Changes(
        number,
        _judgments(old.qrels, new.qrels),
        _scores(old, new, *visible),
        _moved(("run",), *(_ranks(each) if both_complete else {} for each in (old, new))),
        _moved(("run", "detail"), *_run_details(old, new, *visible)),
        _moved(("setting",), _settings(old, new), _settings(new, old)),
    )


def _columns(names: tuple[str, ...], rows: list[tuple[Any, ...]]) -> Columns:
    return {name: [row[place] for row in rows] for place, name in enumerate((*names, "before", "after"))}


def _moved(names: tuple[str, ...], old: dict[Any, Any], new: dict[Any, Any]) -> Columns:
    return _columns(names, [(*key, old.get(key), new.get(key)) for key in new | old if old.get(key) != new.get(key)])


def _judgments(old: Qrels, new: Qrels) -> Columns:
    new_rows, old_rows = look_up(new, old)
    same = new.grades[new_rows] == old.grades[old_rows]
    differing = []
    for qrels, rows in ((old, old_rows), (new, new_rows)):
        others = qrels.select(np.delete(np.arange(len(qrels)), rows[same]))
        differing.append({(topic, document): grade for topic, document, grade in others.rows()})
    return _moved(("topic", "document"), *differing)


def _scores(old: Results, new: Results, old_rows: dict[str, int], new_rows: dict[str, int]) -> Columns:
    names = [name for name in new.facts.measures if name in old.facts.measures]
    summaries = {name: (old.measured(name).numbers(), new.measured(name).numbers()) for name in names}
    rows = [
        (tag, name, before[old_rows[tag]], after[row])
        for tag, row in new_rows.items()
        if tag in old_rows
        for name, (before, after) in summaries.items()
    ]
    return _columns(("run", "measure"), [row for row in rows if signs(row[3] - row[2])])


def _ranks(results: Results) -> dict[tuple[str], int]:
    official = [row for row, run in enumerate(results.runs) if run.official]
    places = sorted(zip(ranks(results.measured().merit[official]).tolist(), official, strict=True))
    return {(results.runs[row].tag,): place for place, row in places}


def _run_details(old: Results, new: Results, *visible: dict[str, int]) -> list[dict[tuple[str, str], Any]]:
    found = []
    for results, rows in zip((old, new), visible, strict=True):
        details: dict[tuple[str, str], Any] = {}
        for tag, row in rows.items():
            run = results.runs[row]
            if all(tag in each for each in visible):
                names = ("team", "sha256", "official", "pooled", "insider", "public")
                details |= {(tag, name): getattr(run, name) for name in names}
                details |= {(tag, f"answer {key}"): answer for key, answer in run.answers.items()}
            else:
                details[tag, "in the release"] = True
        found.append(details)
    return found


def _settings(results: Results, other: Results) -> dict[tuple[str], Any]:
    facts = asdict(results.facts)
    topics = facts.pop("topics")
    facts["grades"] = [f"{grade['value']} {grade['label']}" for grade in facts["grades"]]
    facts["questions"] = [" ".join([each["label"], *each["choices"]]) for each in facts["questions"]]
    facts["topics scored"] = len(topics)
    wording = {
        f"topic {topic} {name}": text
        for topic, fields in topics.items()
        if topic in other.facts.topics
        for name, text in fields.items()
    }
    return {(name,): value for name, value in (facts | wording).items()}
