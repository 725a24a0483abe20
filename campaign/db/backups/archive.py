"""The backup file: a ZIP archive of `manifest.json` and, for each table, an Arrow IPC stream `tables/NAME.arrows`.

Every later release must read what this one writes, so a change here needs a new VERSION beside the old.
"""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Literal

import pyarrow as pa
from pydantic import BaseModel

from campaign.errors import InputError

VERSION = 1

_MANIFEST = "manifest.json"
_MANIFEST_BYTES = 1 << 20
_SQLITE_MAGIC = b"SQLite format 3\0"


class Stored(BaseModel):
    rows: int
    sha256: str


class _Heading(BaseModel):
    """What every version's manifest has."""

    format: Literal["campaign-backup"] = "campaign-backup"
    version: int = VERSION


class Manifest(_Heading):
    program: str
    revision: str
    created_at: datetime
    tables: dict[str, Stored] = {}

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def write(path: Path, manifest: Manifest, tables: Iterable[tuple[str, pa.Schema, Iterable[pa.RecordBatch]]]) -> None:
    """Write the tables, entering each in the manifest. Its checksum is the archive's comment."""
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with zipfile.ZipFile(path, "w") as archive:
        for name, schema, batches in tables:
            with archive.open(_member(name), "w", force_zip64=True) as member:
                sink, rows = _Digesting(member), 0
                with pa.ipc.new_stream(sink, schema, options=options) as stream:
                    for batch in batches:
                        stream.write_batch(batch)
                        rows += batch.num_rows
            manifest.tables[name] = Stored(rows=rows, sha256=sink.digest.hexdigest())
        text = manifest.model_dump_json(indent=2).encode()
        archive.writestr(_MANIFEST, text)
        archive.comment = hashlib.sha256(text).hexdigest().encode()


class Backup:
    """An open backup whose checksums have all been checked."""

    def __init__(self, archive: zipfile.ZipFile, file: str) -> None:
        self._archive, self.file = archive, file
        with self._reading():
            with archive.open(_MANIFEST) as member:
                text = member.read(_MANIFEST_BYTES)
            if (version := _Heading.model_validate_json(text).version) > VERSION:
                raise InputError(
                    f"This backup has the format {version}, and we know {VERSION}", "Upgrade Campaign", file
                )
            if hashlib.sha256(text).hexdigest().encode() != archive.comment:
                raise self.damaged("the checksum of its manifest is wrong")
            self.manifest = Manifest.model_validate_json(text)
            for name, stored in self.manifest.tables.items():
                with archive.open(_member(name)) as member:
                    if hashlib.file_digest(member, "sha256").hexdigest() != stored.sha256:  # type: ignore[call-overload]
                        raise self.damaged(f"the checksum of the table {name} is wrong")

    def batches(self, table: str) -> Iterator[pa.RecordBatch]:
        rows = 0
        with self._reading(), self._archive.open(_member(table)) as member:
            for batch in pa.ipc.open_stream(member):
                batch.validate(full=True)
                rows += batch.num_rows
                yield batch
        if rows != self.manifest.tables[table].rows:
            raise self.damaged(f"the table {table} has the wrong number of rows")

    def damaged(self, how: str) -> InputError:
        return _damaged(self.file, how)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # what zipfile, Arrow and pydantic raise on bad bytes has no narrower base
            raise self.damaged(str(error).partition("\n")[0].strip("\"'") or "it ends early") from error


@contextmanager
def opened(path: Path) -> Iterator[Backup]:
    with path.open("rb") as file:
        start = file.read(len(_SQLITE_MAGIC))
        if start == _SQLITE_MAGIC:
            remedy = "Name it in CAMPAIGN_DATABASE_URL, to use it or to run `campaign backup` on it"
            raise InputError("This is an SQLite database, not a backup", remedy, str(path))
        if not start.startswith(b"PK"):
            raise InputError("This is not a backup", "Give a file that `campaign backup` wrote", str(path))
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
            raise _damaged(str(path), "it is cut short, or its table of contents is broken") from error
        with archive:
            yield Backup(archive, str(path))


class _Digesting:
    closed = False

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.digest = file, hashlib.sha256()

    def write(self, data: bytes) -> int:
        self.digest.update(data)
        return self.file.write(data)


def _member(table: str) -> str:
    return f"tables/{table}.arrows"


def _damaged(file: str, how: str) -> InputError:
    return InputError(f"This backup is damaged: {how}", "Nothing was restored. Use another copy", file)
