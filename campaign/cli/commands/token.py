"""`campaign token`: API tokens."""

import click

from campaign.cli.common import example, format_option, operator, say, show


@click.group(epilog=example("token create member-1", "token list member-1"))
def command() -> None:
    """Make, list and revoke a person's API tokens."""


@command.command(epilog=example("token create member-1 --label cluster"))
@click.argument("name")
@click.option("--label", default="", help="What the token is for.")
def create(name: str, label: str) -> None:
    """Print a new token, which acts with that person's roles. Only its hash is stored."""
    from campaign.services.accounts import tokens

    click.echo(tokens.create(operator(), name, label))


@command.command("list", epilog=example("token list member-1"))
@click.argument("name")
@format_option
def list_tokens(name: str, style: str) -> None:
    """List a person's tokens."""
    from campaign.reports.tables import columns_of
    from campaign.services.accounts import tokens

    show(columns_of(tokens.list_tokens(operator(), name), "id", "label", "ending", "created_at"), style)


@command.command(epilog=example("token revoke member-1 3"))
@click.argument("name")
@click.argument("token_id", metavar="ID", type=int)
def revoke(name: str, token_id: int) -> None:
    """Revoke the token with that id in the person's list."""
    from campaign.services.accounts import tokens

    tokens.revoke(operator(), token_id, name)
    say("The token is revoked.")
