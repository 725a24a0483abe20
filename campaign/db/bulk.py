"""Inserting many rows without building a dictionary for each, which would take longer than the database does."""

from itertools import chain, groupby, repeat
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from campaign.db.models.base import Base

_PARAMETERS = 999  # the most that every SQLite build takes in one statement


def insert_columns(session: Session, model: type[Base], columns: dict[str, list[Any]], **same: Any) -> None:
    """Insert a row for each place in `columns`, whose values the driver takes as they are. `same` goes in every row."""
    if not any(columns.values()):
        return
    session.flush()
    connection, table = session.connection(), model.metadata.tables[model.__tablename__]
    dialect, names = connection.dialect, [*columns, *same]
    if dialect.name == "postgresql":
        arrays = (sa.func.unnest(sa.literal(each, sa.ARRAY(_plain(table.c[name])))) for name, each in columns.items())
        constants = (sa.literal(value, table.c[name].type) for name, value in same.items())
        connection.execute(table.insert().from_select(names, sa.select(*arrays, *constants)))
        return
    processors = {name: table.c[name].type.dialect_impl(dialect).bind_processor(dialect) for name in same}
    repeated = (repeat(process(same[name]) if process else same[name]) for name, process in processors.items())
    quoted = ", ".join(map(dialect.identifier_preparer.quote, names))
    values = tuple(chain.from_iterable(zip(*columns.values(), *repeated, strict=False)))
    # Statements of many rows take half the time of a statement for each.
    step = _PARAMETERS // len(names) * len(names)
    batches = (values[start : start + step] for start in range(0, len(values), step))
    for size, alike in groupby(batches, len):
        rows = ", ".join([f"({', '.join('?' * len(names))})"] * (size // len(names)))
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({quoted}) VALUES {rows}", list(alike))


def _plain(column: sa.Column[Any]) -> sa.types.TypeEngine[Any]:
    return column.type if isinstance(column.type, sa.Integer | sa.Boolean | sa.Float) else sa.Text()
