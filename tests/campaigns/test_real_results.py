"""Tests and reusability on whole TREC tracks, against values from SciPy and trec_eval."""

import csv
import json
import re
import subprocess
import zipfile

import pytest

from tests.campaigns.test_real_campaigns import run_track
from tests.support import program

TRACKS = {
    "dl19": ("topics.tsv", 10, "--grades", "0,1,2,3", "--relevant-from", 2),
    "robust03": ("topics.txt", 100, "--grades", "0,1,2"),
}


@pytest.mark.parametrize("name", TRACKS)
def test_the_known_figures_come_out_and_trec_eval_confirms_a_teams_zip(cli, tmp_path, name):
    data = run_track(cli, name, *TRACKS[name])
    facts = json.loads((data / "facts.json").read_text())
    for known in facts["paired_t_on_map"]:
        [pair] = json.loads(cli("compare", name, *known["runs"], "-m", "map", "--format", "json").stdout)
        assert pair["p"] == pair["p_adjusted"] == pytest.approx(known["p"], rel=1e-4)
    report = json.loads(cli("reusability", name, "-m", "map", "--format", "json").stdout)
    assert {run["run"]: [run["score"], run["score_without_team"]] for run in report["runs"]} == {
        tag: pytest.approx([known["map"], known["map_without_team"]], abs=1e-6)
        for tag, known in facts["leave_one_team_out"]["runs"].items()
    }

    program("trec_eval")
    cli("publish", name, "--allow-incomplete")
    # The first has scores that only single precision ties; the second is nearly all ties.
    team = next(run["team"] for run in report["runs"] if run["run"] in ("TUA1-1", "rutcor03100"))
    cli("release", "zip", name, team, "team.zip")
    zipfile.ZipFile("team.zip").extractall(tmp_path)
    [command] = re.findall(r"^    (trec_eval .*)", (tmp_path / "README.txt").read_text(), re.MULTILINE)
    output = subprocess.run([*command.split(), "-q"], check=True, capture_output=True, text=True).stdout
    released = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    assert {tuple(line.split()) for line in output.splitlines()} == {
        (row["measure"], row["topic"], f"{float(row['value']):.4f}") for row in released if row["measure"] != "unj_10"
    }
    cli("verify")
