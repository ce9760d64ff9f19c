"""Conversion of the TeX in BibTeX values and in author names. Formulas are left to `latex`."""

import re

from facetry.text.symbols import apply_accent, format_script, load_tex_symbols

_LETTER_COMMAND = r"(?:ss|aa|AA|ae|AE|oe|OE|dh|DH|dj|DJ|th|TH|[oOlLij])(?![A-Za-z])"
_BASE_LETTER = r"(?:\\[ij](?![A-Za-z]) ?|[A-Za-z])"
# Group 1 is an accent command with its letter, and group 2 a special letter like \ss.
_ACCENTED_LETTER_PATTERN = re.compile(
    rf"""\\(?:([`'^"~=.] ?(?:\{{{_BASE_LETTER}\}}|{_BASE_LETTER})"""
    rf"|[bcdHkruv](?: ?\{{{_BASE_LETTER}\}}| {_BASE_LETTER}|\\[ij]\b))"
    rf"|({_LETTER_COMMAND})(?:\{{\}}| )?)"
)
_TEXT_SYMBOL_PATTERN = re.compile(r"\\(text[a-z]{3,}|l?dots|La?TeX|TeX)(?![A-Za-z])(?:\{\}| |(?!\{))")
# Zotero's escapes, which pylatexenc lacks.
_ZOTERO_ESCAPES = {
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textunderscore": "_",
    "textbackslash": "\\",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciicircum": "^",
}
_SCRIPT_PATTERN = re.compile(r"\\text(sub|super)script\s*\{([^{}\\]*)\}")
_FONT_COMMAND_PATTERN = re.compile(
    r"\\(?:emph|text(?:it|bf|sc|rm|tt|sf|sl|up|normal|su(?:b|per)script)|mbox|url|mkbib[a-z]+|enquote)\s*(?=\{)"
    r"|\\(?:it|em|bf|rm|sc|tt|sl|itshape|bfseries|relax|protect)\b ?|\\[-/]"
)
# APS writes accents and some symbols twice. Group 1 is the form for math mode, and group 2 that for text.
_MODE_CONDITIONAL_PATTERN = re.compile(
    r"\\ifmmode\s*(.{0,80}?)\\else\s*(.{0,80}?)\\fi(?![A-Za-z])(?:\{\}| )?", re.S
)
_MATH_PATTERN = re.compile(r"((?<!\\)\$\$?(?:[^$\\]|\\.)+\$\$?|\\\(.{1,2000}?\\\))", re.S)
# Group 1 is a command before an opening brace, and group 2 a command that is alone between braces.
_BRACE_OR_ESCAPE_PATTERN = re.compile(r"(\\[A-Za-z]+\*?|[_^])?\{(?=(\\[A-Za-z]+\})?)|\\[^A-Za-z]|\}")
_COMMAND_PATTERN = re.compile(r"\\([A-Za-z]+|[^A-Za-z])")


def convert_bibtex_to_text(text: str) -> str:
    """Return `text` with accents and escapes as characters, and without protective braces.

    Formulas and unknown macros are retained, with the braces that they need.
    """
    is_brace_retained: list[bool] = []  # one item per open brace

    def replace_token(match: re.Match[str]) -> str:
        token = match[0]
        if token == "}":
            return token if is_brace_retained and is_brace_retained.pop() else ""
        if token.endswith("{") and token != "\\{":
            is_brace_retained.append(bool(match[1] or match[2]))
            return token if is_brace_retained[-1] else ""
        return token[1] if token[1] in "&_#%$ " else token

    def convert_prose(prose: str) -> str:
        prose = _convert_accents(_SCRIPT_PATTERN.sub(_replace_script, prose))
        prose = re.sub(r"\{(\\text[a-z]+)\}", r"\1 ", prose)
        prose = _BRACE_OR_ESCAPE_PATTERN.sub(replace_token, prose).replace("~", " ")
        return _TEXT_SYMBOL_PATTERN.sub(_replace_text_symbol, prose)

    parts = _MATH_PATTERN.split(text)
    parts[::2] = map(convert_prose, parts[::2])
    parts[1::2] = (_MODE_CONDITIONAL_PATTERN.sub(r"{\1}", formula) for formula in parts[1::2])
    return "".join(parts)


def convert_tex_name(name: str) -> str:
    """Return an author's `name` without any TeX. A formula in a name is a footnote mark, and is removed."""
    if "\\" in name:
        name = _COMMAND_PATTERN.sub(
            lambda command: load_tex_symbols().get(command[1], ""), _convert_accents(name)
        )
    return re.sub(r"\$[^$]*\$|[{}]", "", name).replace("~", " ")


def _convert_accents(text: str) -> str:
    """Return `text` without font commands, and with accented and special letters as characters."""
    text = _MODE_CONDITIONAL_PATTERN.sub(r"{\2}", text)
    return _ACCENTED_LETTER_PATTERN.sub(_replace_letter, _FONT_COMMAND_PATTERN.sub("", text))


def _replace_letter(match: re.Match[str]) -> str:
    """Return the character for a match of `_ACCENTED_LETTER_PATTERN`."""
    if accented_letter := match[1]:
        return apply_accent(accented_letter[0], accented_letter[1:].strip("\\{} "))
    return load_tex_symbols().get(match[2], "")


def _replace_script(match: re.Match[str]) -> str:
    """Return the subscript or superscript for a match of `_SCRIPT_PATTERN`."""
    return format_script("_" if match[1] == "sub" else "^", match[2])


def _replace_text_symbol(match: re.Match[str]) -> str:
    """Return the symbol for a match of `_TEXT_SYMBOL_PATTERN`, or the match if its command is unknown."""
    return _ZOTERO_ESCAPES.get(match[1]) or load_tex_symbols().get(match[1]) or match[0]
