"""Replays of the services, each a `respond` function for a `StubServer`, and a runner for harvests.

They follow the services' own source: arXiv/arxiv-search, arXiv/oaipmh and Zenodo's invenio-oaiserver. NCBI
publishes none, so PubMed's follows captured responses.
"""

import re
from dataclasses import dataclass, field
from itertools import islice

from facetry.models.record import Record
from indexer.sources.harvest import arxiv, fetch_harvest_pages, pubmed
from indexer.sources.harvest.request import HarvestRequest

UNAVAILABLE_RESPONSE = (503, "", {})


class HarvestRunner:
    """Runs one harvest repeatedly and keeps its state between runs, as the store does."""

    def __init__(self, **request_fields):
        self.request_fields = request_fields
        self.state = ""
        self.entries = []  # of the latest run
        self.sleep_durations = []

    def run(self, max_page_count=None, **field_changes):
        """Run the harvest once, and return the title of each record and each other entry unchanged."""
        request = HarvestRequest(**self.request_fields | field_changes)
        self.entries = []
        for page in islice(
            fetch_harvest_pages(request, self.state, self.sleep_durations.append), max_page_count
        ):
            self.entries += page.entries
            self.state = page.state
        return [entry.title if isinstance(entry, Record) else entry for entry in self.entries]


def make_oai_response(body):
    return (
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
        f"<responseDate>2024-05-17T10:00:00Z</responseDate>{body}</OAI-PMH>"
    )


def make_oai_page(titles, token=""):
    """Return a ListRecords response with one record per title, each with a character that XML forbids."""
    records = "".join(
        f"<record><header><identifier>oai:x:{title}</identifier></header>"
        f"<metadata><dc><title>{title}\x0b</title></dc></metadata></record>"
        for title in titles
    )
    token_element = f'<resumptionToken completeListSize="3">{token}</resumptionToken>'
    return make_oai_response(f"<ListRecords>{records}{token_element}</ListRecords>")


def make_oai_error(code):
    return 422, make_oai_response(f'<error code="{code}">Why.</error>'), {}


def make_atom_feed(entries, total_count):
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><totalResults>{total_count}</totalResults>{entries}</feed>'


@dataclass
class ArxivPaper:
    """A paper in arXiv's search index. Only a new version changes `updated`."""

    submitted: str  # 2024-05-17T10:00:30
    updated: str = ""
    extra_xml: str = ""


@dataclass
class ArxivApiReplay:
    """arXiv's search API. A range of submission times ends at second 0 of its last minute."""

    papers: dict[int, ArxivPaper]

    def __call__(self, parameters):
        start, end = int(parameters["start"]), int(parameters["start"]) + int(parameters["max_results"])
        if end > arxiv.MAX_RESULTS_PER_QUERY:
            return 400, "", {}
        bounds = re.search(r"submittedDate:\[(\d{12}) TO (\d{12})\]|$", parameters["search_query"]).groups()
        matches = [
            (number, paper.submitted, paper.updated or paper.submitted)
            for number, paper in self.papers.items()
            if not bounds[0] or f"{bounds[0]}00" <= re.sub(r"\D", "", paper.submitted) <= f"{bounds[1]}00"
        ]
        sort_index = 2 if parameters["sortBy"] == "lastUpdatedDate" else 1
        matches.sort(key=lambda match: match[sort_index], reverse=True)
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/0801.{number:04}v1</id><title>{number}</title>"
            f"<published>{submitted}Z</published><updated>{updated}Z</updated>"
            f"{self.papers[number].extra_xml}</entry>"
            for number, submitted, updated in matches[start:end]
        )
        return make_atom_feed(entries, len(matches))


@dataclass
class OaiReplay:
    """An OAI-PMH repository with two records on a page, in no order of date.

    It refuses a `from` outside its dates, as arXiv does. As at Zenodo, a token names a cursor that each
    request advances, and that expires: a test clears `offset_by_token`.
    """

    datestamp_by_title: dict[str, str]
    offset_by_token: dict[str, int] = field(default_factory=dict)

    def __call__(self, parameters):
        from_date = parameters.get("from", "")
        if from_date and not "2005-09-16" <= from_date <= "2024-05-17":
            return make_oai_error("badArgument")
        token = parameters.get("resumptionToken")
        if token is None:
            token = f"{from_date}|{len(self.offset_by_token)}"
            self.offset_by_token[token] = 0
        if token not in self.offset_by_token:
            return make_oai_error("badResumptionToken")
        matches = [item for item in self.datestamp_by_title.items() if item[1] >= token.partition("|")[0]]
        if not matches:
            return make_oai_error("noRecordsMatch")
        offset = self.offset_by_token[token]
        self.offset_by_token[token] += 2
        records = "".join(
            f"<record><header><identifier>oai:x:{title}</identifier><datestamp>{datestamp}</datestamp>"
            f"</header><metadata><dc><title>{title}</title></dc></metadata></record>"
            for title, datestamp in matches[offset : offset + 2]
        )
        next_token = token if offset + 2 < len(matches) else ""
        token_element = f'<resumptionToken completeListSize="{len(matches)}">{next_token}</resumptionToken>'
        return make_oai_response(f"<ListRecords>{records}{token_element}</ListRecords>")


@dataclass
class PubmedReplay:
    """ESearch and EFetch. ESearch drops a part of a query that it cannot match, and reports `warning_xml`."""

    papers: dict[int, dict[str, str]]  # PMID -> date type -> date
    unmatched_pmids: set[int] = field(default_factory=set)
    withheld_pmids: set[int] = field(default_factory=set)
    warning_xml: str = ""

    def __call__(self, parameters):
        is_fetch = parameters["path"].endswith("efetch.fcgi")
        return self._fetch(parameters) if is_fetch else self._search(parameters)

    def _fetch(self, parameters):
        articles = "".join(
            f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>{pmid}</ArticleTitle>"
            "</Article></MedlineCitation></PubmedArticle>"
            for pmid in map(int, parameters["id"].split(","))
            if pmid in self.papers.keys() - self.withheld_pmids
        )
        return f"<PubmedArticleSet>{articles}</PubmedArticleSet>"

    def _search(self, parameters):
        date_type = parameters.get("datetype", "edat")
        matches = [
            pmid
            for pmid, dates in self.papers.items()
            if parameters.get("mindate", "") <= dates[date_type] <= parameters.get("maxdate", "9")
            and pmid not in self.unmatched_pmids
        ]
        ids = "".join(f"<Id>{pmid}</Id>" for pmid in matches[: pubmed.MAX_IDS_PER_SEARCH])
        routine_xml = (
            "" if matches else "<WarningList><OutputMessage>No items found.</OutputMessage></WarningList>"
        )
        return (
            f"<eSearchResult><Count>{len(matches)}</Count><IdList>{ids}</IdList>"
            "<QueryTranslation>cells[All Fields]</QueryTranslation>"
            f"{self.warning_xml}{routine_xml}</eSearchResult>"
        )
