from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import delete

from campaign.db.models.credentials import LinkKind
from campaign.db.models.tracks import JournalEntry, Role
from campaign.errors import ForbiddenError, InputError, NotFoundError, StateError
from campaign.services import imports, members, tracks
from campaign.services.accounts import links, passwords, people, registrations, sessions
from campaign.services.accounts.redeeming import describe, redeem
from campaign.services.context import utc_now
from tests.factories import make_track, qrels_file
from tests.judging import as_person

PASSWORD = "plum orbit kettle"


def add(ctx, name, role, team=None, track="t"):
    return ctx.as_user(members.add_user(ctx, name, track=track, role=Role(role), team=team).user_id)


def roles(ctx, track="t"):
    return {(each.user.name, each.role, each.team and each.team.name) for each in members.list_members(ctx, track)}


def accept(ctx, secret, name="", **more):
    """Use a link as a visitor, and give who they then are."""
    session = redeem(ctx.as_user(None), secret, name=name, password=PASSWORD, **more)
    return sessions.identify(ctx, session, is_token=False)


@pytest.fixture
def organiser(ctx):
    make_track(ctx)
    make_track(ctx, "other")
    return add(ctx, "organiser-1", "organiser")


def test_setup_links_make_one_administrator_and_then_all_die(ctx):
    first, second = links.setup_link(ctx), links.setup_link(ctx)
    assert accept(ctx, first, "admin-1").is_admin
    assert links.setup_link(ctx) is None
    for secret in (first, second):
        with pytest.raises(NotFoundError):
            accept(ctx, secret, "admin-2")


def test_an_invitation_survives_looks_and_mistakes_and_then_serves_one_of_several_racers(ctx, organiser):
    secret = links.invite(organiser, "t", Role.ASSESSOR)
    assert describe(ctx, secret).role is Role.ASSESSOR
    with pytest.raises(InputError, match="is taken"):
        accept(ctx, secret, "ORGANISER-1")
    with ThreadPoolExecutor(3) as threads:
        tries = [threads.submit(accept, ctx, secret, f"assessor-{number}") for number in range(3)]
    assert sorted(type(each.exception()).__name__ for each in tries) == ["NoneType", "NotFoundError", "NotFoundError"]
    assert len(roles(ctx)) == 2


def test_an_invited_participant_founds_a_team_but_cannot_name_their_way_into_one(ctx, organiser):
    add(ctx, "member-1", "participant", "team-a")
    secret, known = links.invite(organiser, "t", Role.PARTICIPANT), add(ctx, "known", "assessor", track="other")
    with pytest.raises(InputError, match="already a team"):
        redeem(known, secret, team="Team-A")
    assert redeem(known, secret, team="team-b") is None
    assert ("known", "participant", "team-b") in roles(ctx)


def test_a_link_dies_when_it_expires_is_revoked_or_its_issuer_loses_the_role(ctx, organiser):
    old, revoked, orphan = (links.invite(organiser, "t", Role.ORGANISER) for _ in range(3))
    links.revoke(organiser, "t", describe(ctx, revoked).id)
    with pytest.raises(NotFoundError):
        describe(replace(ctx, clock=lambda: utc_now() + links.LIFETIMES[LinkKind.INVITATION]), old)
    with pytest.raises(NotFoundError):
        describe(ctx, revoked)
    members.remove_role(ctx, "t", "organiser-1", Role.ORGANISER)
    with pytest.raises(NotFoundError):
        accept(ctx, orphan, "back-again")


def test_a_join_link_serves_many_until_it_is_replaced_or_a_member_is_removed(ctx, organiser):
    member, rival = add(ctx, "member-1", "participant", "team-a"), add(ctx, "rival", "participant", "team-b")
    first = links.join_link(member, "t")
    assert {accept(ctx, first, name).name for name in ("member-2", "member-3")} == {"member-2", "member-3"}
    assert ("member-3", "participant", "team-a") in roles(ctx)
    with pytest.raises(StateError, match="another team"):
        redeem(rival, first)
    second = links.join_link(member, "t")
    with pytest.raises(NotFoundError):
        describe(ctx, first)
    members.remove_role(ctx, "t", "member-2", Role.PARTICIPANT)
    with pytest.raises(NotFoundError):
        accept(ctx, second, "member-2-again")


def test_a_reset_sets_the_password_once_and_ends_the_old_sessions(ctx, organiser):
    old = redeem(
        ctx.as_user(None), links.invite(organiser, "t", Role.ASSESSOR), name="lost", password="forgotten words"
    )
    secret = links.password_link(organiser, "lost", "t")
    assert accept(ctx, secret).name == "lost"
    assert sessions.identify(ctx, old, is_token=False) is None
    assert passwords.sign_in(ctx.as_user(None), "lost", PASSWORD, "a")
    with pytest.raises(NotFoundError):
        describe(ctx, secret)


def test_an_imported_assessor_claims_the_name_only_through_a_link_for_it(ctx, organiser):
    imports.import_judgments(organiser, "t", qrels_file({"1": "a=1"}), "imported")
    assert [user.name for user in people.named_only(organiser, "t")] == ["imported"]
    with pytest.raises(InputError, match="is taken"):
        accept(ctx, links.invite(organiser, "t", Role.ASSESSOR), "imported")
    assert accept(ctx, links.password_link(organiser, "imported", "t", Role.ASSESSOR)).name == "imported"
    assert ("imported", "assessor", None) in roles(ctx)
    assert people.named_only(organiser, "t") == []


def _ask_to_join_other(ctx):
    tracks.edit(ctx, "other", open_registration=True)
    registrations.register(as_person(ctx, "target"), "other", "team-z")


TIES = {
    "administrator": lambda ctx: members.add_user(ctx, "target", admin=True),
    "role": lambda ctx: add(ctx, "target", "organiser", track="other"),
    "import": lambda ctx: imports.import_judgments(ctx, "other", qrels_file({"1": "a=1"}), "target"),
    "registration": _ask_to_join_other,
}


@pytest.mark.parametrize("tie", TIES)
def test_an_organiser_cannot_take_an_account_that_reaches_further_even_by_an_earlier_link(ctx, organiser, tie):
    add(ctx, "target", "assessor")
    earlier = links.password_link(organiser, "target", "t")
    TIES[tie](ctx)
    with pytest.raises(ForbiddenError):
        links.password_link(organiser, "target", "t")
    with pytest.raises(NotFoundError):
        accept(ctx, earlier)


def test_adopting_a_name_from_elsewhere_gives_no_hold_on_it(ctx, organiser):
    members.add_user(ctx, "not-yet-placed")
    add(organiser, "not-yet-placed", "assessor")
    for name in ("not-yet-placed", "nobody", "organiser-1"):
        with pytest.raises(ForbiddenError):
            links.password_link(organiser, name, "t")
    assert accept(ctx, links.password_link(ctx, "not-yet-placed")).name == "not-yet-placed"


def test_a_registration_gives_no_role_until_it_is_approved_into_a_new_team(ctx, organiser):
    visitor = ctx.as_user(None)
    with pytest.raises(NotFoundError):
        registrations.register(visitor, "t", "team-a", name="asker", password=PASSWORD)
    tracks.edit(ctx, "t", open_registration=True)
    add(ctx, "member-1", "participant", "team-a")
    for name in ("asker", "unwanted"):
        registrations.register(visitor, "t", "team-a", name=name, password=PASSWORD)
    before = roles(ctx)
    with pytest.raises(InputError, match="already a team"):
        registrations.decide(organiser, "t", "asker", approve=True)
    registrations.decide(organiser, "t", "asker", approve=True, team="team-b")
    registrations.decide(organiser, "t", "unwanted", approve=False)
    assert (len(before), roles(ctx) - before) == (2, {("asker", "participant", "team-b")})
    assert registrations.pending(organiser, "t") == []


def test_a_name_taken_through_open_registration_gets_no_power_until_someone_vouches_for_it(ctx, organiser):
    tracks.edit(ctx, "t", open_registration=True)
    registrations.register(ctx.as_user(None), "t", "team-a", name="assessor-1", password=PASSWORD)
    registrations.decide(organiser, "t", "assessor-1", approve=False)
    for empower in (
        lambda: add(ctx, "assessor-1", "assessor", track="other"),
        lambda: members.add_user(ctx, "assessor-1", admin=True),
        lambda: people.set_administrator(ctx, "assessor-1", True),
    ):
        with pytest.raises(StateError, match="open registration"):
            empower()
    redeem(as_person(ctx, "assessor-1"), links.invite(organiser, "t", Role.ASSESSOR))
    add(ctx, "assessor-1", "assessor", track="other")
    assert roles(ctx, "other") == {("assessor-1", "assessor", None)}


def test_a_new_password_ends_the_links_by_which_a_thief_of_the_old_one_could_regain_control(ctx, organiser):
    passwords.set_password(ctx, "organiser-1", PASSWORD)
    add(ctx, "assessor-1", "assessor")
    harmful = [links.invite(organiser, "t", Role.ORGANISER), links.password_link(organiser, "assessor-1", "t")]
    routine = links.invite(organiser, "t", Role.PARTICIPANT)
    passwords.set_password(ctx, "organiser-1", "quite other words")
    for secret in harmful:
        with pytest.raises(NotFoundError):
            describe(ctx, secret)
    assert describe(ctx, routine).role is Role.PARTICIPANT


def test_custody_does_not_rest_on_the_journal(ctx, organiser):
    add(ctx, "assessor-1", "assessor")
    with ctx.database.write() as session:
        session.execute(delete(JournalEntry))
    assert accept(ctx, links.password_link(organiser, "assessor-1", "t")).name == "assessor-1"
