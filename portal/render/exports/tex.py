"""Conversion of a record's text to TeX that runs no command except the mathematics listed here."""

import re
import unicodedata

from facetry.text.markup import convert_html_to_text, to_readable_text
from facetry.text.normalization import normalize_line

# BibTeX counts a brace even after a backslash, so braces are written as commands.
_COMMAND_BY_CHARACTER = {
    "\\": "backslash",
    "{": "braceleft",
    "}": "braceright",
    "~": "asciitilde",
    "^": "asciicircum",
}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {character: f"{{\\text{name}}}" for character, name in _COMMAND_BY_CHARACTER.items()}
)

# The commands of LaTeX, amsmath and amssymb that a formula may use.
_DELIMITER = r"[()\[\]|./<>]|\\(?:[{}|]|(?:[lr](?:angle|brace|floor|ceil|vert|Vert)|[vV]ert)(?![A-Za-z]))"
_SYMBOL = (
    r"alpha|beta|[gG]amma|[dD]elta|(?:var)?(?:epsilon|theta|pi|rho|sigma|phi)|zeta|eta|iota|(?:var)?kappa"
    r"|[lL]ambda|mu|nu|[xX]i|tau|[uU]psilon|chi|[pP]si|[oO]mega|Theta|Pi|Sigma|Phi"
    r"|ell|hbar|infty|partial|nabla|aleph|wp|Re|Im|prime|emptyset|varnothing|forall|exists|neg|Box|square|top"
    r"|pm|mp|times|div|cdot|ast|star|circ|bullet|dagger|ddagger|dag|o(?:dot|plus|times|minus)|cap|cup|wedge|vee"
    r"|setminus|[lr]times|boxtimes|diamond|triangle|flat|sharp|natural|angle|[ij]math"
    r"|[lg]eq?|[lg]eqslant|neq?|ll|gg|sim|simeq|approx|cong|equiv|propto|lesssim|gtrsim|lessapprox|gtrapprox"
    r"|in|ni|notin|su[bp]set(?:eq)?|perp|bot|parallel|mid|prec(?:eq)?|succ(?:eq)?"
    r"|to|mapsto|(?:long)?(?:left|right|leftright)arrow|(?:Left|Right|Leftright|up|down)arrow"
    r"|[lc]?dots|colon|backslash|[lr](?:angle|brace|floor|ceil|vert|Vert)|[vV]ert|[{}|%#&_$]"
)
_OPERATOR = (
    r"sum|prod|int|oint|big(?:cup|cap|oplus|otimes)|log|ln|exp|(?:sin|cos|tan|cot)h?|arc(?:sin|cos|tan)|lim|min"
    r"|max|sup|inf|det|dim|ker|deg|gcd|arg|bmod|not|q?quad|[ ,;:!]"
    r"|rm|it|bf|sf|tt|cal|(?:display|text|script|scriptscript)style"
)
_FONT_COMMAND = r"math(?:rm|it|bf|sf|tt|cal|bb|frak)"
_UNARY_COMMAND = (
    r"boldsymbol|operatorname|(?:wide)?(?:hat|tilde)|bar|vec|d?dot|check"
    r"|breve|acute|(?:over|under)line|ensuremath|pmod"
)
_BINARY_COMMAND = r"[dt]?frac|binom|(?:over|under)set|stackrel"
_TEXT_COMMAND = r"text(?:rm|it|bf|sf|tt|sc)?|mbox|emph"
# The name of the group that matches is the kind of the token.
_TOKEN_PATTERN = re.compile(
    rf" *(?:(?P<open>\{{)|(?P<close>\}})|(?P<script>[_^])|(?P<prime>'+)"
    rf"|(?P<left>\\left *(?:{_DELIMITER}))|(?P<right>\\right *(?:{_DELIMITER}))"
    rf"|\\(?:(?P<unary>{_UNARY_COMMAND}|sqrt(?: *\[[0-9a-z]\])?)|(?P<binary>{_BINARY_COMMAND})"
    rf"|(?P<font>{_FONT_COMMAND})|(?P<symbol>{_SYMBOL})"
    rf"|(?P<operator>{_OPERATOR})|(?P<text>(?:{_TEXT_COMMAND}) *\{{[A-Za-z0-9 .,:;()/+=*'-]*\}}))"
    r"(?:(?<![A-Za-z])|(?![A-Za-z]))"
    r"|(?P<character>[A-Za-z0-9()\[\]|./<>,;:!?*+=-])|(?P<space>~))"
)
_TERMINATOR_BY_OPENER = {"open": "close", "left": "right"}
_ARGUMENT_COUNT_BY_TOKEN = {"font": 1, "unary": 1, "binary": 2}
_MAX_DEPTH = 20  # of braces
_FORMULA_PATTERN = re.compile(r"(?<!\\)(?:\$\$([^$]{1,600})\$\$|\$([^$]{1,600})\$|\\\((.{1,600}?)\\\))")
# arXiv stores "$\alpha$" as "$α$", which pdfLaTeX rejects. Group 2 is a letter that follows.
_GREEK_LETTER_PATTERN = re.compile(r"([α-ξπρσ-ωΓΔΘΛΞΠΣΥΦΨΩ])(?=([A-Za-z])?)")
_PLACEHOLDER = "Qzformulazq"  # a word that the conversion of the surrounding text leaves unchanged


def escape_tex(text: str) -> str:
    """Return `text` on one line, with TeX's special characters escaped."""
    return normalize_line(text).translate(_ESCAPES)


def convert_to_safe_tex(source: str, readable_text: str) -> str:
    """Return a record's title or abstract `source` as TeX, with each safe formula as it was written.

    Other formulas become escaped Unicode. Without a safe formula, the result is `readable_text`, escaped.
    """
    formulas = []

    def replace_formula(match: re.Match[str]) -> str:
        formula = _GREEK_LETTER_PATTERN.sub(_format_greek_letter, match[match.lastindex or 0].strip())
        # The conversion retains the dollar signs of prices, which delimit no formula.
        if not is_safe_formula(formula) or "$" in to_readable_text(match[0]):
            return match[0]
        formulas.append(f"${formula}$")
        return _PLACEHOLDER

    text = _FORMULA_PATTERN.sub(replace_formula, normalize_line(convert_html_to_text(source)))
    parts = to_readable_text(text).split(_PLACEHOLDER) if formulas else []
    if len(parts) != len(formulas) + 1:
        return escape_tex(readable_text)
    tex = parts[0].translate(_ESCAPES)
    for formula, part in zip(formulas, parts[1:], strict=True):
        # Adjacent formulas are separated, because "$$" would start a displayed one.
        tex += "{}" * tex.endswith("$") + formula + part.translate(_ESCAPES)
    return tex


def is_safe_formula(formula: str) -> bool:
    """Return True if the math-mode `formula` is well-formed and has only the listed commands."""
    tokens, position = [], 0
    while match := _TOKEN_PATTERN.match(formula, position):
        tokens.append(match[0].strip() if match.lastgroup == "script" else match.lastgroup or "")
        position = match.end()
    depth = 0
    for brace in re.findall("[{}]", formula):  # as BibTeX counts them: escaped ones too
        depth += 1 if brace == "{" else -1
        if not 0 <= depth <= _MAX_DEPTH:
            return False
    is_complete = bool(formula) and position == len(formula) and not depth
    return is_complete and _parse_group([*tokens, "end"][::-1], "end")


def _format_greek_letter(match: re.Match[str]) -> str:
    """Return the command for a match of _GREEK_LETTER_PATTERN."""
    name = unicodedata.name(match[1]).rpartition(" ")[2].lower().replace("lamda", "lambda")
    return "\\" + (name.title() if match[1].isupper() else name) + " " * bool(match[2])


def _parse_group(tokens: list[str], terminator: str) -> bool:
    """Pop the stack `tokens` through `terminator`. Return False at a token that TeX would not accept."""
    scripts = ""  # of the current nucleus, which takes one of each kind
    while (token := tokens.pop()) != terminator:
        if token in ("_", "^", "prime"):
            if token.replace("prime", "^") in scripts or not (
                token == "prime" or _parse_argument(tokens, is_script=True)
            ):
                return False
            scripts += token if token != "prime" else "^" * (tokens[-1] != "^")
            continue
        scripts = ""
        if token in ("close", "right", "end"):
            return False
        if token in _TERMINATOR_BY_OPENER and not _parse_group(tokens, _TERMINATOR_BY_OPENER[token]):
            return False
        if not all(_parse_argument(tokens) for _ in range(_ARGUMENT_COUNT_BY_TOKEN.get(token, 0))):
            return False
    return True


def _parse_argument(tokens: list[str], is_script: bool = False) -> bool:
    """Pop one argument from the stack `tokens`. Return False if none is next."""
    token = tokens.pop()
    if token == "open":
        return _parse_group(tokens, "close")
    if token == "font" and is_script:  # x_\mathrm{eff} needs no braces around the command
        return _parse_argument(tokens)
    return token in ("character", "symbol") or (token == "text" and is_script)
