"""The limits on costly requests, and their cancellation."""

import threading

import pytest

from facetry.cancellation import cancel_when
from portal.web import admission

COSTLY_PATHS = [
    "/papers/export/ris",
    "/papers/search?q=axion&engine=intersect",
    "/api/papers/search?engine=fast&engine=intersect",
    "/papers/explain?q=axion",
    "/papers/evidence?statement=Axions+heat+stars",
    "/papers/evidence/export?statement=Axions+heat+stars",
]


@pytest.fixture(autouse=True)
def request_slots(monkeypatch):
    """One slot for a running request and two for downloads, with no waiting."""
    slots = threading.BoundedSemaphore(1)
    monkeypatch.setattr(admission, "_request_slots", slots)
    monkeypatch.setattr(admission, "_download_slots", threading.BoundedSemaphore(2))
    monkeypatch.setattr(admission, "QUEUE_TIMEOUT_SECONDS", 0)
    monkeypatch.setattr(admission, "CHUNK_BYTES", 10_000)
    return slots


@pytest.mark.parametrize("path", COSTLY_PATHS)
def test_costly_request_past_the_limit_gets_503(client, request_slots, path):
    with request_slots:
        response = client.get(path)
        assert (response.status_code, response.headers.get("Retry-After")) == (503, "10")
        assert "busy" in response.text
        assert client.get("/papers/search?q=axion").status_code == 200


def test_intersect_engine_has_a_lower_limit(client):
    with admission._intersect_slots:
        assert client.get("/papers/search?engine=intersect").status_code == 503
        assert client.get("/papers/export/ris", buffered=True).status_code == 200
    assert client.get("/papers/search?engine=intersect").status_code == 200


def test_slot_is_released_after_an_error_and_taken_once(client):
    assert client.get("/papers/export/unknown").status_code in (400, 404)
    assert client.get("/papers/export/ris?engine=intersect", buffered=True).status_code == 200
    assert client.get("/papers/export/ris", buffered=True).status_code == 200


def test_open_downloads_are_limited_and_hold_no_request_slot(client):
    first, second = client.get("/papers/export/ris"), client.get("/papers/export/ris")
    refused = client.get("/papers/export/ris")
    assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
    assert "Content-Disposition" not in refused.headers
    assert client.get("/papers/search?q=axion&engine=intersect").status_code == 200
    assert client.get("/papers/export/ris?id=sample-015").status_code == 200
    first.close()
    assert client.get("/papers/export/ris").text == second.text


def test_request_stops_at_its_next_query_once_the_client_has_left(client, request_slots):
    answers = iter([False])  # still connected when the request is admitted
    with cancel_when(lambda: next(answers, True)):
        assert client.get("/papers/search?q=neutrino+OR+wombat&engine=intersect").status_code == 499
    assert request_slots.acquire(blocking=False)


def test_background_job_runs_only_where_it_cannot_be_forwarded(app):
    has_run = threading.Event()
    with app.test_request_context(environ_overrides={admission.CAN_FORWARD_KEY: True}) as context:
        admission.run_in_background(has_run.set)
        assert context.request.environ[admission.REPLAY_KEY] and not has_run.is_set()
    with app.test_request_context():
        admission.run_in_background(has_run.set)
    assert has_run.wait(60)
