"""Host names, proxy settings, cache headers and the access to /metrics."""

from dataclasses import replace
from ipaddress import ip_network

import pytest
from prometheus_client.parser import text_string_to_metric_families

from facetry.errors import InputError
from facetry.settings import PortalSettings
from portal.web.app import create_app

LOCAL_PROXY = {"proxy_networks": (ip_network("127.0.0.1"),)}
ON_NETWORK = {"listen_address": "0.0.0.0"}
LISTED = {"host_names": ("papers.example.org",)}
FORWARDED = {"X-Forwarded-For": "198.51.100.7"}


@pytest.mark.parametrize(
    ("fields", "host", "headers", "is_allowed"),
    [
        ({}, "localhost:8000", {}, True),
        ({}, "LOCALHOST.", {}, True),
        ({}, "[::1]:8000", {}, True),
        ({}, "127.0.0.1:9000", {}, True),  # an SSH tunnel
        ({}, "other.example:8000", {}, False),
        ({}, "localhost.other.example", {}, False),
        ({}, "other.example@localhost", {}, False),
        ({}, "localhost:x", {}, False),
        ({}, "other.example", FORWARDED, False),
        (LISTED, "papers.example.org", {}, True),
        (LOCAL_PROXY, "papers.example.org", FORWARDED, True),
        (LOCAL_PROXY, "other.example", {}, False),
        (LOCAL_PROXY, "other.example:8000", FORWARDED, False),  # a page that reaches the portal's own port
        (LOCAL_PROXY | LISTED, "other.example", FORWARDED, False),
        (LOCAL_PROXY | LISTED, "localhost:8000", {"X-Forwarded-Host": "other.example"}, False),
        (LOCAL_PROXY | LISTED, "localhost:8000", {"X-Forwarded-Host": "papers.example.org"}, True),
        (ON_NETWORK, "other.example", {}, True),
        (ON_NETWORK | LISTED, "other.example", {}, False),
        (ON_NETWORK | LISTED, "192.0.2.4:8000", {}, True),
        (ON_NETWORK | {"allowed_networks": (ip_network("192.0.2.0/24"),)}, "other.example", {}, False),
    ],
)
def test_portal_answers_only_to_its_own_host_names(home_settings, fields, host, headers, is_allowed):
    client = create_app(home_settings, None, PortalSettings(**fields)).test_client()
    response = client.get(
        "/robots.txt", headers=headers, environ_overrides={"HTTP_HOST": host, "SERVER_PORT": "8000"}
    )
    assert (response.status_code, "FACETRY_HOSTS" in response.text) == (
        (200, False) if is_allowed else (400, True)
    )


def test_proxy_can_be_a_name_or_a_network():
    settings = PortalSettings.from_environment({"FACETRY_PROXY": "localhost, 10.0.0.0/8"})
    assert {ip_network("127.0.0.1"), ip_network("10.0.0.0/8")} <= set(settings.proxy_networks)


@pytest.mark.parametrize(
    ("environment", "expected_message"),
    [
        ({"FACETRY_PROXY": "10.0.0.1/8"}, "FACETRY_PROXY must be"),
        ({"FACETRY_ALLOWED_NETWORKS": "intranet"}, "IP addresses or networks"),
        ({"FACETRY_HOSTS": "https://example.org"}, "without a scheme"),
        ({"FACETRY_READER_HEADER": "X-User"}, "needs --proxy"),
        ({"FACETRY_READER_HEADER": "X-User", "FACETRY_PROXY": "0.0.0.0/0"}, "every address"),
        ({"FACETRY_READER_HEADER": "REMOTE_USER"}, "hyphens"),
        ({"FACETRY_OIDC_ISSUER": "http://login.example.org"}, "https://"),
        ({"FACETRY_OIDC_ISSUER": "https://login.example.org"}, "needs both"),
        *(
            ({"FACETRY_OIDC_ISSUER": issuer, "FACETRY_OIDC_CLIENT_ID": "facetry"}, "Set FACETRY_OIDC_CLAIM")
            for issuer in ("https://accounts.google.com", "https://login.microsoftonline.com/common/v2.0")
        ),
        ({"FACETRY_OIDC_CLAIM": "staff"}, "CLAIM=VALUE"),
        ({"FACETRY_METRICS_TOKEN": "hunter2"}, r"16 characters long\.$"),
        ({"FACETRY_COLOR": "red; }"}, "hexadecimal"),
        ({"FACETRY_LOGO": "/etc/hosts"}, "existing .svg"),
        ({"FACETRY_FOOTER_LINKS": "Help=javascript:alert(1)"}, "LABEL=URL"),
        ({"FACETRY_OPENURL": "resolver.example.org"}, "starts with"),
    ],
)
def test_invalid_setting_is_reported(environment, expected_message):
    with pytest.raises(InputError, match=expected_message):
        PortalSettings.from_environment(environment)


@pytest.mark.parametrize(
    ("peer", "headers", "expected_status"),
    [
        ("127.0.0.1", {}, 200),
        ("127.0.0.1", FORWARDED, 403),  # through a proxy on this machine
        ("127.0.0.2", FORWARDED, 403),  # through one that is not declared
        ("198.51.100.7", {"X-Forwarded-For": "127.0.0.1"}, 403),
        ("198.51.100.7", {"Authorization": "Bearer wrong"}, 403),
        ("198.51.100.7", {"Authorization": "Bearer 0123456789abcdef"}, 200),
    ],
)
def test_metrics_are_open_to_loopback_or_the_token(home_settings, solr, peer, headers, expected_status):
    app = create_app(home_settings, solr, PortalSettings(metrics_token="0123456789abcdef", **LOCAL_PROXY))
    response = app.test_client().get("/metrics", headers=headers, environ_base={"REMOTE_ADDR": peer})
    assert response.status_code == expected_status


def read_metric(app, name, **labels):
    """Return the sum of the samples `name` with `labels` that `app` exposes."""
    families = text_string_to_metric_families(app.test_client().get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(sample.value for sample in samples if (sample.name, sample.labels) == (name, labels))


def test_metrics_count_requests_by_route_and_report_an_outage(app, app_without_solr):
    labels = {"route": "/<name>/help", "status": "200"}
    request_count = read_metric(app, "facetry_requests_total", **labels)
    app.test_client().get("/papers/help")
    assert read_metric(app, "facetry_requests_total", **labels) == request_count + 1
    assert read_metric(app, "facetry_collection_papers", collection="papers") == 80
    assert [
        read_metric(application, "facetry_collection_up", collection="papers")
        for application in (app, app_without_solr)
    ] == [1, 0]


@pytest.mark.parametrize(("path", "expected"), [("/admin", "no-store"), ("/robots.txt", "private, no-cache")])
def test_allowed_network_does_not_weaken_no_store(home_settings, path, expected):
    settings = replace(home_settings, admin_password="test password")
    portal_settings = PortalSettings(allowed_networks=(ip_network("127.0.0.1"),))
    response = create_app(settings, None, portal_settings).test_client().get(path)
    assert (response.status_code, response.headers["Cache-Control"]) == (200, expected)
