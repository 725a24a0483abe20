"""No grade is lost, doubled, overwritten by an older one or sent as someone else."""

import threading
from contextlib import contextmanager
from itertools import count

from playwright.sync_api import expect
from werkzeug.serving import make_server

from campaign.services import assignments, judgments, pools
from tests.factories import submit
from tests.web.judging.desk import DESK, FIRST, SECOND, Desk, judging_track, official, stored

SAVES = "**/api/v1/tracks/t/judgments"


def cut_off(desk):
    desk.page.context.route(SAVES, lambda route: route.abort())


@contextmanager
def stopped(site):
    """Stop the site's server, and afterwards start another on its port."""
    site.close()
    yield
    site._server = make_server("127.0.0.1", site._server.port, site.app, threaded=True)
    threading.Thread(target=site._server.serve_forever, args=[0.02], daemon=True).start()


def test_unsaved_grades_outlast_a_reload_and_a_closed_tab(site, visit):
    judging_track(site)
    desk = Desk(visit(FIRST, DESK))
    desk.page.on("dialog", lambda dialog: dialog.accept())
    cut_off(desk)
    desk.press("1", "2", "u", "0")
    desk.unsaved(4)
    desk.page.get_by_role("button", name="Show 4 unsaved").click()
    expect(desk["#unsaved li"].first).to_have_text("1 · Related d1, topic 1")
    desk.page.reload()
    desk.unsaved(4)
    context = desk.page.context
    desk.page.close()
    assert stored(site) == []

    context.unroute(SAVES)
    page = context.new_page()
    page.goto("/tracks/t/judge")
    expect(page.get_by_role("row", name="Title 1")).to_contain_text("2 of 6")
    assert stored(site) == [("d1", 1), ("d2", 2), ("d2", None), ("d2", 0)]


def test_only_the_servers_own_answer_counts_as_saved_and_a_retry_counts_once(site, visit):
    judging_track(site)
    desk = Desk(visit(FIRST, DESK))
    mishaps = [
        lambda route: route.fulfill(status=200, content_type="text/html", body="<p>Welcome to our wireless network"),
        lambda route: (route.fetch(), route.abort()),
    ]
    tries = count(1)
    desk.page.route(SAVES, lambda route: mishaps.pop(0)(route) if mishaps else route.abort())
    with desk.page.expect_event("requestfailed", lambda request: request.method == "POST" and next(tries) == 2):
        desk.press("2")
    expect(desk["#trouble"]).to_contain_text("cannot be reached")
    desk.unsaved(1)
    desk.page.unroute(SAVES)
    desk.reconnect()
    desk.saved()
    assert (mishaps, stored(site)) == ([], [("d1", 2)])


def test_a_late_retry_and_its_undo_leave_a_later_grade_standing(site, visit):
    judging_track(site)
    desk = Desk(visit(FIRST, DESK))
    cut_off(desk)
    desk.press("1")
    desk.unsaved(1)
    judgments.record(site.as_user(FIRST), "t", "1", "d1", 2)
    desk.press("u")
    desk.unsaved(2)
    desk.page.context.unroute(SAVES)
    desk.reconnect()
    expect(desk["#said"]).to_contain_text("a later judgment of yours stands")
    expect(desk["#own-state"]).to_have_text("You gave 2 · Answers it")
    desk.saved()
    assert stored(site) == [("d1", 2)]


def test_two_tabs_share_one_queue_and_one_outbox(site, visit):
    judging_track(site)
    one = Desk(visit(FIRST, DESK))
    other = one.another_tab()
    other.shows("d1")
    cut_off(one)
    one.press("1")
    other.shows("d2")
    other.press("2")
    one.shows("d3")
    one.unsaved(2)
    one.page.context.unroute(SAVES)
    one.unsaved(0)
    other.unsaved(0)
    assert stored(site) == [("d1", 1), ("d2", 2)]


def test_grades_wait_through_a_restart_an_ended_session_and_another_persons_turn(site, visit):
    judging_track(site)
    site.add(SECOND, "assessor")
    desk = Desk(visit(FIRST, DESK))
    desk.look()
    with stopped(site):
        desk.press("1")
        expect(desk["#trouble"]).to_contain_text("cannot be reached")
    desk.saved()

    desk.page.context.clear_cookies()
    desk.press("2", "0")
    expect(desk["#trouble"]).to_contain_text("Your session has ended")
    desk.unsaved(2)

    desk.sign_in(site, SECOND)
    theirs = desk.another_tab()
    expect(theirs.page.get_by_role("heading", name="All done")).to_be_visible()
    theirs.unsaved(0)
    desk.reconnect()
    expect(desk.page.get_by_role("heading", name="Someone else has signed in")).to_be_visible()
    expect(desk["#main"]).to_be_hidden()
    desk.page.keyboard.press("1")
    assert stored(site) == [("d1", 1)]

    with desk.page.expect_response(lambda response: response.ok and '"d3"' in (response.request.post_data or "")):
        desk.sign_in(site, FIRST)
        desk.reconnect()
    assert stored(site) == [("d1", 1), ("d2", 2), ("d3", 0)]


def test_a_refused_grade_stays_until_its_owner_discards_it_and_holds_up_no_other(site, visit):
    judging_track(site, pooled={"1": "d1", "2": "d2 d3"})
    desk = Desk(visit(FIRST, DESK))
    desk.look()
    assignments.reassign(site.ctx, "t", [SECOND], topics=["1"])
    judgments.record(site.as_user(SECOND), "t", "1", "d1", 0)
    desk.press("2", "1")
    desk.shows("d3")
    expect(desk["#trouble"]).to_contain_text("The server refused 1 change")
    desk.unsaved(1)
    assert official(site) == {"d1": 0, "d2": 1}

    desk.page.reload()
    desk.page.get_by_role("button", name="Show 1 unsaved").click()
    expect(desk["#unsaved"]).to_contain_text("needs no grade from you")
    desk.page.once("dialog", lambda dialog: dialog.accept())
    desk.page.get_by_role("button", name="Discard").click()
    desk.unsaved(0)


def test_the_page_does_not_advance_if_the_browser_cannot_store_the_grade(site, visit):
    judging_track(site)
    desk = Desk(visit(FIRST, DESK))
    desk.look()
    desk.page.evaluate("() => { IDBObjectStore.prototype.add = () => { throw new DOMException('Disk full'); }; }")
    desk.press("1")
    expect(desk["#said"]).to_contain_text("That was not stored")
    assert (desk.look(), stored(site)) == ("d1", [])
    assert "Disk full" in visit.faults.pop()


def test_a_key_pressed_while_no_document_is_on_screen_does_nothing(site, visit):
    judging_track(site)
    judgments.record(site.as_user(FIRST), "t", "1", "d1", 2)
    desk = Desk(visit(FIRST, DESK))
    desk.page.route("**/queue/item?*", lambda route: route.abort())
    desk.press("b")
    expect(desk["[data-pause=waiting]"]).to_be_visible()
    desk.page.keyboard.press("0")
    desk.page.unroute("**/queue/item?*")
    desk.reconnect()
    assert desk.look() == "d1"
    desk.saved()
    assert stored(site) == [("d1", 2)]


def test_an_adaptive_pool_is_judged_to_the_end_of_its_budget(site, visit):
    judging_track(site, pooled={"1": "d1"})
    submit(site.ctx, "late", {"1": "d2 d3 d4 d5 d6"}, late=True)
    pools.build(site.ctx, "t", 10, strategy="max-mean", budget=4)
    desk = Desk(visit(FIRST, DESK))
    desk.press(*"11111")
    expect(desk.page.get_by_role("heading", name="All done")).to_be_visible()
    assert len(stored(site)) == len(official(site)) == 5
