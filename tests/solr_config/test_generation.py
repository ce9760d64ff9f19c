"""Searches and deletes of a generation, against a real Solr."""

import pytest

from solr_config.generation import Generation
from solr_config.query import TermQuery, TermsQuery

SPECIAL_IDS = ["a\x01b", 'say "x"', "back\\slash", "${q}", "x} OR *:*", "<&>", "a\r\nb", "é😀", "a,b"]


@pytest.fixture(scope="module")
def generation(solr):
    generation = Generation(solr, "generationtest", "0123abcd", 1)
    generation.create(shard_count=1, replica_count=1)
    yield generation
    Generation(solr, "generationtest", "0123abcd", 2).drop_stale_collections()


def add_papers(generation, core, paper_ids):
    rows = [{"id": str(index), "paperId": paper_id} for index, paper_id in enumerate(paper_ids)]
    generation.solr.update(generation.get_core_name(core), rows)
    generation.commit([core])


def test_search_treats_special_characters_as_values_in_short_and_long_requests(generation):
    """pysolr sends a short request with GET and a long one with POST."""
    add_papers(generation, "document", SPECIAL_IDS)
    for paper_id in SPECIAL_IDS:
        assert generation.search_paper_ids(TermQuery("paperId", paper_id), limit=5) == [paper_id]
        long_query = TermsQuery("paperId", (paper_id, *map(str, range(5000))))
        assert generation.search_rows("document", long_query, fields=["paperId"], limit=5) == [
            {"paperId": paper_id}
        ]


def test_delete_papers_deletes_exactly_the_listed_ids(generation):
    add_papers(generation, "sentence", [*SPECIAL_IDS, "ab", "a", "x"])
    generation.delete_papers("sentence", SPECIAL_IDS)
    generation.commit(["sentence"])
    assert generation.count_rows_by_paper("sentence") == {"a": 1, "ab": 1, "x": 1}
