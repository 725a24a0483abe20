"""What an organiser can see of the collections."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from campaign.db import documents
from campaign.db.models.collections import Collection
from campaign.errors import NotFoundError
from campaign.formats.documents.record import Layout
from campaign.services.collections.access import require_organiser
from campaign.services.collections.lookup import find, originals, unfinished_load
from campaign.services.context import Context


class Stats(NamedTuple):
    """Bytes and tokens are those of the documents that have text."""

    name: str
    documents: int
    with_text: int
    bytes: int
    median_tokens: float | None
    mean_tokens: float | None
    partial: bool
    unfinished: bool


def list_collections(ctx: Context) -> list[Stats]:
    with ctx.read_installation(admin=False) as work:
        require_organiser(work)
        every = work.session.scalars(select(Collection).options(undefer(Collection.lengths)).order_by(Collection.name))
        return [_stats(work.session, collection) for collection in every.all()]


def stats(ctx: Context, name: str) -> Stats:
    with ctx.read_installation(admin=False) as work:
        require_organiser(work)
        return _stats(work.session, find(work.session, name))


def show(ctx: Context, name: str, document: str) -> tuple[bytes, Layout]:
    """A document's original bytes, and the layout that reads them."""
    with ctx.read_installation() as work:
        collection = find(work.session, name)
        for _, raw, layout in originals(work.session, collection, [document]):
            return raw, layout
        if not documents.absent(work.session, collection.id, [document]):
            remedy = "Once it is pooled, `campaign collection fill` fetches its text"
            raise NotFoundError(f"Only the id of document {document} was loaded", remedy)
        remedy = "Its load is unfinished" if unfinished_load(work.session, collection) else "Ids must match exactly"
        raise NotFoundError(f"There is no document {document!r} in {name}", remedy)


def _stats(session: Session, collection: Collection) -> Stats:
    lengths = sorted((int(tokens), count) for tokens, count in collection.lengths.items())
    median = mean = None
    if total := collection.text_count:
        ends = list(accumulate(count for _, count in lengths))
        median = sum(lengths[bisect_right(ends, middle)][0] for middle in ((total - 1) // 2, total // 2)) / 2
        mean = sum(tokens * count for tokens, count in lengths) / total
    is_unfinished = unfinished_load(session, collection) is not None
    sizes = collection.document_count, total, collection.byte_count
    return Stats(collection.name, *sizes, median, mean, collection.partial, is_unfinished)
