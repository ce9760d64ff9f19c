"""The terms suggested to a librarian, and the librarian's decisions on them."""

from typing import NamedTuple

from msgspec import Struct, field

MAX_USAGE_EXAMPLES = 2  # for each suggestion


class DecisionInput(NamedTuple):
    """A decision as entered, not yet validated. The field names are the spreadsheet's columns."""

    term: str
    decision: str
    concept: str = ""


class UsageExample(Struct, frozen=True, rename="camel"):
    """A sentence that uses a suggested term at characters `start` to `end`."""

    paper_id: str
    text: str
    start: int
    end: int
    is_retracted: bool = field(name="retracted")


class DecisionProposal(Struct, frozen=True):
    """The decision that the papers support for a suggested term."""

    decision: str = "accept"  # or "synonym"
    concept: str = ""  # the parent, or what the term is a synonym of; empty if there is no proposal
    reason: str = ""

    def __str__(self) -> str:
        return f"{'a synonym of' if self.decision == 'synonym' else 'under'} {self.concept}. {self.reason}"


class TermSuggestion(Struct, frozen=True):
    """A frequent term that the collection's ontologies lack."""

    key: str
    term: str
    paper_count: int = field(name="papers")
    proposal: DecisionProposal
    examples: list[UsageExample]
