"""Imports files into a collection and publishes them. Harvests and the sample share these steps."""

import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from facetry.models.record import SourceEntry
from facetry.progress import print_message, track_progress
from facetry.settings import Settings
from indexer.curation.ontology_coverage import check_ontology_coverage
from indexer.embeddings.sentence_encoder import (
    DEFAULT_MODEL,
    load_sentence_encoder,
    require_embedding_libraries,
    resolve_model_name,
)
from indexer.jobs.build import sync_index
from indexer.jobs.locking import open_store_for_writing
from indexer.jobs.process_pool import MIN_PAPERS_PER_PROCESS, collect_garbage_rarely, preload_workers
from indexer.sources.files import get_total_size, list_files, read_paths
from indexer.store.importer import Importer, SourceFile
from indexer.store.imports import ImportReport, has_non_sample_records, list_sample_import_ids, revert_import
from indexer.store.paths import STORE_FILE_NAME, get_collection_directory
from indexer.store.store import Store
from indexer.store.vocabularies import add_ontologies, add_vocabulary, list_vocabularies
from ontology.concept import Vocabulary
from ontology.downloads import DOWNLOAD_URLS
from ontology.loader import STARTER_NAME, load_vocabulary
from solr_config.connection import connect_to_solr


@dataclass(frozen=True)
class ImportOptions:
    """Changes to a collection's configuration that an import saves permanently."""

    ontologies: Sequence[str] = ()  # names, paths or URLs
    enable_embeddings: bool = False
    unpublished: bool = False


class PreparedImport(NamedTuple):
    """The validated `ImportOptions` that are saved after the records."""

    vocabularies: list[Vocabulary]
    embedding_model: str | None  # None keeps the collection's setting


class ImportResult(NamedTuple):
    """The outcome of an import."""

    report: ImportReport
    import_id: int | None  # None if there is nothing to undo or to report


def index_files(
    settings: Settings,
    name: str,
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> ImportResult:
    """Import the files or directories `paths` into the collection `name`, and publish it.

    The collection is created if necessary. `columns` maps record fields to table headers. `encoding`
    is that of the text files that are not Unicode; by default it is detected.
    """
    with closing(_read_entries(paths, columns or {}, encoding)) as entries:
        return index_entries(settings, name, _format_source(paths), entries, options)


def index_entries(
    settings: Settings,
    name: str,
    source: str,
    entries: Iterable[SourceEntry | SourceFile],
    options: ImportOptions | None = None,
) -> ImportResult:
    """Import `entries` into the collection `name` in one transaction, and publish it.

    `source` names the import in the collection's history.
    """
    with open_store_for_writing(settings.home, name, create=True) as store:
        prepared = prepare_import(store, settings, options or ImportOptions())
        with store.transaction(), collect_garbage_rarely():
            result = _import_entries(store, source, _iter_with_worker_preload(entries, settings))
            _save_options(store, prepared)  # with the records, so that an interruption loses neither
        publish_import(store, settings)
    return result


def simulate_import(
    settings: Settings,
    name: str,
    paths: Sequence[Path],
    options: ImportOptions,
    columns: Mapping[str, str],
    encoding: str | None = None,
) -> ImportReport:
    """Return the report that `index_files` would give, without changing or creating the collection."""
    with _open_store_for_dry_run(settings.home, name) as store, store.dry_run_transaction():
        _validate_options(store, settings, options)
        result = _import_entries(store, _format_source(paths), _read_entries(paths, columns, encoding))
        if list_sample_import_ids(store) and has_non_sample_records(store):
            print_message("This import would remove the invented sample.")
        return result.report


def prepare_import(store: Store, settings: Settings, options: ImportOptions) -> PreparedImport:
    """Load the ontologies and the embedding model, so that an invalid one fails before any record is saved.

    `options.unpublished` is applied at once, so that an interrupted import cannot expose a paper.
    """
    vocabularies = [load_vocabulary(source, settings.cache) for source in options.ontologies]
    if options.unpublished:
        store.set_setting("profile", structs.replace(store.profile, published=False))
    if model_name := _select_embedding_model(store, settings, options):
        load_sentence_encoder(model_name, settings.cache)
    return PreparedImport(vocabularies, model_name if options.enable_embeddings else None)


def publish_import(store: Store, settings: Settings, prepared: PreparedImport | None = None) -> None:
    """Save any `prepared` configuration and update the index, unless the collection has never had a paper."""
    if prepared:
        with store.transaction():
            _save_options(store, prepared)
    if not store.count_papers() and not store.generation:
        return
    with store.transaction():
        _remove_superseded_sample(store)
        if not list_vocabularies(store) and not store.generation:
            add_vocabulary(store, load_vocabulary(STARTER_NAME, settings.cache))
            store.set_setting("starter_by_default", True)
    with connect_to_solr(settings) as solr:
        sync_index(store, solr, settings)
    if warning := check_ontology_coverage(store):
        print_message(warning)


def publish_pending(settings: Settings, name: str) -> None:
    """Publish what an interrupted command left unpublished in the collection `name`."""
    with open_store_for_writing(settings.home, name) as store:
        publish_import(store, settings)


def _select_embedding_model(store: Store, settings: Settings, options: ImportOptions) -> str:
    """Return the name of the model that an import into `store` uses, or "" if it has no embeddings."""
    model_name = store.profile.embedding_model
    if options.enable_embeddings:
        return resolve_model_name(settings.embedding_model or model_name or DEFAULT_MODEL)
    return model_name


def _validate_options(store: Store, settings: Settings, options: ImportOptions) -> None:
    """Raise the errors of `prepare_import` that can be found without a download."""
    for source in options.ontologies:
        if source.lower() not in DOWNLOAD_URLS or Path(source).is_file():
            load_vocabulary(source, settings.cache)
    if model_name := _select_embedding_model(store, settings, options):
        require_embedding_libraries()
        if Path(model_name).is_absolute():
            load_sentence_encoder(model_name, settings.cache)


def _save_options(store: Store, prepared: PreparedImport) -> None:
    """Save the ontologies and the embedding model of `prepared`. The caller holds the transaction."""
    add_ontologies(store, prepared.vocabularies)
    if prepared.embedding_model:
        store.set_setting("profile", structs.replace(store.profile, embedding_model=prepared.embedding_model))


def _format_source(paths: Sequence[Path]) -> str:
    """Return the absolute `paths`, separated by commas, as the source of their import."""
    return ", ".join(str(path.absolute()) for path in paths).encode(errors="replace").decode()


def _read_entries(
    paths: Sequence[Path], columns: Mapping[str, str], encoding: str | None
) -> Generator[SourceEntry | SourceFile]:
    """Yield the entries of `paths` under a progress bar, which ends when the generator is closed."""
    with track_progress("Reading", get_total_size(paths), "bytes") as progress_bar:
        progress_bar.unit_scale = True
        for path in list_files(paths):
            yield SourceFile(_format_source([path]))
            yield from read_paths([path], columns, progress_bar.update, encoding)


def _iter_with_worker_preload[T](entries: Iterable[T], settings: Settings) -> Iterator[T]:
    """Yield `entries`, and start loading the parser in the background once they suffice for two workers."""
    for entry_count, entry in enumerate(entries, 1):
        if entry_count == 2 * MIN_PAPERS_PER_PROCESS and settings.worker_count > 1:
            preload_workers("indexer.jobs.worker_preload")
        yield entry


def _import_entries(store: Store, source: str, entries: Iterable[SourceEntry | SourceFile]) -> ImportResult:
    """Save `entries` as one import of `source`, and return its result. The caller holds the transaction."""
    importer = Importer(store, source)
    importer.import_entries(entries)
    return ImportResult(importer.report, importer.finish())


@contextmanager
def _open_store_for_dry_run(home: Path, name: str) -> Iterator[Store]:
    """Yield the locked store of the collection `name`, or an empty temporary store if there is none."""
    if (get_collection_directory(home, name) / STORE_FILE_NAME).exists():
        with open_store_for_writing(home, name) as store:
            yield store
        return
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, STORE_FILE_NAME)
        Store.create(path)
        with Store.open_path(path) as store:
            yield store


def _remove_superseded_sample(store: Store) -> None:
    """Revert the imports of earlier versions of the sample, or of all if `store` also has real records."""
    import_ids = list_sample_import_ids(store)
    if import_ids and has_non_sample_records(store):
        print_message("Real papers have arrived, so the invented sample is taken out.")
    else:
        import_ids = import_ids[:-1]
    for import_id in import_ids:
        revert_import(store, import_id)
