"""Answering a question in the search box with the entities that the result's statements name."""

import re
from collections.abc import Sequence

from msgspec import Struct, structs

from facetry.models.annotation import ASSERTIONS
from facetry.models.families import get_family
from facetry.models.semantic_types import FACET_NAMES_BY_TYPE
from portal.search.facets.base import AssertionCount
from portal.search.facets.counts import NO_LIMIT, FieldFacetRequest, count_rows_by_value, count_subqueries
from portal.search.facets.statement_filters import StatementFilter
from portal.search.facets.statement_quotes import select_quotes
from portal.search.facets.statement_table import StatementTable, StatementTally
from portal.search.facets.statements import fetch_anchor_table, list_assertion_counts
from portal.search.hits import SearchHit
from portal.search.plan import SearchPlan
from portal.search.questions import ADVERSE_EFFECT_FAMILIES, NegatedQuestion, Question, parse_question
from portal.text.aspect_labels import Aspects, format_aspects
from portal.text.subterms import are_terms_disjoint
from solr_config.field_values import SUBJECT_MARKER

MAX_ANSWERS = 8
MAX_RANKED = 60  # statements with each assertion, from which the candidates are drawn
MAX_CANDIDATES = 12  # whose papers are counted exactly, since one paper can have several families

_COORDINATION_PATTERN = re.compile(r",? (?:and/or|and|or|versus|vs\.?) |, ", re.IGNORECASE)


class Answer(Struct, frozen=True):
    """An entity that answers a question, with the papers that say so and one of their sentences."""

    key: str
    label: str
    verb: str  # what the papers say: "treats", "produces or emits"
    assertions: tuple[AssertionCount, ...]  # the first is one of the question's `answer_assertions`
    hit: SearchHit

    @property
    def needs_title(self) -> bool:
        """True if the sentence leaves one of the two things to its paper's title."""
        return bool(self.hit.sentence_index) and len(self.hit.highlights) < 2


class AnsweredQuestion(Struct, frozen=True):
    """A question about the object `topic_label`, with its answers. Those that papers assert come first."""

    question: Question
    topic_label: str
    answers: list[Answer]
    unanswered_topics: tuple[str, ...] = ()  # "Y" in "what treats X OR Y"

    @property
    def title(self) -> str:
        """The question as it was understood: "What causes fast radio burst"."""
        family = get_family(self.question.families[0])
        template = family.object_question if self.question.is_topic_subject else family.subject_question
        if self.question.families == ADVERSE_EFFECT_FAMILIES:
            template = "What it causes or is linked to"
        if isinstance(self.question, NegatedQuestion):
            verb = family.negated_label
            template = f"What it {verb}" if self.question.is_topic_subject else f"What {verb} it"
        words = {"it": self.topic_label, "its": f"{self.topic_label}’s"}
        return " ".join(words.get(word, word) for word in template.split())

    @property
    def notices(self) -> list[str]:
        """How the question's topics, negation and category were applied."""
        question, notices = self.question, []
        if self.unanswered_topics:
            topics = " or ".join(f"“{topic}”" for topic in self.unanswered_topics)
            notices.append(f"The answers are about “{self.topic_label}” only, and not about {topics}.")
        if isinstance(question, NegatedQuestion):
            notices.append("The question is negated, so only statements that papers deny are answers.")
        if types := question.answer_types:
            notices.append(
                f"The answers are limited to the type {' or '.join(f'“{name}”' for name in types)}."
            )
        elif question.category and self.answers:
            notices.append(f"The answers are not limited to “{question.category}”.")
        return notices


def answer_question(plan: SearchPlan) -> AnsweredQuestion | None:
    """Return the answers among the papers of `plan`, or None unless its query is a question on an object."""
    question = parse_question(plan.search.q)
    if not question or not (anchor := plan.analyzed_query.anchor):
        return None
    table = fetch_anchor_table(plan.collection, plan.paper_query, anchor)
    tallies_by_key = _list_candidates(table, question, _fetch_typed_keys(plan, question))
    statements = {key: _build_filter(tallies, question) for key, tallies in tallies_by_key.items()}
    assertions_by_key = _count_assertions(plan, statements, tallies_by_key, question)
    keys = sorted(assertions_by_key, key=lambda key: _rank_assertions(assertions_by_key[key], question))
    keys = keys[:MAX_ANSWERS]
    labels = plan.collection.catalog.get_labels([anchor, *keys])
    aspects = {key: _collect_aspects(tallies_by_key[key], question) for key in keys}
    text_by_aspects = format_aspects(aspects.values(), plan.collection.catalog)
    hits = select_quotes(
        plan,
        [structs.replace(statements[key], assertion=assertions_by_key[key][0].assertion) for key in keys],
    )
    answers = [
        Answer(
            key,
            labels[key] + text_by_aspects[aspects[key]],
            statements[key].verb,
            assertions_by_key[key],
            hit,
        )
        for key, hit in zip(keys, hits, strict=True)
        if hit
    ]
    return AnsweredQuestion(question, labels[anchor], answers, _list_unanswered_topics(plan, question))


def _list_unanswered_topics(plan: SearchPlan, question: Question) -> tuple[str, ...]:
    """Return the coordinated parts of the topic of `question` that do not name the anchor of `plan`."""
    query = plan.analyzed_query
    anchor_text = next(term.text for term in query.terms if term.sense.key == query.anchor).strip(",")
    topic = re.split(r"\bNOT\b", question.topic)[0]
    parts = [part.strip('()" ') for part in _COORDINATION_PATTERN.split(topic)]
    # The anchor's own name can have a conjunction: "head and neck cancer".
    anchor_parts = _COORDINATION_PATTERN.split(anchor_text)
    other_parts = [part for part in parts if part and not any(name in part for name in anchor_parts)]
    return tuple(other_parts) if len(parts) > 1 else ()


def _fetch_typed_keys(plan: SearchPlan, question: Question) -> set[str]:
    """Return the keys that have one of the answer types of `question` in a paper of `plan`."""
    requests = [
        FieldFacetRequest(FACET_NAMES_BY_TYPE[name].field, NO_LIMIT) for name in question.answer_types
    ]
    return {
        key
        for request in requests
        for key, _ in count_rows_by_value(plan.collection.generation, "document", plan.paper_query, request)
    }


def _has_type(key: str, typed_keys: set[str]) -> bool:
    """Return True if `key`, with or without its leading modifiers, is among `typed_keys`."""
    words = key.split()
    return any(" ".join(words[start:]) in typed_keys for start in range(len(words)))


def _list_candidates(
    table: StatementTable, question: Question, typed_keys: set[str]
) -> dict[str, list[StatementTally]]:
    """Return the statements of each of the likeliest answers, by its key. No two of the keys overlap.

    If `question` has answer types, only answers among `typed_keys` are returned.
    """
    assertions = question.answer_assertions
    tallies_by_key: dict[str, list[StatementTally]] = {}
    for assertion in assertions:
        tallies = [tally for tally in table.list_statements(assertion) if _is_answer(tally, question)]
        if question.answer_types:
            tallies = [tally for tally in tallies if _has_type(tally.answer, typed_keys)]
        tallies_by_key |= {
            tally.answer: [] for tally in table.rank_statements(tallies, assertion, MAX_RANKED)
        }
    # A term that is listed in one family also has its papers in the others.
    all_tallies = {tally.key: tally for name in assertions for tally in table.list_all_statements(name)}
    for _, tally in sorted(item for item in all_tallies.items() if item[1].answer in tallies_by_key):
        if _is_answer(tally, question):
            tallies_by_key[tally.answer].append(tally)

    def get_sort_key(key: str) -> list[int]:
        return [-sum(tally.paper_counts[name] for tally in tallies_by_key[key]) for name in assertions]

    candidates: dict[str, list[StatementTally]] = {}
    for key in sorted(tallies_by_key, key=get_sort_key):
        if len(candidates) < MAX_CANDIDATES and all(are_terms_disjoint(key, other) for other in candidates):
            candidates[key] = tallies_by_key[key]
    return candidates


def _build_filter(tallies: Sequence[StatementTally], question: Question) -> StatementFilter:
    """Return the filter for any of `tallies`, which have the same anchor and answer."""
    anchor, _, _, answer = tallies[0].key
    families = tuple(name for name in question.families if any(tally.family == name for tally in tallies))
    subject, object = (anchor, answer) if question.is_topic_subject else (answer, anchor)
    return StatementFilter(subject, families, object, question.answer_assertions[0])


def _collect_aspects(tallies: Sequence[StatementTally], question: Question) -> Aspects:
    """Return the aspects of the answer in the one of `tallies` that has most papers."""
    assertions = question.answer_assertions
    tally = max(tallies, key=lambda tally: [tally.paper_counts[name] for name in assertions])
    assertion = next(name for name in assertions if tally.paper_counts[name])
    return tally.collect_aspects(assertion)[tally.is_anchor_subject]


def _is_answer(tally: StatementTally, question: Question) -> bool:
    """Return True if `tally` has a family of `question`, with the anchor in the topic's role."""
    _, marker, family, _ = tally.key
    has_role = (marker == SUBJECT_MARKER) == question.is_topic_subject or get_family(family).is_symmetric
    return family in question.families and has_role


def _count_assertions(
    plan: SearchPlan,
    statements: dict[str, StatementFilter],
    tallies_by_key: dict[str, list[StatementTally]],
    question: Question,
) -> dict[str, tuple[AssertionCount, ...]]:
    """Return the papers of `plan` under each assertion of each of `statements`, by the same key.

    The assertions that answer `question` come first.
    """
    counts, subqueries = {}, {}
    for key, statement in statements.items():
        for assertion in ASSERTIONS:
            family_counts = [
                count for tally in tallies_by_key[key] if (count := tally.paper_counts[assertion])
            ]
            counts[f"{assertion} {key}"] = sum(family_counts), 0
            if len(family_counts) > 1:  # one paper can have several of the families
                variant = structs.replace(statement, assertion=assertion)
                subqueries[f"{assertion} {key}"] = variant.build_document_query()
    counts |= count_subqueries(plan.collection.generation, "document", plan.paper_query, subqueries)
    assertions_by_key = {
        key: list_assertion_counts(statement, {name: counts[f"{name} {key}"][0] for name in ASSERTIONS})
        for key, statement in statements.items()
    }
    return {
        key: tuple(sorted(entries, key=lambda entry: entry.assertion not in question.answer_assertions))
        for key, entries in assertions_by_key.items()
        if entries
    }


def _rank_assertions(assertions: Sequence[AssertionCount], question: Question) -> list[int]:
    """Return the sort key of an answer: by its papers under each of the answer assertions of `question`."""
    paper_counts = {entry.assertion: entry.paper_count for entry in assertions}
    return [-paper_counts.get(assertion, 0) for assertion in question.answer_assertions]
