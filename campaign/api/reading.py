"""Topic and document files as DataFrames."""

import os
import warnings
from collections.abc import Iterable

import pandas as pd

from campaign.errors import InputError, Problem, describe
from campaign.formats import documents, topics

Path = str | os.PathLike[str]


def read_topics(path: Path, encoding: str | None = None) -> pd.DataFrame:
    """A row per topic: `id`, `title`, `description`, `narrative`, then any other field. Ids stay as written."""
    return pd.DataFrame(topics.topic_columns(topics.read_topics(path, encoding)))


def read_documents(
    paths: Path | Iterable[Path],
    encoding: str | None = None,
    *,
    record: str | None = None,
    id_field: str | None = None,
    exclude: Iterable[str] = (),
    skip_broken: bool = False,
) -> pd.DataFrame:
    """A row per document in some files, folders or archives: `id`, `text` (with the headline), `headline` and `fields`.

    A broken or repeated record raises `InputError`, or with `skip_broken` is left out with a warning.
    """
    sources = [paths] if isinstance(paths, str | os.PathLike) else paths
    options = documents.ReadOptions(encoding, record, id_field, (exclude,) if isinstance(exclude, str) else (*exclude,))
    rows, problems = [], []
    for found in documents.read_documents(sources, options):
        if isinstance(found, Problem):
            problems.append(found)
        else:
            shown = found.display()
            rows.append((found.id, shown.text, shown.headline, shown.fields))
    if not skip_broken and any(map(documents.is_broken, problems)):
        raise InputError.of(problems)
    if problems:
        warnings.warn(describe(problems), stacklevel=2)
    return pd.DataFrame(rows, columns=["id", "text", "headline", "fields"])
