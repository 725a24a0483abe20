"""The files that let anyone check a release: qrels, clean runs, the manifest, and a team's zip."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from datetime import UTC, datetime

from campaign.analysis.significance import ALPHA
from campaign.errors import NotFoundError, sample
from campaign.formats.qrels import Qrels, write_qrels
from campaign.formats.runs import write_run
from campaign.reports import tables
from campaign.reports.results import exhibits
from campaign.reports.results.file_names import stems
from campaign.reports.results.recipes import QRELS, recipes
from campaign.services.names import name_key
from campaign.services.results import details
from campaign.services.results.frozen import checksum
from campaign.services.results.views import Results, Viewer

GENERATOR = "campaign"
MANIFEST = "manifest.json"
RELEASE_FIELDS = ("number", "created_at", "public_at", "note", "version", "sha256")


def file(results: Results, name: str, chosen: exhibits.Selection) -> bytes:
    """`qrels.txt`, `run.txt`, `team.zip`, `manifest.json`, or a table or plot such as `leaderboard.csv`."""
    if name == QRELS:
        return qrels_file(results.qrels)
    if name == "run.txt":
        return run_file(results, chosen.one_run)
    if name == "team.zip":
        return team_zip(results, chosen.team)
    if name == MANIFEST:
        return manifest(results, {QRELS: checksum(qrels_file(results.qrels))})
    return exhibits.render(results, name, chosen)


def qrels_file(qrels: Qrels) -> bytes:
    out = io.BytesIO()
    write_qrels(qrels, out)
    return out.getvalue()


def run_file(results: Results, tag: str) -> bytes:
    out = io.BytesIO()
    write_run(details.clean_run(results, tag), out)
    return out.getvalue()


def citation(results: Results) -> str:
    release, facts = results.release, results.facts
    if release is None:
        return f"{facts.title}: a preview on the current grades, not to be cited."
    return (
        f"{facts.title}: official results, release {release.number}, {release.created_at:%Y-%m-%d}. "
        f"Scores as trec_eval {facts.trec_eval} computes them. Release checksum {release.sha256[:16]}."
    )


def manifest(results: Results, checksums: Mapping[str, str]) -> bytes:
    """What is needed to recompute the results. `checksums` holds the SHA-256 of each file that comes with it."""
    release, settings = results.release, asdict(results.facts)
    settings["topics"] = list(settings["topics"])
    names = ("tag", "team", "sha256", "official", "pooled", "late", "insider", "public")
    content = {
        "generator": GENERATOR,
        "track": settings.pop("track"),
        "release": release and {name: getattr(release, name) for name in RELEASE_FIELDS},
        "audience": "public" if results.is_public else "teams" if release else "organisers",
        "seeds": {"groups": settings["seed"], "tests": settings["seed"], "reusability": settings.pop("seed")},
        "settings": settings | {"alpha": ALPHA, "groups_test": "tukey"},
        "commands": [recipe.command("RUN") for recipe in recipes(results.facts)],
        "runs": [{name: getattr(run, name) for name in names} for run in results.runs],
        "files": dict(sorted(checksums.items())),
    }
    return tables.to_json(content).encode()


def team_zip(results: Results, team: str | None = None) -> bytes:
    """A team's runs and scores, the qrels, and the commands that give those scores. By default the viewer's team."""
    team_id = results.viewer.team_id if team is None else _team_id(results, team)
    if team_id is None:
        raise NotFoundError("You are in no team of this track", "Name the team")
    own = results.seen_by(Viewer(team_id, own_runs_only=True))
    paths = {tag: f"runs/{stem}.txt" for tag, stem in stems(run.tag for run in own.runs).items()}
    files = {QRELS: qrels_file(own.qrels), **{path: run_file(own, tag) for tag, path in paths.items()}}
    for name in ("scores.csv", "best-median-worst.csv"):
        files[name] = exhibits.render(own, name, exhibits.Selection())
    files["README.txt"] = _readme(own, list(paths.values())).encode()
    files[MANIFEST] = manifest(own, {name: checksum(each) for name, each in files.items()})
    return b"".join(zipped(results, files.items()))


def zipped(results: Results, files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """A zip archive in pieces, a file at a time. Its dates are the release's, so it is always the same."""
    made = results.release.created_at if results.release else datetime(1980, 1, 1, tzinfo=UTC)
    pieces = _Pieces()
    with zipfile.ZipFile(pieces, "w") as packed:
        for name, content in files:
            member = zipfile.ZipInfo(name, made.timetuple()[:6])
            member.external_attr = 0o100644 << 16
            packed.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)
            yield pieces.take()
    yield pieces.take()


class _Pieces(io.BytesIO):
    """A file that is emptied as it is written. Since it cannot tell its position, zipfile never seeks in it."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def take(self) -> bytes:
        content = self.getvalue()
        self.seek(self.truncate(0))
        return content


def _team_id(results: Results, team: str) -> int:
    for run in results.runs:
        if name_key(run.team) == name_key(team):
            return run.team_id
    teams = sample(dict.fromkeys(run.team for run in results.runs), 20)
    raise NotFoundError(f"These results have no run of a team named {team!r}", teams and f"Choose from {teams}")


def _readme(results: Results, runs: list[str]) -> str:
    facts = results.facts
    lines = [
        citation(results),
        "" if results.is_public else "These results are for the track's teams, and are not public.\n",
        "runs/                  your runs in rank order, in TREC's six columns",
        f"qrels.txt              the judgments; a document is relevant from grade {facts.relevant_from}",
        "scores.csv             your scores on each topic, and over all topics",
        "best-median-worst.csv  the official runs' scores on each topic",
        "manifest.json          settings, seeds and checksums",
    ]
    if facts.model_sources:
        lines += ["", f"The judgments include model-labelled grades from: {', '.join(facts.model_sources)}."]
    for recipe in recipes(facts) if runs else ():
        lines += ["", f"{recipe.description}:", ""]
        lines += [f"    {recipe.command(run)}" for run in runs]
    return "\n".join(lines) + "\n"
