"""`campaign topics`: load, list, export, remove and leave out a track's topics."""

from pathlib import Path

import click

from campaign.cli.common import FILE, encoding_option, example, format_option, operator, say, show
from campaign.errors import sample


@click.group(epilog=example("topics load dl19 topics.tsv", "topics export dl19 --as jsonl"))
def command() -> None:
    """Load, list and export a track's topics."""


@command.command(
    epilog=example(
        "topics load robust03 topics.txt",
        "topics load cranfield cran.qry --ids-by-position",
        r"topics load microblog topics.txt --id-pattern 'MB(\d+)'",
    )
)
@click.argument("track")
@click.argument("file", type=FILE)
@click.option("--ids-by-position", is_flag=True, help="Number the topics 1, 2, 3 ... as Cranfield's qrels do.")
@click.option("--id-pattern", metavar="REGEX", help="Keep the part of each id that the first group matches.")
@click.option("--author", metavar="NAME", help="Who wrote them; they are offered their own topics to judge.")
@click.option("--replace", is_flag=True, help="Remove the track's topics that the file lacks.")
@encoding_option
def load(
    track: str,
    file: Path,
    ids_by_position: bool,
    id_pattern: str | None,
    author: str | None,
    replace: bool,
    encoding: str | None,
) -> None:
    """Add a file's topics to a track, and reword those that it already has. The dialect is recognised."""
    from campaign.formats import topics as files
    from campaign.services import topics

    if ids_by_position and id_pattern:
        raise click.UsageError("Give --ids-by-position or --id-pattern, not both.")
    records = files.read_topics(file, encoding)
    if ids_by_position:
        records = files.ids_by_position(records)
    if id_pattern:
        records = files.ids_by_pattern(records, id_pattern, str(file))
    loaded = topics.load(operator(), track, records, file=str(file), author=author, replace=replace)
    say(f"{loaded}. The ids are {sample(record.id for record in records)}.")
    if loaded.hidden_fields:
        say(f"Participants will not see {sample(loaded.hidden_fields, 10)}; `track edit --topic-fields` chooses.")


@command.command("list", epilog=example("topics list dl19"))
@click.argument("track")
@format_option
def list_topics(track: str, style: str) -> None:
    """List a track's topics."""
    from campaign.reports.tables import columns_of
    from campaign.services import topics

    listed = topics.list_topics(operator(), track)
    titles = [topic.fields.get("title") or next(iter(topic.fields.values())) for topic in listed]
    show(columns_of(listed, "id", "author", "left_out") | {"title": titles}, style)


@command.command(epilog=example("topics export dl19 --as tsv --for-participants > topics.tsv"))
@click.argument("track")
@click.option("--as", "--format", "style", type=click.Choice(["trec", "tsv", "jsonl"]), default="trec")
@click.option("--for-participants", is_flag=True, help="Only the fields that participants see before a release.")
def export(track: str, style: str, for_participants: bool) -> None:
    """Print a track's topics as a file."""
    from campaign.services import topics

    click.echo(topics.export(operator(), track, style, as_participant=for_participants).encode(), nl=False)


@command.command(epilog=example("topics remove dl19 1037798"))
@click.argument("track")
@click.argument("ids", nargs=-1, required=True)
def remove(track: str, ids: tuple[str, ...]) -> None:
    """Remove topics that have no runs or judgments."""
    from campaign.services import topics

    topics.remove(operator(), track, ids)
    say(f"Removed {sample(ids)}.")


@command.command("leave-out", epilog=example("topics leave-out dl19 1037798 --reason 'no relevant document'"))
@click.argument("track")
@click.argument("ids", nargs=-1, required=True)
@click.option("--reason", default="", help="For the journal.")
@click.option("--undo", is_flag=True, help="Put them back.")
def leave_out(track: str, ids: tuple[str, ...], reason: str, undo: bool) -> None:
    """Keep topics out of the queue, the scores and the released qrels. Their judgments are kept."""
    from campaign.services import topics

    topics.set_left_out(operator(), track, ids, not undo, reason)
    say(f"{'Put back' if undo else 'Left out'} {sample(ids)}.")
