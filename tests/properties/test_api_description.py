"""Requests that schemathesis makes from the OpenAPI description, sound and unsound, against a real server."""

import pytest
import schemathesis
from hypothesis import given
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks
from sealed import sealed_server
from seeded import searching

from topicwire import Client

ENDLESS = "/api/alerts/stream"
KNOWN = {"id": 1, "name": "ferries"}
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    with sealed_server(tmp_path_factory.mktemp("sealed")) as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        with Client(url) as client:
            client.add_beat(KNOWN["name"], [{"title": "Ferry runs aground"}])  # with a subscription of that name
        yield schemathesis.openapi.from_url(f"{url}/api/schema/openapi.json")


def try_out(operation):
    @searching(4)
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]), st.booleans())
    def ask(case, is_known):
        if is_known and case.path_parameters:  # a generated id would hardly ever get past 404
            case.path_parameters = {name: KNOWN[name] for name in case.path_parameters}
        if operation.path == ENDLESS:  # it is then refused, once all else has been read
            case.query = {**(case.query or {}), "subscription": "none such"}
        case.call_and_validate(checks=CHECKS, allow_redirects=False, timeout=120)

    ask()


def test_every_answer_is_as_described(schema, subtests):
    operations = [found.ok() for found in schema.get_all_operations()]
    assert len(operations) > 30
    # Reading comes first, while the sample is whole.
    for operation in sorted(operations, key=lambda operation: operation.method.upper() != "GET"):
        with subtests.test(operation.label):
            try_out(operation)
