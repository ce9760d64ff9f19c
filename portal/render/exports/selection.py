"""Selects the papers of an export."""

from collections.abc import Iterator, Sequence
from itertools import batched
from threading import Lock

from cachetools import LRUCache, cached

from facetry.errors import InputError
from indexer.catalog.partial_papers import PaperDetail, iter_partial_papers
from indexer.catalog.reader import Catalog, Paper
from portal.render.exports.reference import Reference, build_references
from portal.search.conditions import ALWAYS
from portal.search.executor import iter_paper_ids
from portal.search.plan import SearchPlan

MAX_SELECTED_PAPERS = 10_000
BATCH_SIZE = 200


def select_references(
    plan: SearchPlan, selected_ids: Sequence[str] = (), detail: PaperDetail = "all"
) -> tuple[int, Iterator[Reference]]:
    """Return (count, stream) of the papers in `selected_ids`, or else of `plan`, decoded up to `detail`.

    All validation and all Solr requests happen before this returns, and the stream has its own connection to
    the catalog, which stays readable when a reindex deletes its file. So no export is truncated.
    """
    if len(selected_ids) > MAX_SELECTED_PAPERS:
        raise InputError(
            f"`id` is given {len(selected_ids):,} times, and the limit is {MAX_SELECTED_PAPERS:,}. "
            "Export the whole search instead."
        )
    collection = plan.collection
    catalog = Catalog(collection.catalog.path)
    try:
        catalog.revision  # noqa: B018 - SQLite opens its files at the first read
        resolved_ids = (collection.get_paper(identifier).id for identifier in dict.fromkeys(selected_ids))
        paper_ids = list(dict.fromkeys(resolved_ids)) or _list_result_ids(plan)
    except BaseException:
        catalog.close()
        raise
    return len(paper_ids), build_references(_stream_papers(catalog, paper_ids, detail), collection)


def _list_result_ids(plan: SearchPlan) -> list[str]:
    """Return the distinct ids of the papers of `plan`, best first."""
    is_unrestricted = plan.condition == ALWAYS and not plan.search.q
    ranked_ids = _list_collection_ids(plan) if is_unrestricted else _fetch_ranked_ids(plan)
    if plan.search.view == "papers":
        return ranked_ids
    sentence_counts = plan.collection.generation.count_rows_by_paper("sentence", plan.sentence_query)
    return list(dict.fromkeys([*filter(sentence_counts.__contains__, ranked_ids), *sentence_counts]))


def _fetch_ranked_ids(plan: SearchPlan) -> list[str]:
    """Return the ids that Solr has for `plan`. A paper that is updated meanwhile is listed once."""
    return list(dict.fromkeys(iter_paper_ids(plan)))


@cached(LRUCache(2), key=lambda plan: (plan.collection.cache_key, plan.search.sort), lock=Lock())
def _list_collection_ids(plan: SearchPlan) -> list[str]:
    """Return `_fetch_ranked_ids` for a `plan` of every paper, as one list that all its downloads share."""
    return _fetch_ranked_ids(plan)


def _stream_papers(catalog: Catalog, paper_ids: list[str], detail: PaperDetail) -> Iterator[Paper]:
    """Yield the papers with `paper_ids` in batches, and close `catalog` afterwards."""
    with catalog:
        for batch in batched(paper_ids, BATCH_SIZE, strict=False):
            yield from iter_partial_papers(catalog, batch, detail)
