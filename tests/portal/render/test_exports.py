"""Every export, read back by an independent parser and by the importer."""

import csv
import io
import json
import time

import feedparser
import pybtex.database
import pyoxigraph
import pytest
import rispy
from msgspec import structs
from pylatexenc.latex2text import LatexNodes2Text

from facetry.models.annotation import Annotation, KnowledgeObject, Relation, Sentence
from facetry.models.record import Author, Record
from facetry.text.spreadsheet import unescape_formulas
from indexer.catalog.reader import Paper
from indexer.store.store import CollectionProfile, Store
from portal.render.exports import EXPORT_FORMATS, selection, spreadsheet
from portal.render.exports.reference import Reference
from portal.search import executor

TITLE = '=SUM(A1) of 50% "cores" & {cusps #1 in Müller_halos @article{x, \\input ~ $5'
NOTE = "first line\nER  - \r\nTY  - JOUR\n}}} second"
RECORD = Record(
    id="10.1000/a b#1",
    authors=(Author("van der Author", "Zoë A."), Author("Cores and Cusps Collaboration"), Author("B", "C")),
    date="2021-03-09",
    doi="10.1000/a_b",
    pmid="123456",
    pmcid="PMC77",
    arxiv="2103.01234",
    journal="Stars & Dust",
    volume="12",
    issue="3",
    pages="100-110",
    language="en",
    keywords=("halos, cold", "cores"),
    retracted=True,
)
HALO = "http://example.org/halo"
PREFIXES = {"rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "f": "urn:facetry:schema:"}


def make_reference(record=RECORD, relations=(), note=""):
    sentences = (
        Sentence(TITLE, "title"),
        Sentence('-1 "gas" forms halos \\ }.', "result", heading="RESULTS"),
    )
    objects = (KnowledgeObject("gas", "gas <b>", "no IRI"), KnowledgeObject("halo", "halo", HALO))
    return Reference(Paper(record, Annotation(sentences, objects, relations, {}), ""), "c", True, note)


def export_references(format_name, *references):
    return "".join(EXPORT_FORMATS[format_name].write(references))


def load_graph(text):
    store = pyoxigraph.Store()
    store.load(text, pyoxigraph.RdfFormat.TURTLE)
    return store


def run_sparql(text, query):
    return [tuple(term.value for term in row) for row in load_graph(text).query(query, prefixes=PREFIXES)]


def parse_bibtex(text):
    return list(pybtex.database.parse_string(text, "bibtex").entries.values())


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


TITLE_PARSERS = {
    "ris": lambda text: [entry["title"] for entry in rispy.loads(text)],
    "bibtex": lambda text: [entry.fields["title"][1:-1] for entry in parse_bibtex(text)],
    "csl": lambda text: [item["title"] for item in json.loads(text)],
    "csv": lambda text: [row["title"] for row in parse_csv(text)],
    "ttl": lambda text: [
        t for (t,) in run_sparql(text, "SELECT ?t {?p <http://purl.org/dc/terms/title> ?t}")
    ],
}


def test_ris_keeps_special_characters_in_their_fields():
    (entry,) = rispy.loads(export_references("ris", make_reference(note=NOTE)))
    assert (entry["title"], entry["year"], entry["end_page"]) == (TITLE, "2021", "110")
    assert entry["authors"] == ["van der Author, Zoë A.", "Cores and Cusps Collaboration,", "B, C"]
    assert entry["notes"] == ["Retracted or withdrawn", " ".join(NOTE.split())]


def test_bibtex_has_unique_keys_and_escapes_tex():
    entries = parse_bibtex(export_references("bibtex", *[make_reference(note=NOTE)] * 3))
    assert [entry.key for entry in entries] == [f"vanderauthor2021sum{suffix}" for suffix in ("", "-2", "-3")]
    assert len(entries[0].persons["author"]) == 3
    assert "\\input" not in entries[0].fields["title"]
    assert LatexNodes2Text().latex_to_text(entries[0].fields["journal"]) == "Stars & Dust"
    assert entries[0].fields["note"].startswith("Retracted")


def test_csl_has_names_and_dates_in_parts():
    (item,) = json.loads(export_references("csl", make_reference()))
    assert item["author"][:2] == [
        {"family": "van der Author", "given": "Zoë A."},
        {"literal": "Cores and Cusps Collaboration"},
    ]
    assert (item["issued"], item["status"]) == ({"date-parts": [[2021, 3, 9]]}, "retracted")


def test_csv_escapes_formulas():
    (row,) = parse_csv(export_references("csv", make_reference(note=NOTE)))
    assert (row["title"], row["retracted"]) == (f"'{TITLE}", "yes")
    assert row["note"].endswith(NOTE)
    assert "".join(spreadsheet.write_csv_table(["a=1"], [[-1]])) == "\ufeffa=1\r\n-1\r\n"


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "cell",
    ["=1", " +1", "\t@a", "x;=1+1", "x\t-1", 'x;"=1"', "a, b; =1;+2", "x\r\n=1", "x;＝1", "x;'=1", "'-1"],
)
def test_csv_has_no_formula_under_any_delimiter(cell, delimiter):
    text = "".join(spreadsheet.write_csv_table(["a", "b"], [[cell, cell]]))
    cells = [value for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for value in row]
    assert [value for value in cells if value.lstrip(' \t"').startswith(tuple("=+-@＝"))] == []
    assert unescape_formulas(parse_csv(text)[0]["b"]) == cell


@pytest.mark.parametrize("format_name", ["ris", "bibtex", "csl", "csv"])
def test_export_round_trips_through_the_importer(format_name, facetry, tmp_path):
    path = tmp_path / f"export.{EXPORT_FORMATS[format_name].suffix}"
    path.write_bytes(export_references(format_name, make_reference(note=NOTE)).encode())
    record = json.loads(facetry("read", path).stdout)
    assert (record["title"], record["abstract"]) == (TITLE, make_reference().abstract)
    assert tuple(Author(**author) for author in record["authors"]) == RECORD.authors
    assert (record["date"][:7], tuple(record["keywords"])) == ("2021-03", RECORD.keywords)
    for field in ("doi", "pmid", "pmcid", "arxiv", "journal", "volume", "issue", "pages", "retracted"):
        assert record[field] == getattr(RECORD, field)


@pytest.mark.parametrize("qualifier", [None, "negated", "hedged", "investigated", "comparison", "retracted"])
def test_turtle_asserts_only_unqualified_relations(qualifier):
    flags = {} if qualifier in (None, "retracted") else {f"is_{qualifier}": True}
    relation = Relation(1, "gas", "form in", "halo", "grammatical", **flags)
    reference = make_reference(structs.replace(RECORD, retracted=qualifier == "retracted"), (relation,), NOTE)
    text = export_references("ttl", reference)
    assert run_sparql(text, f"SELECT ?p {{<urn:facetry:term:gas> ?p <{HALO}>}}") == (
        [] if qualifier else [("urn:facetry:predicate:form+in",)]
    )
    described = run_sparql(
        text,
        f"""SELECT ?negated ?hedged ?retracted ?text {{?r rdf:object <{HALO}>; f:negated ?negated;
        f:hedged ?hedged; f:paper/f:retracted ?retracted; f:sentence/f:text ?text}}""",
    )
    expected = [str(qualifier == name).lower() for name in ("negated", "hedged", "retracted")]
    assert described == [(*expected, reference.paper.annotation.sentences[1].text)]


def test_turtle_does_not_assert_what_a_later_paper_denies():
    relation = Relation(1, "gas", "form", "halo", "grammatical")
    papers = [
        make_reference(Record(id=str(negated)), (structs.replace(relation, is_negated=negated),))
        for negated in (False, True)
    ]
    text = export_references("ttl", *papers)
    assert run_sparql(text, f"SELECT ?p {{<urn:facetry:term:gas> ?p <{HALO}>}}") == []
    assert sorted(run_sparql(text, "SELECT ?n {?r f:negated ?n}")) == [("false",), ("true",)]


@pytest.mark.parametrize("format_name", EXPORT_FORMATS)
def test_export_contains_all_results(format_name, client, monkeypatch):
    monkeypatch.setattr(selection, "BATCH_SIZE", 7)
    monkeypatch.setattr(executor, "IDS_PER_REQUEST", 9)
    for search in ("", "q=dark+matter&not=year:2022", "q=nosuchword"):
        expected = [
            paper["title"] for paper in client.get(f"/api/papers/search?{search}&limit=200").json["papers"]
        ]
        response = client.get(f"/papers/export/{format_name}?{search}&limit=1&page=2")
        assert response.is_streamed
        assert response.headers["X-Total-Count"] == str(len(expected))
        assert sorted(TITLE_PARSERS[format_name](response.text)) == sorted(expected)
        assert ("Retracted or withdrawn" in response.text) or search


def test_the_sentences_view_exports_the_papers_of_its_sentences(client):
    search = "q=dark+matter+AND+galaxies&limit=200"
    expected_ids = {
        paper["id"] for paper in client.get(f"/api/papers/search?{search}&view=sentences").json["papers"]
    }
    assert {
        item["id"] for item in client.get(f"/papers/export/csl?{search}&view=sentences").json
    } == expected_ids
    assert 0 < len(expected_ids) < client.get(f"/api/papers/search?{search}").json["total"]


def test_export_of_selected_ids(client):
    parameters = {"id": ["sample-003", "sample-001", "sample-003"], "q": "graphene"}
    path = "/papers/export/csl"
    for response in (client.get(path, query_string=parameters), client.post(path, data=parameters)):
        assert [item["id"] for item in response.json] == ["sample-003", "sample-001"]
    assert client.get(f"{path}?id=sample-001&id=missing").status_code == 404
    assert client.post(path, data={"id": ["x"] * (selection.MAX_SELECTED_PAPERS + 1)}).status_code == 400
    assert client.get("/papers/export/doc").status_code == 404


def test_export_command_matches_the_download(client, facetry):
    process = facetry("export", "dark", "matter", "--format", "bibtex", "--not", "year:2022")
    assert process.stdout == client.get("/papers/export/bibtex?q=dark+matter&not=year:2022").text
    assert f"Exported {len(parse_bibtex(process.stdout))} papers" in process.stderr


def test_the_feed_is_valid_and_flags_retractions(client):
    response = client.get("/papers/feed")
    feed = feedparser.parse(response.data)
    assert (feed.bozo, feed.version, len(feed.entries)) == (False, "atom10", 80)
    assert len({entry.id for entry in feed.entries}) == 80
    assert all(entry.updated_parsed and entry.link.startswith("http://localhost/") for entry in feed.entries)
    assert any(entry.title.startswith("[Retracted") for entry in feed.entries)
    assert client.get("/papers/feed", headers={"If-None-Match": response.headers["ETag"]}).status_code == 304
    empty = feedparser.parse(client.get("/papers/feed", query_string={"q": "<zz>\x01&"}).data)
    assert (empty.bozo, empty.entries, empty.feed.title[:5]) == (False, [], "<zz>&")


def test_feed_entry_is_updated_by_a_retraction(client, facetry, home_settings, jsonl, name):
    def get_entry_by_title():
        return {entry.title: entry for entry in feedparser.parse(client.get(f"/{name}/feed").data).entries}

    records = [{"id": "a", "title": "Cold halos"}, {"id": "b", "title": "Warm disks"}]
    facetry("index", jsonl(*records), "-c", name)
    earlier = get_entry_by_title()
    time.sleep(1)  # times are in whole seconds
    facetry("index", jsonl(records[0] | {"retracted": True}, records[1]), "-c", name)
    later = get_entry_by_title()
    retracted = later["[Retracted or withdrawn] Cold halos"]
    assert retracted.published == earlier["Cold halos"].published == earlier["Cold halos"].updated
    assert retracted.updated > retracted.published
    assert later["Warm disks"].updated == earlier["Warm disks"].updated


def test_exports_follow_imports_reindexing_and_profile_changes(
    client, facetry, home_settings, jsonl, name, monkeypatch
):
    records = [
        {"id": f"p{n}", "title": f"Halo {n}", "year": 2024, "abstract": "Secret gas forms halos."}
        for n in range(12)
    ]
    facetry("index", jsonl(*records), "-c", name)
    facetry("index", jsonl({"id": "late", "title": "An old halo", "year": 1990}), "-c", name)
    assert feedparser.parse(client.get(f"/{name}/feed?q=halo").data).entries[0].title == "An old halo"

    monkeypatch.setattr(selection, "BATCH_SIZE", 2)
    streaming_response = client.get(f"/{name}/export/csl")
    facetry("reindex", "-c", name)
    assert len(streaming_response.json) == 13

    paths = [f"/{name}/feed", *(f"/{name}/export/{format_name}" for format_name in EXPORT_FORMATS)]
    assert all("gas forms halos" in client.get(path).text for path in paths)
    with Store.open(home_settings.home, name) as store:
        store.set_setting("profile", CollectionProfile(export_abstracts=False))
    for path in paths:
        text = client.get(path).text
        assert "Halo 3" in text
        assert "gas forms halos" not in text


def test_export_of_a_whole_collection_follows_its_sort_and_each_publication(client, facetry, jsonl, name):
    def export_ids(sort):
        return [item["id"] for item in client.get(f"/{name}/export/csl?sort={sort}").json]

    records = [{"id": f"p{year}", "title": f"Halos of {year}", "year": year} for year in range(2000, 2030)]
    expected_ids = [record["id"] for record in records]
    facetry("index", jsonl(*records), "-c", name)
    assert export_ids("oldest") == expected_ids
    assert export_ids("newest") == expected_ids[::-1]
    facetry("index", jsonl({"id": "added", "title": "An old halo", "year": 1990}), "-c", name)
    assert export_ids("oldest") == ["added", *expected_ids]


def test_section_headings_have_one_punctuation_mark(client, facetry, jsonl, name):
    abstract = "BACKGROUND: Halos are common. Methods. We count halos. Results - Most halos are small."
    facetry("index", jsonl({"id": "p", "title": "Halos", "abstract": abstract}), "-c", name)
    assert client.get(f"/{name}/export/csl").json[0]["abstract"] == (
        "BACKGROUND: Halos are common. Methods: We count halos. Results: Most halos are small."
    )
    page = client.get(f"/{name}/paper/p").text
    assert all(f"<b>{label}.</b>" in page for label in ("Background", "Methods", "Results"))


@pytest.mark.parametrize("path", ["export/ris", "feed"])
def test_notices_are_in_headers(client, sample, path):
    assert "X-Notice" not in client.get(f"/{sample}/{path}?q=axion").headers
    response = client.get(f"/{sample}/{path}", query_string={"q": "axion", "yaer": 2020, "é\r\nb": "1"})
    assert response.headers.getlist("X-Notice") == [
        "There is no parameter `yaer`, so it was left out.",
        "There is no parameter `%C3%A9%0D%0Ab`, so it was left out.",
    ]
