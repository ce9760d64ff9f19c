"""Imports, their reports and their reversal, without Solr."""

import pytest
from msgspec.structs import replace

from facetry.errors import NotFoundError
from facetry.models.record import Deletion, Record, Rejection
from indexer.store import papers
from indexer.store.imports import list_imports, revert_import
from indexer.store.overrides.corrections import set_paper_removed
from tests.indexer.deduplication.samples import PAPER, TITLE
from tests.indexer.store.operations import import_entries, load_all_papers


def test_merges_by_title_are_reported(store):
    import_entries(store, replace(PAPER, pmid="5"), replace(PAPER, pmid="5", volume="1"), PAPER)
    assert list_imports(store)[0].report.by_title == [(TITLE, "5")]


def test_reimported_exports_match_by_paper_id(store):
    records_without_ids = [
        Record(title="Editorial", date="2020"),
        Record(title=TITLE),
        Record(title=r"$\alpha$ decay"),
    ]
    import_entries(
        store, *records_without_ids, Record(id="1", title="Cracks"), Record(id="1", title="Phonons")
    )
    records = load_all_papers(store).values()
    exported = [replace(record, title=record.title.replace(r"$\alpha$", "α")) for record in records]
    assert (import_entries(store, *exported)[0].added, store.count_papers()) == (0, 5)
    assert import_entries(store, Record(id="1-2", title="Another paper"))[0].added == 1


def test_colliding_id_gets_a_suffix_and_is_reported(store):
    report, _ = import_entries(store, replace(PAPER, id="1"), Record(id="1", title="Phonons in graphene"))
    assert report.renamed == [("1", "1-2")]
    assert papers.load_merged_record(store, "1").title == TITLE


def test_merge_keeps_the_most_complete_fields_and_every_identifier(store):
    import_entries(store, replace(PAPER, id="mine", doi="10.1000/a", keywords=("x",), retracted=True))
    import_entries(
        store,
        replace(PAPER, id="yours", doi="10.1000/a", pmid="9", abstract="We", date="2020-05", keywords=("y",)),
        source="another",
    )
    paper = papers.load_merged_record(store, "mine")
    assert (paper.abstract, paper.date, paper.keywords, paper.retracted) == (
        PAPER.abstract,
        "2020-05",
        ("x", "y"),
        True,
    )
    assert {papers.resolve_identifier(store, name)[0] for name in ("yours", "9", "doi:10.1000/A")} == {"mine"}


def test_shorter_revision_applies_and_can_be_reverted(store):
    first, second = replace(PAPER, id="x"), replace(PAPER, id="x", abstract="Short.")
    import_entries(store, first)
    assert (import_entries(store, second)[0].updated, papers.load_merged_record(store, "x")) == (1, second)
    assert (import_entries(store, first)[0].updated, papers.load_merged_record(store, "x")) == (1, first)


def test_import_is_idempotent(store):
    entries = [
        replace(PAPER, id="x"),
        replace(PAPER, id="x", abstract="Revised."),
        Record(title="T", pmid="5"),
    ]
    entries += [Deletion(Record(pmid="5"))]
    import_entries(store, *entries)
    expected_papers = load_all_papers(store)
    report, _ = import_entries(store, *entries)
    assert (report.unchanged, report.deleted, load_all_papers(store)) == (3, 0, expected_papers)


def test_import_without_changes_is_not_logged(store):
    import_entries(store, PAPER)
    store.mark_published(store.list_pending_paper_ids())
    assert import_entries(store, PAPER)[1] is None
    assert (store.list_pending_paper_ids(), len(list_imports(store))) == ([], 1)


def test_rejections_are_stored_with_the_import(store):
    import_entries(store, Rejection("a.ris, line 3", "no title"), PAPER)
    assert list_imports(store)[0].report.rejected == [Rejection("a.ris, line 3", "no title")]


def test_removed_paper_stays_removed_until_restored(store):
    import_entries(store, replace(PAPER, pmid="5"))
    set_paper_removed(store, "5", True)
    report, _ = import_entries(store, replace(PAPER, pmid="5", journal="Newer"))
    assert (report.kept_removed, store.count_papers()) == (1, 0)
    set_paper_removed(store, "5", False)
    assert load_all_papers(store)["5"].journal == "Newer"


def test_revert_import_reverts_merges_updates_and_deletions(store):
    import_entries(
        store, replace(PAPER, doi="10.1/a"), replace(PAPER, pmid="5", date=""), Record(title="T", pmid="6")
    )
    expected_papers = load_all_papers(store)
    linking_record = replace(PAPER, doi="10.1/a", pmid="5", journal="J")
    _, import_id = import_entries(
        store, linking_record, Deletion(Record(pmid="6")), Record(title="New"), source="another"
    )
    assert papers.resolve_identifier(store, "5") == ["10.1/a"]
    assert store.count_papers() == 2
    revert_import(store, import_id)
    assert load_all_papers(store) == expected_papers
    with pytest.raises(NotFoundError):
        revert_import(store, import_id)


def test_revert_import_keeps_records_of_other_imports(store):
    _, import_id = import_entries(
        store, replace(PAPER, id="first", doi="10.1/a"), Record(id="both", title="Shared")
    )
    import_entries(
        store, replace(PAPER, id="second", doi="10.1/a"), Record(id="both", title="Shared"), source="another"
    )
    revert_import(store, import_id)
    assert set(store.list_live_paper_ids()) == {"first", "both"}
