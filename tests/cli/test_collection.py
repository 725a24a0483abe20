import json

import pytest

from tests.documents import record
from tests.support import shared


def test_load_show_and_count(cli, tmp_path):
    (tmp_path / "docs").write_bytes((record(1, "Nestlé \x1b[2J") + "\n" + record(2) + "\n<DOC>").encode("latin-1"))
    assert "--encoding" in cli("collection", "load", "c", "docs", code=1).stderr
    assert "--skip-broken" in cli("collection", "load", "c", "docs", "--encoding", "latin-1", code=1).stderr
    said = cli("collection", "load", "c", "docs", "--encoding", "latin-1", "--skip-broken").stderr
    assert "docs, line 9: This record has no closing </DOC>" in said
    assert "Loaded 2 documents; left out 1 broken" in said

    assert cli("collection", "show", "c", "d1").stdout == "id: d1\n\nNestlé [2J\n"
    assert cli("collection", "show", "c", "d1", "--raw").stdout_bytes == record(1, "Nestlé \x1b[2J").encode("latin-1")
    assert "no document 'd3'" in cli("collection", "show", "c", "d3", code=1).stderr
    [stats] = json.loads(cli("collection", "stats", "c", "--format", "json").stdout)
    assert (stats["documents"], stats["median_tokens"]) == (2, 2)
    assert "No load of c is unfinished" in cli("collection", "discard", "c", code=1).stderr


def test_every_record_that_is_passed_over_is_named(cli, tmp_path):
    (tmp_path / "docs").write_text(record(1) + "".join(f'\n<DOC id="x{number}">t</DOC>' for number in range(30)))
    assert cli("collection", "load", "c", "docs").stderr.count("was not read") == 30


@pytest.mark.parametrize("name", ["latin-one", "idna"])
def test_an_unknown_encoding_is_not_blamed_on_the_records(cli, name):
    said = cli("collection", "load", "c", "-", "--encoding", name, input="a\tt\n", code=1).stderr
    assert "no text encoding called" in said
    assert "--skip-broken" not in said


def test_ids_from_standard_input(cli):
    assert "Loaded 2 ids" in cli("collection", "load", "c", "-", "--ids-only", input="a\nb\n").stderr


@pytest.mark.parametrize(
    ("folder", "documents", "topics", "qrels", "judged", "words"),
    [
        (
            "cranfield-smart",
            "cran.all.1400",
            ("cran.qry", "--ids-by-position"),
            ("cranqrel", "--layout", "cranfield", "--grade-map", "1=4,2=3,3=2,4=1,-1=0"),
            "3 0 5 2",
            "heat conduction",
        ),
        ("cacm-smart", "cacm.all", ("query.text",), ("qrels.text", "--layout", "smart"), "10 0 46 1", "parallel"),
    ],
)
def test_smart_qrels_land_on_the_right_topics_and_documents(cli, folder, documents, topics, qrels, judged, words):
    files = shared(f"collections/{folder}")
    cli("collection", "load", "c", files / documents)
    cli("track", "create", "t", "--collection", "c", "--grades", "0,1,2,3,4")
    cli("topics", "load", "t", files / topics[0], *topics[1:])
    cli("judgments", "import", "t", files / qrels[0], *qrels[1:], "--assessor", "assessor-1")
    assert judged in cli("qrels", "export", "t").stdout.splitlines()

    topic, _, document, _ = judged.split()
    titles = {row["id"]: row["title"] for row in json.loads(cli("topics", "list", "t", "--format", "json").stdout)}
    assert words in titles[topic].lower()
    assert words in cli("collection", "show", "c", document).stdout.lower()
