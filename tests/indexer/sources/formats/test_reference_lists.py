"""Tests that a text file that lists references is rejected, and that a paper is not."""

import pytest

CITATION = "Author, A., & Writer, B. (2015). Cracks in films. Journal of Samples, 7(3), 210-219.\n"


@pytest.mark.parametrize(
    "content",
    [
        CITATION,
        f"References\n\n{CITATION}\n{CITATION}",
        "1. Author A, Writer B. Cracks in\nfilms. J Sample. 2015;7:210-9.\n"
        "2. Author A. Films.\nJ Sample. 2016;8:1-9.",
        'A. Author, "Cracks," in Samples, vol. 7, pp. 1-9, 2015.\nAbstract: Text.\nkeywords: {films}\n\n' * 2,
        "Record: 1\nTitle:\nCracks in films.\nSource:\nJournal of Samples\n",
        "RECORD 1\nTITLE\n  Cracks\nAUTHOR NAMES\n  Author A.\n",
        "Reference Type:  Journal Article\nAuthor: Author, A.\nYear: 2015\nTitle: Cracks\n\n" * 2,
        "{Reference Type}: Journal Article\n{Title}: Cracks\n{Author}: Author, A.\n\n" * 2,
        "AN 123\nAU Author, A.\nTI Cracks\nSO Journal of Samples\n",
    ],
    ids=range(9),
)
def test_reference_list_is_rejected_with_cause(read_file, content):
    [rejection] = read_file(content, "export.txt")
    assert "export it as RIS" in rejection.reason


@pytest.mark.parametrize(
    "content",
    [
        "Cracks in films\n\nFilms crack.\n\nReferences\n\n" + f"{CITATION}\n" * 30,
        "Title: Cracks in films\nAuthors: Ann Author\n\nFilms crack.\n\nResult 1\n\nThey peel.\n",
        "Cracks in films\n\nHowever, films crack (Author, 2015).\n\nIn 2016, they peeled.\n",
    ],
    ids=range(3),
)
def test_paper_is_read(read_file, content):
    assert read_file(content, "paper.txt")[0].title == "Cracks in films"
