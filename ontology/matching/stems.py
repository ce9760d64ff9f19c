"""Stems that unite a noun with its adjective: "galaxy" and "galactic", "star" and "stellar"."""

import re

from facetry.caching import memoize
from facetry.text.word_lists import parse_word_map

_NOUN_BY_ADJECTIVE = parse_word_map(
    """stellar: star, solar: sun, lunar: moon, galactic: galaxy, martian: mars, jovian: jupiter,
    molecular: molecule, cometary: comet, spectral: spectrum, chaotic: chaos, radiative: radiation,
    gravitational: gravity, superconducting: superconductor, superconductivity: superconductor,
    forming: formation, merging: merger, accreting: accretion, lensed: lensing, transiting: transit,
    turbulent: turbulence, flaring: flare"""
)
_SUFFIX_PATTERN = re.compile(r"(?<=.{4})(?:ical|ics?|ism|ary|al|ar|[aey])$")


@memoize(1 << 17)
def get_stem(word: str) -> str:
    """Return the stem of the normalized `word`."""
    return _SUFFIX_PATTERN.sub("", _NOUN_BY_ADJECTIVE.get(word, word))
