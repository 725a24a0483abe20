"""`campaign plot`: any plot of the results as a file."""

from pathlib import Path
from typing import Any

import click

from campaign.cli import results as shared
from campaign.cli.common import example


@click.command(
    epilog=example(
        "plot dl19 curves p_bert bm25base_p -o curves.pdf",
        "plot dl19 differences p_bert bm25base_p -m Rprec -o histogram.svg",
        "plot dl19 rank-by-rank p_bert --topic 19335 -o topic.pdf",
    )
)
@click.argument("track")
@click.argument("name")
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option("-o", "--output", type=shared.NEW_FILE, required=True, help="A file ending in .svg, .pdf or .png.")
@click.option("--topic", help="For a plot of one ranking.")
@click.option("--top", type=click.IntRange(1), help="For curves, this many of the best runs.  [default: 5]")
@shared.measure_option
@shared.where_option
@shared.test_option
@shared.trials_option
@shared.seed_option
@shared.release_option
def command(track: str, name: str, output: Path, where: tuple[str, ...], release: str, **chosen: Any) -> None:
    """Draw a plot.

    \b
    Of the track:            leaderboard, topics
    Of any runs:             curves, pairs
    Of two runs:             differences
    Of one run:              precision-recall, cutoffs, from-median
    Of one run on a topic:   topic-precision-recall, rank-by-rank, roc
    Of reusability:          without-team, other-assessors, fewer-judgments, swap-rates, pool-depth
    """
    from campaign.reports.results import exhibits
    from campaign.services.results.leaderboard import parse_filters

    selection = exhibits.Selection(where=parse_filters(where), **chosen)
    shared.save_plot(exhibits.plot(shared.opened(track, release), name, selection), output)
