"""Merging vocabularies into an ontology, and finding its concepts in text."""

import pytest

from ontology.concept import Category, Concept, ConceptLink, Vocabulary
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon


def make_vocabulary(name, *lines, groups=()):
    """Return a vocabulary in which each of `lines` is "label = synonym = synonym < parent"."""
    concepts = []
    for line in lines:
        names, *parents = line.split(" < ")
        label, *synonyms = names.split(" = ")
        parent_iris = tuple(f"{name}:{parent}" for parent in parents)
        categories = (Category(name),)
        concepts.append(
            Concept(f"{name}:{label}", label, tuple(synonyms), "", parent_iris, (), categories, groups)
        )
    return Vocabulary(name, tuple(concepts))


PHYSICS = make_vocabulary(
    "physics",
    "Cosmology",
    "Dark matter = DM < Cosmology",
    "Cosmic microwave background = CMB < Cosmology",
    "Black holes",
    "Holes",
    "Metals",
    "Lead < Metals",
    "Bismuth < Metals",
    "Plasma",
    "Tokamaks < Plasma",
    "Neutron stars & pulsars",
    "Optical & microwave phenomena",
    "Be stars",
    "SNOW",
    "Snow",
)
BODY = make_vocabulary("body", "Blood", "Plasma < Blood", "Platelets < Blood", groups=("anatomy",))
DISEASES = make_vocabulary(
    "diseases",
    "Kidney Diseases",
    "Hypertension",
    "Hypertension, Pulmonary",
    "Acquired Immunodeficiency Syndrome = AIDS",
    groups=("disorder",),
)
ONTOLOGY = Ontology([PHYSICS, BODY, DISEASES])


def find_keys(text, abbreviations=None, blocked=()):
    return [match.key for match in Lexicon(ONTOLOGY, blocked).find_concepts(text, abbreviations)]


def test_equivalent_concepts_of_two_vocabularies_are_merged():
    other = make_vocabulary(
        "sky", "Dark matter = Missing mass", "Relic radiation = Cosmic microwave background"
    )
    merged = Ontology([PHYSICS, other])
    assert merged.get_key("sky:Dark matter") == merged.get_key("physics:Dark matter") == "dark matter"
    assert merged.get_key("sky:Relic radiation") == "cosmic microwave background"
    assert merged.keys_by_form["missing mass"] == ("dark matter",)
    assert merged.get_categories("dark matter") == (Category("physics"), Category("sky"))


def test_different_concepts_never_share_a_key():
    assert ONTOLOGY.keys_by_form["plasma"] == ("plasma", "plasma (blood)")
    ontology = Ontology([make_vocabulary("long", "word " * 30 + "one", "word " * 30 + "two")])
    assert len(ontology.concepts) == 2
    assert max(map(len, ontology.concepts)) <= 80


def test_hierarchy_supports_multiple_parents_cycles_and_links():
    ontology = Ontology([make_vocabulary("g", "top", "aa < top < cc", "bb < aa", "cc < bb", "dd < cc < top")])
    assert ontology.get_ancestors("aa") == ("top", "cc", "bb")
    assert [ontology.get_depth(key) for key in ("top", "dd", "cc")] == [1, 2, 4]
    rim = Concept(
        "x:rim", "Rims", links=(ConceptLink("is a part of", "g:top"), ConceptLink("is near", "x:unknown"))
    )
    assert Ontology([make_vocabulary("g", "top"), Vocabulary("x", (rim,))]).get_links("rim") == (
        ("is a part of", "top"),
    )


@pytest.mark.parametrize(
    ("text", "expected_keys"),
    [
        ("Haloes of dark-matter and the CMB.", ["dark matter", "cosmic microwave background"]),
        ("It was dark. Matter fell in.", []),
        ("Two black holes merge.", ["black hole"]),
        ("These lead to new results.", []),
        ("An alloy of lead and bismuth.", ["lead", "bismuth"]),
        ("lead", ["lead"]),
        ("The plasma in tokamaks.", ["plasma", "tokamak"]),
        ("Platelets in plasma.", ["platelet", "plasma (blood)"]),
        (
            "Many neutron stars show optical phenomena.",
            ["neutron star pulsar", "optical microwave phenomenon"],
        ),
        ("Be stars may be stars.", ["be star"]),
        ("Hearing aids for people with AIDS.", ["acquired immunodeficiency syndrome"]),
        ("Severe pulmonary hypertension.", ["hypertension pulmonary"]),
        ("Renal damage in hypertensive rats.", ["kidney disease", "hypertension"]),
        ("A disorder of the kidney in non-hypertensive rats.", ["kidney disease"]),
        ("Snow is cold.", ["snow"]),
        ("We ran SNOW again.", ["snow (physics)"]),
        ("", []),
    ],
)
def test_find_concepts_links_ambiguous_forms_only_with_context(text, expected_keys):
    assert find_keys(text) == expected_keys


def test_abbreviation_is_linked_by_the_papers_definition():
    assert find_keys("The DM is large.") == []
    assert find_keys("The DM is large.", {"DM": "dark matter"}) == ["dark matter"]
    assert find_keys("The CMB in cosmology.", {"CMB": "core-mantle boundary"}) == ["cosmology"]


def test_blocked_links_and_concepts_are_not_matched():
    text = "The CMB, the cosmic microwave background, in cosmology."
    assert find_keys(text, blocked=[("CMB", "cosmic microwave background")]) == find_keys(text)[1:]
    assert find_keys(text, blocked=[("cosmic microwave background", "")]) == ["cosmology"]


def test_get_label_returns_the_inline_form():
    ontology = Ontology(
        [make_vocabulary("v", "Dwarf galaxies = Faint dwarfs", "Hubble constant", "Milky Way")]
    )
    assert list(map(ontology.get_label, ontology.concepts)) == [
        "dwarf galaxy",
        "Hubble constant",
        "Milky Way",
    ]
