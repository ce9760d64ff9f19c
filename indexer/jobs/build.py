"""Synchronizes Solr and the catalog with the store: by a new generation, or by updating changed papers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from itertools import chain
from math import ceil

from msgspec import structs
from threadpoolctl import threadpool_limits

from facetry.progress import print_message, track_progress
from facetry.settings import Settings
from indexer.annotate.concepts.usage import UsageCounts, learn_usage
from indexer.annotate.versions import PARSER_VERSION
from indexer.catalog.linker_inputs import save_linker_inputs
from indexer.catalog.queries import sample_paper_ids
from indexer.catalog.reader import get_catalog_path, is_index_outdated, read_live_fingerprint
from indexer.catalog.statistics import ObjectStatistics
from indexer.catalog.writer import CatalogWriter
from indexer.classification.fields import TRAINING_SAMPLE_SIZE, fit_field_model
from indexer.embeddings.sentence_encoder import load_sentence_encoder
from indexer.jobs.build_tasks import (
    AnnotatedBatch,
    BuildContext,
    annotate_batch,
    build_example_batch,
    send_batch,
    survey_batch,
    train_term_model,
)
from indexer.jobs.fingerprint import collect_linker_inputs, compute_fingerprint, list_reindex_reasons
from indexer.jobs.locking import open_store_for_writing
from indexer.jobs.process_pool import WorkerPool, collect_garbage_rarely
from indexer.publish.generations import (
    WRITE_ORDER,
    delete_outdated_rows,
    drop_stale_generations,
    get_generation,
    send_ontology_rows,
    switch_live_generation,
    verify_row_counts,
)
from indexer.store.parse_cache import save_parses
from indexer.store.store import Store
from ontology.concept import Vocabulary
from ontology.hierarchy import Ontology
from solr_config.client import SolrClient
from solr_config.cluster_layout import choose_cluster_layout
from solr_config.connection import connect_to_solr
from solr_config.generation import CORES, Generation

# A paper's weights use the IDF at its publication, so this share of changed papers forces a rebuild.
REBUILD_CHANGE_RATIO = 0.1
# How many papers a full build reads to learn how the collection uses the ontologies' names.
MAX_SURVEY_SIZE = 20_000
# A results page repeats much of its work for each Lucene segment of these cores. A large build merges them.
MERGED_CORES = ("document", "sentence")
MIN_MERGED_PAPER_COUNT = 20_000
# Batch sizes, in papers.
ANNOTATE_BATCH_SIZE = 48
CATALOG_WRITE_BATCH_SIZE = 2000
SEND_BATCH_SIZE = 128


def reindex_collection(settings: Settings, name: str) -> None:
    """Lock the collection `name` and rebuild its index, whether or not that is due."""
    with open_store_for_writing(settings.home, name) as store, connect_to_solr(settings) as solr:
        rebuild_index(store, solr, settings)


def sync_index(store: Store, solr: SolrClient, settings: Settings) -> None:
    """Publish the pending changes of `store`, those of an interrupted command included.

    The index is rebuilt if it is incomplete, if its inputs have changed, or if many papers have.
    """
    pending_ids = store.list_pending_paper_ids()
    changed_ids = store.list_live_paper_ids(pending_ids)
    generation = get_generation(store, solr)
    is_complete = read_live_fingerprint(store) is not None and generation.has_all_cores()
    reasons = list_reindex_reasons(store)
    has_only_removals = pending_ids and not changed_ids
    change_count = store.incremental_change_count + len(pending_ids)
    has_stale_weights = changed_ids and change_count >= REBUILD_CHANGE_RATIO * store.count_papers()
    if (
        not is_complete
        or has_stale_weights
        or (reasons and not has_only_removals)
        or is_index_outdated(store)
    ):
        if is_complete and reasons:
            print_message(f"Rebuilding, as {' and '.join(reasons)}.")
        rebuild_index(store, solr, settings)
        return
    if pending_ids:
        _update_papers(store, generation, settings, changed_ids, sorted(set(pending_ids) - set(changed_ids)))
    drop_stale_generations(store, solr)


def rebuild_index(store: Store, solr: SolrClient, settings: Settings) -> None:
    """Build a new generation from `store` while the live one serves queries, verify it, and switch to it."""
    model_name = store.profile.embedding_model
    dimensions = load_sentence_encoder(model_name, settings.cache).dimensions if model_name else 1
    shard_count, replica_count = choose_cluster_layout(get_generation(store, solr), settings)
    drop_stale_generations(store, solr)
    generation = get_generation(store, solr, store.allocate_generation_number())
    catalog_path = get_catalog_path(store, generation.number)
    paper_ids = store.list_live_paper_ids()
    with (
        collect_garbage_rarely(),
        threadpool_limits(1),
        ThreadPoolExecutor() as executor,
        _create_pool(store, generation, settings, len(paper_ids)) as pool,
    ):
        core_creation = executor.submit(generation.create, shard_count, replica_count, dimensions)
        # A slow import that `fit_field_model` needs, at a point where the workers would be idle.
        executor.submit(import_module, "sklearn.linear_model")
        with CatalogWriter.create(catalog_path, [], compute_fingerprint(store)) as catalog:
            ontology, vocabularies = _prepare_linking(pool, store, catalog, paper_ids)
            batches = pool.map(annotate_batch, paper_ids, ANNOTATE_BATCH_SIZE)
            catalog.save_ontology(ontology, vocabularies)
            del ontology, vocabularies  # MeSH takes hundreds of megabytes
            _save_papers(batches, store, catalog, len(paper_ids))
            training = executor.submit(
                train_term_model, BuildContext(store.path, settings.cache, generation), paper_ids
            )
            sample_ids = sample_paper_ids(catalog, TRAINING_SAMPLE_SIZE)
            example_batches = pool.map(build_example_batch, sample_ids, SEND_BATCH_SIZE)
            core_creation.result()
            row_counts = send_ontology_rows(generation, catalog)
            fit_field_model(catalog, [*chain.from_iterable(example_batches)])
            # Nobody searches this generation yet, so one pass can write all cores.
            row_counts += _write_rows(pool, generation, paper_ids, CORES)
            if len(paper_ids) >= MIN_MERGED_PAPER_COUNT:
                generation.merge_segments(MERGED_CORES)
            training.result()
    verify_row_counts(generation, row_counts)
    switch_live_generation(store, generation)
    drop_stale_generations(store, solr)


def _update_papers(
    store: Store, generation: Generation, settings: Settings, changed_ids: list[str], removed_ids: list[str]
) -> None:
    """Publish `changed_ids` into the live `generation`, and delete `removed_ids` from it."""
    with (
        CatalogWriter(get_catalog_path(store, generation.number)) as catalog,
        _create_pool(store, generation, settings, len(changed_ids)) as pool,
    ):
        batches = pool.map(annotate_batch, changed_ids, ANNOTATE_BATCH_SIZE)
        _save_papers(batches, store, catalog, len(changed_ids))
        delete_outdated_rows(generation, changed_ids, removed_ids)
        row_counts: Counter[str] = Counter()
        for cores in WRITE_ORDER:
            row_counts += _write_rows(pool, generation, changed_ids, cores)
        verify_row_counts(generation, row_counts, [*changed_ids, *removed_ids])
        catalog.replace_papers(removed_ids, [], ObjectStatistics())
        catalog.increment_revision()
    store.mark_published([*changed_ids, *removed_ids])


def _prepare_linking(
    pool: WorkerPool[BuildContext], store: Store, catalog: CatalogWriter, paper_ids: list[str]
) -> tuple[Ontology, list[Vocabulary]]:
    """Save in a new `catalog` the linker's inputs from `store`, with the usage in a sample of `paper_ids`.

    Return the ontology with that usage, and the vocabularies that it was merged from.
    The sample's parses go into the cache, so that linking does not repeat them.
    """
    linker_inputs = collect_linker_inputs(store)
    save_linker_inputs(catalog, linker_inputs)  # for the workers
    sample_ids = paper_ids[:: ceil(len(paper_ids) / MAX_SURVEY_SIZE) or 1]
    usage_counts = UsageCounts()
    with ThreadPoolExecutor() as executor, track_progress("Parsing", len(sample_ids)) as progress_bar:
        lexicon_creation = executor.submit(linker_inputs.build_lexicon)
        for batch in pool.map(survey_batch, sample_ids, ANNOTATE_BATCH_SIZE):
            save_parses(store, batch.new_parses, PARSER_VERSION)
            usage_counts.add(batch.usage_counts)
            progress_bar.update(batch.paper_count)
    lexicon = lexicon_creation.result()
    usage = learn_usage(usage_counts, lexicon)
    lexicon.apply_usage(usage)  # adds concepts to its ontology
    save_linker_inputs(catalog, structs.replace(linker_inputs, usage=usage))
    return lexicon.ontology, linker_inputs.vocabularies


def _create_pool(
    store: Store, generation: Generation, settings: Settings, paper_count: int
) -> WorkerPool[BuildContext]:
    """Return a worker pool for building `generation`, sized for `paper_count` papers."""
    create_context = partial(BuildContext, store.path, settings.cache, generation)
    return WorkerPool(create_context, settings.worker_count, paper_count)


def _save_papers(
    batches: Iterable[AnnotatedBatch], store: Store, catalog: CatalogWriter, paper_count: int
) -> None:
    """Save the `paper_count` papers of `batches` in `catalog`, and their new parses in `store`."""
    if not paper_count:
        return
    packed_papers: list[tuple[str, bytes]] = []
    statistics = ObjectStatistics()
    with track_progress("Annotating", paper_count) as progress_bar:
        for batch in batches:
            save_parses(store, batch.new_parses, PARSER_VERSION)  # per batch, to survive an interruption
            packed_papers += batch.packed_papers
            statistics.add(batch.statistics)
            if len(packed_papers) >= CATALOG_WRITE_BATCH_SIZE:
                catalog.replace_papers([], packed_papers, statistics)
                packed_papers, statistics = [], ObjectStatistics()
            progress_bar.update(len(batch.packed_papers))
        catalog.replace_papers([], packed_papers, statistics)


def _write_rows(
    pool: WorkerPool[BuildContext], generation: Generation, paper_ids: list[str], cores: Sequence[str]
) -> Counter[str]:
    """Send and commit the rows of `paper_ids` in `cores`, and return the row count by core."""
    row_counts: Counter[str] = Counter()
    if paper_ids:
        label = "Writing rows" if cores == CORES else f"Writing {', '.join(cores)} rows"
        with track_progress(label, len(paper_ids)) as progress_bar:
            for paper_count, batch_counts in pool.map(
                partial(send_batch, cores=cores), paper_ids, SEND_BATCH_SIZE
            ):
                row_counts += batch_counts
                progress_bar.update(paper_count)
    generation.commit(cores)
    return row_counts
