"""A small campaign that has been through every step, and ways to look at all that a database holds."""

import sqlalchemy as sa

from campaign.db.models import metadata
from campaign.db.models.tracks import Role
from campaign.formats.streams import Upload
from campaign.services import assignments, collections, imports, judgments, members, pools, queue, tracks
from campaign.services.accounts import tokens
from campaign.services.results import releases
from tests.factories import make_track, qrels_file, submit


def whole_campaign(ctx):
    """The track `t`, released. Returns the context of its assessor."""
    texts = "".join(f"{name}\tText of {name}: 検索 \\ 'é'\n" for name in "abcdef")
    collections.load(ctx, "c", [Upload("c.tsv", texts.encode())])
    runs = {"one": {"1": "a b c", "2": "d e"}, "two": {"1": "c b", "2": "f e"}}
    make_track(ctx, runs=runs, collection="c", deadline="2099-06-30 23:59", timezone="Asia/Tokyo")
    submit(ctx, "two", {"2": "e f", "1": "b c"}, "team-two", replace=True)
    members.add_user(ctx, "participant-1", track="t", role=Role.PARTICIPANT, team="team-one")
    tracks.close_track(ctx, "t")
    pools.build(ctx, "t", 2)
    assessor = ctx.as_user(members.add_user(ctx, "assessor-1", track="t", role=Role.ASSESSOR).user_id)
    assignments.assign(ctx, "t", ["assessor-1"])
    for number, item in enumerate(queue.next_items(assessor, "t", 10)):
        remarks = {"note": "\\N\ttab\nline 🙂", "passages": ['"quoted" \\ 検索'], "seconds": 0.1 + 0.2}
        judgments.record(assessor, "t", item.topic, item.document, number % 2, **remarks)
    imports.import_judgments(ctx, "t", qrels_file({"1": "d=1 e=0"}), "assessor-2")
    tokens.create(ctx, name="assessor-1")
    releases.publish(ctx, "t")
    return assessor


def assessor_of(ctx):
    """The context of the assessor in a copy of the whole campaign."""
    return ctx.as_user(members.add_user(ctx, "assessor-1").user_id)


def everything(ctx):
    """Each table's rows as the program reads them. As text, so that the order of a mapping's keys counts."""
    with ctx.database.read() as session:
        return {
            table.name: [repr(row) for row in session.execute(sa.select(table).order_by(*table.primary_key))]
            for table in metadata().sorted_tables
        }
