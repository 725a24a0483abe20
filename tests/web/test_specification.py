"""Schemathesis sends each API operation generated requests, and holds the answers to the OpenAPI specification."""

import os
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import checks

from campaign.services import assignments, pools, tracks
from campaign.services.accounts import tokens
from campaign.services.results import releases
from tests.factories import make_track
from tests.judging import RUNS, judge_all
from tests.support import ROOT

# Raise it for a deeper search.
EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", "5"))
# Generated ids would almost never name anything, so some are swapped for these.
REAL = {"tag": "r1", "topic": "1", "document": "a", "tags": ["r1"]}


def test_the_manual_lists_exactly_the_operations_of_the_specification(site):
    paths = site.client().get("/api/v1/openapi.json").json["paths"]
    specified = {(method.upper(), path.removeprefix("/api/v1")) for path in paths for method in paths[path]}
    listed = re.findall(r"^\| `([A-Z]+) (/[^`?]*)", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE)
    assert set(listed) == specified


@pytest.mark.filterwarnings("ignore::hypothesis.errors.HypothesisWarning")
@pytest.mark.parametrize("phase", ["open", "public"])
def test_no_request_gets_a_server_error_or_an_answer_outside_the_specification(site, phase):
    make_track(site.ctx, runs=RUNS)
    site.add("caller", "participant", "team-r1")
    site.add("caller", "organiser")
    if phase == "public":
        tracks.close_track(site.ctx, "t")
        pools.build(site.ctx, "t", 10)
        assignments.assign(site.ctx, "t", ["caller"])
        judge_all(site.as_user("caller"))
        releases.publish(site.ctx, "t", releases.Request(to="public"))
    headers = {"Authorization": f"Bearer {tokens.create(site.ctx, 'caller')}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", site.app)
    schema.validate()
    checks.load_all_checks()
    chosen = checks.CHECKS.get_by_names(
        ["not_a_server_error", "status_code_conformance", "content_type_conformance", "response_schema_conformance"]
    )
    statuses = set()
    operations = [each.ok() for each in schema.get_all_operations()]
    # Each is tried in the phase in which it does its work. Withdrawals go last, so that the others find a run.
    live = [each for each in operations if (each.tags[0] in ("Runs", "Tracks")) == (phase == "open")]
    for operation in sorted(live, key=lambda each: each.method == "delete"):
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
        @given(cases, st.booleans())
        def send(case, keeps_ids):
            for values in (case.path_parameters, case.query, case.body):
                if isinstance(values, dict):
                    swapped = {"track": "t"} | ({} if keeps_ids else REAL)
                    values.update({name: value for name, value in swapped.items() if name in values})
            statuses.add(case.call_and_validate(headers=headers, checks=chosen).status_code)

        send()
    assert {200, 404, 422} <= statuses
