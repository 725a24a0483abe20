"""Who reaches each route in which phase, written from the campaign's rules and not from `services.permissions`.

A phase is its first letter: draft, open, closed, released, public. Sample ids belong to team-a of track `t`, which
`member` is in and `rival` is not. `neighbour` has no role in it, but organises another.
A new route needs a line here.
"""

from typing import NamedTuple

CAST = ("visitor", "neighbour", "member", "rival", "assessor", "organiser", "admin")
ALWAYS = "docrp"


def both(phases, *people):
    return dict.fromkeys(people, phases)


def staff(phases=ALWAYS):
    return both(phases, "organiser", "admin")


EVERYONE = both(ALWAYS, *CAST)
SIGNED_IN = both(ALWAYS, *CAST[1:])
ADMIN = {"admin": ALWAYS}
ORGANISERS = staff()
ORGANISERS_ONCE_CLOSED = staff("crp")
ONCE_PUBLIC = both("p", *CAST)
IN_TRACK = ONCE_PUBLIC | staff() | both(ALWAYS, "member", "rival", "assessor")
TEAMS = staff() | both(ALWAYS, "member", "rival")
OWN_TEAM = staff() | {"member": ALWAYS}
TOPIC_READERS = ONCE_PUBLIC | staff() | both("ocrp", "member", "rival") | {"assessor": "crp"}
CHECKERS = staff() | both("ocrp", "member", "rival")
SUBMITTERS = staff("ocrp") | both("o", "member", "rival")
RUN_READERS = staff("ocrp") | {"member": "ocrp"}  # a draft has no runs
RUN_CHANGERS = staff("ocrp") | {"member": "o"}
ASSESSORS = {"assessor": "crp"}
RESULT_READERS = ONCE_PUBLIC | staff() | both("rp", "member", "rival")


class Route(NamedTuple):
    """`data` is the query, form or JSON. `absent` is in the 404 that an admitted caller gets for want of a thing."""

    audience: dict
    data: dict | None = None
    absent: str | None = None


PAIR = {"topic": "1", "document": "d1"}
RUN = {"file": "1 Q0 d1 1 1 fresh\n"}

# The values of URL arguments; `link`, `token`, `job` and `secret` are made with the campaign.
ARGUMENTS = {
    "track": "t",
    "tag": "run-a",
    "team": "team-a",
    "number": 1,
    "page": "leaderboard",
    "name": "qrels.txt",
    "filename": "logo.svg",
    "curve": "found",
    "kind": "svg",
}

# By endpoint, for all of its methods.
ROUTES = {
    "static": Route(EVERYONE),
    "openapi.spec": Route(EVERYONE),
    "home.index": Route(EVERYONE),
    "home.health": Route(EVERYONE),
    "sign_in.sign_in": Route(EVERYONE),
    "sign_in.sign_out": Route(EVERYONE),
    "sign_in.link": Route(EVERYONE),
    "sign_in.register": Route({}),  # the track takes no registrations
    "account.index": Route(SIGNED_IN),
    "account.change_password": Route(SIGNED_IN),
    "account.create_token": Route(SIGNED_IN),
    "account.revoke_token": Route({"member": ALWAYS}),
    "jobs.show": Route({"organiser": ALWAYS}),
    "api_account.job": Route({"organiser": ALWAYS}),
    "api_account.me": Route(SIGNED_IN),
    "admin.people": Route(ADMIN),
    "admin.password_link": Route(ADMIN, {"name": "member"}),
    "admin.set_administrator": Route(ADMIN, {"name": "stranger", "is_admin": "yes"}),
    "admin.journal": Route(ADMIN),
    "admin.collections": Route(ADMIN),
    "admin.discard_load": Route(ADMIN, {"name": "c"}),
    "tracks.create": Route(ADMIN, {"name": "new"}),
    "tracks.overview": Route(IN_TRACK),
    "tracks.accept": Route(TEAMS),
    "tracks.open_track": Route(ORGANISERS),
    "tracks.close_track": Route(ORGANISERS),
    "tracks.journal": Route(ORGANISERS),
    "settings.edit": Route(ORGANISERS, {"title": "Changed"}),
    "settings.runs": Route(ORGANISERS, {"max_runs": "9"}),
    "settings.questions": Route(ORGANISERS),
    "settings.scoring": Route(ORGANISERS, {"measures": "map"}),
    "settings.file": Route(ORGANISERS, {"file": "title = 'Changed'"}),
    "settings.export": Route(ORGANISERS),
    "settings.clone": Route(ORGANISERS, {"name": "copy"}),
    "topics.index": Route(TOPIC_READERS),
    "topics.upload": Route(ORGANISERS, {"file": "3\tnew topic\n"}),
    "topics.write": Route(ORGANISERS, {"id": "1", "field-title": "Changed"}),
    "topics.choose_fields": Route(ORGANISERS, {"fields": "narrative"}),
    "topics.leave_out": Route(ORGANISERS, {"topic": "2"}),
    "topics.remove": Route(ORGANISERS, {"topic": "2"}),
    "submissions.form": Route(CHECKERS),
    "submissions.check": Route(CHECKERS, RUN),
    "submissions.submit": Route(SUBMITTERS, RUN),
    "runs.index": Route(ORGANISERS),
    "runs.receipt": Route(RUN_READERS),
    "runs.withdraw": Route(RUN_CHANGERS),
    "runs.move": Route(RUN_CHANGERS),
    "runs.set_official": Route(staff("ocrp")),
    "teams.index": Route(ORGANISERS, {"name": "team-c"}),
    "teams.mine": Route(TEAMS),
    "teams.show": Route(OWN_TEAM),
    "teams.make_join_link": Route(OWN_TEAM),
    "teams.extend": Route(ORGANISERS),
    "people.index": Route(ORGANISERS),
    "people.invite": Route(ORGANISERS, {"role": "organiser"}),
    "people.password_link": Route(ORGANISERS, {"name": "member"}),
    "people.revoke_link": Route(OWN_TEAM),
    "people.decide": Route(ORGANISERS, {"name": "stranger", "approve": ""}, "has no request"),
    "people.take_role": Route(ORGANISERS, {"role": "assessor"}),
    "people.remove_role": Route(ORGANISERS, {"name": "member", "role": "participant"}),
    "api_tracks.index": Route(EVERYONE),
    "api_tracks.rules": Route(IN_TRACK),
    "api_tracks.accept": Route(TEAMS, {"sha256": ""}),
    "api_tracks.list_topics": Route(TOPIC_READERS),
    "api_tracks.topic_file": Route(TOPIC_READERS),
    "api_tracks.team": Route(TEAMS, absent="in no team"),
    "api_tracks.join_link": Route(TEAMS),
    "api_runs.submit": Route(SUBMITTERS, RUN),
    "api_runs.submit_batch": Route(SUBMITTERS, RUN),
    "api_runs.check": Route(CHECKERS, RUN),
    "api_runs.index": Route(TEAMS),
    "api_runs.receipt": Route(RUN_READERS),
    "api_runs.file": Route(RUN_READERS),  # the track did not say that files would be public
    "api_runs.withdraw": Route(RUN_CHANGERS),
    "api_runs.reorder": Route(RUN_CHANGERS, {"tags": ["run-a"]}),
    "pool.index": Route(ORGANISERS),
    "pool.build": Route(ORGANISERS_ONCE_CLOSED),
    "pool.stop": Route(ORGANISERS_ONCE_CLOSED),
    "pool.export": Route(ORGANISERS),
    "pool.without_text": Route(ORGANISERS),
    "pool.simulation": Route(ORGANISERS, {"seeds": "none"}),
    "pool.plot": Route(ORGANISERS, absent="has no simulation"),
    "assessors.index": Route(ORGANISERS),
    "assessors.topics": Route(ORGANISERS),
    "assessors.assign": Route(ORGANISERS_ONCE_CLOSED),
    "assessors.reassign": Route(ORGANISERS_ONCE_CLOSED),
    "agreement.index": Route(ORGANISERS),
    "adjudication.index": Route(ORGANISERS),
    "adjudication.next_case": Route(ORGANISERS),
    "adjudication.case": Route(ORGANISERS_ONCE_CLOSED, PAIR),  # nothing is pooled before
    "adjudication.rule": Route(ORGANISERS_ONCE_CLOSED, PAIR | {"grade": 0}),
    "grades.index": Route(ORGANISERS),
    "grades.qrels": Route(ORGANISERS),
    "grades.import_judgments": Route(ORGANISERS),
    "grades.retract": Route(ORGANISERS),
    "grades.name_primary": Route(ORGANISERS),
    "grades.count_model": Route(ORGANISERS),
    "judge.index": Route(ASSESSORS),
    "judge.judging": Route(ASSESSORS),
    "judge.judgments": Route(ASSESSORS),
    "judge.revise": Route(ASSESSORS),
    "api_queue.next_pair": Route(ASSESSORS),
    "api_queue.upcoming": Route(ASSESSORS),
    "api_queue.one_pair": Route(ASSESSORS, PAIR),
    "api_queue.skip": Route(ASSESSORS, PAIR),
    "api_queue.set_terms": Route(ASSESSORS, {"topic": "1", "terms": ["word"]}),
    "api_judgments.judge": Route(ASSESSORS, PAIR | {"grade": 0}),
    "api_judgments.undo": Route(ASSESSORS, PAIR),
    "publish.index": Route(ORGANISERS),
    "publish.release": Route(ORGANISERS_ONCE_CLOSED, {"to": "nobody"}),
    "publish.findings": Route(ORGANISERS),
    "publish.site": Route(ORGANISERS_ONCE_CLOSED, {}, "no release"),
    "results.index": Route(RESULT_READERS),
    "results.page": Route(RESULT_READERS),
    "results.file": Route(RESULT_READERS),
    "api_results.results": Route(RESULT_READERS),
    "api_results.qrels": Route(RESULT_READERS),
    "api_results.list_releases": Route(RESULT_READERS),
    "api_results.team_zip": Route(RESULT_READERS, absent="team"),
}

# Text planted in the campaign, and who may meet it in any answer.
SECRETS = {
    "licensed-text": staff() | ASSESSORS,
    "hidden-narrative": ONCE_PUBLIC | staff() | both("rp", "member", "rival") | ASSESSORS,
    "topic-author": staff(),
    "rival-run": ONCE_PUBLIC | staff() | {"rival": ALWAYS},
    "team-b": ONCE_PUBLIC | staff() | {"rival": ALWAYS},
    "imported-assessor": staff(),
    "draft-guidelines": ONCE_PUBLIC | staff() | both("ocrp", "member", "rival", "assessor"),
    "other-track": both(ALWAYS, "neighbour", "admin"),
    "$argon2": {},
}
