import pytest

from campaign.db.engine import Database
from campaign.services.context import Context
from scripts.benchmarks.load.postgresql import Cluster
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
