"""The semantic types and the weights of objects, and a record's own headings."""

import pytest

from facetry.models.annotation import Annotation, KnowledgeObject, Mention, Relation, Sentence
from indexer.annotate.concepts.object_weights import compute_object_weights
from ontology import normalize_term
from ontology.drug_classes import list_class_forms
from ontology.hierarchy import Ontology
from ontology.semantic_types import infer_type, is_compound_formula


def test_weight_follows_the_published_formula():
    sentences = (
        Sentence("a", "title", (Mention(0, 1, "a"),)),
        Sentence("a b c", "background", (Mention(0, 1, "a"), Mention(2, 3, "b"), Mention(4, 5, "c"))),
        Sentence("no d", "result", (Mention(3, 4, "d", is_negated=True),)),
    )
    objects = tuple(KnowledgeObject(key, key) for key in "abcd")
    annotation = Annotation(sentences, objects, (Relation(1, "a", "combines with", "b", "compound"),), {})
    expected = {"a": 2 / 4 * (0.8 + 0.85) / 2, "b": 1 / 4 * (0.8 + 0.7) / 2, "c": 1 / 4 * 0.7 / 2}
    assert compute_object_weights(annotation, ()) == pytest.approx(expected)


def test_headings_are_objects_even_if_the_text_lacks_or_negates_them(medical_annotator, annotate_objects):
    headings = ("Myocardial Infarction", "Nausea", "q-bio.TO")
    objects = annotate_objects(medical_annotator, "Aspirin caused no nausea.", headings=headings)
    assert {key: entry.is_heading for key, entry in objects.items()} == {
        "aspirin": False,
        "nausea": True,
        "myocardial infarction": True,
    }


@pytest.mark.parametrize(
    ("label", "expected_type"),
    [
        ("Raman spectroscopy", "method"),
        ("quantum Monte Carlo", "method"),
        ("Atacama Large Millimeter Array", "instrument"),
        ("IceCube", "instrument"),
        ("Sr₂RuO₄", "material"),
        ("twisted bilayer graphene", "material"),
        ("sterile neutrino", "particle"),
        ("primordial black hole", "astronomical object"),
        ("Kitaev model", "theory"),
        ("numerical simulation", None),
        ("simple model", None),
        ("chiral symmetry", None),
        ("Rydberg atom array", None),
        ("two-photon", None),
        ("structural disorder", None),
    ],
)
def test_physics_type_comes_from_the_name(label, expected_type):
    assert infer_type(normalize_term(label), label, "physics", Ontology([])) == expected_type


@pytest.mark.parametrize("text", ["CO₂", "BCS", "SNe", "BICs", "FeII", "NbSe₂-x-ray"])
def test_gases_acronyms_and_spectral_lines_are_not_materials(text):
    assert not is_compound_formula(text)


def test_ambiguous_name_is_an_instrument_only_before_a_noun_of_observation(
    physics_annotator, annotate_objects
):
    assert (
        annotate_objects(physics_annotator, "We use the Planck data.")["planck"].semantic_type == "instrument"
    )
    assert "planck" not in annotate_objects(physics_annotator, "We use the Planck mass.")


def test_medical_type_comes_from_the_branch_and_the_use(medical_annotator, annotate_objects):
    abstract = (
        "Children with migraine received aspirin or almotriptan after a hysterectomy. "
        "We measured glucose and cardiac output in an animal model, in mice. "
        "The most common adverse events were nausea and dizziness."
    )
    objects = annotate_objects(medical_annotator, abstract)
    assert {key: entry.semantic_type for key, entry in objects.items() if entry.semantic_type} == {
        "child": "population",
        "migraine disorder": "disease",
        "aspirin": "drug",
        "almotriptan": "drug",
        "hysterectomy": "procedure",
        "mouse": "organism",
        "nausea": "adverse effect",
        "dizziness": "adverse effect",
    }


@pytest.mark.parametrize(
    ("key", "class_form"),
    [
        ("frovatriptan", "triptan"),
        ("pitavastatin", "statin"),
        ("somatostatin", None),
        ("cholesterol", None),
        ("april", None),
        ("nontriptan", None),
    ],
)
def test_drug_class_comes_from_the_stem(key, class_form):
    assert next(iter(list_class_forms(key)), None) == class_form
