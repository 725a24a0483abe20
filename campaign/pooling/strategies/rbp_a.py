from collections.abc import Iterator

import numpy as np

from campaign.pooling.candidates import Candidates
from campaign.pooling.registry import Verdicts, strategy

PERSISTENCE = 0.8


@strategy("rbp-a", "RBP-A")
def rbp_a(candidates: Candidates, verdicts: Verdicts, random: np.random.Generator) -> Iterator[int]:
    """The documents that weigh most in the runs' rank-biased precision.

    A document's weight is the sum over runs of (1 - p) p^(rank - 1). Moffat, Webber and Zobel (2007), method A.
    """
    run, document = np.nonzero(candidates.listed)
    parts = (1 - PERSISTENCE) * PERSISTENCE ** (candidates.ranks[run, document] - 1.0)
    weight = np.bincount(document, parts, minlength=len(verdicts))
    yield from np.lexsort((random.random(len(weight)), -weight)).tolist()
