import hashlib
import json
import re
import shlex
import subprocess
import sys
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from campaign.errors import InputError, StateError, StorageError
from campaign.formats.topics import Topic
from campaign.reports.results import downloads, folders, publishing
from campaign.reports.results.file_names import stems
from campaign.reports.results.site import site_files
from campaign.services import collections, submissions, topics, tracks
from campaign.services.context import Context
from campaign.services.results import releases
from campaign.services.results.frozen import checksum
from campaign.services.results.views import open_results
from tests.factories import make_track, run_file
from tests.judging import take_in
from tests.results import judged_track, publish, skip_pdfs, unzipped
from tests.support import program

TAGS = ["=cmd|<b>$alpha$_&#", "-rf;`x`'\"", "Run", "run"]


@pytest.fixture
def ctx(sqlite_url, monkeypatch):
    skip_pdfs(monkeypatch)
    context = Context.operator(sqlite_url)
    yield context
    context.database.close()


def write(ctx, folder, to=None):
    publishing.publish(ctx, "t", releases.Request(to), folder)
    return contents(folder)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def awkward_track(ctx, tmp_path):
    (tmp_path / "documents.tsv").write_text("".join(f"{name}\tLicensed words\n" for name in "abcdxy"))
    collections.load(ctx, "c", [tmp_path / "documents.tsv"])
    ids = ["051", "10.2452/../AH", "<i>"]
    make_track(ctx, topic_ids=ids, collection="c", public_runs=True, trec_eval=9, grades=[0, 1, 2], relevant_from=2)
    fields = {"title": "<script>x</script> desk@example.org", "author": "assessor-1"}
    topics.load(ctx, "t", [Topic("051", fields)])
    answers = {"description": "Write to person@example.org"}
    for number, tag in enumerate(TAGS):
        ranking = {"51": "x=0.30000001 a=0.3 b=5 y=0.3", ids[1]: "x c y"[2 * (number % 2) :]}
        team = ["<u>team", "someone@example.org"][number // 2]
        submissions.submit(ctx, "t", [submissions.Submission(run_file(tag, ranking), team, answers=answers)])
    tracks.close_track(ctx, "t")
    take_in(ctx, "assessor-1", {"051": "a=2 b=1 x=0 y=2", ids[1]: "c=2 x=0", "<i>": "d=2"})


def test_a_public_site_is_whole_checksummed_and_free_of_private_text(ctx, tmp_path):
    awkward_track(ctx, tmp_path)
    folder = tmp_path / "site"
    files = write(ctx, folder, "public")
    manifest = json.loads(files.pop("manifest.json"))
    assert manifest["files"] == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert (manifest["audience"], manifest["seeds"]["groups"], manifest["settings"]["trec_eval"]) == ("public", 0, 9)
    assert len({name.lower() for name in files}) == len(files)
    assert sum(name.startswith("runs/") for name in files) == 2 * len(TAGS)
    for name, content in [*files.items(), ("manifest.json", json.dumps(manifest).encode())]:
        assert not re.search(rb"Licensed|example\.org|assessor-1", content), name
        if name.endswith((".html", ".svg")):
            assert not re.search(rb"<script>|<u>|<i>|<b>", content), name
        if name.endswith(".svg"):
            ElementTree.fromstring(content)
        if name.endswith(".html"):
            for node in LexborHTMLParser(content).css("[href]:not(.skip), [src]"):
                target = unquote(node.attrs.get("href") or node.attrs["src"])
                assert ((folder / name).parent / target).is_file(), (name, target)
    assert {node.text() for node in LexborHTMLParser(files["leaderboard.html"]).css("tbody th a")} == set(TAGS)
    assert {"plots/curves.pdf", "plots/pairs.pdf"} < files.keys()
    assert b",'=cmd" in files["tables/leaderboard.csv"]
    assert rb"\$alpha\$\_\&\#" in files["tables/leaderboard.tex"]


def test_a_teams_zip_gives_the_releases_scores_under_the_real_trec_eval(ctx, tmp_path):
    program("trec_eval")
    awkward_track(ctx, tmp_path)
    tracks.edit(ctx, "t", measures=["map", "gm_map", "P.1,2", "P@3", "ndcg.1=1,2=3", "ndcg", "num_rel", "RR@1"])
    results = publish(ctx).results
    files = unzipped(downloads.team_zip(results, "<U>team"))
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    runs = [content.decode().splitlines() for name, content in files.items() if name.startswith("runs/")]
    assert {lines[0].split()[5] for lines in runs} == set(TAGS[:2])
    assert [line.split()[:4] for line in runs[0][:2]] == [["051", "Q0", "b", "1"], ["051", "Q0", "y", "2"]]

    printed = {}
    for line in re.findall(r"^    (.*)", files["README.txt"].decode(), re.MULTILINE):
        command = re.sub(r"^campaign", f"{shlex.quote(sys.executable)} -m campaign", line)
        output = subprocess.run(command, shell=True, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
        tag = files[shlex.split(line)[-1]].split()[5].decode()
        printed |= {(tag, name): float(value) for name, _, value in map(str.split, output.splitlines())}
    assert printed == {
        (tag, name): round(results.measured(name).summary[results.row_of(tag)], 4)
        for tag in TAGS[:2]
        for name in results.facts.measures
    }


def test_the_main_command_of_a_default_track_needs_no_measure_that_only_version_10_has(ctx):
    judged_track(ctx, measures=["map", "rbp"])
    readme = unzipped(downloads.team_zip(publish(ctx).results, "team-a"))["README.txt"].decode()
    assert re.findall(r"trec_eval -c -l1 (.*) qrels", readme) == ["-m map -m bpref", "-m rbp", "-m unj.10"]


def test_a_site_for_the_teams_says_so_and_holds_no_run(ctx, tmp_path):
    judged_track(ctx, public_runs=True)
    files = write(ctx, tmp_path / "site")
    assert b"not to be published" in files["index.html"]
    assert json.loads(files["manifest.json"])["audience"] == "teams"
    assert "qrels.txt" in files
    assert not re.search(rb"alpha(?!\")|beta|gamma|team-a", b"".join(files.values()) + " ".join(files).encode())


def test_a_public_site_shows_no_change_from_a_release_that_was_not_public(ctx):
    judged_track(ctx)
    publish(ctx)
    take_in(ctx, "assessor-1", {"2": "c=0"})
    assert b"changes.html" not in next(site_files(publish(ctx, "public").results))[1]
    take_in(ctx, "assessor-1", {"2": "c=2"})
    files = site_files(publish(ctx).results)
    assert b"since release 2" in next(content for name, content in files if name == "changes.html")


def test_a_failure_leaves_neither_release_nor_site(ctx, tmp_path, monkeypatch):
    judged_track(ctx)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a site"):
        write(ctx, tmp_path / "mine")
    assert contents(tmp_path / "mine") == {"notes.txt": b"mine"}

    def fail(*_):
        raise StorageError("The disk is full")

    monkeypatch.setattr(releases, "commit", fail)
    with pytest.raises(StorageError):
        write(ctx, tmp_path / "new" / "site")
    assert not (tmp_path / "new").exists()
    assert releases.list_releases(ctx, "t") == []
    with pytest.raises(StateError, match="not of the current grades"):
        publishing.write_site(open_results(ctx, "t"), tmp_path)


def put(folder, files, audience="public"):
    listed = {name: checksum(content) for name, content in files.items()}
    manifest = json.dumps({"generator": "campaign", "audience": audience, "files": listed}).encode()
    with folders.staged(folder, [*files.items(), ("manifest.json", manifest)], public=audience == "public"):
        pass


def test_a_site_replaces_only_its_own_files(tmp_path):
    (tmp_path / ".git").mkdir()
    put(tmp_path, {"index.html": b"1", "runs/old.html": b"1", "plots/old.svg": b"1"})
    for name in ("CNAME", "runs/mine.txt"):
        (tmp_path / name).write_text("mine")
    put(tmp_path, {"index.html": b"2"})
    assert contents(tmp_path).keys() == {"index.html", "manifest.json", "CNAME", "runs/mine.txt"}
    assert {path.name for path in tmp_path.iterdir() if path.is_dir()} == {".git", "runs"}

    before = contents(tmp_path)
    with pytest.raises(InputError, match="another file has"):
        put(tmp_path, {"index.html": b"3", "runs/mine.txt": b"3"})
    with pytest.raises(InputError, match="public site"):
        put(tmp_path, {"index.html": b"3"}, "teams")
    assert contents(tmp_path) == before
    (tmp_path / "index.html").write_text("edited")
    with pytest.raises(InputError, match="edited"):
        put(tmp_path, {"index.html": b"3"})


def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path):
    (tmp_path / "outside").write_bytes(b"1")
    (tmp_path / "site").mkdir()
    listed = dict.fromkeys(["index.html", "../outside"], checksum(b"1"))
    (tmp_path / "site" / "manifest.json").write_text(json.dumps({"generator": "campaign", "files": listed}))
    put(tmp_path / "site", {"index.html": b"2"})
    assert (tmp_path / "outside").exists()


@given(st.lists(st.text(max_size=80) | st.sampled_from(["a", "A", "CON", "nul.txt", "..", "-x", "a."])))
def test_stems_are_safe_and_distinct(names):
    found = stems(names)
    assert len({stem.lower() for stem in found.values()}) == len(set(names))
    for stem in found.values():
        assert re.fullmatch(r"\w[\w.+-]{0,80}", stem, re.ASCII)
        assert stem.lower().split(".")[0] not in ("con", "nul")
