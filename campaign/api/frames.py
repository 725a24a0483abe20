"""The services' records as DataFrames."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from campaign.reports.tables import columns_of


def frame_of(records: Iterable[Any], *names: str) -> pd.DataFrame:
    return pd.DataFrame(columns_of(records, *names))
