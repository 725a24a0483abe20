"""Find where the judged documents stand in rankings. Every measure is computed from these positions alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from campaign.formats import texts
from campaign.formats.hashing import HashIndex, hash_texts
from campaign.formats.parallel import parallel_map
from campaign.formats.qrels import Qrels
from campaign.formats.runs import Run
from campaign.formats.texts import Array, Texts, offsets_of
from campaign.measures.ranking import Ranking, group_by


class Positions(NamedTuple):
    """A ranked list for each run and judged topic that it answers, in any order, laid end to end.

    `runs`, `topics` (codes of the qrels) and `lengths` describe the lists. `places` says, ascending and from 0, where
    in the whole each judged document stands, and `judgments` which row of the qrels judges it.
    """

    qrels: Qrels
    tags: list[str]
    runs: Array
    topics: Array
    lengths: Array
    places: Array
    judgments: Array

    def of_runs(self, runs: Sequence[int]) -> Positions:
        """The positions of some of the runs, which are numbered anew in the order given."""
        numbers = np.full(len(self.tags), -1)
        numbers[list(runs)] = np.arange(len(runs))
        chosen = self.of_lists(np.flatnonzero(numbers[self.runs] >= 0))
        return chosen._replace(tags=[self.tags[run] for run in runs], runs=numbers[chosen.runs])

    def of_lists(self, lists: Array) -> Positions:
        """The lists with these numbers, in this order."""
        starts = offsets_of(self.lengths)
        first = np.searchsorted(self.places, starts[lists])
        counts = np.searchsorted(self.places, starts[lists + 1]) - first
        hits = ranges(first, counts)
        lengths = self.lengths[lists]
        places = self.places[hits] + np.repeat(offsets_of(lengths)[:-1] - starts[lists], counts)
        return Positions(
            self.qrels, self.tags, self.runs[lists], self.topics[lists], lengths, places, self.judgments[hits]
        )


def ranges(starts: Array, counts: Array) -> Array:
    """The integers of many ranges, one range after another."""
    offsets = offsets_of(counts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], counts)


def locate(rankings: Sequence[Ranking], qrels: Qrels) -> Positions:
    """Look the rankings' documents up in the qrels. Topics without judgments are left out."""
    shared: dict[int, list[int]] = {}
    own = []
    for number, ranking in enumerate(rankings):
        if ranking.run is not None and ranking.run.documents is ranking.vocabulary:
            own.append(number)
        else:
            shared.setdefault(id(ranking.vocabulary), []).append(number)
    pieces = [_locate_codes(rankings, numbers, qrels) for numbers in shared.values()]
    pieces += parallel_map(lambda number: _locate_rows(rankings[number], number, qrels), own)
    return concatenate(pieces, qrels, [ranking.tag for ranking in rankings])


def concatenate(pieces: Sequence[Positions], qrels: Qrels, tags: list[str]) -> Positions:
    """Positions whose `runs` already index `tags`, as one."""
    if len(pieces) == 1:
        return pieces[0]._replace(tags=tags)
    starts = offsets_of([piece.lengths.sum() for piece in pieces])
    columns = [
        (piece.runs, piece.topics, piece.lengths, piece.places + start, piece.judgments)
        for piece, start in zip(pieces, starts, strict=False)
    ]
    return Positions(qrels, tags, *map(np.concatenate, zip(*columns or [[np.zeros(0, np.int64)] * 5], strict=True)))


def look_up(rows: Run | Qrels, qrels: Qrels) -> tuple[Array, Array]:
    """The rows that the qrels judge, ascending, and the qrels' row for each."""
    topics = qrels.codes_of(rows.topics)

    def same(found: Array, judgments: Array) -> Array:
        documents = texts.equal(texts.take(rows.documents, found), texts.take(qrels.documents, judgments))
        return documents & (topics.take(rows.topic_codes.take(found)) == qrels.topic_codes.take(judgments))

    return qrels.index().find(rows.hashes(), same)


def _locate_rows(ranking: Ranking, number: int, qrels: Qrels) -> Positions:
    """A ranking straight from a file: each line is looked up by its topic and document."""
    found, judgments = look_up(ranking.run, qrels)  # type: ignore[arg-type]
    by_row = np.full(len(ranking.vocabulary), -1, np.int32)
    by_row[found] = judgments
    by_rank = by_row.take(ranking.codes)
    topics, lengths = qrels.codes_of(ranking.topics), np.diff(ranking.offsets)
    if (topics < 0).any():
        by_rank = by_rank[np.repeat(topics >= 0, lengths)]
        topics, lengths = topics[topics >= 0], lengths[topics >= 0]
    places = np.flatnonzero(by_rank >= 0)
    return Positions(qrels, [], np.full(len(topics), number), topics, lengths, places, by_rank.take(places))


def _locate_codes(rankings: Sequence[Ranking], numbers: list[int], qrels: Qrels) -> Positions:
    """Rankings over one vocabulary: the qrels are looked up in it once, and the rest is done on integers."""
    vocabulary = texts.as_texts(rankings[numbers[0]].vocabulary)
    judged_codes = _codes_in(vocabulary, qrels.documents)
    by_topic = group_by(qrels.topic_codes, len(qrels.topics))
    bounds = offsets_of(np.bincount(qrels.topic_codes, minlength=len(qrels.topics))).tolist()
    answers: dict[int, list[tuple[int, Array]]] = {}
    for number in numbers:
        ranking, offsets = rankings[number], rankings[number].offsets.tolist()
        for topic, start, stop in zip(qrels.codes_of(ranking.topics).tolist(), offsets, offsets[1:], strict=False):
            if topic >= 0:
                answers.setdefault(topic, []).append((number, ranking.codes[start:stop]))
    # One topic's judgments at a time, by code. The last entry takes those that no run retrieves.
    judgment_of = np.full(len(vocabulary) + 1, -1, np.int32)
    places, judgments, start = [np.zeros(0, np.int64)], [np.zeros(0, np.int32)], 0
    for topic, lists in answers.items():
        rows = by_topic[bounds[topic] : bounds[topic + 1]]
        judgment_of[judged_codes[rows]] = rows
        by_rank = judgment_of.take(np.concatenate([codes for _, codes in lists], dtype=np.int64))
        judgment_of[judged_codes[rows]] = -1
        found = np.flatnonzero(by_rank >= 0)
        judgments.append(by_rank.take(found))
        places.append(found + start)
        start += len(by_rank)
    described = [(number, topic, len(codes)) for topic, lists in answers.items() for number, codes in lists]
    runs, topics, lengths = np.array(described, np.int64).reshape(-1, 3).T
    return Positions(qrels, [], runs, topics, lengths, np.concatenate(places), np.concatenate(judgments))


def _codes_in(vocabulary: Texts, documents: Texts) -> Array:
    """Each document's code in the vocabulary, or -1."""
    found, codes = HashIndex(hash_texts(vocabulary)).find(
        hash_texts(documents),
        lambda rows, codes: texts.equal(texts.take(documents, rows), texts.take(vocabulary, codes)),
    )
    result = np.full(len(documents), -1)
    result[found] = codes
    return result
