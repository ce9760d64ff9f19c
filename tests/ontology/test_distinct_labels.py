"""Concepts derived from alternative labels that are not synonyms."""

import pytest

from ontology.concept import Concept
from ontology.distinct_labels import derive_concept


@pytest.mark.parametrize(
    ("name", "expected_label"), [("alpha ray", "Alpha ray"), ("p-wave", "p-wave"), ("α", "α")]
)
def test_only_a_word_is_capitalized(name, expected_label):
    source = Concept("urn:example:radiation", "Radiation")
    assert derive_concept(source, name, "narrower").label == expected_label
