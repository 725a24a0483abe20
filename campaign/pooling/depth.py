"""The depth-k pool of all topics at once, and its size at every depth."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from campaign.formats import texts
from campaign.measures.positions import ranges
from campaign.measures.ranking import Ranking

Integers = NDArray[np.int64]


class Entries(NamedTuple):
    """Each pair that some run lists, with the best rank that it has. `topic` indexes the topics asked for."""

    topic: Integers
    code: Integers
    rank: Integers
    vocabulary: pa.Array

    def documents(self, topics: int) -> list[list[str]]:
        """Each topic's documents in id order."""
        names = texts.take(self.vocabulary, self.code).to_pylist()
        bounds = np.searchsorted(self.topic, np.arange(topics + 1)).tolist()
        return [sorted(names[start:stop]) for start, stop in pairwise(bounds)]

    def among(self, documents: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
        """Which entries are among these documents, given for each topic."""
        topic = np.repeat(np.arange(len(documents)), [len(each) for each in documents])
        code = texts.find(texts.from_strings([name for each in documents for name in each]), self.vocabulary)
        size = len(self.vocabulary)
        return np.isin(self.topic * size + self.code, (topic * size + code)[code >= 0])


def entries(rankings: Sequence[Ranking], topics: Sequence[str], depth: int) -> Entries:
    """The union of each run's top `depth`. The rankings share one vocabulary."""
    return nested_entries([rankings], topics, depth)[0]


def nested_entries(tiers: Sequence[Sequence[Ranking]], topics: Sequence[str], depth: int) -> list[Entries]:
    """The entries of the first tier of runs, of the first two tiers, and so on."""
    vocabulary = tiers[0][0].vocabulary
    size, index = max(len(vocabulary), 1), {topic: place for place, topic in enumerate(topics)}
    depth = min(depth, max(longest(tier) for tier in tiers))
    found, kept = [], np.empty(0, np.int64)
    for tier in tiers:
        # One integer holds topic, document and rank, so a plain sort puts each pair's best rank first.
        keys = np.concatenate([kept, *(_keys(ranking, index, size, depth) for ranking in tier)])
        keys.sort()
        kept = keys[np.diff(keys // (depth + 1), prepend=-1) != 0]
        pair, rank = np.divmod(kept, depth + 1)
        found.append(Entries(pair // size, pair % size, rank, vocabulary))
    return found


def longest(rankings: Sequence[Ranking]) -> int:
    """The most documents that any run lists for a topic."""
    return max(int(np.diff(ranking.offsets).max(initial=0)) for ranking in rankings)


def truncated(ranking: Ranking, depth: int) -> Ranking:
    """The top `depth` of each topic."""
    lengths = np.minimum(np.diff(ranking.offsets), depth)
    codes = ranking.codes[ranges(ranking.offsets[:-1], lengths)]
    return ranking._replace(offsets=texts.offsets_of(lengths), codes=codes)


def _keys(ranking: Ranking, index: dict[str, int], size: int, depth: int) -> Integers:
    top = truncated(ranking, depth)
    topic = np.repeat(np.array([index.get(name, -1) for name in top.topics], dtype=np.int64), np.diff(top.offsets))
    return ((topic * size + top.codes) * (depth + 1) + top.ranks())[topic >= 0]
