"""The key that a term counts under if it is another spelling of a name: "BP", "H pylori", "DFT method"."""

import re
from collections.abc import Collection
from functools import lru_cache

from facetry.models.annotation import KnowledgeObject

MAX_ABBREVIATION_LENGTH = 5

_METHOD_NOUN = "(?:calculation|computation|simulation|method|approach|technique|modeling|study)"
# A pattern of keys -> the key that they count under. The ontologies keep these names of one method apart.
_KEY_BY_PATTERN = {
    rf"(?:density functional(?: theory)?|dft)(?: {_METHOD_NOUN})?": "density functional theory",
    rf"(?:first principle|ab initio) {_METHOD_NOUN}": "first principle calculation",
    rf"molecular dynamics {_METHOD_NOUN}|md simulation": "molecular dynamics",
    rf"monte carlo(?: {_METHOD_NOUN})?": "monte carlo method",
    rf"mcmc|markov chain monte carlo {_METHOD_NOUN}": "markov chain monte carlo",
    r"hydrodynamics? simulation": "hydrodynamical simulation",
    r"(?:mhd|magnetohydrodynamic(?:al|s)) simulation": "magnetohydrodynamic simulation",
    r"astrophysical cosmological simulation": "cosmological simulation",
    r"hubble|hst": "hubble space telescope",
    r"jwst": "james webb space telescope",
    r"ligo virgo(?: kagra)?|lvk|advanced ligo|laser interferometer gravitational wave observatory": "ligo",
    r"icecube neutrino observatory": "icecube",
    r"chandra x ray observatory": "chandra",
    r"fermi lat": "fermi large area telescope",
    r"(?:all cause|total|overall) mortality": "mortality",
}
_SYNONYM_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _KEY_BY_PATTERN))
_PREFERRED_KEYS = tuple(_KEY_BY_PATTERN.values())


@lru_cache(maxsize=1 << 16)
def get_preferred_key(key: str) -> str:
    """Return the key that every paper's `key` counts under, which is mostly `key` itself."""
    match = _SYNONYM_PATTERN.fullmatch(key)
    return _PREFERRED_KEYS[match.lastindex - 1] if match and match.lastindex else key


def find_long_form(entry: KnowledgeObject, objects: Collection[KnowledgeObject]) -> str | None:
    """Return the key of the only concept among a paper's `objects` that the unlinked `entry` abbreviates.

    It finds an abbreviated genus ("H pylori"), and in a clinical paper an undefined abbreviation ("BP").
    In physics such capitals are as often a formula: "CO" is no compact object.
    """
    key = entry.key
    is_genus = key[1:2] == " "
    if entry.concept_iri or not (is_genus or (len(key) <= MAX_ABBREVIATION_LENGTH and entry.label.isupper())):
        return None
    concepts = [other for other in objects if other.concept_iri and other.key[0] == key[0]]
    if is_genus:
        organisms = (other.key for other in concepts if other.semantic_type == "organism")
        keys = [name for name in organisms if name.partition(" ")[2] == key[2:]]
    else:
        keys = [other.key for other in concepts if _is_spelled_out(key, other.key.split())]
        keys = keys if keys and any(other.semantic_type in ("disease", "drug") for other in objects) else []
    return keys[0] if len(keys) == 1 else None


def _is_spelled_out(abbreviation: str, words: list[str]) -> bool:
    return len(words) > 1 and abbreviation not in words and "".join(word[0] for word in words) == abbreviation
