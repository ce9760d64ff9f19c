"""The properties that a sentence implies without naming them: by a verb, a noun, a unit or the topic."""

import re
from collections.abc import Iterable
from functools import cache

from facetry.quantities.units import get_dimension
from facetry.text.word_lists import parse_word_map, parse_word_set

MAX_CUE_LENGTH = 100  # characters

# What a sample size counts.
PARTICIPANT_NOUNS = parse_word_set(
    """patients participants subjects volunteers individuals people persons adults children adolescents women
    men infants neonates newborns outpatients inpatients respondents students residents smokers survivors
    veterans mothers girls boys rats mice dogs rabbits pigs animals"""
)
DOSE_UNIT_PATTERN = re.compile(
    r"(?:[mμµu]?g|mcg|(?:milli|micro)?grams?|M?IU|c?Gy)\b(?!.*(?:[dmμ]?[lL]\b|cm|mol))"
)
TREATMENT_PATTERN = re.compile(
    r"\b(?:dos(?:e|ing|age)|placebo|daily|administ|receiv|treat|therap|inject|oral)"
)

# A unit that stands for its dimension, a pattern, and the property that it implies.
_Rule = tuple[str, str, str]

# The words before a value.
_CUE_RULES: tuple[_Rule, ...] = (
    (
        "K",
        r"superconduct\w*(?: (?:[\w-]+ ){0,3}?(?:transitions?|state|phase|onset|emerges?|occurs?|appears?"
        r"|observed|sets in))?(?: in(?: \S+){1,3})?(?: (?:at|with) (?:a )?temperatures?(?: of)?)?"
        r"(?: at| below| up to| near| around| above| onset of)",
        "critical temperature",
    ),
    ("K", r"melts? at", "melting point"),
    ("", r"\b(?:sample|cohort|catalog(?:ue)?) of", "sample size"),
    ("s", r"follow(?:ed)?(?:[ -]up)?(?: \w+ly)? (?:for|over)(?: a (?:mean|median) of)?", "follow-up"),
    ("s", r"orbit(?:s|ing)?(?: \S+){0,4} every", "orbital period"),
)
_CUE_END = r" ?(?:[~∼≈] ?|about |approximately |around )?$"
_BOUND_WORDS_PATTERN = re.compile(r"[a-z ]*")
_NEGATION_PATTERN = re.compile(r"\b(?:[Nn]o|not|absence|without|lack)\b")
# The noun that a value modifies: "a 3-day orbit".
_NOUN_RULES: tuple[_Rule, ...] = (
    ("eV", r"dark[ -](?:matter|photon)|DM|axion|ALP|boson|Higgs|WIMP|scalar|mediator|sterile", "mass"),
    ("s", r"orbits?\b|binar(?:y|ies)", "orbital period"),
    ("s", r"pulses?\b", "pulse duration"),
    ("s", r"exposures?\b", "exposure time"),
    ("m", r"lasers?|light\b|photons?|(?:emission|absorption|line|continuum|excitation)\b", "wavelength"),
    ("m", r"(?:films?|layers?|slabs?|foils?|membranes?|flakes?)\b", "thickness"),
    ("m", r"telescopes?", "aperture"),
)
_NOUN_START = r"(?:-scale|-class)? (?:[\w-]+ )??(?<! of )(?<! in )(?<! and )(?<! the )(?<! for )"
# The property of a quantity that has no other. Those after "+" are too vague to be searched.
_PROPERTY_BY_UNIT = parse_word_map(
    """K: temperature, kg: mass, Pa: pressure, T: magnetic field, Hz: frequency, m/s: velocity, eV: energy,
    W: power, V: voltage, A: current, σ: significance, mol/L: concentration,
    Jy: flux density, m^2/V/s: mobility, W/m/K: thermal conductivity, Ω m: resistivity, S/m: conductivity,
    A/m^2: current density, m: +length, s: +time, rad: +angle, m^2: +area, m^3: +volume,
    g/L: +concentration"""
)
# A shortened name -> what a paper must contain for each of its meanings.
_EVIDENCE_BY_TRANSITION = {"critical temperature": "superconduct", "Curie temperature": "curie"}
_EVIDENCE_BY_SHORT_NAME = {
    **dict.fromkeys(
        ("transition temperature", "onset temperature", "onset transition temperature"),
        _EVIDENCE_BY_TRANSITION,
    ),
    "gap": {"band gap": "band ?gap|band-gap", "superconducting gap": "superconduct"},
    "period": {
        "orbital period": "orbital period|planet|binary",
        "rotation period": "rotation(?:al)? period",
        "spin period": "spin period|pulsar",
        "pulsation period": "pulsat",
    },
    "dispersion": {"velocity dispersion": "velocity dispersion"},
}


def find_cued_property(text: str, start: int, dimension: str) -> str:
    """Return the property that the words before a value at `start` imply: "superconducts below"."""
    if not (rules := _compile_cue_rules().get(dimension)):
        return ""
    bound_words = _BOUND_WORDS_PATTERN.match(text, start, start + 24)
    left_text = text[max(start - MAX_CUE_LENGTH, 0) : bound_words.end() if bound_words else start]
    for pattern, name in rules:
        if (match := pattern.search(left_text)) and not _NEGATION_PATTERN.search(
            left_text, max(match.start() - 30, 0)
        ):
            return name
    return ""


def find_modified_property(text: str, end: int, dimension: str) -> str:
    """Return the property that the noun after a value that ends at `end` implies: "sub-GeV dark matter"."""
    return next(
        (name for pattern, name in _compile_noun_rules().get(dimension, ()) if pattern.match(text, end)), ""
    )


def expand_property_name(name: str, is_from_symbol: bool, paper_text: str) -> str:
    """Return the full form of `name` if the lower-case `paper_text` supports exactly one, or else `name`.

    T_c and T_C are written for both the critical temperature of a superconductor and the Curie temperature.
    """
    evidence = (
        _EVIDENCE_BY_TRANSITION
        if is_from_symbol and name in _EVIDENCE_BY_TRANSITION
        else _EVIDENCE_BY_SHORT_NAME.get(name)
    )
    if not evidence:
        return name
    full_names = [full_name for full_name, pattern in evidence.items() if re.search(pattern, paper_text)]
    return full_names[0] if len(full_names) == 1 else name


def get_unit_property(dimension: str) -> tuple[str, bool]:
    """Return the property that `dimension` implies, or "", and whether it is specific enough to search."""
    name = _load_property_by_dimension().get(dimension, "")
    return name.removeprefix("+"), bool(name) and not name.startswith("+")


@cache
def _compile_cue_rules() -> dict[str, list[tuple[re.Pattern[str], str]]]:
    """Return `_CUE_RULES` by dimension. Each pattern must end where the value starts."""
    return _compile_rules((unit, pattern + _CUE_END, name) for unit, pattern, name in _CUE_RULES)


@cache
def _compile_noun_rules() -> dict[str, list[tuple[re.Pattern[str], str]]]:
    """Return `_NOUN_RULES` by dimension. Each pattern must start where the value ends."""
    return _compile_rules((unit, f"{_NOUN_START}(?:{pattern})", name) for unit, pattern, name in _NOUN_RULES)


def _compile_rules(rules: Iterable[_Rule]) -> dict[str, list[tuple[re.Pattern[str], str]]]:
    """Return (pattern, property) for each of `rules`, by dimension."""
    rules_by_dimension: dict[str, list[tuple[re.Pattern[str], str]]] = {}
    for unit, pattern, name in rules:
        rules_by_dimension.setdefault(get_dimension(unit), []).append(
            (re.compile(pattern, re.IGNORECASE), name)
        )
    return rules_by_dimension


@cache
def _load_property_by_dimension() -> dict[str, str]:
    """Return `_PROPERTY_BY_UNIT` with the dimension of each unit as its key."""
    return {get_dimension(unit): name for unit, name in _PROPERTY_BY_UNIT.items()}
