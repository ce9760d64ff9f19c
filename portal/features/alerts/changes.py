"""The searches for a saved search's new papers, and for the retracted papers of a list."""

from collections.abc import Sequence
from urllib.parse import parse_qsl

from portal.search.collection import Collection
from portal.search.state import Search
from portal.workspace.arrivals import ArrivalRange
from portal.workspace.saved_searches import SavedSearch
from solr_config.query import TermQuery, TermsQuery, match_all_of


def parse_saved_search(saved_search: SavedSearch) -> Search:
    """Return the search that `saved_search` stores."""
    return Search.from_parameters(parse_qsl(saved_search.query_string, keep_blank_values=True))


def build_arrival_search(search: Search, arrivals: ArrivalRange) -> Search:
    """Return the search for the papers of `search` that are among `arrivals`."""
    return search.with_required("arrival", arrivals.format()).replace(view="papers")


def find_retracted_ids(collection: Collection, paper_ids: Sequence[str]) -> set[str]:
    """Return those of `paper_ids` that are retracted or withdrawn."""
    if not paper_ids:
        return set()
    query = match_all_of([TermQuery("retracted", "true"), TermsQuery("paperId", tuple(paper_ids))])
    return set(collection.generation.search_paper_ids(query, limit=len(paper_ids)))
