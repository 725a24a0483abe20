"""Tables as text: aligned for a terminal, JSON, CSV, Markdown or booktabs LaTeX."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from campaign.errors import InputError

# Heading -> values, as a list or as a NumPy or Arrow array. A pandas DataFrame serves too.
Columns = Mapping[str, Any]

UNDEFINED = "-"

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    # A row that began with a bracket or a star would be read as an argument of the previous row's end.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"}
)
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])")
_JSON = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class _Column(NamedTuple):
    """With `codes`, row i holds `values[codes[i]]`: a million scores share few labels, each formatted once."""

    values: list[Any]
    codes: Any = None

    @classmethod
    def of(cls, given: Any) -> "_Column":
        if not hasattr(given, "dictionary_encode"):
            return cls(given.tolist() if hasattr(given, "tolist") else list(given))
        from campaign.formats import texts

        encoded = given.dictionary_encode(null_encoding="encode")
        return cls(encoded.dictionary.to_pylist(), texts.to_numpy(encoded.indices))

    @property
    def is_numeric(self) -> bool:
        return bool(self.values) and set(map(type, self.values)) <= {int, float, type(None)}

    def rows(self, formatted: Iterable[str]) -> list[str]:
        """A text for each row, from one for each of `values`."""
        if self.codes is None:
            return list(formatted)
        import numpy as np

        return np.fromiter(formatted, object)[self.codes].tolist()


_Columns = Mapping[str, _Column]


def columns_of(rows: Iterable[Any], *names: str) -> dict[str, list[Any]]:
    """The named attributes or keys of each row, as columns."""
    listed = list(rows)
    return {name: [row[name] if isinstance(row, Mapping) else getattr(row, name) for row in listed] for name in names}


def render(columns: Columns, style: str = "table") -> str:
    """The table in one of `STYLES`. None and NaN are undefined values."""
    if style not in STYLES:
        raise InputError(f"There is no table format {style!r}", f"Use one of {', '.join(STYLES)}")
    return STYLES[style]({str(name): _Column.of(values) for name, values in columns.items()})


def to_json(value: Any) -> str:
    """JSON at full precision, with NaN as null."""
    return orjson.dumps(value, option=_JSON | orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def cell(value: Any) -> str:
    """A value as people read it, on one line; reals have trec_eval's four decimals."""
    if isinstance(value, float):
        return UNDEFINED if math.isnan(value) else f"{value:.4f}"
    if value is None:
        return UNDEFINED
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S %Z}"
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    return " ".join(str(value).split())


def _aligned(columns: _Columns, escape: Callable[[str], str] = str) -> Iterator[tuple[str, ...]]:
    """Rows of padded cells, the headings first."""
    from rich.cells import cell_len

    padded = []
    for name, column in columns.items():
        cells = map(cell, column.values)
        texts = [escape(name), *(cells if column.is_numeric else map(escape, cells))]
        widths = [len(text) if text.isascii() else cell_len(text) for text in texts]
        width, pad = max(widths), str.rjust if column.is_numeric else str.ljust
        heading, *body = (pad(text, width + len(text) - own) for text, own in zip(texts, widths, strict=True))
        padded.append([heading, *column.rows(body)])
    return zip(*padded, strict=True)


def _table(columns: _Columns) -> str:
    return "".join("  ".join(row).rstrip() + "\n" for row in _aligned(columns))


def _json(columns: _Columns) -> str:
    """An object on each line."""
    members = []
    for name, column in columns.items():
        key = orjson.dumps(name) + b": "
        members.append(column.rows((key + orjson.dumps(value, option=_JSON)).decode() for value in column.values))
    rows = "},\n  {".join(map(", ".join, zip(*members, strict=True)))
    return f"[\n  {{{rows}}}\n]\n" if rows else "[]\n"


def _spreadsheet_cell(value: Any) -> str:
    if isinstance(value, int | float) or value is None:
        return "" if value is None or math.isnan(value) else str(value)
    text = cell(value) if isinstance(value, list | tuple) else str(value)
    if text.startswith(_FORMULA_STARTS):
        text = "'" + text  # keeps a spreadsheet from running a user's text as a formula
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _csv(columns: _Columns) -> str:
    cells = (
        [_spreadsheet_cell(name), *each.rows(map(_spreadsheet_cell, each.values))] for name, each in columns.items()
    )
    return "\n".join(map(",".join, zip(*cells, strict=True))) + "\n"


def _markdown(columns: _Columns) -> str:
    heading, *body = _aligned(columns, lambda text: _MARKDOWN.sub(r"\\\g<0>", text))
    rule = tuple("--:" if column.is_numeric else "---" for column in columns.values())
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *body))


def _latex(columns: _Columns) -> str:
    heading, *body = (" & ".join(row) + r" \\" for row in _aligned(columns, lambda text: text.translate(_LATEX)))
    alignment = "".join("r" if column.is_numeric else "l" for column in columns.values())
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", heading, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


STYLES: dict[str, Callable[[_Columns], str]] = {
    "table": _table,
    "json": _json,
    "csv": _csv,
    "markdown": _markdown,
    "latex": _latex,
}
