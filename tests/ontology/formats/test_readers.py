"""Reading, caching and downloading ontologies in every format."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyoxigraph
import pytest

from facetry.errors import InputError, ServiceError
from ontology import load_vocabulary
from ontology.concept import Category, ConceptLink
from ontology.downloads import DOWNLOAD_URLS

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix physh: <https://physh.org/rdf/2018/01/01/core#> .
"""
SKOS_TURTLE = f"""{PREFIXES}
:partOf rdfs:subPropertyOf skos:related ; rdfs:label "is a part of" .
:sky a skos:Concept ; skos:prefLabel "Himmel"@de, "Sky"@en ; skos:narrower :star .
:star a skos:Concept ; skos:prefLabel "Stars" ; skos:altLabel "Suns"@en, "Étoiles"@fr ; :partOf :sky .
:old a skos:Concept ; skos:prefLabel "Fixed stars" ; owl:deprecated true ; skos:broader :star .
:dwarf a skos:Concept ; skos:prefLabel "Dwarfs" ; skos:broader :old ; skos:definition "Small ones." .
"""
EXAMPLE_NAMESPACE = "http://example.org/"


@pytest.fixture
def load_concepts(tmp_path):
    def write_and_load(content, name="terms.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return {
            concept.label: concept
            for concept in load_vocabulary(str(tmp_path / name), tmp_path / "cache").concepts
        }

    return write_and_load


@pytest.fixture
def server():
    """A loopback HTTP server that serves `responses` by path and records `requested_paths`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requested_paths.append(self.path)
            body = self.server.responses.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as http_server:
        http_server.responses, http_server.requested_paths = {}, []
        http_server.url = f"http://127.0.0.1:{http_server.server_port}"
        threading.Thread(target=http_server.serve_forever, args=(0.01,), daemon=True).start()
        yield http_server
        http_server.shutdown()


def convert_turtle(turtle, syntax):
    return pyoxigraph.serialize(pyoxigraph.parse(turtle, pyoxigraph.RdfFormat.TURTLE), format=syntax)


def test_skos_concepts_are_read(load_concepts):
    concepts = load_concepts(SKOS_TURTLE)
    assert set(concepts) == {"Sky", "Stars", "Dwarfs"}
    assert concepts["Stars"].synonyms == ("Suns",)
    assert concepts["Stars"].links == (ConceptLink("is a part of", f"{EXAMPLE_NAMESPACE}sky"),)
    assert concepts["Dwarfs"].parents == (f"{EXAMPLE_NAMESPACE}star",)
    assert concepts["Dwarfs"].categories == (Category("Sky", "Stars"),)
    assert concepts["Dwarfs"].definition == "Small ones."


@pytest.mark.parametrize(
    "content",
    [
        convert_turtle(SKOS_TURTLE, pyoxigraph.RdfFormat.RDF_XML),
        convert_turtle(SKOS_TURTLE, pyoxigraph.RdfFormat.N_TRIPLES),
        convert_turtle(SKOS_TURTLE, pyoxigraph.RdfFormat.JSON_LD),
        gzip.compress(SKOS_TURTLE.encode()),
        SKOS_TURTLE.encode("utf-16"),
        SKOS_TURTLE.replace("\n", "\r\n").encode("utf-8-sig"),
    ],
    ids=["xml", "ntriples", "jsonld", "gzip", "utf16", "windows"],
)
def test_all_rdf_syntaxes_give_the_same_concepts(load_concepts, content):
    assert load_concepts(content) == load_concepts(SKOS_TURTLE)


def test_physh_categories_are_the_discipline_and_its_first_concept(load_concepts):
    concepts = load_concepts(f"""{PREFIXES}
        :areas a skos:Concept, physh:Facet ; skos:prefLabel "Research Areas" .
        :grav a skos:ConceptScheme, physh:Discipline ; physh:prefLabel "Gravitation" .
        :cosmo a skos:Concept ; skos:prefLabel "Cosmology" ; skos:broader :areas ; physh:inDiscipline :grav .
        :dm a skos:Concept ; skos:prefLabel "Dark matter" ; skos:broader :cosmo .""")
    assert "Research Areas" not in concepts
    assert concepts["Dark matter"].categories == (Category("Gravitation", "Cosmology"),)


def test_owl_with_restrictions_a_cycle_and_an_import_that_is_not_fetched(load_concepts, server):
    concepts = load_concepts(f"""{PREFIXES}
        <http://example.org/o> a owl:Ontology ; owl:imports <{server.url}/other.owl> .
        :hasPart a owl:ObjectProperty .
        :Star a owl:Class ; rdfs:label "star"@en .
        :NeutronStar a owl:Class ; rdfs:subClassOf :Star .
        :Gone a owl:Class ; owl:deprecated true .
        :A a owl:Class ; rdfs:subClassOf :B . :B a owl:Class ; rdfs:subClassOf :A .
        :Binary a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf
            (:Star [ a owl:Restriction ; owl:onProperty :hasPart ; owl:someValuesFrom :NeutronStar ]) ] .""")
    assert set(concepts) == {"star", "Neutron Star", "A", "B", "Binary"}
    assert concepts["Binary"].parents == (f"{EXAMPLE_NAMESPACE}Star",)
    assert concepts["Binary"].links == (ConceptLink("has part", f"{EXAMPLE_NAMESPACE}NeutronStar"),)
    assert server.requested_paths == []


def test_obo_terms_are_read(load_concepts):
    concepts = load_concepts(
        "format-version: 1.2\n\n[Term]\nid: X:1\nname: disease\n\n"
        '[Term]\nid: X:2\nname: gout\ndef: "A \\"rich\\" ailment." [src]\nis_a: X:1 ! disease\n'
        'synonym: "podagra" EXACT []\nsynonym: "pain" BROAD []\nrelationship: R:1 X:1 ! disease\n\n'
        "[Term]\nid: X:3\nname: dropsy\nis_obsolete: true\n\n[Typedef]\nid: R:1\nname: part_of\n"
    )
    gout, disease = concepts["gout"], "http://purl.obolibrary.org/obo/X_1"
    assert set(concepts) == {"disease", "gout"}
    assert (gout.synonyms, gout.definition, gout.groups) == (("podagra",), 'A "rich" ailment.', ("disorder",))
    assert (gout.parents, gout.links) == ((disease,), (ConceptLink("part of", disease),))


def test_mesh_pharmacological_action_is_a_parent(load_concepts):
    def make_record(identifier, name, tree_number, extra_xml=""):
        return (
            f"<DescriptorRecord><DescriptorUI>{identifier}</DescriptorUI><DescriptorName><String>{name}</String>"
            f"</DescriptorName><TreeNumberList><TreeNumber>{tree_number}</TreeNumber></TreeNumberList>{extra_xml}"
            "</DescriptorRecord>"
        )

    action = (
        "<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo><DescriptorUI>D4</DescriptorUI>"
        "</DescriptorReferredTo></PharmacologicalAction></PharmacologicalActionList>"
    )
    records = [
        make_record("D1", "Rings", "D03"),
        make_record("D2", "Azoles", "D03.1"),
        make_record("D3", "Examplazole", "D03.1.5", action),
        make_record("D4", "Antacids", "D27"),
    ]
    drug = load_concepts(f"<DescriptorRecordSet>{''.join(records)}</DescriptorRecordSet>")["Examplazole"]
    assert drug.iri == "http://id.nlm.nih.gov/mesh/D3"
    assert [parent[-2:] for parent in drug.parents] == ["D2", "D4"]
    assert drug.categories == (Category("Antacids"), Category("Rings", "Azoles"))
    assert drug.groups == ("chemical",)


@pytest.mark.parametrize(
    "table",
    [
        "term,parent,synonyms\nOak,Trees,Quercus|Oak tree\nTrees,Plants,\n",
        'Our terms\r\n\r\nLabel;Broader;Synonyms\r\nOak;Trees;"Quercus; Oak tree"\r\n;;\r\nTrees;Plants;\r\n',
        "Term\tParent\tSynonym 1\tSynonym 2\nOak\tTrees\tQuercus\tOak tree\nTrees\tPlants\n".encode("utf-16"),
    ],
)
def test_table_dialects_give_the_same_concepts(load_concepts, table):
    oak = load_concepts(table)["Oak"]
    assert oak.synonyms == ("Quercus", "Oak tree")
    assert oak.categories == (Category("Plants", "Trees"),)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_are_decoded(load_concepts, encoding):
    assert set(load_concepts("term\nMöhre\nLégume\n".encode(encoding))) == {"Möhre", "Légume"}


def test_flat_vocabulary_prints_a_notice(load_concepts, capsys):
    assert load_concepts("term\nOak\nElm\n")["Oak"].categories == ()
    assert "no categories" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("relation,definition\naffects,acts on\n", "no column `term`"),
        ("term,parent\nOak, red,Trees\n", "line 2"),
        (f"{PREFIXES}:a :b", "line 4"),
        ("<?xml version='1.0'?><rdf:RDF", "Cannot read"),
        (gzip.compress(SKOS_TURTLE.encode())[:60], "ended before"),
        ("term\n", "no concepts"),
        ("", "Facetry reads SKOS"),
    ],
)
def test_invalid_file_is_rejected_with_the_cause(load_concepts, content, message):
    with pytest.raises(InputError, match=message):
        load_concepts(content)


def test_unknown_name_error_lists_the_known_names(tmp_path):
    with pytest.raises(InputError, match="starter, physh, uat, mesh"):
        load_vocabulary("phish", tmp_path)


def test_cache_is_keyed_by_content_and_ignores_corrupt_entries(load_concepts, tmp_path):
    assert set(load_concepts("term\nOak\n")) == {"Oak"}
    (cache_path,) = (tmp_path / "cache" / "ontologies").iterdir()
    cache_path.write_bytes(b"\x93damaged")
    assert set(load_concepts("term\nOak\n")) == {"Oak"}
    assert set(load_concepts("term\nElm\n")) == {"Elm"}


def test_named_ontology_is_validated_and_downloaded_once(server, tmp_path, monkeypatch):
    monkeypatch.setitem(DOWNLOAD_URLS, "uat", f"{server.url}/uat")
    with pytest.raises(ServiceError, match="404"):
        load_vocabulary("uat", tmp_path)
    server.responses["/uat"] = b"<html lang='en'>Please log in</html>"
    with pytest.raises(ServiceError, match="not an ontology"):
        load_vocabulary("uat", tmp_path)
    server.responses["/uat"] = SKOS_TURTLE.encode()
    vocabulary = load_vocabulary("UAT", tmp_path)
    assert (vocabulary.name, len(vocabulary.concepts)) == ("uat", 3)
    assert load_vocabulary("uat", tmp_path) == vocabulary
    assert len(server.requested_paths) == 3
