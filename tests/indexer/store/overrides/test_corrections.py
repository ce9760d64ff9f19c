"""Edits, splits, merges, removal and erasure in the store, without Solr."""

import pytest
from msgspec.structs import replace

from facetry.errors import InputError, NotFoundError
from facetry.models.record import Author, Record
from indexer.store.imports import list_imports, revert_import
from indexer.store.linkage.review import list_doubtful_pairs
from indexer.store.overrides import corrections
from indexer.store.overrides.erasure import copy_removals, erase_papers, purge_deleted_content
from indexer.store.overrides.history import load_paper_history
from indexer.store.papers import load_merged_record, resolve_identifier
from indexer.store.parse_cache import compute_text_digest, save_parses
from indexer.store.store import Store
from tests.indexer.store.operations import import_entries, load_all_papers

PAPER = Record(
    title="Rotation curves of nearby dwarf galaxies",
    authors=(Author("Author", "A."),),
    date="2020",
    abstract="We measure their curves.",
    pmid="5",
)
OTHER_SOURCE = replace(PAPER, journal="Journal of Samples", url="https://example.org/5")
UNRELATED = Record(id="1", title="Phonon transport in graphene")


def test_edit_persists_after_a_fuller_import_and_can_be_undone(store):
    import_entries(store, PAPER)
    corrections.edit_paper(store, "5", {"title": "Curves", "authors": ()})
    import_entries(store, replace(OTHER_SOURCE, title=f"{PAPER.title}: a survey"), source="b.ris")
    paper = load_merged_record(store, "5")
    assert (paper.title, paper.authors, paper.journal) == ("Curves", (), "Journal of Samples")
    corrections.undo_overrides(store, "5")
    assert load_merged_record(store, "5").authors == PAPER.authors
    assert [bool(override.undone_at) for override in load_paper_history(store, "5").overrides] == [True]


def test_edit_is_restored_with_its_paper_and_never_applies_to_another_with_the_same_id(store):
    _, import_id = import_entries(store, UNRELATED)
    corrections.edit_paper(store, "1", {"journal": "Corrected"})
    revert_import(store, import_id)
    import_entries(store, Record(id="1", title="Coral bleaching"), source="b.csv")
    import_entries(store, UNRELATED)
    journals = {paper.title: paper.journal for paper in load_all_papers(store).values()}
    assert journals == {"Coral bleaching": "", UNRELATED.title: "Corrected"}


def test_edit_follows_a_merge_and_stays_with_its_paper_when_the_other_import_is_undone(store):
    _, import_id = import_entries(store, PAPER)
    import_entries(store, UNRELATED, source="b.csv")
    corrections.edit_paper(store, "1", {"doi": "10.1000/new"})
    assert corrections.merge_papers(store, ["1", "5"]) == "5"
    assert resolve_identifier(store, "10.1000/NEW") == resolve_identifier(store, "1") == ["5"]
    revert_import(store, import_id)
    assert load_all_papers(store) == {"1": replace(UNRELATED, doi="10.1000/new")}


def test_edit_cannot_clear_both_title_and_abstract(store):
    import_entries(store, UNRELATED)
    with pytest.raises(InputError, match="neither a title nor an abstract"):
        corrections.edit_paper(store, "1", {"title": ""})


def test_split_persists_after_a_new_import_of_its_records(store):
    _, import_id = import_entries(store, PAPER, OTHER_SOURCE)
    assert corrections.split_paper(store, "5") == ["5", "5-2"]
    revert_import(store, import_id)
    import_entries(store, OTHER_SOURCE, PAPER)
    assert (store.count_papers(), list_doubtful_pairs(store)) == (2, [])
    corrections.undo_overrides(store, "5-2")
    assert store.list_live_paper_ids() == ["5"]


def test_split_keeps_the_versions_of_one_source_together(store):
    import_entries(store, replace(PAPER, id="x"), replace(PAPER, id="x", abstract="Revised."), OTHER_SOURCE)
    assert len(corrections.split_paper(store, "x")) == 2
    assert load_merged_record(store, "x").abstract == "Revised."


def test_later_merge_overrides_a_split(store):
    import_entries(store, PAPER, OTHER_SOURCE)
    corrections.merge_papers(store, corrections.split_paper(store, "5"))
    assert store.list_live_paper_ids() == resolve_identifier(store, "5-2") == ["5"]


def test_invalid_corrections_name_their_cause(store):
    import_entries(store, PAPER)
    with pytest.raises(InputError, match="only one source record"):
        corrections.split_paper(store, "5")
    with pytest.raises(InputError, match="two or more papers"):
        corrections.merge_papers(store, ["5", "5"])
    with pytest.raises(NotFoundError, match="no edit, split or merge"):
        corrections.undo_overrides(store, "5")


def test_removal_persists_after_undoing_and_repeating_the_import(store):
    _, import_id = import_entries(store, PAPER)
    corrections.set_paper_removed(store, "5", True)
    revert_import(store, import_id)
    assert (import_entries(store, OTHER_SOURCE)[0].kept_removed, store.count_papers()) == (1, 0)


def test_erasure_leaves_no_text_of_the_paper_in_the_file(store):
    import_entries(store, replace(PAPER, doi="10.1000/secret"), OTHER_SOURCE, UNRELATED)
    corrections.edit_paper(store, "5", {"journal": "Secret journal"})
    save_parses(store, [(compute_text_digest(PAPER), b"secret parse")], "1")
    erase_papers(store, ["5"])
    purge_deleted_content(store)
    content = b"".join(path.read_bytes() for path in store.path.parent.iterdir()).lower()
    assert b"secret" not in content and b"dwarf" not in content
    assert (store.list_live_paper_ids(), store.fetch_value("SELECT count(*) FROM record")) == (["1"], 1)
    assert list_imports(store)[0].report.merged == 1


def test_removals_and_erasures_are_copied_to_an_earlier_state(store, tmp_path):
    import_entries(store, PAPER, UNRELATED, Record(id="2", title="Coral bleaching"))
    store.execute("VACUUM INTO ?", str(tmp_path / "backup.sqlite"))
    corrections.set_paper_removed(store, "5", True)
    erase_papers(store, ["1"])
    with Store.open_path(tmp_path / "backup.sqlite") as backup:
        assert copy_removals(store, backup) == 2
        assert backup.fetch_column("SELECT id FROM paper") == ["2", "5"]
        assert backup.list_live_paper_ids() == ["2"]


def test_removal_is_copied_through_a_backup_that_lacks_the_paper(store, tmp_path):
    store.execute("VACUUM INTO ?", str(tmp_path / "empty.sqlite"))
    import_entries(store, PAPER, UNRELATED)
    store.execute("VACUUM INTO ?", str(tmp_path / "full.sqlite"))
    corrections.set_paper_removed(store, "5", True)
    erase_papers(store, ["1"])
    with (
        Store.open_path(tmp_path / "empty.sqlite") as empty,
        Store.open_path(tmp_path / "full.sqlite") as full,
    ):
        assert (copy_removals(store, empty), copy_removals(empty, full)) == (0, 2)


def test_removal_of_a_duplicate_does_not_propagate_to_the_other_paper(store):
    import_entries(store, Record(title="Curves", pmid="5"), replace(PAPER, pmid="", doi="10.1000/a"))
    corrections.set_paper_removed(store, "5", True)
    with pytest.raises(InputError, match="is removed"):
        corrections.merge_papers(store, ["10.1000/a", "5"])
    import_entries(store, replace(PAPER, doi="10.1000/a"), source="b.ris")
    assert store.list_live_paper_ids() == ["10.1000/a"]
    corrections.set_paper_removed(store, "5", False)
    assert store.list_live_paper_ids() == ["5"]


def test_edit_does_not_move_to_another_chapter_with_the_same_doi(store):
    first, second = (Record(title=title, doi="10.1000/book") for title in (PAPER.title, UNRELATED.title))
    _, import_id = import_entries(store, first)
    corrections.edit_paper(store, "10.1000/book", {"pages": "1-9"})
    revert_import(store, import_id)
    import_entries(store, second, first)
    assert {paper.title: paper.pages for paper in load_all_papers(store).values()} == {
        first.title: "1-9",
        second.title: "",
    }
