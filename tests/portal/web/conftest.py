"""Fixtures for the web tests: a collection of edge cases, and an application without Solr."""

import json
import socket

import pytest

from facetry.models.record import Author, Notice, Record, Rejection
from indexer.jobs.locking import open_store_for_writing
from indexer.store.importer import Importer
from indexer.store.overrides.corrections import edit_paper
from indexer.store.store import CollectionProfile, Store
from portal.web.app import create_app
from solr_config.client import SolrClient

MARKUP = '<xss onclick="alert(1)">\'&amp;'
ONTOLOGY = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix mesh: <http://id.nlm.nih.gov/mesh/> .
@prefix : <http://example.org/> .
:disease a skos:Concept; skos:prefLabel "Diseases <xss>"@en .
:stuff a skos:Concept; skos:prefLabel "Matter"@en .
mesh:D000544 a skos:Concept; skos:prefLabel "Alzheimer disease"@en; skos:broader :disease; skos:related :odd;
    skos:altLabel "senile dementia"@en, "<xss>memory loss"@en; skos:definition "A \\"<xss>\\" disease."@en .
:odd a skos:Concept; skos:prefLabel "amyloid <xss> plaque"@en; skos:broader :disease .
:angstrom a skos:Concept; skos:prefLabel "Ångström layer"@en; skos:broader :stuff .
:zinc a skos:Concept; skos:prefLabel "zinc"@en; skos:broader :stuff .
:boron a skos:Concept; skos:prefLabel "boron"@en; skos:broader :stuff .
"""
ABSTRACT = (
    "Alzheimer disease is a common cause of death. We measured zinc in the amyloid <xss> plaque of patients. "
    "We found that zinc reduces oxidative stress. Boron does not cause Alzheimer disease."
)
PAPERS = [
    {
        "id": "hep-th/9901001",
        "title": f"Zinc {MARKUP} in senile dementia",
        "authors": [{"family": "Zeta", "given": "Author"}, {"family": f"O'Placeholder {MARKUP}"}],
        "journal": f'Notes, "Letters" & more {MARKUP}',
        "keywords": [MARKUP],
        "subjects": [MARKUP],
        "doi": "10.1000/a<b>#c",
        "url": "javascript:alert(1)",
        "date": "2020-05-07",
        "pages": "10-19",
        "subheadings": [f"{MARKUP}/therapy"],
        "major_topics": [f"{MARKUP}/therapy"],
        "trial_numbers": ["NCT00000001", MARKUP],
        "journal_reference": f"Notes 1, 10 {MARKUP}",
        "amendments": [
            {"kind": "expression of concern", "citation": f"Notes 3:1 {MARKUP}", "pmid": "9"},
            {"kind": "erratum", "citation": "Notes 2:1", "doi": "10.1000/e"},
        ],
    },
    {
        "id": "/odd//../id?#%41",
        "title": "Zinc and the ageing brain",
        "authors": [{"family": "Ångström", "given": "Author"}, {"family": "Beta", "given": "Author"}],
        "journal": "Line\nbreak: a|b + 100%",
        "date": "1950",
        "retracted": True,
    },
    {
        "id": "undated",
        "title": "Zinc without a date",
        "authors": [{"family": "Müller", "given": "Author"}],
        "full_text": [{"section": f"Methods {MARKUP}", "text": f"We weighed the zinc twice. {MARKUP}"}],
    },
]


@pytest.fixture(scope="session")
def edge_case_collection(facetry, home_settings, tmp_path_factory):
    """The name of a collection whose values contain markup, separators, accents and missing fields."""
    directory = tmp_path_factory.mktemp("awkward")
    lines = [json.dumps(paper | {"abstract": ABSTRACT}) for paper in PAPERS]
    lines.append(json.dumps({"id": "bare", "title": "A title alone"}))
    (directory / "papers.jsonl").write_text("\n".join(lines), encoding="utf-8")
    (directory / "awkward.ttl").write_text(ONTOLOGY, encoding="utf-8")
    facetry("index", directory / "papers.jsonl", "--ontology", directory / "awkward.ttl", "-c", "awkward")
    with Store.open(home_settings.home, "awkward") as store:
        store.set_setting(
            "profile", CollectionProfile(title=f"Awkward {MARKUP}", contact=MARKUP, open_full_text=True)
        )
    return "awkward"


@pytest.fixture(scope="session")
def app_without_solr(home_settings, sample):
    """An application whose Solr URL is a port that this fixture binds without listening."""
    with socket.socket() as reserved_socket:
        reserved_socket.bind(("127.0.0.1", 0))
        yield create_app(
            home_settings,
            SolrClient(f"http://user:hunter2@127.0.0.1:{reserved_socket.getsockname()[1]}/solr"),
        )


@pytest.fixture(scope="session")
def create_review_collection():
    """A function that creates the collection "review" in a home, without Solr, so that nothing is published.

    It has two imports, a merged paper, an edit (override 1), and a doubtful pair whose ids start with "-".
    """
    authors = (Author("Author", "A."),)
    merged = Record(title="Étude of quokka burrows", doi="10.1000/q", authors=authors, date="2020")
    first_entries = [
        Record(id="-a", title=f"Zinc in mice {MARKUP}", authors=authors, date="2020", abstract="One.\nTwo."),
        Record(id="--b", title="Boron in mice", date="2021"),
        merged,
        *(Rejection(f"a.ris, line {line}", MARKUP) for line in range(1, 251)),
        Notice("a.ris", "name the encoding with --encoding"),
    ]
    second_entries = [Record(id="other", title=merged.title, doi=merged.doi), Record(id="c", title="Gold")]

    def create_collection(home):
        with open_store_for_writing(home, "review", create=True) as store, store.transaction():
            store.set_setting("profile", CollectionProfile(title=MARKUP, published=False))
            for source, entries in (("a.ris", first_entries), ("b.ris", second_entries)):
                Importer(store, source).import_entries(entries)
            edit_paper(store, "c", {"title": f"Silver {MARKUP}"})
            store.execute("REPLACE INTO link VALUES (1, 2, 'doubtful', 1)")

    return create_collection
