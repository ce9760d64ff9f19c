"""Facet values and active filters with their labels, ready for display."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from portal.search.facets.base import Facet, FacetCount, StatementDetails
from portal.search.facets.registry import FACETS, get_facet
from portal.search.plan import SearchPlan
from portal.search.state import FacetFilter, FilterMode
from portal.search.stored_filters import STORED_FILTERS
from portal.text.aspect_labels import format_aspects
from portal.text.relation_labels import join_phrase

EXTRA_VALUE_COUNT = 4  # terms counted in addition, to replace those that the sidebar omits
SUBSUMPTION_RATIO = 0.7  # a longer term with this share of a term's count subsumes it


class FacetValue(Struct, frozen=True):
    """One entry in a facet's list."""

    facet: str
    value: str  # as `Search.with_required` takes it
    label: str
    count: int  # the total after requiring it
    sentence_count: int | None = None  # for a move: its sentences that mention the anchor
    object_keys: tuple[str, ...] = ()
    phrase: tuple[str, str, str] | None = None  # for a relation: subject, verb or preposition, object
    parents: tuple[str, ...] = ()  # values of the facet's `parent_facet`
    filter_mode: FilterMode | None = None  # set if the search already filters on this value
    statement: StatementDetails | None = None
    answers: tuple[FacetValue, ...] = ()  # for a group of statements
    anchor_aspects: str = ""  # those that a statement is about, such as "mass, decay"

    @property
    def answer_label(self) -> str:
        """The label of a statement under its group: the argument that is not the anchor."""
        if not (self.phrase and self.statement):
            return self.label
        return self.phrase[0 if self.statement.is_answer_subject else 2]


class ActiveFilter(Struct, frozen=True):
    """A filter of the current search, with its labels."""

    filter: FacetFilter
    facet_title: str
    label: str


def build_facet_values(
    plan: SearchPlan, counts_by_name: Mapping[str, Sequence[FacetCount]]
) -> dict[str, list[FacetValue]]:
    """Return a labelled value for each count in `counts_by_name`, by facet name."""
    catalog = plan.collection.catalog
    keys_by_value = {
        (facet.name, count.value): facet.get_object_keys(count.value)
        for name, counts in counts_by_name.items()
        for facet, count in _iter_with_answers(FACETS[name], counts)
    }
    labels = catalog.get_labels(key for keys in keys_by_value.values() for key in keys)
    text_by_aspects = format_aspects(
        (
            aspects
            for name, counts in counts_by_name.items()
            for _, count in _iter_with_answers(FACETS[name], counts)
            if count.statement
            for aspects in count.statement.aspects
        ),
        catalog,
    )
    mode_by_value = {(active.facet, active.value): active.mode for active in plan.search.filters}

    def build_values(facet: Facet, counts: Sequence[FacetCount]) -> list[FacetValue]:
        values = [count.value for count in counts]
        parents_by_value = facet.get_parent_values(values, catalog)
        usual_phrases = facet.find_usual_phrases(values, labels, catalog)
        facet_values = []
        for value, paper_count, sentence_count, statement, answers in counts:
            phrase = usual_phrases.get(value) or facet.format_phrase(value, labels)
            anchor_aspects = ""
            if phrase and statement:
                suffixes = [text_by_aspects[aspects] for aspects in statement.aspects]
                phrase = phrase[0] + suffixes[0], phrase[1], phrase[2] + suffixes[1]
                anchor_aspects = suffixes[statement.is_answer_subject].strip(" ()")
            facet_value = FacetValue(
                facet.name,
                value,
                join_phrase(phrase) if phrase else facet.format_label(value, labels),
                paper_count,
                sentence_count,
                tuple(keys_by_value[facet.name, value]),
                phrase,
                tuple(parents_by_value.get(value, ())),
                mode_by_value.get((facet.name, value)),
                statement,
                tuple(build_values(FACETS[facet.answer_facet], answers)) if answers else (),
                anchor_aspects,
            )
            facet_values.append(facet_value)
        return facet_values

    return {name: build_values(FACETS[name], counts) for name, counts in counts_by_name.items()}


def build_sidebar_values(
    plan: SearchPlan, counts_by_name: Mapping[str, Sequence[FacetCount]], limit: int
) -> dict[str, list[FacetValue]]:
    """Return `build_facet_values`, with each term facet reduced to `limit` terms that are not subsumed."""
    return {
        name: _remove_subsumed_terms(values)[:limit] if FACETS[name].has_term_values else values
        for name, values in build_facet_values(plan, counts_by_name).items()
    }


def describe_active_filters(plan: SearchPlan) -> list[ActiveFilter]:
    """Return the filters of `plan` with their labels."""
    filters_and_facets = [
        (active, get_facet(active.facet))
        for active in plan.search.filters
        if active.facet not in STORED_FILTERS
    ]
    labels = plan.collection.catalog.get_labels(
        key for active, facet in filters_and_facets for key in facet.get_object_keys(active.value)
    )
    return [
        ActiveFilter(active, stored.title, stored.format_label(plan.collection, active.value))
        for active in plan.search.filters
        if (stored := STORED_FILTERS.get(active.facet))
    ] + [
        ActiveFilter(active, facet.title, facet.format_filter_label(active.value, labels))
        for active, facet in filters_and_facets
    ]


def _iter_with_answers(facet: Facet, counts: Sequence[FacetCount]) -> Iterator[tuple[Facet, FacetCount]]:
    """Yield each of `counts` of `facet` and each of its answers, with the facet that it belongs to."""
    for count in counts:
        yield facet, count
        for answer in count.answers:
            yield FACETS[facet.answer_facet], answer


def _remove_subsumed_terms(terms: list[FacetValue]) -> list[FacetValue]:
    """Return `terms` without those that occur mostly inside a longer term, unless they are filtered on.

    For example, "proton pump" would only repeat "proton pump inhibitor".
    """
    # With spaces around them, the words of a subterm are a substring.
    padded_labels = [f" {term.label.replace('-', ' ')} " for term in terms]
    all_labels = "".join(padded_labels)

    def is_subsumed(term: FacetValue, label: str) -> bool:
        return all_labels.count(label) > 1 and any(
            label in other_label and label != other_label and other.count >= SUBSUMPTION_RATIO * term.count
            for other, other_label in zip(terms, padded_labels, strict=True)
        )

    return [
        term
        for term, label in zip(terms, padded_labels, strict=True)
        if term.filter_mode or not is_subsumed(term, label)
    ]
