"""Recording a librarian's decisions on terms, from the command line or from `/admin`."""

from collections.abc import Sequence
from pathlib import Path

from facetry.models.term_review import DecisionInput
from indexer.catalog.reader import open_live_catalog
from indexer.curation.decisions import apply_decisions
from indexer.jobs.locking import open_store_for_writing


def record_decisions(home: Path, collection_name: str, inputs: Sequence[DecisionInput]) -> None:
    """Save all of `inputs` in one transaction, or raise InputError and save none."""
    with (
        open_store_for_writing(home, collection_name) as store,
        open_live_catalog(store) as catalog,
        store.transaction(),
    ):
        apply_decisions(store, catalog, inputs)
