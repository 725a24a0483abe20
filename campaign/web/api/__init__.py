"""The JSON API. Each module's `blueprint` is found automatically."""

from typing import Any

from apiflask import APIBlueprint, APIFlask
from pydantic import BaseModel, Field

PREFIX = "/api/v1"

_REFUSALS = {
    "400": "The request cannot be read, or a browser's request lacks its CSRF token",
    "401": "The token is missing or not valid",
    "403": "The caller's role does not allow this",
    "404": "There is no such thing, or the caller may not know of it",
    "409": "The track's present state does not allow this",
    "413": "The request is too large",
    "422": "The input is refused; `problems` says why",
    "503": "The database cannot be used just now",
}


class Problem(BaseModel):
    kind: str = Field(description="A short slug that groups alike problems")
    cause: str
    remedy: str = ""
    file: str | None = None
    line: int | None = None


class Refusal(BaseModel):
    error: str = Field(description="The kind of refusal, such as `invalid` or `not_found`")
    message: str
    problems: list[Problem] = Field(description="Up to 1,000 of each kind")
    counts: dict[str, int] = Field(description="How many problems there are of each kind")


def api_blueprint(name: str) -> APIBlueprint:
    """A group of routes under the API's prefix, with endpoints `api_NAME.VIEW`."""
    return APIBlueprint(f"api_{name}", __name__, tag=name.capitalize(), url_prefix=PREFIX)


def install(app: APIFlask) -> None:
    app.config.update(
        OPENAPI_VERSION="3.1.0",
        DESCRIPTION="Send a token from your account page as `Authorization: Bearer TOKEN`. "
        "What a public track shows to everyone needs none.",
        SECURITY_SCHEMES={"token": {"type": "http", "scheme": "bearer"}},
        AUTO_SERVERS=False,
        AUTO_OPERATION_ID=True,
        AUTO_404_RESPONSE=False,
        AUTO_VALIDATION_ERROR_RESPONSE=False,
    )
    app.spec_processor(_with_refusals)


def _with_refusals(spec: Any) -> dict[str, Any]:
    """Every route refuses in the same ways, so they are declared once."""
    refusal = Refusal.model_json_schema(ref_template="#/components/schemas/{model}")
    components = spec.setdefault("components", {})
    components.setdefault("schemas", {}).update(refusal.pop("$defs"), Refusal=refusal)
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    components["responses"] = {status: {"description": text, "content": content} for status, text in _REFUSALS.items()}
    spec["security"] = [{"token": []}]
    for operations in spec["paths"].values():
        for operation in operations.values():
            operation["responses"].update(
                {status: {"$ref": f"#/components/responses/{status}"} for status in _REFUSALS}
            )
    return spec
