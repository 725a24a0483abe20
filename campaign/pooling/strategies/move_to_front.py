from collections import deque
from collections.abc import Iterator

import numpy as np

from campaign.pooling.candidates import Candidates
from campaign.pooling.registry import RELEVANT, Verdicts, strategy


@strategy("move-to-front", "move-to-front", adaptive=True)
def move_to_front(candidates: Candidates, verdicts: Verdicts, random: np.random.Generator) -> Iterator[int]:
    """Stay on the run of highest priority while its documents are relevant; a miss costs it 1.

    Cormack, Palmer and Clarke (1998). All runs start level, so the order of priority is a queue, and a miss sends
    a run to its back. A document that another run has already supplied is passed over.
    """
    lists = candidates.lists()
    queue = deque(iter(lists[run]) for run in random.permutation(len(lists)))
    supplied = set()
    while queue:
        run = queue.popleft()
        for document in run:
            if document not in supplied:
                supplied.add(document)
                yield document
                if verdicts[document] != RELEVANT:
                    queue.append(run)
                    break
