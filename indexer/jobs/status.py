"""Reports a collection's counts, versions and latest imports."""

import sqlite3

from msgspec import Struct, field

from facetry.errors import StoreError
from facetry.system_errors import is_caused_by_damage
from indexer.catalog.queries import count_concepts
from indexer.catalog.reader import BuildFingerprint, Catalog, get_catalog_path, read_live_fingerprint
from indexer.jobs.fingerprint import list_reindex_reasons
from indexer.jobs.locking import lock_collection
from indexer.publish.generations import get_generation
from indexer.store.imports import ImportLogEntry, list_imports
from indexer.store.store import STORE_FORMAT_VERSION, CollectionProfile, Store
from indexer.store.vocabularies import StoredVocabulary, list_vocabularies
from solr_config.client import SolrClient
from solr_config.generation import CORES

INTERRUPTED_REASON = "an import or a correction was interrupted"


class CollectionStatus(Struct, frozen=True, rename="camel"):
    """The output of `facetry status --json`."""

    collection: str
    profile: CollectionProfile
    paper_count: int = field(name="papers")  # in the store
    pending_count: int = field(name="pending")
    is_interrupted: bool = field(name="interrupted")
    row_counts: dict[str, int] = field(name="rows")  # by core
    generation: int
    format: int  # of the store
    ontologies: list[StoredVocabulary]  # each with the number of concepts in its file
    concept_count: int = field(name="concepts")  # of the merged ontologies, as the portal shows it
    versions: BuildFingerprint  # of the live generation
    reindex_due: list[str]  # the reasons
    imports: list[ImportLogEntry]

    def format_fields(self) -> list[tuple[str, str]]:
        """Return the non-empty (label, text) pairs that the terminal and the admin page show."""
        pending_note = (
            f", with {self.pending_count:,} changes not yet published" if self.pending_count else ""
        )
        interruption_note = (
            f"yes, and {self.row_counts['document']:,} papers are searchable. "
            f"Finish it with `facetry reindex --pending -c {self.collection}`."
        )
        ontologies = (
            f"{entry.name} ({entry.concept_count:,} concepts in its file)" for entry in self.ontologies
        )
        concepts_text = f"{self.concept_count:,} on the portal, after merging and splitting"
        versions = {
            "parser": self.versions.parser,
            "linker": self.versions.linker,
            "embeddings": self.versions.embeddings,
        }
        text_by_label = {
            "Collection": self.collection + ("" if self.profile.published else " (not on the portal)"),
            "Title": self.profile.title,
            "Papers": f"{self.paper_count:,}{pending_note}",
            "Interrupted": interruption_note if self.is_interrupted else "",
            "Rows": ", ".join(f"{row_count:,} {core}" for core, row_count in self.row_counts.items()),
            "Generation": str(self.generation or "none"),
            "Ontologies": ", ".join(ontologies) or "none",
            "Concepts": concepts_text if self.concept_count else "",
            "Models": ", ".join(f"{model} {version}" for model, version in versions.items() if version),
            "Reindex": f"due, as {' and '.join(self.reindex_due)}" if self.reindex_due else "not due",
        }
        return [(label, text) for label, text in text_by_label.items() if text]


def get_collection_status(store: Store, solr: SolrClient) -> CollectionStatus:
    """Return the status of the collection of `store`, with the row counts of its live generation."""
    generation = get_generation(store, solr)
    has_cores = generation.has_all_cores()
    fingerprint = read_live_fingerprint(store)
    reindex_reasons = list_reindex_reasons(store)
    if fingerprint and not has_cores:
        reindex_reasons.append("its cores are missing from Solr")
    if is_interrupted := has_interrupted_changes(store):
        reindex_reasons.append(INTERRUPTED_REASON)
    return CollectionStatus(
        collection=store.name,
        profile=store.profile,
        paper_count=store.count_papers(),
        pending_count=len(store.list_pending_paper_ids()),
        is_interrupted=is_interrupted,
        row_counts={core: generation.count_rows(core) if has_cores else 0 for core in CORES},
        generation=store.generation,
        format=STORE_FORMAT_VERSION,
        ontologies=list_vocabularies(store),
        concept_count=_count_live_concepts(store) if fingerprint else 0,
        versions=fingerprint or BuildFingerprint(),
        reindex_due=reindex_reasons,
        imports=list_imports(store),
    )


def has_interrupted_changes(store: Store) -> bool:
    """Return True if `store` has changes that are not published, and no command holds its write lock."""
    if not _has_unpublished_changes(store):
        return False
    try:
        with lock_collection(store.path.parents[2], store.name, timeout_seconds=0):
            return _has_unpublished_changes(store)  # a command may have ended since the first check
    except StoreError:
        return False


def _count_live_concepts(store: Store) -> int:
    """Return the number of concepts in the live catalog of `store`, or 0 if its pages are damaged."""
    try:
        with Catalog(get_catalog_path(store, store.generation)) as catalog:
            return count_concepts(catalog)
    except sqlite3.DatabaseError as error:
        if is_caused_by_damage(error):
            return 0
        raise


def _has_unpublished_changes(store: Store) -> bool:
    """Return True if `store` has pending papers, or has papers and was never published."""
    return bool(store.list_pending_paper_ids() if store.generation else store.count_papers())
