"""The application factory."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from datetime import datetime
from importlib.metadata import version

from apiflask import APIFlask
from flask import Blueprint

from campaign.db.engine import Database
from campaign.services.accounts.secrets import signing_key
from campaign.services.context import Context, utc_now
from campaign.settings import Settings
from campaign.web import access, api, logs, pages, refusals, rendering, security


def create_app(settings: Settings, clock: Callable[[], datetime] = utc_now) -> APIFlask:
    """The pages and the API. All state is in the database, so any number of processes can serve it."""
    app = APIFlask(
        "campaign.web",
        title="Campaign",
        version=version("campaign-ir-manager"),
        spec_path=f"{api.PREFIX}/openapi.json",
        docs_path=None,
    )
    database = Database(settings.database_url)
    app.secret_key = signing_key(Context(database, is_operator=True))
    app.extensions["campaign"] = access.Installation(settings, Context(database, clock=clock))
    app.json.sort_keys = False  # type: ignore[attr-defined]

    logs.install(app)
    security.install(app, settings)
    access.install(app)
    refusals.install(app)
    rendering.install(app)
    api.install(app)
    for blueprint in _blueprints():
        app.register_blueprint(blueprint)
    return app


def _blueprints() -> Iterator[Blueprint]:
    for package in (pages, api):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if blueprint := getattr(importlib.import_module(found.name), "blueprint", None):
                yield blueprint
