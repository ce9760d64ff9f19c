"""Converting the syntax tree of a query to conditions."""

from collections.abc import Sequence
from itertools import groupby

from indexer.store.papers import is_standard_identifier, resolve_identifier
from ontology import normalize_term
from portal.search.collection import Collection
from portal.search.conditions import NEVER, Condition, ConditionTree
from portal.search.query.builders import build_paper_ids_condition, clean_query_words, combine_conditions
from portal.search.query.free_text import FreeTextAnalyzer, find_senses
from portal.search.query.headings import match_heading
from portal.search.query.phrases import PhraseBuilder
from portal.search.query.record_fields import RecordFieldAnalyzer
from portal.search.query.syntax.nodes import (
    MaskedNode,
    OperatorNode,
    ProximityNode,
    QueryNode,
    ReferenceNode,
    WordsNode,
    iter_leaves,
)
from portal.search.query.syntax.tags import EXPLODED_FIELDS, NO_EXPLOSION_SUFFIX, TEXT_FIELD_NAMES
from portal.search.query.wildcards import has_wildcard
from portal.search.state import Search
from solr_config.query import RangeQuery

_LABEL_BY_HEADING_FIELD = {"type": "publication type", "majorHeading": "major topic"}  # for notices


class TreeAnalyzer:
    """Builds the conditions for the nodes of one query, and collects its notices and its text.

    `is_positive` is False under an odd number of NOT operators, where only notices are collected.
    """

    def __init__(
        self, search: Search, collection: Collection, masked_conditions: Sequence[ConditionTree]
    ) -> None:
        """`masked_conditions` holds the condition of each `MaskedNode`, by its index."""
        self.collection = collection
        self.masked_conditions = masked_conditions
        self.notices: list[str] = []
        self.texts: list[str] = []  # the positive words, for passage search
        self.free_text = FreeTextAnalyzer(search, collection)
        self._record_fields = RecordFieldAnalyzer(collection, self.notices)
        self._leaf_conditions: dict[tuple[QueryNode, bool], ConditionTree | None] = {}

    def analyze_node(self, node: QueryNode, is_positive: bool = True) -> ConditionTree | None:
        """Return the condition for `node`, or None if it contains nothing to search for."""
        match node:
            case OperatorNode(operator, operands):
                is_positive = is_positive != (operator == "NOT")
                return combine_conditions(
                    operator, [self.analyze_node(operand, is_positive) for operand in operands]
                )
            case ReferenceNode():  # to a line that does not exist
                return NEVER
            case MaskedNode(index):
                return self.masked_conditions[index]
        if (node, is_positive) not in self._leaf_conditions:  # a strategy repeats its lines
            self._leaf_conditions[node, is_positive] = self._analyze_leaf(node, is_positive)
        return self._leaf_conditions[node, is_positive]

    def _analyze_leaf(self, node: WordsNode | ProximityNode, is_positive: bool) -> ConditionTree | None:
        """Return the condition that `node` holds in one of its fields."""
        fields = next((leaf.fields for leaf in iter_leaves(node) if isinstance(leaf, WordsNode)), ())
        text_fields = tuple(field for field in fields if field in TEXT_FIELD_NAMES)
        other_fields = [field for field in fields if field not in TEXT_FIELD_NAMES]
        if isinstance(node, ProximityNode):
            if other_fields:
                self.notices.append(f"A proximity is searched in text, and not in {', '.join(other_fields)}.")
            return self._analyze_phrase(node, text_fields, is_positive)
        conditions = [self._analyze_field(field, node, is_positive) for field in other_fields]
        if text_fields or not fields:
            conditions.append(self._analyze_text(node, text_fields, is_positive))
        return combine_conditions("OR", conditions)

    def _analyze_field(self, field: str, node: WordsNode, is_positive: bool) -> ConditionTree | None:
        """Return the condition that `field`, which is not text, has the value `node`."""
        if not node.words:  # as in a filter, "" is the value of the papers that have none
            return self._record_fields.build_missing_value_condition(field)
        if field == "concept":
            return self._analyze_concept(node.text, is_positive)
        if field.removesuffix(NO_EXPLOSION_SUFFIX) in (*EXPLODED_FIELDS, "subheading"):
            return self._analyze_heading(field, node, is_positive)
        return self._record_fields.build_condition(field, node.text)

    def _analyze_concept(self, name: str, is_positive: bool, with_narrower: bool = True) -> ConditionTree:
        """Return the condition for `concept:name`, where `name` is an IRI, a key or a name."""
        catalog = self.collection.catalog
        key = catalog.get_key_by_iri(name) or name
        senses_by_form = catalog.find_senses([key, normalize_term(key)])
        exact_senses = [sense for sense in senses_by_form.get(key, []) if sense.key == key]
        if not (senses := exact_senses or senses_by_form.get(normalize_term(key))):
            self.notices.append(f"No concept or term is named “{name}”.")
            return NEVER
        self.texts += [senses[0].label] * is_positive
        return self.free_text.add_term(name, senses[:1], is_positive, with_narrower)

    def _analyze_heading(self, field: str, node: WordsNode, is_positive: bool) -> ConditionTree:
        """Return the condition for a heading or a publication type of the records, as `field` says."""
        condition, name, concept_key = match_heading(node.text, field, self.collection)
        base_field = field.removesuffix(NO_EXPLOSION_SUFFIX)
        is_subject = base_field in ("heading", "majorHeading")
        is_exploded = not field.endswith(NO_EXPLOSION_SUFFIX)
        has_papers = self._record_fields.has_papers
        if has_papers(condition):
            if is_subject and concept_key:  # for the facets, the ranking and the highlights
                self._analyze_concept(concept_key, is_positive, is_exploded)
        elif is_subject and concept_key and not has_papers(Condition("document", RangeQuery("headingKeys"))):
            self.notices.append(f"No paper has subject headings, so “{name}” was searched as a concept.")
            return self._analyze_concept(concept_key, is_positive, is_exploded)
        elif len(node.fields) == 1:
            kind = _LABEL_BY_HEADING_FIELD.get(base_field, "heading")
            self.notices.append(f"No paper's record has the {kind} “{node.text}”.")
        return condition

    def _analyze_text(
        self, node: WordsNode, fields: tuple[str, ...], is_positive: bool
    ) -> ConditionTree | None:
        """Return the condition that `fields` contain the words of `node`."""
        if node.is_quoted or node.is_literal:
            return self._analyze_phrase(node, fields, is_positive)
        if paper_ids := self._find_identified_papers(node):
            return build_paper_ids_condition(paper_ids)
        conditions = []
        for is_pattern, group in groupby(node.words, has_wildcard):
            if is_pattern:
                conditions += [
                    self._analyze_phrase(WordsNode((word,)), fields, is_positive) for word in group
                ]
            elif words := clean_query_words(list(group)):
                self.texts += words * is_positive
                conditions.append(self.free_text.analyze_words(words, fields, is_positive))
        return combine_conditions("AND", conditions)

    def _analyze_phrase(
        self, node: WordsNode | ProximityNode, fields: tuple[str, ...], is_positive: bool
    ) -> ConditionTree | None:
        """Return the condition on the exact words of `node`. An object that it names is only a term."""
        builder = PhraseBuilder(self.collection, self.notices)
        if isinstance(node, ProximityNode):
            condition = builder.build_proximity_condition(node, fields)
        else:
            condition = builder.build_words_condition(node, fields)
        if is_positive:
            self.free_text.phrases += builder.phrases
            self.texts += builder.phrases
            is_name = isinstance(node, WordsNode) and not any(
                has_wildcard(word, node.is_literal) for word in node.words
            )
            for phrase in builder.phrases * is_name:
                if senses := find_senses(phrase, self.collection.catalog):
                    self.free_text.add_term(phrase, senses, is_positive, with_narrower=False)
        return condition

    def _find_identified_papers(self, node: WordsNode) -> list[str]:
        """Return the papers of `node` if it is a list of identifiers, as in "2401.00001 OR dark matter"."""
        identifiers = [word.rstrip(",;") for word in node.words]
        if node.fields or not all(map(is_standard_identifier, identifiers)):
            return []
        store = self.collection.store
        return [paper_id for identifier in identifiers for paper_id in resolve_identifier(store, identifier)]
