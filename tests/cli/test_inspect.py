import csv
import json

import pytest

from campaign.api.reading import read_documents, read_topics
from campaign.errors import InputError
from tests.support import shared


def expected(folder):
    with shared(f"{folder}/expected.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def inspect(cli, kind, path, *options):
    return json.loads(cli("inspect", kind, path, *options, "--format", "json").stdout)


def test_every_real_topic_file(cli):
    assert {row["file"] for row in expected("topics")} == {path.name for path in shared("topics").glob("*")} - {
        "expected.tsv"
    }
    for row in expected("topics"):
        topics = inspect(cli, "topics", shared("topics") / row["file"])
        ends = [topics[end][key] for end in (0, -1) for key in ("id", "title")]
        assert [row["file"], str(len(topics)), *ends] == list(row.values())
        assert not any(
            topic[key].lower().startswith(key)
            for topic in topics
            for key in ("description", "narrative")
            if ":" in topic[key][:13]
        )


def test_every_real_document_file(cli):
    for row in expected("documents"):
        documents = inspect(cli, "documents", shared("documents") / row["file"])
        assert [document["id"] for document in documents] == row["ids"].split()
        assert documents[0]["text"]
        assert not any("</" in document["text"] for document in documents)


def test_a_record_with_its_id_elsewhere_is_reported(cli):
    assert (
        "line 16: The record 'doc2'"
        in cli("inspect", "documents", shared("documents/trec_collection1_segment1.txt")).stderr
    )


def test_a_broken_file_shows_its_sound_records_and_fails(cli):
    result = cli("inspect", "documents", shared("documents/broken"), "--format", "json", code=1)
    assert [document["id"] for document in json.loads(result.stdout)] == ["WEB-0001", "WEB-0003"]
    assert "trecweb_collection1_segment1.txt, line 10: This record has no <DOCNO>" in result.stderr


CRANFIELD = ("--layout", "cranfield", "--grade-map", "1=4,2=3,3=2,4=1,-1=0")
SMART = ("--layout", "smart")


@pytest.mark.parametrize(
    ("folder", "files", "options", "counts"),
    [
        ("cranfield-trec", ("cran.all.1400.xml", "cran.qry.xml", "cranqrel.trec.txt"), (), [1400, 225, 1837]),
        ("cranfield-smart", ("cran.all.1400", "cran.qry", "cranqrel"), CRANFIELD, [1400, 225, 1837]),
        ("vaswani-npl", ("doc-text.trec", "query-text.trec", "qrels"), (), [11429, 93, 2083]),
        ("adi-smart", ("ADI.ALL", "ADI.QRY", "ADIREL"), SMART, [82, 35, 170]),
        ("cacm-smart", ("cacm.all", "query.text", "qrels.text"), SMART, [3204, 64, 796]),
    ],
)
def test_real_collections(cli, folder, files, options, counts):
    documents, topics, qrels = (shared(f"collections/{folder}/{name}") for name in files)
    found = [
        inspect(cli, "documents", documents),
        inspect(cli, "topics", topics),
        inspect(cli, "qrels", qrels, *options),
    ]
    assert [len(rows) for rows in found] == counts
    assert {row["document"] for row in found[2]} <= {row["id"] for row in found[0]}


def test_runs_and_qrels(cli, tmp_path):
    (tmp_path / "run").write_text("2 Q0 007 1 2.5 r\n1 Q0 b 1 9 r\n2 Q0 NA 2 -1 r\n")
    assert inspect(cli, "run", "run")[2] == {"topic": "2", "document": "NA", "score": -1}
    assert cli("inspect", "run", "run").stdout.splitlines()[1].split() == ["2", "2", "-1.0000", "2.5000"]
    (tmp_path / "qrels").write_text("1 0 a 1\n1 0 a 0\n")
    assert "line 2" in cli("inspect", "qrels", "qrels", code=1).stderr
    assert not (tmp_path / "campaign.db").exists()


def test_data_frames(tmp_path):
    (tmp_path / "topics").write_text("id,title,author\n007,NA,x\n")
    row = {"id": "007", "title": "NA", "description": "", "narrative": "", "author": "x"}
    assert read_topics(tmp_path / "topics").to_dict("records") == [row]

    (tmp_path / "documents").write_text("007\tt\nbroken\n")
    with pytest.raises(InputError, match="line 2"):
        read_documents(tmp_path / "documents")
    with pytest.warns(UserWarning, match="line 2"):
        frame = read_documents([tmp_path / "documents"], skip_broken=True)
    assert frame[["id", "text"]].to_dict("records") == [{"id": "007", "text": "t"}]


def test_the_limit_counts_documents_only(cli, tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "disk/README").write_text("About")
    (tmp_path / "disk/docs").write_text("a\tt\nb\tt\n")
    assert [document["id"] for document in inspect(cli, "documents", "disk", "--limit", "1")] == ["a"]
