"""Converting the spelled-out Greek letters of a symbol: "Omega_m" to "Ω_m"."""

import re

from ontology.normalization.keys import GREEK_LETTER_NAMES

# Of the two code points named "sigma", the later one is "σ".
_LETTER_BY_NAME = {name: chr(ord("α") + index) for index, name in enumerate(GREEK_LETTER_NAMES.split())}
_LETTER_BY_NAME |= {name.capitalize(): letter.upper() for name, letter in _LETTER_BY_NAME.items()}
# A long name can have a one-letter subscript without an underscore ("Omegam"), but "num" is not "νm".
_NAME_PATTERN = re.compile(
    "|".join(
        rf"{'(?<![A-Za-z])' if name.islower() else ''}{name}(?![a-z]{{{2 if len(name) > 4 else 1}}})"
        for name in _LETTER_BY_NAME
    )
)


def convert_greek_names(symbol: str) -> str:
    """Return `symbol` with each name of a Greek letter replaced by that letter, in the name's case."""
    return _NAME_PATTERN.sub(lambda match: _LETTER_BY_NAME[match[0]], symbol)


def list_greek_spellings(symbol: str) -> list[str]:
    """Return `symbol` with Greek letters, then with its initial in the other case. Empty if it names none."""
    if " " in symbol or (converted := convert_greek_names(symbol)) == symbol:
        return []
    # A letter without a subscript has a different meaning in each case: γ and Γ.
    has_greek_base = len(converted) > 1 and converted[0] != symbol[0]
    return [converted, converted[0].swapcase() + converted[1:]] if has_greek_base else [converted]
