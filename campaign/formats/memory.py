"""Keep short-lived arrays cheap."""

from functools import cache


@cache
def keep_freed_memory() -> None:
    """Free one large block, which teaches glibc to reuse freed memory rather than fetch fresh pages for each array.

    Any large array that is freed has the same effect, so the process is left as NumPy would sooner or later leave it.
    """
    bytes(30 << 20)
