"""The rebuild of an outdated generation, and the linker inputs that a generation keeps."""

import pytest
from msgspec import structs

from facetry.models.record import Record
from indexer.catalog.linker_inputs import load_linker_inputs
from indexer.catalog.reader import is_index_outdated, open_live_catalog
from indexer.jobs.build import reindex_collection
from indexer.jobs.collections import delete_collection
from indexer.jobs.import_files import index_entries
from indexer.jobs.upgrade import upgrade_index
from indexer.publish import generations
from indexer.store.decisions import Decision, save_decision
from indexer.store.store import Store

RECORD = Record(id="1", title="Quokka halos", abstract="Quokka halos heat dark matter.")


@pytest.fixture
def store(home_settings, solr, name, monkeypatch):
    """The store of a published collection with one paper."""
    monkeypatch.setattr(generations, "SWITCH_GRACE_SECONDS", 0)
    index_entries(home_settings, name, "a test", [RECORD])
    with Store.open(home_settings.home, name) as store:
        yield store
    delete_collection(home_settings, name)


def simulate_older_format(store):
    """Give the live catalog another index format, which lacks a table."""
    with open_live_catalog(store) as catalog:
        catalog.set_setting("recipe", structs.replace(catalog.fingerprint, schema="0123456789"))
        catalog.execute("DROP TABLE linker_inputs")


def test_upgrade_index_rebuilds_only_an_outdated_generation(home_settings, solr, store, capsys):
    upgrade_index(home_settings, solr, store.name)
    assert (store.generation, "Rebuilding" in capsys.readouterr().err) == (1, False)

    simulate_older_format(store)
    upgrade_index(home_settings, solr, store.name)
    assert "Rebuilding, as the index format has changed." in capsys.readouterr().err
    assert (store.generation, is_index_outdated(store)) == (2, False)


def test_search_command_rebuilds_an_outdated_generation(facetry, store):
    simulate_older_format(store)
    process = facetry("search", "quokka", "-c", store.name)
    assert "was indexed by another release" in process.stderr
    assert RECORD.title in process.stdout
    assert (store.generation, is_index_outdated(store)) == (2, False)


def test_linker_inputs_ignore_decisions_until_the_next_build(home_settings, store):
    def find_concept_keys():
        with open_live_catalog(store) as catalog:
            lexicon = load_linker_inputs(catalog).build_lexicon()
        return {match.key for match in lexicon.find_concepts(RECORD.abstract) if not match.is_nested}

    save_decision(store, Decision("quokka halo", "accept", "quokka halo"))
    save_decision(store, Decision("dark matter", "block", "dark matter"))
    assert find_concept_keys() & {"dark matter", "quokka halo"} == {"dark matter"}
    reindex_collection(home_settings, store.name)
    assert find_concept_keys() & {"dark matter", "quokka halo"} == {"quokka halo"}
