"""Files that are imported again, whole, in part or corrected."""

import pytest
from msgspec.structs import replace

from facetry.models.record import Author, Record
from indexer.store.imports import list_imported_papers, revert_import
from tests.indexer.store.operations import import_entries, load_all_papers

RECORDS = [Record(title=f"Paper {letter}", pmid=str(number)) for number, letter in enumerate("ABCDEF", 1)]
ERRONEOUS = Record(
    title="Rotation curves of nearby dwarf galaxies and other things",
    authors=(Author("Author", "A."), Author("Other", "B.")),
    abstract="We measure their curves.",
    doi="10.1000/a",
    url="https://one.example.org/a",
    retracted=True,
)
CORRECTED = replace(
    ERRONEOUS,
    title="Rotation curves of nearby dwarf galaxies",
    authors=ERRONEOUS.authors[:1],
    retracted=False,
)


@pytest.mark.parametrize("second_file", [RECORDS[2:], RECORDS[2:4]])
def test_undoing_an_import_keeps_the_records_of_another_file_of_the_same_name(store, second_file):
    _, import_id = import_entries(store, *RECORDS[:4], source="savedrecs.ris")
    import_entries(store, *second_file, source="savedrecs.ris")
    revert_import(store, import_id)
    assert store.list_live_paper_ids() == [record.pmid for record in second_file]


def test_import_lists_the_outcome_of_each_record(store):
    import_entries(store, RECORDS[0])
    _, import_id = import_entries(store, *RECORDS[:2], replace(RECORDS[1], volume="3"), source="b.ris")
    assert list_imported_papers(store, import_id) == [("1", "unchanged"), ("2", "added"), ("2", "merged")]


@pytest.mark.parametrize("file_name", ["/new/refs.ris", "/old/refs-corrected.ris"])
def test_corrected_record_replaces_the_erroneous_one(store, file_name):
    import_entries(store, ERRONEOUS, source="/old/refs.ris")
    report, import_id = import_entries(store, CORRECTED, source=file_name)
    assert load_all_papers(store) == {"10.1000/a": replace(CORRECTED, id="10.1000/a")}
    assert report.updated == 1 and "not marked as retracted" in report.notices[0].message
    revert_import(store, import_id)
    assert load_all_papers(store) == {"10.1000/a": replace(ERRONEOUS, id="10.1000/a")}


@pytest.mark.parametrize(
    ("record", "file_name"),
    [
        (replace(CORRECTED, url="https://two.example.org/a"), "refs.ris"),
        (replace(CORRECTED, keywords=("halos",)), "/other/refs.ris"),
        (replace(CORRECTED, abstract="We measure"), "other.ris"),
        (replace(ERRONEOUS, retracted=False), "older.ris"),
    ],
)
def test_record_of_another_source_is_not_a_correction(store, record, file_name):
    import_entries(store, ERRONEOUS, source="refs.ris")
    report, _ = import_entries(store, record, source=file_name)
    paper = load_all_papers(store)["10.1000/a"]
    assert (report.merged, paper.retracted, paper.authors) == (1, True, ERRONEOUS.authors)


@pytest.mark.parametrize(("path", "outcome"), [("/old/refs.ris", "updated"), ("/new/refs.ris", "merged")])
def test_record_in_another_style_is_a_correction_only_at_the_same_path(store, path, outcome):
    import_entries(store, CORRECTED, source="/old/refs.ris")
    _, import_id = import_entries(store, replace(CORRECTED, journal="Stars", url=""), source=path)
    assert list_imported_papers(store, import_id) == [("10.1000/a", outcome)]


@pytest.mark.parametrize("record_id", ["", "x"])
def test_older_export_imported_again_keeps_the_retraction(store, record_id):
    old = replace(CORRECTED, id=record_id)
    for directory, record in (("2020", old), ("2024", replace(old, retracted=True)), ("2020", old)):
        import_entries(store, record, source=f"/{directory}/refs.ris")
    assert [paper.retracted for paper in load_all_papers(store).values()] == [True]


def test_shorter_record_in_a_file_of_the_same_name_is_not_a_correction_without_a_common_style(store):
    full = replace(ERRONEOUS, url="", retracted=False)
    import_entries(store, full, source="/one/export.csv")
    import_entries(
        store, replace(full, authors=full.authors[:1], abstract="We measure..."), source="/two/export.csv"
    )
    assert load_all_papers(store) == {"10.1000/a": replace(full, id="10.1000/a")}


@pytest.mark.parametrize("path", ["/old/refs.ris", "/new/other.ris"])
def test_importing_again_repairs_flattened_text_of_a_record_without_authors(store, path):
    import_entries(
        store,
        Record(title="On spin", abstract="E = mc2 at 10^5 K, for spin 12 in CO2."),
        source="/old/refs.ris",
    )
    repaired = Record(title="On spin", abstract="E = mc² at 10⁵ K, for spin 1/2 in CO₂.")
    import_entries(store, repaired, source=path)
    assert [paper.abstract for paper in load_all_papers(store).values()] == [repaired.abstract]
