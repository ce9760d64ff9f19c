"""The choice of an object's label from the names that papers use."""

import pytest

from facetry.models.annotation import Annotation, KnowledgeObject, Mention, Sentence
from indexer.catalog.statistics import ObjectStatistics

KEY = "breast neoplasm"


def make_annotation(name, prefix="We saw ", heading=KEY):
    """Return a paper whose one sentence calls the concept KEY by `name`."""
    span = len(prefix), len(prefix) + len(name)
    sentence = Sentence(f"{prefix}{name}.", "result", (Mention(*span, KEY),), term_spans=(span,))
    return Annotation((Sentence("", "title"), sentence), (KnowledgeObject(KEY, heading, "x:1"),), (), {})


@pytest.mark.parametrize(
    ("annotations", "expected_label"),
    [
        ([make_annotation("breast cancers")] * 3, "breast cancer"),
        ([make_annotation("breast cancer (BC)")] * 3 + [make_annotation("breast tumor")], "breast cancer"),
        ([make_annotation("breast cancer")] * 2, KEY),
        ([make_annotation("breast cancer")] * 3 + [make_annotation("breast tumor")] * 3, KEY),
        ([make_annotation("Breast cancer", prefix="")] * 3, KEY),
        ([make_annotation("BC")] * 3, KEY),
        ([make_annotation("neoplasms")] * 3, KEY),
        ([make_annotation("breast neoplasms", heading="Breast neoplasm")], KEY),
        ([make_annotation("pulsars", heading="neutron stars & pulsars")] * 3, "neutron stars & pulsars"),
    ],
)
def test_concept_label_is_the_name_that_most_papers_use(annotations, expected_label):
    statistics = ObjectStatistics(annotations[:1])
    statistics.add(ObjectStatistics(annotations[1:]))
    assert [row[:2] for row in statistics.choose_labels()] == [(KEY, expected_label)]
    assert statistics.paper_counts[KEY] == len(annotations)
