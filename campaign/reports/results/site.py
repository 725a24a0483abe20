"""The static site: the results pages as files, and every file that they link to."""

import posixpath
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from campaign.progress import Progress, silent
from campaign.reports.plots.style import MEDIA_TYPES
from campaign.reports.results import downloads, pages
from campaign.reports.results.exhibits import Selection
from campaign.reports.results.file_names import stems
from campaign.reports.results.recipes import QRELS
from campaign.services.results.frozen import checksum
from campaign.services.results.views import Results, Viewer

_PACKAGE = Path(__file__).parents[2]
_TEMPLATES = _PACKAGE / "reports" / "templates"
# The site looks like the application because it has the same stylesheets.
_ASSETS = _PACKAGE / "web" / "static"


class _Target(NamedTuple):
    name: str
    run: str | None = None
    topic: str | None = None
    measure: str | None = None


def site_files(results: Results, progress: Progress = silent) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content, with the manifest last.

    The site of a public release holds what a visitor may see. That of a release to the teams holds only what all
    teams may see, and so no run.
    """
    site = _Site(results.seen_by(Viewer()))
    checksums = {}
    for path, content in site.files():
        checksums[path] = checksum(content)
        progress("Writing the site", len(checksums), len(site.paths))
        yield path, content
    yield downloads.MANIFEST, downloads.manifest(site.results, checksums)


class _Site:
    """Following the links from the overview finds every file, so that no link can be dead."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.stems = (stems(run.tag for run in results.runs), stems(results.topics), stems(results.facts.measures))
        self.paths: dict[_Target, str] = {}
        self.waiting: deque[_Target] = deque()
        self.templates = Environment(
            loader=FileSystemLoader(_TEMPLATES),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=StrictUndefined,
            auto_reload=False,
        )

    def files(self) -> Iterator[tuple[str, bytes]]:
        self._want(_Target("overview"))
        while self.waiting:
            target = self.waiting.popleft()
            yield self.paths[target], self._content(target)

    def _want(self, target: _Target) -> str:
        if target.name == downloads.MANIFEST:
            return target.name
        if target not in self.paths:
            self.paths[target] = self._path(target)
            self.waiting.append(target)
        return self.paths[target]

    def _path(self, target: _Target) -> str:
        if target.name == "overview":
            return "index.html"
        if target.name == QRELS or target.name.startswith("assets/"):
            return target.name
        name, _, ending = target.name.partition(".")
        about = "-".join(known[each] for known, each in zip(self.stems, target[1:], strict=True) if each is not None)
        if target.name in ("run", "topic", "run.txt"):
            return f"{name}s/{about}.{ending or 'html'}"
        folder = "plots/" if ending in MEDIA_TYPES else "tables/" if ending else ""
        return f"{folder}{name}{'.' if about else ''}{about}.{ending or 'html'}"

    def _content(self, target: _Target) -> bytes:
        name, results = target.name, self.results
        chosen = Selection(target.measure, [target.run] if target.run else [], topic=target.topic)
        if name.startswith("assets/"):
            return (_ASSETS / name.removeprefix("assets/")).read_bytes()
        if "." in name:
            return downloads.file(results, name, chosen)
        folder = posixpath.dirname(self.paths[target])

        def link(name: str, **about: Any) -> str:
            wanted = _Target(name, **{key: value for key, value in about.items() if value})
            return ("../" if folder else "") + self._want(wanted)

        template, shown = pages.page(results, name, chosen, link, live=False)
        return self.templates.get_template(template).render(shown).encode()
