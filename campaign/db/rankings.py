"""Rankings in the database: arrays of positions in the track's vocabulary of document ids.

The vocabulary only grows, a part per submission, so a stored ranking never changes. Both blobs are little-endian:

    ranking     "CRK1", topics n (u32), n + 1 offsets (i64), offsets[n] positions (i32), the topic ids joined by LF
    vocabulary  "CVO1", ids n (u32), n + 1 offsets (i64), the ids' UTF-8 bytes
"""

import struct
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from campaign.db.models.runs import Run, RunRanking, VocabularyPart
from campaign.errors import StorageError
from campaign.formats import texts
from campaign.measures.ranking import Ranking

_HEADER = struct.Struct("<4sI")
_RANKING, _VOCABULARY = b"CRK1", b"CVO1"
_RUNS_PER_QUERY = 500


def store(session: Session, track_id: int, runs: Sequence[Run], rankings: Sequence[Ranking], trec_eval: int) -> None:
    """Store each run's ranking. They share one vocabulary of distinct ids, and the caller holds the track's lock."""
    known = vocabulary(session, track_id)
    positions, new = placed(rankings[0].vocabulary, known)
    if len(new):
        session.add(VocabularyPart(track_id=track_id, start=len(known), content=_pack_ids(new)))
    for run, ranking in zip(runs, rankings, strict=True):
        names = "\n".join(ranking.topics).encode()
        content = _pack(_RANKING, ranking.offsets, positions[ranking.codes].tobytes() + names)
        session.add(RunRanking(run_id=run.id, trec_eval=trec_eval, content=content))


def placed(ids: pa.Array, known: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
    """Where each of some distinct ids stands once the new ones follow the known; and those new ones."""
    # The ids make the hash table, and the far longer vocabulary only probes it.
    found = texts.find(known, ids)
    positions = np.full(len(ids), -1, "<i4")
    positions[found[found >= 0]] = np.flatnonzero(found >= 0)
    new = np.flatnonzero(positions < 0)
    positions[new] = len(known) + np.arange(len(new))
    return positions, texts.take(ids, new)


def load(session: Session, track_id: int, runs: Sequence[Run], trec_eval: int) -> list[Ranking]:
    """The runs' rankings, in their order, over one shared vocabulary."""
    ids, blobs = vocabulary(session, track_id), dict[int, bytes]()
    chosen = select(RunRanking.run_id, RunRanking.content).where(RunRanking.trec_eval == trec_eval)
    for start in range(0, len(runs), _RUNS_PER_QUERY):
        some = [run.id for run in runs[start : start + _RUNS_PER_QUERY]]
        blobs.update((run_id, blob) for run_id, blob in session.execute(chosen.where(RunRanking.run_id.in_(some))))
    return [_unpack_ranking(run.tag, blobs.get(run.id, b""), ids) for run in runs]


def vocabulary(session: Session, track_id: int) -> pa.Array:
    """Every document id that a run of the track has ever listed, once each."""
    parts = select(VocabularyPart.content).where(VocabularyPart.track_id == track_id).order_by(VocabularyPart.start)
    return pa.concat_arrays([_unpack_ids(part) for part in session.scalars(parts)] or [texts.from_strings([])])


def _pack(magic: bytes, offsets: NDArray[np.int64], body: bytes) -> bytes:
    return _HEADER.pack(magic, len(offsets) - 1) + offsets.astype("<i8").tobytes() + body


def _unpack(magic: bytes, blob: bytes) -> tuple[NDArray[np.int64], memoryview]:
    if not blob.startswith(magic):
        raise StorageError("A stored ranking is missing or damaged", "Run `campaign verify`, and restore a backup")
    offsets = np.frombuffer(blob, "<i8", _HEADER.unpack_from(blob)[1] + 1, _HEADER.size)
    return offsets, memoryview(blob)[_HEADER.size + offsets.nbytes :]


def _pack_ids(ids: pa.Array) -> bytes:
    _, offsets, data = ids.cast(pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64, len(ids) + 1)
    return _pack(_VOCABULARY, starts, data[: starts[-1]].to_pybytes())


def _unpack_ids(blob: bytes) -> pa.Array:
    offsets, data = _unpack(_VOCABULARY, blob)
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def _unpack_ranking(tag: str, blob: bytes, ids: pa.Array) -> Ranking:
    offsets, body = _unpack(_RANKING, blob)
    codes = np.frombuffer(body, "<i4", offsets[-1])
    return Ranking(tag, str(body[codes.nbytes :], "utf-8").split("\n"), offsets, codes, ids)
