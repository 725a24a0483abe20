"""`campaign user`: people, their roles and their way in."""

import click

from campaign.cli.common import example, format_option, operator, say, show

_ROLE = click.Choice(["organiser", "participant", "assessor"], case_sensitive=False)
_team = click.option("--team", help="A participant's team; it is created if it is new.")


@click.group(epilog=example("user add assessor-1 --track dl19 --role assessor", "user link assessor-1"))
def command() -> None:
    """Add people, give them roles, and make the links by which they get in."""


@command.command(epilog=example("user add member-1 --track dl19 --role participant --team team-a"))
@click.argument("name")
@click.option("--track", help="The track in which they hold the role.")
@click.option("--role", type=_ROLE)
@_team
@click.option("--admin", is_flag=True, help="Make them an administrator, who organises every track.")
def add(name: str, track: str | None, role: str | None, team: str | None, admin: bool) -> None:
    """Add someone, or give a role to someone who exists. A new person has no password yet."""
    from campaign.db.models.tracks import Role
    from campaign.services import members
    from campaign.services.accounts import people

    ctx = operator()
    added = members.add_user(ctx, name, track=track, role=Role(role) if role else None, team=team, admin=admin)
    say(f"Added {added.name}." if added.new_user else f"{added.name} already exists.")
    if added.new_team:
        say(f"Created the team {team}.")
    if role:
        say(f"{added.name} is now {role} of {track}.")
    if admin:
        say(f"{added.name} is now an administrator.")
    if not people.has_login(ctx, name):
        say("They have no password: `campaign user link` makes a link to choose one.")


@command.command(epilog=example("user remove assessor-1 --track dl19 --role assessor", "user remove admin-2 --admin"))
@click.argument("name")
@click.option("--track")
@click.option("--role", type=_ROLE)
@click.option("--admin", is_flag=True, help="End their being an administrator.")
def remove(name: str, track: str | None, role: str | None, admin: bool) -> None:
    """Take a role away. What they submitted or judged stays."""
    if bool(track) != bool(role) or not (role or admin):
        raise click.UsageError("Give --track and --role, or --admin.")

    from campaign.db.models.tracks import Role
    from campaign.services import members
    from campaign.services.accounts import people

    if track and role:
        members.remove_role(operator(), track, name, Role(role))
        say(f"{name} is no longer {role} of {track}.")
    if admin:
        people.set_administrator(operator(), name, False)
        say(f"{name} is no longer an administrator.")


@command.command("list", epilog=example("user list"))
@format_option
def list_users(style: str) -> None:
    """List everyone with their roles."""
    from campaign.services.accounts import people

    everyone = people.everyone(operator())
    columns = {
        "name": [user.name for user, _ in everyone],
        "administrator": [user.is_admin for user, _ in everyone],
        "has_password": [user.password_hash is not None for user, _ in everyone],
        "roles": [", ".join(roles) for _, roles in everyone],
    }
    show(columns, style)


@command.command(epilog=example("user link assessor-1"))
@click.argument("name")
def link(name: str) -> None:
    """Print a one-time link with which someone chooses their first password, or a new one."""
    from campaign.services.accounts import links

    _print_link(links.password_link(operator(), name))


@command.command(epilog=example("user invite dl19 --role participant --team team-a"))
@click.argument("track")
@click.option("--role", type=_ROLE, required=True)
@_team
def invite(track: str, role: str, team: str | None) -> None:
    """Print a one-time link that gives a role to whoever opens it, under a name of their choice."""
    from campaign.db.models.tracks import Role
    from campaign.services.accounts import links

    _print_link(links.invite(operator(), track, Role(role), team))


@command.command(epilog=example("user password admin-1"))
@click.argument("name")
def password(name: str) -> None:
    """Ask for a new password and set it. Their sessions end, as do the tokens made under the old one."""
    from campaign.services.accounts import passwords

    chosen = click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    passwords.set_password(operator(), name, chosen)
    say(f"Set the password of {name}.")


def _print_link(secret: str) -> None:
    from campaign.services.accounts import links
    from campaign.settings import load_settings

    settings = load_settings()
    click.echo(links.address(settings.public_url or f"http://127.0.0.1:{settings.port}", secret))
