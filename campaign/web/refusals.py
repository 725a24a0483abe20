"""Errors as pages or as JSON, each with the status that fits its kind."""

import errno
import logging
from collections import Counter
from textwrap import shorten
from typing import Any

from apiflask import APIFlask, HTTPError
from flask import Response, g, jsonify, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge, Unauthorized

from campaign import errors
from campaign.errors import CampaignError, InputError, Problem
from campaign.services.accounts.throttle import WINDOW, ThrottledError
from campaign.web.access import MEGABYTE, is_api
from campaign.web.forms import referring_page
from campaign.web.logs import logged_path

# The status and the API's `error` for each kind of refusal; the first that fits counts.
KINDS: dict[type[CampaignError], tuple[int, str]] = {
    ThrottledError: (429, "throttled"),
    errors.NotFoundError: (404, "not_found"),
    errors.ForbiddenError: (403, "forbidden"),
    errors.StateError: (409, "conflict"),
    errors.StorageError: (503, "unavailable"),
    CampaignError: (422, "invalid"),
}
# The API lists this many problems of each kind, and counts all of them.
LISTED_PER_KIND = 1000

_log = logging.getLogger(__name__)


def problems_of(error: CampaignError) -> list[Problem]:
    if isinstance(error, InputError):
        return error.problems
    return [Problem(_kind(error)[1], error.cause, error.remedy, error.file, error.line)]


def listed(problems: list[Problem]) -> list[dict[str, Any]]:
    """Problems as the API gives them."""
    return [problem._asdict() for group in errors.by_kind(problems).values() for problem in group[:LISTED_PER_KIND]]


def install(app: APIFlask) -> None:
    app.register_error_handler(CampaignError, _refused)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(HTTPError, _invalid_request)
    app.register_error_handler(Exception, _fault)
    app.after_request(_mark_refusal)


def _mark_refusal(response: Response) -> Response:
    """A form that is shown again with a refusal has that refusal's status."""
    if "refusal" in g and response.status_code == 200:
        response.status_code = _kind(g.refusal)[0]
    if response.status_code == 429:
        response.headers["Retry-After"] = str(WINDOW.seconds)
    return response


def _kind(error: CampaignError) -> tuple[int, str]:
    return next(kind for family, kind in KINDS.items() if isinstance(error, family))


def _refused(error: CampaignError) -> ResponseReturnValue:
    if isinstance(error, errors.StorageError):
        # Its text names the database's file or host, which is for the operator alone.
        _log.error("%s", error)
        error = errors.StorageError("The database cannot be used just now", "Try again in a moment")
    return _answer(*_kind(error), str(error), problems_of(error), {})


def _http_error(error: HTTPException) -> ResponseReturnValue:
    kind, message = error.name.lower().replace(" ", "_"), error.description or error.name
    headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    if isinstance(error, Unauthorized):
        if not is_api():
            return redirect(_sign_in_address())
        headers["WWW-Authenticate"] = "Bearer"
    elif isinstance(error, CSRFError):
        kind = "csrf"
    elif isinstance(error, RequestEntityTooLarge):
        limit = (request.max_content_length or 0) // MEGABYTE
        message = f"The request is too large: the limit is {limit:,} MB. Compress the file, or send less at a time."
    elif type(error) is BadRequest and request.is_json:
        message = "The body is not valid JSON."
    elif error.code == 404:
        message = "There is nothing at this address. Check it for a typing mistake."
    return _answer(error.code or 500, kind, message, [], headers)


def _sign_in_address() -> str:
    if request.method in ("GET", "HEAD"):
        return url_for("sign_in.sign_in", next=request.full_path.rstrip("?"))
    # Whoever posted a run from a page that outlived its session must not believe that it is in.
    return url_for("sign_in.sign_in", next=referring_page(), unsaved="yes")


def _invalid_request(error: HTTPError) -> ResponseReturnValue:
    """APIFlask's finding that a request does not fit its schema."""
    detail: dict[str, Any] = error.detail if isinstance(error.detail, dict) else {}
    problems = [_unfit(field, causes) for fields in detail.values() for field, causes in fields.items()]
    return _answer(error.status_code, "invalid", errors.describe(problems) or str(error.message), problems, {})


def _unfit(field: str, causes: list[object]) -> Problem:
    if field == "file":
        remedy = "Send it as multipart/form-data, in a part called `file` that has a file name (curl -F file=@my.run)"
        return Problem("request", "No file was sent", remedy)
    if field == "_schema":
        return Problem("request", "The body is not a JSON object", "Send one, as application/json")
    # A file that is sent as the whole body is read as one long field name.
    return Problem("request", f"{shorten(field, 60)}: {' '.join(map(str, causes)).removeprefix('Value error, ')}")


def _fault(error: Exception) -> ResponseReturnValue:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        _log.error("No room for the upload to %s: %s", logged_path(), error)
        return _answer(
            503, "unavailable", "The server's disk is full, so nothing was stored. Tell an organiser.", [], {}
        )
    _log.error("Fault in %s %s", request.method, logged_path(), exc_info=error)
    return _answer(500, "fault", "This is a fault in Campaign. The server's log has the details.", [], {})


def _answer(
    status: int, kind: str, message: str, problems: list[Problem], headers: dict[str, str]
) -> ResponseReturnValue:
    if not is_api():
        page = render_template("error.html", status=status, message=message, problems=problems)
        return make_response(page, status, headers)
    counts = Counter(problem.kind for problem in problems)
    return jsonify(error=kind, message=message, problems=listed(problems), counts=counts), status, headers
