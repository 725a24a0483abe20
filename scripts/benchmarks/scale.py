"""A whole campaign at several sizes: each command, page and Python call once, to show what outgrows its work."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import simulated
from benchmarks.harness import CAMPAIGN, Bench, Work, call
from campaign import Campaign
from campaign.services import members
from campaign.services.accounts import sessions
from campaign.services.context import Context
from campaign.settings import Settings
from campaign.web.app import create_app

DOCUMENTS, TEAMS = 528_000, 40


class Size(NamedTuple):
    runs: int
    topics: int
    judged_per_topic: int


SIZES = {
    "small": Size(8, 10, 1_700),
    "TREC-8": Size(129, 50, 1_700),
    "10x runs": Size(1_290, 50, 1_700),
    "10x topics": Size(129, 500, 1_700),
    "10x judgments": Size(129, 50, 17_000),
}

# FOLDER, RUNS and RUN stand for the generated files.
COMMANDS = """\
collection load c FOLDER/documents
track create t --collection c --grades 0,1,2
topics load t FOLDER/topics
track open t
run check t RUN
run submit t RUNS --teams FOLDER/teams
run submit t RUN --team team-0 --tag again
track close t
pool plan t
pool build t --depth 100
judgments import t FOLDER/qrels --assessor first
judgments import t FOLDER/second --assessor second
assign t --assessor assessor-1 --assessor assessor-2 --overlap 0.2
user add organiser --track t --role organiser
track status t
run list t
topics export t
collection stats c
pool export t
judgments progress t
agreement t
adjudicate list t
qrels export t
evaluate t
evaluate t -q -m all_trec --format csv
leaderboard t
report t run-000
compare t -m map
reusability t -m map
readiness t
publish t --allow-incomplete
release zip t team-0 FOLDER/team.zip
journal t
backup FOLDER/backup
verify"""
ORGANISER_PAGES = (
    *("", "topics", "runs", "teams", "people", "journal", "settings", "pool", "assessors", "agreement"),
    *("adjudication", "grades", "publish", "results/leaderboard", "results/run?run=run-000", "results/topics"),
    *("results/compare", "results/reusability"),
)
ASSESSOR_PAGES = ("judge", "judge/judgments", "/api/v1/tracks/t/queue/next")
CALLS = ("evaluate", "runs", "topics", "pool", "qrels", "agreement", "leaderboard", "compare")


def run(bench: Bench) -> None:
    for name, size in SIZES.items():
        if bench.wants(title := f"scale, {name}: {size.runs} runs, {size.topics} topics"):
            print(f"\n{title}, {size.topics * size.judged_per_topic:,} judgments; each step once", flush=True)
            folder = bench.folder / "campaign"
            for step, work in _steps(bench, folder, size):
                seconds, cpu, peak = work()
                print(
                    f"  {step:<52.52}{seconds:8.2f} s{cpu:8.2f} s CPU" + (f"{peak:7.0f} MB" if peak else ""), flush=True
                )
            shutil.rmtree(folder)


def _steps(bench: Bench, folder: Path, size: Size) -> Iterator[tuple[str, Work]]:
    runs, url = _write_inputs(folder, size, bench.seed), f"sqlite:///{folder / 'campaign.db'}"
    files = {"RUNS": runs, "RUN": runs[:1]}
    for line in COMMANDS.splitlines():
        words = [each for word in line.split() for each in files.get(word, [word.replace("FOLDER", str(folder))])]
        yield line.replace("FOLDER/", ""), bench.processes(["env", f"CAMPAIGN_DATABASE_URL={url}", CAMPAIGN, *words])
    for person, pages in (("organiser", ORGANISER_PAGES), ("assessor-1", ASSESSOR_PAGES)):
        visit = _visitor(url, person)
        for path in (page if page.startswith("/") else f"/tracks/t/{page}".rstrip("/") for page in pages):
            yield f"GET {path}", call(partial(visit, path))
    with Campaign(url) as campaign:
        track = campaign.track("t")
        for method in CALLS:
            yield f"track.{method}()", call(getattr(track, method))


def _visitor(url: str, person: str) -> Callable[[str], None]:
    with Context.operator(url).write_installation() as work:
        secret = sessions.begin(work, members.get_user(work.session, person))
    client = create_app(Settings(database_url=url)).test_client()
    with client.session_transaction() as cookie:
        cookie["secret"] = secret

    def visit(path: str) -> None:
        if (status := client.get(path, follow_redirects=True).status_code) >= 400:
            raise SystemExit(f"{path} answered {status}")

    return visit


def _write_inputs(folder: Path, size: Size, seed: int) -> list[Path]:
    track = simulated.ad_hoc(seed, size.runs, size.topics)
    qrels, runs = simulated.write_files(_judged_further(track, size, seed), folder)
    every = np.arange(DOCUMENTS)
    ids = simulated.qrels_table(track._replace(qrels=(every, every, every)))["docno"].to_pylist()
    text = "A simulated sentence stands in for the news. " * 10
    with (folder / "documents").open("w") as file:
        file.writelines(f"<DOC>\n<DOCNO>{each}</DOCNO>\n<TEXT>{text}</TEXT>\n</DOC>\n" for each in ids)
    (folder / "topics").write_text("".join(f"{track.first_topic + at}\tsimulated news\n" for at in range(size.topics)))
    (folder / "teams").write_text("".join(f"{path.name}\tteam-{at % TEAMS}\n" for at, path in enumerate(runs)))
    again = qrels.read_text().splitlines()[::5]
    (folder / "second").write_text(
        "".join(f"{line[:-1]}{line[-1] if at % 10 else 1}\n" for at, line in enumerate(again))
    )
    return runs


def _judged_further(track: simulated.Track, size: Size, seed: int) -> simulated.Track:
    """The same track with non-relevant judgments added up to the wanted number."""
    random = np.random.default_rng(seed)
    _, documents, grades = (column.reshape(size.topics, -1) for column in track.qrels)
    more = size.judged_per_topic - documents.shape[1]
    drawn = (random.choice(DOCUMENTS, size.judged_per_topic, replace=False) for _ in documents)
    added = np.array([each[~np.isin(each, own)][:more] for each, own in zip(drawn, documents, strict=True)])
    topics = np.repeat(np.arange(size.topics), size.judged_per_topic)
    return track._replace(qrels=(topics, np.hstack((documents, added)).ravel(), np.hstack((grades, 0 * added)).ravel()))
