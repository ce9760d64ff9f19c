"""Adding up the statement tokens of a result, and ranking the statements so that none is listed twice."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from facetry.models.annotation import ASSERTIONS, Assertion
from facetry.models.families import get_family, get_family_sense
from indexer.catalog.reader import Catalog
from indexer.catalog.statements.extraction import MIN_SHARED_PAPER_COUNT, STUDY_FAMILIES
from indexer.catalog.statements.general_terms import is_trivial_statement
from indexer.catalog.statements.tokens import FINDING, StatementToken
from portal.search.facets.counts import ValueCounts
from portal.search.facets.statement_filters import StatementFilter
from portal.text.aspect_labels import Aspects
from portal.text.subterms import are_terms_disjoint
from solr_config.field_values import SEPARATOR, SUBJECT_MARKER, build_prefix

_INSTRUMENT_HEADS = (
    " instrument",
    " survey",
    " explorer",
    " observatory",
    " camera",
    " satellite",
    " experiment",
)
_ZERO_COUNTS: dict[str, int] = dict.fromkeys(ASSERTIONS, 0)
_FINDING_INFIXES = {name: SEPARATOR + build_prefix(name, FINDING) for name in ASSERTIONS}

# The first four parts of a token: anchor, marker, family, answer.
StatementKey = tuple[str, str, str, str]


class StatementTally(Struct, gc=False):
    """The papers of a result that have one statement, or any statement of a group."""

    key: StatementKey
    paper_counts: dict[str, int]  # by assertion
    token_counts: list[tuple[str, int]]  # the tokens are parsed only for the few tallies that are listed

    @property
    def family(self) -> str:
        return self.key[2]

    @property
    def answer(self) -> str:
        return self.key[3]

    @property
    def is_anchor_subject(self) -> bool:
        """True if the anchor is written first. A symmetric statement has its arguments in sorted order."""
        anchor, marker, family, answer = self.key
        is_reversed = bool(answer) and get_family(family).is_symmetric and answer < anchor
        return marker == SUBJECT_MARKER and not is_reversed

    def build_filter(self, assertion: Assertion) -> StatementFilter:
        """Return the filter that selects the papers counted under `assertion`."""
        anchor, _, family, answer = self.key
        subject, object = (anchor, answer) if self.is_anchor_subject else (answer, anchor)
        return StatementFilter(subject, (family,), object, assertion)

    def count_findings(self, assertion: Assertion) -> int:
        """Return the number of papers that have `assertion` in a title, a result or a conclusion."""
        infix = _FINDING_INFIXES[assertion]
        finding_count = 0
        for text, count in self.token_counts:
            if infix in text:
                finding_count += count
        return finding_count

    def collect_aspects(self, assertion: Assertion) -> tuple[Aspects, Aspects]:
        """Return the aspects of the subject and of the object, in the papers that have `assertion`."""
        anchor_aspects: dict[str, int] = defaultdict(int)
        answer_aspects: dict[str, int] = defaultdict(int)
        for text, count in self.token_counts:
            token = StatementToken._make(text.split(SEPARATOR))
            if token.assertion == assertion:
                anchor_aspects[token.anchor_aspect] += count
                answer_aspects[token.answer_aspect] += count
        anchor, answer = Aspects.from_counts(anchor_aspects), Aspects.from_counts(answer_aspects)
        return (anchor, answer) if self.is_anchor_subject else (answer, anchor)


# Sorts the best-supported statement first: minus its papers, its findings and its papers of any assertion.
_Support = tuple[int, int, int]
_Candidate = tuple[_Support, StatementTally]


class StatementTable:
    """The statements and groups of a result, from the paper count of each of its tokens."""

    def __init__(self, token_counts: ValueCounts, catalog: Catalog) -> None:
        self._catalog = catalog
        self._tallies: dict[StatementKey, StatementTally] = {}
        # By assertion: for a statement, those that share papers with it and have one narrower argument.
        self._narrower_keys: dict[str, dict[StatementKey, set[StatementKey]]] = {
            assertion: defaultdict(set) for assertion in ASSERTIONS
        }
        self._distinct_tallies: dict[Assertion, list[StatementTally]] = {}
        for text, count in token_counts:
            anchor, marker, family, answer, assertion, _, _, _, narrower_anchor, narrower_answer = text.split(
                SEPARATOR
            )
            key = anchor, marker, family, answer
            if (tally := self._tallies.get(key)) is None:
                tally = self._tallies[key] = StatementTally(key, _ZERO_COUNTS.copy(), [])
            tally.paper_counts[assertion] += count
            tally.token_counts.append((text, count))
            if narrower_answer:
                self._narrower_keys[assertion][key].add((anchor, marker, family, narrower_answer))
            if narrower_anchor:
                self._narrower_keys[assertion][key].add((narrower_anchor, marker, family, answer))

    def list_groups(self) -> list[tuple[StatementTally, list[StatementTally]]]:
        """Return each group that has an asserted statement with these statements, the largest group first."""
        statements_by_group = defaultdict(list)
        for tally in self.list_statements("asserted"):
            statements_by_group[tally.key[:3]].append(tally)
        groups = [(self._tallies[*key, ""], statements) for key, statements in statements_by_group.items()]
        return sorted(
            groups, key=lambda group: (-group[0].paper_counts["asserted"], -len(group[1]), group[0].key)
        )

    def list_statements(self, assertion: Assertion) -> list[StatementTally]:
        """Return the statements that have `assertion`, unordered, with one wording of each argument.

        Of a term and a narrower one, the narrower is listed if it has most of the papers, else the broader.
        """
        if assertion not in self._distinct_tallies:
            hidden_keys = self._find_repeated_keys(assertion)
            self._distinct_tallies[assertion] = [
                tally
                for tally in self.list_all_statements(assertion)
                if tally.key not in hidden_keys and not _is_circular(tally.key)
            ]
        return self._distinct_tallies[assertion]

    def list_all_statements(self, assertion: Assertion) -> list[StatementTally]:
        """Return the statements that have `assertion`, unordered, including those that repeat another."""
        return [tally for key, tally in self._tallies.items() if tally.paper_counts[assertion] and key[3]]

    def select_statements(self, assertion: Assertion, limit: int) -> list[StatementTally]:
        """Return the first `limit` statements with `assertion` that are worth listing outside their group.

        Left out are definitions, trivial answers, denials that are no finding, and a statement that says of
        the same two things what a higher-ranked one says.
        """
        tallies = [
            tally
            for tally in self.list_statements(assertion)
            if not is_trivial_statement(tally.key[2], tally.key[3])
            and (assertion != "negated" or tally.count_findings(assertion))
        ]
        selected_tallies = []
        senses_by_pair: dict[tuple[str, str], set[str]] = defaultdict(set)
        for tally in self.rank_statements(tallies, assertion, 2 * limit):
            anchor, marker, family, answer = tally.key
            senses = senses_by_pair[anchor, answer]
            sense = get_family_sense(family)
            if not (senses and (not sense or marker + sense in senses)):
                selected_tallies.append(tally)
            senses.add(marker + sense)
        return selected_tallies[:limit]

    def rank_statements(
        self, tallies: Sequence[StatementTally], assertion: Assertion, limit: int
    ) -> list[StatementTally]:
        """Return the first `limit` of `tallies` by papers, findings, other papers and distinctiveness."""
        return self.rank_statement_lists([(tallies, limit)], assertion)[0]

    def rank_statement_lists(
        self, lists: Sequence[tuple[Sequence[StatementTally], int]], assertion: Assertion
    ) -> list[list[StatementTally]]:
        """Return `rank_statements` of each (tallies, limit) in `lists`, with one query of the catalog."""
        candidate_lists = [_list_candidates(tallies, assertion, limit) for tallies, limit in lists]
        collection_counts = self._catalog.get_paper_counts(
            {tally.key[3] for candidates in candidate_lists for _, tally in candidates}
        )

        def get_sort_key(candidate: _Candidate) -> tuple[_Support, bool, int, StatementKey]:
            support, tally = candidate
            collection_count = collection_counts.get(tally.key[3], 0)
            # A term of fewer papers than this is one paper's own coinage.
            return support, collection_count < MIN_SHARED_PAPER_COUNT, collection_count, tally.key

        return [
            [tally for _, tally in sorted(candidates, key=get_sort_key)[:limit]]
            for candidates, (_, limit) in zip(candidate_lists, lists, strict=True)
        ]

    def _find_repeated_keys(self, assertion: Assertion) -> set[StatementKey]:
        """Return the keys of the statements with `assertion` that repeat a broader or a narrower one."""
        tallies = self._tallies
        narrower_by_key = {
            key: known_keys
            for key, keys in self._narrower_keys[assertion].items()
            if (known_keys := [narrower_key for narrower_key in keys if narrower_key in tallies])
        }
        hidden_keys: set[StatementKey] = set()
        covered_keys: list[StatementKey] = []
        for key, narrower_keys in narrower_by_key.items():
            counts = [tallies[narrower_key].paper_counts[assertion] for narrower_key in narrower_keys]
            # "Telescope" is no answer where the papers name JWST, HST and ALMA. "Pain" is one.
            is_class = " " not in key[3] and key[1:3] != (SUBJECT_MARKER, "TREATS")
            narrower_count = sum(counts) if is_class and max(counts) > 1 else max(counts)
            if 2 * narrower_count > tallies[key].paper_counts[assertion]:
                hidden_keys.add(key)
            else:
                covered_keys.append(key)
        while covered_keys:
            narrower_keys = narrower_by_key.pop(covered_keys.pop(), [])
            hidden_keys.update(narrower_keys)
            covered_keys += narrower_keys
        return hidden_keys


def _list_candidates(tallies: Sequence[StatementTally], assertion: Assertion, limit: int) -> list[_Candidate]:
    """Return those of `tallies` that are among the first `limit` by support or tied with one, with it."""
    if len(tallies) > limit > 0:
        min_count = sorted([tally.paper_counts[assertion] for tally in tallies])[-limit]
        tallies = [tally for tally in tallies if tally.paper_counts[assertion] >= min_count]
    candidates = [
        (
            (
                -tally.paper_counts[assertion],
                -tally.count_findings(assertion),
                -sum(tally.paper_counts.values()),
            ),
            tally,
        )
        for tally in tallies
    ]
    if len(candidates) > limit > 0:
        last_support = sorted([support for support, _ in candidates])[limit - 1]
        return [candidate for candidate in candidates if candidate[0] <= last_support]
    return candidates


def _is_circular(key: StatementKey) -> bool:
    """Return True if one argument of the statement `key` contains the other.

    An instrument may be named after what it studies, as the Dark Energy Survey is.
    """
    anchor, _, family, answer = key
    if (anchor not in answer and answer not in anchor) or are_terms_disjoint(anchor, answer):
        return False
    return not (family in STUDY_FAMILIES and f"{anchor} {answer}".endswith(_INSTRUMENT_HEADS))
