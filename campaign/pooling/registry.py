"""The pooling strategies by name. A new one is a function under `strategies/` with the `@strategy` line above it."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from campaign.errors import InputError
from campaign.pooling import strategies
from campaign.pooling.candidates import Candidates

DEPTH = "depth"

# What is known of each candidate. PENDING is in the pool without a grade; OPEN is not in the pool.
RELEVANT, NOT_RELEVANT, PENDING, OPEN = 1, 0, -1, -2
Verdicts = NDArray[np.int8]

# A strategy yields candidates' numbers, the one that it wants most first. Those that are not OPEN are passed over.
# When it resumes, the verdict on what it yielded is in place. It breaks ties with the generator.
Chooser = Callable[[Candidates, Verdicts, np.random.Generator], Iterator[int]]


class Strategy(NamedTuple):
    name: str
    title: str
    adaptive: bool
    choose: Chooser

    @property
    def summary(self) -> str:
        return (self.choose.__doc__ or "").partition("\n")[0]


_STRATEGIES: dict[str, Strategy] = {}


def strategy(name: str, title: str, *, adaptive: bool = False) -> Callable[[Chooser], Chooser]:
    """Register a strategy. An adaptive one reads the verdicts, so it chooses while the assessors judge."""

    def register(choose: Chooser) -> Chooser:
        if name in _STRATEGIES:
            raise ValueError(f"The strategy {name!r} is registered twice")
        _STRATEGIES[name] = Strategy(name, title, adaptive, choose)
        return choose

    return register


@cache
def _import_strategies() -> None:
    for module in pkgutil.iter_modules(strategies.__path__):
        importlib.import_module(f"{strategies.__name__}.{module.name}")


def all_strategies() -> list[Strategy]:
    _import_strategies()
    return sorted(_STRATEGIES.values(), key=lambda each: (each.adaptive, each.name))


def strategy_named(name: str) -> Strategy:
    """The strategy of this name or title, whatever its letter case and dashes."""
    for each in all_strategies():
        if _letters(name) in (_letters(each.name), _letters(each.title)):
            return each
    names = ", ".join(each.name for each in all_strategies())
    raise InputError(f"There is no pooling strategy {name!r}", f"Use one of {names}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
