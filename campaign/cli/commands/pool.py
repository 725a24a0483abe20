"""`campaign pool`: plan, build, export and simulate a track's pool."""

import math
from pathlib import Path
from typing import Any

import click

from campaign.cli.common import example, format_option, operator, progress_bar, say, show
from campaign.cli.judging import seed_option, show_pairs, show_records, topics_option
from campaign.cli.results import NEW_FILE, save_plot
from campaign.errors import counted, sample

depth_option = click.option("--depth", type=int, help="How far down each run.  [default: the track's announced depth]")
runs_option = click.option("--runs-per-team", type=int, help="Only each team's first runs, in the team's own order.")
official_option = click.option("--official-only", is_flag=True, help="Leave out unofficial runs.")


@click.group(epilog=example("pool plan dl19 --hours 40", "pool build dl19 --depth 10", "pool export dl19 > pool.txt"))
def command() -> None:
    """Decide which documents are judged."""


@command.command(epilog=example("pool plan dl19 --depth 20", "pool plan dl19 --hours 40 --seconds 20 --overlap 0.2"))
@click.argument("track")
@depth_option
@topics_option
@runs_option
@official_option
@click.option("--budget", type=int, help="Find the deepest pool that needs at most this many judgments.")
@click.option("--hours", type=float, help="The same, with the budget in assessors' hours.")
@click.option("--seconds", type=float, default=30, show_default=True, help="The time that one judgment takes.")
@click.option("--overlap", type=float, default=0, show_default=True, help="The share of pairs judged twice.")
@format_option
def plan(track: str, style: str, **options: Any) -> None:
    """Show the documents and hours that a pool would take, by depth and by runs per team. Nothing is stored.

    Pairs that already have a grade cost nothing.
    """
    from campaign.reports.tables import columns_of
    from campaign.services import pool_plans

    with progress_bar() as progress:
        found = pool_plans.plan(operator(), track, progress=progress, **options)
    columns = columns_of(found.costs, *pool_plans.Cost.__annotations__)
    if style not in ("json", "csv"):
        columns |= {name: [math.ceil(value) for value in columns[name]] for name in ("per_topic", "hours")}
    if found.budget is not None:
        columns["deepest_in_budget"] = [cost in found.deepest for cost in found.costs]
    show(columns, style)
    for cost in found.deepest:
        spent = f"{cost.judgments:,} of {counted(found.budget or 0, 'judgment')}, {cost.hours:,.1f} hours"
        say(f"With {counted(cost.runs_per_team, 'run')} per team, the budget reaches depth {cost.depth}: {spent}.")
    if found.budget is not None and not found.deepest:
        say("Not even depth 1 fits the budget. Pool fewer topics, or build with a --strategy and a --budget.")


@command.command(
    epilog=example(
        "pool build dl19 --depth 10",
        "pool build dl19 --depth 20 --topics 19335,47923 --runs-per-team 2",
        "pool build dl19 --depth 100 --strategy max-mean --budget 4000",
    )
)
@click.argument("track")
@depth_option
@topics_option
@runs_option
@official_option
@click.option("--strategy", default="depth", show_default=True, help="See `campaign pool strategies`.")
@click.option("--budget", type=int, help="Add at most this many pairs, the same share of each topic's.")
@click.option(
    "--start-depth", type=int, default=1, show_default=True, help="Pooled in full before an adaptive strategy starts."
)
@seed_option
def build(track: str, **options: Any) -> None:
    """Add the runs' top documents to the pool. Build again to go deeper or to take in a late run.

    Every judgment is kept, and new pairs go to the assessors who have their topics.
    """
    from campaign.services import pools

    with progress_bar() as progress:
        built = pools.build(operator(), track, progress=progress, **options)
    source = f"{counted(built.runs, 'run')} on {counted(built.topics, 'topic')}"
    say(f"The pool has {counted(built.pairs, 'pair')}; {built.added:,} are new, from {source}.")
    if built.to_choose:
        say(f"{built.to_choose:,} more will be chosen as the judgments come in.")
    if built.assigned:
        say(f"The topics' assessors have {counted(built.assigned, 'more judgment')} to make.")
    if built.without_text:
        examples = sample(dict.fromkeys(document for _, document in built.without_text), 3)
        say(
            f"Warning: there is no text for {counted(len(built.without_text), 'pooled pair')} ({examples}). "
            f"List them with `campaign pool export {track} --without-text`; add text with `campaign collection fill`."
        )


@command.command(epilog=example("pool export dl19 > pool.txt", "pool export dl19 --without-text"))
@click.argument("track")
@click.option("--without-text", is_flag=True, help="Only the pairs whose document has no text.")
def export(track: str, without_text: bool) -> None:
    """Print the pool as lines of "topic document"."""
    from campaign.services import pools

    ctx = operator()
    if without_text:
        show_pairs(pools.without_text(ctx, track))
    elif pooled := pools.export(ctx, track):
        show_pairs((topic, document) for topic, documents in pooled.items() for document in documents)
    else:
        say(f"Nothing is pooled yet. Start with `campaign pool build {track} --depth 10`.")


@command.command("list", epilog=example("pool list dl19"))
@click.argument("track")
@format_option
def list_builds(track: str, style: str) -> None:
    """List the builds that make up the pool, and how many pairs each added."""
    from campaign.services import pools

    show_records(pools.Build, pools.list_builds(operator(), track), style)


@command.command(epilog=example("pool stop dl19", "pool stop dl19 --topics 19335"))
@click.argument("track")
@topics_option
def stop(track: str, topics: list[str] | None) -> None:
    """End adaptive pooling before its budget is spent. What it has chosen stays."""
    from campaign.services import pools

    say(f"Stopped, with {counted(pools.stop(operator(), track, topics), 'pair')} of the budget left.")


@command.command(
    epilog=example("pool simulate dl19 --plot strategies.pdf", "pool simulate dl19 --depth 20 --curves --format csv")
)
@click.argument("track")
@click.option("--depth", type=int, help="The whole pool's depth.  [default: the deepest built, or the announced one]")
@click.option("--strategy", "strategies", multiple=True, help="Only this strategy.")
@topics_option
@runs_option
@official_option
@click.option("--seeds", type=int, default=10, show_default=True, help="How many replays, with seeds from --seed up.")
@seed_option
@click.option("--curves", is_flag=True, help="Print every step instead of the summary.")
@click.option("--plot", type=NEW_FILE, help="Draw the curves in this .svg, .pdf or .png file.")
@format_option
def simulate(track: str, curves: bool, plot: Path | None, style: str, **options: Any) -> None:
    """Replay the strategies on a judged track, and report means over the seeds.

    share_needed is how much of the pool to judge, the same share on each topic, before the runs' order by MAP stays at
    Kendall tau 0.95 or more with their order under the whole pool. found_at is the share of relevant documents found.
    """
    from campaign.reports import pool_simulation as tables
    from campaign.reports.plots.pooling import side_by_side
    from campaign.services import pool_simulation

    with progress_bar() as progress:
        found = pool_simulation.simulate(operator(), track, progress=progress, **options)
    show(tables.curves(found) if curves else tables.summary(found), style)
    say(
        f"The depth-{found.depth} pool of {found.runs} runs has {counted(found.pairs, 'pair')}: {found.relevant:,} "
        f"relevant, and {found.unjudged:,} unjudged, which count as not relevant. Seeds: {sample(found.seeds, 3)}."
    )
    if plot:
        save_plot(side_by_side(found), plot)


@command.command(epilog=example("pool strategies"))
@format_option
def strategies(style: str) -> None:
    """List the pooling strategies. An adaptive one chooses while the assessors judge."""
    from campaign.pooling.registry import all_strategies
    from campaign.reports.tables import columns_of

    show(columns_of(all_strategies(), "name", "adaptive", "summary"), style)
