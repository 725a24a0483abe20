"""A server process that can be killed, and a client that outlasts that."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any, Self

import httpx

PROGRAM = (sys.executable, "-m", "campaign")
PATIENCE_SECONDS = 120


def environment(url: str) -> dict[str, str]:
    """For a command on this database, whatever else the caller has configured."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CAMPAIGN_")}
    return inherited | {"CAMPAIGN_DATABASE_URL": url}


class Server:
    """`campaign serve` on a free port, in a process group of its own. It logs to a file in `folder`."""

    def __init__(self, url: str, folder: Path, workers: int = 2) -> None:
        self.url, self.folder, self.workers = url, folder, workers
        self.address, self.is_up = "", threading.Event()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        log = self.folder / "server.log"
        with log.open("ab") as output:
            start = output.tell()
            self.process = subprocess.Popen(
                [*PROGRAM, "serve", "--host", "127.0.0.1", "--port", "0", "--workers", str(self.workers)],
                env=environment(self.url),
                cwd=self.folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := re.search(rb" at (http://127\.0\.0\.1:\d+)\n", said := log.read_bytes()[start:])):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"The server did not start: {said.decode()}")
            time.sleep(0.02)
        self.address = found[1].decode()
        self.is_up.set()

    def kill(self) -> None:
        """SIGKILL for the master and its workers at once."""
        self.is_up.clear()
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Client:
    """One person's calls to the API of one track."""

    def __init__(self, server: Server, track: str, token: str) -> None:
        self.server, self.track = server, track
        headers = {"Authorization": f"Bearer {token}"}
        # There is no TLS on loopback, so loading certificates would only cost time.
        self.http = httpx.Client(headers=headers, timeout=PATIENCE_SECONDS, trust_env=False, verify=False)

    def close(self) -> None:
        self.http.close()

    def call(self, method: str, path: str, **content: Any) -> httpx.Response:
        return self.http.request(method, f"{self.server.address}/api/v1/tracks/{self.track}/{path}", **content)

    def insist(self, method: str, path: str, **content: Any) -> tuple[httpx.Response, bool]:
        """Send the same request until it is answered. Also says whether an attempt was cut off."""
        cut_off, deadline = False, time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and self.server.is_up.wait(PATIENCE_SECONDS):
            try:
                response = self.call(method, path, **content)
                if response.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                    return response, cut_off
            except httpx.TransportError:
                pass
            cut_off = True
            time.sleep(0.05)
        raise TimeoutError(f"{method} {path} was never answered")
