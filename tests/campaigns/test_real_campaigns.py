"""Whole TREC tracks through the command line, against the scores that NIST published."""

import csv
import json

from campaign.formats.streams import read_bytes
from tests.support import shared


def run_track(cli, name, topics, depth, *settings):
    data = shared(f"campaigns/{name}")
    cli("track", "create", name, "--trec-eval", 9, *settings)
    cli("topics", "load", name, data / topics)
    cli("track", "open", name)
    cli("run", "submit", name, *sorted((data / "runs").iterdir()), "--teams", data / "teams.tsv")
    cli("track", "close", name)
    cli("pool", "build", name, "--depth", depth)
    cli("judgments", "import", name, data / "qrels.txt", "--assessor", "nist")
    return data


def misses(cli, name, data):
    """How many scores NIST published, and those that we do not reproduce to four decimals."""
    rows = cli("evaluate", name, "-m", "official", "-m", "recall", "-m", "ndcg", "-m", "ndcg_cut", "--format", "json")
    ours = {(row["run"], row["measure"]): row["value"] for row in json.loads(rows.stdout) if row["topic"] == "all"}
    published = list(csv.DictReader((data / "official.tsv").read_text().splitlines(), delimiter="\t"))
    wrong = [row for row in published if f"{ours[row['run'], row['measure']]:.4f}" != f"{float(row['value']):.4f}"]
    return len(published), sorted((row["run"], row["measure"]) for row in wrong)


def assert_stored_runs_match_trec_eval(cli, name, data):
    """Every value of `-q -m all_trec`, under the version that the runs came in with and then under the other."""
    for version in (9, 10):
        cli("track", "edit", name, "--trec-eval", version)
        rows = json.loads(cli("evaluate", name, "-q", "-m", "all_trec", "--format", "json").stdout)
        ours = {(row["run"], row["measure"], row["topic"]): row["value"] for row in rows}
        compared = 0
        for path in (data / f"trec_eval-{version}").iterdir():
            for measure, topic, value in map(str.split, read_bytes(path, 1 << 30).decode().splitlines()):
                if measure not in ("runid", "relstring"):
                    found = ours[path.name.split(".")[0], measure, topic]
                    assert f"{found:.4f}" == f"{float(value):.4f}", (version, path.name, measure, topic)
                    compared += 1
        assert compared > 100_000


def test_deep_learning_2019(cli, tmp_path):
    data = run_track(cli, "dl19", "topics.tsv", 10, "--grades", "0,1,2,3", "--relevant-from", 2)
    assert len(cli("pool", "export", "dl19").stdout.splitlines()) == 2495
    assert misses(cli, "dl19", data) == (481, [])

    refused = cli("publish", "dl19", "--to", "public", "--site", "site", code=1)
    assert "1 pair" in refused.stderr
    assert not (tmp_path / "site").exists()
    cli("publish", "dl19", "--to", "public", "--site", "site", "--allow-incomplete")
    assert "idst_bert_p1" in "".join(page.read_text() for page in (tmp_path / "site").glob("*.html"))
    assert_stored_runs_match_trec_eval(cli, "dl19", data)


def test_robust_2003(cli):
    data = run_track(cli, "robust03", "topics.txt", 100, "--grades", "0,1,2")
    assert len(cli("pool", "export", "robust03").stdout.splitlines()) == 49528
    # trec_eval itself gives these two 0.0001 more than NIST's table.
    assert misses(cli, "robust03", data) == (85, [("SABIR03BASE", "Rprec"), ("THUIRr0301", "Rprec")])
    assert_stored_runs_match_trec_eval(cli, "robust03", data)
