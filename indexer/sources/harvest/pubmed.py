"""The harvester for PubMed, through ESearch and EFetch.

Each run lists the query's PMIDs, which is cheap, and compares them with those of the previous run. That finds
what a search by entry date would miss: old papers that match only since they were indexed, and deleted
papers, which the E-utilities do not announce.
"""

import base64
import datetime
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from facetry.errors import ServiceError
from facetry.models.record import Deletion, Notice, Record, SourceEntry
from facetry.text.markup import convert_html_to_text
from facetry.text.normalization import normalize_line
from indexer.sources.formats.xml.pubmed_xml import convert_pubmed_article
from indexer.sources.formats.xml.reader import Element, find_joined_text, find_texts
from indexer.sources.harvest.client import HarvestClient, TransientServiceError
from indexer.sources.harvest.request import HarvestPage, HarvestRequest, decode_state, encode_state
from indexer.sources.metadata.identifiers import normalize_pmid

EUTILS_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
MAX_IDS_PER_SEARCH = 9_999
PAGE_SIZE = 200
_EARLIEST_DATE = datetime.date(1781, 1, 1)
_ONE_DAY = datetime.timedelta(days=1)  # date ranges are widened by it, as PubMed has another time zone
# The body is searched as bytes, because an error may quote a proxy's HTML page and not be well-formed.
_ERROR_PATTERN = re.compile(rb"<ERROR>\s*((?:(?!</ERROR>).){1,300})", re.S)
_PERMANENT_ERROR_PATTERN = re.compile(r"invalid|empty (?:term|id)|id list is empty|api key", re.I)
# The elements in which ESearch reports that it ran another query than it was given.
_QUERY_CHANGE_BY_PATH = {
    "ErrorList/PhraseNotFound": "the term {} was not found",
    "ErrorList/FieldNotFound": "the field {} does not exist",
    "WarningList/QuotedPhraseNotFound": "the phrase {} was not found",
}
_ROUTINE_MESSAGE_PATTERN = re.compile(r"no items found|restrictions achieved", re.I)


class _PubmedState(Struct, frozen=True, omit_defaults=True):
    """The progress of a PubMed harvest. `_pack_pmids` encodes the two long lists."""

    packed_known_pmids: str = field(default="", name="known")  # all that searches have listed
    packed_queue: str = field(default="", name="due")  # the PMIDs to fetch
    queue_offset: int = field(default=0, name="done")  # how many of those have been requested
    missing_pmids: tuple[int, ...] = field(default=(), name="missed")  # requested, but not returned
    search_date: datetime.date | None = field(default=None, name="listed")


class _FetchPlan(NamedTuple):
    """What one run must fetch."""

    state: _PubmedState  # before the first page
    queue: list[int]
    unmatched_pmids: set[int]  # no longer match the query; those that EFetch does not return were deleted
    unlisted_count: int  # of matches that no search could list


def fetch_pages(
    request: HarvestRequest, saved_state: str, sleep: Callable[[float], object]
) -> Iterator[HarvestPage]:
    """Yield the pages of records that are new, revised or deleted since `saved_state`."""
    eutils = _EutilsClient(request, sleep)
    plan = _plan_fetch(eutils, request, decode_state(saved_state, _PubmedState))
    state, queue = plan.state, plan.queue[: request.limit]
    # An empty queue gives one empty page, which saves the state.
    for offset in range(0, len(queue) or 1, PAGE_SIZE):
        batch = queue[offset : offset + PAGE_SIZE]
        entry_by_pmid = eutils.fetch_records(batch) if batch else {}
        absent_pmids = [pmid for pmid in batch if pmid not in entry_by_pmid]
        deletions = [
            Deletion(Record(pmid=str(pmid))) for pmid in absent_pmids if pmid in plan.unmatched_pmids
        ]
        missing_pmids = [pmid for pmid in absent_pmids if pmid not in plan.unmatched_pmids]
        state = replace(
            state, queue_offset=offset + len(batch), missing_pmids=(*state.missing_pmids, *missing_pmids)
        )
        notices = () if offset else eutils.notices
        yield HarvestPage((*notices, *entry_by_pmid.values(), *deletions), encode_state(state), len(queue))
    if state.missing_pmids:
        examples = ", ".join(map(str, state.missing_pmids[:5]))
        raise eutils.http_client.build_incomplete_error(
            f"listed {len(state.missing_pmids):,} records that it did not send (PMID {examples})"
        )
    if plan.unlisted_count:
        raise eutils.http_client.build_refusal_error(
            f"it lists {MAX_IDS_PER_SEARCH:,} records a day, and {plan.unlisted_count:,} more match. "
            "Narrow the query."
        )


def _plan_fetch(eutils: _EutilsClient, request: HarvestRequest, state: _PubmedState) -> _FetchPlan:
    """List the PMIDs that match `request`, and return what to fetch, given the previous run's `state`."""
    today = datetime.datetime.now(datetime.UTC).date()
    known = set(_unpack_pmids(state.packed_known_pmids))
    pending = {*_unpack_pmids(state.packed_queue)[state.queue_offset :], *state.missing_pmids}
    fetched = known - pending
    matching: set[int] = set()
    is_listing_complete, new_count = True, 0
    for pmids in eutils.search_pmids("edat", request.start_date, today + _ONE_DAY):
        new_count += len(pmids - fetched - matching)
        matching |= pmids
        if request.limit and new_count >= request.limit:
            is_listing_complete = False
            break
    unlisted_count, eutils.unlisted_count = eutils.unlisted_count, 0
    if state.search_date and fetched:
        revised = set().union(*eutils.search_pmids("mdat", state.search_date - _ONE_DAY, today + _ONE_DAY))
        # NLM revises most of its records within a few days each year, which is too many to list.
        pending |= known if eutils.unlisted_count else known & revised
    unmatched = (known | pending) - matching if is_listing_complete and not unlisted_count else set()
    pending |= (matching - known) | unmatched
    # New papers come first, so that revisions do not use up the limit of every run.
    queue = sorted(pending, key=lambda pmid: (pmid in fetched, -pmid))
    new_state = _PubmedState(
        _pack_pmids(sorted((known | matching) - unmatched)), _pack_pmids(queue), search_date=today
    )
    return _FetchPlan(new_state, queue, unmatched, unlisted_count)


class _EutilsClient:
    """The ESearch and EFetch calls for one harvest request, within NCBI's rate limit."""

    def __init__(self, request: HarvestRequest, sleep: Callable[[float], object]) -> None:
        requests_per_second = 10 if request.api_key else 3
        self.http_client = HarvestClient(
            "PubMed", request, 1 / requests_per_second, sleep, _find_transient_error
        )
        self.notices: list[Notice] = []  # about the query
        self.unlisted_count = 0  # of matches that `search_pmids` missed because one day had too many
        self._request = request
        self._is_query_checked = False

    def search_pmids(
        self, date_type: str, start_date: datetime.date | None, end_date: datetime.date
    ) -> Iterator[set[int]]:
        """Yield, in batches and newest first, the matching PMIDs whose date of `date_type` is in the range.

        The range is halved until each part fits in one search.
        """
        parameters: dict[str, object] = {"term": self._request.query, "retmax": MAX_IDS_PER_SEARCH}
        if start_date:
            parameters |= {
                "datetype": date_type,
                "mindate": _format_date(start_date),
                "maxdate": _format_date(end_date),
            }
        response = self._call_utility("esearch", parameters, "eSearchResult", _validate_search_response)
        if error := find_joined_text(response, "ERROR"):
            raise self.http_client.build_refusal_error(error)
        if not self._is_query_checked:
            self._check_query(response)
        remaining_count = int(find_texts(response, "Count")[0])
        pmids = _parse_pmids(find_texts(response, "IdList/Id"))
        start_date = start_date or _EARLIEST_DATE
        batches: Iterable[set[int]] = [set(pmids)]
        if remaining_count > len(pmids) and start_date < end_date:
            middle_date = start_date + (end_date - start_date) // 2
            batches = chain(
                self.search_pmids(date_type, middle_date + _ONE_DAY, end_date),
                self.search_pmids(date_type, start_date, middle_date),
            )
        for batch in batches:
            remaining_count -= len(batch)
            yield batch
        self.unlisted_count = max(self.unlisted_count, remaining_count)

    def fetch_records(self, pmids: list[int]) -> dict[int, SourceEntry]:
        """Return the entries, by PMID, for those of `pmids` that PubMed returns."""
        parameters: dict[str, object] = {"id": ",".join(map(str, pmids)), "retmode": "xml"}
        return {
            pmid: convert_pubmed_article(article, f"PubMed, PMID {pmid}")
            for article in self._call_utility("efetch", parameters, "PubmedArticleSet")
            for pmid in _parse_pmids(find_texts(article, "MedlineCitation/PMID", "BookDocument/PMID"))
        }

    def _check_query(self, response: Element) -> None:
        """Raise `ServiceError` if ESearch's `response` is for a changed query, unless the request allows it.

        Allowed changes and ignored stop words become notices.
        """
        self._is_query_checked = True
        changes = [
            template.format(text)
            for path, template in _QUERY_CHANGE_BY_PATH.items()
            for text in find_texts(response, path)
        ]
        messages = find_texts(response, "WarningList/OutputMessage")
        changes += [
            message.rstrip(". ") for message in messages if not _ROUTINE_MESSAGE_PATTERN.match(message)
        ]
        description = normalize_line("; ".join(changes))
        if changes and not self._request.allow_query_changes:
            translation = normalize_line(find_joined_text(response, "QueryTranslation"))[:500]
            raise ServiceError(
                f"Nothing was imported, because PubMed changed the query: {description}. It would search "
                f"for: {translation or 'nothing'}. Correct the query, or give --allow-query-changes."
            )
        if changes:
            self.notices.append(Notice("PubMed", f"the query was changed: {description}"))
        if stop_words := find_texts(response, "WarningList/PhraseIgnored"):
            self.notices.append(Notice("PubMed", f"stop words were ignored: {', '.join(stop_words)}"))

    def _call_utility(
        self,
        utility: str,
        parameters: dict[str, object],
        root_name: str,
        validate: Callable[[Element], None] | None = None,
    ) -> Element:
        """Call the E-utility `utility` and return the root element of its response."""
        request = self._request
        url = f"{(request.url or EUTILS_URL).rstrip('/')}/{utility}.fcgi"
        common_parameters = {
            "db": "pubmed",
            "tool": "facetry",
            "email": request.email,
            "api_key": request.api_key,
        }
        return self.http_client.fetch_xml(url, common_parameters | parameters, root_name, validate)


def _find_transient_error(body: bytes) -> str:
    """Return the <ERROR> in `body`, or "" if it has none or the error is in the request.

    The E-utilities report a backend's timeout with HTTP 200 or 400, so only the message identifies it.
    """
    match = _ERROR_PATTERN.search(body)
    message = convert_html_to_text(match[1].decode(errors="replace")).strip() if match else ""
    return "" if _PERMANENT_ERROR_PATTERN.match(message) else message


def _validate_search_response(response: Element) -> None:
    """Raise `TransientServiceError` if `response` has neither an error nor a complete list of ids."""
    if find_joined_text(response, "ERROR"):
        return
    count_text = find_joined_text(response, "Count")
    if not count_text.isdecimal():
        raise TransientServiceError("sent no count of results")
    if len(find_texts(response, "IdList/Id")) < min(int(count_text), MAX_IDS_PER_SEARCH):
        raise TransientServiceError("sent a truncated list of ids")


def _format_date(date: datetime.date) -> str:
    """Return `date` as YYYY/MM/DD."""
    return date.isoformat().replace("-", "/")


def _parse_pmids(texts: list[str]) -> list[int]:
    """Return the valid PMIDs among `texts`."""
    return [int(pmid) for pmid in map(normalize_pmid, texts) if pmid]


def _pack_pmids(pmids: Iterable[int]) -> str:
    """Return `pmids` delta-encoded and compressed, as Base64. A small delta takes only a byte or two."""
    deltas = ",".join(str(pmid - previous) for previous, pmid in pairwise([0, *pmids]))
    return base64.b64encode(zlib.compress(deltas.encode())).decode()


def _unpack_pmids(packed_pmids: str) -> list[int]:
    """Return the PMIDs that `_pack_pmids` encoded, in the same order."""
    deltas = zlib.decompress(base64.b64decode(packed_pmids)) if packed_pmids else b""
    return list(accumulate(int(delta) for delta in deltas.split(b",") if delta))
