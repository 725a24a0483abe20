"""`campaign report`: one run or one topic in detail."""

import click

from campaign.cli.common import example, format_option, show
from campaign.cli.results import measure_option, opened, release_option


@click.command(
    epilog=example(
        "report dl19 p_bert", "report dl19 p_bert -q -m P_10", "report dl19 p_bert --topic 19335", "report dl19"
    )
)
@click.argument("track")
@click.argument("run", required=False)
@click.option("--topic", help="The run's ranking for this topic; without a run, every run's score on it.")
@click.option("-q", "--per-topic", is_flag=True, help="The run's score on each topic, beside the median.")
@measure_option
@release_option
@format_option
def command(
    track: str, run: str | None, topic: str | None, per_topic: bool, measure: str | None, release: str, style: str
) -> None:
    """Print a run's official measures, its 11-point curve and its precision at each cut-off.

    Without a run, print each topic's best, median and worst score.
    """
    from campaign.reports.results import exhibits

    if run is None:
        name = "topics" if topic is None else "topic"
    else:
        name = "ranking" if topic is not None else "run-topics" if per_topic else "run"
    chosen = exhibits.Selection(measure, [] if run is None else [run], topic=topic)
    show(exhibits.table(opened(track, release), name, chosen), style)
