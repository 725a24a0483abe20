"""The commands that recompute a release's scores from its qrels and a run."""

import shlex
from typing import NamedTuple

from campaign.measures.names import Request, parse
from campaign.services.results.facts import Facts

QRELS = "qrels.txt"

_ONLY_IN_10 = frozenset({"rbp", "rbp_resid", "unj", "dcg", "ideal_dcg"})


class Recipe(NamedTuple):
    description: str
    arguments: list[str]

    def command(self, run: str) -> str:
        return shlex.join([*self.arguments, QRELS, run])


def recipes(facts: Facts) -> list[Recipe]:
    """NIST's trec_eval for what it computes rightly, and ours for the rest."""
    flags = ["-c", f"-l{facts.relevant_from}", *([f"-N{facts.collection_size}"] if facts.collection_size else [])]
    cutoffs: dict[str, list[str]] = {}
    plain, alone, lacking = [], [], []
    for request in parse(facts.measures, facts.trec_eval):
        family = request.measure.name
        parameter = request.name[len(family) + 1 :]
        if not _in_trec_eval(request, facts):
            lacking.append(request.name)
        elif family in _ONLY_IN_10:
            # Apart, so that version 9, which most people have, does not refuse the main command. Besides, rbp is
            # wrong beside other measures.
            alone.append(f"{family}.{parameter}" if parameter else family)
        elif request.measure.parameter.kind in ("ranks", "fractions"):
            # trec_eval heeds only the first list of cut-offs that it is given for a measure.
            cutoffs.setdefault(family, []).append(parameter)
        elif parameter:  # likewise for parameters
            alone.append(f"{family}.{parameter}")
        else:
            plain.append(family)
    together = [*plain, *(f"{family}.{','.join(values)}" for family, values in cutoffs.items())]
    theirs = f"With NIST's trec_eval {'9.0.8' if facts.trec_eval == 9 else '10.0'}"
    found = [Recipe(theirs, ["trec_eval", *flags, *_asked(together)])] if together else []
    found += [Recipe(f"{theirs}, for {name} alone", ["trec_eval", *flags, *_asked([name])]) for name in alone]
    if lacking:
        ours = ["campaign", "trec-eval", *(["--compat", "9"] if facts.trec_eval == 9 else []), *flags]
        found.append(Recipe(f"That version cannot give {', '.join(lacking)}; Campaign does", [*ours, *_asked(lacking)]))
    return found


def _in_trec_eval(request: Request, facts: Facts) -> bool:
    family = request.measure.name
    if not request.measure.in_trec_eval or "(" in request.name or "@" in request.name:
        return False
    if family == "num_rel":  # with -c, its total ignores the relevance level
        return facts.relevant_from == 1
    return facts.trec_eval == 10 or family not in _ONLY_IN_10


def _asked(measures: list[str]) -> list[str]:
    return [word for measure in measures for word in ("-m", measure)]
