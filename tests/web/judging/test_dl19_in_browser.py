"""Real passages from pool to qrels, all in the browser."""

import gzip
import json

from playwright.sync_api import expect

from campaign.formats.qrels import read_qrels
from campaign.formats.topics import read_topics
from campaign.services import collections, submissions, topics, tracks
from tests.support import shared
from tests.web.harness import inspect_page
from tests.web.judging.desk import FIRST, SECOND, Desk, stored

TOPIC = "1110199"
RUNS = ("bm25base_p", "idst_bert_p1", "ms_duet_passage")


def closed_track(site, data):
    ctx = site.ctx
    collections.load(ctx, "passages", [data / "passages.jsonl.gz"], collections.LoadOptions(partial=True))
    tracks.create(ctx, "dl19", collection="passages", grades="0,1,2,3", relevant_from=2)
    topics.load(ctx, "dl19", read_topics(data / "topics.tsv"))
    tracks.open_track(ctx, "dl19")
    submissions.submit(ctx, "dl19", [submissions.Submission(data / f"runs/{run}.gz", f"team-{run}") for run in RUNS])
    tracks.close_track(ctx, "dl19")
    for name, role in (("organiser-1", "organiser"), (FIRST, "assessor"), (SECOND, "assessor")):
        site.add(name, role, track="dl19")


def judge_all(desk, grades, texts):
    """Give these grades by keyboard, with the second and third while offline. Documents without text are passed on."""
    for number, document in enumerate(sorted(grades)):
        desk.shows(document)
        if document in texts:
            expect(desk["#document"]).to_have_text(texts[document])
        if number == 1:
            desk.saved()
            desk.page.context.set_offline(True)
        if number == 3:
            desk.unsaved(2)
            expect(desk["#trouble"]).to_contain_text("cannot be reached")
            desk.page.context.set_offline(False)
        desk.press(str(grades[document]) if document in texts else "c")
    expect(desk.page.get_by_role("heading", name="All done")).to_be_visible()
    desk.unsaved(0)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    return started.value.path().read_text().splitlines()


def test_two_assessors_judge_through_a_dropped_connection_and_an_organiser_adjudicates(site, visit):
    data = shared("campaigns/dl19")
    closed_track(site, data)
    with gzip.open(data / "passages.jsonl.gz", "rt", encoding="utf-8") as lines:
        texts = {each["doc_id"]: each["text"] for each in map(json.loads, lines)}

    page = visit("organiser-1", f"/tracks/dl19/pool?depth=3&topics={TOPIC}")
    inspect_page(page, "pool")
    page.get_by_role("region", name="Cost by depth").get_by_role("link").last.click()
    page.get_by_role("button", name="Build the pool").click()
    pooled = [line.split()[1] for line in download(page, "Download")]
    textless = sorted(set(pooled) - set(texts))
    assert textless
    expect(page.get_by_text(f"There is no text for {len(textless)} pooled pair")).to_be_visible()
    page.get_by_role("link", name=f"Assign {len(pooled)} pairs").click()
    page.get_by_label("Judged twice").fill("100")
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_text(f"with {2 * len(pooled)} more judgments to make")).to_be_visible()

    nist = {document: grade for topic, document, grade in read_qrels(data / "qrels.txt").rows() if topic == TOPIC}
    right = {document: nist[document] for document in pooled}
    one, another, *_ = (document for document in pooled if document in texts)
    # Each errs once, so that the qrels come out right only through the rulings, whoever is the primary assessor.
    for name, slip in ((FIRST, one), (SECOND, another)):
        judge_all(Desk(visit(name, "/tracks/dl19/judge/desk")), right | {slip: (right[slip] + 2) % 4}, texts)
    assert len(stored(site)) == 2 * len(pooled)

    page.get_by_role("link", name="Agreement").click()
    expect(page.get_by_role("row", name=f"{FIRST} and {SECOND}")).to_contain_text(str(len(pooled) - len(textless)))
    inspect_page(page, "agreement")
    desk = Desk(page)
    page.get_by_role("link", name="Adjudication").click()
    for tab, count in (("Disagreements", 2), ("Could not be judged", len(textless))):
        page.get_by_role("link", name=tab).click()
        page.get_by_role("link", name=f"Settle {count} pair").click()
        if tab == "Disagreements":
            inspect_page(page, "adjudication")
        for _ in range(count):
            expect(desk["#pane"]).to_be_focused()
            document = desk["#document-id"].text_content()
            page.keyboard.press(str(right[document]))
            expect(page.get_by_role("status")).to_contain_text(f"{document}: ruled")

    page.get_by_role("link", name="Grades", exact=True).click()
    assert download(page, "Download qrels") == [f"{TOPIC} 0 {each} {right[each]}" for each in sorted(pooled)]
