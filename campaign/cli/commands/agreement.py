"""`campaign agreement`: how far the assessors agree."""

import click

from campaign.cli.common import example, format_option, operator, say, show, show_json
from campaign.errors import counted

_BESIDE_KAPPA = ("observed", "cohen_kappa", "linear_kappa", "ordinal_alpha", "overlap")


@click.command(
    epilog=example(
        "agreement dl19",
        "agreement dl19 --by topic",
        "agreement dl19 --assessor nist --assessor llama --relevant-from 1 --format json",
    )
)
@click.argument("track")
@click.option("--assessor", "assessors", multiple=True, metavar="NAME", help="Only these; a model may be one.")
@click.option("--relevant-from", type=int, help="The first relevant grade.  [default: the track's]")
@click.option("--by", type=click.Choice(["pair", "topic"]), default="pair", show_default=True, help="The rows.")
@format_option
def command(track: str, assessors: tuple[str, ...], relevant_from: int | None, by: str, style: str) -> None:
    """Measure agreement on the pairs that were judged more than once, with 95% confidence intervals.

    `low` flags a kappa under 2/3. The table ends with every overall statistic and the confusion matrix: name two
    assessors to get theirs. CSV has every statistic of each row, and JSON has everything.
    """
    from campaign.reports import agreement as tables
    from campaign.services import agreement

    report = agreement.report(operator(), track, assessors, relevant_from)
    if style == "json":
        show_json(report.as_dict())
    elif style == "csv":
        show(tables.summary(report, by), style)
    elif report.pairs or report.models:
        columns = tables.summary(report, by)
        show(
            {name: columns[name] for name in (by, "items", "kappa", "kappa_from", "kappa_to", "low", *_BESIDE_KAPPA)},
            style,
        )
        if report.overall.items:
            for table in (tables.details(report.overall), tables.confusion(report, report.overall)):
                click.echo()
                show(table, style)
    if not (report.pairs or report.models):
        say("No pair has been judged twice yet. Assign with --overlap, or import a second assessor's judgments.")
    elif low := sum(pair.low for pair in report.pairs):
        say(f"Kappa is under 2/3 for {low:,} of {counted(len(report.pairs), 'pair')} of assessors.")
