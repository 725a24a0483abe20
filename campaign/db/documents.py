"""Many documents in one statement, with a few parameters however many ids there are."""

from collections.abc import Iterable, Sequence
from itertools import chain

import orjson
from sqlalchemy.orm import Session

# A document's id, block, position in the block and checksum.
Entry = tuple[str, int | None, int | None, int | None]

_ASKED = {
    "sqlite": "(SELECT value AS id FROM json_each(?)) AS asked",
    "postgresql": "(SELECT json_array_elements_text(%s::json) AS id) AS asked",
}
_MARK = {"sqlite": "?", "postgresql": "%s"}
_ON_CONFLICT = (
    "ON CONFLICT (collection_id, id) DO UPDATE "
    "SET block_id = excluded.block_id, position = excluded.position, checksum = excluded.checksum"
)
# SQLite takes 32,766 parameters in a statement.
_ROWS_PER_STATEMENT = 1000


def absent(session: Session, collection_id: int, ids: Iterable[str], *, with_text: bool = False) -> set[str]:
    """The ids that a collection does not hold, or does not hold with their text."""
    kind, asked = _kind(session), set(ids)
    # No stored id holds a NUL, and neither database could be asked for one.
    impossible = {name for name in asked if "\0" in name}
    condition = f"collection_id = {_MARK[kind]} AND documents.id = asked.id" + " AND block_id IS NOT NULL" * with_text
    # A scalar subquery is always a look-up in the key; as a join, PostgreSQL might scan the whole collection.
    statement = f"SELECT asked.id FROM {_ASKED[kind]} WHERE (SELECT 1 FROM documents WHERE {condition}) IS NULL"
    result = session.connection().exec_driver_sql(statement, (_in_key_order(asked - impossible), collection_id))
    return impossible.union(result.scalars())


def entries(session: Session, collection_id: int, ids: Iterable[str]) -> list[Entry]:
    """The rows of those ids that a collection holds."""
    kind = _kind(session)
    condition = f"collection_id = {_MARK[kind]} AND documents.id = asked.id"
    # SQLite keeps the order of a CROSS JOIN; on PostgreSQL the LIMIT does the same.
    lookup = (
        f"documents WHERE {condition}"
        if kind == "sqlite"
        else f"LATERAL (SELECT * FROM documents WHERE {condition} LIMIT 1) AS documents"
    )
    statement = f"SELECT documents.id, block_id, position, checksum FROM {_ASKED[kind]} CROSS JOIN {lookup}"
    asked = _in_key_order(name for name in ids if "\0" not in name)
    return [(*row,) for row in session.connection().exec_driver_sql(statement, (asked, collection_id))]


def store(session: Session, collection_id: int, rows: Sequence[Entry]) -> None:
    """Add these documents, or give them their text."""
    insert = "INSERT INTO documents (collection_id, id, block_id, position, checksum)"
    if _kind(session) == "postgresql":
        unnest = "unnest(%b::text[], %b::integer[], %b::integer[], %b::bigint[])"
        columns = tuple(map(list, zip(*rows, strict=True)))
        session.connection().exec_driver_sql(
            f"{insert} SELECT %s, * FROM {unnest} {_ON_CONFLICT}", (collection_id, *columns)
        )
        return
    _insert(session, insert, f"{collection_id:d},?,?,?,?", rows, _ON_CONFLICT)


def store_blocks(session: Session, load_id: int, rows: Sequence[tuple[str, str, bytes, bytes | None]]) -> None:
    """Add blocks, each as its file, layout, listing and content."""
    insert = "INSERT INTO document_blocks (load_id, file, layout, listing, content)"
    _insert(session, insert, ",".join([f"{load_id:d}", *[_MARK[_kind(session)]] * 4]), rows)


def _insert(session: Session, insert: str, row: str, rows: Sequence[tuple[object, ...]], ending: str = "") -> None:
    """Many rows to a statement: after each, a thread may wait for Python's lock while it holds the database's."""
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        some = rows[start : start + _ROWS_PER_STATEMENT]
        values = ",".join([f"({row})"] * len(some))
        session.connection().exec_driver_sql(f"{insert} VALUES {values} {ending}", (*chain.from_iterable(some),))


def _kind(session: Session) -> str:
    return session.get_bind().dialect.name


def _in_key_order(ids: Iterable[str]) -> str:
    """Ids as JSON, sorted so that each page of the key is read once."""
    return orjson.dumps(sorted(ids)).decode()
