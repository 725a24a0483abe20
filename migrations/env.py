"""Alembic's entry point. The program passes its connection; the `alembic` command uses the configured database."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import Connection

from campaign.db.engine import Database
from campaign.db.models import base, metadata


def render_item(kind: str, item: Any, _context: object) -> str | Literal[False]:
    """Spell our column types in SQLAlchemy's own, so that a revision never depends on code that may change."""
    if kind == "type" and isinstance(item, base.Text):
        return "TEXT"
    return "sa.DateTime()" if kind == "type" and isinstance(item, base.Moment) else False


def run(connection: Connection) -> None:
    context.configure(connection, target_metadata=metadata(), render_as_batch=True, render_item=render_item)
    context.run_migrations()


if "connection" in context.config.attributes:
    run(context.config.attributes["connection"])
else:
    from campaign.settings import load_settings

    with Database(load_settings().database_url).engine.begin() as own:
        run(own)
