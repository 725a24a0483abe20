"""`campaign serve` as a process, and the commands that manage people or talk to a server."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import closing, contextmanager

import httpx
import pytest

from campaign.cli.commands import demo
from campaign.services import runs
from campaign.services.accounts import passwords, tokens
from campaign.settings import Settings
from campaign.web import server
from campaign.web.server import listen
from tests.factories import make_track, run_file
from tests.web.harness import Site

PASSWORD = "plum orbit kettle"


@contextmanager
def serving(url, folder):
    """Gives the server's address and its process."""
    command = [sys.executable, "-m", "campaign", "serve", "--port", "0", "--workers", "1"]
    environment = os.environ | {"CAMPAIGN_DATABASE_URL": url}
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"serving .* at (http://127.0.0.1:\d+)", process.stderr.readline())[1], process
        finally:
            process.terminate()


def test_the_first_start_makes_an_administrator_whose_session_any_other_server_honours(tmp_path, cli):
    url = f"sqlite:///{tmp_path}/new.db"
    with serving(url, tmp_path) as (root, first), httpx.Client(trust_env=False, timeout=60) as browser:
        assert "first administrator" in first.stderr.readline()
        link = first.stderr.readline().strip()
        token = re.search(r'name="csrf_token" value="([^"]+)"', browser.get(link).text)[1]
        form = {"name": "admin-1", "password": PASSWORD, "again": PASSWORD, "csrf_token": token}
        answer = browser.post(link, data=form, headers={"X-Forwarded-Proto": "https"})
        assert "Secure" not in answer.headers["Set-Cookie"]
        assert "is in use" in cli("serve", "--port", root.rpartition(":")[2], code=1).stderr
        with serving(url, tmp_path) as (other_root, second):
            assert browser.get(f"{other_root}/api/v1/me").json()["is_admin"]
            assert "admin-1 GET /api/v1/me 200" in second.stderr.readline()
            browser.close()
        assert "GET /link/[secret] 200" in first.stderr.readline()


def test_the_demo_takes_a_free_port_ignores_the_folders_settings_and_lets_one_browser_change_roles(
    site, cli, tmp_path, monkeypatch
):
    for name in ("organiser-1", "participant-1", "assessor-1"):
        site.add(name)
    site.close()
    shutil.copy(site.ctx.database.path, tmp_path / demo.FILE_NAME)
    (tmp_path / "campaign.toml").write_text("host = '0.0.0.0'\nworkers = 'many'")
    monkeypatch.setattr(demo, "_print_results", lambda _ctx: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr(server._Server, "run", lambda self: os.close(int(self.options["bind"].removeprefix("fd://"))))
    with listen("127.0.0.1", 0) as taken:
        usual = taken.getsockname()[1]
        monkeypatch.setattr(Settings.model_fields["port"], "default", usual)
        assert "is in use" in cli("demo", "--port", usual, code=1).stderr
        printed = re.findall(r"(\w+) +http://127.0.0.1:(\d+)(/link/\S+)", cli("demo").stderr + cli("demo").stderr)
    assert len(printed) == 6
    (tmp_path / "campaign.toml").unlink()
    with closing(Site(f"sqlite:///{tmp_path / demo.FILE_NAME}")) as served:
        browser = served.app.test_client()
        for role, port, link in printed * 2:
            token = re.search(r'name="csrf_token" value="([^"]+)"', browser.get(link).text)[1]
            browser.post(link, data={"csrf_token": token})
            assert (browser.get("/api/v1/me").json["name"], int(port) != usual) == (f"{role}-1", True)


def test_a_silent_client_does_not_hold_a_thread_for_ever():
    with listen("127.0.0.1", 0, silence=1) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection, pytest.raises(BlockingIOError):
            connection.recv(1)


def test_runs_are_checked_and_submitted_from_another_machine(site, cli, tmp_path, monkeypatch):
    make_track(site.ctx)
    token = tokens.create(site.ctx, site.add("member-1", "participant", "team-a"))
    for tag, ranking in {"a": {"1": "x", "2": "y"}, "b": {"1": "x"}, "bad": {"1": "x x"}}.items():
        (tmp_path / tag).write_bytes(run_file(tag, ranking).content)
    monkeypatch.delenv("CAMPAIGN_TOKEN", raising=False)

    def run(verb, *arguments, code=0, track="t", server=site.url):
        return cli("run", verb, track, *arguments, "--server", server, code=code).stderr

    assert "CAMPAIGN_TOKEN" in run("submit", "a", code=1)
    assert "not valid" in run("submit", "a", "--token", "wrong", code=1)
    monkeypatch.setenv("CAMPAIGN_TOKEN", token)
    assert "no track named" in run("submit", "a", track="u", code=1)
    assert "not a web address" in run("submit", "a", server="localhost", code=1)
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        assert "cannot be reached" in run("submit", "a", server=f"http://127.0.0.1:{unserved.getsockname()[1]}", code=1)
    assert "bad, line 2" in run("check", "a", "bad", code=1)
    assert "bad, line 2" in run("submit", "a", "bad", code=1)
    assert runs.list_runs(site.ctx, "t") == []
    said = run("submit", "a", "b", "--answer", "kind=manual")
    assert "nothing for 1 topic" in said
    assert "Accepted 2 runs" in said
    assert [run.answers for run in runs.list_runs(site.ctx, "t")] == [{"kind": "manual"}] * 2
    assert not (tmp_path / "campaign.db").exists()


def test_people_and_tokens_are_managed_on_the_command_line(site, sqlite_url, cli, monkeypatch):
    monkeypatch.setenv("CAMPAIGN_DATABASE_URL", sqlite_url)
    make_track(site.ctx)
    visitor = site.client()
    added = cli("user", "add", "member-1", "--track", "t", "--role", "participant", "--team", "team-a")
    assert "Created the team team-a" in added.stderr
    bearer = {"Authorization": f"Bearer {cli('token', 'create', 'member-1').stdout.removesuffix(chr(10))}"}
    assert "Choose a password" in visitor.get(cli("user", "link", "member-1").stdout.strip()).text
    assert "invited as assessor" in visitor.get(cli("user", "invite", "t", "--role", "assessor").stdout.strip()).text
    cli("user", "password", "member-1", input=f"{PASSWORD}\n{PASSWORD}\n")
    assert passwords.sign_in(site.ctx.as_user(None), "member-1", PASSWORD, "a")
    assert visitor.get("/api/v1/tracks/t/team", headers=bearer).json["name"] == "team-a"
    assert "participant of t" in cli("user", "list").stdout
    cli("user", "remove", "member-1", "--track", "t", "--role", "participant")
    assert visitor.get("/api/v1/tracks/t/team", headers=bearer).status_code == 404
    cli("token", "revoke", "member-1", cli("token", "list", "member-1", "--format", "csv").stdout.split("\n")[1][0])
    assert visitor.get("/api/v1/me", headers=bearer).status_code == 401
    assert "nobody named" in cli("token", "create", "nobody", code=1).stderr
