"""Normalization of language names and codes to ISO 639-1."""

import re
import unicodedata
from functools import lru_cache

# Names that the iso639 package does not resolve.
_CODE_BY_ALIAS = {
    "american": "en",
    "british": "en",
    "deutsch": "de",
    "español": "es",
    "français": "fr",
    "greek": "el",
}


@lru_cache(maxsize=1024)
def normalize_language(text: str) -> str:
    """Return the two-letter code of the first language in "English; French", "eng" or "en-GB"; else ""."""
    from iso639 import Lang, is_language

    word = re.split(r"[\W_]", unicodedata.normalize("NFKC", text).strip().lower(), maxsplit=1)[0]
    name = _CODE_BY_ALIAS.get(word, word.title() if len(word) > 3 else word)
    return Lang(name).pt1 if is_language(name) else ""
