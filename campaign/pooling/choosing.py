"""Running a strategy on a topic, and sharing a budget among topics."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from campaign.errors import InputError
from campaign.pooling.candidates import Candidates
from campaign.pooling.registry import NOT_RELEVANT, OPEN, PENDING, RELEVANT, Strategy, Verdicts

LARGEST_SEED = 2**63 - 1


def checked_seed(seed: int) -> int:
    if not 0 <= seed <= LARGEST_SEED:
        raise InputError(f"{seed} cannot be a seed", "Use a whole number from 0 up, of at most 18 digits")
    return seed


def topic_random(seed: int, topic: str) -> np.random.Generator:
    """A topic's own generator, so that its choices do not depend on which other topics there are."""
    return np.random.default_rng([checked_seed(seed), zlib.crc32(topic.encode())])


def verdicts_of(candidates: Candidates, grades: Mapping[str, int | None], relevant_from: int) -> Verdicts:
    """`grades` holds what is pooled or judged already, with None where there is no grade yet."""
    known = {
        document: PENDING if grade is None else RELEVANT if grade >= relevant_from else NOT_RELEVANT
        for document, grade in grades.items()
    }
    return np.array([known.get(document, OPEN) for document in candidates.documents], dtype=np.int8)


def truth_of(candidates: Candidates, grades: Mapping[str, int], relevant_from: int) -> Verdicts:
    """The verdicts that finished judgments give, with the unjudged as not relevant."""
    return np.maximum(verdicts_of(candidates, grades, relevant_from), NOT_RELEVANT)


def choices(
    strategy: Strategy,
    candidates: Candidates,
    verdicts: Verdicts,
    random: np.random.Generator,
    truth: Verdicts | None = None,
) -> Iterator[int]:
    """The open candidates in the strategy's order. Each becomes pending, or in a replay gets its `truth` at once."""
    for document in strategy.choose(candidates, verdicts, random):
        if verdicts[document] == OPEN:
            verdicts[document] = PENDING if truth is None else truth[document]
            yield document


def choose(
    strategy: Strategy, candidates: Candidates, verdicts: Verdicts, random: np.random.Generator, count: int
) -> list[str]:
    """The next `count` documents to judge."""
    return [candidates.documents[each] for each in islice(choices(strategy, candidates, verdicts, random), count)]


def shares(budget: int, sizes: Sequence[int]) -> list[int]:
    """The budget split so that each topic gets the same share of its size, the largest remainders rounded up."""
    total = sum(sizes)
    if budget >= total:
        return list(sizes)
    parts = [budget * size // total for size in sizes]
    by_remainder = sorted(range(len(sizes)), key=lambda topic: -(budget * sizes[topic] % total))
    for topic in by_remainder[: budget - sum(parts)]:
        parts[topic] += 1
    return parts
