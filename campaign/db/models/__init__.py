"""The tables, a module per domain."""

import importlib
import pkgutil

from sqlalchemy import MetaData


def metadata() -> MetaData:
    """Every table of every domain."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return importlib.import_module(f"{__name__}.base").Base.metadata
