"""Keep short-lived arrays cheap. Left alone, fetching fresh pages for them takes about a fifth of the time."""

import threading
from functools import cache

import numpy as np


@cache
def keep_freed_memory() -> None:
    """Prepare the heaps by making and freeing large arrays, as any work with NumPy might. None of them is touched."""
    # Once glibc has seen a block of this size freed, it serves smaller ones from the heap, and keeps them for reuse.
    np.empty(30 << 20, np.uint8)
    _use_huge_pages()
    # The next thread to start inherits this one's heap.
    thread = threading.Thread(target=_use_huge_pages)
    thread.start()
    thread.join()


def _use_huge_pages() -> None:
    """NumPy asks Linux for huge pages under a large array, and that stretch of the heap keeps them afterwards."""
    _ = np.empty(29 << 20, np.uint8), np.empty(29 << 20, np.uint8)
