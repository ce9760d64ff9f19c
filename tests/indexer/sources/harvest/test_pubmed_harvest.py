"""The PubMed harvester."""

import datetime
import json

import pytest

from facetry.errors import ServiceError
from facetry.models.record import Deletion, Notice, Record
from indexer.sources.harvest import pubmed
from indexer.sources.harvest.request import HarvestRequest
from tests.indexer.sources.harvest.replays import UNAVAILABLE_RESPONSE, HarvestRunner, PubmedReplay

TIMEOUT_ERROR = "<ERROR> Error: External viewer error: Empty Response. Bytes read: 0 Status: Timeout</ERROR>"


@pytest.fixture
def pubmed_harvest(stub_server, monkeypatch):
    """A harvest of a PubMed query with five results, more than one search lists. Tests edit `service`."""
    monkeypatch.setattr(pubmed, "MAX_IDS_PER_SEARCH", 3)
    monkeypatch.setattr(pubmed, "PAGE_SIZE", 2)
    runner = HarvestRunner(service="pubmed", query="cells", url=stub_server.url, api_key="SECRET")
    runner.service = stub_server.respond = PubmedReplay(
        {pmid: dict.fromkeys(["edat", "mdat"], f"{1900 + 15 * pmid}/01/01") for pmid in range(1, 6)}
    )
    return runner


def test_pubmed_splits_by_date_and_then_fetches_only_changes(pubmed_harvest, stub_server):
    stub_server.queued_responses = ["<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>"]
    assert pubmed_harvest.run() == list("54321")
    assert pubmed_harvest.run() == []
    pubmed_harvest.service.papers[6] = dict(pubmed_harvest.service.papers[1])
    pubmed_harvest.service.papers[2]["mdat"] = f"{datetime.date.today():%Y/%m/%d}"
    del pubmed_harvest.service.papers[3]
    pubmed_harvest.service.unmatched_pmids = {4}
    assert set(pubmed_harvest.run()) == {"6", "2", "4", Deletion(Record(pmid="3"))}


def test_pubmed_resumes_after_an_interruption_or_a_limit(pubmed_harvest):
    assert [pubmed_harvest.run(limit=1), pubmed_harvest.run(max_page_count=1), pubmed_harvest.run()] == [
        ["5"],
        ["4", "3"],
        ["2", "1"],
    ]


def test_pubmed_requests_a_listed_but_missing_record_again(pubmed_harvest):
    pubmed_harvest.service.withheld_pmids = {4}
    with pytest.raises(ServiceError, match=r"incomplete.*PMID 4"):
        pubmed_harvest.run()
    assert [entry.title for entry in pubmed_harvest.entries] == list("5321")
    pubmed_harvest.service.withheld_pmids = set()
    assert pubmed_harvest.run() == ["4"]


def test_pubmed_reports_a_day_with_more_records_than_a_search_lists(pubmed_harvest):
    pubmed_harvest.service.papers = dict.fromkeys(
        pubmed_harvest.service.papers, pubmed_harvest.service.papers[1]
    )
    with pytest.raises(ServiceError, match="2 more match"):
        pubmed_harvest.run()
    assert len(pubmed_harvest.entries) == 3


@pytest.mark.parametrize(("api_key", "interval"), [("", 1 / 3), ("SECRET", 1 / 10)])
def test_pubmed_request_interval_depends_on_the_api_key(pubmed_harvest, monkeypatch, api_key, interval):
    monkeypatch.setattr("indexer.sources.harvest.client.monotonic", lambda: 100.0)
    pubmed_harvest.run(api_key=api_key, query="cells OR " * 400 + "cells")
    durations = pubmed_harvest.sleep_durations
    assert durations
    assert durations == pytest.approx([interval] * len(durations))


def test_messages_and_request_keys_contain_no_secrets(pubmed_harvest, stub_server, capsys):
    stub_server.queued_responses = [
        UNAVAILABLE_RESPONSE,
        (400, '{"error": "API key invalid", "api-key": "SECRET"}', {}),
    ]
    with pytest.raises(ServiceError, match="API key invalid") as failure:
        pubmed_harvest.run()
    request = HarvestRequest(
        "oai", url="https://me:SECRET@repository.test/oai?key=SECRET", api_key="SECRET", limit=5
    )
    assert "SECRET" not in f"{failure.value} {capsys.readouterr()} {request} {request.key}"
    assert (
        request.key
        == HarvestRequest("oai", url=request.url).key
        != HarvestRequest("oai", url=request.url, set="s").key
    )


@pytest.mark.parametrize(
    ("utility", "status", "body"),
    [
        ("efetch", 400, f"<eFetchResult>{TIMEOUT_ERROR}</eFetchResult>"),
        ("efetch", 200, f"<PubmedArticleSet>{TIMEOUT_ERROR}</PubmedArticleSet>"),
        ("efetch", 400, "<eFetchResult><ERROR>proxy_stream(): <html><p>The proxy got an invalid response"),
        ("esearch", 400, "<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>"),
    ],
    ids=range(4),
)
def test_backend_failure_is_retried(pubmed_harvest, stub_server, utility, status, body):
    failures = [(status, body, {})]
    stub_server.respond = lambda parameters: (
        failures.pop() if failures and utility in parameters["path"] else pubmed_harvest.service(parameters)
    )
    assert (pubmed_harvest.run(), failures) == (list("54321"), [])


@pytest.mark.parametrize("status", [200, 400])
def test_error_in_the_request_is_not_retried(pubmed_harvest, stub_server, status):
    stub_server.queued_responses = [
        (status, "<eSearchResult><ERROR>Invalid query</ERROR></eSearchResult>", {})
    ]
    with pytest.raises(ServiceError, match="refused the request: Invalid query"):
        pubmed_harvest.run()
    assert len(stub_server.requests) == 1


@pytest.mark.parametrize(
    ("parent", "element", "text"),
    [
        ("ErrorList", "PhraseNotFound", "astma"),
        ("ErrorList", "FieldNotFound", "tiabb"),
        ("WarningList", "QuotedPhraseNotFound", '"stem cels"'),
        ("WarningList", "OutputMessage", "Wildcard search for 'ab*' was ignored"),
    ],
)
def test_changed_query_stops_the_harvest_unless_it_is_allowed(pubmed_harvest, parent, element, text):
    pubmed_harvest.service.warning_xml = f"<{parent}><{element}>{text}</{element}></{parent}>"
    with pytest.raises(ServiceError, match=r"Nothing was imported.*cells\[All Fields") as failure:
        pubmed_harvest.run()
    assert text in str(failure.value)
    assert (pubmed_harvest.entries, pubmed_harvest.state) == ([], "")
    notice, *titles = pubmed_harvest.run(allow_query_changes=True)
    assert text in notice.message
    assert titles == list("54321")


def test_stop_word_gives_a_notice_and_routine_messages_give_none(pubmed_harvest):
    pubmed_harvest.service.warning_xml = (
        "<WarningList><PhraseIgnored>of</PhraseIgnored>"
        "<OutputMessage>Restrictions achieved. start and count adjusted to 0, 9999</OutputMessage>"
        "</WarningList>"
    )
    assert pubmed_harvest.run() == [Notice("PubMed", "stop words were ignored: of"), *"54321"]


def test_search_without_results_is_not_an_error(pubmed_harvest):
    assert pubmed_harvest.run(since="2020") == []


def test_saved_state_keeps_the_keys_that_existing_collections_hold(pubmed_harvest):
    pubmed_harvest.run(limit=1)
    assert json.loads(pubmed_harvest.state).keys() == {"known", "due", "done", "listed"}
