"""What other services ask of a collection, inside their own transactions. They check the permission."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import orjson
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from campaign.db import documents
from campaign.db.models.collections import Block, Collection, Load
from campaign.errors import NotFoundError, StateError
from campaign.formats.documents.blocks import unpack
from campaign.formats.documents.reader import display_record
from campaign.formats.documents.record import DocumentText, Layout

_BLOCK = select(Block.layout, Block.listing, Block.content).where(Block.id == bindparam("id"))


def find(session: Session, name: str) -> Collection:
    collection = session.scalar(select(Collection).where(Collection.name == name))
    if collection is None:
        raise NotFoundError(f"There is no collection named {name!r}", "Load it first with `campaign collection load`")
    return collection


def unfinished_load(session: Session, collection: Collection) -> Load | None:
    return session.scalar(select(Load).where(Load.collection_id == collection.id, Load.stage.is_not(None)))


def missing_documents(session: Session, collection: Collection | None, ids: Iterable[str]) -> set[str]:
    """The ids that are known not to be in a collection: none, if there is no collection or it is partial."""
    if collection is None or collection.partial:
        return set()
    missing = documents.absent(session, collection.id, ids)
    if missing and (load := unfinished_load(session, collection)) and not load.is_fill:
        raise StateError(
            f"Document ids cannot be checked yet: the load of the collection {collection.name} is unfinished",
            "Try again when it has ended. If it was interrupted, an organiser must run it again or discard it",
        )
    return missing


def without_text(session: Session, collection: Collection | None, ids: Iterable[str]) -> set[str]:
    """The ids for which there is nothing to show an assessor."""
    return set(ids) if collection is None else documents.absent(session, collection.id, ids, with_text=True)


def display(session: Session, collection: Collection | None, document: str) -> DocumentText | None:
    return display_many(session, collection, [document]).get(document)


def display_many(session: Session, collection: Collection | None, ids: Iterable[str]) -> dict[str, DocumentText]:
    """Those of the documents that have text, as plain text."""
    found = originals(session, collection, ids) if collection else ()
    return {name: display_record(raw, layout) for name, raw, layout in found}


def originals(session: Session, collection: Collection, ids: Iterable[str]) -> Iterator[tuple[str, bytes, Layout]]:
    """The id, original bytes and layout of those of the documents that have text."""
    entries = documents.entries(session, collection.id, set(ids))
    places = sorted((block, position or 0, name) for name, block, position, _ in entries if block is not None)
    for block_id, group in groupby(places, key=lambda place: place[0]):
        layout, listing, content = session.execute(_BLOCK, {"id": block_id}).one()
        names = {position: name for _, position, name in group}
        records = zip(names.values(), unpack(listing, content or b"", names), strict=True)
        yield from ((name, record, Layout(*orjson.loads(layout))) for name, record in records)
