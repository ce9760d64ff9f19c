"""`verify` detects wrong values when every row count is correct."""

import pytest

from indexer.catalog.reader import Catalog, get_catalog_path
from indexer.jobs.collections import delete_collection
from indexer.jobs.import_files import index_files
from indexer.jobs.verify import find_index_problems, verify_collection
from indexer.publish.generations import build_paper_rows, get_generation
from indexer.publish.passage_rows import PassageBuilder
from indexer.publish.row_comparison import find_differing_fields
from indexer.store.store import Store
from solr_config.generation import CORES

CHANGES_BY_CORE = {
    "document": {"title": "Another title", "year": 1850, "journal": None},
    "sentence": {"moveType": "method", "objects": ["wombat"]},
    "object": {"weight": 99.5},
    "relation": {"P": "refute"},
    "quantity": {"value": 51.0},
    "passage": {"content": "Other words."},
}


def build_rows(store, catalog):
    return build_paper_rows(
        catalog.get_papers(catalog.list_paper_ids()), catalog, PassageBuilder(store, None, None)
    )


def test_changed_values_are_reported_and_repaired(home_settings, solr, name, jsonl):
    paper = {"abstract": "Dark matter heats stars. The temperature is 50 K.", "journal": "J", "year": 2020}
    papers = [{"id": f"p{index}", "title": f"Halo {index}", **paper} for index in range(len(CORES) * 11)]
    index_files(home_settings, name, [jsonl(*papers)])
    with (
        Store.open(home_settings.home, name) as store,
        Catalog(get_catalog_path(store, store.generation)) as catalog,
    ):
        generation, rows_by_core = get_generation(store, solr), build_rows(store, catalog)
        for index, (core, changes) in enumerate(CHANGES_BY_CORE.items()):
            rows = [row for row in rows_by_core[core] if row["paperId"] == f"p{index}"]
            generation.delete_papers(core, [f"p{index}"])
            solr.update(generation.get_core_name(core), [rows[0] | changes, *rows[1:]])
        generation.commit(CORES)

        result = verify_collection(home_settings, name, repair=True)
        assert sorted(map(str, result.repaired)) == sorted(
            f"Papers whose {core} rows differ in {', '.join(sorted(changes))}: 1 (p{index})."
            for index, (core, changes) in enumerate(CHANGES_BY_CORE.items())
        )
        assert (result.remaining, store.generation) == ([], generation.number)

        catalog.execute("UPDATE object SET papers = papers + 1 WHERE key = 'dark matter'")
        (problem,) = find_index_problems(store, solr, home_settings.cache)
        assert "counts differ" in str(problem) and problem.needs_rebuild
    delete_collection(home_settings, name)


class OtherStatisticsCatalog(Catalog):
    """A catalog after a change to the collection, in which every object is in one paper."""

    def get_paper_counts(self, keys):
        return dict.fromkeys(keys, 1)


@pytest.mark.parametrize("has_current_statistics", [True, False])
def test_only_statistical_fields_depend_on_other_papers(collection, has_current_statistics):
    with OtherStatisticsCatalog(collection.catalog.path) as catalog:
        differences = [
            find_differing_fields(collection.generation, core, rows, has_current_statistics)
            for core, rows in build_rows(collection.store, catalog).items()
        ]
    assert any(differences) == has_current_statistics, differences
