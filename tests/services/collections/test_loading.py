import contextlib

import pytest

from campaign.errors import ForbiddenError, InputError, NotFoundError, StateError
from campaign.formats.streams import Upload
from campaign.services import collections, members, pools
from campaign.services.collections import LoadOptions
from campaign.services.context import Context
from campaign.services.permissions import Action
from tests.documents import every_row, record, sgml
from tests.factories import make_track, submit

IDS_ONLY = LoadOptions(ids_only=True)
FILES = [sgml(range(5), "small"), sgml(range(5, 200), "large"), sgml(range(200, 210), "last")]


def ask(ctx, question, ids):
    with ctx.database.read() as session:
        return question(session, collections.find(session, "c"), ids)


def interrupt(ctx, step, times=1, sources=FILES, options=None):
    """Stop a load as Ctrl-C would, when it has reported a step so many times."""
    seen = []

    def progress(name, done, total):
        seen.append(name)
        if seen.count(step) == times:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        collections.load(ctx, "c", sources, options or LoadOptions(), progress)


def test_documents_come_back_as_they_were(ctx):
    assert collections.load(ctx, "c", FILES) == (210, 0, 0, [], 210, False)
    size = sum(len(record(number)) for number in range(210))
    assert collections.stats(ctx, "c") == ("c", 210, 210, size, 4.5, 4.5, False, False)
    assert collections.show(ctx, "c", "d123")[0] == record(123).encode()
    shown = ask(ctx, collections.display_many, ["d2", "d201", "d2", "nope"])
    assert {name: text.text for name, text in shown.items()} == {"d2": "word word", "d201": "word"}
    assert [entry.summary for entry in every_row(ctx)["journal"]] == ["Loaded 210 documents into c"]


def test_missing_ids_are_found_among_more_than_a_statement_has_parameters(ctx):
    collections.load(ctx, "c", [Upload("ids", '007\nNA\n"x\\é\nnull\n'.replace('"', "'").encode())], IDS_ONLY)
    collections.load(ctx, "other", [sgml([1])])
    absent = {"7", "d1", "na", "007\0", '"', *(f"x{number}" for number in range(70_000))}
    assert ask(ctx, collections.missing_documents, [*absent, "007", "NA", "'x\\é", "null"]) == absent


def test_a_partial_collection_refuses_no_id(ctx):
    collections.load(ctx, "c", [sgml([1])], LoadOptions(partial=True))
    collections.load(ctx, "c", [sgml([2])])
    assert ask(ctx, collections.missing_documents, ["d3"]) == set()
    assert ask(ctx, collections.without_text, ["d2", "d3"]) == {"d3"}
    collections.load(ctx, "c", [sgml([2])], LoadOptions(partial=False))
    assert ask(ctx, collections.missing_documents, ["d3"]) == {"d3"}


@pytest.mark.parametrize("name", ["c", "new"])
@pytest.mark.parametrize(
    ("last", "message"),
    [
        (Upload("bad", b"<DOC>\n<DOCNO>x</DOCNO>"), "bad, line 1: This record has no closing"),
        (sgml([300, 7], "bad"), "bad, line 5: Document d7 was already read at large, line 9"),
        (Upload("bad", b"\x1f\x8b\x08 damaged"), "bad: The file is damaged"),
    ],
)
def test_bad_input_at_the_end_leaves_the_database_unchanged(ctx, name, last, message):
    collections.load(ctx, "c", [sgml([999])])
    before = every_row(ctx)
    with pytest.raises(InputError, match=message):
        collections.load(ctx, name, [*FILES, last])
    assert every_row(ctx) == before


def test_small_bad_input_creates_no_database(tmp_path):
    with pytest.raises(InputError, match="No documents were found"):
        collections.load(Context.operator(f"sqlite:///{tmp_path}/new.db"), "c", [Upload("empty", b"")])
    assert list(tmp_path.iterdir()) == []


def test_broken_records_are_skipped_on_purpose_and_still_listed_after_resuming(ctx):
    sources = [sgml([500], "bad", "<DOC>\n</DOC>\n"), *FILES, Upload("again", record(7, "other").encode())]
    options = LoadOptions(skip_broken=True)
    interrupt(ctx, "Indexing ids", 2, sources, options)
    loaded = collections.load(ctx, "c", sources, options)
    assert (loaded.added, loaded.broken) == (211, 2)
    assert [(problem.file, problem.line) for problem in loaded.problems] == [("bad", 5), ("again", 1)]
    assert collections.show(ctx, "c", "d7")[0] == record(7).encode()


def test_loading_again_adds_only_what_is_new_and_changes_nothing(ctx):
    collections.load(ctx, "c", FILES)
    blocks = every_row(ctx)["document_blocks"]
    assert collections.load(ctx, "c", FILES)[:2] == (0, 210)
    assert every_row(ctx)["document_blocks"] == blocks
    assert collections.load(ctx, "c", [sgml([3, 210])])[:2] == (1, 1)
    with pytest.raises(InputError, match="d3 is already in c, with other content"):
        collections.load(ctx, "c", [Upload("changed", record(3, "other").encode())])


@pytest.mark.parametrize(("step", "times"), [("Reading documents", 9), ("Sorting ids", 1), ("Indexing ids", 2)])
@pytest.mark.parametrize("ids_only", [False, True])
def test_an_interrupted_load_resumes_without_duplicates(ctx, step, times, ids_only):
    options = LoadOptions(ids_only=ids_only)
    interrupt(ctx, step, times, options=options)
    assert collections.stats(ctx, "c").unfinished
    with pytest.raises(StateError, match="is unfinished"):
        ask(ctx, collections.missing_documents, ["d99"])

    steps = []
    loaded = collections.load(ctx, "c", FILES, options, lambda name, *_: steps.append(name))
    assert loaded == (210, 0, 0, [], 210, True)
    rest = steps.count("Reading documents")
    collections.load(ctx, "whole", FILES, options, lambda name, *_: steps.append(name))
    assert rest < steps.count("Reading documents") - rest
    assert collections.stats(ctx, "c")[1:] == collections.stats(ctx, "whole")[1:]
    assert len(ask(ctx, collections.display_many, [f"d{number}" for number in range(210)])) == (0 if ids_only else 210)


def test_an_interrupted_load_is_not_resumed_from_other_files(ctx):
    before = every_row(ctx)
    interrupt(ctx, "Reading documents", 9)
    with pytest.raises(StateError, match="collection discard c"):
        collections.load(ctx, "c", FILES[::-1])
    assert collections.abandon(ctx, "c")
    assert every_row(ctx) == before


def test_a_load_whose_ids_are_in_use_is_finished_rather_than_discarded(ctx):
    interrupt(ctx, "Indexing ids")
    assert not collections.abandon(ctx, "c")
    assert collections.stats(ctx, "c").documents == 210


def test_a_second_process_takes_the_load_over(ctx):
    calls = []

    def rival(step, done, total):
        calls.append(step)
        if len(calls) == 9:
            collections.load(ctx, "c", FILES)

    with pytest.raises(StateError, match="Another load of c has started"):
        collections.load(ctx, "c", FILES, progress=rival)
    assert collections.stats(ctx, "c")[1:3] == (210, 210)


def test_fill_fetches_the_pooled_documents_alone(ctx, tmp_path):
    (tmp_path / "docs").write_bytes(FILES[1].content)
    collections.load(ctx, "c", [tmp_path / "docs"], IDS_ONLY)
    assert every_row(ctx)["document_blocks"] == []
    collections.load(ctx, "c", [Upload("list", b"d1\nd2\n")], IDS_ONLY)
    make_track(ctx, collection="c", runs={"r": {"1": "d7 d199 d8", "2": "d1"}}, phase="closed")
    with pytest.raises(StateError, match="has a pool"):
        collections.fill(ctx, "c")
    pools.build(ctx, "t", 2)
    with pytest.raises(NotFoundError, match="Only the id"):
        collections.show(ctx, "c", "d7")

    [loaded], lacking = collections.fill(ctx, "c")
    assert (loaded.added, lacking) == (2, {"d1"})
    assert collections.fill(ctx, "c", [FILES[0]])[1] == set()
    assert collections.stats(ctx, "c")[1:3] == (197, 3)
    assert collections.show(ctx, "c", "d199")[0] == record(199).encode()
    assert ask(ctx, collections.without_text, ["d7", "d8"]) == {"d8"}


def test_the_run_checker_says_that_a_load_is_unfinished(ctx):
    interrupt(ctx, "Reading documents", 9)
    make_track(ctx, collection="c")
    with pytest.raises(StateError, match="is unfinished"):
        submit(ctx, "r", {"1": "d209"})
    collections.load(ctx, "c", FILES)
    assert submit(ctx, "r", {"1": "d209"})


@pytest.mark.parametrize(
    ("track", "role", "allowed"), [("t", "organiser", True), ("other", "organiser", False), ("t", "assessor", False)]
)
def test_only_organisers_of_its_tracks_change_a_collection(ctx, track, role, allowed):
    collections.load(ctx, "c", [sgml([1])])
    make_track(ctx, collection="c")
    make_track(ctx, "other")
    with ctx.write(track, Action.MANAGE_TRACK) as work:
        user = members.ensure_user(work, "user-1")
        members.grant(work, user, members.Role(role))
    with contextlib.nullcontext() if allowed else pytest.raises(ForbiddenError):
        collections.load(ctx.as_user(user.id), "c", [sgml([2])])
    assert collections.stats(ctx, "c").documents == 1 + allowed
    with pytest.raises(ForbiddenError):
        collections.show(ctx.as_user(user.id), "c", "d1")
