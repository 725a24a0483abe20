"""The loose SGML of test collections: tags in any case, often unclosed, beside bare `&` and `<`."""

import html
import re
from html.entities import html5

TAG = re.compile(r"<(/?)([A-Za-z][\w.:-]{0,99})((?:\s[^<>]{0,2000})?/?)>")
INLINE_TAGS = frozenset({"a", "b", "i", "u", "em", "strong", "span", "font", "sub", "sup", "tt", "it", "scp"})
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([A-Za-z][\w.:-]*)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
# An entity needs its semicolon: `R&D` and `?a=1&copy=2` are text.
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{0,31});")
# The Federal Register's and Ziff's own entities, which HTML lacks or reads otherwise.
_TIPSTER_ENTITIES = {"hyph": "-", "blank": " ", "AMP": "&"}
# The ending is optional only so that many unclosed openings cost one pass.
_ASIDE = re.compile(r"<!--(.*?)(-->|\Z)|<!\[CDATA\[(.*?)(\]\]>|\Z)", re.DOTALL)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def attributes(text: str) -> dict[str, str]:
    """The attributes written inside a tag, by lower-case name."""
    return {name.lower(): unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(text)}


def closing_tags(tags: list[re.Match[str]]) -> dict[int, int]:
    """For each tag that is closed, the index of the tag that closes it."""
    closers: dict[int, int] = {}
    unclosed: dict[str, list[int]] = {}
    for index, tag in enumerate(tags):
        if tag[3].endswith("/"):
            continue
        openers = unclosed.setdefault(tag[2].lower(), [])
        if not tag[1]:
            openers.append(index)
        elif openers:
            closers[openers.pop()] = index
    return closers


def is_markup_line(before: str) -> bool:
    """Whether a tag that follows this text belongs to the file's structure, and is not merely mentioned in a row."""
    return before.rpartition("\n")[2].lstrip()[:1] in ("", "<", "]")


def unescape(text: str) -> str:
    """Text with its entities spelled out. An unknown entity stays as it is."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def escape(text: str) -> str:
    """Text that reads back unchanged. Only what would be misread is escaped, as most TREC tools know no entities."""
    return re.sub(r"<(?=[A-Za-z/!])", "&lt;", _ENTITY.sub(r"&amp;\1;", text))


def without_comments(text: str) -> str:
    """Markup with its comments blanked and its CDATA sections escaped. Every line keeps its number."""
    return _ASIDE.sub(_set_aside, text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def paragraphs(text: str) -> list[str]:
    """The paragraphs of hard-wrapped text, each on one line."""
    return [paragraph for part in _BLANK_LINE.split(text) if (paragraph := one_line(part))]


def _set_aside(found: re.Match[str]) -> str:
    if found[2]:
        return "\n" * found[1].count("\n")
    return html.escape(found[3]) if found[4] else found[0]


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        return html.unescape(entity[0])
    return _TIPSTER_ENTITIES.get(name) or html5.get(name + ";", entity[0])
