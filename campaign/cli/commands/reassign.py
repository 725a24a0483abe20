"""`campaign reassign`: move work that is not done yet."""

import click

from campaign.cli.common import example, operator, say
from campaign.cli.judging import tell_assigned, topics_option
from campaign.errors import counted


@click.command(
    epilog=example(
        "reassign dl19 --from assessor-1 --to assessor-2 --to assessor-3",
        "reassign dl19 --topics 19335 --to assessor-3",
    )
)
@click.argument("track")
@click.option("--from", "source", metavar="NAME", help="Whose work moves.  [default: each named topic's assessor]")
@click.option("--to", multiple=True, required=True, metavar="NAME", help="Who takes it; several share it evenly.")
@topics_option
def command(track: str, source: str | None, to: tuple[str, ...], topics: list[str] | None) -> None:
    """Move what is not judged yet to other assessors, a whole topic at a time. Judgments already made stay."""
    from campaign.services.assignments import reassign

    done = reassign(operator(), track, to, source=source, topics=topics)
    say(f"Moved {counted(done.pairs, 'pair')} of {counted(done.topics, 'topic')}.")
    tell_assigned(done)
