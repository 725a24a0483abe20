"""`campaign reusability`: whether the collection is fair to runs that had no part in it."""

import textwrap
from pathlib import Path

import click

from campaign.cli.common import example, format_option, printable, say, show
from campaign.cli.results import FOLDER, measure_option, opened, release_option, save_plot, seed_option, show_tables


@click.command(
    epilog=example("reusability dl19 -m map", "reusability dl19 --plots figures", "reusability dl19 --format json")
)
@click.argument("track")
@measure_option
@click.option(
    "--table",
    type=click.Choice(["verdicts", "runs", "assessors", "judgments", "swaps", "depths", "topics"]),
    help="Print this table alone.  [default: runs; all of them as JSON]",
)
@click.option("--plots", type=FOLDER, metavar="DIR", help="Write each test's plot here, as SVG and PDF.")
@seed_option
@release_option
@format_option
def command(
    track: str, measure: str | None, table: str | None, plots: Path | None, seed: int | None, release: str, style: str
) -> None:
    """Make five tests, and give a verdict on each.

    They ask whether a team that was not pooled is penalised, whether the order of the runs survives other assessors
    and fewer judgments, whether there are enough topics, and whether the pool is deep enough.
    """
    from campaign.reports.results import exhibits
    from campaign.services.results import reusability

    results = opened(track, release)
    report = reusability.report(results, measure, seed)
    if report.caveat:
        say(report.caveat)
    if style == "json" and not table:
        show_tables(report.tables(), style, measure=report.measure, seed=report.seed)
    else:
        show(report.tables()[table] if table else report.teams.columns(), style)
    if style == "table" and not table:
        for test, verdict in report.verdicts().items():
            reason = textwrap.indent(textwrap.fill(verdict.reason, 100, break_on_hyphens=False), "  ")
            click.echo(printable(f"\n{reusability.QUESTIONS[test]} {verdict.answer}.\n{reason}"))
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
        for test, name in exhibits.REUSABILITY_PLOTS.items():
            for ending in ("svg", "pdf") if report.verdicts()[test].sound is not None else ():
                save_plot(
                    exhibits.plot(results, name, exhibits.Selection(measure, seed=seed)), plots / f"{name}.{ending}"
                )
