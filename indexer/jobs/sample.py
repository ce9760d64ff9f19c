"""Indexes the bundled sample of invented papers."""

from importlib.resources import files
from pathlib import Path

from facetry.errors import InputError
from facetry.settings import Settings
from indexer.jobs.import_files import index_entries
from indexer.sources.files import read_paths
from indexer.store.imports import SAMPLE_SOURCE, has_non_sample_records
from indexer.store.paths import list_collection_names
from indexer.store.store import Store

SAMPLE_PATH = Path(str(files("indexer") / "sample.jsonl"))


def index_sample(settings: Settings, name: str) -> str:
    """Import and publish the sample, and return its collection: `name`, or "demo" if that has real papers."""
    for candidate in (name, "demo"):
        if not _has_non_sample_papers(settings.home, candidate):
            index_entries(settings, candidate, SAMPLE_SOURCE, read_paths([SAMPLE_PATH]))
            return candidate
    raise InputError(f"{name!r} and 'demo' both hold real papers. Name a new collection with -c.")


def _has_non_sample_papers(home: Path, name: str) -> bool:
    """Return True if the collection `name` exists and has records that are not from the sample."""
    if name not in list_collection_names(home):
        return False
    with Store.open(home, name) as store:
        return has_non_sample_records(store)
