"""The pooling and judging commands, on real campaigns where there are published figures."""

import csv
import json
from pathlib import Path

import pytest

from tests.factories import qrels_file, run_file
from tests.support import shared


def as_json(cli, *arguments):
    return json.loads(cli(*arguments, "--format", "json").stdout)


def graded_track(cli, topics):
    cli("track", "create", "t", "--grades", "0,1,2,3", "--relevant-from", 2, "--trec-eval", 9)
    cli("topics", "load", "t", topics)


def rejudged(cli, folder):
    graded_track(cli, shared("campaigns/dl19/topics.tsv"))
    for path in sorted(shared(f"campaigns/dl19/rejudged/{folder}").iterdir()):
        cli("judgments", "import", "t", path, "--assessor", path.stem)
    return as_json(cli, "agreement", "t"), json.loads(shared("campaigns/dl19/rejudged/facts.json").read_text())


def test_the_rejudged_pairs(cli):
    report, facts = rejudged(cli, "pairs")
    pairs = {tuple(pair["assessors"]): pair for pair in report["pairs"]}
    for expected in facts["pairs"]:
        found = pairs[tuple(expected.pop("assessors"))]
        assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-6)
        assert found["low"]
        assert found["intervals"]["kappa"][0] < expected["kappa"] < found["intervals"]["kappa"][1]
    assert [pairs["assessor-2", "assessor-5"][name] for name in ("items", "kappa")] == [1, None]
    assert sum(topic["items"] for topic in report["topics"]) == report["overall"]["items"]
    table = cli("agreement", "t", "--assessor", "assessor-3", "--assessor", "assessor-4").stdout
    assert "0.0844" in table
    assert "assessor-1" not in table


def test_all_eight_assessors(cli):
    report, facts = rejudged(cli, "all-eight")
    assert {name: report["overall"][name] for name in facts["all-eight"]} == pytest.approx(facts["all-eight"], abs=1e-6)


def test_model_labels_give_the_published_kappas_and_stay_unofficial(cli):
    folder = shared("model-labels")
    graded_track(cli, folder / "topics.tsv")
    published = list(csv.DictReader((folder / "published-kappa.tsv").read_text().splitlines(), delimiter="\t"))
    llama = folder / "RMITIR-llama70B.txt"
    refusal = cli("judgments", "import", "t", llama, "--assessor", "llama", "--model", code=1).stderr
    lines = [number for number, line in enumerate(llama.read_text().splitlines(), 1) if line.endswith(" 5")]
    assert [f"line {number}:" in refusal for number in lines] == [True, True]
    for row in published:
        name = row["submission"]
        cli("judgments", "import", "t", folder / f"{name}.txt", "--assessor", name, "--model", "--grade-map", "5=3")
    cli("judgments", "import", "t", folder / "human.txt", "--assessor", "nist")

    for level, column in (1, "kappa_0|123"), (2, "kappa_01|23"), (3, "kappa_012|3"):
        report = as_json(cli, "agreement", "t", "--relevant-from", level)
        assert report["overall"]["items"] == 0
        for row in published:
            (pair,) = (pair for pair in report["pairs"] if pair["assessors"] == ["nist", row["submission"]])
            (against,) = (each for each in report["models"] if each["assessors"][1] == row["submission"])
            ours = [f"{pair[name]:.4f}" for name in ("cohen_kappa", "graded_cohen_kappa", "ordinal_alpha")]
            assert ours == [row[column], row["kappa_4point"], row["krippendorff_alpha"]]
            assert against["confusion"] == pair["confusion"]
    exported = cli("qrels", "export", "t").stdout
    assert sorted(exported.splitlines()) == sorted((folder / "human.txt").read_text().splitlines())


def test_planning_building_and_simulating_dl19(cli):
    folder = shared("campaigns/dl19")
    graded_track(cli, folder / "topics.tsv")
    cli("track", "open", "t")
    cli("run", "submit", "t", *(folder / "runs").iterdir(), "--teams", folder / "teams.tsv")
    cli("track", "close", "t")
    sizes = {
        str(row["depth"]): row["documents"]
        for row in as_json(cli, "pool", "plan", "t", "--depth", 100)
        if row["runs"] == 37
    }
    assert sizes.items() >= json.loads((folder / "facts.json").read_text())["pool_pairs_by_depth"].items()
    assert "reaches depth 10: 2,495 of 2,500" in cli("pool", "plan", "t", "--budget", 2500).stderr
    cli("pool", "build", "t", "--depth", 10)
    assert len(cli("pool", "export", "t").stdout.splitlines()) == 2495
    cli("judgments", "import", "t", folder / "qrels.txt", "--assessor", "nist")
    assert len(cli("qrels", "missing", "t").stdout.splitlines()) == 1

    rows = as_json(cli, "pool", "simulate", "t", "--seeds", 3, "--plot", "curves.svg")
    needed = {row["strategy"]: row["share_needed"] for row in rows}
    # One published replay each; other tie-breaks moved them by up to nine points.
    published = {"depth": 0.77, "rbp-a": 0.54, "move-to-front": 0.66, "max-mean": 0.66}
    assert {name: needed[name] for name in published} == pytest.approx(published, abs=0.09)
    assert "Kendall" in Path("curves.svg").read_text()


def test_from_a_pool_to_settled_qrels(cli):
    def saved(upload):
        Path(upload.name).write_bytes(upload.content)
        return upload.name

    Path("topics.tsv").write_text("1\tfirst topic\n2\tsecond topic\n")
    cli("track", "create", "t", "--grades=-1,0,1")
    cli("topics", "load", "t", "topics.tsv")
    cli("track", "open", "t")
    cli("run", "submit", "t", saved(run_file("r", {"1": "a b", "2": "c d"})), "--team", "team-a")
    cli("track", "close", "t")
    assert "Nothing is pooled" in cli("pool", "export", "t").stderr
    assert "no official grades" in cli("pool", "simulate", "t", code=1).stderr
    cli("pool", "build", "t", "--depth", 2, "--topics", "1, 2")
    assert "6 more judgments" in cli("assign", "t", "--assessor", "one", "two", "--overlap", 0.5).stderr
    assert "judged twice yet" in cli("agreement", "t").stderr
    cli("reassign", "t", "--from", "two", "--to", "three")
    assert [(row["assessor"], row["left"]) for row in as_json(cli, "judgments", "progress", "t")] == [
        ("one", 3),
        ("three", 3),
        ("two", 0),
    ]

    cli("judgments", "import", "t", saved(qrels_file({"1": "a=1 b=0"})), "--assessor", "one")
    cli("judgments", "import", "t", saved(qrels_file({"1": "a=0 b=0"})), "--assessor", "three")
    assert as_json(cli, "adjudicate", "list", "t")[0]["grades"] == {"one": 1, "three": 0}
    assert "1 altered" in cli("judgments", "primary", "t", "three", "--topics", 1).stderr
    cli("adjudicate", "grade", "t", 1, "a", -1, "--note", "Spam")
    assert "operator (ruling): -1 - Spam" in cli("adjudicate", "show", "t", 1, "a").stdout
    assert cli("qrels", "export", "t").stdout == "1 0 a -1\n1 0 b 0\n"
    cli("adjudicate", "withdraw", "t", 1, "a")
    cli("judgments", "retract", "t", 2)
    assert cli("qrels", "export", "t").stdout == "1 0 a 1\n1 0 b 0\n"

    cli("judgments", "import", "t", saved(qrels_file({"1": "a=0", "2": "c=1"})), "--assessor", "llama", "--model")
    assert as_json(cli, "judgments", "models", "t", "--count", "llama") == [{"model": "llama", "counts": True}]
    cli("judgments", "primary", "t", "llama")
    assert as_json(cli, "agreement", "t")["models"][0]["observed"] == 0  # never held against its own labels
    assert cli("qrels", "missing", "t").stdout == "2 d\n"
