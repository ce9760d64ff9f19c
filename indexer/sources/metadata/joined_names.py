"""Splitting of author lists whose separators were lost on export."""

import re

from indexer.sources.metadata.names import NAME_SUFFIXES, is_group_name, is_initials

# A fast test for any junction of two names.
_JUNCTION_PATTERN = re.compile(r"[A-Z\x80-\U0010ffff](?<=[^ -].)(?:(?<!\..)|(?!\.))|\.[a-z]")
# "Doe J.Roe K.": a word that is not an initial directly follows the period of an initial or a suffix.
_AFTER_INITIAL_PATTERN = re.compile(
    r"(?:(?<=[ .-][^\W\d_]\.)|(?<= [JS]r\.)|(?<= II)(?=[A-Z][a-z])|(?<= III)|(?<= [23][nr]d))"
    r"(?=[^\W\d_](?:[^\W\d_]{2}|['’]|[^\W\d_][ ,-]))"
)
# "Ann Doe PhDBo Roe"
_DEGREES = r"(?:,? (?:Ph\.?D\.?|M\.?D\.?|MPH|RN|MSc?)){1,5}"
_JOINING_DEGREES_PATTERN = re.compile(rf"{_DEGREES}(?=[A-Z][a-z.])")
# A capital letter after one of these continues the name: "McDonald", "DeLuca".
_NAME_PREFIX_PATTERN = re.compile(
    r"(?:^|[ .-])(?:Ma?c|Fitz|D[aeiu]|De[ls]|Della|L[ae]|Van(?:de[nr]?)?|Von|St|[AE]l"
    r"|Abd(?:el|ul)?|Abu|Ph|[a-z]+)$"
)
_INNER_CAPITAL_PATTERN = re.compile(r"(?:(?<=[^\W\d_A-Z])|(?<= Jr\.))[^\W\d_a-z]")
_MAX_LIST_LENGTH = 100_000


def split_joined_names(text: str) -> list[str]:
    """Return the names in a `text` like "Doe J.Roe K." or "Ann DoeBo Roe"; [`text`] for any other text."""
    if ";" in text or " and " in text or len(text) > _MAX_LIST_LENGTH or not _JUNCTION_PATTERN.search(text):
        return [text]
    if (
        "." in text
        and len(names := _AFTER_INITIAL_PATTERN.split(text)) > 1
        and all(map(_is_family_first, names))
    ):
        return names
    parts = _JOINING_DEGREES_PATTERN.split(text)
    if len(parts) > 1:
        parts[-1] = re.sub(f"{_DEGREES}$", "", parts[-1])
    elif "," in text:
        return parts
    return [name for part in parts for name in _split_at_capitals(part)]


def _is_family_first(name: str) -> bool:
    """Return True if `name` is a group's name, or a family name followed by initials."""
    words = [word for word in name.replace(",", " ").split() if word not in NAME_SUFFIXES]
    return is_group_name(name) or (
        len(words) > 1 and name.count(",") <= 1 and "." not in words[0][:2] and is_initials(words[-1])
    )


def _split_at_capitals(text: str) -> list[str]:
    """Return `text` split before each capital that follows a small letter and starts a second full name."""
    names, start = [], 0
    for index in (match.start() for match in _INNER_CAPITAL_PATTERN.finditer(text)):
        if text[index].isupper() and not text[index - 1].isupper():
            name, following_words = text[start:index], text[index : index + 100].split()
            if (
                " " in name.strip()
                and not name.lower().startswith("the ")
                and not _NAME_PREFIX_PATTERN.search(name[-20:])
                and any(not is_initials(word) and word not in NAME_SUFFIXES for word in following_words[1:])
            ):
                names.append(name)
                start = index
    return [*names, text[start:]]
