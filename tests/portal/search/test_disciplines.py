"""A search for a discipline of PhySH finds the papers of its field."""

from indexer.jobs.import_files import ImportOptions, index_files

ONTOLOGY = """
@prefix : <https://doi.org/10.29172/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix physh: <https://physh.org/rdf/2018/01/01/core#> .
:plasma a physh:Discipline ; physh:prefLabel "Plasma Physics" .
:astro a physh:Discipline ; physh:prefLabel "Gravitation, Cosmology & Astrophysics" .
:fusion a skos:Concept ; skos:prefLabel "Magnetic confinement fusion" ; physh:inDiscipline :plasma .
:tokamak a skos:Concept ; skos:prefLabel "Tokamaks" ; skos:broader :fusion .
:halo a skos:Concept ; skos:prefLabel "Dark matter" ; physh:inDiscipline :astro .
:mc a skos:Concept ; skos:prefLabel "Monte Carlo methods" ; physh:inDiscipline :plasma, :astro .
"""
TITLE_BY_ID = {
    "tokamak": "Turbulent transport at the plasma edge of a tokamak",
    "halo": "A Monte Carlo method for the dark matter halos of dwarf galaxies in cosmology",
}


def test_discipline_expands_to_its_field_and_not_to_shared_techniques(
    home_settings, client, name, jsonl, tmp_path
):
    (tmp_path / "physh.ttl").write_text(ONTOLOGY)
    path = jsonl(*({"id": paper_id, "title": title} for paper_id, title in TITLE_BY_ID.items()))
    index_files(home_settings, name, [path], ImportOptions([str(tmp_path / "physh.ttl")]))

    def search_ids(query, **parameters):
        response = client.get(f"/api/{name}/search", query_string={"q": query, **parameters})
        return [paper["id"] for paper in response.json["papers"]]

    assert search_ids("plasma physics") == search_ids("plasma physics", engine="intersect") == ["tokamak"]
    assert search_ids("plasma physics", narrower="false") == []
    assert search_ids("magnetic confinement fusion") == ["tokamak"]
    assert "The whole field" in client.get(f"/{name}/search?q=plasma+physics").text
