"""The web collections WT10g, GOV and GOV2: `<DOC>`, a `<DOCHDR>` with the URL and HTTP headers, then the page."""

import re
from collections.abc import Iterator

from campaign.formats.documents import sgml
from campaign.formats.documents.html_text import page_text, page_words
from campaign.formats.documents.record import DocumentText, Flaw, Found, Layout, ReadOptions, last_match

_HEADER = re.compile(rb"<DOCHDR>(.*?)(?:</DOCHDR>|\Z)", re.DOTALL | re.IGNORECASE)
# A crawled page may hold <doc> tags of its own. Ours lead to an id or a header, or are capitals that start a line.
_IS_OURS = rb"(?=(?-i:(?<=\n<)DOC>)|DOC(?:\s[^<>]{0,2000})?>[^<]{0,200}</?DOC(?:NO|OLDNO|HDR)>)"
_OPENING = _IS_OURS + rb"DOC((?:\s[^<>]{0,2000})?)>"
_CLOSING = rb"/DOC>(?=\s*+(?:\Z|<!--|\x1a|<DOCNO>|<%s))" % _IS_OURS
_START = re.compile(b"<" + _OPENING, re.IGNORECASE)
_EDGES = re.compile(b"<(?:%s|%s|(DOCNO)>)" % (_OPENING, _CLOSING), re.IGNORECASE)


def recognise(head: bytes, options: ReadOptions, encoding: str) -> Layout | None:
    layout = sgml.recognise(head, options, encoding)
    if layout and layout.record == "doc" and re.search(rb"(?i)<DOCHDR>", head) and _START.search(head):
        return layout._replace(dialect="trecweb")
    return None


def last_start(data: bytes, layout: Layout) -> int:
    return last_match(_START, data)


def split(data: bytes, layout: Layout) -> Iterator[Found | Flaw]:
    return sgml.split_at(_EDGES, data, layout)


def words(raw: bytes, layout: Layout) -> bytes:
    header = _HEADER.search(raw)
    return page_words(raw[header.end() :]) if header else sgml.words(raw, layout)


def display(raw: bytes, layout: Layout) -> DocumentText:
    header = _HEADER.search(raw)
    if not header:
        return sgml.display(raw, layout)
    url = re.match(rb"\s*(\w+://\S+)", header[1])
    page = raw[header.end() : -len("</DOC>")]
    return page_text(page, header[1], url[1].decode(errors="replace") if url else "", layout.encoding)
