"""Pooling 129 runs, against trectools on the same runs as files."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import CAMPAIGN, Bench, Timing, Work

STORED = "pool build: depth 100 of 129 stored runs, whole process"
FILES = "pool(): depth 100 of 129 run files, whole process"

_TRECTOOLS = """
import sys
from trectools import TrecPoolMaker
pool = TrecPoolMaker().make_pool_from_files(sys.argv[1:], strategy="topX", topX=100).pool
sys.stdout.writelines(f"{topic} {document}\\n" for topic, documents in pool.items() for document in documents)
"""
_FROM_FILES = "import sys; from campaign import pool; pool(sys.argv[1:], 100)"


def run(bench: Bench) -> None:
    if not (bench.wants(STORED) or bench.wants(FILES)):
        return
    from benchmarks import simulated
    from campaign import Campaign, read_qrels

    qrels, runs = simulated.write_files(simulated.ad_hoc(bench.seed, bench.scaled(129)), bench.folder / "files")
    trectools = bench.processes([sys.executable, "-c", _TRECTOOLS, *runs])
    peers: dict[str, Work] = {"trectools": trectools} if find_spec("trectools") else {}

    if bench.wants(STORED):
        topics, unpooled, database = (bench.folder / name for name in ("topics.tsv", "unpooled.db", "pooled.db"))
        topics.write_text("".join(f"{topic}\tsimulated topic\n" for topic in read_qrels(qrels)["topic"].unique()))
        with Campaign(unpooled) as campaign:
            track = campaign.create_track("simulated")
            track.load_topics(topics)
            track.open()
            track.submit(*runs, team="simulated")
            track.close()
        command = ["env", f"CAMPAIGN_DATABASE_URL=sqlite:///{database}", CAMPAIGN, "pool"]
        build = bench.processes([*command, "build", "simulated", "--depth", 100])
        bench.compare(STORED, _from_scratch(build, unpooled, database), peers, "15x")

        export = bench.processes([*command, "export", "simulated"])
        export()
        ours = set(export.output().splitlines())
        differing = f"; {len(ours ^ set(trectools.output().splitlines())):,} differ from trectools's" if peers else ""
        print(f"  {len(ours):,} pairs{differing}")
    if bench.wants(FILES):
        bench.compare(FILES, bench.processes([sys.executable, "-c", _FROM_FILES, *runs]), peers)


def _from_scratch(build: Work, unpooled: Path, database: Path) -> Work:
    """A second build would find every pair there already, so each round starts from a copy with no pool."""

    def work() -> Timing:
        shutil.copy(unpooled, database)
        os.sync()  # or the build's own commit would wait for the copy to reach the disk
        return build()

    return work
