"""The values of single fields in the exports, as their readers need them."""

import json

import pybtex.database
import pytest
import rispy

from facetry.models.annotation import Annotation, Sentence
from facetry.models.record import Amendment, Author, Record
from facetry.text.markup import to_readable_text
from indexer.catalog.reader import Paper
from indexer.sources.files import read_paths
from portal.render.exports import EXPORT_FORMATS
from portal.render.exports.meta_tags import build_meta_tags
from portal.render.exports.reference import Reference

IMPORTABLE_FORMATS = ["ris", "bibtex", "csl", "csv"]


def make_paper(title="Halos", abstract="Gas cools.", **fields):
    sentences = (Sentence(to_readable_text(title), "title"), Sentence(to_readable_text(abstract), "result"))
    return Paper(Record(title=title, abstract=abstract, **fields), Annotation(sentences, (), (), {}), "")


def export_paper(format_name, with_abstract=True, **fields):
    return "".join(EXPORT_FORMATS[format_name].write([Reference(make_paper(**fields), "c", with_abstract)]))


def export_bibtex_entry(**fields):
    (entry,) = pybtex.database.parse_string(export_paper("bibtex", **fields), "bibtex").entries.values()
    return entry


@pytest.fixture
def reimport_paper(tmp_path):
    """A function that exports a paper with the given fields, and returns the record that is read back."""

    def export_and_read(format_name, **fields):
        path = tmp_path / f"export.{EXPORT_FORMATS[format_name].suffix}"
        path.write_bytes(export_paper(format_name, **fields).encode())
        (record,) = [entry for entry in read_paths([path]) if isinstance(entry, Record)]
        return record

    return export_and_read


@pytest.mark.parametrize(
    ("title", "expected_tex"),
    [
        (r"The $\Lambda_c^+ \to p K^-$ decay at 50%", r"The $\Lambda_c^+ \to p K^-$ decay at 50\%"),
        (r"\(T_\mathrm{eff}\) & $$\frac{\sqrt[3]{x}}{2}$$", r"$T_\mathrm{eff}$ \& $\frac{\sqrt[3]{x}}{2}$"),
        (r"Schr\"odinger's $\left(x'^2\right)$ <i>in vivo</i>", r"Schrödinger's $\left(x'^2\right)$ in vivo"),
        ("$Λ$CDM and $σ_8$ at 5 $μm$", r"$\Lambda$CDM and $\sigma_8$ at 5 $\mu m$"),
        (r"A $10\,\Msun$ star at $z=2$", "A 10 M☉ star at $z=2$"),
        ("From $5 to $10", r"From \$5 to \$10"),
        ("#1 in DNA", r"{}\#1 in DNA"),
    ],
)
def test_bibtex_retains_safe_formulas(title, expected_tex, reimport_paper):
    entry = export_bibtex_entry(title=title, abstract=title)
    assert entry.fields["title"] == f"{{{expected_tex}}}"
    assert entry.fields["abstract"] == expected_tex.removeprefix("{}")
    assert to_readable_text(reimport_paper("bibtex", title=title).title) == to_readable_text(title)


@pytest.mark.parametrize(
    "formula",
    [
        *(r"\input{notes}", r"\def\x{1}", r"\text{\input notes}", r"\csname x\endcsname", r"\alphabet"),
        *("^^5cinput", "x^{^^5cinput}", "a % b", "a & b", "#1", r"\\", r"\left\langleinput x\right)"),
        *("x}{", r"\{x", "x^a^b", "x_", r"\frac{1}", r"\left( x", "{" * 200 + "x" + "}" * 200),
    ],
    ids=lambda formula: formula[:20],
)
def test_bibtex_writes_other_formulas_as_text(formula):
    title = export_bibtex_entry(title=f"On ${formula}$ models").fields["title"]
    assert "$" not in title.replace(r"\$", "")
    assert "^" not in title
    assert r"\input" not in title


def test_bibtex_withholds_an_abstract_with_formulas():
    assert "abstract" not in export_bibtex_entry(abstract="At $z=2$.", with_abstract=False).fields


def test_bibtex_links_have_no_character_codes():
    fields = export_bibtex_entry(doi="10.1000/^^5cx", url="https://example.org/^^5cx").fields
    assert (fields["doi"], fields["url"]) == ("10.1000/%5E%5E5cx", "https://example.org/%5E%5E5cx")


@pytest.mark.parametrize(
    ("code", "name"), [("en", "english"), ("de", "german"), ("el", "greek"), ("nb", "nb")]
)
def test_bibtex_has_langid_and_no_language(code, name, reimport_paper):
    fields = export_bibtex_entry(language=code).fields
    assert (fields["langid"], "language" in fields) == (name, False)
    assert reimport_paper("bibtex", language=code).language == code


@pytest.mark.parametrize(
    ("arxiv_id", "subjects", "expected_class"),
    [
        ("2103.01234", ("dark-matter", "astro-ph.CO", "hep-ph"), "astro-ph.CO"),
        ("2103.01234", ("gr-qc",), "gr-qc"),
        ("2103.01234", ("Mathematics - Logic",), None),
        ("", ("hep-ph",), None),
    ],
)
def test_bibtex_primary_class_is_the_first_arxiv_category(arxiv_id, subjects, expected_class):
    assert export_bibtex_entry(arxiv=arxiv_id, subjects=subjects).fields.get("primaryClass") == expected_class


@pytest.mark.parametrize(
    ("fields", "bibtex_type", "ris_type"),
    [
        ({"publication_types": ("Thesis", "Master's Thesis")}, "mastersthesis", "THES"),
        ({"publication_types": ("Thesis",)}, "phdthesis", "THES"),
        ({"publication_types": ("Preprint",)}, "misc", "UNPD"),
        ({"arxiv": "2103.01234"}, "misc", "UNPD"),
        ({"arxiv": "2103.01234", "journal": "Stars"}, "article", "JOUR"),
    ],
)
def test_entry_type(fields, bibtex_type, ris_type):
    assert export_bibtex_entry(**fields).type == bibtex_type
    assert rispy.loads(export_paper("ris", **fields))[0]["type_of_reference"] == ris_type


@pytest.mark.parametrize(
    ("publication_type", "container_tag", "zotero_type"),
    [
        ("Journal Article", "citation_journal_title", None),
        ("Book Chapter", "citation_inbook_title", "bookSection"),
        ("Conference Paper", "citation_conference_title", "conferencePaper"),
        ("Thesis", "citation_dissertation_institution", "thesis"),
        ("Book", "citation_series_title", "book"),
    ],
)
def test_meta_tags_name_the_container_by_type(publication_type, container_tag, zotero_type):
    paper = make_paper(journal="Stars", pages="2489-95", publication_types=(publication_type,))
    tags = dict(build_meta_tags(paper, with_abstract=False))
    assert [name for name, content in tags.items() if content == "Stars"] == [container_tag]
    assert (tags.get("DC.type"), tags["citation_lastpage"]) == (zotero_type, "2495")
    assert "citation_abstract" not in tags


def test_suffix_is_in_each_format_s_own_position():
    authors = (Author("Author", "Ada B.", "Jr"),)
    (person,) = export_bibtex_entry(authors=authors).persons["author"]
    assert (person.last_names, person.lineage_names) == (["Author"], ["Jr"])
    assert rispy.loads(export_paper("ris", authors=authors))[0]["authors"] == ["Author, Ada B., Jr"]
    assert json.loads(export_paper("csl", authors=authors))[0]["author"][0]["suffix"] == "Jr"


@pytest.mark.parametrize("format_name", IMPORTABLE_FORMATS)
@pytest.mark.parametrize(("pages", "expected_pages"), [("2489-95", "2489-2495"), ("1-3, 7-9", "1-3, 7-9")])
def test_suffix_and_full_pages_are_read_back(format_name, pages, expected_pages, reimport_paper):
    authors = (Author("Author", "Ada B.", "Jr"), Author("Writer", "C.", "III"))
    record = reimport_paper(format_name, authors=authors, pages=pages)
    assert (record.authors, record.pages) == (authors, expected_pages)


@pytest.mark.parametrize("format_name", IMPORTABLE_FORMATS)
def test_amendments_are_notes_whose_identifiers_are_not_read_as_the_paper_s(format_name, reimport_paper):
    amendments = (
        Amendment("expression of concern", "Stars. 2022;3:1. PMCID: PMC9", "10.1000/notice", "987654"),
    )
    text = export_paper(format_name, amendments=amendments)
    assert "Expression of concern in: Stars. 2022;3:1. https://doi.org/10.1000/notice" in text
    record = reimport_paper(format_name, amendments=amendments)
    assert (record.doi, record.pmid, record.pmcid, record.retracted) == ("", "", "", False)


def test_escaped_csv_cell_is_read_back_unchanged(reimport_paper):
    abstract = "The change was small (95% CI; -0.5 to 0.2);=0 in controls."
    assert reimport_paper("csv", abstract=abstract).abstract == abstract


@pytest.mark.parametrize("format_name", ["ris", "bibtex", "csv"])
def test_masters_thesis_is_read_back(format_name, reimport_paper):
    publication_types = ("Thesis", "Master's Thesis")
    record = reimport_paper(format_name, publication_types=publication_types)
    assert set(record.publication_types) == set(publication_types)
