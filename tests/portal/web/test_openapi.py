"""The API's conformance to its OpenAPI document."""

import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from portal.render.exports import EXPORT_FORMATS
from portal.search.state import Search

CONFORMANCE_CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def openapi_document(app):
    return app.test_client().get("/api/openapi.json").json


@pytest.fixture(scope="module")
def api_schema(app):
    return schemathesis.openapi.from_wsgi("/api/openapi.json", app)


def test_document_is_valid_openapi(api_schema):
    api_schema.validate()


def test_every_api_route_is_described(app, openapi_document):
    routes = {
        (re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule), method.lower())
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    operations = {(path, method) for path, methods in openapi_document["paths"].items() for method in methods}
    assert {route for route in routes if route[0].startswith("/api/")} <= operations <= routes


def test_every_search_parameter_and_export_format_is_described(openapi_document):
    shared_parameters = openapi_document["components"]["parameters"]
    assert set(Search.__struct_fields__) - {"filters"} <= set(shared_parameters)
    for name, parameter in shared_parameters.items():
        if name in Search.__struct_fields__ and "default" in parameter["schema"]:
            assert parameter["schema"]["default"] == getattr(Search(), name)
    media_types = openapi_document["paths"]["/{name}/export/{format}"]["get"]["responses"]["200"]["content"]
    assert set(media_types) == {export_format.media_type for export_format in EXPORT_FORMATS.values()}


def test_example_requests_conform_to_the_document(api_schema):
    """Each operation is called with its examples, which have results in the sample collection."""
    for operation in (result.ok() for result in api_schema.get_all_operations()):
        case = operation.Case(**build_example_request(operation))
        response = case.call_and_validate(checks=CONFORMANCE_CHECKS)
        assert response.status_code == 200, operation.label


def build_example_request(operation):
    """Return the arguments of `operation.Case` that send the examples in the document."""

    def get_examples(parameters):
        return {
            parameter.name: parameter.definition["example"]
            for parameter in parameters
            if "example" in parameter.definition
        }

    request = {
        "path_parameters": get_examples(operation.path_parameters),
        "query": get_examples(operation.query),
    }
    for body in list(operation.body)[:1]:
        request |= {"body": body.definition["example"], "media_type": body.media_type}
    return request


def test_generated_requests_conform_to_the_document(api_schema):
    for operation in (result.ok() for result in api_schema.get_all_operations()):
        cases = st.one_of(
            [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
        )

        @settings(max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
        @given(cases)
        def check_case(case):
            if "name" in case.path_parameters:
                case.path_parameters["name"] = "papers"
            case.call_and_validate(checks=CONFORMANCE_CHECKS)

        check_case()
