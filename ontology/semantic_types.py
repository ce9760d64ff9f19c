"""The semantic type of a name, from its branch of MeSH, its last words, or a list of names (`types.csv`)."""

import csv
import re
from functools import cache, lru_cache
from typing import Literal, cast

from facetry.models.semantic_types import SemanticType
from facetry.text.generic_nouns import BROAD_NOUNS, GENERIC_NOUNS
from facetry.text.word_lists import parse_word_set
from ontology.concept import Concept
from ontology.data import DATA_DIRECTORY
from ontology.drug_classes import list_class_forms
from ontology.hierarchy import Ontology

# The same word has another type in each: "disorder", "model", "cluster".
Domain = Literal["physics", "medicine"]
# "named head": a head noun that gives the type only after a proper name, as in "Hubbard model".
# "ambiguous name": also a person's name or a word, as in "Planck mass".
Cue = Literal["tree", "head", "named head", "ending", "name", "ambiguous name"]

MIN_STEM_LENGTH = 3  # letters before a suffix
PHENOMENON_AND_FOOD_TREES = ("G", "J")  # cardiac output is no procedure, although it is filed with tests
UNSPECIFIC_HEADINGS = ("age group", "surgical procedure operative", "therapeutics")
THERAPEUTIC_TREE = "D27.505.954"
# Substances of the body and of food, although MeSH gives many of them a therapeutic action.
NON_DRUG_TREES = (
    "D01",
    "D05",
    "D08",
    "D09.947",
    "D10",
    "D12.125",
    "D12.644.276",
    "D12.776.467",
    "D13.444",
    "D23",
)
NON_DRUG_KEYS = parse_word_set(
    """acetylcholine adenosine bradykinin cholesterol dopamine epinephrine ethanol histamine hormone
    neurotransmitter norepinephrine serotonin urea"""
)
# Alone or after only these modifiers, a head noun says no more than its type does.
UNSPECIFIC_MODIFIERS = parse_word_set(
    """alternative analytic analytical classical common computational conventional current direct effective
    experimental general general-purpose generic individual large microscopic minimal modern next numerical
    physical practical quantitative realistic small standard statistical systematic theoretical traditional"""
)
UNSPECIFIC_HEADS = (
    GENERIC_NOUNS
    | BROAD_NOUNS
    | parse_word_set(
        """algorithm animal approximation camera conjecture detector geometry imaging mammal observatory
        person population spacecraft symmetry telescope theorem vertebrate"""
    )
)
OBSERVATION_NOUNS = parse_word_set(
    "archive catalog collaboration data dataset image imaging mission observation photometry satellite survey"
)
# They end like a method: "chiral symmetry", "Kerr geometry".
NON_METHOD_ENDINGS = (
    "symmetry",
    "geometry",
    "isometry",
    "stoichiometry",
    "holography",
    "topography",
    "cryptography",
)

ELEMENT_SYMBOLS = parse_word_set(
    """H Li Be B C N O F Na Mg Al Si P S Cl K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Rb Sr Y Zr Nb Mo
    Ru Rh Pd Ag Cd In Sn Sb Te I Cs Ba La Ce Pr Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl
    Pb Bi Th U Pu"""
)
_ELEMENT_PATTERN = re.compile(r"[A-Z][a-z]?")
_FORMULA_PATTERN = re.compile(r"(?:[A-Z][a-z]?[\d₀-₉ₓ₊₋.]*){2,}")
# What a label with a "named head" looks like.
_NAME_PATTERN_BY_TYPE: dict[SemanticType | None, re.Pattern[str]] = {
    "theory": re.compile(r"[A-ZΑ-Ω][\w'’].* [a-z]+$"),  # "Hubbard model"
    # "Very Large Array", "DESI survey"
    "instrument": re.compile(r"[A-Z].* [A-Z][a-z]+\b|[A-Z]{3}\S* [a-z]+$"),
    "drug": re.compile(r"^(?!receptor \w+$)"),  # "renin inhibitor", but not "receptor antagonist"
}


@cache
def load_types(domain: Domain, cue: Cue) -> dict[str, SemanticType | None]:
    """Return the type of each value that `types.csv` lists for `domain` and `cue`. None excludes a tree."""
    types_by_value: dict[str, SemanticType | None] = {}
    with (DATA_DIRECTORY / "types.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if (row["domain"], row["cue"]) == (domain, cue):
                values = row["values"].split("|" if cue == "ending" else " ")
                types_by_value |= dict.fromkeys(values, cast("SemanticType", row["type"]) or None)
    return types_by_value


def infer_type(key: str, label: str, domain: Domain, ontology: Ontology) -> SemanticType | None:
    """Return the type of the concept or term `key`, written as `label`, in a paper of `domain`, or None."""
    words = key.partition(" (")[0].split()
    if not words or (words[-1] in UNSPECIFIC_HEADS and UNSPECIFIC_MODIFIERS.issuperset(words[:-1])):
        return _infer_type_from_ending(words, domain) if len(words) > 1 else None
    concept = ontology.concepts.get(key)
    if domain == "medicine":
        if list_class_forms(key):
            return "drug"
        if concept and (source := _find_mesh_concept(key, ontology)):
            return _infer_type_from_ending(words, domain) or _infer_mesh_type(key, source, ontology)
    elif is_compound_formula(label):
        return "material"
    name_type = load_types(domain, "name").get(label) or load_types(domain, "ambiguous name").get(label)
    return name_type or _infer_type_from_ending(words, domain) or _infer_type_from_head(key, label, domain)


def is_compound_formula(text: str) -> bool:
    """Return True if `text` is the formula of a solid: "MoS₂" or "FeSe", but not "CO₂", "SNe" or "BCS"."""
    if not _FORMULA_PATTERN.fullmatch(text):
        return False
    symbols = _ELEMENT_PATTERN.findall(text)
    long_symbol_count = sum(len(symbol) == 2 for symbol in symbols)
    has_count = not text.isalpha()
    # "BICs" and "NSs" are plural acronyms, and "FeII" is a spectral line.
    is_acronym = not has_count and (
        text.endswith(("Cs", "Os", "II", "I")) or long_symbol_count * 2 < len(symbols)
    )
    return ELEMENT_SYMBOLS.issuperset(symbols) and long_symbol_count > 0 and not is_acronym


def is_instrument_modifier(name: str, phrase: str) -> bool:
    """Return True if the ambiguous `name` is an instrument in `phrase`: "Planck data", not "Planck mass"."""
    return name in load_types("physics", "ambiguous name") and phrase.rpartition(" ")[2] in OBSERVATION_NOUNS


def _infer_type_from_ending(words: list[str], domain: Domain) -> SemanticType | None:
    """Return the type of the longest listed phrase with which `words` end."""
    types_by_ending = load_types(domain, "ending")
    if words[-1] not in _list_ending_heads(domain):
        return None
    endings = (" ".join(words[start:]) for start in range(len(words)))
    return next((types_by_ending[ending] for ending in endings if ending in types_by_ending), None)


@cache
def _list_ending_heads(domain: Domain) -> frozenset[str]:
    """Return the last words of the endings that are listed for `domain`."""
    return frozenset(ending.rpartition(" ")[2] for ending in load_types(domain, "ending"))


def _infer_type_from_head(key: str, label: str, domain: Domain) -> SemanticType | None:
    """Return the type that the head noun of `key`, or else its suffix, indicates."""
    head = key.partition(" (")[0].partition(" of ")[0].rpartition(" ")[2]
    if head.endswith(NON_METHOD_ENDINGS) or " in " in key:
        return None
    if head != key and head in load_types(domain, "named head"):
        semantic_type = load_types(domain, "named head")[head]
        name_pattern = _NAME_PATTERN_BY_TYPE[semantic_type]
        return semantic_type if name_pattern.search(label) else None
    if label.endswith(f"-{head}"):  # a modifier: "two-photon"
        return None
    return _find_noun_type(head, domain)


@lru_cache(maxsize=1 << 16)
def _find_noun_type(head: str, domain: Domain) -> SemanticType | None:
    """Return the type that is listed for the noun `head`, or else for its longest suffix."""
    types_by_head = load_types(domain, "head")
    cues = (head, *(f"-{head[start:]}" for start in range(MIN_STEM_LENGTH, len(head) - 2)))
    return next((types_by_head[cue] for cue in cues if cue in types_by_head), None)


def _find_mesh_concept(key: str, ontology: Ontology) -> Concept | None:
    """Return the concept `key` or its nearest ancestor that has MeSH tree numbers."""
    lineage = (ontology.concepts[member] for member in (key, *ontology.get_ancestors(key)))
    return next((concept for concept in lineage if concept.tree_numbers), None)


def _infer_mesh_type(key: str, concept: Concept, ontology: Ontology) -> SemanticType | None:
    """Return the type of `key` from the tree numbers of `concept`. The longest listed prefix decides."""
    numbers = concept.tree_numbers
    if any(number.startswith("D") for number in numbers):
        return "drug" if _is_drug(key, numbers, ontology) else None
    if key in UNSPECIFIC_HEADINGS or (
        not numbers[0].startswith("C")
        and any(number.startswith(PHENOMENON_AND_FOOD_TREES) for number in numbers)
    ):
        return None
    types_by_tree = load_types("medicine", "tree")
    types = [
        types_by_tree[max(prefixes, key=len)]
        for number in numbers
        if (prefixes := [prefix for prefix in types_by_tree if number.startswith(prefix)])
    ]
    return types[0] if types and None not in types else None


def _is_drug(key: str, tree_numbers: tuple[str, ...], ontology: Ontology) -> bool:
    """Return True if the chemical `key` has a therapeutic use, or is a class of such chemicals."""
    if key in NON_DRUG_KEYS or any(number.startswith(NON_DRUG_TREES) for number in tree_numbers):
        return False
    return any(
        number.startswith(THERAPEUTIC_TREE)
        for member in (key, *ontology.get_ancestors(key))
        for number in ontology.concepts[member].tree_numbers
    )
