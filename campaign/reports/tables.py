"""Tables as text: aligned for a terminal, JSON, CSV, Markdown or booktabs LaTeX."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import orjson

from campaign.errors import InputError

# Heading -> values, as a list or a NumPy array. A pandas DataFrame serves too.
Columns = Mapping[str, Any]

UNDEFINED = "-"

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    # A row that began with a bracket or a star would be read as an argument of the previous row's end.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"}
)
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def columns_of(rows: Iterable[Any], *names: str) -> dict[str, list[Any]]:
    """The named attributes or keys of each row, as columns."""
    listed = list(rows)
    return {name: [row[name] if isinstance(row, Mapping) else getattr(row, name) for row in listed] for name in names}


def render(columns: Columns, style: str = "table") -> str:
    """The table in one of `STYLES`. None and NaN are undefined values."""
    if style not in STYLES:
        raise InputError(f"There is no table format {style!r}", f"Use one of {', '.join(STYLES)}")
    lists = {str(name): part.tolist() if hasattr(part, "tolist") else list(part) for name, part in columns.items()}
    return STYLES[style](lists)


def to_json(value: Any) -> str:
    """JSON at full precision, with NaN as null."""
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps(value, option=options).decode()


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


def _is_numeric(values: Sequence[Any]) -> bool:
    return bool(values) and set(map(type, values)) <= {int, float, type(None)}


def _aligned(columns: Columns, escape: Callable[[str], str] = str) -> list[tuple[str, ...]]:
    """Rows of padded cells, the headings first."""
    from rich.cells import cell_len

    padded = []
    for name, values in columns.items():
        numeric = _is_numeric(values)
        cells = [escape(name), *(map(cell, values) if numeric else map(escape, map(cell, values)))]
        widths = {text: len(text) if text.isascii() else cell_len(text) for text in set(cells)}
        width = max(widths.values())
        pad = str.rjust if numeric else str.ljust
        full = {text: pad(text, width + len(text) - own) for text, own in widths.items()}
        padded.append([full[text] for text in cells])
    return list(zip(*padded, strict=True))


def _table(columns: Columns) -> str:
    return "".join("  ".join(row).rstrip() + "\n" for row in _aligned(columns))


def _json(columns: Columns) -> str:
    names = list(columns)
    return to_json([dict(zip(names, row, strict=True)) for row in zip(*columns.values(), strict=True)])


def _spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else value
    if isinstance(value, list | tuple):
        value = cell(value)
    # The apostrophe keeps a spreadsheet from running a user's text as a formula.
    return "'" + value if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _csv(columns: Columns) -> str:
    out = io.StringIO()
    cells = (map(_spreadsheet_cell, [name, *values]) for name, values in columns.items())
    csv.writer(out, lineterminator="\n").writerows(zip(*cells, strict=True))
    return out.getvalue()


def _markdown(columns: Columns) -> str:
    heading, *body = _aligned(columns, lambda text: _MARKDOWN.sub(r"\\\g<0>", text))
    rule = tuple("--:" if _is_numeric(values) else "---" for values in columns.values())
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *body))


def _latex(columns: Columns) -> str:
    heading, *body = (" & ".join(row) + r" \\" for row in _aligned(columns, lambda text: text.translate(_LATEX)))
    alignment = "".join("r" if _is_numeric(values) else "l" for values in columns.values())
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", heading, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


STYLES: dict[str, Callable[[Columns], str]] = {
    "table": _table,
    "json": _json,
    "csv": _csv,
    "markdown": _markdown,
    "latex": _latex,
}
