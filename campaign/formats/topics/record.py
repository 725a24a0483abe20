"""The topic record, and how a dialect's own field names become ours."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from campaign.formats.keyed import field_name
from campaign.formats.markup import one_line, paragraphs

# Each list is in order of preference: the first name that a topic has takes the role.
ID_NAMES = (
    *("id", "_id", "num", "number", "qid", "query_id", "queryid", "topic_id", "topicid", "identifier"),
    *("topic_number", "topic_no", "query_number", "question_id", "request_id", "q_id", "topid", "no", "q", "topic"),
)
_ROLES = {
    "title": (
        *("title", "query", "query_text", "search_query", "search_term", "topic_title"),
        *("text", "content", "topic", "question", "utterance"),
    ),
    "description": ("description", "desc", "topic_description", "information_need", "question", "text"),
    "narrative": ("narrative", "narr", "topic_narrative"),
}
_LONG_NAMES = {
    "dom": "domain",
    "smry": "summary",
    "con": "concepts",
    "conc": "concepts",
    "fac": "factors",
    "def": "definitions",
    "nat": "nationality",
}
_LIST_ITEM = re.compile(r"\n(?=[ \t]*\d{1,2}[.)][ \t])")


class Topic(NamedTuple):
    """An information need. `fields` has plain text, without labels; `line` is where the topic began in its file."""

    id: str
    fields: dict[str, str]
    line: int | None = None

    @property
    def title(self) -> str:
        return self.fields.get("title", "")

    @property
    def description(self) -> str:
        return self.fields.get("description", "")

    @property
    def narrative(self) -> str:
        return self.fields.get("narrative", "")


def assemble(named_texts: Iterable[tuple[str, str]], line: int) -> Topic:
    """A topic from a record's fields as its dialect names them. Its id is empty if it has none."""
    fields: dict[str, str] = {}
    repeats: dict[str, int] = {}
    for name, text in named_texts:
        if text.strip():
            name = unique = _LONG_NAMES.get(field_name(name), field_name(name))
            while unique in fields:
                repeats[name] = repeats.get(name, 1) + 1
                unique = f"{name}_{repeats[name]}"
            fields[unique] = _tidy(text)

    topic_id = _take(fields, ID_NAMES)
    usual = {role: text for role, names in _ROLES.items() if (text := _take(fields, names))}
    if "title" in usual:
        usual["title"] = one_line(usual["title"])
    return Topic(topic_id, usual | fields, line)


def _take(fields: dict[str, str], names: Iterable[str]) -> str:
    return next((fields.pop(name) for name in names if name in fields), "")


def _tidy(text: str) -> str:
    """Hard wrapping is undone; paragraphs and numbered lists stay."""
    return "\n\n".join(paragraphs(_LIST_ITEM.sub("\n\n", text)))
