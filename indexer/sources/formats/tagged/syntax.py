"""The types that describe a tagged format and its parsed fields."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from msgspec import Struct

ValuesByTag = dict[str, list[str]]  # each value retains its line breaks


class TaggedField(Struct):
    """One occurrence of a tag, with the lines of its value."""

    tag: str
    lines: list[str]
    line_number: int
    follows_blank_line: bool


@dataclass(frozen=True, kw_only=True)
class TaggedSyntax:
    """How a tagged format delimits its fields and records."""

    line_pattern: re.Pattern[str]  # captures a line's tag and value
    start_pattern: re.Pattern[str]  # finds the first line of a record or file, even after a truncated line
    second_line_prefixes: tuple[str, ...] = ("",)  # one must follow a match at the end of a truncated line
    start_tag: str
    end_tag: str = ""
    title_tags: frozenset[str]
    author_tags: frozenset[str]
    single_tags: frozenset[str]  # those besides the title that a paper has once
    read_tags: frozenset[str]
    routine_tags: frozenset[str]  # those that no Record field corresponds to, such as the publisher
    identifier_tags: frozenset[str] = frozenset()
    custom_tags: frozenset[str] = frozenset()  # those whose meaning each exporter chooses
    tag_by_alias: Mapping[str, str] = field(default_factory=dict)
    has_preamble: bool = False  # free text precedes the first record

    @cached_property
    def key_tags(self) -> frozenset[str]:
        """The tags whose repetition may show a second paper. AB and N2 are the abstract."""
        return self.title_tags | self.author_tags | self.single_tags | {"AB", "N2"}


def make_tag_set(*tag_lists: str) -> frozenset[str]:
    """Return the set of the tags in the space-separated `tag_lists`."""
    return frozenset(" ".join(tag_lists).split())


def map_tags(tags: ValuesByTag, tags_by_field: Mapping[str, str]) -> dict[str, list[str]]:
    """Return each raw field of `tags_by_field` with the values that `tags` has for it, best first."""
    return {
        name: [value for tag in _split_tags(tag_names) if tag in tags for value in tags[tag]]
        for name, tag_names in tags_by_field.items()
    }


@cache
def _split_tags(tag_names: str) -> list[str]:
    return tag_names.split()


def split_lines(values: Iterable[str]) -> list[str]:
    """Return the lines of all `values`."""
    return [line for value in values for line in value.split("\n")]
