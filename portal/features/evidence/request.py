"""The input of the evidence finder: an immutable value that converts to and from URL parameters."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, get_args

from msgspec import Struct, structs

from facetry.errors import InputError
from facetry.parameters import decode_parameters, encode_parameters
from portal.features.evidence.identifiers import parse_identifier_list

EvidenceMethod = Literal["fusion", "keyword", "concept", "relation"]
EVIDENCE_METHODS: tuple[EvidenceMethod, ...] = get_args(EvidenceMethod)

MAX_TEXT_LENGTH = 100_000  # characters in each text field, and in all neighbours together
TEXT_FIELDS = ("statement", "heading", "section")
MAX_LIST_LENGTHS = {
    "cited": 1000,
    "relevant": 100_000,
    "irrelevant": 100_000,
    "drop": 1000,
    "neighbour": 1000,
}


class EvidenceRequest(Struct, frozen=True):
    """A guideline statement with its context and search options. Each field name is a URL parameter."""

    statement: str = ""
    heading: str = ""
    section: str = ""
    neighbour: tuple[str, ...] = ()  # the section's other statements
    cited: tuple[str, ...] = ()  # identifiers of any kind
    since: int | None = None  # the first year of publication
    added: str = ""  # only papers added to the collection on or after this date, or after this timestamp
    method: EvidenceMethod = "fusion"
    drop: tuple[str, ...] = ()  # keys of terms and of claims
    relevant: tuple[str, ...] = ()
    irrelevant: tuple[str, ...] = ()
    undated: bool = True  # include papers without a publication date
    retracted: bool = False  # include retracted papers
    hints: bool = False  # flag papers that seem to contradict the statement; the precision is low
    embeddings: bool = True  # use the collection's embeddings, if it has any

    @classmethod
    def from_parameters(cls, parameters: Iterable[tuple[str, str]]) -> EvidenceRequest:
        """Return the validated request in the URL `parameters`, ignoring unknown names."""
        descriptions = {"since": "a year such as 2020", "method": f"one of {', '.join(EVIDENCE_METHODS)}"}
        request = decode_parameters(cls, parameters, descriptions=descriptions)
        request = request.replace(cited=tuple(parse_identifier_list("\n".join(request.cited))))
        request.validate()
        return request

    def validate(self) -> None:
        """Raise InputError if a field exceeds its limit, is malformed or conflicts with another."""
        lengths = {name: len(getattr(self, name)) for name in TEXT_FIELDS}
        lengths["neighbour"] = sum(map(len, self.neighbour))
        for name, length in lengths.items():
            if length > MAX_TEXT_LENGTH:
                raise InputError(f"`{name}` has {length:,} characters, and the limit is {MAX_TEXT_LENGTH:,}.")
        for name, max_length in MAX_LIST_LENGTHS.items():
            if (length := len(getattr(self, name))) > max_length:
                raise InputError(f"`{name}` has {length:,} values, and the limit is {max_length:,}.")
        if self.since is not None and not 1000 <= self.since <= 9999:
            raise InputError(f"`since` must be a year such as 2020, not {self.since}.")
        if conflicting_ids := set(self.relevant) & set(self.irrelevant):
            raise InputError(f"{min(conflicting_ids)} is marked both relevant and irrelevant.")
        self.added_cutoff  # noqa: B018 (raises InputError for a malformed date)

    def to_parameters(self) -> list[tuple[str, str]]:
        """Return the URL parameters of the fields that differ from their defaults."""
        return encode_parameters(self)

    @property
    def added_cutoff(self) -> str:
        """The latest timestamp that `added` excludes, in Solr's date format; empty without `added`."""
        if not self.added:
            return ""
        try:
            cutoff = datetime.fromisoformat(self.added)
            cutoff = cutoff.replace(tzinfo=cutoff.tzinfo or UTC).astimezone(UTC)
            cutoff -= timedelta(seconds=":" not in self.added)  # a date includes its own midnight
        except ValueError, OverflowError:
            raise InputError(f"`added` must be a date such as 2024-05-17, not {self.added!r}.") from None
        return f"{cutoff.replace(tzinfo=None).isoformat(timespec='seconds')}Z"

    def replace(self, **changes: Any) -> EvidenceRequest:
        """Return a copy with the field values in `changes`."""
        return structs.replace(self, **changes)
