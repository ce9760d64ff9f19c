"""The harvester for any OAI-PMH 2.0 repository, through ListRecords."""

import datetime
import sys
from collections.abc import Callable, Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from facetry.progress import print_message
from indexer.sources.formats.xml.oai_pmh import convert_oai_record, format_oai_error
from indexer.sources.formats.xml.reader import Element, find_all, find_joined_text, find_texts, get_text
from indexer.sources.harvest.client import HarvestClient, TransientServiceError
from indexer.sources.harvest.digests import DigestSet
from indexer.sources.harvest.request import HarvestPage, HarvestRequest, decode_state, encode_state
from indexer.sources.metadata.dates import normalize_date

_REQUEST_INTERVAL_SECONDS = 1.0
_MAX_RESTART_COUNT = 2  # without a new record in between
# Repositories publish a record some hours after its datestamp, so consecutive harvests overlap.
_OVERLAP = datetime.timedelta(days=1)


class _OaiState(Struct, frozen=True, omit_defaults=True):
    """The progress of an OAI-PMH harvest."""

    from_date: str = field(default="", name="since")  # set when a harvest completes
    # The day on which the unfinished harvest began, by the repository's clock.
    start_date: str = field(default="", name="started")
    resumption_token: str = field(default="", name="token")
    # The records already imported from the token's page, if a limit ended the run inside it.
    imported_ids: tuple[str, ...] = field(default=(), name="taken")
    # A packed DigestSet of the headers that the unfinished harvest has imported. Only a run with a limit
    # adds to it: any other run completes a restarted list.
    header_digests: bytes = b""
    is_from_refused: bool = False  # if so, the whole list is requested and filtered by datestamp
    listed_count: int = 0  # of records on the pages before the token
    # Zenodo's token is a cursor that each request advances, so a retry after a lost response skips a page.
    # A list that then ends short of its reported size is read a second time.
    has_lost_response: bool = False
    is_second_pass: bool = False


def fetch_pages(
    request: HarvestRequest,
    saved_state: str,
    sleep: Callable[[float], object],
    interval_seconds: float = _REQUEST_INTERVAL_SECONDS,
) -> Iterator[HarvestPage]:
    """Yield the pages of records that changed since `saved_state`."""
    client = HarvestClient(request.display_url, request, interval_seconds, sleep)
    return _ListHarvester(request, client, decode_state(saved_state, _OaiState)).fetch_pages()


class _ListHarvester:
    """One run of ListRecords. If its position is lost, it restarts the list and skips imported records."""

    def __init__(self, request: HarvestRequest, client: HarvestClient, state: _OaiState) -> None:
        self._request = request
        self._client = client
        self._state = state
        self._from_date = max(state.from_date, str(request.start_date or ""))
        self._header_digests = DigestSet(state.header_digests)
        self._remaining_count = request.limit or sys.maxsize
        self._restart_count = 0
        self._list_size = 0
        self._page_hashes: set[int] = set()

    def fetch_pages(self) -> Iterator[HarvestPage]:
        """Yield the pages from the saved position to the end of the list, or to the request's limit."""
        is_complete = False
        while self._remaining_count and not is_complete:
            response = self._fetch_response()
            self._check_for_loop(response)
            self._list_size = _get_list_size(response) or self._list_size
            self._state = replace(
                self._state,
                start_date=self._state.start_date or _get_response_date(response),
                has_lost_response=self._state.has_lost_response or self._client.has_lost_response,
            )
            new_records = list(filter(self._is_new, find_all(response, "ListRecords/record")))
            records = new_records[: self._remaining_count]
            self._mark_imported(records)
            if len(records) < len(new_records):
                imported_ids = (*self._state.imported_ids, *map(_get_record_id, records))
                self._state = replace(self._state, imported_ids=imported_ids)
            else:
                is_complete = self._update_position(response)
            entries = tuple(convert_oai_record(record, self._request.display_url) for record in records)
            total_count = self._request.apply_limit(self._list_size) or None
            yield HarvestPage(entries, encode_state(self._state), total_count)

    def _update_position(self, response: Element) -> bool:
        """Move the state past the page `response`. Return True if that completes the harvest."""
        state, token = self._state, _get_token(response)
        listed_count = state.listed_count + len(find_all(response, "ListRecords/record"))
        if token:
            self._state = replace(state, resumption_token=token, imported_ids=(), listed_count=listed_count)
            return False
        if state.has_lost_response and listed_count < self._list_size and not state.is_second_pass:
            self._state = replace(state, is_second_pass=True)
            self._restart_list("A page of the list may be missing")
            return False
        self._state = _build_completed_state(state)
        return True

    def _restart_list(self, reason: str) -> None:
        """Move the state to the first page, and tell the user the `reason`."""
        print_message(f"{reason}, so the list is read again from its start.")
        self._state = replace(self._state, resumption_token="", imported_ids=(), listed_count=0)
        self._page_hashes.clear()

    def _check_for_loop(self, response: Element) -> None:
        """Raise `ServiceError` if `response` repeats a page. A repeated token is normal in some lists."""
        page_hash = hash(
            (_get_token(response), *find_texts(response, "ListRecords/record/header/identifier"))
        )
        if page_hash in self._page_hashes:
            raise self._client.build_incomplete_error("keeps sending the same page")
        self._page_hashes.add(page_hash)

    def _fetch_response(self) -> Element:
        """Return the page at the state's position, or the first page if that position is no longer valid."""
        while True:
            response = self._client.fetch_xml(
                self._request.url, self._build_parameters(), "OAI-PMH", _validate_response
            )
            error_by_code = {error.get("code"): error for error in find_all(response, "error")}
            if self._is_position_lost(response) and self._restart_count < _MAX_RESTART_COUNT:
                self._restart_list("The resumption token is no longer valid")
                self._restart_count += 1
            elif "badArgument" in error_by_code and self._can_omit_from_date(response):
                self._state = replace(self._state, is_from_refused=True)
            elif error_by_code.keys() - {"noRecordsMatch"}:
                errors = ", ".join(map(format_oai_error, error_by_code.values()))
                raise self._client.build_refusal_error(errors)
            else:
                return response

    def _build_parameters(self) -> dict[str, object]:
        """Return the parameters of the ListRecords request for the next page."""
        if self._state.resumption_token:
            return {"verb": "ListRecords", "resumptionToken": self._state.resumption_token}
        return {
            "verb": "ListRecords",
            "metadataPrefix": self._request.prefix or "oai_dc",
            "set": self._request.set,
            # Every repository accepts a date; only some accept a time.
            "from": "" if self._state.is_from_refused else self._from_date,
        }

    def _is_position_lost(self, response: Element) -> bool:
        """Return True if the state's token has expired, or gave another page than it did before."""
        if not self._state.resumption_token:
            return False
        if errors := find_all(response, "error"):
            return any(error.get("code") == "badResumptionToken" for error in errors)
        record_ids = map(_get_record_id, find_all(response, "ListRecords/record"))
        return bool(self._state.imported_ids) and set(self._state.imported_ids).isdisjoint(record_ids)

    def _can_omit_from_date(self, response: Element) -> bool:
        """Return True if `response` may refuse `from`, as arXiv's does before its earliest datestamp."""
        is_from_sent = bool(self._build_parameters().get("from"))
        return is_from_sent and self._from_date <= _get_response_date(response)

    def _is_new(self, record: Element) -> bool:
        """Return True if `record` is in the harvest's date range, and this harvest has not imported it."""
        datestamp = find_joined_text(record, "header/datestamp").strip()
        if self._state.is_from_refused and "" < datestamp < self._from_date:
            return False
        return (
            _get_record_id(record) not in self._state.imported_ids
            and _serialize_header(record) not in self._header_digests
        )

    def _mark_imported(self, records: list[Element]) -> None:
        """Count `records` against the limit, and add their headers to those that a restart skips."""
        for record in records:
            self._header_digests.add(_serialize_header(record))
        if records:
            self._remaining_count -= len(records)
            self._restart_count = 0
        if self._request.limit:
            self._state = replace(self._state, header_digests=self._header_digests.pack())


def _get_token(response: Element) -> str:
    """Return the resumption token of `response`, or "" on the last page."""
    return find_joined_text(response, "ListRecords/resumptionToken").strip()


def _get_response_date(response: Element) -> str:
    return normalize_date(find_joined_text(response, "responseDate"))


def _serialize_header(record: Element) -> bytes:
    """Return what identifies one version of `record`. Without an identifier, that is all of its text."""
    if not _get_record_id(record):
        return get_text(record).encode()
    statuses = [header.get("status", "") for header in find_all(record, "header")]
    return " ".join(find_texts(record, "header/identifier", "header/datestamp") + statuses).encode()


def _get_record_id(record: Element) -> str:
    return find_joined_text(record, "header/identifier")


def _validate_response(response: Element) -> None:
    """Raise `TransientServiceError` if `response` has neither a list of records nor an error."""
    if not find_all(response, "ListRecords") and not find_all(response, "error"):
        raise TransientServiceError("sent no list of records")


def _build_completed_state(state: _OaiState) -> _OaiState:
    """Return the state after a complete harvest: the next one starts shortly before this one began."""
    if len(state.start_date) < len("YYYY-MM-DD"):
        return _OaiState(state.from_date)
    return _OaiState(str(datetime.date.fromisoformat(state.start_date) - _OVERLAP))


def _get_list_size(response: Element) -> int:
    """Return the size of the complete list that `response` reports, or 0 if it reports none."""
    sizes = [token.get("completeListSize", "") for token in find_all(response, "ListRecords/resumptionToken")]
    return next((int(size) for size in sizes if size.isdecimal()), 0)
