import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import ncompress
import pytest
import zstandard

from campaign.errors import LimitError, Problem
from campaign.formats.documents import ReadOptions, is_broken, read_documents
from campaign.formats.streams import Upload

COMPRESSORS = {
    "plain": bytes,
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstandard.compress,
    "Z": ncompress.compress,
}


def record(name):
    return f"<DOC>\n<DOCNO>{name}</DOCNO>\n</DOC>\n".encode()


def tar(files):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def read(source, **options):
    found = list(read_documents([source], ReadOptions(**options)))
    return [each.id for each in found if not isinstance(each, Problem)], [
        each for each in found if isinstance(each, Problem)
    ]


@pytest.mark.parametrize("compress", COMPRESSORS.values(), ids=COMPRESSORS)
@pytest.mark.parametrize("pack", [tar, zipped])
def test_compressed_archive_of_compressed_files(pack, compress):
    files = {f"./disk/{name}": each(record(name)) for name, each in COMPRESSORS.items()}
    assert read(Upload("all", compress(pack(files)))) == (list(COMPRESSORS), [])


def test_a_problem_names_the_member_and_its_line():
    inner = zipped({"b/c": record("a") + b"<DOC>"})
    _, [problem] = read(Upload("all.tar", tar({"inner.zip": inner})))
    assert (problem.file, problem.line) == ("all.tar/inner.zip/b/c", 4)


def test_companions_are_passed_over_and_said_to_be(tmp_path):
    files = {
        "b/2": record("2"),
        "a": record("1"),
        "README.txt": b"x",
        "queries.jsonl": b'{"_id": "q"}',
        "notes": b"x y",
    }
    (tmp_path / "b").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    for source in (tmp_path, Upload("z", zipped(dict(sorted(files.items()))))):
        ids, problems = read(source)
        assert ids == ["1", "2"]
        assert [(each.file.rpartition("/")[2], is_broken(each)) for each in problems] == [
            ("README.txt", False),
            ("notes", True),
            ("queries.jsonl", False),
        ]
        ids, problems = read(source, exclude=("NOTE*", "b/*"))
        assert (ids, any(map(is_broken, problems))) == (["1"], False)
    assert read(tmp_path / "queries.jsonl") == (["q"], [])


def test_a_link_to_its_own_folder_is_not_followed(tmp_path):
    (tmp_path / "a").write_bytes(record("1"))
    (tmp_path / "loop").symlink_to(tmp_path)
    assert read(tmp_path)[0] == ["1"]


TWO = {"a": record("1"), "b": record("2")}


@pytest.mark.parametrize(
    "content",
    [tar(TWO)[:1024], tar(TWO)[:1100], tar(TWO)[:1540], gzip.compress(tar(TWO))[:-9], zipped(TWO)[:-30]],
    ids=["between members", "in a header", "in a member", "gzip", "zip"],
)
def test_an_archive_that_was_cut_short_is_never_taken_for_whole(content):
    assert any(map(is_broken, read(Upload("all", content))[1]))


def test_a_member_without_a_name():
    content = zipped({"NAME": record("1")}).replace(b"NAME", b"\0AME")
    assert read(Upload("all", content)) == (["1"], [])


def test_nesting_is_limited():
    content = record("1")
    for _ in range(3):
        content = tar({"a": content})
    assert read(Upload("all", content)) == (["1"], [])
    with pytest.raises(LimitError, match="nested more than 3"):
        read(Upload("all", zipped({"a": content})))


@pytest.mark.parametrize("damaged", [zipped(TWO)[:-30], b"\x1f\x8b damaged"], ids=["zip", "gzip"])
def test_a_damaged_member_does_not_hide_those_after_it(damaged):
    ids, [problem] = read(Upload("all", tar({"a": damaged, "b": record("3")})))
    assert (ids, problem.file) == (["3"], "all/a")


def test_a_tar_file_from_before_posix():
    content = bytearray(tar({"a": record("1")}))
    content[257:265], content[148:156] = bytes(8), b" " * 8
    content[148:155] = b"%06o\0" % sum(content[:512])
    assert read(Upload("all", bytes(content))) == (["1"], [])


def test_queries_and_word_lists_do_not_join_the_collection():
    files = {"docs.tsv": b"d\tt\n", "test2019-queries.tsv": b"q\tt\n", "TIME.STP": b"a\nthe\n"}
    ids, problems = read(Upload("all", tar(files)), ids_only=True)
    assert (ids, [is_broken(problem) for problem in problems]) == (["d"], [False, False])


def test_a_workbook_is_named_as_one():
    _, [problem] = read(Upload("sheet", zipped({"[Content_Types].xml": b"<a/>", "xl/workbook.xml": b"<a/>"})))
    assert "Save the sheet as CSV" in str(problem)
