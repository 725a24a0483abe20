"""Lists `trec-eval` in the help. The entry point normally reaches it without Click."""

import click

from campaign.cli.common import example


@click.command(
    "trec-eval",
    add_help_option=False,
    context_settings={"ignore_unknown_options": True},
    epilog=example("trec-eval -q -m map -m nDCG@10 qrels.txt runs/*.gz"),
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Score run files as trec_eval does, with no database."""
    from campaign.cli.trec_eval import main

    raise click.exceptions.Exit(main(arguments))
