"""The limit on the document ids of a run or of qrels, which holds even where no collection checks them."""

import numpy as np

from campaign.errors import Problem
from campaign.formats import texts
from campaign.formats.columns import MAX_PROBLEMS
from campaign.formats.documents.record import MAX_ID_BYTES
from campaign.formats.pairs import Pairs


def long_ids(pairs: Pairs) -> list[Problem]:
    """No collection could hold these, and PostgreSQL could not index them."""
    rows = np.flatnonzero(np.diff(texts.buffers(pairs.documents)[1]) > MAX_ID_BYTES)[:MAX_PROBLEMS]
    cause = f"The document id is longer than {MAX_ID_BYTES:,} bytes"
    return [Problem("document-id", cause, "Use a shorter id", pairs.name, pairs.line(row)) for row in rows.tolist()]
