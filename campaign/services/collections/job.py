"""A load's row in the database: claiming it, writing under it, and discarding it."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import delete, select

from campaign.db.models.collections import Block, Collection, Load
from campaign.errors import StateError
from campaign.formats.documents import ReadOptions
from campaign.services.collections.access import require_organiser, tracks_using
from campaign.services.collections.lookup import unfinished_load
from campaign.services.context import Context, Work

READING, INDEXING, DISCARDING = "reading", "indexing", "discarding"

_BLOCKS_PER_DELETE = 200


class LoadOptions(NamedTuple):
    """`partial` left as None keeps what an existing collection has. The first five are those of `ReadOptions`."""

    encoding: str | None = None
    record: str | None = None
    id_field: str | None = None
    exclude: tuple[str, ...] = ()
    ids_only: bool = False
    partial: bool | None = None
    skip_broken: bool = False

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(self.encoding, self.record, self.id_field, (*self.exclude,), self.ids_only)


@dataclass
class Job:
    """One process's hold on a load. Its row is made at the first write, so small bad input touches nothing."""

    ctx: Context
    name: str
    options: LoadOptions
    paths: list[str] = field(default_factory=list)
    fingerprint: str = ""
    is_fill: bool = False
    load_id: int | None = None
    owner: str = field(default_factory=lambda: uuid.uuid4().hex)

    @contextmanager
    def write(self) -> Iterator[tuple[Work, Collection, Load]]:
        """A short transaction, provided that no one else has taken the load over."""
        with self.ctx.write_installation(admin=False) as work:
            collection = collection_named(work, self.name)
            require_organiser(work, collection)
            load = self._begin(work, collection) if self.load_id is None else work.session.get(Load, self.load_id)
            if load is None or load.owner != self.owner:
                raise self._overtaken()
            yield work, work.session.get_one(Collection, load.collection_id), load
        self.load_id = load.id

    def take_over(self, load: Load) -> None:
        with self.ctx.write_installation(admin=False) as work:
            current = work.session.get(Load, load.id)
            if current is None or (current.owner, current.stage) != (load.owner, load.stage):
                raise self._overtaken()
            current.owner = self.owner
        self.load_id = load.id

    def discard(self) -> None:
        """Remove what an unindexed load has stored, and its collection if that holds nothing else."""
        if self.load_id is None:
            return
        with self.write() as (work, _, load):
            if load.stage == INDEXING:
                return  # documents already point at its blocks
            load.stage = DISCARDING
            blocks = work.session.scalars(select(Block.id).where(Block.load_id == load.id)).all()
        self.delete_blocks(blocks)
        with self.write() as (work, collection, load):
            work.session.delete(load)
            work.session.flush()
            has_loads = work.session.scalar(select(Load.id).where(Load.collection_id == collection.id).limit(1))
            if not has_loads and not tracks_using(work, collection):
                work.session.delete(collection)
        self.load_id = None

    def delete_blocks(self, blocks: Sequence[int]) -> None:
        for start in range(0, len(blocks), _BLOCKS_PER_DELETE):
            with self.write() as (work, _, _):
                work.session.execute(delete(Block).where(Block.id.in_(blocks[start : start + _BLOCKS_PER_DELETE])))

    def _begin(self, work: Work, collection: Collection | None) -> Load:
        if collection is None:
            collection = Collection(name=self.name, partial=bool(self.options.partial))
            work.session.add(collection)
            work.session.flush()
        elif unfinished_load(work.session, collection):
            raise self._overtaken()
        load = Load(
            collection_id=collection.id,
            stage=READING,
            is_fill=self.is_fill,
            paths=self.paths,
            options=self.options._asdict(),
            fingerprint=self.fingerprint,
            owner=self.owner,
        )
        work.session.add(load)
        work.session.flush()
        return load

    def _overtaken(self) -> StateError:
        return StateError(f"Another load of {self.name} has started, so this one stopped", "Let that one finish first")


def collection_named(work: Work, name: str) -> Collection | None:
    return work.session.scalar(select(Collection).where(Collection.name == name))
