"""Relations as English phrases."""

import pytest

from portal.text.relation_labels import format_relation_phrase


@pytest.mark.parametrize(
    ("predicate", "affirmative", "negative"),
    [
        ("form", "forms", "does not form"),
        ("be", "is", "is not"),
        ("rely on", "relies on", "does not rely on"),
        ("based on", "is based on", "is not based on"),
        ("consistent with", "is consistent with", "is not consistent with"),
        ("derive from", "derives from", "does not derive from"),
        ("receive treatment with", "receives treatment with", "does not receive treatment with"),
        ("kind of", "is a kind of", "is not a kind of"),
        ("larger than", "is larger than", "is not larger than"),
    ],
)
def test_format_relation_phrase_conjugates_the_predicate(predicate, affirmative, negative):
    assert format_relation_phrase("a", predicate, "b") == ("a", affirmative, "b")
    assert format_relation_phrase("a", predicate, "b", is_negated=True) == ("a", negative, "b")
