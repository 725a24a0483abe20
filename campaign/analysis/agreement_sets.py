"""Agreement between sets of qrels, one for each assessor."""

from collections.abc import Mapping, Sequence

import numpy as np

from campaign.analysis.agreement import Ratings, Report, measure, scale_of
from campaign.formats import texts
from campaign.formats.qrels import Qrels


def compare_sets(
    sets: Mapping[str, Qrels],
    relevant_from: int,
    *,
    grades: Sequence[int] | None = None,
    topics: Sequence[str] = (),
    panel: Sequence[str] | None = None,
    primary: Mapping[str, str] | None = None,
) -> Report:
    """`grades` is the scale, or else those in use; `topics` sets their order; `primary` maps a topic to an assessor."""
    ratings = ratings_of(sets, topics)
    places = {name: place for place, name in enumerate(sets)}
    first = np.array([places.get((primary or {}).get(topic, ""), -1) for topic in ratings.topics], dtype=np.int64)
    return measure(ratings, scale_of(ratings.grade if grades is None else grades, relevant_from), panel, first)


def ratings_of(sets: Mapping[str, Qrels], topics: Sequence[str] = ()) -> Ratings:
    """As in trec_eval, a negative grade counts as unjudged."""
    every = list(sets.values()) or [Qrels.of([], [], [])]
    names = list(dict.fromkeys([*topics, *(topic for qrels in every for topic in qrels.topics)]))
    codes = {name: code for code, name in enumerate(names)}
    topic = np.concatenate(
        [np.array([codes[name] for name in each.topics], np.int64)[each.topic_codes] for each in every]
    )
    document, distinct = texts.encode(texts.concatenate([qrels.documents for qrels in every]))
    assessor = np.repeat(np.arange(len(every)), [len(qrels) for qrels in every])
    grade = np.concatenate([qrels.grades for qrels in every])
    return Ratings(names, list(sets), topic, topic * len(distinct) + document, assessor, grade).where(grade >= 0)
