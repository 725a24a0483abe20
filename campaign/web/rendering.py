"""What every template can use: filters for text and time, icons, and the caller's standing."""

import re
from datetime import datetime
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Flask, g, request
from flask_wtf.csrf import generate_csrf
from jinja2 import ChoiceLoader, FileSystemLoader
from jinja2.filters import do_filesizeformat
from markdown_it import MarkdownIt
from markupsafe import Markup

from campaign import errors, reports
from campaign.services import deadlines
from campaign.services.permissions import Action
from campaign.web import navigation, refusals
from campaign.web.access import installation, person
from campaign.web.security import public_root

# Images stay out: the content security policy would block them anyway.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
_ICON_FILE = "flask_bootstrap/static/bootstrap5/icons/bootstrap-icons.svg"


def install(app: Flask) -> None:
    folders = [Path(app.root_path, "templates"), Path(reports.__file__).with_name("templates")]
    app.jinja_loader = ChoiceLoader([FileSystemLoader(folder) for folder in folders])
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        markdown=markdown,
        as_typed=deadlines.typed,
        pairs=lambda values: [(value, value) for value in values],
        without_options=without_options,
        moment=moment,
        time_left=time_left,
        number="{:,}".format,
        counted=errors.counted,
        size=lambda size: do_filesizeformat(size).replace("Byte", "byte"),
    )
    app.jinja_env.globals.update(
        Action=Action,
        by_kind=errors.by_kind,
        can_open=navigation.can_open,
        csrf_token=generate_csrf,
        icon=icon,
        may=lambda action: "standing" in g and g.standing.may(action),
        person=person,
        public_root=public_root,
        refused=lambda: refusals.problems_of(g.refusal) if "refusal" in g else [],
        track_menu=navigation.track_menu,
        url_with=url_with,
    )


def markdown(text: str) -> Markup:
    """An organiser's text as HTML. Raw HTML in it stays text, and its headings rank below the page's own."""
    tokens = _MARKDOWN.parse(text)
    levels = sorted({token.tag for token in tokens if token.type == "heading_open"})
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(levels.index(token.tag) + 3, 6)}"
        # A column's alignment comes as an inline style, which the content security policy would block.
        if token.attrs.pop("style", None) == "text-align:right":
            token.attrs["class"] = "number"
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def moment(when: datetime, zone: str | None = None, seconds: bool = False) -> Markup:
    """An instant with its zone's name: the given zone, else the track's, else UTC."""
    zone = zone or (g.standing.track.timezone if "standing" in g else "UTC")
    local = when.astimezone(deadlines.zone(zone))
    clock = f"{local:%H:%M:%S}" if seconds else f"{local:%H:%M}"
    return Markup('<time datetime="{}">{} {}, {}&nbsp;{}</time>').format(
        local.isoformat(timespec="seconds"), local.day, f"{local:%b %Y}", clock, zone
    )


def time_left(deadline: datetime) -> str:
    return deadlines.time_left(deadline, installation().visitor.clock())


def without_options(remedy: str) -> str:
    """A remedy without its aside for the command line, such as `(--replace)`."""
    return re.sub(r" \(--[a-z-]+\)", "", remedy)


def url_with(**changes: Any) -> str:
    """This page's address with some query arguments changed, or dropped where None."""
    query = {**request.args.to_dict(flat=False), **changes}
    return "?" + urlencode({name: value for name, value in query.items() if value is not None}, doseq=True)


@cache
def icon(name: str) -> Markup:
    """One of the Bootstrap Icons, inline and hidden from screen readers."""
    return Markup(f'<svg class="icon" viewBox="0 0 16 16" aria-hidden="true">{_icons()[name]}</svg>')


@cache
def _icons() -> dict[str, str]:
    sprite = Path(str(distribution("bootstrap-flask").locate_file(_ICON_FILE))).read_text(encoding="utf-8")
    return dict(re.findall(r'<symbol [^>]*id="([^"]+)"[^>]*>(.*?)</symbol>', sprite, re.DOTALL))
