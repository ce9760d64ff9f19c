"""Ambiguous records, librarians' splits, and large blocks."""

import random
from itertools import permutations

import pytest
from msgspec.structs import replace

from facetry.models.record import Record
from indexer.deduplication.blocking import WINDOW_SIZE, iter_candidate_pairs
from indexer.deduplication.evidence import extract_features
from indexer.store.overrides.corrections import split_paper
from tests.indexer.deduplication.samples import (
    PAPER,
    TITLE,
    make_authors,
)
from tests.indexer.store.operations import import_entries, load_all_papers


@pytest.mark.parametrize("order", list(permutations(range(4)))[::5])
@pytest.mark.parametrize(
    "distinct_fields", [(make_authors("Ann"), make_authors("Abe")), ({"doi": "10.1/a"}, {"doi": "10.1/b"})]
)
def test_records_that_fit_two_papers_equally_join_neither(store, distinct_fields, order):
    records = [
        *(replace(PAPER, **fields) for fields in distinct_fields),
        PAPER,
        replace(PAPER, language="en"),
    ]
    import_entries(store, *(records[index] for index in order))
    assert sorted(store.fetch_column("SELECT count(*) FROM record GROUP BY paper")) == [1, 1, 2]


def test_record_joins_the_paper_that_it_fits_better(store):
    first, second = replace(PAPER, doi="10.1/a", volume="1"), replace(PAPER, doi="10.1/b")
    import_entries(store, first, second, replace(PAPER, volume="1", language="en"))
    assert {key: paper.language for key, paper in load_all_papers(store).items()} == {
        "10.1/a": "en",
        "10.1/b": "",
    }


def test_record_without_a_title_does_not_join_two_chapters(store):
    chapters = [Record(title=title, doi="10.1/book") for title in (TITLE, "Phonons in graphene")]
    import_entries(store, *chapters, Record(doi="10.1/book", abstract="An abstract."))
    assert store.count_papers() == 3


@pytest.mark.parametrize("identifier", [{}, {"pmid": "5"}])
@pytest.mark.parametrize("index", [0, 1])
def test_new_version_joins_the_part_of_a_split_that_it_resembles(store, identifier, index):
    parts = [replace(PAPER, url=f"https://example.org/{name}", **identifier) for name in "ab"]
    import_entries(store, *parts)
    with store.transaction():
        split_paper(store, store.list_live_paper_ids()[0])
    import_entries(store, replace(parts[index], language="en"), source="another")
    assert store.count_papers() == 2
    assert [paper.url for paper in load_all_papers(store).values() if paper.language] == [parts[index].url]


def test_pairs_of_a_large_block_are_linear_in_number_and_independent_of_order():
    features = [extract_features(replace(PAPER, volume=str(n))) for n in range(500)]
    block = list(range(500))
    pairs = set(iter_candidate_pairs(block, features.__getitem__))
    random.Random(0).shuffle(block)
    assert set(iter_candidate_pairs(block, features.__getitem__)) == pairs
    assert len(pairs) <= 2 * WINDOW_SIZE * len(block)


@pytest.mark.parametrize(
    ("create_record", "paper_count"),
    [
        (lambda n: replace(PAPER, url=f"https://example.org/{n}"), 1),
        (lambda n: replace(PAPER, url=f"https://example.org/{n}", volume=str(n % 100)), 100),
        (lambda n: Record(id=f"r{n}", title=f"Abstract {n % 100} of the meeting", doi="10.1/a"), 100),
    ],
)
def test_duplicates_are_found_in_a_large_block(store, create_record, paper_count):
    import_entries(store, *map(create_record, range(200)))
    assert store.count_papers() == paper_count
