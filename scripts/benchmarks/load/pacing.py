"""People who keep to a timetable however slow the server is, through a client that costs little itself."""

import json
import random
import threading
import time
import uuid
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPConnection
from typing import Any

from .people import Person
from .server import PATIENCE_SECONDS, Client, Server


class PlainClient(Client):
    """It shares the machine with the server, and httpx would take a good part of that."""

    def __init__(self, server: Server, track: str, token: str | None = None) -> None:
        self.server, self.track = server, track
        self._connection = HTTPConnection(server.address.removeprefix("http://"), timeout=PATIENCE_SECONDS)
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})

    def close(self) -> None:
        self._connection.close()

    def ask(self, path: str, body: dict[str, Any] | None = None) -> Any:
        method, sent = ("POST", json.dumps(body).encode()) if body else ("GET", None)
        self._connection.request(method, path, sent, self._headers)
        response = self._connection.getresponse()
        content = response.read()
        if response.status != HTTPStatus.OK:
            raise RuntimeError(f"{path} answered {response.status}: {content[:200]!r}")
        return json.loads(content)


@dataclass
class Idler(Person):
    """Asks for the health route once a second on average."""

    client: PlainClient
    # When each turn was due, and the seconds from then to its end, so that a backlog counts as waiting.
    waits: list[tuple[float, float]] = field(default_factory=list)

    def work(self, stop: threading.Event) -> None:
        chance = random.Random(self.name)
        due = time.perf_counter() + chance.random()
        while not stop.wait(due - time.perf_counter()):
            self.act(chance)
            self.waits.append((due, time.perf_counter() - due))
            due += chance.uniform(0.5, 1.5)

    def act(self, chance: random.Random) -> None:
        self.client.ask("/health")


@dataclass
class Judge(Idler):
    """Saves a grade and fetches the next document instead."""

    pair: dict[str, str] = field(default_factory=dict)

    def act(self, chance: random.Random) -> None:
        track = f"/api/v1/tracks/{self.client.track}"
        if self.pair:
            said = {"topic": self.pair["topic"], "document": self.pair["document"], "grade": chance.randrange(3)}
            self.client.ask(f"{track}/judgments", said | {"key": uuid.uuid4().hex})
            self.acknowledged.append((self.name, *said.values()))
        self.pair = self.client.ask(f"{track}/queue/next")
