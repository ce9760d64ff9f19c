"""Unicode forms of TeX symbols, accents, superscripts, subscripts, fractions and roots."""

import re
import unicodedata
from functools import cache

EXPLICIT_SPACE = "\u2009"  # a space that the author specified, unlike one that only separates tokens

# TeX accent command -> its combining character.
COMBINING_ACCENTS = {
    **{"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306"},
    **{".": "\u0307", '"': "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "c": "\u0327"},
    **{"k": "\u0328", "hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303", "widetilde": "\u0303"},
    **{"bar": "\u0304", "overline": "\u0304", "dot": "\u0307", "ddot": "\u0308", "vec": "\u20d7"},
    **{"acute": "\u0301", "check": "\u030c", "not": "\u0338", "slashed": "\u0338"},
    **{"b": "\u0331", "d": "\u0323"},
}
_DOTLESS_TO_DOTTED = {"ı": "i", "ȷ": "j"}
# Additions to and overrides of pylatexenc's table.
_EXTRA_SYMBOLS = {
    **dict.fromkeys(
        [",", ";", ":", " ", "\\", "quad", "qquad", "thinspace", "par", "newline", "item"], EXPLICIT_SPACE
    ),
    **dict.fromkeys(["msun", "Msun", "Msol", "msol", "Msolar"], "M☉"),
    **dict.fromkeys(["odot", "sun"], "☉"),
    **dict.fromkeys(["deg", "degr", "degree", "arcdeg"], "°"),
    **dict.fromkeys(["prime", "arcmin"], "′"),
    **dict.fromkeys(["mu", "textmu", "upmu", "micro"], "μ"),
    **{"epsilon": "ε", "phi": "φ", "hbar": "ℏ", "ast": "*", "arcsec": "″", "farcs": ".″", "micron": "μm"},
    **{"ne": "≠", "lt": "<", "gt": ">", "la": "≲", "ga": "≳", "leqslant": "≤", "geqslant": "≥", "over": "/"},
    **{"kms": "km s⁻¹", "Box": "□", "|": "‖", "colon": ":", "earth": "⊕", "celsius": "°C"},
    **{sign: sign for sign in "%$&#_{}"},
}
SCRIPT_CHARACTERS = {
    "^": dict(zip("0123456789+-−–=()n∘°′*∗†±∓®™", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ°°′**†±∓®™", strict=True)),
    "_": dict(zip("0123456789+-−–=()x☉⊙⊕⋆*⊥∥", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₓ☉☉⊕⋆*⊥∥", strict=True)),
}


@cache
def load_tex_symbols() -> dict[str, str]:
    """Return the text of each TeX command that takes no argument, by its name without the backslash."""
    from pylatexenc.latex2text import get_default_latex_context_db

    return {
        spec.macroname: spec.simplify_repl
        for spec in get_default_latex_context_db().iter_macro_specs()
        if isinstance(spec.simplify_repl, str) and "%" not in spec.simplify_repl
    } | _EXTRA_SYMBOLS


def apply_accent(command: str, text: str) -> str:
    """Return `text` with the accent of the TeX `command` on its first character. A dotless i becomes i."""
    if not text:
        return ""
    base = _DOTLESS_TO_DOTTED.get(text[0], text[0])
    return unicodedata.normalize("NFC", base + COMBINING_ACCENTS[command] + text[1:])


def format_script(operator: str, text: str) -> str:
    """Return `text` as a superscript (`operator` "^") or subscript ("_"): "²", or "^a" without a glyph."""
    text, characters = "".join(text.split()), SCRIPT_CHARACTERS[operator]
    if all(character in characters for character in text):
        return "".join(characters[character] for character in text)
    if operator == "^" and text in ("st", "nd", "rd", "th"):
        return text
    return operator + _parenthesize(text)


def format_fraction(numerator: str, denominator: str) -> str:
    """Return a fraction on one line: "1/2" or "(a+b)/2"."""
    return f"{_parenthesize(numerator)}/{_parenthesize(denominator)}"


def format_root(radicand: str, degree: str = "") -> str:
    """Return a root on one line: "√s" or "³√(a+b)"."""
    return f"{format_script('^', degree)}√{_parenthesize(radicand)}"


def _parenthesize(text: str) -> str:
    """Return `text` in parentheses, unless it is a single operand."""
    text = text.strip()
    return text if re.fullmatch(r".|[\w.☉]*|\([^()]*\)", text) else f"({text})"
