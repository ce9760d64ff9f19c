"""Splitting text into the words of Solr's `*Words` fields, which are neither stemmed nor respelled.

The indexer and the query analyzer both split with this module, and Solr only at whitespace.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ontology.normalization.keys import ACCENT_PATTERN, TRANSLITERATIONS, normalize_word
from ontology.normalization.spelling import IRREGULAR_FORMS, convert_to_american

POSSESSIVE_SUFFIX = "'s"
MAX_RESPELLED_LENGTH = 30  # characters; a longer word gets no variants

_UNSPACED_SCRIPTS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # each character is a word
_ASCII_WORD_PATTERN = re.compile(r"[a-z0-9]{1,100}(?:'s\b)?")
_WORD_PATTERN = re.compile(rf"(?=\w)[{_UNSPACED_SCRIPTS}]|[^\W_{_UNSPACED_SCRIPTS}]{{1,100}}(?:'s\b)?")
_ASCII_REPLACEMENTS = TRANSLITERATIONS | str.maketrans("’‘‐‑–−", "''----")
_NON_ASCII_PATTERN = re.compile(r"[^\0-\x7f]+")
_OVERLINE_PATTERN = re.compile("[\u0304\u0305]")
# It is doubled, since case matters here: a top quark pair is no TT-bar deformation.
_CAPITAL_OVERLINE_PATTERN = re.compile("(?<=[A-Z])[\u0304\u0305]")
_OVERLINE_MARK = "¯"
# A cheap test for text that can have a signed word.
_SIGN_PATTERN = re.compile(r"[-–−+#⁺⁻\u0304\u0305](?:(?<![-–−])|(?<=\d{3}.)\d|(?!\w))")
_SIGNED_WORD_PATTERN = re.compile(
    r"""(?<![a-z0-9])(?:
        [a-z]{0,20} (?: [\d.]{0,12}\d\+ | \d{3,12}(?:\.\d{1,6})?- ) \d{1,12}  # J1234+5678, 1820-30, 2+1
        | [a-z0-9]{1,20}\+{1,3} (?![a-z0-9+]) | [a-z0-9]{1,5}\+{1,3}          # He+, C++, CD4+CD25+
        | (?:[a-z]{1,2}\d{0,2}) [-\#] (?![a-z0-9-])                           # Cl-, CD8-, C#
        | [a-z0-9]{1,20}¯ [a-z0-9¯]{0,20}                                     # a top quark pair
    )""",
    re.VERBOSE,
)
# (American, British) letters. They only propose spellings, which `convert_to_american` then checks.
_SPELLING_EDITS = (
    ("or", "our"),
    ("er", "re"),
    ("z", "s"),
    ("l", "ll"),
    ("e", "ae"),
    ("e", "oe"),
    ("f", "ph"),
)
# (singular, plural) endings, checked by `normalize_word`.
_PLURAL_EDITS = (("", "s"), ("", "es"), ("y", "ies"), ("is", "es"), ("a", "ae"))


class TextWords(NamedTuple):
    """The folded words of a text, separated by spaces."""

    plain: str
    signed: str


def fold_text(text: str) -> str:
    """Return `text` in lower case, without accents and underscores, and with Greek letters spelled out."""
    if text.isascii():
        return text.lower().replace("_", "")
    decomposed = unicodedata.normalize("NFKD", text.replace("™", " ")).casefold().replace("_", "")
    folded = unicodedata.normalize("NFC", ACCENT_PATTERN.sub("", decomposed))
    # `translate` is slow for each character of a text that is not ASCII, so it gets only those that are not.
    return _NON_ASCII_PATTERN.sub(lambda match: match[0].translate(_ASCII_REPLACEMENTS), folded)


def split_words(text: str) -> list[str]:
    """Return the folded words of `text`. Punctuation separates words, except in a possessive."""
    folded = fold_text(text)
    return (_ASCII_WORD_PATTERN if folded.isascii() else _WORD_PATTERN).findall(folded)


def list_signed_words(text: str) -> list[str]:
    """Return the folded words of `text` whose meaning depends on a sign, with that sign: "he+", "c++"."""
    if not _SIGN_PATTERN.search(text):
        return []
    # Folding puts spaces around a Greek letter, which would detach its sign, so the real ones are masked.
    masked_text = unicodedata.normalize("NFC", text).replace(" ", "\0")
    parts = _OVERLINE_PATTERN.split(_CAPITAL_OVERLINE_PATTERN.sub(r"\g<0>\g<0>", masked_text))
    return _SIGNED_WORD_PATTERN.findall(_OVERLINE_MARK.join(map(fold_text, parts)).replace(" ", ""))


def encode_words(text: str) -> str:
    """Return the value of a `*Words` field for `text`. Signed words go last, so that no phrase is split."""
    return join_words([extract_words(text)])


def extract_words(text: str) -> TextWords:
    """Return the words of `text` for `join_words`."""
    return TextWords(" ".join(split_words(text)), " ".join(list_signed_words(text)))


def join_words(parts: Sequence[TextWords]) -> str:
    """Return what `encode_words` does for a text that consists of `parts`, such as its sentences."""
    return " ".join(filter(None, [part.plain for part in parts] + [part.signed for part in parts]))


@lru_cache(maxsize=1 << 14)
def list_spellings(word: str) -> tuple[str, ...]:
    """Return the American and the British spellings of the folded `word`, the same for each of them."""
    if len(word) > MAX_RESPELLED_LENGTH or not (word.isascii() and word.isalpha()):
        return (word,)
    suffix = "s" if word.endswith("s") and not word.endswith("ss") else ""
    singular = word.removesuffix(suffix)
    american = convert_to_american(singular)
    spellings = {american}
    for _ in range(2):  # "anaesthetise" differs in two places
        spellings |= {
            candidate
            for spelling in spellings
            for american_letters, british_letters in _SPELLING_EDITS
            for match in re.finditer(american_letters, spelling)
            if convert_to_american(
                candidate := spelling[: match.start()] + british_letters + spelling[match.end() :]
            )
            == american
        }
    return tuple(sorted({word, *(spelling + suffix for spelling in spellings)}))


@lru_cache(maxsize=1 << 14)
def list_noun_forms(word: str) -> tuple[str, ...]:
    """Return the folded `word` in every spelling, as a singular, a plural and a possessive."""
    word = word.removesuffix(POSSESSIVE_SUFFIX)
    key = normalize_word(word)
    if not (key.isascii() and key.isalnum()) or key.isdigit():
        return (word,)
    singulars = {*list_spellings(key), *(form for form, base in IRREGULAR_FORMS.items() if base == key)}
    plurals = {
        singular.removesuffix(ending) + plural_ending
        for singular in singulars
        for ending, plural_ending in _PLURAL_EDITS
        if singular.endswith(ending)
    }
    forms = {word, *singulars, *(plural for plural in plurals if normalize_word(plural) == key)}
    return tuple(sorted(forms | {key + POSSESSIVE_SUFFIX, word + POSSESSIVE_SUFFIX}))
