import pytest

from campaign.formats.documents import chunks
from campaign.services.collections import reading, sorter


@pytest.fixture(autouse=True)
def _small_steps(monkeypatch):
    """A few hundred documents then take many chunks, transactions and batches, as millions do."""
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(reading, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(reading, "COMMIT_BYTES", 500)
    monkeypatch.setattr(reading, "WHOLE_FILE_BYTES", 2000)
    monkeypatch.setattr(reading, "WHOLE_FILE_BYTES_WITHOUT_TEXT", 2000)
    monkeypatch.setattr(sorter, "BATCH_ROWS", 70)
