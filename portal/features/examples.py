"""Example requests for a collection's home page and empty forms. Each is returned only if it has results."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import median_low

from msgspec import Struct

from facetry.models.families import get_family
from facetry.quantities.formatting import format_with_unit
from indexer.catalog.queries import ObjectEntry
from indexer.catalog.statements.general_terms import is_trivial_statement
from portal.features.answers import answer_question
from portal.features.object_counts import count_query_papers
from portal.features.quantities.service import QuantityRequest, select_values
from portal.features.summary.disagreements import list_conflicting_pairs
from portal.search.collection import Collection
from portal.search.executor import SearchResults, count_matching_papers, list_facet_values
from portal.search.facets.statement_table import StatementTable, StatementTally
from portal.search.facets.statements import fetch_anchor_table
from portal.search.plan import SearchPlan
from portal.search.query.analyzer import format_object_queries
from portal.search.state import Search
from solr_config.field_values import SUBJECT_MARKER
from solr_config.query import TermQuery

MAX_TOPIC_COUNT = 8  # whose statements are fetched, with one Solr request for each
MAX_PROPERTY_COUNT = 10
MIN_PROPERTY_PAPER_COUNT = 3  # for a plot that is worth opening
MIN_EFFECT_PAPER_COUNT = 2  # an effect of a single paper is often misparsed
MIN_DISPUTED_PAPER_COUNT = 3  # that assert an effect, for its conflict to be preferred
MAX_ATTEMPT_COUNT = 3  # candidates that are run, for each kind of example
VALUE_SAMPLE_SIZE = 200
MIN_PLURAL_RATIO = 0.3  # of the titles with the singular, which is also a modifier
QUESTION_FAMILIES = ("TREATS", "CAUSES", "PRODUCES", "CONSTRAINS", "DECREASES", "EXPLAINS", "DETECTS")
EFFECT_FAMILIES = ("CAUSES", "PREDISPOSES", "INCREASES", "TREATS", "PREVENTS", "DECREASES")


class ExampleQuery(Struct, frozen=True):
    """A query, and the feature that it demonstrates."""

    query: str
    description: str


class ExampleEffect(Struct, frozen=True):
    """An effect that papers assert, as the labels of its subject and object and the name of its family."""

    subject: str
    family: str  # one of EFFECT_FAMILIES
    object: str

    @property
    def statement(self) -> str:
        """The effect as a sentence, without an initial capital: "aspirin treats migraine."."""
        return f"{self.subject} {get_family(self.family).label} {self.object}."

    @property
    def question(self) -> str:
        """The effect as a question: "Does aspirin treat migraine?"."""
        verb = get_family(self.family).negated_label.removeprefix("does not ")
        return f"Does {self.subject} {verb} {self.object}?"


def build_example_queries(entries: Sequence[ObjectEntry], results: SearchResults) -> list[ExampleQuery]:
    """Return, for each feature, the first query about `entries` that has results.

    `results` are those of the empty query, and supply the years.
    """
    collection = results.plan.collection
    catalog, years = collection.catalog, results.facets["year"]
    entries = sorted(entries, key=lambda entry: " " not in entry.key)  # one word is rarely a topic
    topics = format_object_queries([entry.key for entry in entries], catalog)
    topic_plan = SearchPlan(collection, Search(topics[0], order="distinctive"))
    related_keys = [value.object_keys[-1] for value in list_facet_values(topic_plan, "sentenceTerm", limit=5)]
    related_topics = format_object_queries([key for key in related_keys if " " in key], catalog)
    latest_year = years[0].value if years else ""
    candidates_by_description: dict[str, Iterable[str]] = {
        "a topic": topics[:1],
        "a question, answered from the papers": _iter_answered_questions(entries, results.plan),
        "two topics, and how they relate": [f"{topics[0]} AND {topic}" for topic in related_topics],
        "papers that report such a value": _iter_comparisons(results.plan),
        "only where a paper concludes": [f'conclusion:"{entry.label}"' for entry in entries[1:4]],
        "recent work": [
            f"{topic} year:{int(latest_year) - 2}-{latest_year}" for topic in topics[2:5] if latest_year
        ],
    }
    return [
        ExampleQuery(query, description)
        for description, queries in candidates_by_description.items()
        if (query := _find_query_with_results(queries, collection))
    ]


def find_asserted_effect(entries: Sequence[ObjectEntry], collection: Collection) -> ExampleEffect | None:
    """Return the effect of or on one of `entries` that most unretracted papers report, or None.

    One with conflicting statements is preferred. Only statement counts are fetched, and no paper is read.
    Entries after the first MAX_TOPIC_COUNT are used only until an effect is found.
    """
    ranks: dict[tuple[str, str, str], tuple[bool, int]] = {}
    for index, entry in enumerate(entries):
        if ranks and index >= MAX_TOPIC_COUNT:
            break
        table = fetch_anchor_table(collection, TermQuery("retracted", "false"), entry.key)
        conflicting_pairs = set(list_conflicting_pairs(table))
        for tally in _iter_effect_tallies(table):
            statement = tally.build_filter("asserted")
            finding_count = tally.count_findings("asserted")
            is_disputed = (statement.subject, statement.object) in conflicting_pairs
            rank = is_disputed and finding_count >= MIN_DISPUTED_PAPER_COUNT, finding_count
            ranks[statement.subject, tally.family, statement.object] = rank
    if not ranks:
        return None
    subject_key, family, object_key = max(sorted(ranks), key=ranks.__getitem__)
    labels = collection.catalog.get_labels([subject_key, object_key])
    return ExampleEffect(labels[subject_key], family, labels[object_key])


def _iter_effect_tallies(table: StatementTable) -> Iterator[StatementTally]:
    """Yield the effects in `table` that several papers assert in a title, a result or a conclusion.

    An effect on only an aspect, such as the mass of a black hole, is skipped: its labels would misstate it.
    """
    for tally in table.list_statements("asserted"):
        if (
            tally.family in EFFECT_FAMILIES
            and tally.count_findings("asserted") >= MIN_EFFECT_PAPER_COUNT
            and not is_trivial_statement(tally.family, tally.answer)
            and all(aspects.includes_argument for aspects in tally.collect_aspects("asserted"))
        ):
            yield tally


def _find_query_with_results(queries: Iterable[str], collection: Collection) -> str | None:
    """Return the first of `queries` that matches a paper of `collection`, or None."""
    return next(
        (query for query in queries if count_matching_papers(SearchPlan(collection, Search(query)))), None
    )


def _iter_answered_questions(entries: Sequence[ObjectEntry], plan: SearchPlan) -> Iterator[str]:
    """Yield questions about `entries` that have answers, by the paper count of their statements."""
    paper_counts = Counter[tuple[str, str]]()
    for entry in entries[:MAX_TOPIC_COUNT]:
        table = fetch_anchor_table(plan.collection, plan.paper_query, entry.key)
        for group, statements in table.list_groups():
            _, marker, family, _ = group.key
            if marker != SUBJECT_MARKER and family in QUESTION_FAMILIES:
                paper_counts[family, entry.label] = sum(
                    tally.paper_counts["asserted"]
                    for tally in statements
                    if not is_trivial_statement(family, tally.answer)
                )
    for (family, label), _ in paper_counts.most_common(MAX_ATTEMPT_COUNT):
        question = f"What {get_family(family).label} {_format_topic_label(label, plan.collection)}?"
        answered_question = answer_question(SearchPlan(plan.collection, Search(question)))
        if answered_question and answered_question.answers:
            yield question


def _format_topic_label(label: str, collection: Collection) -> str:
    """Return `label` in the plural if titles often have that form: "gravitational waves", "dark matter"."""
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", label) + "s"
    singular_count, plural_count = count_query_papers([f'"{label}"[ti]', f'"{plural}"[ti]'], collection)
    return plural if plural_count > MIN_PLURAL_RATIO * singular_count else label


def _iter_comparisons(plan: SearchPlan) -> Iterator[str]:
    """Yield a comparison with the median value of each of the properties that `plan` reports most often."""
    properties = list_facet_values(plan, "quantity", limit=MAX_PROPERTY_COUNT)
    # A longer name is preferred, as "mass" has values of particles and of galaxies.
    properties.sort(key=lambda entry: entry.count < MIN_PROPERTY_PAPER_COUNT or " " not in entry.value)
    for name in [entry.value for entry in properties[:MAX_ATTEMPT_COUNT]]:
        selection = select_values(plan, QuantityRequest(name))
        values = [row.value for row in selection.fetch_values(VALUE_SAMPLE_SIZE) if row.value is not None]
        if values:
            query = f"{name} >= {format_with_unit(median_low(values), selection.interval.unit, 2)}".strip()
            if SearchPlan(plan.collection, Search(query)).analyzed_query.comparisons:
                yield query
