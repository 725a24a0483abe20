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
)
from campaign.formats.documents.sgml_text import sgml_text
from campaign.formats.markup import attributes, is_markup_line, unescape

# Records that need no naming, with the tags or attributes that may hold their id.
_KNOWN = {"doc": ("docno", "docid", "id"), "reuters": ("newid",), "newsitem": ("itemid",)}
_NAME = re.compile(r"[A-Za-z][\w.:-]*", re.ASCII)
_ASIDE = re.compile(rb"<!--.*?(?:-->|\Z)|<[/!?A-Za-z][^<>]*>|\]>|\x1a|\xef\xbb\xbf", re.DOTALL)


def recognise(head: bytes, options: ReadOptions, encoding: str) -> Layout | None:
    for name in (options.record, options.id_field):
        if options.record and name not in (None, BY_FILE_NAME, BY_POSITION) and not _NAME.fullmatch(str(name)):
            raise InputError(f"{name!r} cannot be the name of a tag", "Give the name alone, without < and >")
    for record in [options.record.lower()] if options.record else _KNOWN:
        first = _start_tag(record).search(head)
        if first and is_markup_line(head[: first.start()].decode("latin-1")):
            names = _KNOWN.get(record, _KNOWN["doc"])
            present = (name for name in names if _id_tag(name).search(head) or name in _attributes(first, encoding))
            return Layout("sgml", encoding, (options.id_field or next(present, names[0])).lower(), record)
    return None


def last_start(data: bytes, layout: Layout) -> int:
    return 0 if layout.id_field == BY_FILE_NAME else last_match(_start_tag(layout.record), data)


def split(data: bytes, layout: Layout) -> Iterator[Found | Flaw]:
    if layout.id_field == BY_FILE_NAME and (first := _start_tag(layout.record).search(data)):
        return iter([(first.start(), "", data[first.start() :].rstrip())])
    return split_at(_either_tag(layout.record), data, layout)


def split_at(edges: re.Pattern[bytes], data: bytes, layout: Layout) -> Iterator[Found | Flaw]:
    """The records that a pattern opens and closes. Group 1 is an opening tag's attributes, and group 2 a `<DOCNO>`."""
    id_tag, record = _id_tag(layout.id_field), layout.record.upper()
    unclosed = f"This record has no closing </{record}>", "Add it, or check that the file is whole"
    opening, end, docnos = None, 0, 0
    for edge in edges.finditer(data):
        if edge[2]:
            docnos += 1
            continue
        if edge[1] is not None:
            if opening:
                yield Flaw(opening.start(), *unclosed)
            elif edge.start() - end > 2:
                yield from _outside(data, end, edge.start())
            opening, docnos = edge, 0
            if not edge[1].endswith(b"/"):  # <row id="1" text="..."/> is a whole record
                continue
        end = edge.end()
        if not opening:
            yield Flaw(edge.start(), f"The record that ends here has no opening <{record}>", "Add it")
            continue
        raw = data[opening.start() : end]
        if layout.id_field == BY_POSITION:
            yield opening.start(), "", raw
        elif opening[1] and layout.id_field in (named := _attributes(opening, layout.encoding)):
            yield opening.start(), named[layout.id_field].strip(), raw
        elif docnos > 1 and layout.id_field == "docno":
            yield Flaw(opening.start(), "This record has two <DOCNO> tags", f"Put </{record}> and <{record}> between")
        elif found := id_tag.search(raw):
            yield opening.start(), unescape(found[1].decode(layout.encoding, "surrogateescape")).strip(), raw
        else:
            yield _without_id(opening, layout)
        opening = None
    yield from [Flaw(opening.start(), *unclosed)] if opening else _outside(data, end, len(data))


def words(raw: bytes, layout: Layout) -> bytes:
    return _id_tag(layout.id_field).sub(b"", raw, 1)


def display(raw: bytes, layout: Layout) -> DocumentText:
    return sgml_text(raw.decode(layout.encoding, "replace"), layout.id_field)


@lru_cache
def _start_tag(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"<%s(\s[^<>]{0,2000})?>" % re.escape(name.encode()), re.IGNORECASE)


@lru_cache
def _either_tag(name: str) -> re.Pattern[bytes]:
    tag = re.escape(name.encode())
    return re.compile(rb"<(?:/%s\s*|%s((?:\s[^<>]{0,2000})?)|(docno))>" % (tag, tag), re.IGNORECASE)


@lru_cache
def _id_tag(name: str) -> re.Pattern[bytes]:
    return re.compile(
        rb"<%s(?:\s[^<>]{0,2000})?>\s*+(?:<!\[CDATA\[)?((?:[^<\n\]]++|\](?!\]>))*+)" % re.escape(name.encode()),
        re.IGNORECASE,
    )


def _attributes(opening: re.Match[bytes], encoding: str) -> dict[str, str]:
    return attributes(opening[1].decode(encoding, "surrogateescape")) if opening[1] else {}


def _without_id(opening: re.Match[bytes], layout: Layout) -> Flaw:
    missing = f"has no <{layout.id_field.upper()}>"
    if other := _attributes(opening, layout.encoding).get("id"):
        cause = f"The record {other[:100]!r} {missing}, unlike others in this file, and was not read"
        return Flaw(opening.start(), cause, "Give it one, or move it to a file of its own", broken=False)
    return Flaw(opening.start(), f"This record {missing}", "Add it, or name the id's tag or attribute with --id-field")


def _outside(data: bytes, start: int, stop: int) -> Iterator[Flaw]:
    gap = data[start:stop]
    if _ASIDE.sub(b"", gap).strip():
        yield Flaw(stop - len(gap.lstrip()), "Text outside any record was not read", broken=False)
