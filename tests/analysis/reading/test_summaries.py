from campaign.analysis.reading.highlighting import Highlighter
from campaign.analysis.reading.summaries import LONGEST_PASSAGE, best_passages

FILLER = ["Nothing in this sentence bears on the subject that was asked about, however long it goes on."] * 25


def summary(title, paragraphs, own=()):
    finder = Highlighter({"title": title}, own)
    found = best_passages(paragraphs, [finder.find(each) for each in paragraphs])
    return [paragraphs[each.paragraph][each.start : each.end].strip() for each in found]


def test_short_documents_and_those_without_a_match_get_no_summary():
    assert summary("goldfish", ["Goldfish grow."]) == []
    assert summary("goldfish", FILLER) == []


def test_passages_cover_the_terms_and_keep_the_order_of_the_document():
    common = [f"Goldfish, goldfish and more goldfish are sold at stall number {n} of the market." for n in range(5)]
    rare = "A pond gives any animal much more room than a bowl on a table ever could."
    both = "Given clean water and enough food, a goldfish keeps growing all its life."
    paragraphs = [*common, f"{FILLER[0]} {rare} {FILLER[0]}", *FILLER, both]
    assert summary("goldfish grow pond", paragraphs) == [common[0], rare, both]


def test_own_terms_count_and_repeated_text_shows_once():
    tank = "The size of the tank matters more than anything else that a keeper can change."
    assert summary("goldfish", [tank, *FILLER, tank], own=["tanks"]) == [tank]


def test_a_full_sentence_beats_a_menu_entry():
    sentences = [f"Goldfish of kind {n} live for many years when they are looked after properly." for n in range(3)]
    assert summary("goldfish", ["Goldfish", *FILLER, *sentences]) == sentences


def test_text_without_full_stops_or_spaces_is_cut_to_size():
    for title, text in [("goldfish", "word " * 900 + "goldfish " + "word " * 900), ("金鱼", "水" * 2000 + "金鱼" * 2)]:
        (passage,) = summary(title, [text])
        assert title in passage
        assert len(passage) <= LONGEST_PASSAGE
