import json
import shutil
import subprocess
import sys

from tests.support import ROOT


def test_the_demo_prints_results_and_is_safe_to_run_twice(cli, tmp_path, monkeypatch):
    cli("track", "create", "mine")
    own = (tmp_path / "campaign.db").read_bytes()
    first = cli("demo", "--no-serve").stdout
    assert all(word in first for word in ("simulated", "kappa", "bpref", "unj_10", "sim-a-rerank"))
    assert cli("demo", "--no-serve").stdout == first
    assert (tmp_path / "campaign.db").read_bytes() == own

    monkeypatch.setenv("CAMPAIGN_DATABASE_URL", "sqlite:///campaign-demo.db")
    steps = {
        track["name"]: json.loads(cli("track", "status", track["name"], "--format", "json").stdout)["next_step"]["key"]
        for track in json.loads(cli("track", "list", "--format", "json").stdout)
    }
    assert steps == {"demo-published": "done", "demo-judging": "judge", "demo-open": "wait"}
    cli("verify")


def test_the_wheel_holds_all_that_the_demo_needs(tmp_path):
    def python(*arguments, cwd=tmp_path):
        return subprocess.run([sys.executable, *map(str, arguments)], cwd=cwd, check=True, capture_output=True).stdout

    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path, "zip")
    assert str(tmp_path) in python("-c", "from campaign.db import migrate; print(migrate.FOLDER)").decode()
    assert b"bpref" in python("-m", "campaign", "demo", "--no-serve")
