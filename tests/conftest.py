import gc
import os
import shutil
import uuid

import pytest
import sqlalchemy as sa
from click.testing import CliRunner
from hypothesis import settings

from campaign.cli.root import root
from campaign.db.engine import Database
from campaign.services.context import Context
from tests.support import require

gc.set_threshold(200_000)  # as the command does; it saves a fifth of the time
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def _migrated(url):
    database = Database(url)
    with database.write():
        pass
    database.close()


@pytest.fixture(scope="session")
def _empty_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "empty.db"
    _migrated(f"sqlite:///{path}")
    return path


@pytest.fixture
def sqlite_url(_empty_sqlite, tmp_path):
    return f"sqlite:///{shutil.copy(_empty_sqlite, tmp_path / 'test.db')}"


@pytest.fixture(scope="session")
def new_postgresql():
    """Makes blank databases on the server that TEST_POSTGRESQL_URL names, and drops them at the end."""
    server = Database(require(os.environ.get("TEST_POSTGRESQL_URL"), "TEST_POSTGRESQL_URL is not set"))
    made = []
    with server.engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:

        def make(template="template0"):
            made.append(f"test_{uuid.uuid4().hex}")
            connection.exec_driver_sql(f"CREATE DATABASE {made[-1]} TEMPLATE {template}")
            return server.url.set(database=made[-1]).render_as_string(hide_password=False)

        yield make
        # Each drop waits for a checkpoint, and CI throws its whole server away.
        for name in () if os.environ.get("CI") == "true" else made:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    server.close()


@pytest.fixture(scope="session")
def _empty_postgresql(new_postgresql):
    url = new_postgresql()
    _migrated(url)
    return sa.make_url(url).database


@pytest.fixture
def postgresql_url(new_postgresql, _empty_postgresql):
    return new_postgresql(_empty_postgresql)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """An empty, migrated database of each kind."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def ctx(database_url):
    """The operator's context, on each kind of database."""
    context = Context.operator(database_url)
    yield context
    context.database.close()


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run `campaign ARGS` in an empty folder. A traceback fails the test, as does an exit code other than `code`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CAMPAIGN_DATABASE_URL", raising=False)

    def run(*arguments, code=0, input=None):
        result = CliRunner().invoke(root, [str(each) for each in arguments], input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
