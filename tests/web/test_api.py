import gzip
import hashlib
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from campaign.services import imports, runs, teams, tracks
from campaign.services.results import releases
from campaign.web.access import UPLOAD_GRACE
from tests.factories import make_track, qrels_file, run_file

RUNS = "/api/v1/tracks/t/runs"
DEADLINE = datetime(2030, 8, 1, 12, tzinfo=UTC)


def good(tag="bm25"):
    return run_file(tag, {"1": "a b", "2": "c"}).content


def send(client, *contents, path=RUNS, **fields):
    return client.post(path, data={"file": [(io.BytesIO(each), "my.run") for each in contents], **fields})


def member_of(site, **settings):
    make_track(site.ctx, **settings)
    return site.api(site.add("member-1", "participant", "team-a"))


def test_a_refusal_lists_every_problem_and_costs_no_quota(site):
    member = member_of(site, max_runs=1)
    refused = send(member, b"1 Q0 a 1 inf bm25\n1 Q0 b 2\n7 Q0 c 1 1 bm25\n")
    assert refused.status_code == 422
    assert [(each["file"], each["line"]) for each in refused.json["problems"]] == [
        ("my.run", line) for line in (1, 2, 3)
    ]

    content = gzip.compress(good())
    accepted = send(member, content, answers='{"kind": "Automatic"}')
    assert accepted.status_code == 201
    assert accepted.json["sha256"] == hashlib.sha256(content).hexdigest()
    assert accepted.json["answers"] == {"kind": "automatic"}
    assert member.get(RUNS).json == [accepted.json] == [member.get(f"{RUNS}/bm25").json]
    assert member.get(f"{RUNS}/bm25/file").data == content


@pytest.mark.parametrize(
    ("contents", "fields", "status", "said"),
    [
        ([], {}, 422, "curl -F file=@"),
        ([good("a"), good("b")], {}, 422, "one at a time"),
        ([good()], {"answers": "[1"}, 422, "not a JSON object"),
        ([good()], {"repalce": "true"}, 422, "repalce"),
        ([good()], {"encoding": "klingon"}, 422, "klingon"),
        ([good()], {"late": "true"}, 403, "cannot manage"),
        ([good()], {"team": "team-b"}, 404, "no team named"),
    ],
)
def test_a_wrong_request_is_explained_and_stores_nothing(site, contents, fields, status, said):
    member = member_of(site)
    teams.add_team(site.ctx, "t", "team-b")
    answer = send(member, *contents, **fields)
    assert (answer.status_code, said in answer.json["message"]) == (status, True), answer.json
    assert runs.list_runs(site.ctx, "t") == []


def test_a_body_of_the_wrong_kind_is_named_and_not_echoed(site):
    member = member_of(site)
    raw = member.post(RUNS, data=good() * 100, content_type="application/x-www-form-urlencoded").json["message"]
    assert ("multipart/form-data" in raw, len(raw) < 400) == (True, True)
    for body, status, said in (("[", 400, "not valid JSON"), ("[1]", 422, "not a JSON object")):
        answer = member.put("/api/v1/tracks/t/run-order", data=body, content_type="application/json")
        assert (answer.status_code, said in answer.json["message"]) == (status, True)


def test_a_participant_checks_replaces_orders_and_withdraws(site):
    member = member_of(site)
    assert send(member, good("a"), path="/api/v1/tracks/t/checks").json["problems"] == []
    assert send(member, good("a"), b"junk", path="/api/v1/tracks/t/run-batches").status_code == 422
    assert member.get(RUNS).json == []
    assert len(send(member, good("a"), good("b"), path="/api/v1/tracks/t/run-batches").json["receipts"]) == 2
    assert send(member, b"1 Q0 z 1 1 a\n").json["counts"] == {"tag-taken": 1}
    assert send(member, b"1 Q0 z 1 1 a\n", replace="true").json["version"] == 2
    assert member.get(f"{RUNS}/a/file?version=1").data == good("a")
    assert member.put("/api/v1/tracks/t/run-order", json={"tags": ["b"]}).json == {"tags": ["b", "a"]}
    assert member.delete(f"{RUNS}/b").status_code == 204
    listed = member.get(f"{RUNS}?history=true").json
    assert {each["status"]: each["tag"] for each in listed} == {"withdrawn": "b", "current": "a", "replaced": "a"}


def test_topics_and_submission_wait_for_the_data_agreement(site):
    member = member_of(site, data_agreement="Research only.", topic_fields=["title"])
    assert member.get("/api/v1/tracks/t/topics").status_code == send(member, good()).status_code == 403
    rules = member.get("/api/v1/tracks/t").json
    assert rules["must_accept"]
    assert (
        member.post("/api/v1/tracks/t/acceptance", json={"sha256": rules["data_agreement_sha256"]}).status_code == 204
    )
    assert member.get("/api/v1/tracks/t/topics").json[0] == {"id": "1", "fields": {"title": "Title 1"}}
    assert member.get("/api/v1/tracks/t/topics/file?format=tsv").text == "1\tTitle 1\n2\tTitle 2\n"


@pytest.mark.parametrize(
    ("arrives", "takes", "status"),
    [
        (timedelta(0), UPLOAD_GRACE, 201),
        (timedelta(seconds=1), timedelta(0), 422),
        (timedelta(0), UPLOAD_GRACE + timedelta(seconds=1), 422),
    ],
)
def test_the_deadline_is_judged_at_arrival_unless_the_upload_is_held_open(site, arrives, takes, status):
    member = member_of(site, deadline=DEADLINE)
    site.now = DEADLINE + arrives

    class Slow(io.BytesIO):
        def readinto(self, buffer):
            site.now = DEADLINE + arrives + takes
            return super().readinto(buffer)

    boundary, body = encode_multipart({"file": FileStorage(io.BytesIO(good()), "my.run")})
    answer = member.post(RUNS, input_stream=Slow(body), content_type=f'multipart/form-data; boundary="{boundary}"')
    assert (answer.status_code, site.now) == (status, DEADLINE + arrives + takes)
    assert [run.submitted_at for run in runs.list_runs(site.ctx, "t")] == [DEADLINE] * (status == 201)


def test_simultaneous_uploads_neither_beat_the_quota_nor_take_a_tag_twice(each_site):
    make_track(each_site.ctx, max_runs=2)
    same_team = [(each_site.api(each_site.add("member-1", "participant", "team-a")), f"a{n}") for n in range(6)]
    same_tag = [(each_site.api(each_site.add(f"rival-{n}", "participant", f"team-{n}")), "wanted") for n in range(6)]
    with ThreadPoolExecutor(12) as threads:
        statuses = list(threads.map(lambda each: send(each[0], good(each[1])).status_code, same_team + same_tag))
    assert sorted(statuses[:6]) == [201] * 2 + [422] * 4
    assert sorted(statuses[6:]) == [201] + [422] * 5
    assert len(runs.list_runs(each_site.ctx, "t")) == 3


def test_a_run_file_is_public_only_if_the_track_said_so_before_it_was_submitted(site):
    member = member_of(site)
    send(member, good("before"))
    tracks.edit(site.ctx, "t", public_runs=True)
    send(member, good("after"))
    tracks.close_track(site.ctx, "t")
    imports.import_judgments(site.ctx, "t", qrels_file({"1": "a=1"}), "imported")
    visitor = site.client()
    releases.publish(site.ctx, "t", releases.Request(to="teams", allow_incomplete=True))
    assert visitor.get(f"{RUNS}/after/file").status_code == 401
    releases.publish(site.ctx, "t", releases.Request(to="public", allow_incomplete=True))
    assert visitor.get(f"{RUNS}/after/file").data == good("after")
    assert visitor.get(f"{RUNS}/before/file").status_code == 404
