"""Rank, check and look up a run a few topics at a time, so that the work fits the cache and spreads over cores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from campaign.errors import Problem
from campaign.formats.columns import Table, join, select
from campaign.formats.parallel import parallel_map
from campaign.formats.qrels import Qrels
from campaign.formats.runs import DUPLICATE_REMEDY, Run
from campaign.formats.texts import Array
from campaign.measures.options import Options
from campaign.measures.positions import Positions, concatenate, locate
from campaign.measures.ranking import Ranking, group_by, rank

BATCH_ROWS = 1 << 16
# Where topics are scattered, each batch takes a slice of every part, so there must not be too many batches.
_MOST_SCATTERED_BATCHES = 48


class Located(NamedTuple):
    """One run's positions, and by topic its repeated documents, which make the positions meaningless there."""

    name: str
    topics: list[str]
    positions: Positions
    duplicates: dict[str, list[Problem]]


def locate_table(table: Table, qrels: Qrels, options: Options, scored_only: bool = False) -> Located:
    """With `scored_only`, a repeat counts only within the depth of a judged topic, as in trec_eval."""
    parts, bounds = _grouped(table)
    cuts = np.array([np.searchsorted(part["topic"], bounds) for part in parts])

    def batch(number: int) -> tuple[Positions, dict[str, list[Problem]]]:
        pieces = [
            {name: column[cuts[each, number] : cuts[each, number + 1]] for name, column in parts[each].items()}
            for each in np.flatnonzero(cuts[:, number] < cuts[:, number + 1]).tolist()
        ]
        columns = join(pieces)
        columns["topic"] = columns["topic"] - bounds[number]
        run = Run.of_columns(table._replace(topics=table.topics[bounds[number] : bounds[number + 1]]), columns)
        return check_and_locate(run)

    def check_and_locate(run: Run) -> tuple[Positions, dict[str, list[Problem]]]:
        ranking = rank(run, options.version, for_preferences=qrels.kind == "prefs")
        later, first = run.repeats()
        if len(later) and scored_only:
            run = run.select(_scored_rows(ranking, qrels, options.depth))
            later, first = run.repeats()
        duplicates: dict[str, list[Problem]] = {}
        for row, problem in zip(later, run.repeat_problems(later, first, DUPLICATE_REMEDY), strict=False):
            duplicates.setdefault(run.topics[run.topic_codes[row]], []).append(problem)
        return locate([ranking], qrels), duplicates

    if len(bounds) > 2:
        results = parallel_map(batch, range(len(bounds) - 1))
    else:
        results = [check_and_locate(Run.of_columns(table, join(parts)))]
    positions = concatenate([each for each, _ in results], qrels, [table.last_tag])
    duplicates = {topic: problems for _, found in results for topic, problems in found.items()}
    return Located(table.name, table.topics, positions, duplicates)


def together(located: Sequence[Located], qrels: Qrels) -> Positions:
    """The positions of several runs as one."""
    pieces = [each.positions._replace(runs=each.positions.runs + number) for number, each in enumerate(located)]
    return concatenate(pieces, qrels, [each.positions.tags[0] for each in located])


def _grouped(table: Table) -> tuple[list[dict[str, Any]], Array]:
    """The parts, each in the order of its topic codes, and the codes at which batches begin and end."""
    rows = sum(len(part["topic"]) for part in table.parts)
    if rows <= 2 * BATCH_ROWS:
        return table.parts, np.array([0, len(table.topics)], np.int32)

    def in_order(number: int) -> bool:
        part = table.parts[number]
        if (part["topic"][1:] >= part["topic"][:-1]).all():
            return True
        order = group_by(part["topic"], len(table.topics))
        table.parts[number] = {name: select(column, order) for name, column in part.items()}
        return False

    ordered = all(parallel_map(in_order, range(len(table.parts))))
    counts = np.zeros(len(table.topics), np.int64)
    for codes in (part["topic"] for part in table.parts):
        counts[codes[0] : codes[-1] + 1] += np.diff(
            np.searchsorted(codes, np.arange(codes[0], codes[-1] + 2, dtype=codes.dtype))
        )
    size = BATCH_ROWS if ordered else max(BATCH_ROWS, rows // _MOST_SCATTERED_BATCHES)
    starts = np.flatnonzero(np.diff((np.cumsum(counts) - counts) // size, prepend=-1))
    return table.parts, np.append(starts, len(counts)).astype(np.int32)


def _scored_rows(ranking: Ranking, qrels: Qrels, depth: int | None) -> Array:
    scored = np.repeat(qrels.codes_of(ranking.topics) >= 0, np.diff(ranking.offsets))
    return np.sort(ranking.codes[scored if depth is None else scored & (ranking.ranks() <= depth)])
