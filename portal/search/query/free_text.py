"""Converting unquoted words to conditions: the concepts, terms and authors among them, and the rest."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from facetry.models.annotation import UNLINKED_SUFFIX
from facetry.text.stop_words import UNLINKABLE_STOP_WORDS
from indexer.catalog.queries import find_discipline_field
from indexer.catalog.reader import Catalog, Sense
from ontology import normalize_term
from ontology.normalization.search_words import list_signed_words
from portal.search.collection import Collection
from portal.search.conditions import (
    NEVER,
    Condition,
    ConditionTree,
    build_conjunction,
    build_disjunction,
    iter_conditions,
)
from portal.search.query.analysis import QueryTerm
from portal.search.query.authors import (
    AuthorMatch,
    NameAgreement,
    build_family_condition,
    list_name_spans,
    match_authors,
)
from portal.search.query.builders import build_object_condition, build_phrase_condition, build_words_condition
from portal.search.query.concept_matcher import (
    NameMatch,
    expand_abbreviations,
    is_concept_or_frequent_term,
    is_concept_symbol,
    match_names,
    select_disjoint_matches,
)
from portal.search.query.dates import build_date_condition
from portal.search.query.element_symbols import analyze_element_symbols
from portal.search.query.exact_words import build_term_condition
from portal.search.query.sense_ranking import rank_senses_by_context
from portal.search.state import Search
from portal.text.query_words import is_stop_word, remove_stop_words
from solr_config.field_values import normalize_label
from solr_config.query import TermQuery

# A name is ambiguous if a second sense has this share of the first sense's support.
COMPETING_SENSE_RATIO = 0.05
# An acronym is also a common word if this many times more papers contain it than mention its sense.
COMMON_WORD_RATIO = 3
MAX_WORDS_WITH_AUTHORS = 12  # a longer text is not searched for authors' names

_YEAR_PATTERN = re.compile(r"((?:19|20)\d\d)[.,]?")
_ET_AL_PATTERN = re.compile(r"(?<=\w),? et\.? al\b[.,]*")


class _Segment(NamedTuple):
    """One word, or a name with its senses."""

    text: str
    senses: Sequence[Sense] = ()


class FreeTextAnalyzer:
    """Builds the conditions for words, and collects what it recognizes in them.

    `is_positive` is False under an odd number of NOT operators, where nothing is collected.
    """

    def __init__(self, search: Search, collection: Collection) -> None:
        self.search = search
        self.catalog = collection.catalog
        self.generation = collection.generation
        self.terms_by_key: dict[str, QueryTerm] = {}
        self.phrases: list[str] = []
        self.plain_words: list[str] = []
        self.object_keys: list[str] = []
        self.author_matches: dict[str, AuthorMatch] = {}
        self.narrower_conditions: set[Condition] = set()
        self.notices: list[str] = []

    def analyze_words(self, words: list[str], fields: tuple[str, ...], is_positive: bool) -> ConditionTree:
        """Return the condition for unquoted `words`: each name among them, and each remaining word."""
        text, et_al_count = _ET_AL_PATTERN.subn("", " ".join(words))
        words = text.split()
        matches = expand_abbreviations(words, match_names(words, self.catalog), self.catalog)
        matches = [match for match in matches if _can_be_name(" ".join(words[match.start : match.end]))]
        can_name_authors = not fields and len(words) <= MAX_WORDS_WITH_AUTHORS
        authors = self._match_author_spans(words, matches) if can_name_authors else {}
        matches = [
            match for match in matches if not any(_is_overlapping(match[:2], span) for span in authors)
        ]
        names = rank_senses_by_context(words, select_disjoint_matches(matches, len(words)), self.generation)
        segments, stop_word_indexes = _list_segments(words, names, authors)
        conditions, notices = analyze_element_symbols(words, stop_word_indexes, fields)
        self.notices += notices
        is_alone = len(words) == 1
        family_names = {
            segment.text
            for segment in segments
            if can_name_authors and _can_be_family_name(segment, is_alone, has_et_al=et_al_count > 0)
        }
        conditions += [
            self._analyze_author(" ".join(words[slice(*span)]), match, is_positive)
            for span, match in authors.items()
        ]
        for segment in segments:
            alternatives = [self._analyze_segment(segment, fields, is_positive, is_alone)]
            if segment.text in family_names:
                alternatives.append(build_family_condition(segment.text))
            elif (family_names or authors) and (year := _YEAR_PATTERN.fullmatch(segment.text)):
                alternatives.append(build_date_condition(year[1]) or NEVER)
            conditions.append(build_disjunction(alternatives))
        return build_conjunction(conditions)

    def add_term(
        self, text: str, senses: Sequence[Sense], is_positive: bool, with_narrower: bool = True
    ) -> ConditionTree:
        """Collect the term `text` with its selected sense, and return the condition for that object."""
        sense = self._select_sense(senses)
        narrower_keys = self.catalog.list_descendants(sense.key) if with_narrower else []
        # Below a discipline is every technique that it uses: "Monte Carlo method" is not plasma physics.
        field_name = find_discipline_field(self.catalog, sense.key) if narrower_keys else None
        narrower_keys = [] if field_name else narrower_keys
        included_keys = narrower_keys if self.search.narrower else []
        if is_positive:
            other_senses = tuple(other for other in senses if other != sense and other.paper_count)
            term = QueryTerm(text, sense, other_senses, len(narrower_keys), is_discipline=bool(field_name))
            self.terms_by_key.setdefault(sense.key, term)
            self.object_keys += [sense.key, *included_keys]
        narrower_conditions = [build_object_condition(included_keys)] if included_keys else []
        if field_name and self.search.narrower:
            narrower_conditions = [
                Condition("document", TermQuery("topCategory", normalize_label(field_name)))
            ]
        self.narrower_conditions.update(narrower_conditions * is_positive)
        return build_disjunction([build_object_condition([sense.key]), *narrower_conditions])

    def _match_author_spans(
        self, words: list[str], matches: list[NameMatch]
    ) -> dict[tuple[int, int], AuthorMatch]:
        """Return the disjoint spans of `words` that are an author's full name, the longest first."""
        is_lower_case = " ".join(words).islower()
        common_spans = [match[:2] for match in matches if is_concept_or_frequent_term(match.senses[0])]
        # "Vitamin D" looks like an author, and most queries are such a name, which saves a request.
        object_spans = [
            match[:2]
            for match in matches
            if match.end > match.start + 1
            and (match.senses[0].is_concept or is_lower_case)
            and match[:2] in common_spans
        ]
        name_by_span = {
            span: " ".join(words[slice(*span)])
            for span in [(0, len(words)), *list_name_spans(words)]
            if span[1] > span[0] + 1
            and span not in object_spans
            and (span == (0, len(words)) or not any(_is_overlapping(span, other) for other in object_spans))
        }
        match_by_name = match_authors(name_by_span.values(), self.generation)
        selected: dict[tuple[int, int], AuthorMatch] = {}
        for span, name in name_by_span.items():
            if (match := match_by_name.get(name)) and not any(
                _is_overlapping(span, other) for other in selected
            ):
                has_common_word = any(_is_overlapping(span, other) for other in common_spans)
                if _is_likely_author(name, match, span in common_spans, has_common_word):
                    selected[span] = match
        return selected

    def _analyze_author(self, name: str, match: AuthorMatch, is_positive: bool) -> ConditionTree:
        """Return the condition for the papers that `name` wrote, and those that mention that name."""
        if is_positive:
            self.author_matches[name.strip(",;")] = match
        return build_disjunction([match.build_condition(), build_term_condition(name)])

    def _analyze_segment(
        self, segment: _Segment, fields: tuple[str, ...], is_positive: bool, is_alone: bool
    ) -> ConditionTree:
        """Return the condition for a word, or for a name: by default, its object or its text."""
        (text, senses), words = segment, segment.text.split()
        if not senses:
            self.phrases += words * is_positive
            self.plain_words += words * is_positive
            return build_words_condition(words, fields)
        sense = self._select_sense(senses)
        object_condition = self.add_term(text, senses, is_positive, with_narrower=not fields)
        if not fields and self.search.synonyms:
            if label_condition := self._build_label_condition(text, sense):
                object_condition = build_disjunction([object_condition, label_condition])
            if self._is_common_word(text, sense):
                return object_condition
        # One common noun among other words, as in "constraints on axions", also stands for its verb.
        is_term = sense.is_concept or (is_concept_or_frequent_term(sense) and (is_alone or len(words) > 1))
        if is_term:
            text_condition = build_term_condition(text, fields, has_inversion=not sense.is_concept)
        else:
            text_condition = build_words_condition(words, fields)
        self.phrases += ([text] if is_term else remove_stop_words(words)) * is_positive
        if fields:
            return text_condition
        if not self.search.synonyms:
            _, *narrower_conditions = (leaf for leaf, _ in iter_conditions(object_condition))
            return build_disjunction([text_condition, *narrower_conditions])
        if _is_ambiguous(text, sense, senses):
            return object_condition
        return build_disjunction([object_condition, text_condition])

    def _build_label_condition(self, text: str, sense: Sense) -> ConditionTree | None:
        """Return the text condition of a query for the label of `sense`, or None unless `text` is a synonym.

        A synonym then also matches the papers that have the label without a link, as in a negated mention.
        """
        label = sense.label
        if not sense.is_concept or normalize_term(label) == normalize_term(text):
            return None
        senses = find_senses(label, self.catalog)
        if not senses or senses[0].key != sense.key or _is_ambiguous(label, senses[0], senses):
            return None
        return None if self._is_common_word(label, sense) else build_term_condition(label)

    def _select_sense(self, senses: Sequence[Sense]) -> Sense:
        """Return the sense that the search's `meaning` parameter selects, or else the first."""
        return next((sense for sense in senses if sense.key in self.search.meaning), senses[0])

    def _is_common_word(self, text: str, sense: Sense) -> bool:
        """Return True if `text` is an acronym that is also a common word, such as "ALL" or "WHO".

        Solr ignores case, so a text match would return far more papers than mention `sense`.
        """
        if not (text.isalpha() and text.isupper()) or sense.key == normalize_term(text):
            return False
        text_count = self.generation.count_rows("document", build_phrase_condition(text).row_query)
        return text_count > COMMON_WORD_RATIO * max(sense.paper_count, 1)


def find_senses(text: str, catalog: Catalog) -> list[Sense]:
    """Return the objects that `text` can name, the likeliest first."""
    return find_senses_by_text([text], catalog)[text]


def find_senses_by_text(texts: Iterable[str], catalog: Catalog) -> dict[str, list[Sense]]:
    """Return `find_senses` of each of `texts`, with one query of `catalog`."""
    form_by_text = {text: normalize_term(text) for text in texts}
    senses_by_form = catalog.find_senses(form_by_text.values())
    return {
        text: senses_by_form.get(form, []) if _can_be_name(text) else []
        for text, form in form_by_text.items()
    }


def _list_segments(
    words: list[str], names: list[NameMatch], author_spans: Iterable[tuple[int, int]]
) -> tuple[list[_Segment], list[int]]:
    """Return `names` and the other non-author `words` in order, and the indexes of dropped stop words."""
    name_by_start = {name.start: name for name in names}
    used_indexes = {
        index for span in (*author_spans, *(name[:2] for name in names)) for index in range(*span)
    }
    has_content_words = bool(used_indexes) or not all(map(is_stop_word, words))
    segments, stop_word_indexes = [], []
    for index, word in enumerate(words):
        if name := name_by_start.get(index):
            segments.append(_Segment(" ".join(words[name.start : name.end]), name.senses))
        elif index not in used_indexes:
            if has_content_words and is_stop_word(word):
                stop_word_indexes.append(index)
            else:
                segments.append(_Segment(word))
    return segments, stop_word_indexes


def _is_overlapping(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Return True if the two (start, end) spans share an index."""
    return first[0] < second[1] and second[0] < first[1]


def _is_likely_author(name: str, match: AuthorMatch, is_term: bool, has_common_word: bool) -> bool:
    """Return True if `name` probably means the authors of `match`. "Long GRB" does not mean "Long, G".

    `is_term` is True if all of `name` is a concept or a frequent term, and `has_common_word` if a part is.
    """
    if "." in name or "," in name:
        return True
    if is_term:  # "CMS Collaboration" is both, and "Li I" is a spectral line
        return match.best_agreement == NameAgreement.EQUAL and min(map(len, name.split())) > 1
    return match.best_agreement >= NameAgreement.COMPATIBLE or not (has_common_word or name.islower())


def _can_be_name(text: str) -> bool:
    """Return False if the key of `text` is that of another name: "no" is not NO, nor "J0101+20" J0101-20."""
    if text in UNLINKABLE_STOP_WORDS:
        return False
    return all(word in normalize_term(text).split() for word in list_signed_words(text))


def _can_be_family_name(segment: _Segment, is_alone: bool, has_et_al: bool) -> bool:
    """Return True if `segment` is one word that may be an author's family name."""
    word, senses = segment
    if not re.fullmatch(r"[^\W\d_](?:[^\W\d_]|['’-])+,?", word) or is_stop_word(word):
        return False
    is_capitalized = word[0].isupper() and not word.isupper()
    if senses and senses[0].is_concept:
        return is_capitalized and has_et_al
    return is_capitalized or (is_alone and not (senses and is_concept_or_frequent_term(senses[0])))


def _is_ambiguous(text: str, selected_sense: Sense, senses: Sequence[Sense]) -> bool:
    """Return True if a text match for `text` would return papers on other senses than `selected_sense`.

    An unlinked term does not compete with the concept of the same name.
    """
    is_literal = not selected_sense.is_concept and selected_sense.key == normalize_term(text)
    if is_literal or _is_unlinked(selected_sense):
        return False
    if is_concept_symbol(text, selected_sense):
        return True
    min_support = COMPETING_SENSE_RATIO * senses[0].support
    return selected_sense != senses[0] or any(
        sense.support > min_support and not _is_unlinked(sense) for sense in senses[1:]
    )


def _is_unlinked(sense: Sense) -> bool:
    """Return True if `sense` is a term that has the name of a concept without meaning it."""
    return sense.key.endswith(UNLINKED_SUFFIX)
