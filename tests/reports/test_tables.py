import csv
import json

import numpy as np

from campaign.reports.tables import render

COLUMNS = {"run": ["=1+1", "a_b&c|<i>", "[x]\\"], "value": np.array([-1 / 3, np.nan, 2.0])}


def test_json_and_csv_keep_full_precision_and_no_formula_runs():
    assert [row["value"] for row in json.loads(render(COLUMNS, "json"))] == [-1 / 3, None, 2.0]
    assert list(csv.reader(render(COLUMNS, "csv").splitlines()))[1:3] == [["'=1+1", repr(-1 / 3)], ["a_b&c|<i>", ""]]


def test_text_stays_text_in_latex_and_markdown():
    latex = render(COLUMNS, "latex")
    assert r"a\_b\&c\textbar{}\textless{}i\textgreater{}" in latex
    assert r"{[}x]\textbackslash{}" in latex
    assert r"a_b\&c\|\<i\>" in render(COLUMNS, "markdown")


def test_columns_line_up_with_wide_characters():
    assert render({"topic": ["中文", "a"], "n": [10, None]}) == "topic   n\n中文   10\na       -\n"
