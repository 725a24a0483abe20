"""A long document's best passages for a topic.

Tombros and Sanderson (SIGIR 1998) found that people judge faster and more accurately from such summaries.
"""

import heapq
import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from campaign.analysis.reading.highlighting import Hit

# A shorter document fits on a screen, so a summary would only repeat it.
LONG_DOCUMENT = 1800
LONGEST_PASSAGE = 320
SHORTEST_PASSAGE = 60
PASSAGES = 3
# What a term is still worth once a chosen passage has shown it.
REPEAT_DISCOUNT = 0.5

_SENTENCE_END = re.compile(r"""[.!?؟।]["'”’»)]?\s+|[。！？][」』”]?""")
_CANDIDATES = 200


class Passage(NamedTuple):
    """`paragraphs[paragraph][start:end]`."""

    paragraph: int
    start: int
    end: int


def best_passages(paragraphs: Sequence[str], hits: Sequence[Sequence[Hit]]) -> list[Passage]:
    """The sentences that best cover the terms, in the document's order; none if it is short or nothing matches.

    A term counts once in a sentence, and for more if few of the document's sentences hold it.
    """
    if sum(map(len, paragraphs)) < LONG_DOCUMENT:
        return []
    terms = dict(_matching_sentences(paragraphs, hits))
    spread = Counter(term for held in terms.values() for term in held)
    worth = {term: math.log(2 + len(terms) / count) for term, count in spread.items()}

    def score(passage: Passage) -> float:
        # A heading or a menu entry may hold a term and yet tell nothing.
        fullness = min(1.0, (passage.end - passage.start) / SHORTEST_PASSAGE)
        return math.sqrt(fullness) * sum(weight * worth[term] for term, weight in terms[passage].items())

    def wording(passage: Passage) -> str:
        return paragraphs[passage.paragraph][passage.start : passage.end]

    candidates, chosen = heapq.nlargest(_CANDIDATES, terms, key=score), list[Passage]()
    while candidates and len(chosen) < PASSAGES:
        chosen.append(best := max(candidates, key=score))
        candidates = [each for each in candidates if wording(each) != wording(best)]
        for term in terms[best]:
            worth[term] *= REPEAT_DISCOUNT
    return sorted(chosen)


def _matching_sentences(
    paragraphs: Sequence[str], hits: Sequence[Sequence[Hit]]
) -> Iterator[tuple[Passage, dict[str, int]]]:
    for number, (text, found) in enumerate(zip(paragraphs, hits, strict=True)):
        starts = [hit.start for hit in found]
        for start, end in _sentences(text) if found else ():
            if inside := found[bisect_left(starts, start) : bisect_left(starts, end)]:
                yield Passage(number, start, end), {hit.term: hit.weight for hit in inside}


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    """Short sentences are joined, which also gets past "Mr." and "U.S."; endless ones are cut at a space."""
    start = 0
    while start < len(text):
        limit = start + LONGEST_PASSAGE
        if stop := _SENTENCE_END.search(text, start + SHORTEST_PASSAGE, limit):
            end = stop.end()
        elif limit >= len(text):
            end = len(text)
        else:
            end = text.rfind(" ", start + SHORTEST_PASSAGE, limit) + 1 or limit
        yield start, end
        start = end
