"""The registry in words: the measures' part of `campaign trec-eval -h`, and the manual's reference page."""

import textwrap
from collections.abc import Iterable

from campaign.measures.registry import SYMBOLS, Measure, groups, measures

_INTRODUCTION = """\
# Measures

<!-- Generated from the registry: python -m campaign.measures.reference > docs/measures.md -->

A measure has the same name in `campaign trec-eval`, in a track and in Python.

| write | to get |
|---|---|
| `map`, `P`, `official` | a measure with its default parameters, or a group |
| `P.5,10`, `ndcg.1=1,2=3`, `rbp.p=0.8` | parameters, as trec_eval takes them |
| `P_5`, `ndcg_cut_10` | one row, by its printed name |
| `nDCG@10`, `AP`, `R@1000` | ir_measures' spelling; the row has trec_eval's name (`ndcg_cut_10`) where there is one |
| `RR@10` | a measure without a cut-off of its own, on rankings cut at that rank |
| `AP(rel=2)`, `P(rel=2,judged_only=True)@10` | another relevance level, or judged documents only, for this measure |
| `nDCG(dcg=exp-log2)@10`, `nDCG(gains={1:0,2:1})` | gains of 2^grade - 1, or gains by grade |

A document's gain is its grade, whatever the relevance level. A negative grade means that the document was not judged.
Counts are summed over topics, and the other measures are averaged.
"""
_CLOSING = """\
## Add a measure

Write one function in a module of `campaign/measures/families`. It is given all runs and topics at once, and returns a
value for each pair of them. Help, this page and every place that takes a measure's name then know it.

```python
@measure("hits", "r(k)", "Your source", Parameter("ranks", (10,)))
def hits_at(lists: Lists, depth: int) -> Array:
    return lists.relevant.within(depth)
```
"""


def _defaults(measure: Measure) -> str:
    values = ",".join(f"{value:g}" for value in measure.parameter.defaults if value is not None)
    optional = {"ranks": "optional k", "gains": "grade=gain" if measure.graded else ""}.get(measure.parameter.kind, "")
    return "; ".join(filter(None, [values or optional, *(f"{key}={value}" for key, value in measure.keywords.items())]))


def _spellings(measure: Measure) -> list[str]:
    return [spelling.replace("@", "@k") for spelling in measure.spellings]


def overview() -> str:
    """The names of all groups and measures."""
    lists = {"Groups": list(groups()), "Measures": list(measures())}
    return "\n".join(
        textwrap.fill(f"{title}: {', '.join(names)}", 110, subsequent_indent="  ") for title, names in lists.items()
    )


def definitions(chosen: Iterable[Measure]) -> str:
    """Formula, parameters, spellings and source of each measure, for a terminal."""
    entries = [textwrap.fill(SYMBOLS, 110)]
    for measure in chosen:
        facts = {
            "Value": measure.formula,
            "Parameters": _defaults(measure),
            "Also written": ", ".join(_spellings(measure)),
            "Source": measure.source,
        }
        lines = [textwrap.indent(textwrap.fill(f"{key}: {text}", 106), "    ") for key, text in facts.items() if text]
        entries.append("\n".join([measure.name, *lines]))
    return "\n\n".join(entries)


def markdown() -> str:
    sections = {
        "trec_eval's measures": lambda measure: measure.in_trec_eval and measure.needs in (None, "qrels"),
        "Further measures": lambda measure: not measure.in_trec_eval,
        "Judgment groups and preferences": lambda measure: measure.needs in ("qrels_jg", "prefs"),
    }
    pages = [_INTRODUCTION, textwrap.fill(SYMBOLS, 120) + "\n"]
    for title, belongs in sections.items():
        rows = [
            f"| {', '.join(f'`{name}`' for name in (each.name, *_spellings(each)))} | {_defaults(each)} "
            f"| {each.formula} | {each.source} |\n"
            for each in measures().values()
            if belongs(each)
        ]
        pages.append(f"## {title}\n\n| name | parameters | value | source |\n|---|---|---|---|\n{''.join(rows)}")
    rows = [f"| `{name}` | {', '.join(members)} |\n" for name, members in groups().items()]
    note = "Under version 9, `all_trec` leaves out `rbp`, `rbp_resid` and `unj`, which can still be named.\n"
    return "\n".join([*pages, f"## Groups\n\n| name | members |\n|---|---|\n{''.join(rows)}", note, _CLOSING])


if __name__ == "__main__":
    print(markdown(), end="")
