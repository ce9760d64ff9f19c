"""Builds and writes the rows of a generation, verifies it, and makes it the live one.

A paper that a search finds must have all its child rows. In the live generation its document row is therefore
deleted first and written last, with a commit in between. Every step can be repeated after a failure.
"""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

from facetry.errors import SolrError
from indexer.catalog.passages import SolrRow
from indexer.catalog.quantities import resolve_symbols
from indexer.catalog.reader import Catalog, Paper, get_catalog_path
from indexer.classification.fields import FieldClassifier
from indexer.publish.passage_rows import PassageBuilder
from indexer.publish.quantity_rows import build_quantity_rows
from indexer.publish.rows import ROW_BUILDERS, build_ontology_rows, compute_paper_weights
from indexer.store.store import Store
from solr_config.client import SolrClient
from solr_config.generation import CHILD_CORES, CORES, Generation
from solr_config.query import MATCH_ALL, TermsQuery

# How long a replaced generation stays, for requests that have just read its number. A slower one retries.
SWITCH_GRACE_SECONDS = 2.0
# The groups of cores in the order of an update. Each is committed before the next is written.
WRITE_ORDER = (CHILD_CORES, ("document",))


def get_generation(store: Store, solr: SolrClient, number: int | None = None) -> Generation:
    """Return the generation `number` of `store`; by default the live one."""
    return Generation(solr, store.name, store.id, store.generation if number is None else number)


def delete_outdated_rows(
    generation: Generation, changed_ids: Sequence[str], removed_ids: Sequence[str]
) -> None:
    """Delete all rows of `removed_ids`, and the child rows of `changed_ids`, which are then written again."""
    if removed_ids:
        generation.delete_papers("document", removed_ids)
        generation.commit(["document"])
    for core in CHILD_CORES:
        generation.delete_papers(core, [*changed_ids, *removed_ids])


def build_paper_rows(
    papers: Sequence[Paper],
    catalog: Catalog,
    passage_builder: PassageBuilder,
    cores: Sequence[str] = CORES,
    field_classifier: FieldClassifier | None = None,
) -> dict[str, list[SolrRow]]:
    """Return the rows of `papers` for each of `cores`, without embeddings.

    A caller with many batches passes one `field_classifier` of `catalog` for all of them.
    """
    papers = resolve_symbols(papers, catalog)
    weighted_papers = compute_paper_weights(papers, catalog, field_classifier)

    def build_core_rows(core: str) -> list[SolrRow]:
        if core == "passage":
            return passage_builder.build_rows(papers)
        if core == "quantity":
            return [row for paper in papers for row in build_quantity_rows(paper)]
        return [row for paper in weighted_papers for row in ROW_BUILDERS[core](paper)]

    return {core: build_core_rows(core) for core in cores}


def send_rows(generation: Generation, rows_by_core: Mapping[str, list[SolrRow]]) -> Counter[str]:
    """Send `rows_by_core` to `generation` without a commit, and return the row count by core."""
    for core, rows in rows_by_core.items():
        # Old child rows were deleted beforehand, so Solr need not look up each id.
        params = {"overwrite": str(core == "document").lower()}
        generation.solr.update(generation.get_core_name(core), rows, params)
    return Counter({core: len(rows) for core, rows in rows_by_core.items()})


def send_ontology_rows(generation: Generation, catalog: Catalog) -> Counter[str]:
    """Send the ontologies' own relations to the relation core, and return the row count by core."""
    rows = list(build_ontology_rows(catalog))
    generation.solr.update(generation.get_core_name("relation"), rows, {"update.chain": "paperless"})
    return Counter(relation=len(rows))


def verify_row_counts(
    generation: Generation, expected_counts: Counter[str], paper_ids: Sequence[str] | None = None
) -> None:
    """Raise SolrError unless each core has its expected number of rows: in all, or for `paper_ids`.

    A Solr that restarts between two requests silently loses what was not committed.
    """
    query = MATCH_ALL if paper_ids is None else TermsQuery("paperId", tuple(paper_ids))
    for core in CORES:
        if (row_count := generation.count_rows(core, query)) != expected_counts[core]:
            raise SolrError(
                f"Solr holds {row_count:,} {core} rows of the {expected_counts[core]:,} that were sent. "
                "Nothing is lost. Run the command again."
            )


def switch_live_generation(store: Store, generation: Generation) -> None:
    """Make `generation` the live one, and wait for the requests that still read the previous one."""
    previous_number = store.generation
    store.switch_generation(generation.number)
    generation.update_aliases()
    if previous_number:
        time.sleep(SWITCH_GRACE_SECONDS)


def drop_stale_generations(store: Store, solr: SolrClient) -> None:
    """Delete the cores and catalogs of replaced generations and of interrupted builds."""
    live_generation = get_generation(store, solr)
    if live_generation.has_all_cores():
        live_generation.update_aliases()
    live_generation.drop_stale_collections()
    live_catalog_name = get_catalog_path(store, store.generation).name
    for path in store.path.parent.glob("catalog-*"):
        if not path.name.startswith(live_catalog_name):  # its journal files have this prefix
            path.unlink(missing_ok=True)
