"""Finding authors by a name in any usual form: "Jane Doe", "J. M. Doe", "Doe, J" or "Doe JM"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from ontology.normalization.search_keys import list_family_keys, split_given_names
from portal.search.conditions import Condition
from portal.search.facets.counts import count_prefixed_tokens
from solr_config.generation import Generation
from solr_config.query import MATCH_ALL, PrefixQuery, TermsQuery, match_any_of

KEY_FIELD_BY_NAME = {"author": "authorKeys", "firstAuthor": "firstAuthorKeys", "lastAuthor": "lastAuthorKeys"}
MAX_NAME_WORDS = 8
MAX_NAME_WORDS_IN_TEXT = 4

_SUFFIX_PATTERN = re.compile(r",? (?:Jr|Sr|II|III|IV|2nd|3rd)\.?(?=,|$)")
_PARTICLE_PATTERN = re.compile(r"(?:van|von|de[lnr]?|d[aiou]s?|l[ae]|te[nr])")


class NameAgreement(IntEnum):
    """How well a record's given names agree with those of a query."""

    FEWER_NAMES = 1  # the query has "J. M.", and the record "Jane"
    ABBREVIATED = 2  # the query has "Jane", and the record "J."
    COMPATIBLE = 3  # the query has "J." or "Jane", and the record "Jane M."
    EQUAL = 4


class AuthorMatch(NamedTuple):
    """The authors that a name can mean, by their keys."""

    agreement_by_key: dict[str, NameAgreement]

    @property
    def best_agreement(self) -> NameAgreement:
        return max(self.agreement_by_key.values())

    def build_condition(self, field: str = "author", is_best_only: bool = False) -> Condition:
        """Return the condition that `field` is one of these authors.

        A record that lacks one of the given names counts only if no record has them all.
        """
        best = self.best_agreement
        minimum = best if is_best_only else min(best, NameAgreement.ABBREVIATED)
        keys = tuple(key for key, agreement in self.agreement_by_key.items() if agreement >= minimum)
        return Condition("document", TermsQuery(KEY_FIELD_BY_NAME[field], keys))


class _NameReading(NamedTuple):
    """One division of a name into the key of a family name, and given names."""

    family_key: str
    given_names: tuple[str, ...]


def match_authors(names: Iterable[str], generation: Generation) -> dict[str, AuthorMatch]:
    """Return the authors of `generation` for each of `names` that has any, with one Solr request."""
    readings_by_name = {name: list(dict.fromkeys(_iter_readings(name))) for name in names}
    prefixes = {f"{reading.family_key}|" for readings in readings_by_name.values() for reading in readings}
    keys_by_family = defaultdict(list)
    for key, _ in sorted(count_prefixed_tokens(generation, MATCH_ALL, "authorKeys", sorted(prefixes))):
        keys_by_family[key.partition("|")[0]].append(key)
    matches = {}
    for name, readings in readings_by_name.items():
        agreement_by_key: dict[str, NameAgreement] = {}
        for family_key, given_names in readings:
            for key in keys_by_family[family_key]:
                if agreement := _compare_given_names(given_names, key.partition("|")[2].split()):
                    agreement_by_key[key] = max(agreement, agreement_by_key.get(key, agreement))
        if agreement_by_key:
            matches[name] = AuthorMatch(agreement_by_key)
    return matches


def build_family_condition(family_name: str, field: str = "author", is_prefix: bool = False) -> Condition:
    """Return the condition that `field` has `family_name`, or with `is_prefix` one that starts with it."""
    prefixes = [key if is_prefix else f"{key}|" for key in list_family_keys(family_name)]
    return Condition(
        "document", match_any_of(PrefixQuery(KEY_FIELD_BY_NAME[field], prefix) for prefix in prefixes)
    )


def list_name_spans(words: Sequence[str]) -> list[tuple[int, int]]:
    """Return the (start, end) of the runs of capitalized `words` that can be a full name, longest first."""
    is_capitalized = [word[0].isupper() and not re.search(r"\d", word) for word in words]
    return [
        (start, start + length)
        for length in range(MAX_NAME_WORDS_IN_TEXT, 1, -1)
        for start in range(len(words) - length + 1)
        if is_capitalized[start + length - 1]
        and all(
            is_capitalized[index] or _PARTICLE_PATTERN.fullmatch(words[index])
            for index in range(start, start + length)
        )
    ]


def _iter_readings(name: str) -> Iterator[_NameReading]:
    """Yield each division of `name` into a family name and given names, which may be none."""
    name = name.strip(" ,;")
    name = _SUFFIX_PATTERN.sub("", name) if name.count(" ") > 1 else name  # "He II" is an ion
    words = re.sub(r"(?<=\.)(?=\w{2})", " ", name).split()  # "J.Doe"
    family_name, comma, given_names = name.partition(",")
    divisions = [(name, "")]
    if len(words) > MAX_NAME_WORDS or "," in given_names:
        pass
    elif comma:
        # The record may count the first part of a compound family name among the given names.
        first_part, _, last_part = family_name.rpartition(" ")
        divisions += [(family_name, given_names), (last_part, f"{given_names} {first_part}")]
    else:
        parts = [(" ".join(words[:index]), " ".join(words[index:])) for index in range(1, len(words))]
        divisions += [*parts, *((family_name, given_names) for given_names, family_name in parts)]
    for family_name, given_names in divisions:
        # In a name typed in lower case, "jm" may be initials.
        spellings = [given_names, given_names.upper()] if name.islower() else [given_names]
        for family_key in list_family_keys(family_name):
            yield from (_NameReading(family_key, split_given_names(spelling)) for spelling in spellings)


def _compare_given_names(query_names: Sequence[str], record_names: Sequence[str]) -> NameAgreement | None:
    """Return how well `record_names` agree with `query_names`, or None if they are another person's."""
    if "".join(query_names) == "".join(record_names):  # "Xiao-Ming" is "Xiaoming"
        return NameAgreement.EQUAL
    agreement = NameAgreement.COMPATIBLE
    for query_name, record_name in zip(query_names, record_names, strict=False):
        if query_name not in (record_name, record_name[0]):
            if record_name != query_name[0]:
                return None
            agreement = NameAgreement.ABBREVIATED
    if len(record_names) < len(query_names):
        return NameAgreement.FEWER_NAMES if record_names else None
    return agreement
