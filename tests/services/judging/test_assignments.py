from collections import Counter

import pytest

from campaign.db.models.pools import Order
from campaign.db.models.tracks import Role
from campaign.errors import InputError, StateError
from campaign.services import assignments, grades, judgments, members, pools, topics, workloads
from tests.factories import make_track, submit
from tests.judging import as_person, assigned, judge_all, official, pooled_track, take_in, upcoming

SIZES = {"1": 12, "2": 8, "3": 6, "4": 4}
RUN = {topic: " ".join(f"d{number:02}" for number in range(size, 0, -1)) for topic, size in SIZES.items()}


@pytest.fixture
def track(ctx):
    pooled_track(ctx, {"r": RUN}, depth=20, topic_ids=SIZES)


def owners(ctx):
    return {load.topic: load.assessor for load in workloads.by_topic(ctx, "t")}


def copies(*people):
    return Counter(Counter(pair for person in people for pair in upcoming(person)).values())


def test_whole_topics_are_balanced_by_size(ctx, track):
    people = assigned(ctx, "one", "two")
    assert owners(ctx) == {"1": "one", "2": "two", "3": "two", "4": "one"}
    assert copies(*people) == {1: 30}
    assert assignments.assign(ctx, "t", ["one", "three"]).pairs == 0


def test_a_topic_goes_to_its_author_first(ctx, track):
    topics.save(ctx, "t", "1", {"title": "Mine"}, author="two")
    topics.save(ctx, "t", "2", {"title": "Not judging"}, author="absent")
    assigned(ctx, "one", "two")
    assert owners(ctx) == {"1": "two", "2": "one", "3": "one", "4": "two"}


def test_the_overlap_is_exact_and_can_be_changed(ctx, track):
    with pytest.raises(InputError, match="at least two"):
        assigned(ctx, "one", "ONE", overlap=0.2)
    with pytest.raises(InputError, match="from 0 to 1"):
        assigned(ctx, "one", "two", overlap=20)
    names = "one", "two", "three"
    assert copies(*assigned(ctx, *names, overlap=0.2)) == {1: 24, 2: 6}
    assert copies(*assigned(ctx, *names)) == {1: 24, 2: 6}
    assert copies(*assigned(ctx, *names, overlap=0.5)) == {1: 15, 2: 15}
    assert copies(*assigned(ctx, *names, overlap=0)) == {1: 30}


def test_the_order_is_by_id_or_seeded_never_by_rank(ctx, track):
    (one,) = assigned(ctx, "one", order=Order.RANDOM, seed=1)
    shuffled = upcoming(one, topic="1")
    assigned(ctx, "one", order=Order.RANDOM, seed=2)
    other = upcoming(one, topic="1")
    assigned(ctx, "one", order=Order.ID)
    by_id = upcoming(one, topic="1")
    assert by_id == sorted(shuffled)
    assert len({tuple(each) for each in (shuffled, other, by_id, by_id[::-1])}) == 4
    assigned(ctx, "one", order=Order.RANDOM, seed=2)
    assert upcoming(one, topic="1") == other


def test_deepening_and_a_late_run_keep_every_judgment(ctx):
    pooled_track(ctx, depth=1)
    one, two = assigned(ctx, "one", "two")
    judgments.record(one, "t", "1", "b", 2)
    submit(ctx, "late", {"1": "A b", "2": "e"}, "team-late", late=True)
    built = pools.build(ctx, "t", 3)
    assert (built.pairs, built.added, built.assigned) == (8, 4, 4)
    assert official(ctx) == {("1", "b"): 2}
    assert (upcoming(one), len(upcoming(two))) == ([("1", each) for each in "Aacx"], 3)


def test_graded_pairs_are_handed_out_only_when_asked(ctx):
    pooled_track(ctx, depth=1)
    take_in(ctx, "earlier", {"1": "a=1", "2": "e=1 f=1"})
    assert upcoming(assigned(ctx, "one")[0]) == [("1", "b")]
    assert len(upcoming(assigned(ctx, "one", again=True)[0])) == 4


def test_reassigning_moves_what_is_left_and_keeps_the_overlap(ctx, track):
    one, two = assigned(ctx, "one", "two", overlap=0.5)
    first, second = upcoming(one, 2, topic="1")
    judgments.record(one, "t", *first, 2)
    left = len(upcoming(one))
    assert assignments.reassign(ctx, "t", ["three"], source="one").pairs == left
    three = as_person(ctx, "three")
    assert (upcoming(one), len(upcoming(three)), owners(ctx)["1"]) == ([], left, "three")

    judgments.record(one, "t", *second, 2)  # it was still on its way
    assert second not in upcoming(three)
    judge_all(two, lambda *pair: 2)
    judge_all(three, lambda *pair: 2)
    assert (len(official(ctx)), sum(each.graded for each in workloads.by_assessor(ctx, "t"))) == (30, 45)


def test_reassigning_to_the_second_assessor_never_seats_them_twice(ctx, track):
    one, two = assigned(ctx, "one", "two", overlap=0.5)
    assignments.reassign(ctx, "t", ["two"], source="one")
    assert (upcoming(one), len(judge_all(two)), grades.missing(ctx, "t")) == ([], 30, [])
    with pytest.raises(StateError, match="no such work"):
        assignments.reassign(ctx, "t", ["three"], source="one")


def test_there_must_be_a_pool(ctx):
    make_track(ctx, phase="closed")
    with pytest.raises(StateError, match="Build the pool"):
        assigned(ctx, "one")
    assert workloads.by_assessor(ctx, "t") == []


def test_an_organiser_cannot_give_work_to_a_strangers_account(ctx, track):
    members.add_user(ctx, "chair", track="t", role=Role.ORGANISER)
    members.add_user(ctx, "stranger")
    with ctx.database.write() as session:
        members.get_user(session, "stranger").password_hash = "any"
    with pytest.raises(InputError, match="no role in this track"):
        assignments.assign(as_person(ctx, "chair"), "t", ["stranger"])
    assert assignments.assign(as_person(ctx, "chair"), "t", ["chair", "new"]).new_users == ["new"]


def test_work_that_was_moved_away_does_not_come_back(ctx):
    pooled_track(ctx, {"r": RUN}, depth=4, topic_ids=SIZES)
    one, two = assigned(ctx, "one", "two", overlap=0.5)
    assignments.reassign(ctx, "t", ["two"], source="one")
    pools.build(ctx, "t", 20)
    assert (upcoming(one), len(upcoming(two))) == ([], 30)


def test_pairs_of_someone_who_lost_the_role_are_waiting(ctx, track):
    one, _ = assigned(ctx, "one", "two")
    judgments.record(one, "t", *upcoming(one)[0], 1)
    left = len(upcoming(one))
    members.remove_role(ctx, "t", "one", Role.ASSESSOR)
    assert workloads.totals(ctx, "t").waiting == left > 0
    assert assignments.reassign(ctx, "t", ["two"], source="one").waiting == 0
