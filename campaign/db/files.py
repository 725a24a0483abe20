"""Files that hold the database or a copy of it: private, and never in place of another."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from campaign.errors import InputError, StorageError

PRIVATE = 0o600


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """A temporary file to fill, which takes the target's name once it is complete and on disk."""
    if os.path.lexists(target):
        raise _taken(target)
    try:
        descriptor, name = tempfile.mkstemp(".partial", f"{target.name}.", target.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield Path(name)
                os.fsync(file)
            # A rename would replace whatever has appeared meanwhile, and many drives for backups have no hard links.
            target.touch(PRIVATE, exist_ok=False)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except FileExistsError as error:
        raise _taken(target) from error
    except OSError as error:
        cause = f"This cannot be written: {error.strerror or error}"
        raise StorageError(cause, "Choose a folder that exists and has room", str(target)) from error
    _sync_folder(target.parent)


def size_of(path: Path) -> int:
    """The bytes in a file, or 0 if there is none."""
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _taken(target: Path) -> InputError:
    return InputError("This file exists, and is never overwritten", "Choose another name", str(target))


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot do this
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
