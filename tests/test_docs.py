"""The manual is run, and must cover every command and setting."""

import re
import shlex
import tomllib

import click
import pytest

from campaign.cli.root import root
from campaign.services.track_settings import TrackSettings, validated
from campaign.settings import Settings
from tests.support import ROOT, shared

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def commands(group=root, words=()):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield (*words, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))


def test_the_quick_start_runs(cli, tmp_path):
    for path in shared("campaigns/dl19").iterdir():
        (tmp_path / path.name).symlink_to(path)
    (script,) = (block for block in blocks("README.md", "sh") if "track create" in block)
    for line in script.splitlines():
        program, *words = shlex.split(line, comments=True)
        assert program == "campaign"
        cli(*(each for word in words for each in (sorted(tmp_path.glob(word)) if "*" in word else [word])))
    assert (tmp_path / "site" / "index.html").exists()


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks("docs/python.md", "python")), {})
    assert (tmp_path / "curves.pdf").read_bytes().startswith(b"%PDF")


def test_every_command_is_documented_and_its_help_has_an_example(cli):
    reference = (ROOT / "docs" / "commands.md").read_text()
    for words, command in commands():
        if not isinstance(command, click.Group):
            assert re.search(rf"`{' '.join(words)}[ `]", reference), words
        if words != ("trec-eval",):  # its help is trec_eval's, and tested with it
            assert re.search(rf"Example:\s+campaign .*{words[0]}", cli(*words, "--help").stdout), words


def test_every_setting_is_documented_with_its_default():
    example = (ROOT / "config.example.toml").read_text()
    assert set(re.findall(r"^(?:# )?(\w+) = ", example, re.MULTILINE)) == set(Settings.model_fields)
    assert all(Settings.model_fields[name].default == value for name, value in tomllib.loads(example).items())
    manual = (ROOT / "docs" / "tracks.md").read_text()
    assert [name for name in TrackSettings.model_fields if f"`{name}`" not in manual] == []
    assert validated(tomllib.loads(blocks("docs/tracks.md", "toml")[0])).relevant_from == 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"`[^`\n]*`", "", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()
