"""Separation of records that run together because the lines between them are missing."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from indexer.sources.formats.tagged.syntax import TaggedField, TaggedSyntax


def has_repeated_key_tags(fields: Sequence[TaggedField], syntax: TaggedSyntax) -> bool:
    """Return False if `fields` are certainly one paper's: a fast check before `split_joined_records`."""
    paper_tags = syntax.key_tags - syntax.author_tags
    tags = [field.tag for field in fields if field.tag in paper_tags]
    return len(tags) > len(set(tags))


def split_joined_records(fields: list[TaggedField], syntax: TaggedSyntax) -> list[list[TaggedField]]:
    """Return `fields` in one part per paper: split at blank lines, or else where the first tag recurs.

    A part still has several papers if nothing shows where its second paper starts.
    """
    blank_indexes = [index for index, field in enumerate(fields) if index and field.follows_blank_line]
    if 0 < len(blank_indexes) < len(fields) - 1:  # blank lines mean nothing in a double-spaced file
        return _split_at_conflicts(fields, blank_indexes, syntax)
    if not has_several_papers(fields, syntax):
        return [fields]
    first_tag = next(field.tag for field in fields if field.tag != syntax.start_tag)
    run_starts = [
        index
        for index, field in enumerate(fields)
        if field.tag == first_tag and (not index or fields[index - 1].tag != first_tag)
    ]
    return _split_at_conflicts(fields, run_starts[1:], syntax)


def has_several_papers(fields: Sequence[TaggedField], syntax: TaggedSyntax) -> bool:
    """Return True if `fields` repeat more than one paper's can. A title and abstract may be bilingual."""
    key_tags = syntax.key_tags
    key_fields = [field for field in fields if field.tag in key_tags]
    run_tags = [tag for tag, _ in groupby(field.tag for field in key_fields)]
    if len(run_tags) == len(set(run_tags)):
        return False
    repeated_tags = {tag for tag, count in Counter(run_tags).items() if count > 1}
    if repeated_tags & syntax.author_tags and repeated_tags - syntax.author_tags:
        return True
    value_counts = Counter(tag for tag, _ in _get_unique_values(key_fields, syntax))
    conflicting_tags = {tag for tag in repeated_tags if value_counts[tag] > 1}
    if conflicting_tags & syntax.title_tags:
        return bool(repeated_tags & syntax.single_tags)
    return len(conflicting_tags) > 1


def _split_at_conflicts(
    fields: list[TaggedField], indexes: list[int], syntax: TaggedSyntax
) -> list[list[TaggedField]]:
    """Return `fields` split at those of `indexes` after which come another title, year or list of authors."""
    parts: list[list[TaggedField]] = [[]]
    seen_tags: set[str] = set()
    seen_values: set[tuple[str, str]] = set()
    for start, end in pairwise([0, *indexes, len(fields)]):
        segment = fields[start:end]
        tags, values = {field.tag for field in segment}, _get_unique_values(segment, syntax)
        repeated_tags = tags & seen_tags & syntax.key_tags
        if any(tag in repeated_tags for tag, _ in values - seen_values) or (
            repeated_tags & syntax.author_tags and repeated_tags - syntax.author_tags
        ):
            parts.append([])
            seen_tags, seen_values = set(), set()
        parts[-1] += segment
        seen_tags |= tags
        seen_values |= values
    return parts


def _get_unique_values(fields: Sequence[TaggedField], syntax: TaggedSyntax) -> set[tuple[str, str]]:
    """Return the tag and the value of each non-empty field of which a paper has one."""
    return {
        (field.tag, value)
        for field in fields
        if (field.tag in syntax.title_tags or field.tag in syntax.single_tags)
        and (value := " ".join(field.lines).strip())
    }
