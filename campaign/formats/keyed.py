"""What topics and documents share when they come as rows, JSON or SMART records."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import orjson

# A row goes on past a line end only within a quoted cell. That holds no tab, so a stray quote cannot take the next row.
TSV_ROW = r'(?:[^\t\n]++|\t"(?:[^"\t]++|"")*+"(?![^\t\r\n])|\t)++'
# A spreadsheet quotes a cell that holds a line end or a quote, and doubles that quote. Other quotes mark a phrase.
_QUOTED_CELL = re.compile(r'"(?=[^"\n]*+(?:""|\n))(?:[^"]++|"")*+"')
_SMART_FIELD = re.compile(r"^\.([A-Z])[ \t]*$", re.MULTILINE)
_SMART_NAMES = {
    "T": "title",
    "W": "text",
    "A": "author",
    "B": "source",
    "N": "note",
    "K": "keywords",
    "C": "categories",
    "X": "references",
    # OHSUMED's own
    "U": "medline_id",
    "M": "mesh_terms",
    "S": "source",
    "P": "publication_type",
}


def field_name(name: str) -> str:
    """A tag, key or column heading as a field's name: `Query ID` is `query_id`."""
    return re.sub(r"[\s!-/:-@\[-^`{-~]+", "_", name.strip().lower())[:80].rstrip("_") or "field"


def unquoted(cell: str) -> str:
    """A tab-separated cell as it was before a spreadsheet saved it."""
    return cell[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell) else cell


def smart_fields(body: str) -> Iterator[tuple[str, str]]:
    """The name and text of each `.T`, `.W` ... section after a record's `.I` line."""
    loose, *sections = _SMART_FIELD.split(body)
    if loose.strip():
        yield "text", loose
    for letter, text in zip(sections[::2], sections[1::2], strict=True):
        yield _SMART_NAMES.get(letter, letter.lower()), text


def json_fields(record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The keys of a JSON object with their values as text. An inner object's keys are lifted by one level."""
    for key, value in record.items():
        if isinstance(value, dict):
            prefix = "" if key == "metadata" else f"{key}_"
            yield from ((prefix + inner, json_text(each)) for inner, each in value.items())
        else:
            yield key, json_text(value)


def json_text(value: Any) -> str:
    """A JSON value as text: a list of strings as paragraphs, and other structures as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "\n\n".join(value)
    return "" if value is None else orjson.dumps(value).decode()
