"""Parsers for the word lists that modules write as string literals."""


def parse_word_set(text: str) -> frozenset[str]:
    """Return the whitespace-separated words of `text`."""
    return frozenset(text.split())


def parse_word_map(text: str) -> dict[str, str]:
    """Return the mapping that `text` writes as "key: value, key: value"."""
    entries = (entry.split(":") for entry in text.split(","))
    return {key.strip(): " ".join(value.split()) for key, value in entries}
