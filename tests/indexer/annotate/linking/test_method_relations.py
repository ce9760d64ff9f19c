"""Relations from the methods of a sentence to the paper's topic."""

import pytest

from facetry.models.annotation import Annotation, KnowledgeObject, Mention, Sentence
from indexer.annotate.linking.method_relations import add_method_relations
from indexer.catalog.statements.extraction import extract_statements

TYPE_BY_NAME = {"Gaia": "instrument", "Planck": "instrument", "stellar streams": None, "asthma": "disease"}


def list_relations(text, move="result"):
    """Return (subject, object, assertion) of the relations added for the one sentence `text`."""
    names = sorted((name for name in TYPE_BY_NAME if name in text), key=text.index)
    mentions = tuple(Mention(text.index(name), text.index(name) + len(name), name) for name in names)
    objects = tuple(KnowledgeObject(name, name, semantic_type=TYPE_BY_NAME[name]) for name in names)
    annotation = Annotation((Sentence("", "title"), Sentence(text, move, mentions)), objects, (), {})
    relations = add_method_relations(annotation).relations
    return [(relation.subject, relation.object, relation.assertion) for relation in relations]


@pytest.mark.parametrize(
    ("text", "assertion"),
    [
        ("Using Gaia, we find that stellar streams are cold.", "asserted"),
        ("We compare Gaia observations of stellar streams.", "asserted"),
        ("We forecast the yield of stellar streams with Gaia.", "hedged"),
        ("We combine stellar streams from Gaia and the maps from Planck.", "asserted"),
    ],
)
def test_used_instrument_is_related_to_the_topic(text, assertion):
    assert list_relations(text) == [("Gaia", "stellar streams", assertion)]


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("Earlier work with Gaia found stellar streams.", "background"),
        ("We find that stellar streams are too faint for Gaia.", "result"),
        ("We combine limits from Gaia, lensing and stellar streams.", "method"),
        ("We used Gaia in adults with asthma.", "method"),
    ],
)
def test_other_sentences_give_no_relation(text, move):
    assert list_relations(text, move) == []


def test_word_in_an_instrument_name_is_neither_a_topic_nor_a_shorter_name():
    text = "Using DESI and Gaia, we map stellar streams."
    type_by_key = {
        "dark energy instrument": "instrument",
        "dark energy": None,
        "gaia": "instrument",
        "stellar stream": None,
    }
    spans = ((6, 10), (6, 10), (15, 19), (28, 43))
    mentions = tuple(Mention(*span, key) for span, key in zip(spans, type_by_key, strict=True))
    objects = tuple(KnowledgeObject(key, key, semantic_type=name) for key, name in type_by_key.items())
    annotation = add_method_relations(Annotation((Sentence(text, "title", mentions),), objects, (), {}))
    assert [
        (*statement.subjects, *statement.objects) for statement in extract_statements(annotation).values()
    ] == [
        ("dark energy instrument", "stellar stream"),
        ("gaia", "stellar stream"),
    ]


def test_instrument_is_not_related_to_a_data_set_that_it_is_combined_with():
    assert list_relations("We use Gaia together with a compilation of stellar streams.", "method") == []
