"""What a released version stored must open, whole, in this one. Each file here is that version's demo, backed up.

Add a file for each release that changes the schema or a stored format, and never replace one.
"""

import json
from pathlib import Path

import pytest

BACKUPS = sorted((Path(__file__).parent / "released").glob("*.backup"))


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_a_released_versions_data_restores_and_gives_its_results(cli, request, monkeypatch, backup, kind):
    if kind == "postgresql":
        monkeypatch.setenv("CAMPAIGN_DATABASE_URL", request.getfixturevalue("new_postgresql")())
    cli("restore", backup)
    cli("verify")
    scores = json.loads(cli("evaluate", "demo-published", "--format", "json").stdout)
    assert scores == [pytest.approx(row) for row in json.loads(backup.with_suffix(".json").read_text())]
    assert "Simulated news" in cli("collection", "show", "simulated-news", "SIM-0001").stdout
