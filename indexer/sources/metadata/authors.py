"""Parsing of author lists: removal of notes and degrees, and splitting into names."""

import re
from collections.abc import Iterable
from functools import lru_cache

from facetry.models.record import Author
from facetry.text.bibtex import convert_tex_name
from facetry.text.markup import convert_html_to_text
from facetry.text.normalization import normalize_line
from indexer.sources.metadata.joined_names import split_joined_names
from indexer.sources.metadata.names import (
    GROUP_WORD_PATTERN,
    HONORIFICS,
    NAME_SUFFIXES,
    TYPOGRAPHIC_TO_ASCII,
    is_family_name,
    is_given_name,
    is_group_name,
    is_initials,
    parse_name,
    split_suffix,
)
from indexer.sources.metadata.placeholders import PLACEHOLDERS

_UNAMBIGUOUS_DEGREE = (
    r"Ph\.? ?D|D\.?Phil|[BMD]\.?Sc|Pharm\.?D|Psy\.?D|Ed\.?D|DrPH|MBBS|MBChB|[FM]RC[PS]\w*|FAAN|FACC|APRN"
)
# Group 1 matches an unambiguous degree. The other alternatives may also be initials.
_DEGREE_PATTERN = re.compile(
    rf"(?:({_UNAMBIGUOUS_DEGREE})|M\.?D|R\.?N|M\.?P\.?H|[BM]\.?[AS]|[BM]SN|MSW|MBA|DNP|DDS|DVM|DO|NP|RD)\.?"
)
_DEGREE_CANDIDATE_PATTERN = re.compile(rf", ?{_DEGREE_PATTERN.pattern} ?(?:,|$)| (?:{_UNAMBIGUOUS_DEGREE})\b")
_TRAILING_DEGREE_PATTERN = re.compile(rf"(?<=\S) (?:{_UNAMBIGUOUS_DEGREE})\.?$")
# A name that ends in two or three capitals that can be pronounced: "Xin LI".
_SHORT_UPPERCASE_ENDING_PATTERN = re.compile(r"([^\W\d_a-z][^\W\d_A-Z][^,]*) ((?=\w*[AEIOUY])[A-Z]{2,3}|NG)")
_PINYIN_NAME_PATTERN = re.compile(
    r"(?i:(?:[zcs]h|[b-df-hj-np-tw-z])[iu]?(?:a[io]?|ei?|ou?|i|u)(?:ng?)?-?){1,2}"
    r" (?:[LNQ]I|[DFGHLWXY]U|[LNQ]IU|ZHU|[GL]UO|XI[AE]|[CG]AO|CUI|[CD]AI|[LJY]IN|SUN|SHI)"
)
_BRACKETS_PATTERN = re.compile(r"\(([^()]*)\)|\[[^\[\]]*\]|<[^<>]*>")
# E-mail addresses, footnote marks, years of birth and death, and "et al."
_NOTE_PATTERN = re.compile(
    r"(?<!\S)[^\s@]+@[^\s,;]+|[*†‡§]|(?<=[a-z])\d+\b|(?<=,) ?\d\d?\b"
    r"|,? \d{4}\??-(?:\d{4})?\.?|\bet\.? al\b\.?"
)
_PLAIN_NAMES_PATTERN = re.compile(r"[^\W\d_]*(?:[ .,'’-]+[^\W\d_]*)*+")
_AND_PATTERN = re.compile(r",? (?:and|AND|&) ")
_ON_BEHALF_PATTERN = re.compile(r" (?=(?:for the|on behalf of) )", re.I)
_CONJUNCTION_PATTERN = re.compile(" (?:and|AND|&|for the|on behalf of) ")
# A footnote mark in HTML, which may be escaped.
_SUPERSCRIPT_PATTERN = re.compile(r"(?:<|&lt;)sup(?:>|&gt;).{0,50}?(?:<|&lt;)/sup(?:>|&gt;)", re.I)
_MAX_BRACKET_DEPTH = 5


def parse_author_list(text: str) -> tuple[Author, ...]:
    """Return the authors in `text`, a whole list with any common punctuation."""
    text = _strip_notes(text.replace("\n", "; ") if _has_one_name_per_line(text) else text)
    segments = ";".join(split_joined_names(text.replace("|", ";"))).split(";")
    names = [
        name
        for segment in segments
        for name in _split_segment(_strip_degrees(segment), is_whole_list=len(segments) == 1)
    ]
    authors = filter(None, map(parse_name, _invert_uppercase_family_names(names)))
    # Two people may share a name, so only collaborations are deduplicated.
    return tuple({index if author.given else author: author for index, author in enumerate(authors)}.values())


def parse_author_names(names: Iterable[str]) -> tuple[Author, ...]:
    """Return the authors for `names` that the source has separated. An item that is a whole list is split."""
    authors: list[Author] = []
    for name in _invert_uppercase_family_names([_strip_degrees(_strip_notes(name)) for name in names]):
        if ";" in name or (
            name.count(",") > 1 and len(_split_at_commas(name)) > 2 and not is_group_name(name)
        ):
            authors += parse_author_list(name)
        elif author := parse_name(name):
            authors.append(author)
    return tuple(authors)


@lru_cache(maxsize=1 << 16)
def make_author(family: str, given: str = "", suffix: str = "") -> Author:
    """Return the Author for a name whose parts the source has separated."""
    family, given = (normalize_line(part).translate(TYPOGRAPHIC_TO_ASCII) for part in (family, given))
    if family in PLACEHOLDERS and (given in PLACEHOLDERS or not family.isupper()):  # "NA, Li" is a name
        family = ""
    if given in PLACEHOLDERS and not (family and is_initials(given)):
        given = ""
    given, suffix = split_suffix(given) if suffix.strip() in PLACEHOLDERS else (given, normalize_line(suffix))
    return Author(family, given, suffix) if family else Author(given, "", suffix)


def _has_one_name_per_line(text: str) -> bool:
    """Return True if line breaks separate the names, as in a spreadsheet. arXiv indents wrapped lines."""
    return "\n" in text and "\n " not in text and all(line.count(",") <= 1 for line in text.split("\n"))


def _strip_notes(text: str) -> str:
    """Return `text` without markup, affiliations, e-mail addresses and footnote marks."""
    if _PLAIN_NAMES_PATTERN.fullmatch(text) and " et al" not in text:
        return text if text.isascii() else normalize_line(text)
    text = normalize_line(convert_tex_name(convert_html_to_text(_SUPERSCRIPT_PATTERN.sub("", text))))
    for _ in range(_MAX_BRACKET_DEPTH):
        text, replacement_count = _BRACKETS_PATTERN.subn(_extract_collaboration, text)
        if not replacement_count:
            break
    return _NOTE_PATTERN.sub("", text.partition("(")[0]).replace(")", "").replace(" ,", ",")


def _extract_collaboration(brackets: re.Match[str]) -> str:
    """Return the content of `brackets` as a list item if it names a collaboration, else ""."""
    content = brackets[1] or ""
    is_attribution = re.match(r"(?:for|on behalf of) |[^,]*collaborations?$", content, re.I)
    return f"; {content};" if is_attribution and GROUP_WORD_PATTERN.search(content) else ""


def _strip_degrees(text: str) -> str:
    """Return `text` without academic degrees.

    Letters that may be initials are a degree only after a complete name: "Doe, Ann, RN", not "Doe, RN".
    """
    if ";" in text or not _DEGREE_CANDIDATE_PATTERN.search(text):
        return text
    parts = [part.strip() for part in text.split(",") if part.strip()]
    has_unambiguous_degree = any(degree[1] for degree in map(_DEGREE_PATTERN.fullmatch, parts) if degree)
    name_parts: list[str] = []
    part_count, is_name_complete = 0, False
    for part in parts:
        if (degree := _DEGREE_PATTERN.fullmatch(part)) and (degree[1] or is_name_complete):
            part_count = 0 if is_name_complete else part_count
            continue
        name_parts.append(_TRAILING_DEGREE_PATTERN.sub("", part))
        if part not in NAME_SUFFIXES:
            part_count += 1
            # Without either sign, "Doe Roe" is a family name.
            is_given_first = has_unambiguous_degree or re.search(r"\b[A-Z]\. ", part)
            is_name_complete = part_count % 2 == 0 or bool(
                is_given_first and " " in part and not is_family_name(part)
            )
    return ", ".join(name_parts)


def _invert_uppercase_family_names(names: list[str]) -> list[str]:
    """Return `names` with "Xin LI" rewritten as "LI, Xin".

    That form looks like "Doe JA", so it is rewritten only if it is pinyin or most names put the family last.
    """
    match_by_name = {
        name: match
        for name in names
        if name[-2:].isupper() and (match := _SHORT_UPPERCASE_ENDING_PATTERN.fullmatch(name))
    }
    if not match_by_name:
        return names
    family_last_count = sum(
        " " in name and "," not in name and not is_group_name(name) and not is_initials(name.split()[-1])
        for name in names
        if name.strip()
    )
    is_family_last = family_last_count > len(names) - family_last_count
    has_trailing_initials = any(
        is_initials(name.split()[-1])
        for name in names
        if " " in name.strip() and not _PINYIN_NAME_PATTERN.fullmatch(name)
    )
    inverted_names = {
        name: f"{match[2]}, {match[1]}"
        for name, match in match_by_name.items()
        if (is_family_last or (_PINYIN_NAME_PATTERN.fullmatch(name) and not has_trailing_initials))
        and not (is_group_name(name) or match[2] in NAME_SUFFIXES)
    }
    return [inverted_names.get(name, name) for name in names]


def _split_segment(text: str, is_whole_list: bool) -> list[str]:
    """Return the names in `text`, where a comma may separate two names or the parts of "Doe, Jane"."""
    conjuncts = _AND_PATTERN.split(text)
    if len(conjuncts) > 1 and all(conjunct.count(",") == 1 for conjunct in conjuncts):  # as in BibTeX
        return conjuncts
    parts = _split_at_commas(text)
    is_single_name = (
        len(parts) == 2 and len(conjuncts) == 1 and (not is_whole_list or is_given_name(parts[1]))
    )
    # Unless family and given names alternate, a single word is a complete name.
    is_alternating = sum(map(is_family_name, parts[::2])) * 2 > len(parts[::2])
    names: list[str] = []
    expects_given_name = False
    for part in parts:
        if (
            names
            and "," not in names[-1]
            and (expects_given_name or is_initials(part))
            and not is_group_name(part)
        ):
            names[-1] += f", {part}"
            expects_given_name = False
        else:
            names.append(part)
            expects_given_name = (is_alternating and is_family_name(part)) or (
                is_single_name and "." not in part and not is_group_name(part)
            )
    return names


def _split_at_commas(text: str) -> list[str]:
    """Return `text` split at commas, colons and conjunctions. Suffixes are attached, titles dropped."""
    parts: list[str] = []
    for part in text.replace(":", ",").split(","):
        part = part.strip().removeprefix("and ").removeprefix("& ")
        if part.count(" ") > 1 and _CONJUNCTION_PATTERN.search(part):
            parts += [
                name for clause in _ON_BEHALF_PATTERN.split(part) for name in _split_at_and(clause) if name
            ]
        elif part in NAME_SUFFIXES and parts:
            parts[-1] += f" {part}"
        elif part and part not in HONORIFICS:
            parts.append(part)
    return parts


def _split_at_and(text: str) -> list[str]:
    """Return `text` split at "and", unless it names one group, like "Heart and Lung Study Group"."""
    parts = _AND_PATTERN.split(text)
    if is_group_name(text) and not all(
        is_group_name(part) or "." in part or part.count(" ") == 1 for part in parts
    ):
        return [text]
    return parts
