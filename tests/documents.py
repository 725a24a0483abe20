"""Small collections for tests."""

import sqlalchemy as sa

from campaign.db.models import metadata
from campaign.formats.streams import Upload


def record(number, text=None):
    """Document `d7` has seven words unless told otherwise."""
    return f"<DOC>\n<DOCNO>d{number}</DOCNO>\n{text or 'word ' * (number % 10)}\n</DOC>"


def sgml(numbers, name="docs.sgml", extra=""):
    return Upload(name, ("".join(record(number) + "\n" for number in numbers) + extra).encode())


def every_row(ctx):
    with ctx.database.read() as session:
        return {name: session.execute(sa.select(table)).all() for name, table in metadata().tables.items()}
