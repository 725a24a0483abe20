from collections.abc import Iterator

import numpy as np

from campaign.pooling.candidates import Candidates
from campaign.pooling.registry import NOT_RELEVANT, OPEN, RELEVANT, Verdicts, strategy


@strategy("max-mean", "MaxMean", adaptive=True)
def max_mean(candidates: Candidates, verdicts: Verdicts, random: np.random.Generator) -> Iterator[int]:
    """The next document of the run with the highest (1 + relevant) / (2 + judged).

    Losada, Parapar and Barreiro (2016). Every judged document that a run lists counts, whichever run supplied it.
    """
    order = random.permutation(len(candidates.ranks))  # the first of equally good runs wins
    shuffled = candidates._replace(ranks=candidates.ranks[order])
    listed, runs = shuffled.listed.T, [iter(each) for each in shuffled.lists()]
    hits = 1.0 + listed[verdicts == RELEVANT].sum(axis=0)
    tries = 2.0 + listed[verdicts >= NOT_RELEVANT].sum(axis=0)
    while hits[best := (hits / tries).argmax()] > 0:
        document = next((each for each in runs[best] if verdicts[each] == OPEN), None)
        if document is None:
            hits[best] = -np.inf
            continue
        yield document
        if verdicts[document] >= NOT_RELEVANT:
            tries += listed[document]
        if verdicts[document] == RELEVANT:
            hits += listed[document]
