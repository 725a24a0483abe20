from collections.abc import Iterator

import numpy as np

from campaign.pooling.candidates import Candidates
from campaign.pooling.registry import DEPTH, Verdicts, strategy


@strategy(DEPTH, "depth-k")
def depth_order(candidates: Candidates, verdicts: Verdicts, random: np.random.Generator) -> Iterator[int]:
    """Every run's first document, then every run's second, and so on."""
    best = candidates.ranks.min(axis=0, where=candidates.listed, initial=np.iinfo(np.int32).max)
    yield from np.lexsort((random.random(len(best)), best)).tolist()
