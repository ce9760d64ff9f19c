"""Normalizing a name to its key, which is the same for all spellings of the name."""

import re
import unicodedata

from facetry.caching import memoize
from ontology.normalization.spelling import convert_to_american, singularize_word

MAX_KEY_LENGTH = 80  # characters, for the key of a concept or a term

# A word keeps its decimal point ("2.5"), a closing charge ("Ca2+", "Ca(2+)") and its apostrophes.
# A detached possessive is not a word. A prefix is joined to its word: "non-linear" is "nonlinear".
HYPHENATED_PREFIX = r"(?i:non|anti|quasi|semi|multi|pseudo|ultra|gastro)[-‐‑](?=[^\W\d_]{3})"
# So is a subscript: "H_0" is "H0", and "T_c" is "Tc". But "A_s" is not "as", nor "n_s" "ns".
SUBSCRIPT_MARK = r"(?<=[A-Za-z])_(?=\d)|(?<=\b[B-HJ-Z])_(?=[A-Za-z])|(?<=\b[A-Za-z])_(?=[A-Za-z]{2})"
WORD_PATTERN = re.compile(
    r"(?=[^\W_])(?:(?<!['’])[A-Za-z]++(?=[ ,])|"  # only a shortcut for the usual word
    rf"(?!(?<=['’])s\b)(?:{HYPHENATED_PREFIX})*"
    r"[^\W_]+(?:(?=[._'’\u0300-\u036f])"
    rf"(?:(?<=\d)\.(?=\d)|['’](?=[^\W\d_])|[\u0300-\u036f]+|{SUBSCRIPT_MARK})[^\W_]*)*"
    r"(?:[+⁺]+(?!\w)|\(\d?\+\))?)"
)
IGNORED_CHARACTERS = str.maketrans("", "", "_()")
POSSESSIVE_PATTERN = re.compile(r"['’]s$|['’]")
PLURAL_ACRONYM_PATTERN = re.compile(r"[A-Z]{2}s")
ACCENT_PATTERN = re.compile(r"[\u0300-\u036f]")
GREEK_LETTER_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma "
    "tau upsilon phi chi psi omega"
)
TRANSLITERATIONS = str.maketrans(
    {chr(ord("α") + index): f" {name} " for index, name in enumerate(GREEK_LETTER_NAMES.split())}
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
)
# A letter with a subscript, however it is typed: "H₀", "H_0", "H0", "T_c", "Ω_m".
SYMBOL_PATTERN = re.compile(r"[A-Za-zΑ-Ωα-ω](?:[\d₀-₉]{1,2}|_[A-Za-z\d]{1,4})")


def normalize_term(text: str) -> str:
    """Return the key of a label, a mention or a query: "Dwarf Galaxies" gives "dwarf galaxy"."""
    return " ".join(filter(None, map(_normalize_token, text.split())))


@memoize(1 << 17)
def _normalize_token(token: str) -> str:
    """Return the key of `token`, which has no white space."""
    return " ".join(filter(None, map(normalize_word, WORD_PATTERN.findall(token))))


@memoize(1 << 18)
def normalize_word(word: str) -> str:
    """Return the key of one match of `WORD_PATTERN`. It can be several words: "Hα" gives "h alpha"."""
    if word.isascii() and word.isalpha() and not PLURAL_ACRONYM_PATTERN.fullmatch(word):  # the usual case
        key = convert_to_american(singularize_word(word.lower()))
        return key if key == word else normalize_word(key)
    if prefix := re.match(HYPHENATED_PREFIX, word):
        return normalize_term(prefix[0][:-1].lower() + normalize_word(word[prefix.end() :]))
    word = word.translate(IGNORED_CHARACTERS)
    if PLURAL_ACRONYM_PATTERN.fullmatch(word):
        word = word[:-1]
    folded = POSSESSIVE_PATTERN.sub("", word.casefold() if word.isascii() else _fold_unicode(word))
    key = " ".join(convert_to_american(singularize_word(part)) for part in WORD_PATTERN.findall(folded))
    # Repeat until nothing changes ("discs", "disc", "disk"), so that normalization is idempotent.
    return key if key == word else normalize_term(key)


def _fold_unicode(word: str) -> str:
    """Return `word` in lower case and without accents, with Greek letters spelled out."""
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", ACCENT_PATTERN.sub("", decomposed)).translate(TRANSLITERATIONS)
