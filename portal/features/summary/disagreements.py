"""Finds where the papers of a summary disagree on an effect, and quotes each side."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from facetry.models.annotation import Assertion
from portal.features.findings.service import FindingsRequest, PaperFinding, list_finding_examples
from portal.features.findings.stated_effects import FINDING_BY_FAMILY, Finding
from portal.features.summary.aspects import AspectClassifier
from portal.search.facets.statement_table import StatementTable
from portal.search.plan import SearchPlan
from portal.search.state import Search
from portal.text.subterms import are_terms_disjoint
from solr_config.field_values import SUBJECT_MARKER

SIDES: tuple[Finding, ...] = ("increase", "decrease", "no_effect", "mixed")
MAX_CHECKED_PAIRS = 3  # the findings of each are read, which takes as long as a results page
MIN_MINORITY_SHARE = 0.15  # of the papers with a statement on a pair
_ASSERTIONS: tuple[Assertion, ...] = ("asserted", "hedged", "negated")


class DisagreementSide(NamedTuple):
    """The number of papers with one finding, and the newest of them."""

    paper_count: int
    example: PaperFinding


class Disagreement(Struct, frozen=True):
    """Two things on which papers report different effects."""

    request: FindingsRequest
    search: Search  # the papers that were read
    keys: frozenset[str]  # of the subject and the object
    sides: list[DisagreementSide]  # the largest first


def find_disagreements(
    key: str, table: StatementTable, plan: SearchPlan, classifier: AspectClassifier
) -> list[Disagreement]:
    """Return the effects of the object `key`, and on it, on which the papers of `plan` disagree.

    The query's other concepts are checked first, then the pairs whose statements in `table` conflict.
    """
    query_pairs = [
        (term.sense.key, key) if classifier.is_disorder else (key, term.sense.key)
        for term in plan.analyzed_query.terms
    ]
    pairs = [
        pair
        for pair in dict.fromkeys([*query_pairs, *list_conflicting_pairs(table)])
        if are_terms_disjoint(*pair)
    ]
    return list(iter_disagreements(pairs[:MAX_CHECKED_PAIRS], plan))


def list_conflicting_pairs(table: StatementTable) -> list[tuple[str, str]]:
    """Return the (subject, object) keys with statements on several sides, the largest minority first."""
    counts_by_pair: dict[tuple[str, str], Counter[Finding]] = defaultdict(Counter)
    for assertion in _ASSERTIONS:
        for tally in table.list_all_statements(assertion):
            anchor, marker, family, answer = tally.key
            finding = FINDING_BY_FAMILY.get(family)
            side = "no_effect" if finding and assertion == "negated" else finding
            if side and side in SIDES:
                pair = (anchor, answer) if marker == SUBJECT_MARKER else (answer, anchor)
                counts_by_pair[pair][side] += tally.paper_counts[assertion]
    minority_counts = {pair: counts.total() - max(counts.values()) for pair, counts in counts_by_pair.items()}
    pairs = [
        pair
        for pair, count in minority_counts.items()
        if count >= MIN_MINORITY_SHARE * counts_by_pair[pair].total()
    ]
    return sorted(pairs, key=lambda pair: (-minority_counts[pair], -counts_by_pair[pair].total(), pair))


def _is_disagreement(sides: list[DisagreementSide]) -> bool:
    """Return True if at least MIN_MINORITY_SHARE of the papers are outside the largest of `sides`.

    Papers with a mixed finding are not counted.
    """
    counts = [side.paper_count for side in sides if side.example.finding != "mixed"]
    return len(counts) > 1 and sum(counts[1:]) >= MIN_MINORITY_SHARE * sum(counts)


def iter_disagreements(pairs: list[tuple[str, str]], plan: SearchPlan) -> Iterator[Disagreement]:
    """Yield those of the (subject, object) `pairs` whose papers have findings on several sides."""
    labels = plan.collection.catalog.get_labels(key for pair in pairs for key in pair)
    for subject, object_key in pairs:
        request = FindingsRequest(labels[subject], labels[object_key])
        examples = list_finding_examples(request, plan)
        sides = [DisagreementSide(*examples[finding]) for finding in SIDES if finding in examples]
        sides.sort(key=lambda side: -side.paper_count)
        if _is_disagreement(sides):
            yield Disagreement(request, plan.search.replace(), frozenset((subject, object_key)), sides)
