"""Decoding of files that do not declare their encoding."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple, TextIO

from facetry import limits
from facetry.errors import InputError
from facetry.text.normalization import ANSI_COLOR_PATTERN

SAMPLE_SIZE = limits.MB
UNICODE_ENCODINGS = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32")
_LATIN_CODE_PAGES = ("cp1252", "cp1250", "iso8859_2", "mac_roman", "cp1254")  # the most common first
# With Big5, EUC-JP and EUC-KR as candidates, the detector misidentifies short GBK text.
_NON_LATIN_CODE_PAGES = ("cp1251", "koi8_r", "cp1253", "gb18030", "cp932")
COMMON_ENCODINGS = (*UNICODE_ENCODINGS, *_LATIN_CODE_PAGES, *_NON_LATIN_CODE_PAGES)
_MAX_SAMPLE_WORDS = 1000
_MIN_CORRECTED_SHARE = 0.25  # of the words that another code page decodes differently from Windows-1252
# The non-ASCII letters of each group of languages that the Latin code pages cover.
_ALPHABETS = (
    "àâæçéèêëîïôœùûüÿ",
    "àáçèéìíïñòóùúü",
    "àáâãçéêíóôõúªº",
    "äåæéöøüß",
    "áæðéíóöúýþ",
    "áäčďéěíĺľňóôŕřšťúůýž",
    "ąćęłńóśźż",
    "áéíóöőúüű",
    "ćčđšž",
    "ăâîşţ",
    "âçğıİöşü",
)
_ALPHABET_PATTERN = re.compile("|".join(f"(?:[A-Za-z{letters}{letters.upper()}]*)" for letters in _ALPHABETS))
# A word of two or more characters. Punctuation is not part of it.
_WORD_PATTERN = re.compile(r"[^\0-@\[-`{-\x7f\xa0\xad‘’´“”„«»–—…•·°±×µ®©™†‡]{2,}")
# A unit's exponent, an isotope's mass number, or a currency sign.
_SYMBOL_PATTERN = re.compile(r"(?<![A-Za-z])(?:[A-Za-z]{1,2}[¹²³](?![A-Za-z])|[¹²³]+(?=[A-Z]))|[£¥€](?=\d)")
_NON_LATIN_WORD_PATTERN = re.compile(rb"(?:[\x80-\xff][@-~]?){4}")
# Sequences that those languages do not have, although each letter is in an alphabet.
_MISSPELLING_PATTERN = re.compile(
    r"[a-z][À-ÖØ-ÞŒŠŽŸ]|^[^A-Za-z]{4}|ñ[b-df-hj-np-tv-z]|[ivwz]œ|iæ$|^È[aeiou]|[a-z]ì[b-df-hj-np-tv-z]"
)
# A letter, or punctuation where a letter could be.
_NON_ASCII_LETTER_PATTERN = re.compile(r"[^\W\0-\x7f]|[A-Za-z][‘’—][a-z]{2}")
_CONTINUATION_CHARACTERS = bytes(range(0x80, 0xC0)).decode("cp1252", "surrogateescape")
# UTF-8 decoded as Windows-1252, in a file that mixes the two.
_MOJIBAKE_PATTERN = re.compile(
    f"(?:[ÂÃÄÅÎÏÐÑ]|[â-í][{_CONTINUATION_CHARACTERS}])[{_CONTINUATION_CHARACTERS}]"
)


class DetectedEncoding(NamedTuple):
    """The most probable encoding of a file."""

    name: str
    doubtful_word: str = ""  # decoded with `name`; set if `name` is a guess that the user should check


class SourceStream(io.BufferedReader):
    """A binary stream that carries its encoding, once known, to `open_text`."""

    encoding: str | None = None


def validate_encoding(name: str) -> str:
    """Return Python's name for the text encoding `name`. Raise InputError if there is no such encoding."""
    try:
        b"text".decode(name, "replace")
        return codecs.lookup(name).name
    except LookupError, ValueError:
        raise InputError(
            f"{name!r} is not a known encoding. Examples: windows-1250, mac-roman, gbk, shift-jis."
        ) from None


def detect_encoding(
    sample: bytes, encodings: Sequence[str] = COMMON_ENCODINGS, requested_encoding: str | None = None
) -> DetectedEncoding:
    """Return the one of `encodings` that fits `sample` best, or UTF-8 if none fits.

    `requested_encoding` replaces detection, except for a `sample` that is evidently Unicode.
    """
    has_wide_characters = b"\0" in sample or sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if has_wide_characters and (name := _run_detector(sample, UNICODE_ENCODINGS)):
        return DetectedEncoding(name)
    if sample.isascii():
        return DetectedEncoding(requested_encoding or "utf_8")
    valid_text = sample.decode("utf_8", "ignore")
    invalid_byte_count = len(sample) - len(valid_text.encode())
    if invalid_byte_count and requested_encoding:
        return DetectedEncoding(requested_encoding)
    multibyte_count = len(valid_text) - len(valid_text.encode("ascii", "ignore"))
    if multibyte_count > invalid_byte_count or encodings == UNICODE_ENCODINGS:
        return DetectedEncoding("utf_8")
    return _detect_code_page(sample)


def _run_detector(sample: bytes, encodings: Sequence[str]) -> str | None:
    """Return the one of `encodings` that charset-normalizer ranks first for `sample`, or None."""
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=list(encodings), preemptive_behaviour=False).best()
    return match.encoding if match else None


def _detect_code_page(sample: bytes) -> DetectedEncoding:
    """Return the code page of `sample`, which is not UTF-8.

    charset-normalizer identifies the script, but scores the Latin code pages alike on a bibliography, whose
    accents are in names of many languages. Those are ranked by their count of misspelled words.
    """
    words = [
        word for word in dict.fromkeys(sample.split()) if word.decode("utf_8", "ignore").encode() != word
    ]
    data = b" ".join(words[:_MAX_SAMPLE_WORDS])
    words_by_name = {name: data.decode(name, "replace").split(" ") for name in _LATIN_CODE_PAGES}
    error_counts = {name: sum(map(_is_misspelled, words)) for name, words in words_by_name.items()}
    default_name = _LATIN_CODE_PAGES[0]
    name = min(error_counts, key=error_counts.__getitem__)
    # One unusual name among many is no reason to decode all the others differently.
    changed_count = sum(map(str.__ne__, words_by_name[name], words_by_name[default_name], strict=True))
    corrected_count = error_counts[default_name] - error_counts[name]
    if corrected_count < max(error_counts[name], _MIN_CORRECTED_SHARE * changed_count):
        name = default_name
    if error_counts[name] * 3 > len(words_by_name[name]) and _NON_LATIN_WORD_PATTERN.search(data):
        detected_name = _run_detector(data, (name, *_NON_LATIN_CODE_PAGES)) or name
        return DetectedEncoding(detected_name, data.decode(detected_name, "replace").split(" ")[0])
    # Windows-1252 needs no check unless another code page fits as well and gives other letters.
    alternatives = [
        other_name
        for other_name, error_count in error_counts.items()
        if name != default_name or error_count <= error_counts[name]
    ]
    doubtful_words = (
        word
        for other_name in alternatives
        for word, other_word in zip(words_by_name[name], words_by_name[other_name], strict=True)
        if word != other_word and (name != default_name or _NON_ASCII_LETTER_PATTERN.search(word))
    )
    return DetectedEncoding(name, next(doubtful_words, ""))


def _is_misspelled(text: str) -> bool:
    """Return True if `text` has a word that no language of the Latin code pages could have."""
    return any(
        not _ALPHABET_PATTERN.fullmatch(word) or _MISSPELLING_PATTERN.search(word)
        for word in _WORD_PATTERN.findall(_SYMBOL_PATTERN.sub("", text))
    )


def decode_text(data: bytes) -> str:
    """Return `data` as text without a byte order mark. Raise ValueError if no common encoding fits."""
    try:
        return data.decode(detect_encoding(data).name).removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise ValueError("it is not text in a known encoding; save it as UTF-8") from None


def read_sample(stream: io.BufferedReader) -> bytes:
    """Return the start of `stream`, cut at a character boundary, without consuming it."""
    sample = stream.peek()
    end = len(sample)
    while len(sample) == SAMPLE_SIZE and end and sample[end - 1] > 0x7F:
        end -= 4
    return sample[:end]


def open_text(stream: BinaryIO, encodings: Sequence[str] = COMMON_ENCODINGS) -> TextIO:
    """Return a text stream over `stream`, in the encoding that it carries or that is detected from its start.

    An undecodable byte becomes a lone surrogate, so that the caller can reject only the record that holds it.
    """
    buffered: Any = stream if hasattr(stream, "peek") else io.BufferedReader(stream, SAMPLE_SIZE)
    encoding = getattr(stream, "encoding", None) or detect_encoding(read_sample(buffered), encodings).name
    return io.TextIOWrapper(buffered, encoding, errors="surrogateescape")


def iter_lines(text_stream: TextIO) -> Iterator[str]:
    """Yield the lines of `text_stream` with their line ends, without ANSI color codes.

    Concatenated files may have a byte order mark each, and may mix UTF-8 with Windows-1252.
    """
    may_be_mixed = text_stream.encoding == "cp1252"
    while line := text_stream.readline(limits.MAX_RECORD_SIZE + 1):
        if len(line) > limits.MAX_RECORD_SIZE:
            raise limits.make_record_size_error()
        if may_be_mixed and (line.startswith("ï»¿") or _MOJIBAKE_PATTERN.search(line)):
            line = line.encode("cp1252", "surrogateescape").decode("utf_8", "surrogateescape")
        if "\x1b" in line:
            line = ANSI_COLOR_PATTERN.sub("", line)
        yield line if line.isascii() else line.lstrip("\ufeff")
