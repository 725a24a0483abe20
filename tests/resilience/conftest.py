import shutil
from contextlib import closing

import pytest

from campaign.db.engine import Database
from campaign.services import backups
from campaign.services.context import Context
from scripts.benchmarks.load.postgresql import Cluster
from tests.resilience.campaigns import everything, whole_campaign
from tests.support import program


@pytest.fixture(scope="session")
def cluster():
    """A PostgreSQL server of these tests' own, with fsync on, which they may crash."""
    program("initdb")
    with Cluster() as own:
        yield own


@pytest.fixture
def connect():
    """Gives the operator's context for a URL, and closes it at the end."""
    made = []

    def context(url, **options):
        made.append(Database(url, **options))
        return Context(made[-1], is_operator=True)

    yield context
    for database in made:
        database.close()


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """The SQLite file of a whole campaign, which no test may change."""
    ctx = Context.operator(f"sqlite:///{tmp_path_factory.mktemp('whole')}/original.db")
    with closing(ctx.database):
        whole_campaign(ctx)
    return ctx.database.path


@pytest.fixture
def copy(original, connect, tmp_path):
    return connect(f"sqlite:///{shutil.copy(original, tmp_path / 'campaign.db')}")


@pytest.fixture(scope="session")
def saved(original):
    """A backup of the whole campaign, and all that it should hold."""
    ctx, file = Context.operator(f"sqlite:///{original}"), original.with_name("whole.backup")
    with closing(ctx.database):
        backups.backup(ctx, file)
        return file, everything(ctx)
