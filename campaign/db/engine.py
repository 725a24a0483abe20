"""Connections and transactions that mean the same on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import exc
from sqlalchemy.orm import Session

from campaign.db import migrate
from campaign.errors import CampaignError, InputError, NotFoundError, StorageError

# How long a writer waits for its turn before it gives up with a clear error.
WAIT_SECONDS = 60

_URL_HELP = "Set CAMPAIGN_DATABASE_URL to sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME"
_SQLITE_PRAGMAS = (
    "page_size = 8192",
    "journal_mode = WAL",
    "synchronous = FULL",  # a commit is on disk before it is acknowledged
    "foreign_keys = ON",
    "journal_size_limit = 67108864",
)


class Database:
    """One database. It is created on the first write, and brought up to date on first use."""

    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.path = Path(self.url.database) if self.url.get_backend_name() == "sqlite" and self.url.database else None
        self.engine = _sqlite_engine(self.url) if self.path else _postgresql_engine(self.url)
        self._readers = self.engine if self.path else self.engine.execution_options(isolation_level="REPEATABLE READ")
        self._writers = self.engine.execution_options(writing=True)
        # SQLite's own waiting polls; threads that queue here start the moment that the writer before them ends.
        self._turn = threading.RLock() if self.path else nullcontext()
        self._current = False

    def __str__(self) -> str:
        return str(self.path) if self.path else self.url.render_as_string(hide_password=True)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session that sees one consistent state and blocks nobody."""
        with self._explained():
            self._prepare(create=False)
            with Session(self._readers, expire_on_commit=False) as session:
                yield session

    @contextmanager
    def write(self, *, create: bool = True) -> Iterator[Session]:
        """A session that commits at the end, or changes nothing. On SQLite it is the only writer meanwhile."""
        with self._explained():
            self._prepare(create)
            with self._turn, Session(self._writers, expire_on_commit=False) as session, session.begin():
                yield session

    def close(self) -> None:
        self.engine.dispose()

    def _prepare(self, create: bool) -> None:
        if self._current:
            return
        with self._turn:
            if self.path and not self.path.exists():
                if not create:
                    raise NotFoundError(
                        f"There is no database at {self}",
                        "Start one with `campaign track create`, or name yours in CAMPAIGN_DATABASE_URL",
                    )
                # It will hold password hashes and licensed text; SQLite gives its side files the same mode.
                self.path.touch(mode=0o600)
            migrate.bring_up_to_date(self._writers, self.path)
        self._current = True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exc.IntegrityError, exc.ProgrammingError):
            raise  # a fault of ours, which a message about the disk would hide
        except (exc.DataError, OverflowError, UnicodeEncodeError) as error:
            raise InputError("A value is too large to store, or is not valid text", "Correct it") from error
        except (exc.DBAPIError, exc.TimeoutError, sqlite3.Error) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StorageError(
                f"The database {self} cannot be used: {cause}", "Check its disk or server, then try again"
            ) from error
        except exc.StatementError as error:
            raise error.orig if isinstance(error.orig, CampaignError) else error from None


def _parse(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (exc.ArgumentError, ValueError) as error:
        raise InputError("The database URL cannot be read", _URL_HELP) from error
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InputError("The database must be an SQLite file or PostgreSQL", _URL_HELP)
    return url.set(database=str(Path(str(url.database)).expanduser().absolute()))


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(url, connect_args={"timeout": WAIT_SECONDS}, max_overflow=-1, hide_parameters=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None  # the driver would begin transactions late, and not at all for reads
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A writer locks first: a read that turned into a write would fail at once instead of waiting.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")

    return engine


def _postgresql_engine(url: sa.URL) -> sa.Engine:
    arguments = {"connect_timeout": 10, "options": f"-c lock_timeout={WAIT_SECONDS}s", "client_encoding": "utf8"}
    try:
        return sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, hide_parameters=True)
    except ImportError as error:
        raise StorageError("The PostgreSQL driver is missing", "Install Campaign's `postgresql` extra") from error
