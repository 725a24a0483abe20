"""Simulated assessors and teams who note what the server has acknowledged, and the audit of their notes."""

import hashlib
import random
import threading
import time
import uuid
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count

import httpx
from sqlalchemy import select

from campaign.db.models.judgments import Judgment
from campaign.db.models.runs import Run
from campaign.db.models.tracks import Topic, Track
from campaign.db.models.users import User
from campaign.formats.streams import Upload
from campaign.services.context import Context

from .server import Client
from .simulated import Shape


@dataclass
class Person(ABC):
    name: str
    client: Client
    acknowledged: list[tuple[object, ...]] = field(default_factory=list)
    # Saves that had to be sent again, and those of them that turned out to be stored already.
    cut_off: int = 0
    stored_unanswered: int = 0

    @abstractmethod
    def work(self, stop: threading.Event) -> None:
        """Keep sending until told to stop."""


@dataclass
class Assessor(Person):
    """One who is `keyed` names each save, as the judging page does; the others send the bare judgment again."""

    keyed: bool = True
    pause: float = 0
    # When each save began, and the seconds until the next document was there.
    waits: list[tuple[float, float]] = field(default_factory=list)

    def work(self, stop: threading.Event) -> None:
        chance, item = random.Random(self.name), self._next()
        while not stop.wait(chance.uniform(0, 2 * self.pause)):
            said = {"topic": item["topic"], "document": item["document"], "grade": chance.randrange(3)}
            began, key = time.perf_counter(), {"key": uuid.uuid4().hex} if self.keyed else {}
            response, cut_off = self.client.insist("POST", "judgments", json=said | key)
            status = response.raise_for_status().json()["status"]
            self.acknowledged.append((self.name, *said.values()))
            self.cut_off += cut_off
            self.stored_unanswered += status == "repeated"
            item = self._next()
            self.waits.append((began, time.perf_counter() - began))

    def _next(self) -> dict[str, str]:
        response = self.client.insist("GET", "queue/next")[0].raise_for_status()
        if response.status_code == httpx.codes.NO_CONTENT:
            raise RuntimeError(f"{self.name} has run out of work: the pool is too small for this trial")
        return dict(response.json())


@dataclass
class Team(Person):
    shape: Shape = field(default_factory=Shape)

    def work(self, stop: threading.Event) -> None:
        for number in count():
            if stop.is_set():
                return
            self.upload(self.shape.run(f"{self.name}-run-{number}"))

    def upload(self, run: Upload) -> None:
        response, cut_off = self.client.insist("POST", "runs", files={"file": (run.name, run.content)})
        if cut_off and response.json().get("counts") == {"tag-taken": 1}:
            self.stored_unanswered += 1
        else:
            response.raise_for_status()
        self.cut_off += cut_off
        self.acknowledged.append((run.name, hashlib.sha256(run.content).hexdigest()))


@contextmanager
def working(people: Sequence[Person]) -> Iterator[threading.Event]:
    """Everyone works until the block ends, and then finishes their save. The event is set early if one fails."""
    stop = threading.Event()

    def work(person: Person) -> None:
        with closing(person.client):
            try:
                person.work(stop)
            finally:
                stop.set()

    with ThreadPoolExecutor(len(people)) as threads:
        running = [threads.submit(work, person) for person in people]
        try:
            yield stop
        finally:
            stop.set()
    for each in running:
        each.result()


def audit(ctx: Context, people: Sequence[Person]) -> tuple[int, int]:
    """How many acknowledged saves are not stored, and how many stored ones are beyond those acknowledged."""
    judged = select(User.name, Topic.name, Judgment.document, Judgment.grade).select_from(Judgment)
    judged = judged.join(User).join(Topic, Topic.id == Judgment.topic_id).where(Judgment.import_id.is_(None))
    open_tracks = {person.client.track for person in people if isinstance(person, Team)}
    uploaded = select(Run.file_name, Run.sha256).join(Track).where(Track.name.in_(open_tracks))
    with ctx.database.read() as session:
        stored = Counter((*row,) for query in (judged, uploaded) for row in session.execute(query))
    acknowledged = Counter(each for person in people for each in person.acknowledged)
    return (acknowledged - stored).total(), (stored - acknowledged).total()
