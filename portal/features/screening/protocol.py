"""A project's protocol: the search that identifies its candidates, and the rules for screening them."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from facetry.errors import InputError
from facetry.parameters import Parameters, decode_parameters
from portal.features.evidence.finder import EvidenceFinder
from portal.features.evidence.provenance import FILTER_PARAMETERS
from portal.features.evidence.request import EvidenceRequest
from portal.features.screening.decisions import clean_name
from portal.features.screening.stopping import RECALL_TARGETS
from portal.search.collection import Collection
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.workspace.limits import clean_text

MAX_CRITERIA_LENGTH = 10_000
MAX_LINE_COUNT = 50  # of reasons, and of highlighted phrases
DEFAULT_REASONS = (
    "Off topic",
    "Wrong population",
    "Wrong intervention",
    "Wrong comparator",
    "Wrong outcome",
    "Wrong study design",
    "Wrong publication type",
)
RULE_NAMES = ("criteria", "reasons", "highlights", "screeners_per_paper", "recall_target")
_CHOICES = {"screeners_per_paper": (1, 2), "recall_target": RECALL_TARGETS}


class ScreeningProtocol(Struct, frozen=True):
    """The fields that `RULE_NAMES` lists are also the fields of the settings form."""

    search_parameters: Parameters = []  # those of the evidence finder, without marks and paging
    searched: str = ""  # the ISO 8601 time at which the candidates were last identified
    criteria: str = ""
    reasons: str = "\n".join(DEFAULT_REASONS)  # for exclusion, one to a line
    highlights: str = ""  # phrases to highlight besides the statement's terms, one to a line
    screeners_per_paper: int = 1
    recall_target: int = 95  # percent

    @property
    def statement(self) -> str:
        return dict(self.search_parameters).get("statement", "")

    @property
    def rules(self) -> dict[str, str]:
        """The value of each of RULE_NAMES, as text."""
        return {name: str(getattr(self, name)) for name in RULE_NAMES}

    @property
    def rules_digest(self) -> str:
        """A digest of `rules`, with which a form detects that someone else has changed them."""
        return hashlib.sha256(repr(self.rules).encode()).hexdigest()[:16]

    def list_omitted_groups(self) -> list[str]:
        """Return a label for each group of papers that match the search and are still not candidates."""
        request = EvidenceRequest.from_parameters(self.search_parameters)
        is_omitted_by_label = {
            "retracted papers": not request.retracted,
            "undated papers": not request.undated,
            "papers already cited": bool(request.cited),
        }
        return [label for label, is_omitted in is_omitted_by_label.items() if is_omitted]

    def has_statement(self, statement: str) -> bool:
        """Return True if `statement` is this project's, apart from whitespace."""
        return statement.split() == self.statement.split()

    def with_rules(self, rules: Mapping[str, str]) -> ScreeningProtocol:
        """Return a copy with those of RULE_NAMES that `rules` has. Raise InputError for an invalid one."""
        changes: dict[str, Any] = {}
        if "criteria" in rules:
            changes["criteria"] = clean_text("criteria", rules["criteria"], MAX_CRITERIA_LENGTH)
        for name in rules.keys() & {"reasons", "highlights"}:
            changes[name] = _clean_lines(name, rules[name])
        for name in rules.keys() & _CHOICES.keys():
            changes[name] = getattr(decode_parameters(ScreeningProtocol, [(name, rules[name])]), name)
            if changes[name] not in _CHOICES[name]:
                raise InputError(f"`{name}` must be one of {_CHOICES[name]}, not {changes[name]}.")
        return structs.replace(self, **changes)

    def create_finder(self, collection: Collection, model_directory: Path) -> EvidenceFinder:
        """Return a finder for the search in `collection`, without marks."""
        plan = SearchPlan(collection, Search.from_parameters(self.search_parameters))
        return EvidenceFinder(plan, EvidenceRequest.from_parameters(self.search_parameters), model_directory)


def list_search_parameters(request: EvidenceRequest, search: Search) -> Parameters:
    """Return the parameters of `request` and `search` that identify and rank candidates, without marks."""
    filter_parameters = [(name, value) for name, value in search.to_parameters() if name in FILTER_PARAMETERS]
    return [*request.replace(relevant=(), irrelevant=()).to_parameters(), *filter_parameters]


def _clean_lines(parameter_name: str, text: str) -> str:
    """Return the distinct, non-empty lines of `text`. Raise InputError if there are too many."""
    lines = dict.fromkeys(filter(None, (clean_name(parameter_name, line) for line in text.splitlines())))
    if len(lines) > MAX_LINE_COUNT:
        raise InputError(f"`{parameter_name}` has {len(lines):,} lines, and the limit is {MAX_LINE_COUNT}.")
    return "\n".join(lines)
