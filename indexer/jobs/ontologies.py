"""Adding and removing a collection's ontologies and custom predicate rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from facetry.errors import NotFoundError
from facetry.settings import Settings
from indexer.annotate.linking.predicates import read_predicate_rules
from indexer.jobs.build import sync_index
from indexer.jobs.locking import open_store_for_writing
from indexer.store.store import Store
from indexer.store.vocabularies import add_ontologies, remove_vocabulary
from ontology.loader import STARTER_NAME, load_vocabulary
from solr_config.connection import connect_to_solr


def add_ontologies_and_rules(
    settings: Settings,
    collection_name: str,
    sources: Sequence[str],
    rules_path: Path | None,
    defer_reindex: bool,
) -> None:
    """Add the ontologies `sources` (paths or names) and the rules at `rules_path` to a collection.

    An ontology replaces one with the same name, and the rules replace all earlier custom rules.
    """
    rules = read_predicate_rules(rules_path) if rules_path else ()
    vocabularies = [load_vocabulary(source, settings.cache) for source in sources]
    with _edit_and_reindex(settings, collection_name, defer_reindex, create=bool(sources)) as store:
        add_ontologies(store, vocabularies)
        if rules_path:
            store.set_setting("rules", rules)


def remove_ontologies_and_rules(
    settings: Settings,
    collection_name: str,
    ontology_names: Sequence[str],
    remove_rules: bool,
    defer_reindex: bool,
) -> None:
    """Remove the ontologies `ontology_names` from a collection, and its custom rules if `remove_rules`."""
    with _edit_and_reindex(settings, collection_name, defer_reindex) as store:
        for ontology_name in dict.fromkeys(ontology_names):
            remove_vocabulary(store, ontology_name)
        if STARTER_NAME in ontology_names:
            store.set_setting("starter_by_default", False)
        if remove_rules:
            if not store.get_setting("rules", []):
                raise NotFoundError(f"{collection_name!r} has no predicate rules of its own.")
            store.set_setting("rules", [])


@contextmanager
def _edit_and_reindex(
    settings: Settings, collection_name: str, defer_reindex: bool, create: bool = False
) -> Iterator[Store]:
    """Yield the collection's store in a transaction, then update its index unless `defer_reindex`."""
    with open_store_for_writing(settings.home, collection_name, create) as store:
        with store.transaction():
            yield store
        if not defer_reindex and (store.generation or store.count_papers()):
            with connect_to_solr(settings) as solr:
                sync_index(store, solr, settings)
