"""The harvester for arXiv: a search through its API, or whole archives through OAI-PMH.

A search is backfilled once, from the newest submission to the oldest. Later runs read it by date of update,
back to the previous run, and then rescan a part of it: a journal reference, a DOI or a cross-listing changes
an entry but not its date of update. The API has a filter only on the date of submission.
"""

import datetime
import sys
from collections.abc import Callable, Iterator

from lxml import etree
from msgspec import Struct, field
from msgspec.structs import replace

from indexer.sources.formats.xml.arxiv_atom import convert_atom_entry, get_error_message
from indexer.sources.formats.xml.reader import Element, find_all, find_joined_text, find_texts
from indexer.sources.harvest import oai
from indexer.sources.harvest.client import HarvestClient, TransientServiceError
from indexer.sources.harvest.digests import DigestSet
from indexer.sources.harvest.request import HarvestPage, HarvestRequest, decode_state, encode_state
from indexer.sources.metadata.dates import normalize_date

API_URL = "https://export.arxiv.org/api/query"
OAI_URL = "https://oaipmh.arxiv.org/oai"
REQUEST_INTERVAL_SECONDS = 3.0
PAGE_SIZE = 500
MAX_RESULTS_PER_QUERY = 10_000  # arXiv allows 30,000, and recommends far fewer
MAX_RESCAN_PAGE_COUNT = 20  # in one run; the next run continues the rescan
# A paper is dated by its submission, and moderation may delay it for weeks, so consecutive runs overlap.
_OVERLAP = datetime.timedelta(days=30)


class _ArxivState(Struct, frozen=True, omit_defaults=True):
    """The progress of the harvest of one arXiv search."""

    # The date of the latest update, as of the last complete check for updates.
    latest_update: str = field(default="", name="newest")
    entry_digests: bytes = b""  # a packed DigestSet of the imported entries
    # By versioned id, for recent papers in a state that was saved without digests. A complete pass drops it.
    update_date_by_id: dict[str, str] = field(default_factory=dict, name="seen")
    is_backfilled: bool = field(default=False, name="walked")
    # The position of the backfill or rescan: its query's upper bound (YYYYMMDDhhmm), and an offset in it.
    submitted_before: str = field(default="", name="before")
    offset: int = 0

    @property
    def overlap_start(self) -> str:
        """The earliest date of update that a check for updates covers."""
        return str(datetime.date.fromisoformat(self.latest_update) - _OVERLAP)


def fetch_pages(
    request: HarvestRequest, saved_state: str, sleep: Callable[[float], object]
) -> Iterator[HarvestPage]:
    """Yield the pages of papers that are new or updated since `saved_state`."""
    if not request.query.strip():
        # Only arXivRaw lists a paper's versions, which show that it was withdrawn.
        oai_request = replace(request, url=request.url or OAI_URL, prefix=request.prefix or "arXivRaw")
        yield from oai.fetch_pages(oai_request, saved_state, sleep, REQUEST_INTERVAL_SECONDS)
        return
    client = HarvestClient("arXiv", request, REQUEST_INTERVAL_SECONDS, sleep)
    harvester = _SearchHarvester(request, client, decode_state(saved_state, _ArxivState))
    if harvester.state.latest_update:
        yield from harvester.fetch_updates()
    yield from harvester.fetch_by_submission_date()


class _SearchHarvester:
    """One run of the harvest of an arXiv search. `state` advances with each page."""

    def __init__(self, request: HarvestRequest, client: HarvestClient, state: _ArxivState) -> None:
        # A backfill that completed without digests left its position at the end of the results.
        is_position_stale = state.is_backfilled and not state.entry_digests
        self.state = replace(state, submitted_before="", offset=0) if is_position_stale else state
        self._entry_digests = DigestSet(state.entry_digests)
        self._request = request
        self._client = client
        self._remaining_count = request.limit or sys.maxsize

    def fetch_updates(self) -> Iterator[HarvestPage]:
        """Yield the papers submitted or revised since the previous run, the latest update first."""
        offset, latest_update = 0, self.state.latest_update
        while self._remaining_count:
            entries, total_count = self._fetch_entries("lastUpdatedDate", "", offset, PAGE_SIZE)
            offset += len(entries)
            latest_update = max([latest_update, *map(_get_update_date, entries)])
            recent_entries = [
                entry for entry in entries if _get_update_date(entry) >= self.state.overlap_start
            ]
            new_entries = self._exclude_imported(recent_entries, self.state.update_date_by_id)
            page_entries = new_entries[: self._remaining_count]
            is_last_page = (
                len(recent_entries) < len(entries)
                or offset >= total_count
                or offset + PAGE_SIZE > MAX_RESULTS_PER_QUERY
            )
            is_complete = is_last_page and len(page_entries) == len(new_entries)
            if (
                is_complete
                and offset < total_count
                and _get_update_date(entries[-1]) >= self.state.latest_update
            ):
                # More has changed than one query returns, so the backfill restarts.
                self.state = _ArxivState()
            elif is_complete:
                self.state = replace(self.state, latest_update=latest_update)
            yield self._emit_page(page_entries, total_count=None)
            if is_complete:
                return

    def fetch_by_submission_date(self) -> Iterator[HarvestPage]:
        """Yield the new and changed papers from the saved position back to the oldest submission.

        The first pass is the backfill. Each later one is a rescan, of MAX_RESCAN_PAGE_COUNT pages in a run.
        """
        is_rescan, expected_count = self.state.is_backfilled, None
        for _ in range(MAX_RESCAN_PAGE_COUNT if is_rescan else sys.maxsize):
            if not self._remaining_count:
                return
            previous = self.state
            page_size = PAGE_SIZE if previous.latest_update else min(PAGE_SIZE, self._remaining_count)
            entries, total_count = self._fetch_entries(
                "submittedDate", previous.submitted_before, previous.offset, page_size
            )
            if expected_count is None and not is_rescan:
                expected_count = self._request.apply_limit(max(total_count - previous.offset, 0))
            new_entries = self._exclude_imported(entries, {} if is_rescan else previous.update_date_by_id)
            if len(new_entries) > self._remaining_count:
                entries = entries[: entries.index(new_entries[self._remaining_count])]
                new_entries = new_entries[: self._remaining_count]
            offset = previous.offset + len(entries)
            latest_update = previous.latest_update or max(map(_get_update_date, entries), default="")
            if offset >= total_count:
                self.state = _ArxivState(latest_update, is_backfilled=bool(latest_update))
                yield self._emit_page(new_entries, expected_count)
                return
            self.state = replace(previous, latest_update=latest_update, offset=offset)
            if offset + PAGE_SIZE > MAX_RESULTS_PER_QUERY:
                self._start_next_query(entries[-1])
            yield self._emit_page(new_entries, expected_count)

    def _start_next_query(self, last_entry: Element) -> None:
        """Continue at offset 0 of a query that ends just after the submission time of `last_entry`."""
        try:
            submitted = datetime.datetime.fromisoformat(find_joined_text(last_entry, "published").strip())
        except ValueError:
            raise self._client.build_incomplete_error("sent an entry without a time of submission") from None
        # arXiv ends a range at second 0 of its last minute, so only the next minute covers `submitted`.
        end_minute = f"{submitted + datetime.timedelta(minutes=1):%Y%m%d%H%M}"
        if end_minute == self.state.submitted_before:
            raise self._client.build_incomplete_error("has more results than one query can reach; narrow it")
        self.state = replace(self.state, submitted_before=end_minute, offset=0)

    def _exclude_imported(self, entries: list[Element], update_date_by_id: dict[str, str]) -> list[Element]:
        """Return `entries` without those that were imported unchanged, or that `update_date_by_id` lists."""
        return [
            entry
            for entry in entries
            if _serialize_entry(entry) not in self._entry_digests
            and update_date_by_id.get(_get_versioned_id(entry)) != _get_update_date(entry)
        ]

    def _emit_page(self, entries: list[Element], total_count: int | None) -> HarvestPage:
        """Return `entries` and the current state as a page, and count them as imported."""
        self._remaining_count -= len(entries)
        for entry in entries:
            self._entry_digests.add(_serialize_entry(entry))
        self.state = replace(self.state, entry_digests=self._entry_digests.pack())
        records = tuple(convert_atom_entry(entry, f"arXiv, {_get_versioned_id(entry)}") for entry in entries)
        return HarvestPage(records, encode_state(self.state), total_count)

    def _fetch_entries(
        self, sort_by: str, submitted_before: str, offset: int, page_size: int
    ) -> tuple[list[Element], int]:
        """Return one page of the search's Atom entries, in descending order, and the number of results."""
        query = self._request.query
        if self._request.start_date or submitted_before:
            start_date = self._request.start_date or datetime.date(1991, 1, 1)
            end_minute = submitted_before or "209912312359"
            query = f"({query}) AND submittedDate:[{start_date:%Y%m%d}0000 TO {end_minute}]"

        def validate_feed(feed: Element) -> None:
            """Reject a spurious empty page, which may also claim that there are no results at all."""
            total_count = _get_total_count(feed)
            expects_entries = offset < total_count or (not total_count and self.state.latest_update)
            if expects_entries and not find_all(feed, "entry"):
                raise TransientServiceError("sent an empty page in the middle of the results")

        parameters = {
            "search_query": query,
            "start": offset,
            "max_results": page_size,
            "sortBy": sort_by,
            "sortOrder": "descending",
        }
        feed = self._client.fetch_xml(self._request.url or API_URL, parameters, "feed", validate_feed)
        entries = find_all(feed, "entry")
        if entries and (message := get_error_message(entries[0])):
            raise self._client.build_refusal_error(message)
        return entries, _get_total_count(feed)


def _serialize_entry(entry: Element) -> bytes:
    """Return the XML of `entry`, which does not depend on its position in a feed."""
    return etree.tostring(entry, with_tail=False)


def _get_total_count(feed: Element) -> int:
    """Return the number of results that `feed` reports, or 0 if it reports none."""
    text = find_joined_text(feed, "totalResults").strip()
    return int(text) if text.isdecimal() else 0


def _get_versioned_id(entry: Element) -> str:
    """Return the arXiv id of `entry`, such as "0801.0001v2"."""
    return find_joined_text(entry, "id").strip().partition("/abs/")[2]


def _get_update_date(entry: Element) -> str:
    """Return the date (YYYY-MM-DD) on which `entry` was last updated, or 1991-01-01 if it has none."""
    date = normalize_date("".join(find_texts(entry, "updated", "published")[:1]))
    return f"{date or 1991}-01-01"[:10]
