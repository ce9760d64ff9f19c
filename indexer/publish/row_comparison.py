"""Compares the rows in Solr with those that are built from the catalog's papers, field by field."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from indexer.catalog.passages import SolrRow
from solr_config.generation import Generation
from solr_config.query import TermsQuery
from solr_config.schema_fields import is_field_retrievable

# By core, the fields that depend on the whole collection's counts at the time when a paper was published.
STATISTICAL_FIELDS = {
    "document": {"grammaticalTriples", "deniedTriples", "quantity", "quantityBins"},
    "object": {"weight", "leading", "topCategory", "secondCategory"},
    "relation": {"statement", "subjects", "objects", "subjectAspects", "objectAspects"},
    "quantity": {"property", "names"},
}
UNCOMPARED_FIELDS = frozenset(["embedding"])  # computing it needs the model
FLOAT_TOLERANCE = 1e-6  # relative; some fields have single precision


def find_differing_fields(
    generation: Generation, core: str, expected_rows: Sequence[SolrRow], has_current_statistics: bool
) -> dict[str, set[str]]:
    """Return by paper id the fields in which the rows of `core` differ from `expected_rows`.

    Only fields that Solr can return are compared, and STATISTICAL_FIELDS only if `has_current_statistics`.
    A missing row differs in its `id`.
    """
    if not expected_rows:
        return {}
    ignored_fields = UNCOMPARED_FIELDS.union(
        () if has_current_statistics else STATISTICAL_FIELDS.get(core, ())
    )
    fields = [field for field in set().union(*expected_rows) if is_field_retrievable(core, field)]
    query = TermsQuery("paperId", tuple({row["paperId"] for row in expected_rows}))
    actual_rows = generation.search_rows(
        core, query, fields=["*", *fields], limit=generation.count_rows(core, query), sort="_docid_ asc"
    )
    actual_by_id = {row["id"]: row for row in actual_rows}
    fields_by_paper: dict[str, set[str]] = defaultdict(set)
    for expected_row in expected_rows:
        if actual_row := actual_by_id.get(expected_row["id"]):
            differences = _compare_rows(expected_row, actual_row, fields) - ignored_fields
        else:
            differences = {"id"}
        if differences:
            fields_by_paper[expected_row["paperId"]] |= differences
    return fields_by_paper


def _compare_rows(expected_row: SolrRow, actual_row: SolrRow, fields: Collection[str]) -> set[str]:
    """Return those of `fields`, and of the fields of `actual_row`, whose values differ between the rows."""
    return {
        field
        for field in actual_row.keys() | fields
        if (expected := expected_row.get(field)) != (actual := actual_row.get(field))
        and not _is_equivalent(expected, actual)
    }


def _is_equivalent(expected: Any, actual: Any) -> bool:
    """Return True if Solr may return the value `expected` as `actual`: docValues are sorted and distinct."""
    if isinstance(expected, float) and isinstance(actual, float):
        return abs(expected - actual) <= FLOAT_TOLERANCE * abs(expected)
    return _collect_values(expected) == _collect_values(actual)


def _collect_values(value: Any) -> set[object]:
    """Return the set of the non-empty values of a field."""
    return set(value if isinstance(value, list | tuple) else [value]) - {None, ""}
