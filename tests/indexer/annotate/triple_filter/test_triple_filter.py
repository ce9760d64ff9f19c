"""The triple filter: its thresholds, and its effect on what `facetry annotate` prints."""

import pytest

from facetry.models.annotation import AUTHORS_KEY, Relation
from indexer.annotate.linking.linker import link_paper
from indexer.annotate.serialization import serialize_annotation
from indexer.annotate.triple_filter import classifier
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

WEIGHTS = {"high": 2.0, "medium": 0.3, "low": -1.0, "lower": -2.0, "lowest": -9.0}


def make_candidate(feature, subject="aspirin", family=None):
    """Return a candidate whose object and only feature are `feature`."""
    return [Relation(1, subject, "reduce", feature, "grammatical", family=family)], [feature]


@pytest.mark.parametrize(
    ("candidates", "expected"),
    [
        ([make_candidate("high"), make_candidate("medium")], [("high", None)]),
        (
            [make_candidate("high"), make_candidate("medium", family="DECREASES")],
            [("high", None), ("medium", "DECREASES")],
        ),
        ([make_candidate("lower"), make_candidate("low", family="DECREASES")], [("low", None)]),
        ([make_candidate("low", subject=AUTHORS_KEY)], []),
        ([make_candidate("lowest")], []),
        ([(make_candidate("lowest")[0], None)], [("lowest", None)]),
    ],
    ids=["threshold", "statement", "fallback", "authors", "minimum", "unscored"],
)
def test_thresholds_select_relations(monkeypatch, candidates, expected):
    monkeypatch.setattr(classifier, "_load_weights", lambda: WEIGHTS)
    relations = classifier.filter_candidates(candidates)
    assert [(relation.object, relation.family) for relation in relations] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "We enrolled 80 patients. We measured carotid artery stiffness.",
            {"we | measure | carotid artery stiffness"},
        ),
        (
            "The abundance of molecular ions depends on cosmic rays.",
            {"abundance of molecular ion | depend on | cosmic ray"},
        ),
    ],
)
def test_printed_triples_are_informative_and_complete(parser, text, expected):
    annotation = link_paper(parser.parse([("", text)])[0], Lexicon(Ontology([])))
    assert {
        " | ".join((relation["subject"], relation["predicate"], relation["object"]))
        for relation in serialize_annotation("", annotation)["relations"]
        if relation["type"] == "grammatical"
    } == expected
