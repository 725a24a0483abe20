"""An SGML or XML record as headline, fields and paragraphs."""

import re
from collections.abc import Iterator
from itertools import groupby

from campaign.formats.documents.record import DocumentText
from campaign.formats.documents.roles import HEADLINE_NAMES, TEXT_NAMES, arrange
from campaign.formats.markup import INLINE_TAGS, TAG, attributes, closing_tags, unescape, without_comments

# These set text apart without saying what it is. HTML leaves several of them unclosed.
_LAYOUT = {"p", "br", "hr", "li", "d", "f", "div", "td", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "img", "meta"}
# INEX's Wikipedia wraps linked words in these, and the Federal Register its changes of type.
_INLINE = INLINE_TAGS | {
    *("link", "collectionlink", "unknownlink", "outsidelink", "weblink", "emph2", "emph3", "ref"),
    *("t1", "t2", "t3", "t4"),
}
_SECTIONS = {"section", "sec"}
_HIDDEN = {"script", "style"}
_INSTRUCTION = re.compile(r"<(?:\?|!DOCTYPE)[^<>]*>", re.IGNORECASE)
# The AP newswire's tags, which no other SGML would allow.
_NUMBERED_LINE = re.compile(r"<(/?)([12])(?:ST|ND)_LINE>")

# What a run of text is: the offset of the tag that decides, and the name that it gives.
Role = tuple[int, str]
_LOOSE: Role = (-1, "text")


def sgml_text(record: str, id_field: str) -> DocumentText:
    opening = TAG.match(record)
    details = attributes(opening[3]) if opening else {}
    content = _INSTRUCTION.sub("", without_comments(record[opening.end() if opening else 0 :]))
    runs = _runs(_NUMBERED_LINE.sub(r"<\1line_\2>", content))
    parts = [(role, "".join(text for _, text in group)) for role, group in groupby(runs, key=lambda run: run[0])]
    # A tag that stands amid the record's loose text, as a play's <speaker> does, is part of that text.
    loose = [index for index, (role, text) in enumerate(parts) if role is _LOOSE and text.strip()] or [0]
    running = {name for (_, name), _ in parts[loose[0] : loose[-1]]} - {id_field, *HEADLINE_NAMES}
    shown = [("text" if name in running else name, unescape(text)) for (_, name), text in parts if name not in _HIDDEN]
    if (id_part := next((part for part in shown if part[0] == id_field), None)) and id_field not in details:
        # Where the id's tag is unclosed, the text may follow it directly.
        shown[shown.index(id_part)] = ("text", id_part[1].strip().partition("\n")[2])
    return arrange([*(each for each in details.items() if each[0] != id_field), *shown], wrapped=True)


def _runs(text: str) -> Iterator[tuple[Role, str]]:
    """The text between the tags, each run with its role."""
    tags = list(TAG.finditer(text))
    closers = closing_tags(tags)
    inside: list[tuple[int, Role]] = [(len(tags), _LOOSE)]
    # INEX 2009 wraps words in thousands of different tags, each named after a WordNet concept.
    concepts = {tag[2].lower() for tag in tags if "wordnetid=" in tag[3]} - TEXT_NAMES
    role, position, section_end = _LOOSE, 0, -1
    for index, tag in enumerate(tags):
        yield role, text[position : tag.start()]
        name, position = tag[2].lower(), tag.end()
        is_bare = not tag[1] and index not in closers and not tag[3].endswith("/")
        starts_line = text[tag.start() - 1 : tag.start()] in ("", "\n")
        if is_bare and name not in _LAYOUT and "=" not in tag[3] and not (starts_line and len(inside) == 1):
            yield role, tag[0]  # as in `x <y and z> w`
        elif name not in _INLINE and name not in concepts:
            yield role, "\n\n"
            while inside[-1][0] <= index:
                inside.pop()
            role = inside[-1][1]
            if name in _SECTIONS:
                section_end = max(section_end, closers.get(index, -1))
            if name in HEADLINE_NAMES and index < section_end:
                name = "text"  # a section's title is not the document's
            if not tag[1] and name not in _LAYOUT and (index in closers or (is_bare and len(inside) == 1)):
                role = _inner_role(role, (tag.start(), name))
                if index in closers:
                    inside.append((closers[index], role))
    yield role, text[position:]


def _inner_role(outer: Role, inner: Role) -> Role:
    """Within a headline or the body, only a headline's tag changes what the text is."""
    if inner[1] in _HIDDEN or (inner[1] in HEADLINE_NAMES and outer[1] not in _HIDDEN):
        return inner
    return outer if outer is not _LOOSE and outer[1] in TEXT_NAMES else inner
