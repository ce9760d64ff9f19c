"""Extraction of strings and authors from JSON whose structure varies between producers."""

from typing import Any

from facetry.models.record import Author
from indexer.sources.metadata.authors import make_author, parse_author_list, parse_author_names

_FAMILY_NAME_KEYS = ("family", "last", "lastName", "last_name", "lastname", "surname")
_GIVEN_NAME_KEYS = ("given", "first", "firstName", "first_name", "firstname", "forename")
_FULL_NAME_KEYS = ("literal", "name", "collectiveName", "full_name", "fullName", "display_name")


def get_strings(value: Any, *path: str) -> list[str]:
    """Return the scalars at the key `path` in `value` as strings, descending into any lists on the way."""
    if isinstance(value, str) and not path:
        return [value]
    if type(value) is int and not path:
        return [str(value)]
    if not path and isinstance(value, list) and set(map(type, value)) == {str}:
        return list(value)
    items = _get_items(value, path)
    # pandas writes whole numbers as floats, and a missing value as NaN, which is not equal to itself.
    scalars = (item for item in items if isinstance(item, str | int | float) and item == item)
    return [str(item).removesuffix(".0") if isinstance(item, float) else str(item) for item in scalars]


def get_text(value: Any, *path: str) -> str:
    """Return the first scalar at the key `path` in `value` as a string, or ""."""
    return "".join(get_strings(value, *path)[:1])


def get_objects(value: Any, *path: str) -> list[dict[str, Any]]:
    """Return the objects at the key `path` in `value`, descending into any lists on the way."""
    return [item for item in _get_items(value, path) if isinstance(item, dict)]


def parse_json_authors(value: Any) -> list[Author]:
    """Return the authors in `value`: a string, or a list of strings, objects or [family, given, suffix]."""
    if isinstance(value, str):
        return list(parse_author_list(value))
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return list(parse_author_names(value))
    return [
        author
        for item in (value if isinstance(value, list) else [value])
        for author in _parse_author_item(item)
    ]


def _parse_author_item(item: Any) -> tuple[Author, ...]:
    """Return the authors in one `item` of an author list. A string may hold several."""
    if isinstance(item, str):
        return parse_author_names([item])
    if isinstance(item, list):
        return (make_author(*get_strings(item)[:3]),) if get_strings(item) else ()

    def get_first(*keys: str) -> list[str]:
        return [text for key in keys for text in get_strings(item, key) if text][:1]

    if family := get_first(*_FAMILY_NAME_KEYS):
        particles = get_first("dropping-particle") + get_first("non-dropping-particle")
        given = get_first(*_GIVEN_NAME_KEYS, "initials") + get_strings(item, "middle")
        return (make_author(" ".join(particles + family), " ".join(given), *get_first("suffix")),)
    return parse_author_names(get_first(*_FULL_NAME_KEYS, *_GIVEN_NAME_KEYS))


def _get_items(value: Any, path: tuple[str, ...]) -> list[Any]:
    """Return the values at the key `path` in `value`, flattening one level of lists at each step."""
    items = _flatten_lists([value])
    for key in path:
        items = _flatten_lists([item.get(key) for item in items if isinstance(item, dict)])
    return items


def _flatten_lists(values: list[Any]) -> list[Any]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]
