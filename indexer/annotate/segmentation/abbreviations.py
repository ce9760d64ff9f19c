"""Detection of the abbreviations that a paper defines, after Schwartz and Hearst (2003).

Only definitions with brackets are found, in either order: "dark matter (DM)" and "DM (dark matter)".
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from facetry.text.stop_words import FUNCTION_WORDS

_SHORT_FORM = r"(?=[^\s()]{0,11}[A-Z])[^\W_][\w&/+-]{1,11}"
_BRACKETED_SHORT_FORM_PATTERN = re.compile(
    rf"(?: |(?<=[a-z]{{5}}))[(\[] ?(?:hereafter,? |or )?({_SHORT_FORM}) ?(?:[)\]]|[;,] [^()]{{0,200}}\))"
)
_BRACKETED_LONG_FORM_PATTERN = re.compile(r"(?<![\w-])([A-Z][\w-]{0,8}[A-Z]s?) \(([^\W\d][\w'’ -]{6,80})\)")
# "Type Ia supernovae (SNe Ia)": the type moves to the end, and the plural suffix is inside the short form.
_TRAILING_TYPE_PATTERN = re.compile(r"\b([Tt]ype[- ]([IVX]+[\w-]*) [A-Za-z-]+) \(([A-Z]{2,5})([es]?) \2\)")
_WORD_PATTERN = re.compile(r"\S+")
_LAST_BOUNDARY_PATTERN = re.compile(r".*(?:[;:()\[\]=]|\. )")
_ROMAN_NUMERAL_PATTERN = re.compile(r"[IVX]+$")


class AbbreviationDefinition(Struct, frozen=True, gc=False):
    """A short form, whose long form is at character offsets `start` to `end` of the sentence."""

    short_form: str
    start: int
    end: int
    bracket_end: int  # the offset after the closing bracket


def find_abbreviations(sentence: str) -> Iterator[AbbreviationDefinition]:
    """Yield each abbreviation that `sentence` defines."""
    if "(" not in sentence and "[" not in sentence:
        return
    for match in _BRACKETED_SHORT_FORM_PATTERN.finditer(sentence):
        short_form, end = match[1], match.start()
        min_start = max(end - 150, 0)
        if boundary := _LAST_BOUNDARY_PATTERN.match(sentence, min_start, end):
            min_start = boundary.end()
        start = _find_long_form_start(short_form, sentence, min_start, end)
        if start is not None:
            yield AbbreviationDefinition(short_form, start, end, match.end())
    for match in _TRAILING_TYPE_PATTERN.finditer(sentence):
        for plural_suffix in ("", match[4] or "e"):
            yield AbbreviationDefinition(f"{match[3]}{plural_suffix} {match[2]}", *match.span(1), match.end())
    for match in _BRACKETED_LONG_FORM_PATTERN.finditer(sentence):
        if _find_long_form_start(match[1], sentence, *match.span(2)) == match.start(2):
            yield AbbreviationDefinition(match[1], *match.span(2), match.end())


def strip_plural_suffix(short_form: str) -> str:
    """Return `short_form` without a plural "s": "AGNs" gives "AGN"."""
    is_plural = len(short_form) > 2 and short_form[-1] == "s" and not short_form[-2].islower()
    return short_form[:-1] if is_plural else short_form


def _find_long_form_start(short_form: str, sentence: str, min_start: int, end: int) -> int | None:
    """Return the start of a long form of `short_form` at the end of `sentence[min_start:end]`, if any."""
    letters = [letter.lower() for letter in strip_plural_suffix(short_form) if letter.isalnum()]
    words = list(_WORD_PATTERN.finditer(sentence, min_start, end))[-min(len(letters) + 5, len(letters) * 2) :]
    if len(letters) < 2 or not words or (_ROMAN_NUMERAL_PATTERN.match(short_form) and len(words[-1][0]) < 4):
        return None
    # Initials are tried first: in "atrial arrhythmia (AA)" the shortest match would be "arrhythmia".
    content_words = [word for word in words if word[0] not in FUNCTION_WORDS][-len(letters) :]
    if [word[0][0].lower() for word in content_words] == letters:
        start = content_words[0].start()
    else:
        # Match the letters from right to left. The first one must start a word.
        start = end
        for letter_index in range(len(letters) - 1, -1, -1):
            start -= 1
            while start >= words[0].start() and not (
                sentence[start].lower() == letters[letter_index]
                and (letter_index or not start or not sentence[start - 1].isalnum())
            ):
                start -= 1
            if start < words[0].start():
                return None
        start = max(word.start() for word in words if word.start() <= start)
    long_form_words = sentence[start:end].split()
    if (
        long_form_words[0].lower() in FUNCTION_WORDS
        or short_form in long_form_words
        or end - start <= len(short_form) + 1
    ):
        return None
    return start
