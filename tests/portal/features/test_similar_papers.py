"""Similar papers rest on topics, and never on units or generic words."""

import pytest

from facetry.models.record import Record
from indexer.jobs.import_files import index_entries

ABSTRACTS = {
    "planet": "The exoplanet is denser than water, in g/cm³. The catalog lists the exoplanet for each team.",
    "moon": "The exoplanet has a moon.",
    "unit": "Wood is weighed in g/cm³.",
    "words": "The catalog lists shoes for each team.",
    "alloy": "The alloy contains Mg.",
    "leaf": "The leaf contains Mg.",
}


@pytest.fixture(scope="module")
def similar_collection(home_settings, solr):
    records = [Record(id=key, title=key, abstract=abstract) for key, abstract in ABSTRACTS.items()]
    index_entries(home_settings, "similar", "tests", records)
    return "similar"


@pytest.mark.parametrize(
    ("paper_id", "expected_labels"),
    [("planet", {"moon": ["exoplanet"]}), ("unit", {}), ("words", {}), ("alloy", {"leaf": ["Mg"]})],
)
def test_units_and_generic_words_make_no_papers_similar(
    client, similar_collection, paper_id, expected_labels
):
    similar_papers = client.get(f"/api/{similar_collection}/paper/{paper_id}").json["similar"]
    assert {paper["id"]: paper["shared"] for paper in similar_papers} == expected_labels
