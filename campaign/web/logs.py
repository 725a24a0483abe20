"""A log line per request. Query strings, headers and bodies are never logged, and secrets in paths are masked."""

import logging
import time
from urllib.parse import quote

from flask import Flask, Response, g, request

from campaign.services.accounts.secrets import PATTERN
from campaign.web.access import person

_log = logging.getLogger("campaign.requests")


class MaskingFormatter(logging.Formatter):
    """For the server's own messages too, which quote a request's address when they cannot handle it."""

    def format(self, record: logging.LogRecord) -> str:
        return masked(super().format(record))


def masked(text: str) -> str:
    return PATTERN.sub("[secret]", text)


def logged_path() -> str:
    # Quoted, so that a path cannot forge a line of the log.
    return masked(quote(request.path))


def install(app: Flask) -> None:
    @app.before_request
    def start_timing() -> None:
        g.began = time.perf_counter()

    @app.after_request
    def log(response: Response) -> Response:
        if response.status_code >= 400 or request.endpoint not in ("static", "home.health"):
            caller = person()
            _log.info(
                "%s %s %s %s %d %.0f ms",
                request.remote_addr,
                quote(caller.name) if caller else "-",
                request.method,
                logged_path(),
                response.status_code,
                (time.perf_counter() - g.began) * 1000,
            )
        return response
