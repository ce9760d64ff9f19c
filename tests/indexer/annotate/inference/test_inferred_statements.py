"""The statements that follow from the semantic types of a paper's objects, and the keys they count under."""

import pytest

from facetry.models.annotation import KnowledgeObject
from indexer.annotate.annotator import Annotator
from indexer.catalog.statements.denials import is_unrestricted_denial
from indexer.catalog.statements.extraction import extract_statements
from indexer.catalog.statements.synonyms import find_long_form, get_preferred_key
from ontology.concept import Concept, Vocabulary
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

DISEASES = ("Hypertension", "Gout", "Migraine", "Nausea", "Dizziness", "Cough", "Kidney failure", "Gastritis")
DISEASE_FIELDS = {"groups": ("disorder",), "tree_numbers": ("C05.550",)}
DRUG_FIELDS = {"groups": ("chemical", "drug"), "tree_numbers": ("D27.505.954.158",)}
CONCEPTS = (
    *(Concept(f"x:{name}", name, **DISEASE_FIELDS) for name in DISEASES),
    *(Concept(f"x:{name}", name, **DRUG_FIELDS) for name in ("Ramipril", "Colchicine", "Naproxen")),
    Concept("x:chronic", "Chronic gout", parents=("x:Gout",), **DISEASE_FIELDS),
    Concept("x:portal", "Portal hypertension", **DISEASE_FIELDS),
    Concept("x:pressure", "Blood pressure"),
    Concept("x:pylori", "Helicobacter pylori", groups=("organism",), tree_numbers=("B03.440",)),
)


@pytest.fixture(scope="module")
def list_statements(parser):
    """A function from a title and one conclusion to the (subject, family, object, assertion) they state."""
    annotator = Annotator(Lexicon(Ontology([Vocabulary("test", CONCEPTS)])))

    def list_paper_statements(title, conclusion):
        abstract = f"METHODS: Patients in a clinical trial took a daily dose. CONCLUSIONS: {conclusion}"
        annotation = annotator.link(parser.parse([(title, abstract)])[0])
        return {
            (subject, statement.family, object_key, statement.assertion)
            for statement in extract_statements(annotation).values()
            for subject in statement.subjects
            for object_key in statement.objects
        }

    return list_paper_statements


@pytest.mark.parametrize(
    ("title", "conclusion", "subject", "disease"),
    [
        ("Colchicine in the treatment of gout", "Colchicine is safe and effective.", "colchicine", "gout"),
        ("Colchicine for chronic gout", "Colchicine was highly effective.", "colchicine", "gout"),
        ("Colchicine or naproxen for gout", "Both drugs were effective.", "naproxen", "gout"),
        ("Naproxen in gout", "Naproxen relieved symptoms.", "naproxen", "gout"),
        (
            "Ramipril in adults with hypertension",
            "Ramipril lowered blood pressure.",
            "ramipril",
            "hypertension",
        ),
        (
            "Ramipril in hypertension",
            "Blood pressure fell to 140/85 mm Hg on ramipril.",
            "ramipril",
            "hypertension",
        ),
        ("Triptans for migraine", "Triptans provided headache relief.", "triptan", "migraine"),
    ],
)
def test_efficacy_conclusion_asserts_treatment_of_the_title_disease(
    list_statements, title, conclusion, subject, disease
):
    assert (subject, "TREATS", disease, "asserted") in list_statements(title, conclusion)


@pytest.mark.parametrize(
    ("title", "conclusion"),
    [
        ("Colchicine for gout", "Colchicine was not effective."),
        ("Colchicine for gout", "Colchicine may be effective."),
        ("Colchicine for gout", "Colchicine was less effective."),
        ("Colchicine for gout", "It is unclear whether colchicine is effective."),
        ("Colchicine for gout", "Colchicine was effective in lowering the white cell count."),
        ("Colchicine in kidney failure patients", "Colchicine is safe and effective."),
        ("Colchicine for nausea in gout", "Colchicine is safe and effective."),
        ("Ramipril in hypertension", "Ramipril raised blood pressure."),
        ("Ramipril in hypertension", "Blood pressure fell further with exercise than on ramipril."),
        ("Ramipril in portal hypertension", "Ramipril lowered blood pressure."),
    ],
)
def test_other_conclusions_assert_no_treatment(list_statements, title, conclusion):
    statements = list_statements(title, conclusion)
    assert ("TREATS", "asserted") not in {(family, assertion) for _, family, _, assertion in statements}


def test_listed_side_effects_need_one_possible_drug(list_statements):
    conclusion = "The commonest side effects were nausea (12%), mild dizziness and cough."
    assert {
        object_key
        for _, family, object_key, _ in list_statements("Ramipril", conclusion)
        if family == "CAUSES"
    } >= {"nausea", "dizziness", "cough"}
    assert not any(
        subject == "ramipril" for subject, *_ in list_statements("Ramipril versus naproxen", conclusion)
    )


def test_abbreviated_genus_and_its_infection_count_under_the_organism(list_statements):
    statements = list_statements("Helicobacter pylori", "H pylori infection causes gastritis.")
    assert ("helicobacter pylori", "CAUSES", "gastritis", "asserted") in statements


def test_disease_is_not_the_subject_of_the_effect_of_its_treatment(list_statements):
    statements = list_statements("A review", "Treatment of hypertension reduces the risk of kidney failure.")
    assert "hypertension" not in {subject for subject, *_ in statements}


@pytest.mark.parametrize(
    ("label", "concept_key", "other_type", "expected"),
    [
        ("BP", "blood pressure", "drug", "blood pressure"),
        ("CO", "compact object", "instrument", None),
        ("GI", "gi injury", "drug", None),
        ("s wave", "spin wave", "material", None),
    ],
)
def test_undefined_abbreviation_is_expanded_only_if_unambiguous(label, concept_key, other_type, expected):
    objects = [
        KnowledgeObject(concept_key, concept_key, "x:1"),
        KnowledgeObject("x", "x", semantic_type=other_type),
    ]
    assert find_long_form(KnowledgeObject(label.lower(), label), objects) == expected


def test_spellings_of_a_method_have_one_key():
    keys = ("dft calculation", "density functional theory", "density functional calculation")
    assert {get_preferred_key(key) for key in keys} == {"density functional theory"}
    assert get_preferred_key("quantum monte carlo") == "quantum monte carlo"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In contrast, zinc had no effect on fever (in 40 of 90 children).", True),
        ("Tea was not associated with the risk of gout, whereas beer in large amounts was.", True),
        ("Tea was not associated with gout in older women.", False),
        ("Among smokers, zinc did not reduce fever.", False),
        ("A single dose of zinc did not reduce fever.", False),
        ("Zinc did not affect the half-life of aspirin.", False),
        ("Dark matter alone does not explain the excess.", False),
    ],
)
def test_only_an_unrestricted_denial_is_a_statement(text, expected):
    assert is_unrestricted_denial(text) is expected
