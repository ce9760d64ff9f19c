"""A project's exports, and the import of decisions."""

import io
import re
import zipfile

import pytest
import rispy

from facetry.errors import InputError
from portal.features.screening.decision_table import read_decision_rows, read_protocol_settings


@pytest.fixture
def screened_project(owner, create_browser):
    """`owner`, with a change, an undo, a resolved conflict, and texts that look like formulas."""
    colleague = create_browser(owner.key).set_name("=Author, B.")
    digest = owner.find_input(owner.get(), "rules_digest")
    owner.post("screening/settings", criteria="- trials\n- adults", recall_target="90", rules_digest=digest)
    owner.post_decision("reflux-1", "maybe")
    owner.post_decision("reflux-1", "include", note='=1+1; "quoted"\n@second line')
    owner.post_decision("0704.0010", "exclude:+65 years")
    colleague.post_decision("0704.0010", "include")
    colleague.post_decision("0704.0010", "exclude:Off topic", resolution="true")
    owner.post_decision("quokka-0", "include")
    owner.post("screening/undo", decision=owner.find_input(owner.get(), "decision"))
    return owner


def list_imported_rows(client):
    return [row | {"identity": "imported"} for row in client.export_rows()]


def test_workbook_becomes_an_equal_project_and_imports_only_once(screened_project, create_browser):
    data = screened_project.get("export").data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    assert "0 decisions imported, and 6 skipped" in screened_project.import_file(data).text
    copy = create_browser()
    copy.key = re.search(r"key=(\w+)", copy.import_file(data).text)[1]
    assert copy.key != screened_project.key and copy.export_rows() == list_imported_rows(screened_project)
    assert copy.get_counts() == screened_project.get_counts()
    settings = copy.get("settings").text
    assert "- trials\n- adults" in settings and '"90" selected' in settings


def test_csv_imports_after_a_spreadsheet_sorted_and_saved_it(screened_project, create_browser):
    rows = screened_project.export_rows()
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "@"))]
    lines = [
        ";".join('"' + cell.replace('"', '""') + '"' for cell in cells)
        for cells in (rows[0], *(row.values() for row in reversed(rows)))
    ]
    copy = create_browser().start_project()
    copy.import_file("\r\n".join(lines).replace("0704.0010", "704,001").encode("cp1252", "replace"))
    assert copy.export_rows() == list_imported_rows(screened_project)


def test_ris_has_the_included_papers(screened_project):
    entries = rispy.loads(screened_project.get("export", format="ris").text.replace("\r", ""))
    assert [(entry["id"], entry["notes"]) for entry in entries] == [("reflux-1", ["Screening: Included"])]


def test_other_tools_rows_match_by_doi_or_title_and_never_by_a_foreign_id(owner):
    data = (
        b"ID,Title,DOI,Included\n"
        b"reflux-3,A paper from elsewhere,,1\n"
        b"2,Another title,https://doi.org/10.1000/REFLUX-2,1.0\n"
        b"3,QUOKKA \xce\xb2 BURROWS ON CLIFFS.,,0\n"
        b"4,Omeprazole for reflux disease in miners,10.1000/different,0\n"
        b"5,Quokka burrows on beaches,,-1\n"
    )
    assert re.findall(r"<tr><td>(\d+)<", owner.import_file(data).text) == ["2", "5"]
    assert "0 decisions imported" in owner.import_file(data).text
    assert [(row["id"], row["decision"], row["screener"]) for row in owner.export_rows()] == [
        ("reflux-2", "include", "Author, A."),
        ("quokka-1", "exclude", "Author, A."),
    ]


@pytest.mark.parametrize(
    ("table", "expected_error"),
    [
        ("id,outcome\n1,x\n", "header row"),
        ("id,decision\n1,include\n2,later\n", "Line 3: `decision` must be"),
        ("note,decision\nx,include\n", "needs an `id`"),
        ("id,decision,decided\n1,include,01/02/2024\n", "Line 2: `decided` must be"),
        ("id,decision,decided\n1,include,2999-01-01\n", "in the future"),
        ("statement,id,decision\n1.1,a,relevant\n1.2,a,not relevant\n", "2 values of `statement`"),
    ],
)
def test_invalid_table_is_refused(table, expected_error):
    with pytest.raises(InputError, match=expected_error):
        read_decision_rows(table.encode())


def test_form_and_reports_name_the_omission_of_retracted_papers(owner, create_browser):
    assert 'name="retracted"' in owner.http.get("/screened/screening").text
    assert "Not among the records identified: retracted papers." in owner.get("progress").text
    settings = dict(read_protocol_settings(owner.get("export").data))
    assert settings["not among the records identified"] == "retracted papers"
    assert "Not among" not in create_browser().start_project(retracted="true").get("progress").text
