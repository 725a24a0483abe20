"""Where a topic's terms, and an assessor's own, occur in a text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from campaign.analysis.reading.languages import LATIN_STOP_WORDS, OTHER_STOP_WORDS, latin_language
from campaign.analysis.reading.words import (
    HIRAGANA,
    UNSPACED_ALPHABETS,
    UNSPACED_RUN,
    lowered,
    plain,
    stem,
    word_pattern,
)

# The fields that state the need, with their terms' weight. A narrative also lists what is not wanted, so it has none.
FIELD_WEIGHTS = {"title": 2, "query": 2, "description": 1, "question": 1}
OWN_WEIGHT = 2

# Japanese endings and particles, and the commonest Chinese function words, part a run into its content words.
_BETWEEN_CONTENT = re.compile(f"[{HIRAGANA}]+|为什么|為什麼|什么|什麼|哪些|如何|[的了是吗嗎与與]")
_ALPHABETIC = re.compile(f"[{UNSPACED_ALPHABETS}]")


class Hit(NamedTuple):
    """`text[start:end]` matches a term. All forms of a word have the same `term`."""

    start: int
    end: int
    own: bool
    term: str
    weight: int


class _Word(NamedTuple):
    """A word of an assessor's term: its stem, or the letters that it must begin with."""

    key: str
    is_prefix: bool


class Highlighter:
    """A topic's terms, ready to be looked for. An own term is a word or a phrase, and `word*` matches any ending."""

    def __init__(self, fields: Mapping[str, str], own_terms: Sequence[str] = ()) -> None:
        self._language = latin_language(map(lowered, word_pattern().findall(" ".join(fields.values()))))
        self._stems: dict[str, int] = {}
        self._grams: dict[str, int] = {}
        stating = [
            (text, FIELD_WEIGHTS[name.lower()]) for name, text in fields.items() if name.lower() in FIELD_WEIGHTS
        ]
        for text, weight in sorted(stating, key=lambda field: field[1]):
            self._stems.update(dict.fromkeys(self._content_stems(text), weight))
            self._grams.update(dict.fromkeys(_grams(text), weight))
        self._gram_sizes = sorted({len(gram) for gram in self._grams})
        self._phrases: dict[str, list[_Word]] = {}
        self._literals: dict[str, re.Pattern[str]] = {}
        for term in own_terms:
            self._add_own(term)

    def find(self, text: str) -> list[Hit]:
        """Every match in order of its start. Matches may overlap."""
        words = list(word_pattern().finditer(text))
        stems = [stem(word[0], self._language) for word in words]
        hits = [
            Hit(*word.span(), False, key, self._stems[key])
            for word, key in zip(words, stems, strict=True)
            if key in self._stems
        ]
        hits += self._find_compounds(text, words)
        hits += self._find_grams(text)
        hits += self._find_phrases(words, stems)
        for term, pattern in self._literals.items():
            hits += (Hit(*found.span(), True, term, OWN_WEIGHT) for found in pattern.finditer(text))
        return sorted(hits)

    def _content_stems(self, text: str) -> list[str]:
        words = word_pattern().findall(text)
        empty = LATIN_STOP_WORDS[self._language] | OTHER_STOP_WORDS
        # "WHO" and "US" are names, unless everything is in capitals.
        names = set() if text.isupper() else {word for word in words if len(word) > 1 and word.isupper()}
        content = [word for word in words if word in names or lowered(word) not in empty]
        content += [first[0] + second[0] for first, second in _hyphenated(text, [*word_pattern().finditer(text)])]
        # "To be or not to be" has nothing else to go by.
        return [stem(word, self._language) for word in (content if content or UNSPACED_RUN.search(text) else words)]

    def _add_own(self, term: str) -> None:
        words = list(word_pattern().finditer(term))
        if words and not UNSPACED_RUN.search(term):
            self._phrases[term] = [
                _Word(plain(word[0]), True)
                if term.startswith("*", word.end())
                else _Word(stem(word[0], self._language), False)
                for word in words
            ]
        elif literal := term.strip("* "):
            self._literals[term] = re.compile(re.escape(literal), re.IGNORECASE)

    def _find_compounds(self, text: str, words: list[re.Match[str]]) -> Iterator[Hit]:
        for first, second in _hyphenated(text, words):
            if (key := stem(first[0] + second[0], self._language)) in self._stems:
                yield Hit(first.start(), second.end(), False, key, self._stems[key])

    def _find_grams(self, text: str) -> Iterator[Hit]:
        for run in UNSPACED_RUN.finditer(text) if self._grams else ():
            for size in self._gram_sizes:
                for start in range(run.start(), run.end() - size + 1):
                    if (gram := text[start : start + size]) in self._grams:
                        yield Hit(start, start + size, False, gram, self._grams[gram])

    def _find_phrases(self, words: list[re.Match[str]], stems: list[str]) -> Iterator[Hit]:
        needs_plain = any(part.is_prefix for phrase in self._phrases.values() for part in phrase)
        plains = [plain(word[0]) for word in words] if needs_plain else []
        for term, phrase in self._phrases.items():
            starts: Sequence[int] = range(len(words) - len(phrase) + 1)
            for offset, (key, is_prefix) in enumerate(phrase):
                if is_prefix:
                    starts = [at for at in starts if plains[at + offset].startswith(key)]
                else:
                    starts = [at for at in starts if stems[at + offset] == key]
            for at in starts:
                yield Hit(words[at].start(), words[at + len(phrase) - 1].end(), True, term, OWN_WEIGHT)


def marks(hits: Sequence[Hit]) -> list[tuple[int, int, bool]]:
    """Sorted hits as (start, end, own) that do not overlap. Those that touch are joined, as own if either is."""
    joined: list[tuple[int, int, bool]] = []
    for hit in hits:
        if joined and hit.start <= joined[-1][1]:
            start, end, own = joined[-1]
            joined[-1] = (start, max(end, hit.end), own or hit.own)
        else:
            joined.append((hit.start, hit.end, hit.own))
    return joined


def _hyphenated(text: str, words: list[re.Match[str]]) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """The two halves of each word such as "Wi-Fi", which others write as one."""
    return (halves for halves in pairwise(words) if text[halves[0].end() : halves[1].start()] == "-")


def _grams(text: str) -> Iterator[str]:
    """Without spaces to show the words, overlapping pairs of characters stand for them, or fours in an alphabet."""
    runs = UNSPACED_RUN.findall(text)
    pieces = [piece for run in runs for piece in _BETWEEN_CONTENT.split(run) if piece] or runs
    for piece in pieces:
        size = min(4 if _ALPHABETIC.match(piece) else 2, len(piece))
        yield from (piece[start : start + size] for start in range(len(piece) - size + 1))
