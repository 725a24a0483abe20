"""A throwaway PostgreSQL server that keeps its promises (fsync is on) and listens on a socket in its own folder."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path
from typing import Self


class Cluster:
    """Needs PostgreSQL's programs on PATH. They refuse to run as root, so root runs them as the user `postgres`."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="cluster-"))
        self._user = "postgres" if os.geteuid() == 0 else None
        self._numbers = count(1)

    def __enter__(self) -> Self:
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.crash()
        finally:
            shutil.rmtree(self.folder)

    def start(self) -> None:
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", f"-k {self.folder} -c listen_addresses=", "start")

    def crash(self) -> None:
        """Stop without a checkpoint or a word to any client, so that the next start has to recover."""
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def restart(self) -> None:
        self.crash()
        self.start()

    def new_database(self, *options: str) -> str:
        name = f"campaign_{next(self._numbers)}"
        self._run("createdb", "-h", str(self.folder), "-U", "postgres", "-T", "template0", *options, name)
        return f"postgresql://postgres@/{name}?host={self.folder}"

    def _run(self, *command: str) -> None:
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
