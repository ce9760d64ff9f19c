"""Percent-encoding with the results of `urllib.parse.quote`, which is too slow for a page's 1,000 values."""

import re
from functools import lru_cache
from urllib.parse import quote

_RARE_CHARACTERS_PATTERN = re.compile(r"[^A-Za-z0-9_.~ ,:|-]+")


@lru_cache(maxsize=16)  # consecutive links have the same value
def encode_query_value(value: str) -> str:
    """Return `quote_plus(value, safe=":")`."""
    return _encode_punctuation(value).replace(" ", "+")


def encode_component(value: str) -> str:
    """Return `quote(value, safe="")`."""
    return _encode_punctuation(value).replace(" ", "%20").replace(":", "%3A")


def _encode_punctuation(value: str) -> str:
    """Return `value` encoded, except for its spaces and colons."""
    return _RARE_CHARACTERS_PATTERN.sub(_encode_match, value).replace("|", "%7C").replace(",", "%2C")


def _encode_match(match: re.Match[str]) -> str:
    """Return the text of `match` percent-encoded."""
    return quote(match[0], safe="")
