"""Imports papers from a service with one transaction per page, so that an interrupted run loses nothing."""

import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec import structs

from facetry.errors import ServiceError
from facetry.progress import track_progress
from facetry.settings import Settings
from indexer.jobs.import_files import ImportOptions, prepare_import, publish_import
from indexer.jobs.locking import open_store_for_writing
from indexer.sources.harvest import fetch_harvest_pages
from indexer.sources.harvest.request import HarvestRequest
from indexer.store.harvest_checkpoints import load_checkpoint, save_checkpoint
from indexer.store.importer import Importer
from indexer.store.imports import ImportReport
from indexer.store.store import Store


class HarvestResult(NamedTuple):
    """The outcome of one run of a harvest."""

    report: ImportReport
    import_id: int | None  # None if there is nothing to undo or to report
    service_error: ServiceError | None  # what ended the run early; the pages before it are published


def harvest_papers(
    settings: Settings,
    name: str,
    request: HarvestRequest,
    options: ImportOptions | None = None,
    wait: Callable[[float], object] = time.sleep,
) -> HarvestResult:
    """Import what is new since the last run of `request` into the collection `name`, and publish it.

    `wait` is called with the seconds to pause between requests.
    """
    request = structs.replace(request, api_key=settings.ncbi_api_key, email=settings.email)
    request.validate()
    with open_store_for_writing(settings.home, name, create=True) as store:
        prepared = prepare_import(store, settings, options or ImportOptions())
        result = _import_pages(store, request, wait)
        publish_import(store, settings, prepared)
    return result


def _import_pages(store: Store, request: HarvestRequest, wait: Callable[[float], object]) -> HarvestResult:
    """Fetch the pages of `request` from its checkpoint on, and save each together with its checkpoint."""
    source = f"harvest {request.key}"
    checkpoint = load_checkpoint(store, source)
    state, service_error = checkpoint.state, None
    importer = Importer(store, source, is_single_origin=True)
    try:
        with track_progress("Harvesting", unit="records") as progress_bar:
            for page in fetch_harvest_pages(request, state, wait):
                with store.transaction():
                    importer.import_entries(page.entries)
                    save_checkpoint(store, source, checkpoint.with_import(importer.import_id, page.state))
                state, progress_bar.total = page.state, page.total_count
                progress_bar.update(len(page.entries))
    except ServiceError as error:
        service_error = error
    with store.transaction():
        import_id = importer.finish()
        save_checkpoint(store, source, checkpoint.with_import(import_id, state))
    return HarvestResult(importer.report, import_id, service_error)
