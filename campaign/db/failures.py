"""What the drivers raise, said as our own errors."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import exc

from campaign.db.drivers import URL_HELP
from campaign.errors import CampaignError, InputError, StorageError

# PostgreSQL's SQLSTATE and SQLite's result codes.
_BUSY = {"55P03", "40P01", "40001", sqlite3.SQLITE_BUSY}
_FULL = {"53100", sqlite3.SQLITE_FULL}
_DAMAGED = {"XX001", "XX002", sqlite3.SQLITE_CORRUPT}
_NO_PRIVILEGE = {"42501", "3F000"}
# Such as a key of over 2,700 bytes, which SQLite would take.
_PAST_A_LIMIT = "54000"


@contextmanager
def explained(database: object) -> Iterator[None]:
    try:
        yield
    except (exc.DataError, OverflowError, UnicodeEncodeError) as error:
        raise InputError("A value is too large to store, or is not valid text", "Correct it") from error
    except exc.TimeoutError as error:
        raise busy(database) from error
    except (exc.DBAPIError, sqlite3.Error) as error:
        if is_past_a_limit(error):
            raise InputError(f"A value is too long for PostgreSQL: {_cause(error)}", "Shorten it") from error
        if isinstance(error, exc.ProgrammingError) and error.statement is None and not _code(error):
            raise InputError(f"The database URL cannot be used: {_cause(error)}", URL_HELP) from error
        if isinstance(error, exc.IntegrityError | exc.ProgrammingError) and _code(error) not in _NO_PRIVILEGE:
            raise  # a fault of ours, which a message about the disk would hide
        raise _failure(database, error) from error
    except exc.StatementError as error:
        raise error.orig if isinstance(error.orig, CampaignError) else error from None


@contextmanager
def committing(database: object) -> Iterator[None]:
    """A commit that gets no answer may have taken effect all the same, and the user must know that."""
    try:
        yield
    except exc.DBAPIError as error:
        if not error.connection_invalidated and _code(error) != sqlite3.SQLITE_IOERR:
            raise
        raise StorageError(
            f"The database {database} failed while saving ({_cause(error)}): the change is stored whole or not at all",
            "Check its disk or server, and see which it was before you try again",
        ) from error


def busy(database: object) -> StorageError:
    return StorageError(f"The database {database} is busy with other work, so nothing was changed", "Try again")


def is_past_a_limit(error: Exception) -> bool:
    return _code(error) == _PAST_A_LIMIT


def _failure(database: object, error: Exception) -> StorageError:
    code = _code(error)
    if code in _BUSY:
        return busy(database)
    if code in _FULL:
        return StorageError(f"The disk of the database {database} is full", "Free some space, then try again")
    if code in _DAMAGED:
        return StorageError(f"The database {database} is damaged: {_cause(error)}", "Restore a backup")
    remedy = (
        "Make its role the database's owner" if code in _NO_PRIVILEGE else "Check its disk or server, then try again"
    )
    return StorageError(f"The database {database} cannot be used: {_cause(error)}", remedy)


def _code(error: Exception) -> str | int | None:
    original = getattr(error, "orig", error)
    return getattr(original, "sqlstate", None) or getattr(original, "sqlite_errorcode", 0) & 0xFF


def _cause(error: Exception) -> str:
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]
