"""Translates an analyzed statement into PubMed's query syntax."""

import re

from portal.features.evidence.ranking.baselines import KeywordSelection
from portal.features.evidence.statement.analyzer import AnalyzedStatement
from portal.features.evidence.statement.patterns import REVIEW_TYPE_PATTERN
from portal.features.evidence.statement.terms import StatementTerm
from portal.text.query_words import WORD_PATTERN

MAX_FALLBACK_WORDS = 3  # a statement without terms is searched by its longest words
# Members are listed because MeSH files many drugs by chemical structure, outside the heading of their class.
MAX_CLASS_MEMBERS = 10


def build_pubmed_query(statement: AnalyzedStatement, keywords: KeywordSelection, since: int | None) -> str:
    """Return a Boolean PubMed query for `statement`, restricted to papers from the year `since` onward."""
    clauses = []
    for group in _group_terms(statement, keywords):
        field_queries = dict.fromkeys(query for term in group for query in _build_field_queries(term))
        clauses.append(f"({' OR '.join(field_queries)})")
    if not clauses:
        words = dict.fromkeys(WORD_PATTERN.findall(REVIEW_TYPE_PATTERN.sub("", statement.text).lower()))
        clauses = [f'"{word}"[tiab]' for word in sorted(words, key=len, reverse=True)[:MAX_FALLBACK_WORDS]]
    if since and clauses:
        clauses.append(f"{since}:3000[dp]")
    return " AND ".join(clauses)


def _group_terms(statement: AnalyzedStatement, keywords: KeywordSelection) -> list[list[StatementTerm]]:
    """Return the groups of terms of which a paper must mention one each.

    The conditions and the interventions form groups even if the collection lacks them.
    Each other term that the keyword method selected forms one with its alternatives.
    """
    terms_by_key = {term.key: term for term in statement.terms}
    groups = [[terms_by_key[key] for key in group] for group in statement.required_groups]
    other_terms = [term for term in statement.primary_terms if term.role == "other" and term.slot != "aside"]
    unindexed_terms = [term for term in other_terms if not term.paper_count]
    for term in [*keywords.terms, *unindexed_terms]:
        is_required = len(groups) < 2 or (term in keywords.terms and term.slot != "outcome")
        if term in other_terms and is_required and not any(term in group for group in groups):
            groups.append(statement.get_alternatives(term))
    return groups


def _build_field_queries(term: StatementTerm) -> list[str]:
    """Return the MeSH heading query and the title-or-abstract queries that match `term`.

    The latter find papers that have no MeSH headings yet.
    """
    members = [key for key in term.narrower if " " not in key][:MAX_CLASS_MEMBERS] if term.is_drug else []
    synonyms = [
        name for name in (term.label, term.mesh_heading, *members) if name.isascii() and "," not in name
    ]
    # Quotation marks, brackets and wildcards are removed, since PubMed would parse them as syntax.
    phrases = (" ".join(re.findall(r"[\w'-]+", name.lower())) for name in (term.surface_form, *synonyms))
    heading_queries = [f'"{term.mesh_heading}"[mh]'] if term.mesh_heading else []
    return [*heading_queries, *(f'"{phrase}"[tiab]' for phrase in phrases if phrase)]
