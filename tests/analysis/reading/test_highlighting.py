import pytest
from hypothesis import given
from hypothesis import strategies as st

from campaign.analysis.reading.highlighting import Highlighter, marks


def marked(topic, text, own=()):
    """The text with [topic terms] and {own terms} in brackets."""
    fields = topic if isinstance(topic, dict) else {"title": topic}
    for start, end, is_own in reversed(marks(Highlighter(fields, own).find(text))):
        text = text[:start] + ("{%s}" if is_own else "[%s]") % text[start:end] + text[end:]
    return text


@pytest.mark.parametrize(
    ("topic", "expected"),
    [
        ("do goldfish grow", "Do [Goldfish] keep [growing]? A [goldfish]'s growth is slow."),
        ("cat", "[Cats] concatenate a [CAT]."),
        ("what does the WHO do", "The [WHO] does."),
        ("WHAT IS WIFI", "What is [WiFi]?"),
        ("wifi", "[Wi-Fi], but not wi fi"),
        ("e-mail", "[Emails] and [mail]"),
        ("to be or not to be", "[To] [be] sure."),
        ("Nestlé brands", "[Nestle] and [Nestle\u0301] [branding]"),
        ("tour de france racing", "A [race] in [France]"),
        ("Les chevaux de la reine", "Le [cheval] des [reines]"),
        ("Die Häuser der Stadt", "Das [Haus] und die [Städte]"),
        ("наказания за связь", "[Наказание] за [связи]"),
        ("ما هو الماء", "[ماء] البحر هو [والماء] [الْمَاء]"),
        ("रेड्डी की मौत", "[रेड्डी] की [मौतें]"),
        ("为什么美军占领了巴格达？", "昨天[美军]进入[巴格达]，为什么了"),
        ("東京の地震について", "[東京]で大きな[地震]についての話"),
        ("서울 날씨", "[서울]의 [날씨]는 맑다"),
        ("ประเทศไทย", "คนใน[ประเทศไทย]กิน"),
        ("iPhone 价格", "新[iPhone]的[价格]"),
        ("fish", "🐟🐟 [fish] 𠀋 [fishing]"),
        ("(a+)+ [x", "aaaa [x]"),
    ],
)
def test_topic_terms_are_found_in_any_form_and_script(topic, expected):
    assert marked(topic, expected.replace("[", "").replace("]", "")) == expected


def test_terms_come_from_what_states_the_need_not_from_the_narrative_or_its_phrasing():
    topic = {"title": "Goldfish", "description": "Find documents that discuss ponds.", "narrative": "Not sharks."}
    assert (
        marked(topic, "Find a document on goldfish, ponds, sharks") == "Find a document on [goldfish], [ponds], sharks"
    )


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        (["tanks"], "A {tank} of [fish]"),
        (["fish"], "Own terms win: {fishes}"),
        (["fish tank"], "{Fish  tanks}, [fish] in a tank"),
        (["aqua*"], "{Aquarium} {aqua} subaquatic"),
        (["the"], "{The} stop words count when asked for"),
        (["水族館"], "大きな{水族館}です"),
        (["$", "*", " "], "It costs {$}5 *"),
        (["one two three"], "one two"),
    ],
)
def test_own_terms_may_be_phrases_prefixes_or_symbols(own, expected):
    assert marked("fish", expected.translate(dict.fromkeys(map(ord, "[]{}"))), own) == expected


@given(st.text(max_size=30), st.lists(st.text(max_size=8), max_size=3), st.text(max_size=60))
def test_marks_lie_apart_and_inside_any_text(topic, own, more):
    text = f"{more} {topic} {' '.join(own)}"
    edges = [edge for start, end, _ in marks(Highlighter({"title": topic}, own).find(text)) for edge in (start, end)]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)
