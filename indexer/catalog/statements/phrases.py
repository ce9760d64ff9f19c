"""The facets of the relations that are counted as worded: the authors' actions, connections and noun phrases.

The parser tells a modifier from a compound unreliably ("high-temperature superconductor"), so the two are
one noun phrase here: a kind of its head, and an aspect of its first part.
"""

from collections.abc import Iterable

from facetry.models.annotation import AUTHORS_KEY, UNLINKED_SUFFIX, Relation
from indexer.catalog.reader import Catalog
from indexer.catalog.statements.general_terms import is_general_term, is_study_term
from indexer.catalog.statements.word_lists import GENERIC_ACTIONS, PROPERTY_HEADS, PROXY_HEADS, VAGUE_ASPECTS
from indexer.store.database import encode_json_array
from solr_config.field_values import Triple

PHRASE_PREDICATE_BY_FACET = {"modifier": "modifies", "compound": "combines with"}
# The predicates of inferred relations, which no sentence has as words. They are listed as statements.
INFERRED_PREDICATES = ("used to study", "effective for", "reported with", "followed by less")


def get_relation_facet(relation: Relation) -> str:
    """Return the facet whose filter selects `relation` as worded: its type, "denied" or "action"."""
    if relation.is_negated:
        return "denied"
    return "action" if relation.subject == AUTHORS_KEY else relation.type


def is_listed_triple(facet_name: str, triple: Triple) -> bool:
    """Return True if the facet `facet_name` lists the worded `triple`. A filter accepts the others too."""
    match facet_name:
        case "action":
            return triple.predicate not in GENERIC_ACTIONS and not is_general_term(triple.object)
        case "modifier" | "compound":
            is_vague = triple.object.removesuffix(UNLINKED_SUFFIX) in VAGUE_ASPECTS
            has_study_term = is_study_term(triple.subject) or is_study_term(triple.object)
            return triple.predicate in PHRASE_PREDICATE_BY_FACET.values() and not (is_vague or has_study_term)
        case "connection":
            is_general = is_general_term(triple.subject) or is_general_term(triple.object)
            return not is_general and triple.predicate not in INFERRED_PREDICATES
    return False  # statements and denials are listed by family


def get_unanchored_facet(head_key: str) -> str:
    """Return the one facet that lists a noun phrase with `head_key` when a search has no anchor."""
    head = head_key.removesuffix(UNLINKED_SUFFIX).rpartition(" ")[2]
    return "compound" if head in PROPERTY_HEADS or head in PROXY_HEADS else "modifier"


def find_known_names(catalog: Catalog, names: Iterable[str]) -> set[str]:
    """Return those of the normalized `names` that a paper mentions, or that are a form of an object."""
    query = """SELECT value FROM json_each(?)
        WHERE EXISTS (SELECT 1 FROM object WHERE object.key = value AND papers)
        OR EXISTS (SELECT 1 FROM form WHERE form = value)"""
    return set(catalog.fetch_column(query, encode_json_array(names)))
