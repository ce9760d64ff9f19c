"""Text normalization that removes what databases disagree on: case, accents, markup and encoding."""

import re
import unicodedata
from contextlib import suppress

_WORD_PATTERN = re.compile(r"[^\W_]+")
_MARKUP_PATTERN = re.compile(r"</?[a-z]+>|[\u0300-\u036f]|\\[^a-zA-Z]|[{}$]")
_TEX_STYLE_PATTERN = re.compile(r"\\(?:math[a-z]+|text(?:rm|it|bf|su[a-z]+)?|[dt]?frac|rm|it|bf|emph)\b")
_UTF8_AS_LATIN_PATTERN = re.compile(r"[Â-ß][^\x00-\x7f]|[à-ï][^\x00-\x7f]{2}")
_NON_ASCII_PATTERN = re.compile(r"[^\x00-\x7f]")
_MARK_PATTERN = re.compile(r"[^\x00-\x7f\xa0‐-‟]|[\^_/]")
_SPLIT_ACCENT_PATTERN = re.compile(r"(?<!\S)([A-Za-z]) ([^\x00-\x7f])")
_REPETITION_PATTERN = re.compile(r"([a-z])(?=\1)")
_GREEK_NAMES = {
    chr(code): unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(ord("α"), ord("ω") + 1)
}
# NFKD does not decompose these letters.
_LATIN_LETTERS = dict(zip("øłđðħıþæœ", [*"olddhi", "th", "ae", "oe"], strict=True))
_TRANSLITERATIONS = str.maketrans(_GREEK_NAMES | _LATIN_LETTERS | {"&": " and "})
_LEGACY_ENCODINGS = ("utf-8", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "iso8859-2", "mac-roman")


def split_normalized_words(text: str) -> list[str]:
    """Return the words of `text` in lower case, without accents and markup. Stored keys depend on it."""
    return _WORD_PATTERN.findall(_normalize_text(text))


def fold_text(text: str) -> str:
    """Return `text` in lower case, without accents and markup, and with Greek letters spelled out."""
    if "\\" in text:
        text = _TEX_STYLE_PATTERN.sub("", text)
    if text.isascii():
        return _MARKUP_PATTERN.sub("", text.lower()).replace("&", " and ")
    return _normalize_text(_UTF8_AS_LATIN_PATTERN.sub(_decode_as_utf8, text)).translate(_TRANSLITERATIONS)


def split_folded_words(text: str) -> list[str]:
    """Return the words of `fold_text(text)`."""
    return _WORD_PATTERN.findall(fold_text(text))


def mask_non_ascii(text: str) -> str:
    """Return `text` with "?" for each non-ASCII character, which is equal in all single-byte encodings."""
    return _NON_ASCII_PATTERN.sub("?", text)


def is_misdecoded(text: str, original: str) -> bool:
    """Return True if `text` is `original` decoded as Windows-1252 by mistake, or with U+FFFD for letters."""
    if text == original or text.isascii() or original.isascii() or "\ufffd" in original:
        return False
    if "\ufffd" in text:
        return _NON_ASCII_PATTERN.sub("", text) == _NON_ASCII_PATTERN.sub("", original)
    for wrong_encoding in ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            data = text.encode(wrong_encoding)
            return any(data.decode(encoding, "replace") == original for encoding in _LEGACY_ENCODINGS)
    return False


def is_damaged_copy(text: str, original: str) -> bool:
    """Return True if `text` is `original` with garbled letters, or without its accents or markup."""
    if text == original:
        return False
    if "\ufffd" in text or differs_only_in_encoding(text, original):
        return is_misdecoded(text, original)
    if _count_marks(text) >= _count_marks(original):
        return (
            _has_split_accents(text) and not _has_split_accents(original) and _is_respelling(text, original)
        )
    return _is_respelling(text, original) and not (
        _UTF8_AS_LATIN_PATTERN.search(original) or _has_split_accents(original)
    )


def differs_only_in_encoding(first: str, second: str) -> bool:
    """Return True if one of the texts is a misdecoded copy of the other."""
    return is_misdecoded(first, second) or is_misdecoded(second, first)


def _count_marks(text: str) -> int:
    """Return the number of accents, scripts and fraction bars, which flattening loses."""
    return len(_MARK_PATTERN.findall(text))


def _has_split_accents(text: str) -> bool:
    """Return True for a letter before its accented form, as in "Ro z żek": a misread TeX accent."""
    return any(
        fold_text(accented) == plain.lower() for plain, accented in _SPLIT_ACCENT_PATTERN.findall(text)
    )


def _is_respelling(first: str, second: str) -> bool:
    """Return True if the texts have the same letters and digits, apart from accents and repetition."""
    return (
        len({_REPETITION_PATTERN.sub("", "".join(split_folded_words(text))) for text in (first, second)}) == 1
    )


def _normalize_text(text: str) -> str:
    """Return `text` case-folded, without accents, HTML tags and TeX punctuation."""
    return _MARKUP_PATTERN.sub("", unicodedata.normalize("NFKD", text.casefold()))


def _decode_as_utf8(match: re.Match[str]) -> str:
    """Return the character whose UTF-8 bytes `match` shows as Windows-1252, or else the matched text."""
    for encoding in ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            return match[0].encode(encoding).decode()
    return match[0]
