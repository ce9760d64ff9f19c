"""The characters that the glyphs of math fonts show, where the PDF declares none or a wrong one."""

import re
from html.entities import html5

# TeX glyph names that differ from the HTML entity's name. Greek letters have the same name in both.
_ENTITY_BY_TEX_NAME = {
    "angbracketleft": "lang",
    "angbracketright": "rang",
    "braceleft": "lbrace",
    "braceright": "rbrace",
    "bracketleft": "lbrack",
    "bracketright": "rbrack",
    "parenleft": "lpar",
    "parenright": "rpar",
    "summation": "sum",
    "product": "prod",
    "integral": "int",
    "contintegral": "oint",
    "union": "bigcup",
    "intersection": "bigcap",
    "circleplus": "oplus",
    "circlemultiply": "otimes",
    "circledot": "odot",
    "radical": "radic",
    "slash": "sol",
    "vextendsingle": "vert",
    "vextenddouble": "Vert",
    "bardbl": "Vert",
    "lscript": "ell",
    "lessmuch": "ll",
    "greatermuch": "gg",
    "similarequal": "simeq",
    "lessorsimilar": "lesssim",
    "greaterorsimilar": "gtrsim",
    "nequal": "ne",
    "greaterorequalslant": "geqslant",
    "lessorequalslant": "leqslant",
    "Rfractur": "real",
    "Ifractur": "image",
    "latticetop": "top",
    "owner": "ni",
    "planckover2pi": "hbar",
    "hatwide": "circ",
    "tildewide": "tilde",
}
_COMBINING_MARK_BY_NAME = {"negationslash": "\u0338", "vector": "\u20d7"}
# Group 1 is the name without the suffix that gives a size or a piece of a tall symbol.
_GLYPH_NAME_PATTERN = re.compile(r"/(.{2,}?)(?:[Bb]igg?|text|display|tp|bt|ex|mid|(?<=wide)r|(?<=wide)st|1)?")

MATH_FONT_PATTERN = re.compile(r"^(?:CM|R?MT|R?[TP]X)B?(?:MI|SY|EX)|^MS[AB]M|^EU[A-Z]{2}\d|Math", re.I)
# Extension fonts hold tall symbols in TeX's OMX encoding. A space marks a piece that is dropped.
EXTENSION_FONT_PATTERN = re.compile(r"(?:CM|MT|EU|[TP]X)EXA?\d*$|MathExtension", re.I)
_OMX_ENCODING = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\()[][][]{}{}{}  ()()⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂"
    "∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√"
)
LARGE_OPERATORS = frozenset("∑∏∐∫∬∮⋃⋂⋀⋁⨀⨁⨂⨄⨆")

# Adobe's Symbol font, which word processors put in the private use area, and the pieces of tall brackets.
_SYMBOLS_BY_FIRST_CODE = {
    0xF020: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xF0A1: "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF8EB: "((([[[{{{ ∫)))]]]}}}",
    0x239B: "((()))[[[]]]{{{ }}}",
}
SYMBOL_REPLACEMENTS = {
    chr(first_code + offset): symbol
    for first_code, symbols in _SYMBOLS_BY_FIRST_CODE.items()
    for offset, symbol in enumerate(symbols)
}
BRACKET_PIECES = frozenset(glyph for glyph in SYMBOL_REPLACEMENTS if not "\uf000" < glyph < "\uf100")

# "Universal Greek with Math Pi" and similar Pi fonts put symbols at the codes of digits and letters.
# Publishers rename these fonts, but their symbols are all 0.833 em wide, unlike any digit or comma.
_PI_SYMBOL_WIDTH_EM = 0.833
_PI_SYMBOL_BY_CHARACTER = dict(zip("1234567,.#$", "+−×÷=±∓<>≤≥", strict=True))
_PI_FONT_PATTERN = re.compile(r"GreekwithMathPi|MathematicalPi-?One", re.I)
_PI_TRANSLATION = str.maketrans(
    "abcdefghijklmnpqrstuvwxyzCDFGJLPQSV890", "αβψδεϕγηιξκλμνπϑρστθωφχυζΨΔΦΓΞΛΠΘΣΩ°′″"
)
# TeX's symbol font as typesetting houses recode it: the symbol, and the bounds of its width and ink height.
_RECODED_SYMBOLS = {
    "¼": ("=", 0.5, 1.1, 0.0, 0.45),
    "þ": ("+", 0.72, 0.9, 0.45, 0.75),
    "ð": ("(", 0.2, 0.45, 0.85, 1.2),
    "Þ": (")", 0.2, 0.45, 0.85, 1.2),
    "½": ("[", 0.2, 0.45, 0.85, 1.2),
}
AMBIGUOUS_CHARACTERS = frozenset(_PI_SYMBOL_BY_CHARACTER) | frozenset(_RECODED_SYMBOLS)
_MAX_FLAT_INK_HEIGHT_EM = 0.4


def decode_glyph_name(glyph_name: str) -> str:
    """Return the character for a TeX glyph name ("/summationdisplay" gives "∑"), or "" if it is unknown."""
    match = _GLYPH_NAME_PATTERN.fullmatch(glyph_name)
    if not match:
        return ""
    base_name = match[1]
    entity = _ENTITY_BY_TEX_NAME.get(base_name, base_name)
    return _COMBINING_MARK_BY_NAME.get(base_name) or html5.get(f"{entity};", "")


def decode_glyph_code(font_name: str, code: int, has_name: bool) -> str:
    """Return the character for `code` in the OMX encoding (extension fonts) or ASCII (all others), or "".

    A glyph that has a name gives "", because its font has a custom encoding.
    """
    if has_name:
        return ""
    if EXTENSION_FONT_PATTERN.search(font_name):
        return _OMX_ENCODING[code].strip() if code < len(_OMX_ENCODING) else ""
    return chr(code) if 32 < code < 127 else ""


def needs_shape_check(character: str, width_em: float) -> bool:
    """Return True if the ink of one of the `AMBIGUOUS_CHARACTERS` must be measured to identify it."""
    return abs(width_em - _PI_SYMBOL_WIDTH_EM) < 0.008 or character in _RECODED_SYMBOLS


class SymbolCorrector:
    """Identifies symbols that a PDF declares as other characters, and records which fonts are Pi fonts."""

    def __init__(self) -> None:
        self._pi_fonts: set[str] = set()

    def correct_character(self, declared: str, font_name: str, width_em: float, height_em: float) -> str:
        """Return the symbol that a glyph of this width and ink height shows, or else `declared`."""
        if declared in _RECODED_SYMBOLS:
            symbol, min_width, max_width, min_height, max_height = _RECODED_SYMBOLS[declared]
            has_symbol_shape = min_width < width_em < max_width and min_height < height_em < max_height
            return symbol if has_symbol_shape else declared
        if declared in "25":  # a Pi font shows them as "−" and "=", which are flatter than any digit
            if height_em > _MAX_FLAT_INK_HEIGHT_EM:
                return declared
            self._pi_fonts.add(font_name)
        if declared == "," and height_em < _MAX_FLAT_INK_HEIGHT_EM:
            return "∼"
        return _PI_SYMBOL_BY_CHARACTER[declared]

    def is_pi_font(self, font_name: str) -> bool:
        """Return True if the font is a Pi font, by its name or by a glyph that was corrected earlier."""
        return font_name in self._pi_fonts or _PI_FONT_PATTERN.search(font_name) is not None


def decode_pi_text(text: str) -> str:
    """Return the Greek letters and symbols that `text` shows in a Pi font."""
    return text.translate(_PI_TRANSLATION)
