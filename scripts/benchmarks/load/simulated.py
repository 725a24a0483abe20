"""Simulated documents, runs and people, and tracks that are ready for them."""

import random
from dataclasses import dataclass

from campaign.db.models.tracks import Role
from campaign.formats.streams import Upload
from campaign.formats.topics import Topic
from campaign.services import assignments, collections, members, pools, submissions, topics, tracks, verification
from campaign.services.accounts import tokens
from campaign.services.context import Context

COLLECTION = "simulated"


@dataclass(frozen=True)
class Shape:
    """The size of a track: a run ranks `depth` of the documents for each topic."""

    topics: int = 50
    depth: int = 1000
    documents: int = 528_000

    def ids(self) -> list[str]:
        return [f"SIM-{number:07}" for number in range(self.documents)]

    def run(self, tag: str) -> Upload:
        """Runs overlap as real ones do: a topic's documents come from one stretch of the collection."""
        chance, stretch = random.Random(tag), min(self.documents, 10 * self.depth)
        lines = (
            f"{topic} Q0 SIM-{(topic * stretch + place) % self.documents:07} {rank} {self.depth - rank}.5 {tag}\n"
            for topic in range(1, self.topics + 1)
            for rank, place in enumerate(chance.sample(range(stretch), self.depth), 1)
        )
        return Upload(f"{tag}.run", "".join(lines).encode())


def load_collection(ctx: Context, shape: Shape) -> None:
    lines = "".join(f"{name}\tThe simulated text of {name}.\n" for name in shape.ids())
    collections.load(ctx, COLLECTION, [Upload("simulated.tsv", lines.encode())])


def open_track(ctx: Context, track: str, shape: Shape, teams: int) -> list[str]:
    """A track that is open for runs. Returns a token for each team."""
    tracks.create(ctx, track, collection=COLLECTION, grades="0,1,2", max_depth=shape.depth)
    topics.load(ctx, track, [Topic(str(number), {"title": "Simulated"}) for number in range(1, shape.topics + 1)])
    tracks.open_track(ctx, track)
    for number in range(teams):
        members.add_user(ctx, f"participant-{number}", track=track, role=Role.PARTICIPANT, team=f"team-{number}")
    return [tokens.create(ctx, f"participant-{number}") for number in range(teams)]


def judging_track(ctx: Context, track: str, shape: Shape, runs: int, depth: int, assessors: int) -> dict[str, str]:
    """A track whose pool is assigned. Returns each assessor's token by name."""
    open_track(ctx, track, shape, 0)
    given = [submissions.Submission(shape.run(f"run-{number}"), f"team-{number // 3}") for number in range(runs)]
    submissions.submit(ctx, track, given)
    tracks.close_track(ctx, track)
    pools.build(ctx, track, depth)
    names = [f"assessor-{number}" for number in range(assessors)]
    assignments.assign(ctx, track, names, overlap=0.2)
    return {name: tokens.create(ctx, name) for name in names}


def faults(ctx: Context, track: str | None = None) -> list[str]:
    """What `campaign verify` finds."""
    return [f"{each.check}: {fault}" for each in verification.verify(ctx, track) for fault in each.faults]
