"""Small pooled tracks, and assessors who work in them."""

from campaign.services import assignments, grades, imports, judgments, members, pools, queue
from tests.factories import make_track, qrels_file

RUNS = {"r1": {"1": "a b c d", "2": "e f"}, "r2": {"1": "b a x y", "2": "f g"}}


def pooled_track(ctx, runs=RUNS, depth=10, **settings):
    make_track(ctx, runs=runs, phase="closed", **{"grades": [0, 1, 2]} | settings)
    return pools.build(ctx, "t", depth)


def as_person(ctx, name):
    with ctx.database.read() as session:
        return ctx.as_user(members.get_user(session, name).id)


def assigned(ctx, *names, **options):
    """Assign the pool of track `t`, and give each assessor's context."""
    assignments.assign(ctx, "t", names, **options)
    return [as_person(ctx, name) for name in names]


def upcoming(assessor, count=50, **options):
    return [(item.topic, item.document) for item in queue.next_items(assessor, "t", count, **options)]


def judge_all(assessor, grade=lambda topic, document: 1):
    """Work through a queue, and give the pairs in the order met."""
    met = []
    while pairs := upcoming(assessor, 1):
        judgments.record(assessor, "t", *pairs[0], grade(*pairs[0]))
        met += pairs
    return met


def take_in(ctx, assessor, judged, **options):
    return imports.import_judgments(ctx, "t", qrels_file(judged), assessor, **options)


def in_track(ctx, function):
    with ctx.read("t", grades.Action.VIEW_JUDGMENTS) as work:
        return function(work.session, work.track)


def official(ctx):
    """The official grades, which must also be what the judgments give from scratch."""
    assert in_track(ctx, grades.verify) == []
    return {(topic, document): grade for topic, document, grade in grades.export(ctx, "t").rows()}
