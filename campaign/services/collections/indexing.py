"""The second stage of a load: its ids are checked against each other and the collection, then made part of it.

Every step can be done again: a row that an interrupted attempt wrote is found to be there already.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import select

from campaign.db import documents
from campaign.db.models.collections import Block, Collection, Load
from campaign.errors import InputError, Problem, counted
from campaign.formats.documents.blocks import MOST_PROBLEMS, Listing
from campaign.formats.documents.reader import repeated
from campaign.progress import Progress
from campaign.services.collections.job import INDEXING, Job
from campaign.services.collections.lookup import find
from campaign.services.collections.reading import MOST_LISTED, listed, no_documents, refusal
from campaign.services.collections.sorter import Row, Sorter, temporary_sorter

_LISTINGS_PER_READ = 100


class Loaded(NamedTuple):
    """What a load did. `added` includes documents that only gained their text; `problems` is what was left out."""

    added: int
    already_there: int
    broken: int
    problems: list[Problem]
    total: int
    resumed: bool = False


@dataclass
class _Review:
    """What one pass over the sorted ids finds, beyond the rows to write."""

    files: dict[int, str]
    collection: Collection
    problems: list[Problem] = field(default_factory=list)
    broken: int = 0
    blocks_in_use: set[int | None] = field(default_factory=set)

    def refuse(self, problem: Problem) -> None:
        self.broken += 1
        if len(self.problems) < MOST_LISTED:
            self.problems.append(problem)


def index(job: Job, progress: Progress) -> Loaded:
    with temporary_sorter() as sorter:
        files, collection = _gather(job, sorter, progress)
        if not sorter.count and not job.is_fill:
            raise InputError.of([no_documents(job)])
        sorter.sort()
        has_repeats = sorter.has_repeats()
        if not job.options.skip_broken and (has_repeats or collection.text_count):
            check = _Review(files, collection)
            for done, _, _ in _new_rows(job, sorter, has_repeats, check):
                progress("Checking ids", done, sorter.count)
                if check.broken > MOST_PROBLEMS:
                    break
            if check.problems:
                raise refusal(sorted(check.problems, key=lambda problem: (problem.file, problem.line)))
        review = _Review(files, collection)
        for done, rows, known in _new_rows(job, sorter, has_repeats, review):
            _write(job, rows, known, review)
            progress("Indexing ids", done, sorter.count)
    return _finish(job, review, sorter.count)


def _gather(job: Job, sorter: Sorter, progress: Progress) -> tuple[dict[int, str], Collection]:
    """Feed the sorter. Each read is short, since a long one would keep SQLite from recycling its log."""
    files: dict[int, str] = {}
    names: dict[str, str] = {}
    query = select(Block.id, Block.file, Block.listing).where(Block.load_id == job.load_id).order_by(Block.id)
    last = 0
    while True:
        with job.ctx.database.read() as session:
            rows = session.execute(query.where(Block.id > last).limit(_LISTINGS_PER_READ)).all()
            if not rows:
                return files, find(session, job.name)
        for last, file, listing in rows:
            files[last] = names.setdefault(file, file)
            sorter.add(last, Listing.unpack(listing))
        progress("Sorting ids", sorter.count, None)


def _new_rows(job: Job, sorter: Sorter, has_repeats: bool, review: _Review) -> Iterator[tuple[int, list[Row], int]]:
    """By batch: how many rows have been seen, those to write, and how many of these are known ids that gain text."""
    first: Row | None = None
    done = 0
    for batch in sorter.batches():
        done += len(batch)
        rows = [] if has_repeats else batch
        for row in batch if has_repeats else ():
            if first and first[0] == row[0]:
                review.refuse(repeated(row[0], review.files[row[1]], row[4], review.files[first[1]], first[4]))
            else:
                rows.append(first := row)
        yield (done, *_not_yet_stored(job, rows, review)) if review.collection.document_count else (done, rows, 0)


def _not_yet_stored(job: Job, rows: list[Row], review: _Review) -> tuple[list[Row], int]:
    with job.ctx.database.read() as session:
        entries = documents.entries(session, review.collection.id, (row[0] for row in rows))
    stored = {name: checksum for name, _, _, checksum in entries}
    review.blocks_in_use.update(block for _, block, _, _ in entries)
    new, known = [], 0
    for row in rows:
        name, block, _, checksum, line, _, _ = row
        if name not in stored or (stored[name] is None and checksum is not None):
            new.append(row)
            known += name in stored
        elif checksum not in (None, stored[name]):
            cause = f"Document {name} is already in {job.name}, with other content"
            remedy = "Load a changed collection under a new name"
            review.refuse(Problem("changed-document", cause, remedy, review.files[block], line))
    return new, known


def _write(job: Job, rows: list[Row], known: int, review: _Review) -> None:
    if not rows:
        return
    has_text = not job.options.ids_only
    entries = [row[:4] if has_text else (row[0], None, None, None) for row in rows]
    lengths = Counter({str(tokens): count for tokens, count in Counter(row[6] for row in rows).items()})
    size = sum(row[5] or 0 for row in rows)
    with job.write() as (work, collection, load):
        documents.store(work.session, collection.id, entries)
        load.stage = INDEXING
        load.documents_added += len(rows)
        collection.document_count += len(rows) - known
        if has_text:
            review.blocks_in_use.update(row[1] for row in rows)
            collection.text_count += len(rows)
            collection.byte_count += size
            collection.lengths = dict(lengths + Counter(collection.lengths))


def _finish(job: Job, review: _Review, read: int) -> Loaded:
    """End the load, then free the blocks that nothing points at: until the end, resuming needs their listings."""
    with job.write() as (work, collection, load):
        problems = listed([*(Problem(*each) for each in load.problems), *review.problems])
        added, broken = load.documents_added, load.broken_count + review.broken
        load.stage, load.problems, load.broken_count = None, problems, broken
        if job.options.partial is not None:
            collection.partial = job.options.partial
        work.record(
            "collection.fill" if job.is_fill else "collection.load",
            _summary(job, load),
            collection=job.name,
            paths=job.paths,
            options=load.options,
        )
    job.delete_blocks([block for block in review.files if block not in review.blocks_in_use])
    return Loaded(added, read - added - review.broken, broken, problems, collection.document_count)


def _summary(job: Job, load: Load) -> str:
    what = counted(load.documents_added, "id" if job.options.ids_only else "document")
    skipped = f", leaving out {counted(load.broken_count, 'broken record')}" if load.broken_count else ""
    return f"Loaded {what} into {job.name}{skipped}"
