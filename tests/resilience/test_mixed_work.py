"""Every kind of change at once. Whatever the order, each is done or refused, and the campaign stays consistent."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

from campaign.errors import CampaignError, StorageError
from campaign.services import (
    adjudication,
    assignments,
    backups,
    imports,
    judgments,
    members,
    pools,
    queue,
    runs,
    topics,
    tracks,
)
from campaign.services.results import releases
from scripts.benchmarks.load.simulated import faults
from tests.factories import make_track, qrels_file, submit

TOPICS, ASSESSORS, STEPS = ("1", "2", "3"), ("assessor-1", "assessor-2", "assessor-3"), 6
DOCUMENTS = [f"d{number}" for number in range(40)]


def ranking(chance):
    return {topic: " ".join(chance.sample(DOCUMENTS, 20)) for topic in TOPICS}


def judge(ctx, chance):
    for item in queue.next_items(ctx, "t"):
        grade = chance.choice([0, 0, 0, 1, 1, 1, None])
        judgments.record(ctx, "t", item.topic, item.document, grade, cannot_judge=grade is None)
        if chance.random() < 0.2:
            judgments.undo(ctx, "t")


def organise(turns, ctx, chance):
    """Each kind of change in turn."""
    topic, document, tag = chance.choice(TOPICS), chance.choice(DOCUMENTS), "late"
    grades = qrels_file({topic: " ".join(f"{each}={chance.randrange(2)}" for each in chance.sample(DOCUMENTS, 10))})
    steps = [
        lambda: imports.import_judgments(ctx, "t", grades, chance.choice([*ASSESSORS, "outsider"])),
        lambda: imports.retract(ctx, "t", 1),
        lambda: adjudication.adjudicate(ctx, "t", topic, document, 1),
        lambda: assignments.reassign(ctx, "t", [chance.choice(ASSESSORS)], topics=[topic]),
        lambda: pools.build(ctx, "t", chance.randint(5, 20)),
        lambda: submit(ctx, tag, ranking(chance), late=True, replace=True),
        lambda: runs.withdraw(ctx, "t", tag),
        lambda: topics.set_left_out(ctx, "t", ["3"], True),
        lambda: tracks.edit(ctx, "t", trec_eval=9),
        lambda: tracks.edit(ctx, "t", grade_rule="majority"),
        lambda: releases.publish(ctx, "t", releases.Request(allow_incomplete=True)),
    ]
    steps[next(turns) % len(steps)]()


def test_the_campaign_and_a_backup_taken_meanwhile_are_consistent(ctx, connect, tmp_path):
    chance = random.Random(0)
    make_track(ctx, topic_ids=TOPICS, runs={tag: ranking(chance) for tag in "abc"}, phase="closed")
    pools.build(ctx, "t", 8)
    assignments.assign(ctx, "t", ASSESSORS, overlap=0.5)
    assessors = [ctx.as_user(members.add_user(ctx, name).user_id) for name in ASSESSORS]

    def work(step, person, own_seed):
        own, done = random.Random(own_seed), 0
        for _ in range(STEPS):
            try:
                step(person, own)
                done += 1
            except StorageError:
                raise
            except CampaignError:
                pass
        return done

    # Each assessor has two tabs open.
    people = [*((judge, assessor) for assessor in assessors * 2), *[(partial(organise, count()), ctx)] * 2]
    with ThreadPoolExecutor(len(people)) as threads:
        working = [threads.submit(work, step, person, chance.random()) for step, person in people]
        backups.backup(ctx, tmp_path / "b")
        meanwhile = faults(ctx)
        assert min(each.result() for each in working) > 0
    restored = connect(f"sqlite:///{tmp_path}/restored.db")
    backups.restore(restored, tmp_path / "b")
    assert (meanwhile, faults(ctx), faults(restored)) == ([], [], [])
