"""`campaign evaluate`: score a track's runs."""

import click

from campaign.cli.common import example, format_option, operator, show


@click.command(epilog=example("evaluate dl19", "evaluate dl19 -m all_trec -q --format csv", "evaluate dl19 -m nDCG@10"))
@click.argument("track")
@click.option("-m", "--measure", "measures", multiple=True, help="A measure or group.  [default: the official ones]")
@click.option("-q", "--per-topic", is_flag=True, help="Give each topic's value too.")
@click.option("--run", "tags", multiple=True, metavar="TAG", help="Only this run.")
@format_option
def command(track: str, measures: tuple[str, ...], per_topic: bool, tags: tuple[str, ...], style: str) -> None:
    """Score every run on the current official grades, averaging over all topics that have judgments.

    JSON and CSV give a row per run, topic and measure. The other formats give a row per run, the best first,
    unless -q is given or the measures are too many to stand side by side.
    """
    from campaign.reports.scores import by_run
    from campaign.services.evaluation import evaluate

    scores = evaluate(operator(), track, measures, tags)
    if per_topic or style in ("json", "csv") or not 0 < len(scores.summary) <= 12:
        show(scores.columns(per_topic), style)
    else:
        show(by_run(scores), style)
