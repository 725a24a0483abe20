"""Topics in SGML or XML: `<top>` in all its dialects, NTCIR, INEX, and the Web and COVID tracks."""

import re
from collections.abc import Iterator

from campaign.errors import InputError
from campaign.formats.markup import (
    INLINE_TAGS,
    TAG,
    attributes,
    closing_tags,
    is_markup_line,
    unescape,
    without_comments,
)
from campaign.formats.topics.record import Topic, assemble

_RECORD = re.compile(r"<(top|topic|inex[_-]topic|query)(?:\s[^<>]{0,2000})?>", re.IGNORECASE)
# CLEF, and TREC's Chinese and cross-language tracks, put the language before the name.
_LANGUAGE = re.compile(r"\A[a-z]{1,2}-(?=(?:title|desc|narr)$)")
_LABELS = {
    "num": "number",
    "title": "topic",
    "desc": "description",
    "narr": "narrative",
    "dom": "domain",
    "smry": "summary",
    "con": r"concept(?:s|\(s\))?",
    "fac": r"factor(?:s|\(s\))?",
    "def": r"definition(?:s|\(s\))?",
    "nat": "nationality",
    "time": "time",
    "price": "price",
}
# These end an unclosed field even in the middle of a line.
_FIELDS = {*_LABELS, "subtopic"} - {"nat", "time", "price"}
# INEX marks up the words of a title.
_INLINE = INLINE_TAGS | {"cw", "ce", "te"}


def recognises(text: str) -> bool:
    first = _RECORD.search(text)
    return first is not None and is_markup_line(text[: first.start()])


def read(text: str) -> Iterator[Topic]:
    text = without_comments(text)
    first = _RECORD.search(text)
    if not first:
        return
    edges = _edges(text, first[1].lower())
    if edges[0][1]:
        raise InputError(f"The first topic has no opening <{first[1]}>", "Add it", line=1)
    line, counted_to = 1, 0
    for edge, following in zip(edges, [*edges[1:], None], strict=True):
        line, counted_to = line + text.count("\n", counted_to, edge.start()), edge.start()
        body = text[edge.end() : following.start() if following else None]
        if not edge[1]:
            if following is None and any(each[1] for each in edges):
                cause = f"The last topic has no </{first[1]}>, though others do, so the file may be cut short"
                raise InputError(cause, "Copy the file again, or add the tag if the topic is whole", line=line)
            topic = assemble([*_fields(body), *attributes(edge[3]).items()], line)
            if "num_2" in topic.fields:
                raise InputError("This topic has two <num> tags", f"Start each topic with <{first[1]}>", line=line)
            yield topic
        elif (following and following[1]) or any(map(_belongs_to_a_topic, TAG.finditer(body))):
            raise InputError(f"The topic after this line has no opening <{first[1]}>", "Add it", line=line)


def is_plain_field(name: str) -> bool:
    """Whether a tag of this name is read as a field of the same name, with no special meaning."""
    return name not in (*_FIELDS, *_LABELS, *_INLINE, "top", "field")


def _edges(text: str, record: str) -> list[re.Match[str]]:
    """The tags that open and close topics. A `<query>` may hold a field that is also called `<query>`."""
    edges: list[re.Match[str]] = []
    for tag in TAG.finditer(text):
        if tag[2].lower() != record:
            continue
        is_nested = tag[1] and len(edges) > 1 and edges[-1][0].lower() == f"<{record}>" and not edges[-2][1]
        if is_nested and not TAG.search(text, edges[-1].end(), tag.start()):
            edges.pop()
        else:
            edges.append(tag)
    return edges


def _belongs_to_a_topic(tag: re.Match[str]) -> bool:
    return _name(tag) in _FIELDS or bool(_RECORD.match(tag[0]))


def _fields(body: str) -> Iterator[tuple[str, str]]:
    """Each field's name and text. Text outside any field is named `text`."""
    tags = list(TAG.finditer(body))
    closers = closing_tags(tags)
    closing = set(closers.values())
    opener: re.Match[str] | None = None
    pieces: list[str] = []
    position, closer = 0, -1
    for index, tag in enumerate(tags):
        before, position = body[position : tag.start()], tag.end()
        pieces.append(before)
        name = _name(tag)
        if index == closer or (closer < 0 and tag[1] and name in _FIELDS):
            yield from _field(opener, pieces)
            opener, pieces, closer = None, [], -1
        elif name in _INLINE and opener and (index in closers or index in closing):
            pieces.append(" " if name in ("cw", "ce", "te") else "")
        elif tag[1]:
            pieces.append("\n\n")
        elif not opener or name == "subtopic" or (closer < 0 and _stands_apart(tag, opener, before, index in closers)):
            yield from _field(opener, pieces)
            # What TREC puts inside <fac> are fields of their own.
            opener, pieces, closer = tag, [], -1 if name == "fac" else closers.get(index, -1)
        else:
            pieces.append("\n\n" if index in closers else tag[0])
    yield from _field(opener, [*pieces, body[position:]])


def _stands_apart(tag: re.Match[str], opener: re.Match[str], before: str, closed: bool) -> bool:
    """Whether a tag ends an unclosed field. The News track closes `<url>` with `<url>`."""
    is_field = closed or _name(tag) in _FIELDS or _name(tag) == _name(opener) or _name(opener) == "fac"
    return is_field or before.rstrip(" \t").endswith("\n")


def _field(opener: re.Match[str] | None, pieces: list[str]) -> Iterator[tuple[str, str]]:
    text = "".join(pieces)
    name, details = (_name(opener), attributes(opener[3])) if opener else ("text", {})
    if name in _LABELS:
        # The Common Core track leaves out the colon after `Narrative`, but a title may be the one word `Topic`.
        ending = r"\s*:" if name not in ("desc", "narr") else r"(?:\s*:|[ \t]*\n(?=\s*\S))"
        text = re.sub(rf"\A\s*{_LABELS[name]}{ending}", "", text, flags=re.IGNORECASE)
    if name == "field":
        name = details.pop("name", name)
    elif name == "subtopic":
        name = "_".join([name, *(details.pop(key) for key in ("number", "num", "id") if key in details)])
    if text.strip():
        yield name, unescape(text)
        yield from ((f"{name}_{key}", value) for key, value in details.items())


def _name(tag: re.Match[str]) -> str:
    return _LANGUAGE.sub("", tag[2].lower())
