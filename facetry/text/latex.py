"""Conversion of LaTeX to Unicode. Abstracts are mostly plain text, so anything not clearly TeX is retained.

pylatexenc supplies only the symbols. Its parser is slow, and takes "50% of" for a comment.
"""

import re
from functools import lru_cache

from facetry.text.symbols import (
    COMBINING_ACCENTS,
    EXPLICIT_SPACE,
    SCRIPT_CHARACTERS,
    apply_accent,
    format_fraction,
    format_root,
    format_script,
    load_tex_symbols,
)

FORMULA_START, FORMULA_END = "\ue000", "\ue001"  # private-use characters that enclose a formula

_MAX_DEPTH = 40  # deeper braces are dropped, and their text is retained

# Macro -> a format string for its arguments. A macro takes two arguments if its template names {1}, else one.
_TEMPLATE_BY_MACRO = {
    **dict.fromkeys(["label", "hspace", "vspace", "phantom", "color", "begin", "end"], "{0:.0}"),
    **dict.fromkeys(["cite", "citep", "citet", "citealt"], "[{0}]"),
    **dict.fromkeys(["SI", "qty", "ion"], "{0}" + EXPLICIT_SPACE + "{1}"),
    **{"href": "{1} ({0})", "textcolor": "{1}", "footnote": " ({0})", "binom": "C({0}, {1})"},
    **{"ket": "|{0}⟩", "bra": "⟨{0}|", "braket": "⟨{0}⟩", "texorpdfstring": "{0}{1:.0}"},
}
_FRACTION_MACROS = {"frac", "tfrac", "dfrac", "nicefrac", "sfrac"}
_OPERATOR_BY_SCRIPT_MACRO = {"textsuperscript": "^", "textsubscript": "_"}
_LETTER_MACROS = {"o", "l", "i", "ss", "ae", "aa", "O", "L"}
_TEXT_STYLE_MACRO_PATTERN = re.compile(r"text(?:rm|it|bf|sc|tt|sf|sl|up|normal)?|emph|[mh]box|url")
# Macros that print nothing but their argument, if they have one.
_FORMATTING_MACRO_PATTERN = re.compile(
    r"math[a-z]{2,4}|rm|it|bf|sc|tt|sf|sl|em|cal|bm|boldsymbol|boldmath|operatorname|ensuremath|underline"
    r"|left|right|[bB]igg?[lrm]?|(?:no)?limits|(?:display|text|script|scriptscript)style|small|large|noindent|protect"
    r"|substack|nonumber|xspace|ce|ch|si|num|unit|[-!/@()\[\]]"
)
_TO_DOUBLE_STRUCK = str.maketrans("CHNPQRZ", "ℂℍℕℙℚℝℤ")

_FORMULA_PATTERN = re.compile(
    r"(?<!\\)\$\$([^$]{1,1000})\$\$|(?<!\\)\$((?:\\.|[^$\\]){1,600})\$"
    r"|\\\(((?:(?!\\\().){1,600}?)\\\)|\\\[((?:(?!\\\[).){1,1000}?)\\\]"
    r"|\\begin\{(?:equation|align|eqnarray|math)\*?\}((?:(?!\\begin\{[ea]).){1,1000}?)\\end\{\w+\*?\}"
)
# The text between the dollar signs of "$5-$10", of "$5 and $10", or of two amounts in a sentence.
_BETWEEN_PRICES_PATTERN = re.compile(
    r" ?\d(?:[^\\^_{]*(?:[(/–-]|US)|[^\\]*[a-z,;.] )$|[^\\^_{]*(?: [a-z]{2,}){3}[^\\]*$"
)
_STYLED_WORDS_PATTERN = re.compile(
    r"\{?\\(?:text\w*|emph|math(?:it|rm|bf|tt|sf)|it|rm|bf)[ {]+[A-Za-z][A-Za-z -]+\}*"
)
_MATH_TOKEN_PATTERN = re.compile(r"\\[A-Za-z]+|\\.|.")
_WINDOWS_PATH = r"[A-Z]:(?:\\\w+)+"
_TEXT_TOKEN_PATTERN = re.compile(
    rf"{FORMULA_START}[^{FORMULA_END}]*{FORMULA_END}|{_WINDOWS_PATH}|\\[A-Za-z]+|\\."
    rf"|[^\\{{}}^_{FORMULA_START} ]+|."
)
# A superscript or subscript without braces outside a formula: cm^-2, CO_2.
_TEXT_SCRIPT_PATTERN = re.compile(
    r"(?<=[\w)])\^([-+−]?\d+(?![.,]?\d)|[-+](?!\w))|(?<=[A-Z])_(\d\d?)(?![\d_a-z])"
)
_INSIGNIFICANT_SPACE_PATTERN = re.compile(r"(?<![A-Za-z0-9,⁰¹²³⁴-⁹☉ ]) +| ++(?![A-Za-z0-9])")
_RELATION_PATTERN = re.compile(r"(?<=[^\s(\[{=<>:])\s*([=<>≤≥≈∼≃≲≳≪≫∝≡≠→∈]+|(?<=\d)±)\s*(?=[^\s)\]])")
_CHARACTER_BY_LIGATURE = {"``": "“", "''": "”", "---": "—", "--": "–", "~": " "}
_LIGATURE_PATTERN = re.compile(
    r"``|(?<=[A-Za-z.,?])''|(?<!-)---(?!-)|(?<=[^\s-])--(?!-)|(?<= )--(?= )"
    rf"|(?<=[A-Za-z.{FORMULA_END}])~(?=[\w(\[{FORMULA_START}])|(?<=[\d)])~(?=[^\W\d]|[%{FORMULA_START}])"
)
# Content whose braces are TeX grouping and not the author's text.
_GROUPED_WORDS_PATTERN = re.compile(r",|[^ -~]|[^\W\d]{2}[\w '’-]*[.,]?")


def convert_latex_to_text(text: str) -> str:
    """Return `text` with its LaTeX as Unicode, and each formula between FORMULA_START and FORMULA_END.

    The only whitespace in `text` must be single spaces.
    """
    text = _convert_formulas(text)
    if "\\" in text or "{" in text:
        text = _LatexParser(_TEXT_TOKEN_PATTERN.findall(text), is_math=False).parse_group()
    if "^" in text or "_" in text:
        text = _TEXT_SCRIPT_PATTERN.sub(lambda match: format_script(match[0][0], match[0][1:]), text)
    if any(ligature in text for ligature in _CHARACTER_BY_LIGATURE):
        text = _LIGATURE_PATTERN.sub(lambda match: _CHARACTER_BY_LIGATURE[match[0]], text)
    return text


def _convert_formulas(text: str) -> str:
    """Return `text` with each delimited formula converted. Dollar signs of prices are not delimiters."""
    if "$" not in text and "\\" not in text:
        return text
    parts, converted_end, search_start = [], 0, 0
    while match := _FORMULA_PATTERN.search(text, search_start):
        source = match[match.lastindex or 0]
        if match[2] and _BETWEEN_PRICES_PATTERN.match(source):
            search_start = match.end() - 1  # the second dollar sign may open a formula
            continue
        parts += [text[converted_end : match.start()], _convert_formula(source.strip())]
        converted_end = search_start = match.end()
    return "".join([*parts, text[converted_end:]])


@lru_cache(maxsize=20_000)
def _convert_formula(source: str) -> str:
    """Return the math-mode `source` as Unicode between FORMULA_START and FORMULA_END."""
    text = _LatexParser(_MATH_TOKEN_PATTERN.findall(source), is_math=True).parse_group()
    if _STYLED_WORDS_PATTERN.fullmatch(source):
        return text  # math mode used only for italics
    text = " ".join(_RELATION_PATTERN.sub(r" \1 ", _INSIGNIFICANT_SPACE_PATTERN.sub("", text)).split())
    body = text.rstrip(".,; ")  # final punctuation belongs to the sentence
    # Authors put the space between a formula and an adjacent number or unit inside the formula: 5$\,\mu$m.
    leading_space = " " * source.startswith(("\\,", "\\ ", "\\;", "~"))
    trailing_space = " " * source.endswith(("\\,", "\\", "\\;", "~"))
    formula = FORMULA_START + body + FORMULA_END if body else ""
    return leading_space + formula + text[len(body) :].strip() + trailing_space


class _LatexParser:
    """A recursive descent parser whose methods consume tokens and return their text.

    Unbalanced input ends a group early and loses no text.
    """

    def __init__(self, tokens: list[str], is_math: bool) -> None:
        self._tokens = tokens[::-1]  # a stack, with the next token last
        self._is_math = is_math
        self._depth = 0

    def parse_group(self) -> str:
        """Return the text up to the closing brace of the current group, or to the end of the input."""
        parts = []
        while self._tokens and not (self._depth and self._tokens[-1] == "}"):
            parts.append(self._parse_item())
        return "".join(parts)

    def _parse_item(self) -> str:
        """Return the text of the next token, including any arguments that it takes."""
        token = self._tokens.pop()
        if token[0] not in "\\{^_~&" or (len(token) > 1 and token[0] != "\\"):
            return token
        if self._depth >= _MAX_DEPTH:
            return token.lstrip("\\{")
        self._depth += 1
        text = self._parse_special_token(token)
        self._depth -= 1
        return text

    def _parse_special_token(self, token: str) -> str:
        """Return the text of the macro, group, script or spacing character that starts with `token`."""
        if token[0] == "\\":
            return self._parse_macro(token[1:])
        if token == "{":
            is_tex = self._is_math or self._peek().startswith("\\") or self._peek() == "}"
            text = self.parse_group()
            closing_brace = self._tokens.pop() if self._tokens else ""
            if is_tex or (closing_brace and _GROUPED_WORDS_PATTERN.fullmatch(text)):
                return text
            return "{" + text + closing_brace  # literal braces, as in "the {111} facets"
        if token in SCRIPT_CHARACTERS and (self._is_math or self._peek() == "{"):
            text = format_script(token, self._parse_argument())
            return text + " " * (self._is_math and text[-1:].isascii() and text[-1:].isalnum())
        return EXPLICIT_SPACE if self._is_math else token

    def _peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _skip_spaces(self) -> None:
        while self._peek() == " ":
            self._tokens.pop()

    def _parse_optional_argument(self) -> str:
        """Return the content of a short argument in square brackets, or "" if none follows."""
        next_tokens = self._tokens[:-5:-1]
        if self._peek() != "[" or "]" not in next_tokens:
            return ""
        return "".join(self._tokens.pop() for _ in range(next_tokens.index("]") + 1))[1:-1]

    def _parse_argument(self) -> str:
        """Return the text of the next group in braces, or of the next single item."""
        self._skip_spaces()
        if self._peek() in ("", "}"):
            return ""
        if self._peek() != "{":
            text = self._parse_item()
            return text or (self._parse_item() if self._peek() == " " else "")
        self._tokens.pop()
        text = self.parse_group()
        del self._tokens[-1:]
        return text

    def _parse_macro(self, name: str) -> str:
        """Return the text of the macro `name` and its arguments."""
        # In abstracts, \b and \d are rarely accents: arXiv has "\b{eta}" for beta, and \d is a differential.
        if name in COMBINING_ACCENTS and name not in ("b", "d"):
            return apply_accent(name, self._parse_argument())
        if name in _TEMPLATE_BY_MACRO:
            argument_count = 2 if "{1" in _TEMPLATE_BY_MACRO[name] else 1
            return _TEMPLATE_BY_MACRO[name].format(*(self._parse_argument() for _ in range(argument_count)))
        if name in _FRACTION_MACROS:
            return format_fraction(self._parse_argument(), self._parse_argument())
        if name in _OPERATOR_BY_SCRIPT_MACRO:
            return format_script(_OPERATOR_BY_SCRIPT_MACRO[name], self._parse_argument())
        if name == "sqrt":
            degree = self._parse_optional_argument()
            return format_root(self._parse_argument(), degree)
        if name == "mathbb":
            return self._parse_argument().translate(_TO_DOUBLE_STRUCK)
        if _TEXT_STYLE_MACRO_PATTERN.fullmatch(name):
            return self._parse_argument().replace(" ", EXPLICIT_SPACE)
        if _FORMATTING_MACRO_PATTERN.fullmatch(name):
            if name.isalpha():
                self._skip_spaces()
            return self._parse_argument() if self._peek() == "{" else ""
        return self._parse_symbol(name)

    def _parse_symbol(self, name: str) -> str:
        """Return the symbol that the macro `name` prints, or its name if it is unknown."""
        # In a formula, \i is the imaginary unit and not the dotless letter.
        symbol = "i" if name == "i" and self._is_math else load_tex_symbols().get(name)
        if symbol is None:
            # An author's own macro is usually named after what it prints: \Euclid.
            if self._is_math:
                return f" {name} "
            return name if self._peek() != "{" else f"{name} {self._parse_argument()}".rstrip()
        if name in _LETTER_MACROS:
            self._skip_spaces()  # a letter inside a word: Bj\o rn
        return f" {symbol} " if self._is_math and len(symbol) > 1 and symbol.isascii() else symbol
