"""Find and compare ids as integers. A hash only proposes a match: the bytes decide, so results are exact."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

import numpy as np

from campaign.formats.texts import Array, Texts, buffers

_SLAB_WORDS = 8
_SLAB_BYTES = 8 * _SLAB_WORDS
# Drawn afresh in each process, so that no file can be built to collide. No result depends on them.
_MULTIPLIERS = np.frombuffer(os.urandom(_SLAB_BYTES + 8), np.uint64) | np.uint64(1)
# Row n keeps the first n bytes of a slab.
_MASKS = (np.tri(_SLAB_BYTES + 1, _SLAB_BYTES, -1, np.uint8) * np.uint8(255)).view(np.uint64)


class Words:
    """A column of texts, read eight bytes at a time."""

    def __init__(self, texts: Texts) -> None:
        content, offsets = buffers(texts)
        self._content = np.concatenate((content[offsets[0] : offsets[-1]], np.zeros(_SLAB_BYTES, np.uint8)))
        self.starts = offsets[:-1] - offsets[0] if offsets[0] else offsets[:-1]
        self.lengths = offsets[1:] - offsets[:-1]

    def read(self, starts: Array, lengths: Array, count: int) -> Array:
        """`count` words from each start, with zeros past its length."""
        windows = np.ndarray(len(self._content) - 8 * count + 1, f"V{8 * count}", self._content, strides=(1,))
        words = windows[starts].view(np.uint64).reshape(len(starts), count)
        words &= _MASKS[: 8 * count + 1, :count].take(lengths, axis=0, mode="clip")
        return words


def hash_texts(texts: Texts) -> Array:
    """A 64-bit hash of each text, whose high bits are well spread."""
    words = Words(texts)
    hashes = _hash_slab(words, words.starts, words.lengths)
    done = _SLAB_BYTES
    rows = np.flatnonzero(words.lengths > done)
    while len(rows):
        rest = words.lengths[rows] - done
        hashes[rows] = hashes[rows] * _MULTIPLIERS[-1] + _hash_slab(words, words.starts[rows] + done, rest)
        rows, done = rows[rest > _SLAB_BYTES], done + _SLAB_BYTES
    return hashes


def _hash_slab(words: Words, starts: Array, lengths: Array) -> Array:
    count = min(_SLAB_WORDS, (int(lengths.max(initial=1)) + 7) // 8)
    slab = words.read(starts, lengths, count)
    # A product carries differences only upwards, so the high bytes are folded down first.
    slab ^= slab >> np.uint64(32)
    return slab[:, 0] * _MULTIPLIERS[0] if count == 1 else slab @ _MULTIPLIERS[:count]


def hash_strings(strings: Sequence[str]) -> Array:
    return np.fromiter(map(hash, strings), np.int64, len(strings)).view(np.uint64) * _MULTIPLIERS[-1]


class HashIndex:
    """Looks many hashes up at once."""

    def __init__(self, hashes: Array) -> None:
        self._rows = np.argsort(hashes).astype(np.int32)
        self._hashes = np.append(hashes[self._rows], np.uint64(2**64 - 1))
        bits = max(len(hashes), 1).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        # Where each bucket starts among the sorted hashes. An empty one points at the end mark, which matches nothing.
        buckets = self._bucket(self._hashes[:-1])
        heads = np.flatnonzero(np.diff(buckets, prepend=-1))
        self._starts = np.full(1 << bits, len(hashes), np.int32)
        self._starts[buckets[heads]] = heads

    def _bucket(self, hashes: Array) -> Array:
        return (hashes >> self._shift).view(np.int64)

    def find(self, hashes: Array, same: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
        """The positions in `hashes` that are found, ascending, and the indexed row that each matches.

        `same(positions, rows)` says which proposed pairs are truly equal.
        """
        slots = self._starts.take(self._bucket(hashes)).astype(np.int64)
        stored = self._hashes.take(slots)
        behind = np.flatnonzero(stored < hashes)
        while len(behind):
            slots[behind] = later = slots[behind] + 1
            stored[behind] = there = self._hashes.take(later)
            behind = behind[there < hashes[behind]]
        found = np.flatnonzero(stored == hashes)
        slots = slots[found]
        while True:
            alive = (slots < len(self._rows)) & (self._hashes.take(slots) == hashes[found])
            if not alive.all():
                found, slots = found[alive], slots[alive]
            rows = self._rows.take(slots)
            confirmed = same(found, rows)
            if confirmed.all():
                return found, rows
            slots += ~confirmed
