"""Parsing of subject headings that carry subheadings and major-topic marks."""

import re
from collections.abc import Iterable, Mapping

# Ovid: "*Asthma/dt, th [Drug Therapy, Therapy]"
_OVID_QUALIFIERS_PATTERN = re.compile(r"/ ?[a-z]{2}(?:, ?[a-z]{2})* \[([^\[\]]+)\]$")
# A subheading starts with a lower-case word, unlike the rest of a descriptor such as "AIDS/HIV".
_QUALIFIER_SEPARATOR_PATTERN = re.compile(r" ?/ ?(?=\*?[a-z]{3}|$)")


def parse_headings(headings: Iterable[str]) -> dict[str, list[str]]:
    """Return the `subjects`, `subheadings` and `major_topics` of `headings` like "Asthma/*therapy/blood".

    An asterisk before or after a descriptor or a subheading marks it as a major topic.
    """
    subjects, subheadings, major_topics = [], [], []
    for heading in headings:
        if heading and "/" not in heading and "*" not in heading:
            subjects.append(heading)
            continue
        if heading.endswith("]") and (match := _OVID_QUALIFIERS_PATTERN.search(heading)):
            heading = "/".join([heading[: match.start()], *match[1].lower().split(", ")])
        descriptor, *qualifiers = _QUALIFIER_SEPARATOR_PATTERN.split(heading)
        if not (subject := descriptor.strip("* ")):
            continue
        subjects.append(subject)
        if "*" in descriptor:
            major_topics.append(subject)
        for qualifier in filter(None, qualifiers):
            subheadings.append(f"{subject}/{qualifier.strip('* ')}")
            if "*" in qualifier:
                major_topics.append(subheadings[-1])
    return {"subjects": subjects, "subheadings": subheadings, "major_topics": major_topics}


def format_heading(descriptor: str, is_major: bool, is_major_by_qualifier: Mapping[str, bool]) -> str:
    """Return `descriptor` with its subheadings in the notation that `parse_headings` reads."""
    qualifiers = (
        "*" * is_major_qualifier + name.lower()
        for name, is_major_qualifier in is_major_by_qualifier.items()
        if name
    )
    return "/".join(["*" * is_major + descriptor, *qualifiers])
