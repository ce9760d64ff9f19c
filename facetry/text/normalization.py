"""Normalization of whitespace, control characters and Unicode composition."""

import re
import unicodedata

ANSI_COLOR_PATTERN = re.compile(r"\x1b\[[0-9;]*m")
_CONTROL_CHARACTER_PATTERN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\ud800-\udfff\ufeff\ufffe\uffff]"
)


def remove_control_characters(text: str) -> str:
    """Return `text` without colour codes, lone surrogates and control characters that are not whitespace."""
    return _CONTROL_CHARACTER_PATTERN.sub("", ANSI_COLOR_PATTERN.sub("", text))


def normalize_line(text: str) -> str:
    """Return `text` as one line in NFC, without control characters or lone surrogates."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(remove_control_characters(text).split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)
