"""A snapshot as the bytes that a release stores: a NumPy .npz archive without pickles, compressed with Zstandard.

Its `description` is JSON, and every other member an array.
"""

import hashlib
import io
from functools import lru_cache

import numpy as np
import orjson
import zstandard

from campaign.analysis.measured import Measured
from campaign.analysis.reusability.assessors import Opinions
from campaign.analysis.reusability.judgments import FewerJudgments
from campaign.db.engine import Database
from campaign.db.models.releases import Release, ReleaseContent
from campaign.errors import StorageError
from campaign.formats import texts
from campaign.formats.qrels import Qrels
from campaign.services.results.facts import Entry, Facts
from campaign.services.results.snapshots import Computed, Evidence, Snapshot, qrels_arrays

FORMAT = 1


def pack(snapshot: Snapshot) -> bytes:
    scores, evidence = snapshot.scores, snapshot.evidence
    groups = {name: snapshot.groups(scores[name]) for name in snapshot.facts.measures}
    thinned = snapshot.thinned(snapshot.facts.seed)
    description = {
        "format": FORMAT,
        "facts": snapshot.facts,
        "runs": snapshot.runs,
        "measures": [[each.name, each.average, each.direction] for each in scores.values()],
        "thinned": {"judgments": thinned.judgments, "measures": list(thinned.tau)},
        "groups": {name: [[each.start, each.stop] for each in found] for name, found in groups.items()},
    }
    arrays = {
        "description": np.frombuffer(orjson.dumps(description), np.uint8),
        **qrels_arrays(snapshot.qrels),
        "values": np.stack([each.values for each in scores.values()]),
        "summaries": np.stack([each.summary for each in scores.values()]),
        "thinned_tau": np.array(list(thinned.tau.values())),
        "sole_team": evidence.sole_team,
        "pooled_at": evidence.pooled_at,
        "opinions": np.stack(evidence.opinions),
    }
    archive = io.BytesIO()
    np.savez(archive, **arrays)  # type: ignore[arg-type]
    return zstandard.compress(archive.getvalue())


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def unpack(database: Database, release: Release, content: bytes | None) -> Snapshot:
    if content is None or checksum(content) != release.sha256:
        raise StorageError(f"Release {release.number} does not match its checksum", "Restore a backup")
    arrays = dict(np.load(io.BytesIO(zstandard.decompress(content)), allow_pickle=False))
    description = orjson.loads(arrays["description"].tobytes())
    if description["format"] > FORMAT:
        raise StorageError(f"Release {release.number} was made by a newer Campaign", "Upgrade this one")
    facts, runs = Facts(**description["facts"]), [Entry(**run) for run in description["runs"]]
    qrels = Qrels(
        name=facts.track,
        topics=list(facts.topics),
        topic_codes=arrays["topic_codes"],
        documents=texts.from_buffer(arrays["documents"], arrays["offsets"]),
        grades=arrays["grades"],
    )
    stored = zip(description["measures"], arrays["values"], arrays["summaries"], strict=True)
    thinned = description["thinned"]
    computed = Computed(
        {name: Measured(name, average, sign, values, summary) for (name, average, sign), values, summary in stored},
        {name: [range(*each) for each in found] for name, found in description["groups"].items()},
        Evidence(arrays["sole_team"], arrays["pooled_at"], Opinions(*arrays["opinions"])),
        FewerJudgments(
            thinned["judgments"], dict(zip(thinned["measures"], arrays["thinned_tau"].tolist(), strict=True))
        ),
    )
    return Snapshot(database, release.sha256, release.track_id, facts, runs, qrels, computed)


def load(database: Database, release: Release) -> Snapshot:
    return _load(database, release.id, release.sha256)


@lru_cache(maxsize=4)
def _load(database: Database, release_id: int, sha256: str) -> Snapshot:
    """The checksum is part of the cache's key, since a restored database can give an id to another release."""
    with database.read() as session:
        stored = session.get(ReleaseContent, release_id)
        return unpack(database, session.get_one(Release, release_id), stored.content if stored else None)
