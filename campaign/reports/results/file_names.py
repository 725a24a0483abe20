"""File names for run tags, team names and topic ids, which may be any text."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

_LONGEST = 60
_PLAIN = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9_-])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def stems(names: Iterable[str]) -> dict[str, str]:
    """For each name, a different stem that is safe on every file system, in a URL and in a shell.

    A plain name is its own stem. Any other gets a hash after a plus sign, which no plain name holds.
    """
    distinct = list(dict.fromkeys(names))
    spellings = Counter(name.lower() for name in distinct)
    return {name: name if _is_plain(name) and spellings[name.lower()] == 1 else _hashed(name) for name in distinct}


def stem(name: str) -> str:
    return stems([name])[name]


def _is_plain(name: str) -> bool:
    return len(name) <= _LONGEST and bool(_PLAIN.fullmatch(name)) and not _WINDOWS_DEVICE.fullmatch(name)


def _hashed(name: str) -> str:
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:_LONGEST]
    return f"{readable or 'name'}+{hashlib.sha256(name.encode()).hexdigest()[:10]}"
