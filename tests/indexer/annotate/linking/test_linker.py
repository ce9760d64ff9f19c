"""Linking parses to concepts, and assigning semantic predicates."""

from itertools import pairwise

import pytest

from facetry.models.annotation import AUTHORS_KEY
from indexer.annotate.annotator import Annotator
from indexer.annotate.linking.predicates import PredicateRule
from indexer.annotate.serialization import serialize_annotation
from ontology.concept import Concept, Vocabulary
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

LABELS_BY_GROUPS = {
    (): ["Dark matter", "Galaxies", "Equation of state", "Lead", "Photons", "Axions", "Type Ia supernovae"],
    ("chemical",): ["Aspirin", "Morphine", "Levodopa", "Analgesics"],
    ("disorder",): ["Asthma", "Nausea", "Pain", "Dyskinesias", "Dyskinesia, Drug-Induced"],
}
CONCEPTS = tuple(
    Concept(f"x:{label}", label, groups=groups, parents=("x:Analgesics",) * (label == "Aspirin"))
    for groups, labels in LABELS_BY_GROUPS.items()
    for label in labels
)
ONTOLOGY = Ontology([Vocabulary("test", CONCEPTS)])


@pytest.fixture(scope="module")
def annotate():
    def annotate_abstract(abstract, blocked=(), rules=()):
        return Annotator(Lexicon(ONTOLOGY, blocked), rules).annotate([("", abstract)])[0]

    return annotate_abstract


def get_mention_keys(annotation):
    return {mention.key for sentence in annotation.sentences for mention in sentence.mentions}


def get_grammatical_triples(annotation):
    return {
        (relation.subject, relation.predicate, relation.object, relation.is_nested)
        for relation in annotation.relations
        if relation.type == "grammatical"
    }


def test_nested_concept_is_an_argument_only_if_it_contains_the_head(annotate):
    annotation = annotate("The dark matter halo contains a galaxy. The decay produces cold dark matter.")
    assert all(
        "dark matter" in {mention.key for mention in sentence.mentions}
        for sentence in annotation.sentences[1:]
    )
    assert get_grammatical_triples(annotation) == {
        ("dark matter halo", "contain", "galaxy", False),
        ("decay", "produce", "cold dark matter", False),
        ("decay", "produce", "dark matter", True),
    }


def test_no_term_starts_at_the_everyday_last_word_of_a_concept(annotate):
    assert get_mention_keys(annotate("We measure the dark matter density.")) == {
        "dark matter",
        "dark matter density",
    }
    assert "matter density" in get_mention_keys(annotate("We measure the total matter density."))


def test_concept_can_span_noun_phrases(annotate):
    annotation = annotate("We constrain the equation of state.")
    assert get_mention_keys(annotation) == {"equation of state"}
    assert get_grammatical_triples(annotation) == {(AUTHORS_KEY, "constrain", "equation of state", False)}


def test_abbreviation_is_resolved_per_paper(annotate):
    cosmology_paper = annotate("We study dark matter (DM). The DM is cold.")
    radio_paper = annotate("We study the dispersion measure (DM). The DM is large.")
    assert cosmology_paper.abbreviations == {"DM": "dark matter"}
    assert [mention.key for mention in cosmology_paper.sentences[2].mentions] == ["dark matter"]
    assert "dispersion measure" in get_mention_keys(radio_paper)
    assert not any(term.concept_iri for term in radio_paper.objects)


def test_abbreviation_with_a_type_suffix_is_linked(annotate):
    annotation = annotate(
        "Type Ia supernovae (SNe Ia) are bright. We observe SNe Ia. One SN Ia emits photons."
    )
    assert all(
        "type ia supernova" in {mention.key for mention in sentence.mentions}
        for sentence in annotation.sentences[1:]
    )
    assert ("type ia supernova", "emit", "photon", False) in get_grammatical_triples(annotation)


def test_unlinked_word_never_has_a_concept_key(annotate):
    annotation = annotate("These changes lead to errors. The team took the lead.")
    assert not any(term.concept_iri or term.key in ONTOLOGY.concepts for term in annotation.objects)


def test_blocked_term_is_omitted_and_blocked_link_is_unlinked(annotate):
    text = "The detector sees axions and photons."
    annotation = annotate(text, blocked=[("detector", ""), ("axion", "axion")])
    assert {term.key: term.concept_iri for term in annotation.objects} == {
        "axion (term)": None,
        "photon": "x:Photons",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Aspirin causes severe asthma.", {("Aspirin", "CAUSES", "Asthma", False)}),
        ("Aspirin does not cause asthma.", {("Aspirin", "CAUSES", "Asthma", True)}),
        ("Morphine in the early treatment of pain.", {("Morphine", "TREATS", "Pain", False)}),
        ("Pain was treated with morphine.", {("Morphine", "TREATS", "Pain", False)}),
        (
            "Nausea and asthma after a single dose of morphine.",
            {("Morphine", "CAUSES", "Nausea", False), ("Morphine", "CAUSES", "Asthma", False)},
        ),
        (
            "We studied levodopa-induced dyskinesia.",
            {("Levodopa", "CAUSES", "Dyskinesia, Drug-Induced", False)},
        ),
        ("Analgesics cause asthma. Aspirin causes asthma.", {("Aspirin", "CAUSES", "Asthma", False)}),
        ("The axions decay into photons.", {("Axions", "DECAYS_INTO", "Photons", False)}),
    ],
)
def test_semantic_predicates_are_assigned(annotate, text, expected):
    assert expected == {
        (
            relation["subjectConcept"][2:],
            relation["semantic"],
            relation["objectConcept"][2:],
            relation["negated"],
        )
        for relation in serialize_annotation("1", annotate(text))["relations"]
        if relation["semantic"]
    }


@pytest.mark.parametrize(
    "text",
    [
        "There was no nausea after morphine.",
        "We saw a relief of pain after morphine.",
        "There is no evidence that aspirin causes asthma.",
        "Aspirin failed to induce asthma.",
        "Aspirin is inversely associated with asthma.",
        "Aspirin was associated with a lower risk of asthma.",
        "We review aspirin and risk of asthma.",
    ],
)
def test_causes_is_not_asserted_for_negation_or_relief(annotate, text):
    annotation = annotate(text)
    assert sum(bool(term.concept_iri) for term in annotation.objects) == 2
    assert not [
        relation
        for relation in annotation.relations
        if relation.semantic_predicate == "CAUSES" and not relation.is_negated
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Diet helps in the management of patients with asthma.",
        "Patients treated their pain.",
        "We gave placebo to treat pain.",
    ],
)
def test_disorder_patient_and_placebo_are_not_subjects_of_treat(annotate, text):
    annotation = annotate(text)
    assert annotation.objects
    assert not {"asthma", "patient", "placebo"} & {
        relation.subject for relation in annotation.relations if relation.predicate == "treat"
    }


@pytest.mark.parametrize("form", ["sulfate", "tablets"])
def test_drug_salt_or_dosage_form_gives_a_nested_relation_for_the_drug(annotate, form):
    assert ("morphine", "relieve", "pain", True) in get_grammatical_triples(
        annotate(f"The morphine {form} relieved the pain.")
    )


def test_custom_rule_is_applied(annotate):
    annotation = annotate("The halos host galaxies.", rules=[PredicateRule("SHELTERS", ("host",))])
    assert [relation.semantic_predicate for relation in annotation.relations] == ["SHELTERS"]


def test_objects_include_every_mention_and_argument(annotate):
    annotation = annotate(
        "Cold dark matter (CDM) halos of dwarf galaxies follow a dark energy equation of state. "
        f"Aspirin-induced asthma after morphine shows the {'very-' * 30}long effect of CDM."
    )
    object_keys = [term.key for term in annotation.objects]
    assert len(set(object_keys)) == len(object_keys)
    assert set(object_keys) == get_mention_keys(annotation) | {
        key for relation in annotation.relations for key in (relation.subject, relation.object)
    }
    assert max(map(len, object_keys)) <= 80
    for sentence in annotation.sentences:
        outer_mentions = [mention for mention in sentence.mentions if not mention.is_nested]
        assert all(first.end <= second.start for first, second in pairwise(outer_mentions))


def test_serialized_annotation_has_labels_and_surface_terms(annotate):
    output = serialize_annotation("p1", annotate("The decay may produce cold Dark Matter."))
    (sentence,) = output["sentences"]
    (relation,) = [relation for relation in output["relations"] if relation["type"] == "grammatical"]
    assert sentence["terms"] == ["decay", "cold Dark Matter"]
    assert ("dark matter", "x:Dark matter") in {
        (term["name"].lower(), term["concept"]) for term in output["objects"]
    }
    assert (relation["objectConcept"], relation["hedged"], relation["sentence"]) == ("x:Dark matter", True, 1)
    assert relation["move"] == sentence["move"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Aspirin is as effective as morphine in pain reduction.", ("reduce", "decrease")),
        ("Aspirin is effective in asthma prevention.", ("prevent", "decrease")),
    ],
)
def test_change_noun_after_an_efficacy_adjective_is_one_decrease(annotate, text, expected):
    relations = [relation for relation in annotate(text).relations if relation.subject == "aspirin"]
    assert {(relation.predicate, relation.direction) for relation in relations if relation.direction} == {
        expected
    }
