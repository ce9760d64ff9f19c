"""Tests of one invented paper in every format: each gives the same record, and corruption only rejections."""

import gzip
import io
import json
import random
import tarfile
import zipfile

import pymarc
import pytest

from facetry.models.record import Author, Deletion, Notice, Record, Rejection, record_to_dict
from tests.indexer.sources.entries import list_titles, select_entries

TITLE, ABSTRACT, DOI = "Naïve cells at rest", "They rest. Then they divide.", "10.1000/xy"


def make_workbook(*sheets):
    """Return a minimal Excel file with one sheet for each list of rows in `sheets`.

    Unlike XlsxWriter's output it has no timestamp, so the seeded corruption is reproducible.
    """
    namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    rels_uri = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    numbers = range(len(sheets))
    sheet_xml = "".join(f'<sheet name="S{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in numbers)
    targets = "".join(
        f'<Relationship Id="r{n}" Type="{rels_uri}/worksheet" Target="worksheets/{n}.xml"/>' for n in numbers
    )
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": f'<Relationships><Relationship Type="{rels_uri}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook {namespace} xmlns:r="{rels_uri}">'
        f"<sheets>{sheet_xml}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships>{targets}</Relationships>",
    }

    def format_cell(value):
        return (
            f'<c t="inlineStr"><is><t>{value}</t></is></c>'
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
        )

    for number, rows in enumerate(sheets):
        body = "".join(f"<row>{''.join(map(format_cell, row))}</row>" for row in rows)
        parts[f"xl/worksheets/{number}.xml"] = (
            f"<worksheet {namespace}><sheetData>{body}</sheetData></worksheet>"
        )
    return make_zip(parts)


def make_zip(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def make_tar(content):
    data, member = io.BytesIO(), tarfile.TarInfo("a")
    member.size = len(content)
    with tarfile.open(fileobj=data, mode="w") as archive:
        archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def make_marc_record():
    """Return the sample paper as a pymarc record."""
    record = pymarc.Record(force_utf8=True)
    for tag, parts in [
        ("024", {"a": DOI, "2": "doi"}),
        ("100", {"a": "Doe, Ann,", "d": "1950-"}),
        ("245", {"a": f"{TITLE} /", "c": "by Ann Doe."}),
        ("260", {"c": "c2019."}),
        ("520", {"a": ABSTRACT}),
        ("700", {"a": "Roe, Bo."}),
    ]:
        record.add_field(pymarc.Field(tag, subfields=[pymarc.Subfield(*part) for part in parts.items()]))
    return record


PUBMED = f"""<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>Summer 2019</MedlineDate></PubDate></JournalIssue></Journal>
<ArticleTitle>Naïve <i>cells</i> at rest</ArticleTitle>
<Abstract><AbstractText>{ABSTRACT}</AbstractText></Abstract>
<AuthorList><Author><LastName>Doe</LastName><ForeName>Ann</ForeName></Author>
<Author><LastName>Roe</LastName><ForeName>Bo</ForeName></Author></AuthorList><Language>fre</Language></Article>
<MeshHeadingList><MeshHeading><DescriptorName>Cells</DescriptorName></MeshHeading></MeshHeadingList>
</MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">{DOI}</ArticleId></ArticleIdList>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="pmc">PMC1</ArticleId></ArticleIdList></Reference>
</ReferenceList></PubmedData></PubmedArticle></PubmedArticleSet>"""
NAMES = [{"family": "Doe", "given": "Ann"}, {"family": "Roe", "given": "Bo"}]
CSL = {
    "title": [TITLE],
    "author": NAMES,
    "issued": {"date-parts": [[2019]]},
    "DOI": DOI,
    "abstract": ABSTRACT,
}
GENERIC_JSON = {"title": TITLE, "authors": "Ann Doe, Bo Roe", "year": 2019, "doi": DOI, "abstract": ABSTRACT}
HEADER, ROW = (
    ["Title", "Authors", "Year", "DOI", "Abstract"],
    [TITLE, "Doe, Ann; Roe, Bo", 2019, DOI, ABSTRACT],
)
UNDECLARED_ENCODING_SAMPLES = {
    "ris": f"1.\nTY  - JOUR\nT1  - {TITLE}\nA1  - Doe, Ann\nA1  - Roe, Bo\nY2  - 2024/01/01\nY1  - 2019//\n"
    "DO  - http://dx.doi.org/10.1000/XY\nAB  - They rest.\nThen they divide.\n"
    f"N2  - {ABSTRACT}\nER\nLink to it\n",
    "medline": f"PMID- 7\nDP  - 2019 May\nTI  - {TITLE}\nLID - {DOI} [doi]\nAB  - They rest.\n      \n"
    "      Then they divide.\nFAU - Doe, Ann\nAU  - Doe A\nFAU - Roe, Bo\nAU  - Roe B\nMH  - *Cells\n",
    "wos": f"FN Web of Science\nVR 1.0\nPT J\nAU Doe, A\n   Roe, B\nAF Doe, Ann\n   Roe, Bo\nTI Naïve cells\n"
    f"   at rest\nAB {ABSTRACT}\nPY 2019\nDI {DOI}\nER\n\nEF\n",
    "endnote": f"%0 Journal Article\n%T {TITLE}\n%A Doe, Ann\n%A Roe, Bo\n%D 2019\n%R {DOI}\n%X {ABSTRACT}\n",
    "bibtex": '@string{c = "cells"}\n% @article{old,\n@InCollection{a, title = "{Naïve} " # c # { at rest},\n'
    f" author = {{Doe,\n Ann and Bo Roe}}, month = jan, crossref = {{B}}, funding_text 1={{x}},\n"
    f" doi = {{{DOI}}}, abstract = {{{ABSTRACT}}}, year = 2019}}\n",
    "csv": "My search\n\nTITLE,Author(s),Publication Year,DOI,Abstract\n,,,,\n"
    f'{TITLE},"Doe, Ann; Roe, Bo",2019,'
    f'{DOI},"They rest.\nThen they divide."\n',
    "semicolons": f'sep=;\n{";".join(HEADER)}\n{TITLE};"Doe, Ann; Roe, Bo";17.05.2019;{DOI};{ABSTRACT}\n',
    "wos_tabs": f"PT\tAF\tTI\tID\tAB\tPY\tDI\n"
    f"J\tDoe, Ann; Roe, Bo\t{TITLE}\tCELLS\t{ABSTRACT}\t2019\t{DOI}\t\n",
}
UNICODE_SAMPLES = {
    "json_lines": json.dumps(GENERIC_JSON, ensure_ascii=False) + "\n",
    "json_array": json.dumps([GENERIC_JSON], indent=1),
    "csl": json.dumps([CSL | {"id": "ITEM-1", "title": TITLE}]),
    "crossref": json.dumps({"status": "ok", "message": {"items": [CSL]}}),
    "openalex": json.dumps(
        {
            "id": "https://openalex.org/W1",
            "display_name": TITLE,
            "publication_year": 2019,
            "doi": f"https://doi.org/{DOI}",
            "authorships": [{"author": {"display_name": "Ann Doe"}}, {"raw_author_name": "Roe, Bo"}],
            "abstract_inverted_index": {"divide.": [4], "They": [0], "rest.": [1], "Then": [2], "they": [3]},
        }
    ),
    "pubmed": PUBMED,
    "atom": f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:a="http://arxiv.org/schemas/atom"><entry>
<id>http://arxiv.org/abs/1905.00001v2</id><title>{TITLE}</title><summary>{ABSTRACT}</summary><a:doi>{DOI}</a:doi>
<author><name>Ann Doe</name></author><author><name>Bo Roe</name></author></entry></feed>""",
    "oai": f"""<OAI-PMH><ListRecords><record><header><identifier>oai:x:1</identifier></header><metadata><dc>
<title>{TITLE}</title><creator>Doe, Ann</creator><creator>Roe, Bo</creator><date>2021-01-01T10:00:00Z</date>
<date>2019</date><description>A thesis</description><description>&lt;p&gt;{ABSTRACT}&lt;/p&gt;</description>
<identifier>https://doi.org/{DOI}</identifier></dc></metadata></record></ListRecords></OAI-PMH>""",
    "endnote_xml": f"""<xml><records><record><contributors><authors><author><style>Doe, Ann</style></author>
<author>Roe, Bo</author></authors></contributors><titles><title>{TITLE}</title></titles>
<dates><year>2019</year></dates><abstract>{ABSTRACT}</abstract>
<electronic-resource-num>{DOI}</electronic-resource-num></record></records></xml>""",
}
SAMPLES = {name: text.encode() for name, text in (UNDECLARED_ENCODING_SAMPLES | UNICODE_SAMPLES).items()} | {
    "marc": make_marc_record().as_marc(),
    "marc_with_wrong_leader": make_marc_record().as_marc()[:9] + b" " + make_marc_record().as_marc()[10:],
    "marcxml": pymarc.record_to_xml(make_marc_record(), namespace=True),
    "excel": make_workbook([["Notes"]], [["My search"], HEADER, ROW]),
    "gzip": gzip.compress(PUBMED.encode(), mtime=0),
    "zip": make_zip({"a/b": UNDECLARED_ENCODING_SAMPLES["ris"], "__MACOSX/a/._b": "x", "a/.DS_Store": "x"}),
    "tar": make_tar(UNDECLARED_ENCODING_SAMPLES["ris"].encode()),
    "tar_gz_in_zip": make_zip(
        {"a": gzip.compress(make_tar(UNDECLARED_ENCODING_SAMPLES["csv"].encode()), mtime=0)}
    ),
}


def get_main_fields(entries):
    return [
        (entry.id, entry.title, entry.authors, entry.year, entry.abstract, entry.doi)
        for entry in entries
        if not isinstance(entry, Notice)
    ]


EXPECTED = [("", TITLE, (Author("Doe", "Ann"), Author("Roe", "Bo")), 2019, ABSTRACT, DOI)]


@pytest.mark.parametrize("name", SAMPLES)
def test_format_is_detected_from_content(read_file, name):
    assert get_main_fields(read_file(SAMPLES[name])) == EXPECTED


@pytest.mark.parametrize("name", UNDECLARED_ENCODING_SAMPLES)
def test_encoding_and_line_ending_do_not_affect_records(read_file, name):
    for encoding, end in [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("cp1252", "\r")]:
        assert (
            get_main_fields(read_file(UNDECLARED_ENCODING_SAMPLES[name].replace("\n", end).encode(encoding)))
            == EXPECTED
        ), encoding


@pytest.mark.parametrize(
    "name", ["ris", "medline", "wos", "endnote", "bibtex", "wos_tabs", "json_lines", "csl"]
)
def test_concatenated_files_yield_all_records(read_file, name):
    assert get_main_fields(read_file((b"\xef\xbb\xbf" + SAMPLES[name]) * 2)) == EXPECTED * 2


@pytest.mark.parametrize("name", SAMPLES)
def test_corrupt_input_yields_entries_without_raising(read_file, name):
    generator = random.Random(name)
    corrupt_fragments = [
        b"",
        b'"',
        b"{",
        b"}",
        b"[",
        b"\\",
        b"\n",
        b"\0",
        b"\xff",
        b"<",
        b"&",
        b",",
        b"\\ud800",
        b"null",
        b"9",
    ]
    for _ in range(40):
        data = bytearray(SAMPLES[name])
        for _ in range(generator.randint(1, 3)):
            offset = generator.randrange(min(len(data), 2000) + 1)
            fragment = generator.choice(corrupt_fragments)
            data[offset : offset + generator.choice([0, len(fragment), len(fragment), 20, len(data)])] = (
                fragment
            )
        for entry in read_file(bytes(data)):
            assert isinstance(entry, Record | Deletion | Rejection | Notice)
            if isinstance(entry, Record):
                assert b"\\u0000" not in json.dumps(record_to_dict(entry), ensure_ascii=False).encode()


def test_record_to_dict_round_trips_through_json_reader(read_file):
    [record] = read_file(PUBMED)
    [reread_record] = read_file(json.dumps(record_to_dict(record)))
    assert record_to_dict(reread_record) == record_to_dict(record)
    assert list(record_to_dict(record))[:5] == ["id", "title", "authors", "year", "abstract"]


def test_pubmed_xml_sections_retraction_and_deletion(read_file):
    parts = '<AbstractText Label="AIM">10<sup>5</sup> cells.</AbstractText><AbstractText Label="RESULTS">'
    notice = (
        '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"/></CommentsCorrectionsList>'
    )
    text = PUBMED.replace("<AbstractText>", parts).replace("</Article>", f"</Article>{notice}")
    record, deletion = read_file(
        text.replace("</PubmedArticle>", "</PubmedArticle><DeleteCitation><PMID>9</PMID></DeleteCitation>")
    )
    assert record.abstract == f"AIM: 10⁵ cells.\nRESULTS: {ABSTRACT}"
    assert (record.retracted, record.subjects, record.language, record.pmcid) == (True, ("Cells",), "fr", "")
    assert deletion == Deletion(Record(pmid="9"))


def test_arxiv_snapshot_id_date_and_withdrawal(read_file):
    papers = [
        {"id": "hep-th/9901001", "comments": "This paper has been withdrawn by the author"},
        {
            "id": "0704.0001",
            "comments": "Revision of the withdrawn earlier version",
            "categories": "gr-qc hep-th",
        },
    ]
    common = {"title": r"On $\alpha$" + "\0\ud800", "update_date": "2024-01-01"}
    old, new = read_file("\n".join(json.dumps(paper | common) for paper in papers))
    assert (old.id, old.arxiv, old.date, old.retracted) == (
        "hep-th/9901001",
        "hep-th/9901001",
        "1999-01",
        True,
    )
    assert (new.title, new.date, new.retracted, new.subjects) == (
        r"On $\alpha$",
        "2007-04",
        False,
        ("gr-qc", "hep-th"),
    )


@pytest.mark.parametrize(
    ("text", "retracted"),
    [
        ("PMID- 1\nTI  - A\nPT  - Retracted Publication\n", True),
        ("PMID- 1\nTI  - A\nPT  - Retraction of Publication\n", False),
        ("Title,Document Type\nA,Article; Retracted Publication\n", True),
        ("TY  - JOUR\nTI  - RETRACTED: A\nER  - \n", True),
        ("TY  - JOUR\nTI  - Retracted papers and their authors\nER  - \n", False),
        ('{"title": "A", "authorships": [], "is_retracted": true}', True),
        ('{"title": ["A"], "issued": {}, "updated-by": [{"type": "retraction"}]}', True),
        ('{"title": ["A"], "issued": {}, "update-to": [{"type": "retraction"}]}', False),
    ],
)
def test_retraction_flag_is_read_from_each_format(read_file, text, retracted):
    assert [entry.retracted for entry in read_file(text) if isinstance(entry, Record)] == [retracted]


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        ("DB  - Scopus\nC2  - 123456", "123456"),
        ("DB  - Embase\nC5  - 123456\nAN  - 654321", "123456"),
        ("DP  - NLM\nAN  - 123456", "123456"),
        ("DB  - Ovid MEDLINE(R)\nID  - 123456", "123456"),
        ("DB  - ERIC\nAN  - 123456\nID  - 123456", ""),
        ("N1  - Erratum in: PMID: 123456", ""),
    ],
)
def test_ris_pmid_tag_depends_on_database(read_file, lines, pmid):
    assert read_file(f"TY  - JOUR\nT1  - A\n{lines}\nER  - \n")[0].pmid == pmid


def test_ris_records_without_start_or_end_tag_are_read(read_file):
    records = read_file(
        "TY  - JOUR\nTI  - A\nTY  - JOUR\nTI  - B\nER  -\nTI  - C\nER  -\nTY  - JOUR\nTI  - D"
    )
    assert list_titles(records) == ["A", "B", "C", "D"]
    assert "it has no ER line (also at line 8)" in records[-2].message


def test_bibtex_crossref_braced_names_and_journal_macros(read_file):
    child, parent = read_file(
        "@incollection{a, title={A}, crossref={B}, author={{Doe and Roe Ltd} and Bo {Le Roe} and others},\n"
        " eprint={2401.01234}, journal={\\apj}}\n@book{b, title={B}, date={2001-02}}"
    )
    assert child.authors == (Author("Doe and Roe Ltd"), Author("Le Roe", "Bo"))
    assert (child.date, child.arxiv, child.journal) == ("2001-02", "2401.01234", "The Astrophysical Journal")
    assert parent.publication_types == ("Book",)


def test_marc_8_is_decoded(read_file):
    data = make_marc_record().as_marc().replace("ï".encode(), b"\xe8i")
    assert get_main_fields(read_file(data)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ('{"title": "A"}\n{"title": \n{"title": "B"}', 2, "not valid JSON"),
        ('{"title": \n{"title": "A"}\n{"title": "B"}', 1, "not valid JSON"),
        (b'{"title": "A"}\n{"title": "\xff"}\n{"title": "B"}', 2, "encoding"),
        ('{"title": "A"}\n' + "[" * 1_000_000 + '\n{"title": "B"}', 2, "nested"),
        ('{"title": "A"}\n{"year": 2020}\n{"title": "B"}', 2, "neither a title"),
        ('{"title": "A"}\n{"title": "' + "x" * 10_001 + '"}\n{"title": "B"}', 2, "limit"),
        ('[{"title": "A"},\n{"title": "B"},\n{"title": ', 3, "nothing after this"),
        ("@misc{a, title={A}}\n@misc{x, title={X}\n@misc{a, title={B}}", 2, "missing brace"),
        ('title,year\nA,2020\n"X,2020\n"B",2020\n', 3, "quotation mark"),
        ("title,year\nA,2020\nX, Y,2020\nB,2020\n", 3, "this row has 3"),
        ("@misc{a, title={A}}\n@misc{x, title={X} year={2020}}\n@misc{b, title={B}}", 2, "comma"),
        ("title,year\nA,2020\nB,2020\nTotal,4040\n", 4, "totals"),
        ('{"title": "A"}\n{"title": "X", "date": "01/02/03"}\n{"title": "B"}', 2, "four digits"),
    ],
    ids=range(13),
)
def test_malformed_record_does_not_affect_other_records(read_file, content, line, cause):
    entries = read_file(content)
    [rejection] = select_entries(entries, Rejection)
    assert rejection.location.endswith(f"export, line {line}")
    assert cause in rejection.reason
    assert list_titles(entries) == ["A", "B"]


def test_unknown_columns_are_reported_and_can_be_mapped(read_file):
    table = "Nr;Heading;Title\n7;A;Dr\n"
    notice, record = read_file(table, columns={"title": "heading", "id": "NR", "year": "Yr"})
    assert (record.id, record.title) == ("7", "A")
    assert 'no column for abstract, authors, "Yr"' in notice.message
    [rejection] = read_file("Nr;Heading\n7;A\n", "a.csv")
    assert "Nr, Heading" in rejection.reason
    assert "--map" in rejection.reason


def test_table_parses_misquoted_cells_python_lists_and_date_serials(read_file):
    [record] = read_file(
        "title,authors,date,pmid,abstract\n"
        '"The "best" cell, by far","[\'Ann Doe\', \'Bo Roe\']",43602,1234567.0,[No abstract available]\n'
    )
    assert (record.title, record.date, record.pmid) == ('The "best" cell, by far', "2019-05-17", "1234567")
    assert (len(record.authors), record.abstract) == (2, "")


def test_table_infers_date_order_and_reports_rounded_pmid(read_file):
    _, *records, notice = read_file(
        'title,date,pmid\nA,01/02/2024,"1,234,567"\nB,17/05/2024,1.23E+06\nC,"2,024",1.234567E+06\n'
    )
    assert [record.date for record in records] == ["2024-02-01", "2024-05-17", "2024"]
    assert [record.pmid for record in records] == ["1234567", "", "1234567"]
    assert notice.location.endswith("line 3")
    assert '"1.23E+06" is no pmid' in notice.message


def test_table_with_one_field_per_row_is_read(read_file):
    paper = f'"TITLE","{TITLE}"\n"AUTHOR NAMES","Doe, Ann","Roe, Bo"\n"PUBLICATION YEAR","2019"\n'
    paper += f'"ABSTRACT","{ABSTRACT}"\n"DOI","{DOI}"\n\n'
    assert get_main_fields(read_file(f'"SEARCH QUERY","cells"\n\n{paper * 2}', "records.csv")) == EXPECTED * 2


@pytest.mark.parametrize(
    "template",
    [
        "TY  - JOUR\nTI  - Films\nAB  - {}\nER  - \n",
        '{{"title": "Films", "abstract": "{}"}}',
        "<PubmedArticle><MedlineCitation><Article><Abstract><AbstractText>{}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>",
        "<article><front><article-meta><abstract><p>{}</p></abstract></article-meta></front></article>",
    ],
    ids=["ris", "json", "pubmed", "jats"],
)
def test_scripts_and_fractions_in_abstract_are_retained(read_file, template):
    fraction = "<m:math xmlns:m='urn:example'><m:mfrac><m:mn>3</m:mn><m:mn>4</m:mn></m:mfrac></m:math>"
    [record] = read_file(template.format(f"Each km<sup>2</sup> loses {fraction} of its SO<sub>2</sub>."))
    assert record.abstract == "Each km² loses 3/4 of its SO₂."
