import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from campaign.formats.runs import Run
from campaign.measures.ranking import rank, share_vocabulary

DOCUMENTS = st.tuples(st.sampled_from(["", "x" * 7, "x" * 70]), st.text("abé0", min_size=1, max_size=9)).map("".join)
SCORES = st.sampled_from([0.0, -0.0, 1.0, 0.3, 0.30000001, 1e300, -np.inf])


@given(st.dictionaries(st.tuples(st.sampled_from("123"), DOCUMENTS), SCORES, min_size=1), st.sampled_from([9, 10]))
def test_the_rule_is_score_then_bytes_descending(scores, version):
    ranking = rank(Run.of(*zip(*scores, strict=True), list(scores.values())), version)
    with np.errstate(over="ignore"):
        compared = {pair: np.float32(score) if version == 9 else score for pair, score in scores.items()}
    ordered = sorted(scores, key=lambda pair: (compared[pair], pair[1].encode()), reverse=True)
    for topic in "123":
        assert ranking.documents(topic) == [document for its_topic, document in ordered if its_topic == topic]


def test_a_shared_vocabulary_gives_a_document_one_code():
    first, second = share_vocabulary([rank(Run.of("112", "aba", [1, 2, 3])), rank(Run.of("11", "ca", [1, 2]))])
    assert first.vocabulary is second.vocabulary
    assert (first.codes.tolist(), second.codes.tolist(), first.ranks().tolist()) == ([0, 1, 1], [1, 2], [1, 2, 1])
    assert second.documents("1", depth=1) == ["a"]


def test_long_and_short_stretches_of_ties_are_broken_alike():
    random = np.random.default_rng(1)
    documents = [f"{'x' * (number % 13)}{number}" for number in random.permutation(20_000)]
    scores = np.where(random.random(len(documents)) < 0.5, 0, random.integers(0, 3000, len(documents))).tolist()
    expected = [document for _, document in sorted(zip(scores, documents, strict=True), reverse=True)]
    assert rank(Run.of(["1"] * len(documents), documents, scores)).documents("1") == expected
