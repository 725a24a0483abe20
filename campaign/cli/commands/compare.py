"""`campaign compare`: significance tests between runs."""

import click

from campaign.cli.common import example, format_option, say, show
from campaign.cli.results import measure_option, opened, release_option, seed_option, test_option, trials_option


@click.command(
    epilog=example(
        "compare dl19 -m map --test tukey",
        "compare dl19 p_bert bm25base_p -m ndcg_cut_10",
        "compare dl19 a b -m Rprec -q",
    )
)
@click.argument("track")
@click.argument("runs", nargs=-1, metavar="[RUN RUN...]")
@measure_option
@test_option
@click.option("-q", "--per-topic", is_flag=True, help="For two runs, print each topic's difference.")
@trials_option
@seed_option
@release_option
@format_option
def command(
    track: str,
    runs: tuple[str, ...],
    measure: str | None,
    test: str,
    per_topic: bool,
    trials: int | None,
    seed: int | None,
    release: str,
    style: str,
) -> None:
    """Test every pair of the named runs, or of all runs.

    The tests are two-sided and paired by topic. p_adjusted allows for the number of pairs printed, by Holm's method
    or by Tukey's own. Wins are the topics on which run_a is better.
    """
    from campaign.reports.results.exhibits import styled
    from campaign.services.results.comparison import compare

    found = compare(opened(track, release), runs, measure, test, trials, seed)
    show(styled(found.topic_columns() if per_topic else found.columns(), style), style)
    say(" ".join(filter(None, [found.method, found.conclusion, found.caveat])))
