import pytest
from click.testing import CliRunner
from hypothesis import settings

from campaign.cli.root import root

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
