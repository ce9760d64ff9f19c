"""Tests of term extraction and abbreviation detection."""

import pytest

from indexer.annotate.linking.linker import link_paper
from indexer.annotate.segmentation.abbreviations import find_abbreviations
from indexer.annotate.serialization import serialize_annotation
from ontology import normalize_term
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon


@pytest.fixture
def extract_terms(parser):
    """Return a function from an abstract and a title to their non-auxiliary terms."""

    def extract(abstract, title=""):
        (result,) = parser.parse([(title, abstract)])
        return [term for sentence in result.sentences for term in sentence.terms if not term.is_auxiliary]

    return extract


@pytest.mark.parametrize(
    ("phrase", "expected_keys", "excluded_keys"),
    [
        ("cold dark matter halos", {"dark matter halo", "dark matter", "halo"}, {"matter halo", "matter"}),
        ("supermassive black hole mass", {"black hole mass", "black hole"}, {"hole mass", "hole"}),
        ("star formation rate", {"star formation"}, {"rate"}),
        ("vitamin D deficiency", {"vitamin d"}, {"d deficiency"}),
        ("type 2 diabetes", {"type 2 diabetes", "diabetes"}, {"type 2"}),
        ("equation of state", {"equation of state"}, {"equation"}),
    ],
)
def test_nested_terms_follow_phrase_bracketing(extract_terms, phrase, expected_keys, excluded_keys):
    keys = {term.key for term in extract_terms(f"We study the {phrase} in this paper.")}
    assert expected_keys <= keys and not keys & excluded_keys


def test_pronouns_numbers_units_formulas_and_generic_nouns_are_not_terms(extract_terms):
    terms = extract_terms(
        "In this work we show that it reaches 10 GeV at $z = 2$. These results apply to quasars."
    )
    assert [term.key for term in terms] == ["quasar"]


def test_non_term_modifiers_are_in_span_but_not_in_key(extract_terms):
    text = "We present various new silicon detectors."
    (outer_term,) = (term for term in extract_terms(text) if not term.is_nested)
    assert (text[outer_term.start : outer_term.end], outer_term.key) == (
        "various new silicon detectors",
        "silicon detector",
    )


@pytest.mark.parametrize("long_form", ["dark matter", "dispersion measure"])
def test_abbreviation_expands_to_long_form_from_same_paper(extract_terms, long_form):
    terms = extract_terms(
        f"We study the {long_form} (DM) of galaxies. The DM profile is flat.", title="The DM of galaxies"
    )
    assert [term.label for term in terms if not term.is_nested and term.key != "galaxy"] == [
        long_form,
        long_form,
        f"{long_form} profile",
    ]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We study active galactic nuclei (AGNs) here.", {"AGNs": "active galactic nuclei"}),
        ("It causes atrial arrhythmia (AA).", {"AA": "atrial arrhythmia"}),
        ("The quality of life (QoL; 36 items) rose.", {"QoL": "quality of life"}),
        ("We use DFT (density functional theory).", {"DFT": "density functional theory"}),
        ("They took hydrochlorothiazide (HCTZ).", {"HCTZ": "hydrochlorothiazide"}),
        ("It was seen in Boston (USA) in men (n = 20).", {}),
    ],
)
def test_find_abbreviations_returns_long_forms(sentence, expected):
    assert {
        definition.short_form: sentence[definition.start : definition.end]
        for definition in find_abbreviations(sentence)
    } == expected


def test_labels_are_truecased(extract_terms):
    terms = extract_terms(
        "Pulsars are observed with Chandra.", title="Magnetic Fields of X-ray Binaries With Chandra"
    )
    assert {term.label for term in terms if not term.is_nested} == {
        "magnetic field",
        "X-ray binary",
        "Chandra",
        "pulsar",
    }


def test_eponym_keeps_possessive(extract_terms):
    assert "Alzheimer's disease" in [
        term.label for term in extract_terms("Tau accumulates in Alzheimer's disease.")
    ]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We test silicon based modules.", ["silicon based modules"]),
        ("We saw significantly increased blood pressure.", ["significantly increased blood pressure"]),
        ("Worms live in planted and unplanted soils.", ["Worms", "planted and unplanted soils"]),
        ("We compare organic versus conventional farms.", ["organic versus conventional farms"]),
        ("Both detectors saw two flares on 15 stars.", ["Both detectors", "two flares", "stars"]),
        ("Rust lowers the wind farm's output.", ["Rust", "wind farm's output"]),
        ("We map the mean (pressure averaged) temperature.", ["mean (pressure averaged) temperature"]),
        ("Ice grows by a carbon 'threshold' mechanism.", ["Ice", "carbon 'threshold' mechanism"]),
        ("Aspirin acts in a dose-dependent manner.", ["Aspirin"]),
        ("We followed a seven month drought.", ["drought"]),
        ("We study the formation of galaxies.", ["formation", "galaxies"]),
        ("The formation is slow.", []),
    ],
)
def test_serialized_terms_cover_whole_mentions(parser, sentence, expected):
    (result,) = parser.parse([("", sentence)])
    output = serialize_annotation("", link_paper(result, Lexicon(Ontology([]))))
    assert output["sentences"][0]["terms"] == expected
    assert "formation" not in [knowledge_object["name"] for knowledge_object in output["objects"]]


@pytest.mark.parametrize(
    ("sentence", "key"),
    [
        ("We study both planted and unplanted soils.", "unplanted soil"),
        ("We describe a proton vortex in superconducting matter.", "superconducting matter"),
        ("We study patients with dilated cardiomyopathy due to alcohol.", "dilated cardiomyopathy"),
        ("Calcium phosphate materials such as apatite are known.", "calcium phosphate material"),
        ("We discuss holographic aspects of fermion pairing in such models.", "fermion pairing"),
        ("Children were put on a gluten free diet.", "gluten free diet"),
        ("The antibiotics eradicated H. pylori.", "h pylori"),
        ("We identify a third mode-the hybrid response.", "hybrid response"),
        ("Patients had non-Hodgkin's lymphoma.", "non-Hodgkin lymphoma"),
    ],
)
def test_noun_phrase_is_one_term(extract_terms, sentence, key):
    assert normalize_term(key) in [term.key for term in extract_terms(sentence) if not term.is_nested]


def test_translation_after_abstract_has_no_terms(extract_terms):
    english = "We found that asthma is more common in the towns than in the country. " * 4
    terms = extract_terms(
        english + "Se observaron tasas más altas en las zonas rurales que en las zonas urbanas."
    )
    assert {term.key for term in terms} == {"asthma", "town", "country"}


def test_negated_mentions_are_flagged(extract_terms):
    terms = extract_terms("The patients had headache but no fever, and no evidence of infection was found.")
    assert {term.key for term in terms if term.is_negated} == {"fever", "infection"}
