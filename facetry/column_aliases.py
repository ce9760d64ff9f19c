"""Matching the headers of a user's small table to fields."""

import re
from collections.abc import Callable, Mapping


def create_header_matcher(aliases_by_field: Mapping[str, str]) -> Callable[[str], str | None]:
    """Return a function from a header to its field or None, given each field's aliases joined by "|".

    It ignores case, punctuation, text in parentheses and a plural "s". If "#" is an alias, it counts as a
    word, so that "Statement #" is not read as "Statement".
    """
    field_by_alias = {
        alias: field for field, aliases in aliases_by_field.items() for alias in aliases.split("|")
    }
    word_pattern = "[a-z#]+" if "#" in field_by_alias else "[a-z]+"

    def get_field(header: str) -> str | None:
        alias = " ".join(re.findall(word_pattern, re.sub(r"\(.*?\)", "", header.lower())))
        return field_by_alias.get(alias) or field_by_alias.get(alias.removesuffix("s"))

    return get_field
