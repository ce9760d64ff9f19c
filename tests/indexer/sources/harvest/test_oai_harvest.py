"""The OAI-PMH harvester, and what all harvesters share: the HTTP client and the request."""

import pytest

from facetry.errors import InputError, ServiceError
from facetry.models.record import Deletion, Record
from tests.indexer.sources.harvest.replays import (
    UNAVAILABLE_RESPONSE,
    HarvestRunner,
    OaiReplay,
    make_oai_error,
    make_oai_page,
    make_oai_response,
)


@pytest.fixture
def oai_harvest(stub_server):
    """A harvest of a repository with the records a and b on its first page, and c on its second."""
    stub_server.respond = lambda parameters: (
        make_oai_page("c") if "resumptionToken" in parameters else make_oai_page("ab", "t&amp;1")
    )
    return HarvestRunner(service="oai", url=stub_server.url, set="s")


def test_oai_second_run_requests_only_changes_and_returns_deletions(oai_harvest, stub_server):
    assert oai_harvest.run() == ["a", "b", "c"]
    assert stub_server.requests[1] == {"verb": "ListRecords", "resumptionToken": "t&1", "path": "/service"}
    deleted_record = '<record><header status="deleted"><identifier>oai:x:a</identifier></header></record>'
    stub_server.queued_responses = [
        make_oai_response(f"<ListRecords>{deleted_record}</ListRecords>"),
        make_oai_error("noRecordsMatch"),
    ]
    assert oai_harvest.run() == [Deletion(Record(oai="oai:x:a"))]
    assert (stub_server.requests[2]["from"], stub_server.requests[2]["set"]) == ("2024-05-16", "s")
    assert oai_harvest.run() == []


def test_oai_resumes_after_a_failure(oai_harvest, stub_server):
    stub_server.queued_responses = [None, *[UNAVAILABLE_RESPONSE] * 6]
    with pytest.raises(ServiceError, match=r"incomplete.*503"):
        oai_harvest.run()
    assert len(oai_harvest.entries) == 2
    assert oai_harvest.run() == ["c"]


def test_oai_restarts_when_its_token_has_expired(oai_harvest, stub_server):
    oai_harvest.run(max_page_count=1)
    stub_server.queued_responses = [make_oai_error("badResumptionToken")]
    assert oai_harvest.run() == ["a", "b", "c"]


def test_oai_resumes_inside_a_page_after_a_limit(oai_harvest):
    assert [oai_harvest.run(limit=1) for _ in range(3)] == [["a"], ["b"], ["c"]]


@pytest.mark.parametrize(
    ("response", "expected_message"),
    [
        (make_oai_page("a", "same"), "same page"),
        (make_oai_error("cannotDisseminateFormat"), "cannotDisseminateFormat"),
        ("<html><p>Welcome</html>", "web page"),
        ((404, "No such page", {}), "HTTP 404"),
    ],
    ids=range(4),
)
def test_oai_failures_name_their_cause(oai_harvest, stub_server, response, expected_message):
    stub_server.respond = lambda parameters: response
    with pytest.raises(ServiceError, match=expected_message):
        oai_harvest.run()


def test_client_honors_retry_after_and_retries_a_truncated_response(oai_harvest, stub_server):
    stub_server.queued_responses = [(429, "", {"Retry-After": "77"}), make_oai_page("ab")[:-40]]
    assert oai_harvest.run() == ["a", "b", "c"]
    assert 77 in oai_harvest.sleep_durations


@pytest.mark.parametrize(
    "changes",
    [{"service": "x"}, {"url": "x"}, {"since": "May"}, {"limit": 0}, {"query": "x"}, {"service": "pubmed"}],
)
def test_invalid_request_is_rejected_before_sending(oai_harvest, stub_server, changes):
    with pytest.raises(InputError):
        oai_harvest.run(**changes)
    assert stub_server.requests == []


@pytest.fixture
def repository(stub_server):
    """A repository with the records a to g, whose datestamps are in no order."""
    years = (2020, 2008, 2015, 2023, 2006, 2011, 2019)
    stub_server.respond = OaiReplay(
        {title: f"{year}-01-01" for title, year in zip("abcdefg", years, strict=True)}
    )
    return stub_server.respond


@pytest.fixture
def runner(stub_server):
    return HarvestRunner(service="oai", url=stub_server.url)


@pytest.mark.parametrize("tokens_expire", [True, False])
@pytest.mark.parametrize("limit", [1, 2, 3, 5])
def test_runs_with_a_limit_return_each_record_once(repository, runner, limit, tokens_expire):
    titles = []
    for _ in range(8):
        titles += runner.run(limit=limit)
        if tokens_expire:
            repository.offset_by_token.clear()
    assert titles == list("abcdefg")


def test_restarted_list_returns_a_record_that_changed_since_its_import(repository, runner):
    runner.run(limit=4)
    repository.offset_by_token.clear()
    repository.datestamp_by_title["b"] = "2024-05-17"
    assert runner.run(limit=2) == ["b", "e"]


def test_page_that_a_retry_skips_is_fetched_in_a_second_pass(repository, runner, stub_server):
    def truncate_second_response(parameters):
        body = repository(parameters)
        return body[:-40] if len(stub_server.requests) == 2 else body

    stub_server.respond = truncate_second_response
    assert runner.run(limit=4) + runner.run(limit=4) == list("abefgcd")
    assert runner.run() == []


def test_token_that_always_expires_ends_the_run(repository, runner, stub_server):
    def respond_after_expiry(parameters):
        repository.offset_by_token.clear()
        return repository(parameters)

    stub_server.respond = respond_after_expiry
    with pytest.raises(ServiceError, match="badResumptionToken"):
        runner.run()
    assert [entry.title for entry in runner.entries] == ["a", "b"]


def test_date_before_the_earliest_datestamp_harvests_everything(repository, runner):
    assert runner.run(since="1999", limit=3) + runner.run(since="1999") == list("abcdefg")


def test_refused_date_still_restricts_the_harvest(repository, runner, stub_server):
    stub_server.queued_responses = [make_oai_error("badArgument")]
    assert runner.run(since="2015") == list("acdg")


def test_future_date_is_not_omitted(repository, runner, stub_server):
    with pytest.raises(ServiceError, match="badArgument"):
        runner.run(since="2999")
    assert len(stub_server.requests) == 1


def test_state_without_digests_resumes(oai_harvest):
    oai_harvest.state = '{"started":"2024-05-17","taken":["oai:x:a"]}'
    assert oai_harvest.run() == ["b", "c"]
    oai_harvest.state = '{"since":"2020-01-01","started":"2024-05-17","token":"t&1"}'
    assert (oai_harvest.run(), oai_harvest.state) == (["c"], '{"since":"2024-05-16"}')
