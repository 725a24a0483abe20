"""Score many rankings on many measures in one pass of array operations."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from campaign.errors import InputError
from campaign.formats.qrels import Qrels
from campaign.formats.texts import Array
from campaign.measures.lists import Lists
from campaign.measures.names import Request, parse
from campaign.measures.options import Options
from campaign.measures.positions import Positions, locate
from campaign.measures.ranking import Ranking
from campaign.measures.scores import Scores

__all__ = ["Options", "Scores", "score", "score_positions", "score_requests"]

_DEFAULTS = Options()


def score(rankings: Sequence[Ranking], qrels: Qrels, measures: Sequence[str], options: Options = _DEFAULTS) -> Scores:
    """Score rankings that were ranked as `options.version` ranks."""
    requests = parse(measures, options.version)
    return score_requests(locate(rankings, qrels), requests, options)


def score_positions(
    positions: Positions,
    measures: Sequence[str],
    options: Options = _DEFAULTS,
    grades: Array | None = None,
    keep: Array | None = None,
) -> Scores:
    """Score without looking documents up again, under other `grades`, or with only the judgments to `keep`.

    Both have an entry per row of the qrels. A topic that loses all its judgments stays in the mean, and scores 0.
    """
    return score_requests(positions, parse(measures, options.version), options, grades, keep)


def score_requests(
    positions: Positions,
    requests: list[Request],
    options: Options,
    grades: Array | None = None,
    keep: Array | None = None,
) -> Scores:
    """As `score_positions`, for names that are already parsed."""
    qrels = positions.qrels
    check_judgments(requests, qrels)
    grades = qrels.grades if grades is None else np.asarray(grades, np.int64)
    answered = np.zeros((len(positions.tags), len(qrels.topics)), bool)
    answered[positions.runs, positions.topics] = True
    positions = _with_empty_lists(positions, *np.nonzero(~answered))
    order = qrels.topic_order()
    # For each run and topic in the order of output, the number of its list.
    lists_of = np.empty(answered.shape, np.int64)
    lists_of[positions.runs, positions.topics] = np.arange(len(positions.runs))
    lists_of, answered = lists_of.take(order, axis=1), answered.take(order, axis=1)
    views: dict[Options, Lists] = {}
    values = []
    for request in requests:
        view = _overridden(options, request)
        if view not in views:
            views[view] = Lists(positions, grades, keep, view)
        result = request.measure.function(views[view], *request.arguments, **dict(request.keywords))
        values.append((result.astype(np.float64, copy=False) if request.measure.numeric else result).take(lists_of))
    counted = np.ones_like(answered) if options.complete else answered
    return Scores(positions.tags, [qrels.topics[code] for code in order.tolist()], requests, values, answered, counted)


def check_judgments(requests: list[Request], qrels: Qrels) -> None:
    """Refuse a measure that needs another kind of judgments."""
    for request in requests:
        if request.measure.needs not in (None, qrels.kind):
            cause = f"The measure {request.name} needs judgments of the kind '{request.measure.needs}'"
            remedy = "Choose measures and judgments that fit, as in `campaign trec-eval -R prefs -m prefs`"
            raise InputError(f"{cause}, and these are '{qrels.kind}'", remedy)


def _overridden(options: Options, request: Request) -> Options:
    if not request.overrides:
        return options
    view = options._replace(**dict(request.overrides))
    return view if options.depth is None else view._replace(depth=min(options.depth, view.depth or 0))


def _with_empty_lists(positions: Positions, runs: Array, topics: Array) -> Positions:
    return positions._replace(
        runs=np.concatenate((positions.runs, runs)),
        topics=np.concatenate((positions.topics, topics)),
        lengths=np.concatenate((positions.lengths, np.zeros(len(runs), np.int64))),
    )
