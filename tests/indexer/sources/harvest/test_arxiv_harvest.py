"""The arXiv harvester."""

import re

import pytest

from facetry.errors import ServiceError
from facetry.models.record import Record
from indexer.sources.harvest import arxiv
from tests.indexer.sources.harvest.replays import (
    ArxivApiReplay,
    ArxivPaper,
    HarvestRunner,
    make_atom_feed,
    make_oai_page,
)


@pytest.fixture
def arxiv_harvest(stub_server, monkeypatch):
    """A harvest of an arXiv search with seven results, more than one query returns. Tests edit `papers`."""
    monkeypatch.setattr(arxiv, "PAGE_SIZE", 2)
    monkeypatch.setattr(arxiv, "MAX_RESULTS_PER_QUERY", 4)
    runner = HarvestRunner(service="arxiv", query="cat:gr-qc", url=stub_server.url)
    runner.papers = {number: ArxivPaper(f"20{number:02}-01-01T12:30:45") for number in range(1, 8)}
    stub_server.respond = ArxivApiReplay(runner.papers)
    return runner


def test_arxiv_without_a_query_uses_oai(stub_server):
    paper = "<arXiv><id>0704.0001</id><created>2009-01-01</created><title>a</title></arXiv>"
    stub_server.queued_responses = [re.sub("<dc>.*</dc>", paper, make_oai_page("a"))]
    runner = HarvestRunner(service="arxiv", url=stub_server.url, set="physics")
    runner.run()
    assert stub_server.requests[0]["metadataPrefix"] == "arXivRaw"
    assert runner.entries == [Record(title="a", arxiv="0704.0001", date="2007-04", oai="oai:x:a")]


def test_arxiv_pages_past_the_query_limit_and_retries_empty_pages(arxiv_harvest, stub_server):
    stub_server.queued_responses = [None, make_atom_feed("", 7), make_atom_feed("", 0)]
    assert arxiv_harvest.run() == list("7654321")
    assert sum(seconds > 2.5 for seconds in arxiv_harvest.sleep_durations) >= len(stub_server.requests) - 1


def test_arxiv_second_run_returns_revised_and_delayed_papers(arxiv_harvest):
    arxiv_harvest.run()
    assert arxiv_harvest.run() == []
    arxiv_harvest.papers[2].updated = "2007-01-09T00:00:00"
    arxiv_harvest.papers[8] = ArxivPaper("2006-12-25T00:00:00")
    assert arxiv_harvest.run() == ["2", "8"]
    assert arxiv_harvest.run() == []


def test_arxiv_restarts_the_backfill_when_updates_exceed_the_query_limit(arxiv_harvest):
    arxiv_harvest.run()
    arxiv_harvest.papers |= {number: ArxivPaper(f"20{number}-01-01T12:30:45") for number in range(10, 16)}
    assert set(arxiv_harvest.run()) >= set(map(str, range(10, 16)))


def test_arxiv_resumes_after_an_incomplete_run_or_a_limit(arxiv_harvest, stub_server):
    assert arxiv_harvest.run(limit=1) == ["7"]
    stub_server.queued_responses = [None, None, *[make_atom_feed("", 7)] * 6]
    with pytest.raises(ServiceError, match=r"incomplete.*empty page"):
        arxiv_harvest.run()
    assert [entry.title for entry in arxiv_harvest.entries] == ["6", "5"]
    assert set(arxiv_harvest.run()) >= set("1234")


def test_arxiv_error_entry_raises_service_error(arxiv_harvest, stub_server):
    error = (
        "<entry><id>https://arxiv.org/api/errors#x</id><title>Error</title><summary>Bad.</summary></entry>"
    )
    stub_server.queued_responses = [(400, make_atom_feed(error, 1), {})]
    with pytest.raises(ServiceError, match="refused the request: Bad"):
        arxiv_harvest.run()


@pytest.mark.parametrize("minute", ["2003-06-01T17:59", "2003-12-31T23:59"])
def test_papers_of_one_minute_on_both_sides_of_the_query_limit_are_returned(arxiv_harvest, minute):
    arxiv_harvest.papers |= {4: ArxivPaper(f"{minute}:50"), 3: ArxivPaper(f"{minute}:10")}
    assert arxiv_harvest.run() == list("7654321")


def test_minute_with_more_papers_than_one_query_returns_is_reported(arxiv_harvest):
    arxiv_harvest.papers |= {number: ArxivPaper(f"2003-06-01T17:59:{number:02}") for number in range(1, 8)}
    with pytest.raises(ServiceError, match="narrow it"):
        arxiv_harvest.run()


def test_changes_that_keep_the_date_of_update_are_returned(arxiv_harvest):
    arxiv_harvest.run()
    publication_xml = "<doi>10.1000/later</doi><journal_ref>Phys. Rev. D 70, 1 (2004)</journal_ref>"
    arxiv_harvest.papers[1].extra_xml = publication_xml
    arxiv_harvest.papers[9] = ArxivPaper("2000-01-01T00:00:00")  # cross-listed long after its submission
    assert arxiv_harvest.run() == ["1", "9"]
    assert (arxiv_harvest.entries[0].doi, arxiv_harvest.entries[0].volume) == ("10.1000/later", "70")
    assert arxiv_harvest.run() == []


def test_rescan_continues_in_the_next_run(arxiv_harvest, monkeypatch):
    monkeypatch.setattr(arxiv, "MAX_RESCAN_PAGE_COUNT", 2)
    arxiv_harvest.run()
    for number in (1, 5):
        arxiv_harvest.papers[number].extra_xml = f"<doi>10.1000/{number}</doi>"
    assert [arxiv_harvest.run() for _ in range(3)] == [["5"], ["1"], []]


def test_throttling_with_status_406_is_retried(arxiv_harvest, stub_server):
    stub_server.queued_responses = [(406, "", {})]
    assert arxiv_harvest.run() == list("7654321")


def test_backfill_without_digests_resumes(arxiv_harvest):
    arxiv_harvest.state = '{"newest":"2007-01-01","seen":{"0801.0007v1":"2007-01-01"},"offset":2}'
    assert arxiv_harvest.run() == list("54321")


def test_completed_backfill_without_digests_is_rescanned_once(arxiv_harvest):
    arxiv_harvest.state = (
        '{"newest":"2007-01-01","seen":{"0801.0007v1":"2007-01-01"},'
        '"walked":true,"before":"200401011230","offset":3}'
    )
    assert [arxiv_harvest.run(), arxiv_harvest.run()] == [list("7654321"), []]
