"""The result of analyzing a query against one collection."""

from msgspec import Struct

from indexer.catalog.reader import Sense
from portal.search.conditions import ALWAYS, ConditionTree
from portal.search.quantities.comparisons import Comparison


class QueryTerm(Struct, frozen=True):
    """Words of the query that name an object."""

    text: str
    sense: Sense
    other_senses: tuple[Sense, ...] = ()
    narrower_count: int = 0  # descendant concepts that some paper mentions
    is_discipline: bool = False  # then the papers of its field take the place of narrower concepts


class AnalyzedLine(Struct, frozen=True):
    """A line of a strategy, with the condition that it sets."""

    number: int
    text: str
    condition: ConditionTree


class AnalyzedQuery(Struct, frozen=True):
    """The interpretation of a query's text. Negated clauses appear only in the conditions."""

    condition: ConditionTree = ALWAYS
    terms: tuple[QueryTerm, ...] = ()
    anchor: str = ""  # the key of the object that the facets describe
    phrases: tuple[str, ...] = ()  # for ranking and highlighting
    object_keys: tuple[str, ...] = ()  # including narrower concepts, unless the search excludes them
    exact_paper_ids: tuple[str, ...] = ()  # papers that the whole query names
    notices: tuple[str, ...] = ()  # one for each part that was not used as written
    readings: tuple[str, ...] = ()  # what else was recognized: "the author J. Doe"
    plain_words: tuple[str, ...] = ()  # the words that are in no term
    quoted_phrases: tuple[str, ...] = ()  # that every paper must have
    comparisons: tuple[Comparison, ...] = ()  # those that are conditions: "Tc > 50 K"
    is_strategy: bool = False  # in the syntax of PubMed or Ovid
    lines: tuple[AnalyzedLine, ...] = ()  # empty unless the query has several
    preferences: tuple[ConditionTree, ...] = ()  # papers that satisfy one rank first, the strongest first
    text: str = ""  # the words by which passages are ranked
    # The part of `condition` that is not free text, and so also binds related papers and passages.
    constraint: ConditionTree = ALWAYS

    @property
    def is_ranked(self) -> bool:
        """True if some papers can match the query better than others."""
        return bool(self.phrases or self.object_keys or self.exact_paper_ids or self.preferences)

    @property
    def has_free_text(self) -> bool:
        """True if a paper can match a part of the query, and so be related to it."""
        return bool(self.text) and self.constraint != self.condition
