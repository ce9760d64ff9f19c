"""Checks that the store, the catalog and Solr hold the same content, and repairs the differences."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from facetry.errors import StoreError
from facetry.progress import track_progress
from facetry.settings import Settings
from facetry.system_errors import is_caused_by_full_disk
from indexer.catalog.linker_inputs import load_linker_inputs
from indexer.catalog.reader import Catalog, Paper, get_catalog_path
from indexer.catalog.statistics import ObjectStatistics
from indexer.classification.fields import FieldClassifier
from indexer.jobs.build import SEND_BATCH_SIZE, rebuild_index, sync_index
from indexer.jobs.collections import require_collection
from indexer.jobs.locking import lock_collection
from indexer.publish.generations import build_paper_rows, get_generation
from indexer.publish.passage_rows import PassageBuilder
from indexer.publish.row_comparison import find_differing_fields
from indexer.store.database import DECODE_ERRORS
from indexer.store.integrity import find_integrity_errors
from indexer.store.papers import load_merged_record
from indexer.store.store import Store
from solr_config.client import SolrClient
from solr_config.connection import connect_to_solr
from solr_config.generation import CORES, Generation

MAX_IDS_SHOWN = 3
RESTORE_HINT = "`facetry restore FILE --overwrite` brings back a backup."


class IndexProblem(NamedTuple):
    """A difference between the store and the index."""

    description: str
    paper_ids: Collection[str] = ()  # publishing these again repairs it
    needs_rebuild: bool = False  # only a new generation repairs it

    def __str__(self) -> str:
        if not self.paper_ids:
            return f"{self.description}."
        examples = ", ".join(sorted(self.paper_ids)[:MAX_IDS_SHOWN])
        ellipsis = ", ..." if len(self.paper_ids) > MAX_IDS_SHOWN else ""
        return f"{self.description}: {len(self.paper_ids):,} ({examples}{ellipsis})."


class VerificationResult(NamedTuple):
    """The problems that a verification repaired, and those that remain."""

    paper_count: int
    repaired: list[IndexProblem]
    remaining: list[IndexProblem]


@dataclass
class _CatalogScan:
    """What a pass over the catalog's papers found. The last two fields are by core, then by paper id."""

    outdated_ids: set[str] = field(default_factory=set)
    object_counts: Counter[str] = field(default_factory=Counter)  # of papers, by object key
    row_counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    differing_fields: dict[str, dict[str, set[str]]] = field(default_factory=lambda: defaultdict(dict))


def verify_collection(settings: Settings, name: str, repair: bool = False) -> VerificationResult:
    """Check the collection `name`, and with `repair` fix its index. Raise StoreError for a damaged store.

    It holds the write lock, because a build in progress would look like an interrupted one.
    """
    require_collection(settings.home, name)
    with lock_collection(settings.home, name) as store_path, _open_store(store_path) as store:
        if errors := find_integrity_errors(store):
            raise StoreError(f"The store {store.path} is damaged: {errors[0]}. {RESTORE_HINT}")
        with connect_to_solr(settings) as solr:
            problems = find_index_problems(store, solr, settings.cache)
            if not (repair and problems):
                return VerificationResult(store.count_papers(), [], problems)
            _repair_index(problems, store, solr, settings)
            return VerificationResult(
                store.count_papers(), problems, find_index_problems(store, solr, settings.cache)
            )


def find_index_problems(store: Store, solr: SolrClient, cache_directory: Path) -> list[IndexProblem]:
    """Return every way in which the catalog, the cores and the aliases differ from `store`."""
    generation = get_generation(store, solr)
    problems = list(_find_interruption_problems(store, generation))
    if not store.generation:
        if store.count_papers():
            problems.append(IndexProblem("Nothing is published yet", needs_rebuild=True))
        return problems
    if not (catalog_path := get_catalog_path(store, store.generation)).exists():
        return [*problems, IndexProblem(f"The catalog {catalog_path} is missing", needs_rebuild=True)]
    if not generation.has_all_cores():
        return [*problems, IndexProblem("Solr lacks a core of the live generation", needs_rebuild=True)]
    if cores := generation.list_outdated_aliases():
        aliases = ", ".join(map(generation.get_alias, cores))
        problems.append(IndexProblem(f"Aliases miss the live generation: {aliases}"))
    try:
        with Catalog(catalog_path) as catalog:
            if not (errors := find_integrity_errors(catalog)):
                return [*problems, *_find_content_differences(store, catalog, generation, cache_directory)]
    except (sqlite3.DatabaseError, *DECODE_ERRORS) as error:
        errors = [str(error)]
    return [
        *problems,
        IndexProblem(f"The catalog {catalog_path} is damaged: {errors[0]}", needs_rebuild=True),
    ]


def _open_store(store_path: Path) -> Store:
    """Return the store at `store_path`, or raise a StoreError that says how to restore it."""
    try:
        return Store.open_path(store_path)
    except StoreError as error:
        if is_caused_by_full_disk(error, store_path.parent):
            raise
        raise StoreError(f"{error} {RESTORE_HINT}") from None


def _find_interruption_problems(store: Store, generation: Generation) -> Iterator[IndexProblem]:
    """Yield the problems that an interrupted command causes: pending papers and stale generations."""
    if store.generation and (pending_ids := store.list_pending_paper_ids()):
        yield IndexProblem("Changes that an interrupted command did not publish", pending_ids)
    live_path = get_catalog_path(store, store.generation)
    stale_catalogs = [path.name for path in live_path.parent.glob("catalog-*.sqlite") if path != live_path]
    if stale_names := generation.list_stale_collections() + stale_catalogs:
        yield IndexProblem(f"Other generations are left over: {', '.join(stale_names)}")


def _find_content_differences(
    store: Store, catalog: Catalog, generation: Generation, cache_directory: Path
) -> Iterator[IndexProblem]:
    """Yield the papers that differ between `store` and `catalog`, or between `catalog` and a core."""
    live_ids, catalog_ids = set(store.list_live_paper_ids()), set(catalog.list_paper_ids())
    scan = _scan_catalog(store, catalog, generation, cache_directory)
    saved_counts = Counter(dict(catalog.execute("SELECT key, papers FROM object")))
    if saved_counts != scan.object_counts or catalog.paper_count != len(catalog_ids):
        yield IndexProblem("The catalog's counts differ from its papers", needs_rebuild=True)
    ids_by_description = {
        "Papers that the catalog lacks": live_ids - catalog_ids,
        "Papers in the catalog that the store does not have": catalog_ids - live_ids,
        "Papers that are outdated in the catalog": scan.outdated_ids & live_ids,
    }
    for core in CORES:
        actual_counts = generation.count_rows_by_paper(core)
        actual_counts.pop("", None)
        orphan_ids = actual_counts.keys() - catalog_ids
        ids_by_description[f"Orphans in the {core} core, whose paper is gone"] = orphan_ids
        miscounted_ids = {
            paper_id
            for paper_id in catalog_ids
            if actual_counts.get(paper_id, 0) != scan.row_counts[core][paper_id]
        }
        ids_by_description[f"Papers with the wrong number of {core} rows"] = miscounted_ids
        differing_ids = scan.differing_fields[core].keys() - miscounted_ids
        fields = sorted(
            {name for paper_id in differing_ids for name in scan.differing_fields[core][paper_id]}
        )
        ids_by_description[f"Papers whose {core} rows differ in {', '.join(fields)}"] = differing_ids
        unlinked_row_count = generation.count_rows(core) - sum(actual_counts.values())
        ontology_row_count = len(catalog.list_ontology_triples()) if core == "relation" else 0
        if unlinked_row_count != ontology_row_count:
            description = (
                f"The {core} core has {unlinked_row_count:,} rows of no paper, not {ontology_row_count:,}"
            )
            yield IndexProblem(description, needs_rebuild=True)
    pending_ids = set(store.list_pending_paper_ids())  # reported by `_find_interruption_problems`
    for description, paper_ids in ids_by_description.items():
        if unreported_ids := paper_ids - pending_ids:
            yield IndexProblem(description, unreported_ids)


def _scan_catalog(
    store: Store, catalog: Catalog, generation: Generation, cache_directory: Path
) -> _CatalogScan:
    """Return how the papers of `catalog` differ from their records in `store` and rows in `generation`."""
    scan, paper_ids = _CatalogScan(), catalog.list_paper_ids()
    get_lexicon = cache(lambda: load_linker_inputs(catalog).build_lexicon())
    passage_builder = PassageBuilder(store, cache_directory, get_lexicon)
    field_classifier = FieldClassifier(catalog)
    has_current_statistics = not (catalog.revision or store.list_pending_paper_ids())
    with track_progress("Checking", len(paper_ids)) as progress_bar:
        for batch in batched(paper_ids, SEND_BATCH_SIZE, strict=False):
            papers = catalog.get_papers(batch)
            scan.outdated_ids.update(paper.id for paper in papers if _is_outdated(paper, store))
            scan.object_counts.update(ObjectStatistics(paper.annotation for paper in papers).paper_counts)
            rows_by_core = build_paper_rows(papers, catalog, passage_builder, CORES, field_classifier)
            for core, rows in rows_by_core.items():
                scan.row_counts[core].update(row["paperId"] for row in rows)
                scan.differing_fields[core] |= find_differing_fields(
                    generation, core, rows, has_current_statistics
                )
            progress_bar.update(len(batch))
    return scan


def _is_outdated(paper: Paper, store: Store) -> bool:
    """Return True if the record of `paper` in `store` has changed since it was published."""
    try:
        record = load_merged_record(store, paper.id)
    except DECODE_ERRORS:
        raise StoreError(f"The store's record of {paper.id!r} is damaged. {RESTORE_HINT}") from None
    return (
        not record
        or structs.replace(record, full_text=()) != paper.record
        or len(record.full_text) != paper.paragraph_count
    )


def _repair_index(problems: list[IndexProblem], store: Store, solr: SolrClient, settings: Settings) -> None:
    """Publish the papers of `problems` again, or rebuild the index if a problem requires it."""
    if any(problem.needs_rebuild for problem in problems):
        rebuild_index(store, solr, settings)
    else:
        store.mark_pending(paper_id for problem in problems for paper_id in problem.paper_ids)
        sync_index(store, solr, settings)
