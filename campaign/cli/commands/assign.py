"""`campaign assign`: share the pool among assessors."""

from typing import Any

import click

from campaign.cli.common import example, operator, say
from campaign.cli.judging import seed_option, tell_assigned, topics_option
from campaign.errors import counted


@click.command(
    epilog=example(
        "assign dl19 --assessor assessor-1 --assessor assessor-2 --overlap 0.2",
        "assign dl19 --assessor assessor-3 --topics 19335,47923 --order random --seed 7",
    )
)
@click.argument("track")
@click.argument("more", nargs=-1, metavar="")
@click.option("--assessor", "assessors", multiple=True, required=True, metavar="NAME...", help="Who judges.")
@click.option("--overlap", type=float, help="The share of pairs that a second assessor judges too.  [default: 0]")
@topics_option
@click.option("--order", type=click.Choice(["id", "random"]), help="The order within a topic.  [default: id]")
@seed_option
@click.option("--again", is_flag=True, help="Also hand out pairs that already have a grade.")
def command(track: str, assessors: tuple[str, ...], more: tuple[str, ...], order: str | None, **options: Any) -> None:
    """Give whole topics to assessors, evenly by size and to each topic's author first.

    A topic that has an assessor keeps them: `campaign reassign` moves work. A new overlap or order applies to it too.
    """
    from campaign.db.models.pools import Order
    from campaign.services.assignments import assign

    done = assign(operator(), track, [*assessors, *more], order=Order(order) if order else None, **options)
    say(f"Assigned {counted(done.topics, 'topic')}; there are {counted(done.pairs, 'more judgment')} to make.")
    if not done.topics and not done.pairs:
        say("Every pooled pair has an assessor or a grade. Move work with `campaign reassign`, or use --again.")
    tell_assigned(done)
