"""Invariants of the store under seeded random sequences of imports, undos and overrides."""

import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from facetry.errors import InputError
from facetry.models.record import Author, Deletion, Record
from indexer.store.imports import revert_import
from indexer.store.integrity import find_integrity_errors
from indexer.store.linkage.review import list_doubtful_pairs
from indexer.store.overrides import corrections
from indexer.store.papers import load_record, resolve_identifier
from tests.indexer.store.operations import create_store, import_entries, load_all_papers

TOPICS = (
    "dwarf galaxy rotation",
    "phonon transport in graphene",
    "aspirin after a stroke",
    "coral bleaching",
)
FILE_NAMES = ("savedrecs.ris", "scopus.csv", "pubmed.nbib")
STEP_COUNT = 40


def generate_record(rng):
    """Return a record of one of a few papers, with missing, wrong and colliding fields."""
    index = rng.randrange(len(TOPICS))
    record = Record(
        title=f"A long-term study of {TOPICS[index]}",
        authors=(Author(f"Author{'abcd'[index]}", rng.choice(["A.", "Ann", "Abe"])),),
        date=rng.choice(["2020", "2020", "2021"]),
    )
    optional_fields = {
        "id": str(rng.randrange(3)),
        "doi": f"10.1000/{index}{rng.choice('aab')}",
        "pmid": str(100 + index),
        "journal": "Journal of Samples",
        "volume": str(index + rng.choice([1, 1, 2])),
        "pages": f"{index + 1}0-{index + 1}9",
        "abstract": f"We report on {TOPICS[index]}. {rng.choice(['', 'More work is needed.'])}",
    }
    return replace(
        record, **{field: value for field, value in optional_fields.items() if rng.random() < 0.45}
    )


def capture_state(store):
    """Return everything that a user can observe: papers, their records, removals and the review list."""
    digests = dict(store.execute("SELECT digest, paper FROM record"))
    removed_ids = store.fetch_column("SELECT id FROM paper WHERE removed")
    return load_all_papers(store), digests, removed_ids, list_doubtful_pairs(store)


def apply_random_change(store, rng, records_by_import):
    """Import a file or make an override. Return a function that undoes it, or None if nothing changed."""
    paper_ids = store.list_live_paper_ids()
    if len(paper_ids) < 2 or rng.random() < 0.45:
        records = [generate_record(rng) for _ in range(rng.randint(1, 4))]
        records += rng.choice([[], *records_by_import.values()])[:2]
        deletions = [Deletion(Record(pmid=str(100 + rng.randrange(4))))] * (rng.random() < 0.1)
        _, import_id = import_entries(store, *records, *deletions, source=rng.choice(FILE_NAMES))
        if import_id:
            records_by_import[import_id] = records
        return import_id and (lambda: revert_tracked_import(store, import_id, records_by_import))
    first, second = rng.sample(paper_ids, 2)
    last_override_id = store.fetch_value("SELECT max(id) FROM override")
    with suppress(InputError):  # a paper with one record cannot be split
        rng.choice(
            [
                lambda: corrections.edit_paper(store, first, {"journal": f"Journal {rng.randrange(99)}"}),
                lambda: corrections.split_paper(store, first),
                lambda: corrections.merge_papers(store, [first, second]),
                lambda: corrections.mark_papers_distinct(store, [first, second]),
                lambda: corrections.set_paper_removed(store, first, True),
            ]
        )()
    override_id = store.fetch_value("SELECT max(id) FROM override")
    if override_id == last_override_id:
        return None
    return lambda: corrections.undo_overrides(store, resolve_identifier(store, first)[0], override_id)


def revert_tracked_import(store, import_id, records_by_import):
    """Revert the import `import_id`, and delete it from `records_by_import`."""
    revert_import(store, import_id)
    del records_by_import[import_id]


def assert_no_record_is_lost(store, records_by_import):
    stored_records = {load_record(store, row_id) for row_id in store.fetch_column("SELECT id FROM record")}
    assert stored_records >= {record for records in records_by_import.values() for record in records}
    assert find_integrity_errors(store) == []
    assert None not in load_all_papers(store).values()


@pytest.mark.parametrize("seed", range(30))
def test_undoing_the_latest_change_restores_the_earlier_state(store, seed):
    rng, records_by_import, undo_stack = random.Random(seed), {}, []
    for _ in range(STEP_COUNT):
        if undo_stack and rng.random() < 0.35:
            undo, expected_state = undo_stack.pop()
            undo()
            assert capture_state(store) == expected_state
        else:
            state = capture_state(store)
            if undo := apply_random_change(store, rng, records_by_import):
                undo_stack.append((undo, state))
        assert_no_record_is_lost(store, records_by_import)
    for undo, expected_state in reversed(undo_stack):
        undo()
        assert capture_state(store) == expected_state
    assert store.fetch_value("SELECT count(*) FROM record") == 0


@pytest.mark.parametrize("seed", range(30))
def test_undoing_any_import_keeps_the_records_of_the_others_and_queues_every_change(store, seed):
    rng, records_by_import = random.Random(seed), {}
    for _ in range(STEP_COUNT):
        store.mark_published(store.list_pending_paper_ids())
        before = load_all_papers(store)
        if records_by_import and rng.random() < 0.25:
            revert_tracked_import(store, rng.choice(list(records_by_import)), records_by_import)
        else:
            apply_random_change(store, rng, records_by_import)
        assert_no_record_is_lost(store, records_by_import)
        after = load_all_papers(store)
        changed_ids = {key for key in before | after if before.get(key) != after.get(key)}
        assert changed_ids <= set(store.list_pending_paper_ids())


@pytest.mark.parametrize("seed", range(15))
def test_papers_do_not_depend_on_the_order_of_records_or_imports(tmp_path, seed):
    rng = random.Random(seed)
    records = [generate_record(rng) for _ in range(16)]
    partitions = set()
    for batch_size in (16, 5, 1):
        rng.shuffle(records)
        with create_store(tmp_path / f"{batch_size}.sqlite") as store:
            for start in range(0, len(records), batch_size):
                import_entries(store, *records[start : start + batch_size], source=f"{start}.ris")
            groups = store.fetch_column("SELECT group_concat(hex(digest)) FROM record GROUP BY paper")
            partitions.add(frozenset(frozenset(group.split(",")) for group in groups))
    assert len(partitions) == 1
