import os
import signal
import socket

import pytest

from campaign.errors import InputError, StateError
from campaign.services import collections, pools
from campaign.services.collections import LoadOptions, workers
from campaign.services.context import Context
from tests.documents import record, sgml
from tests.factories import make_track

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as started:
        yield started


@pytest.fixture
def ctx(sqlite_url):
    context = Context.operator(sqlite_url)
    yield context
    context.database.close()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Thirty small files and a large one, by a path that is relative to a folder where the workers are not."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    for file in [*(sgml(range(start, start + 20), f"{start}") for start in range(0, 600, 20)), sgml(range(600, 900))]:
        (tmp_path / "docs" / file.name).write_bytes(file.content)
    return "docs"


def test_fill_and_refusals_come_back_from_the_cluster(ctx, cluster, folder, tmp_path):
    address = cluster.scheduler_address
    collections.load(ctx, "c", [folder], LoadOptions(ids_only=True), scheduler=address)
    make_track(ctx, collection="c", runs={"r": {"1": "d7 d899"}}, phase="closed")
    pools.build(ctx, "t", 10)
    assert collections.fill(ctx, "c", scheduler=address)[1] == set()
    assert collections.stats(ctx, "c")[1:3] == (900, 2)

    (tmp_path / folder / "z").write_text("<DOC>")
    with pytest.raises(InputError, match="z, line 1"):
        collections.load(ctx, "broken", [folder], scheduler=address)


def test_a_worker_killed_midway_loses_and_doubles_nothing(ctx, cluster, folder):
    victim = cluster.workers[0].pid
    steps = []

    def progress(step, done, total):
        steps.append(step)
        if len(steps) == 10:
            os.kill(victim, signal.SIGKILL)

    assert collections.load(ctx, "c", [folder], progress=progress, scheduler=cluster.scheduler_address).added == 900
    assert steps.count("Reading documents") > 20
    assert all(collections.show(ctx, "c", f"d{n}")[0] == record(n).encode() for n in range(0, 900, 10))


def test_a_scheduler_that_does_not_answer(ctx, folder, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(StateError, match="Check the scheduler"):
            collections.load(ctx, "c", [folder], scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
