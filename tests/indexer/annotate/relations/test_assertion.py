"""The family, assertion and direction of relations, from a sentence to its linked annotation."""

import pytest

from facetry.models.families import FAMILIES, get_family
from facetry.text.wordings import FAMILY_BY_WORDING
from indexer.annotate.linking.linker import link_paper
from indexer.annotate.linking.predicates import PredicateRule
from indexer.annotate.serialization import serialize_annotation
from ontology.concept import Concept, Vocabulary
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

LABELS_BY_GROUP = {
    "chemical": ["Aspirin", "Heparin", "Metformin", "Estrogen", "Zinc", "Caffeine"],
    "disorder": ["Stroke", "Gout", "Dementia", "Eczema", "Fever", "Pain", "Hepatitis", "Sepsis"],
}
CONCEPTS = tuple(
    Concept(f"x:{label}", label, groups=(group,))
    for group, labels in LABELS_BY_GROUP.items()
    for label in labels
)


@pytest.fixture(scope="module")
def annotate(parser):
    """Return a function from an abstract to its annotation."""
    lexicon = Lexicon(Ontology([Vocabulary("test", CONCEPTS)]))

    def annotate_abstract(abstract, title="", rules=()):
        return link_paper(parser.parse([(title, abstract)])[0], lexicon, rules)

    return annotate_abstract


def format_statements(annotation):
    """Return the statements of `annotation` as "subject FAMILY object: assertion"."""
    return {
        f"{subject} {relation.family} {object_key}: {relation.assertion}"
        for relation in annotation.relations
        if relation.family and not relation.is_nested
        for subject, object_key in [relation.family_arguments]
    }


ASSERTION_CASES = {
    "Aspirin prevents stroke.": ["aspirin PREVENTS stroke: asserted"],
    "Aspirin may prevent stroke.": ["aspirin PREVENTS stroke: hedged"],
    "Aspirin is thought to prevent stroke.": ["aspirin PREVENTS stroke: hedged"],
    "Aspirin has been shown to prevent stroke.": ["aspirin PREVENTS stroke: asserted"],
    "Aspirin has not been shown to prevent stroke.": ["aspirin PREVENTS stroke: investigated"],
    "Does aspirin prevent stroke?": ["aspirin PREVENTS stroke: investigated"],
    "We hypothesized that aspirin prevents stroke.": ["aspirin PREVENTS stroke: investigated"],
    "We ask whether turbulence suppresses star formation.": [
        "turbulence DECREASES star formation: investigated"
    ],
    "We tested whether or not gout was associated with dementia.": [
        "gout ASSOCIATED_WITH dementia: investigated"
    ],
    "OBJECTIVE: To assess the efficacy of zinc in eczema.": ["zinc TREATS eczema: investigated"],
    "METHODS: Patients with gout were treated with aspirin.": ["aspirin TREATS gout: investigated"],
    "OBJECTIVE: Gout causes pain.": ["gout CAUSES pain: asserted"],
    "We studied the effect of caffeine on memory.": ["caffeine AFFECTS memory: investigated"],
    "RESULTS: We found a significant effect of caffeine on memory.": ["caffeine AFFECTS memory: asserted"],
    "RESULTS: Caffeine had little effect on memory.": ["caffeine AFFECTS memory: negated"],
    "RESULTS: There was no association between caffeine and gout.": [
        "caffeine ASSOCIATED_WITH gout: negated"
    ],
    "CONCLUSIONS: Zinc is effective in the treatment of eczema.": ["zinc TREATS eczema: asserted"],
    "CONCLUSIONS: Zinc was ineffective in the treatment of eczema.": ["zinc TREATS eczema: negated"],
}
DENIAL_CASES = {
    "RESULTS: Aspirin reduced pain but not fever.": [
        "aspirin DECREASES pain: asserted",
        "aspirin DECREASES fever: negated",
    ],
    "RESULTS: Aspirin did not prevent stroke, and heparin caused fever.": [
        "aspirin PREVENTS stroke: negated",
        "heparin CAUSES fever: asserted",
    ],
    "RESULTS: Although aspirin prevents stroke, it does not prevent dementia.": [
        "aspirin PREVENTS stroke: asserted",
        "aspirin PREVENTS dementia: negated",
    ],
    "Caffeine not only causes eczema but also worsens gout.": [
        "caffeine CAUSES eczema: asserted",
        "caffeine INCREASES gout: asserted",
    ],
    "RESULTS: Turbulence does not fully explain the heating.": [],
    "RESULTS: Turbulence does not affect the rotation of cold disks.": [],
    "RESULTS: Fever not associated with sepsis was rare.": [],
    "RESULTS: Aspirin, but not heparin, prevented stroke.": ["aspirin PREVENTS stroke: asserted"],
    "RESULTS: Aspirin prevented stroke. In smokers, aspirin did not prevent stroke.": [
        "aspirin PREVENTS stroke: asserted"
    ],
    "RESULTS: Aspirin may not prevent stroke.": [],
    "RESULTS: Aspirin did not prevent stroke at low doses.": [],
    "CONCLUSIONS: Zinc is inadequate to prevent eczema.": ["zinc PREVENTS eczema: negated"],
    "There is insufficient evidence that zinc prevents eczema.": ["zinc PREVENTS eczema: investigated"],
    "Swimming not only relieves pain but also prevents gout.": [
        "swimming DECREASES pain: asserted",
        "swimming PREVENTS gout: asserted",
    ],
    "RESULTS: Gout is not primarily caused by caffeine.": [],
    "RESULTS: A fraction of the flares are not associated with jets.": [],
    "The purpose is to show that zinc does not cause gout.": ["zinc CAUSES gout: investigated"],
    "RESULTS: Neither galaxy contains dust.": [],
    "RESULTS: The controls were free of hepatitis.": [],
    "RESULTS: Gout is the least understood arthritis.": [],
}
DIRECTION_CASES = {
    "Caffeine was associated with a decreased risk of gout.": (
        "caffeine ASSOCIATED_WITH_LESS gout",
        "decrease",
    ),
    "Caffeine was associated with an increased risk of gout.": (
        "caffeine ASSOCIATED_WITH_MORE gout",
        "increase",
    ),
    "Caffeine intake was inversely associated with gout risk.": (
        "caffeine ASSOCIATED_WITH_LESS gout",
        "decrease",
    ),
    "A lower risk of gout was associated with caffeine.": ("caffeine ASSOCIATED_WITH_LESS gout", "decrease"),
    "A lack of zinc causes eczema.": ("zinc ASSOCIATED_WITH_LESS eczema", "decrease"),
    "Aspirin reduced the incidence of stroke.": ("aspirin PREVENTS stroke", "decrease"),
    "Estrogen increased the risk of stroke.": ("estrogen PREDISPOSES stroke", "increase"),
    "Estrogen prevents the loss of collagen.": ("estrogen INCREASES collagen", "increase"),
    "Metformin led to a reduction in body weight.": ("metformin DECREASES body weight", "decrease"),
    "Mortality was lower in the heparin group than in controls.": (
        "heparin ASSOCIATED_WITH_LESS mortality",
        "decrease",
    ),
    "Patients receiving heparin had fewer strokes.": ("heparin ASSOCIATED_WITH_LESS stroke", "decrease"),
    "Caffeine was associated with gout.": ("caffeine ASSOCIATED_WITH gout", None),
}
NOUN_AND_INSTRUMENT_CASES = {
    "We use weak lensing to constrain dark energy.": ["weak lensing CONSTRAINS dark energy: asserted"],
    "We derive constraints on axions from globular clusters.": [
        "globular cluster CONSTRAINS axion: asserted"
    ],
    "We present JWST observations of a quasar.": ["jwst DETECTS quasar: asserted"],
    "We study graphene using Raman spectroscopy.": ["raman spectroscopy PROBES graphene: asserted"],
    "The data confirm a merger origin for the remnant.": ["merger CAUSES remnant: asserted"],
    "The gravitino is a natural dark matter candidate.": ["gravitino CANDIDATE_FOR dark matter: asserted"],
    "We detect gamma rays from a pulsar.": ["pulsar EMITS gamma ray: asserted"],
    "We search for gamma rays from a pulsar.": ["pulsar EMITS gamma ray: investigated"],
    "We report superconductivity in bilayer graphene.": [
        "bilayer graphene EXHIBITS superconductivity: asserted"
    ],
    "RESULTS: The field causes the ions to rotate.": [],
    "The core consists of iron.": ["iron PART_OF core: asserted"],
}


@pytest.mark.parametrize(
    ("sentence", "expected"), (ASSERTION_CASES | DENIAL_CASES | NOUN_AND_INSTRUMENT_CASES).items()
)
def test_statements_match_expected(annotate, sentence, expected):
    assert format_statements(annotate(sentence)) == set(expected)


@pytest.mark.parametrize(("sentence", "expected"), DIRECTION_CASES.items())
def test_direction_is_composed_and_serialized(annotate, sentence, expected):
    statement, direction = expected
    annotation = annotate(f"RESULTS: {sentence}")
    assert format_statements(annotation) == {f"{statement}: asserted"}
    (relation,) = (
        relation
        for relation in serialize_annotation("1", annotation)["relations"]
        if relation["type"] == "grammatical" and relation["predicate"] != "given to"
    )
    assert (relation["direction"], relation["investigated"]) == (direction, False)


def test_decreased_risk_has_no_predicate_of_harm(annotate):
    annotation = annotate("Zinc was associated with a reduced risk of eczema.")
    assert {relation.semantic_predicate for relation in annotation.relations} - {None} == {"PREVENTS"}


def test_title_without_verb_only_names_a_treatment(annotate):
    assert format_statements(annotate("", title="Zinc for eczema")) == {"zinc TREATS eczema: investigated"}


def test_denial_is_not_repeated_for_a_broader_term(annotate):
    annotation = annotate("RESULTS: Warm dark matter does not produce cusps.")
    assert [relation.subject for relation in annotation.relations if relation.is_negated] == [
        "warm dark matter"
    ]


def test_argument_has_the_topic_of_its_complement(annotate):
    annotation = annotate("RESULTS: Lensing constrains the mass of neutrinos.")
    assert [
        (relation.object, relation.object_topic) for relation in annotation.relations if relation.family
    ] == [("mass", "neutrino")]


@pytest.mark.parametrize(
    ("sentence", "is_negated"),
    [
        ("The recipients were negative for hepatitis.", True),
        ("Hepatitis was ruled out.", True),
        ("Hepatitis was absent.", True),
        ("Hepatitis was excluded.", True),
        ("Tests for hepatitis were negative.", True),
        ("Hepatitis was not detected.", True),
        ("Hepatitis could not be ruled out.", False),
        ("There was no fever, but hepatitis was common.", False),
    ],
)
def test_mention_is_negated_by_its_clause(annotate, sentence, is_negated):
    mentions = annotate(sentence).sentences[1].mentions
    assert [mention.is_negated for mention in mentions if mention.key == "hepatitis"] == [is_negated]


@pytest.mark.parametrize(
    "title", ["Using", "Constrain", "Not", "Prevents stroke", "No", "To measure", "Lower than"]
)
def test_clause_of_one_or_two_words_has_no_statement(annotate, title):
    assert not format_statements(annotate("", title=title))


def test_custom_rule_precedes_the_family_table(annotate):
    annotation = annotate("RESULTS: Aspirin reduced the pain.", rules=[PredicateRule("SOOTHES", ("reduce",))])
    assert format_statements(annotation) == {"aspirin SOOTHES pain: asserted"}
    assert get_family("SOOTHES").label == "soothes"


def test_every_family_has_a_wording_and_a_distinct_label():
    assert {name for name, _ in FAMILY_BY_WORDING.values()} == set(FAMILIES)
    assert len({family.label for family in FAMILIES.values()}) == len(FAMILIES)
