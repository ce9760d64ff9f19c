"""Resolves the wording of a question against a collection, and selects the papers that can answer it."""

import re
from collections.abc import Sequence

from facetry.errors import InputError
from indexer.catalog.reader import Catalog, Sense
from ontology import normalize_term
from portal.features.findings.classifier import FindingQuestion
from portal.features.findings.cues import SYMBOL_BY_WORD
from portal.features.findings.terms import FindingTerm, parse_term
from portal.search.query.concept_matcher import is_concept_or_frequent_term
from solr_config.query import PhraseQuery, Query, TermsQuery, WeightedWordsQuery, match_all_of, match_any_of

MAX_NAME_WORDS = 3  # without a comparator, wording of up to this length must be found whole
TEXT_FIELD_WEIGHTS = (("title", 1.5), ("abstract", 1.0))
# Below these, a narrower concept is a kind. Below "superconductivity" it is a subtopic: "superfluid density".
TAXONOMIC_GROUPS = frozenset(("chemical", "disorder", "procedure", "organism"))
_PARENTHESES_PATTERN = re.compile(r"\([^()]*\)")


def resolve_question(subject: str, object_text: str, comparator: str, catalog: Catalog) -> FindingQuestion:
    """Return the question with each text linked to the object of `catalog` that it names, if any.

    Abstracts shorten the names of a trial's groups, so with a `comparator` a part of a name can stand for it.
    """
    subject_term = _resolve_term("subject", subject, catalog)
    object_term = _resolve_term("object", object_text, catalog)
    if not comparator:
        return FindingQuestion(
            *(
                term.require_words(term.words) if term.keys or len(term.words) <= MAX_NAME_WORDS else term
                for term in (subject_term, object_term)
            )
        )
    if object_term.keys:
        object_term = object_term.require_words(object_term.specific_words)
    return FindingQuestion(subject_term, object_term, _resolve_term("comparator", comparator, catalog))


def build_term_query(term: FindingTerm, is_complete: bool) -> Query:
    """Return the query for the papers that name `term`: by concept, or with all its words or any."""
    words = term.words if len(term.required_stems) == len(term.weights) else term.specific_words
    word_queries = [*map(_build_word_query, words)]
    return match_any_of(
        [
            (match_all_of if is_complete or term.is_name else match_any_of)(word_queries),
            *map(_build_word_query, term.abbreviations),
            *([TermsQuery("objects", tuple(sorted(term.keys)))] if term.keys else []),
        ]
    )


def build_ranking_query(terms: Sequence[FindingTerm]) -> Query:
    """Return the query that scores a paper by the words of `terms`."""
    return WeightedWordsQuery(TEXT_FIELD_WEIGHTS, tuple((word, 1.0) for term in terms for word in term.words))


def _build_word_query(word: str) -> Query:
    return match_any_of(PhraseQuery(field, word) for field, _ in TEXT_FIELD_WEIGHTS)


def _resolve_term(parameter: str, text: str, catalog: Catalog) -> FindingTerm:
    """Return the term for `text`, or raise InputError naming `parameter` if it has no word to search for."""
    term = parse_term(text)
    if not term.words:
        raise InputError(f"`{parameter}` has no word to search for.")
    # "The risk of stroke" is about stroke.
    unmeasured = " ".join(word for word in term.words if SYMBOL_BY_WORD.get(word.lower()) != "r")
    for name in (text, _PARENTHESES_PATTERN.sub("", text), unmeasured):
        if sense := _find_sense(name, catalog):
            concept = catalog.get_concept(sense.key)
            groups = concept.groups if concept else ()
            has_kinds = not concept or not TAXONOMIC_GROUPS.isdisjoint(groups)
            keys = [sense.key, *(catalog.list_descendants(sense.key) if has_kinds else ())]
            return parse_term(name if name == unmeasured else text, keys, "disorder" in groups)
    return term


def _find_sense(name: str, catalog: Catalog) -> Sense | None:
    """Return the likeliest object that `name` names, if it is a concept or a term of several papers."""
    form = normalize_term(name)
    return next(filter(is_concept_or_frequent_term, catalog.find_senses([form]).get(form, [])[:1]), None)
