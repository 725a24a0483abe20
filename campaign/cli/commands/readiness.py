"""`campaign readiness`: what to look at before a release."""

import click

from campaign.cli.common import example, format_option, operator, say, show


@click.command(epilog=example("readiness dl19", "readiness dl19 --format csv"))
@click.argument("track")
@format_option
def command(track: str, style: str) -> None:
    """List pairs with no official grade, open disagreements, low agreement and topics with no relevant document.

    Only the first of these blocks a release.
    """
    from campaign.services.results import readiness

    found = readiness.check(operator(), track)
    columns = found.columns()
    if columns["check"] or style != "table":
        show(columns, style)
    for check in found.checks:
        if check.findings:
            say(f"{check.summary}. {check.advice}")
    say("Nothing here blocks a release." if found.ready else "A release would need --allow-incomplete.")
