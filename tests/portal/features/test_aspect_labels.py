"""The aspects of a statement are shown as labels, and not as the normalized words of the index."""

import re

import pytest

from facetry.models.record import Record
from indexer.jobs.import_files import index_entries
from portal.search.collection import Collection
from portal.text.aspect_labels import Aspects, format_aspects

ABSTRACTS = [
    "Gravitational lensing constrains the dark matter X-rays.",
    "Gravitational lensing constrains the dark matter X-rays. FeSe emits X-rays.",
    "Neutron stars constrain the dark matter X-rays.",
    "Neutron stars constrain dark matter.",
]


@pytest.fixture(scope="module")
def aspect_collection(home_settings, solr):
    records = [
        Record(id=f"paper-{number}", title=f"Note {number}", abstract=abstract)
        for number, abstract in enumerate(ABSTRACTS)
    ]
    index_entries(home_settings, "aspects", "tests", records)
    return "aspects"


def test_known_phrases_of_an_aspect_get_their_labels(home_settings, solr, aspect_collection):
    expected_texts = {
        Aspects.from_counts({"": 1}): "",
        Aspects.from_counts({"fese": 1}): " FeSe",
        Aspects.from_counts({"": 1, "mass": 1, "x ray": 2, "fese": 3}): " (also FeSe, X-ray, …)",
        Aspects.from_counts({"mass": 1, "doped fese dome": 1}): " (doped FeSe dome, mass)",
    }
    with Collection.open(home_settings.home, solr, aspect_collection) as collection:
        assert format_aspects(expected_texts, collection.catalog) == expected_texts


def test_summary_and_concept_page_show_labels(client, aspect_collection):
    summary = client.get(f"/api/{aspect_collection}/summary?concept=dark matter").json
    labels = [relation["label"] for relation in summary["relations"]]
    assert "gravitational lensing constrains dark matter X-ray" in labels
    text = re.sub("<.*?>", "", client.get(f"/{aspect_collection}/concept/dark matter").text)
    assert "(also X-ray)" in text and "x ray" not in text


def test_answers_show_labels(client, aspect_collection):
    result = client.get(f"/api/{aspect_collection}/search?q=What do neutron stars constrain?").json
    assert [answer["label"] for answer in result["answers"]] == ["dark matter (also X-ray)"]


def test_results_page_shows_labels(client, aspect_collection):
    text = re.sub("<.*?>", "", client.get(f"/{aspect_collection}/search?q=dark matter").text)
    assert "also X-ray" in text and "x ray" not in text
