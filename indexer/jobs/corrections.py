"""Corrects, removes and erases papers, and undoes imports. Each change is published at once.

Papers are named by any of their identifiers. Nothing is changed if one is unknown or ambiguous.
"""

from collections.abc import Callable, Mapping, Sequence

from facetry.errors import InputError
from facetry.models.record import Record
from facetry.settings import Settings
from indexer.jobs.build import sync_index
from indexer.jobs.locking import open_store_for_writing
from indexer.sources.field_edits import parse_field_edits
from indexer.store.imports import revert_import
from indexer.store.migrations import COPY_NAME_PATTERN
from indexer.store.overrides import corrections
from indexer.store.overrides.erasure import erase_papers, purge_deleted_content
from indexer.store.overrides.table import Override
from indexer.store.papers import load_merged_record, resolve_single_paper
from indexer.store.store import Store
from solr_config.connection import connect_to_solr


def edit_record(settings: Settings, name: str, identifier: str, values: Mapping[str, str]) -> str:
    """Override the fields in `values`, by their `--map` names, and return the paper's id."""

    def edit(store: Store) -> str:
        paper_id = resolve_single_paper(store, identifier)
        fields = parse_field_edits(values, load_merged_record(store, paper_id) or Record())
        corrections.edit_paper(store, paper_id, fields)
        return paper_id

    return _apply_and_publish(settings, name, edit)


def split_record(settings: Settings, name: str, identifier: str) -> list[str]:
    """Make one paper of each source record of a paper, and return their ids."""
    return _apply_and_publish(
        settings, name, lambda store: corrections.split_paper(store, resolve_single_paper(store, identifier))
    )


def merge_duplicates(settings: Settings, name: str, identifiers: Sequence[str]) -> str:
    """Make one paper of the papers with `identifiers`, and return its id."""
    return _apply_and_publish(
        settings, name, lambda store: corrections.merge_papers(store, _resolve_papers(store, identifiers))
    )


def mark_records_distinct(settings: Settings, name: str, identifiers: Sequence[str]) -> None:
    """Record that the papers with `identifiers` are not duplicates."""
    _apply_and_publish(
        settings,
        name,
        lambda store: corrections.mark_papers_distinct(store, _resolve_papers(store, identifiers)),
    )


def review_duplicates(
    settings: Settings, name: str, merges: Sequence[Sequence[str]], distinctions: Sequence[Sequence[str]]
) -> None:
    """Merge each pair of identifiers in `merges`, keep each in `distinctions` apart, and publish once."""

    def apply_decisions(store: Store) -> None:
        for pair in merges:
            if len(paper_ids := _resolve_papers(store, pair)) > 1:  # else an earlier pair has merged them
                corrections.merge_papers(store, paper_ids)
        for pair in distinctions:
            if len(paper_ids := _resolve_papers(store, pair)) == 1:
                raise InputError(
                    f"{pair[0]!r} and {pair[1]!r} cannot stay apart: they are one paper, or would be through "
                    "the other merges. Nothing was changed."
                )
            corrections.mark_papers_distinct(store, paper_ids)

    _apply_and_publish(settings, name, apply_decisions)


def undo_overrides(
    settings: Settings, name: str, identifier: str, override_id: int | None = None
) -> list[Override]:
    """Undo a paper's override `override_id`, or else all of them except a removal. Return those undone."""
    return _apply_and_publish(
        settings,
        name,
        lambda store: corrections.undo_overrides(store, resolve_single_paper(store, identifier), override_id),
    )


def set_papers_removed(settings: Settings, name: str, identifiers: Sequence[str], is_removed: bool) -> int:
    """Remove or restore the papers with `identifiers`, and return their number."""

    def set_removed(store: Store) -> int:
        paper_ids = _resolve_papers(store, identifiers)
        for paper_id in paper_ids:
            corrections.set_paper_removed(store, paper_id, is_removed)
        return len(paper_ids)

    return _apply_and_publish(settings, name, set_removed)


def erase_records(settings: Settings, name: str, identifiers: Sequence[str]) -> int:
    """Delete the papers with `identifiers` from the store permanently, and return their number.

    The copy of the store from before a migration is deleted too, as it may hold them.
    """
    with open_store_for_writing(settings.home, name) as store, connect_to_solr(settings) as solr:
        with store.transaction():
            paper_ids = _resolve_papers(store, identifiers)
            erase_papers(store, paper_ids)
        for copy_path in store.path.parent.glob(COPY_NAME_PATTERN):
            copy_path.unlink()
        try:
            sync_index(store, solr, settings)
        finally:
            purge_deleted_content(store)
    return len(paper_ids)


def undo_import(settings: Settings, name: str, import_id: int) -> int:
    """Revert the import `import_id`, and return the number of papers concerned."""
    return _apply_and_publish(settings, name, lambda store: revert_import(store, import_id))


def _apply_and_publish[T](settings: Settings, name: str, change: Callable[[Store], T]) -> T:
    """Run `change` in a transaction on the store of the collection `name`, publish, and return its result."""
    with open_store_for_writing(settings.home, name) as store:
        with store.transaction():
            result = change(store)
        with connect_to_solr(settings) as solr:
            sync_index(store, solr, settings)
    return result


def _resolve_papers(store: Store, identifiers: Sequence[str]) -> list[str]:
    """Return the distinct paper ids of `identifiers`, in their order."""
    return list(dict.fromkeys(resolve_single_paper(store, identifier) for identifier in identifiers))
