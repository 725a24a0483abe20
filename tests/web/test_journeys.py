"""Whole journeys in Chromium. `inspect_page` holds each page on the way to axe-core and to a phone's width."""

import hashlib
import re

import pytest
from playwright.sync_api import expect

from campaign.formats.streams import Upload
from campaign.services import runs, tracks
from campaign.services.accounts import links
from tests.factories import make_track, run_file
from tests.web.harness import SIZES, inspect_page

PASSWORD = "plum orbit kettle"
TOPICS = b"""<top><num> Number: 051 <title> tidal power
<desc> Description: How is electricity won from tides?
<narr> Narrative: Barrages and turbines are relevant; wave power is not.</top>
<top><num> Number: 052 <title> bees in winter <desc> Description: How does a hive keep warm?</top>"""


def choose(page, *files):
    chosen = [{"name": file.name, "mimeType": "text/plain", "buffer": file.content} for file in files]
    page.locator("input[type=file]").set_input_files(chosen)


def press(page, name):
    page.locator("main").get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def type_two(page, first, second):
    for text, key in ((first, "Tab"), (second, "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)


def make_account(page, name):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_a_new_organiser_goes_from_first_sign_in_to_an_open_track(site, visit):
    page = visit(None, f"/link/{links.setup_link(site.ctx)}", timezone_id="Asia/Tokyo")
    inspect_page(page, "setup")
    make_account(page, "organiser-1")
    expect(page.get_by_text("No tracks yet")).to_be_visible()

    follow(page, "Load a collection")
    choose(page, Upload("documents.tsv", b"d1\tTides turn turbines.\nd2\tBees cluster.\n"))
    page.get_by_label("Collection", exact=True).fill("notes")
    press(page, "Load")
    expect(page.get_by_text("Added 2 documents")).to_be_visible(timeout=20_000)
    inspect_page(page, "collections")

    follow(page, "Campaign")
    follow(page, "Create a track")
    page.get_by_label("Short name").fill("tides")
    page.get_by_label("Title").fill("Science questions")
    page.get_by_label("Collection").select_option("notes")
    page.get_by_label("Grades").fill("0,1,2")
    inspect_page(page, "new-track")
    press(page, "Create the track")

    follow(page, "Upload topics")
    choose(page, Upload("topics.txt", TOPICS))
    press(page, "Load the topics")
    page.get_by_label("narrative").uncheck()
    press(page, "Save the choice")
    expect(page.get_by_text("narrative (hidden)")).to_be_visible()
    inspect_page(page, "topics")

    follow(page, "Settings")
    page.get_by_label("Guidelines").fill("# The task\n\nRank the **notes** for each topic.")
    press(page, "Save")
    follow(page, "Deadline and limits")
    page.get_by_label("Deadline", exact=True).fill("2099-08-01")
    page.get_by_label("Time zone").fill("Paris")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("no time zone called 'Paris'")
    inspect_page(page, "settings-refused")
    page.get_by_label("Time zone").fill("Europe/Paris")
    press(page, "Save")

    follow(page, "Overview")
    press(page, "Open the track")
    expect(page.get_by_text("Open for runs")).to_be_visible()
    expect(page.locator("aside")).to_contain_text(
        re.compile(r"23:59\sEurope/Paris 2 Aug 2099, 06:59 where you are [\d,]+ days left")
    )
    inspect_page(page, "dashboard")
    stored = tracks.settings(site.ctx, "tides")
    assert (stored["collection"], stored["topic_fields"]) == ("notes", ["title", "description"])


def test_a_participant_goes_from_an_invitation_through_a_refusal_to_a_receipt(site, visit):
    make_track(site.ctx, data_agreement="Use the data for **research** only.", deadline="2099-08-01", max_runs=3)
    organiser = visit(site.add("organiser-1", "organiser"), "/tracks/t/people")
    press(organiser, "Make an invitation")
    invitation = organiser.get_by_label("An invitation for one participant").input_value()
    inspect_page(organiser, "people")

    page = visit(None, invitation)
    page.get_by_label("Your team's name").fill("team-a")
    make_account(page, "member-1")
    expect(page.get_by_text("Accept it to get the topics")).to_be_visible()
    inspect_page(page, "agreement")
    press(page, "I accept the agreement")
    follow(page, "Get the topics")
    with page.expect_download() as download:
        follow(page, "TSV")
    assert "Title 1" in download.value.path().read_text()

    follow(page, "Submit a run")
    choose(page, Upload("bad.run", b"1 Q0 a 1 nan bm25\n1 Q0 b 2 2 bm25\n1 Q0 b 3 1 bm25\n9 Q0 a 1 1 bm25\n"))
    expect(page.get_by_text("bad.run has 3 problems")).to_be_visible()
    page.get_by_label("automatic").check()
    press(page, "Submit the run")
    expect(page.get_by_text("Not accepted: 3 problems")).to_be_visible()
    expect(page.locator("#findings details .line")).to_have_text(["line 1", "line 3", "line 4"])
    inspect_page(page, "refused")
    assert runs.list_runs(site.ctx, "t") == []

    good = run_file("bm25", {"1": "a b"})
    choose(page, good)
    expect(page.get_by_text("bm25.run is sound")).to_be_visible()
    press(page, "Submit the run")
    expect(page.get_by_role("heading", name="bm25 is in")).to_be_visible()
    for shown in (hashlib.sha256(good.content).hexdigest(), "nothing for 1 topic: 2", "automatic"):
        expect(page.locator("main")).to_contain_text(shown)
    inspect_page(page, "receipt")

    follow(page, "Replace")
    choose(page, Upload("better.run", run_file("other-tag", {"1": "b a", "2": "c"}).content))
    press(page, "Submit the run")
    expect(page.get_by_role("link", name="Version 1")).to_be_visible()
    follow(page, "My team")
    inspect_page(page, "team")
    [stored] = runs.list_runs(site.ctx, "t")
    assert (stored.tag, stored.version, stored.answers) == ("bm25", 2, {"kind": "automatic"})

    follow(page, "Submit a run")
    pair = [run_file(tag, {"1": "a", "2": "b"}) for tag in ("one", "two")]
    choose(page, *pair)
    press(page, "Submit the run")
    expect(page.get_by_text("Your runs are accepted")).to_be_visible()


def test_signing_in_and_reaching_the_content_takes_only_the_keyboard(site, visit):
    make_track(site.ctx)
    page = visit(None, f"/link/{links.password_link(site.ctx, site.add('member-1', 'participant', 'team-a'))}")
    page.get_by_label("Password", exact=True).focus()
    type_two(page, PASSWORD, PASSWORD)
    page.get_by_role("button", name="Sign out").press("Enter")
    expect(page.get_by_text("No track here is public yet")).to_be_visible()

    page.goto("/tracks/t/submit")
    expect(page.get_by_label("Name")).to_be_focused()
    type_two(page, "member-1", PASSWORD)
    page.wait_for_url(f"{site.url}/tracks/t/submit")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("input[type=file]")).to_be_focused()


def test_the_administrators_list_fits_a_phone_and_the_inspection_can_fail(site, visit):
    make_track(site.ctx)
    site.add("participant-1", "participant", "team-a")
    page = visit(site.add("admin-1", admin=True), "/admin/people", viewport=SIZES["phone"])
    expect(page.get_by_role("button", name="Make administrator")).to_be_in_viewport(ratio=1)
    inspect_page(page, "administration")
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    with pytest.raises(AssertionError, match="button-name"):
        inspect_page(page, "nameless-button")
