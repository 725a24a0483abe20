"""`<DOC>` records in any letter case, and other SGML or XML whose record and id are known or named."""

import re
from collections.abc import Iterator
from functools import lru_cache

from campaign.errors import InputError
from campaign.formats.documents.record import (
    BY_FILE_NAME,
    BY_POSITION,
    DocumentText,
    Flaw,
    Found,
    Layout,
    ReadOptions,
    last_match,
    sections,
)
from campaign.formats.documents.sgml_text import sgml_text
from campaign.formats.markup import attributes, unescape

# Records that need no naming, with the tags or attributes that may hold their id.
_KNOWN = {"doc": ("docno", "docid", "id"), "reuters": ("newid",), "newsitem": ("itemid",)}
_NAME = re.compile(r"[A-Za-z][\w.:-]*", re.ASCII)
_MARKUP = re.compile(rb"<[/!?A-Za-z][^<>]*>")
_ASIDE = re.compile(rb"<!--.*?(?:-->|\Z)|<[/!?A-Za-z][^<>]*>|\]>|\x1a|\xef\xbb\xbf", re.DOTALL)


def recognise(head: bytes, options: ReadOptions, encoding: str) -> Layout | None:
    for name in (options.record, options.id_field):
        if options.record and name not in (None, BY_FILE_NAME, BY_POSITION) and not _NAME.fullmatch(str(name)):
            raise InputError(f"{name!r} cannot be the name of a tag", "Give the name alone, without < and >")
    for record in [options.record.lower()] if options.record else _KNOWN:
        first = start_tag(record).search(head)
        # A row of a TSV file may mention a tag.
        if first and (head.lstrip().startswith(b"<") or head[first.start() - 1] in b"\n>"):
            names = _KNOWN.get(record, _KNOWN["doc"])
            present = (name for name in names if _id_tag(name).search(head) or name in _attributes(first, encoding))
            return Layout("sgml", encoding, (options.id_field or next(present, names[0])).lower(), record)
    return None


def last_start(data: bytes, layout: Layout) -> int:
    return 0 if layout.id_field == BY_FILE_NAME else last_match(start_tag(layout.record), data)


def split(data: bytes, layout: Layout) -> Iterator[Found | Flaw]:
    start = start_tag(layout.record)
    if layout.id_field == BY_FILE_NAME and (first := start.search(data)):
        return iter([(first.start(), "", data[first.start() :].rstrip())])
    return split_between(start, _end_tag(layout.record), data, layout)


def split_between(
    start: re.Pattern[bytes], end: re.Pattern[bytes], data: bytes, layout: Layout
) -> Iterator[Found | Flaw]:
    """The records that these two patterns open and close, and whatever is wrong between them."""
    id_tag, record = _id_tag(layout.id_field), layout.record.upper()
    first = start.search(data)
    yield from _outside(data, 0, first.start() if first else len(data), end, layout)
    for opening, following in sections(start, data):
        offset = opening.start()
        closing = end.search(data, offset, following)
        if not closing:
            yield Flaw(offset, f"This record has no closing </{record}>", "Add it, or check that the file is whole")
            continue
        raw = data[offset : closing.end()]
        if layout.id_field == BY_POSITION:
            yield offset, "", raw
        elif layout.id_field != "docno" and layout.id_field in (named := _attributes(opening, layout.encoding)):
            yield offset, named[layout.id_field].strip(), raw
        elif found := id_tag.search(raw):
            yield offset, unescape(found[1].decode(layout.encoding, "surrogateescape")).strip(), raw
        else:
            yield _without_id(opening, layout)
        if following - closing.end() > 2:
            yield from _outside(data, closing.end(), following, end, layout)


def words(raw: bytes, layout: Layout) -> bytes:
    return _MARKUP.sub(b" ", _id_tag(layout.id_field).sub(b"", raw, 1))


def display(raw: bytes, layout: Layout) -> DocumentText:
    return sgml_text(raw.decode(layout.encoding, "replace"), layout.id_field)


@lru_cache
def start_tag(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"<%s(\s[^<>]{0,2000})?>" % re.escape(name.encode()), re.IGNORECASE)


@lru_cache
def _end_tag(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"</%s\s*>" % re.escape(name.encode()), re.IGNORECASE)


@lru_cache
def _id_tag(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"<%s(?:\s[^<>]{0,2000})?>\s*+([^<\n]*)" % re.escape(name.encode()), re.IGNORECASE)


def _attributes(opening: re.Match[bytes], encoding: str) -> dict[str, str]:
    return attributes(opening[1].decode(encoding, "surrogateescape")) if opening[1] else {}


def _without_id(opening: re.Match[bytes], layout: Layout) -> Flaw:
    missing = f"has no <{layout.id_field.upper()}>"
    if other := _attributes(opening, layout.encoding).get("id"):
        cause = f"The record {other[:100]!r} {missing}, unlike others in this file, and was not read"
        return Flaw(opening.start(), cause, "Give it one, or move it to a file of its own", broken=False)
    return Flaw(opening.start(), f"This record {missing}", "Add it, or name the id's tag or attribute with --id-field")


def _outside(data: bytes, start: int, stop: int, end: re.Pattern[bytes], layout: Layout) -> Iterator[Flaw]:
    gap = data[start:stop]
    if stray := end.search(gap):
        cause = f"The record that ends here has no opening <{layout.record.upper()}>"
        yield Flaw(start + stray.start(), cause, "Add it")
    elif _ASIDE.sub(b"", gap).strip():
        yield Flaw(stop - len(gap.lstrip()), "Text outside any record was not read", broken=False)
