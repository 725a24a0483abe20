import pytest

from campaign.services.context import Context


@pytest.fixture
def one_ctx(sqlite_url):
    """The operator's context on SQLite alone, for what does not depend on the database."""
    context = Context.operator(sqlite_url)
    yield context
    context.database.close()
