"""The passage search that the page, the JSON API and the command line share."""

from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from facetry.errors import InputError
from facetry.parameters import decode_parameters, encode_parameters
from indexer.catalog.passages import Passage
from indexer.catalog.reader import Paper
from portal.search.conditions import to_document_query
from portal.search.passages.ranking import PassageRanking, rank_passages
from portal.search.plan import SearchPlan
from portal.search.state import MAX_QUERY_LENGTH
from portal.text.highlighting import Highlighter, Span
from portal.text.query_words import WORD_PATTERN
from portal.text.snippets import Snippet, build_snippet
from solr_config.query import MATCH_ALL, NotQuery, PhraseQuery, Query, RangeQuery, match_all_of, match_any_of

# Limits on what one search reveals of a closed full text (the profile does not set `open_full_text`).
MAX_CLOSED_PASSAGES = 3  # for each paper
MAX_CLOSED_PASSAGE_LENGTH = 2500  # characters for each passage
MAX_EXCERPT_LENGTH = 6000  # characters; a file without paragraph breaks is one long passage
MAX_WITHHELD_ABSTRACT_LENGTH = 300  # characters, without `Permissions.can_list_abstracts`
MAX_DROPPED_TERMS = 60


class PassageOptions(Struct, frozen=True):
    """The options of a passage search other than the query and the filters."""

    expand: bool = True
    dropped: tuple[str, ...] = msgspec.field(default=(), name="drop")  # terms that expansion must not add

    @classmethod
    def from_parameters(cls, parameters: Iterable[tuple[str, str]]) -> PassageOptions:
        """Return the validated options in the URL `parameters`, ignoring unknown names."""
        options = decode_parameters(cls, parameters)
        if len(options.dropped) > MAX_DROPPED_TERMS:
            raise InputError(
                f"`drop` has {len(options.dropped):,} terms, and the limit is {MAX_DROPPED_TERMS}. "
                "To add no terms, use expand=false."
            )
        if (length := max(map(len, options.dropped), default=0)) > MAX_QUERY_LENGTH:
            raise InputError(
                f"A `drop` term has {length:,} characters, and the limit is {MAX_QUERY_LENGTH:,}."
            )
        return options

    def to_parameters(self) -> list[tuple[str, str]]:
        """Return the URL parameters for these options. Without expansion, `drop` is irrelevant."""
        return encode_parameters(self, ["drop" if self.expand else "expand"])

    def with_dropped_term(self, term: str) -> PassageOptions:
        """Return options that expand the query but do not add `term`."""
        return PassageOptions(dropped=(*self.dropped, term))


class PassageHit(Struct, frozen=True):
    """A ranked passage, prepared for display."""

    paper: Paper
    passage: Passage
    score: float
    excerpt: Snippet  # the part of the passage that may be displayed
    title_highlights: tuple[Span, ...]
    is_withheld: bool = False  # the passage has text that the reader may not see; `excerpt` is empty

    @property
    def section(self) -> str:
        """The heading of the passage's section; "Abstract" or "Title" for passage 0."""
        if self.passage.number:
            return self.passage.section
        return "Abstract" if self.excerpt.text or self.is_withheld else "Title"

    @property
    def page(self) -> int | None:
        """The page on which the best sentence of the excerpt starts, if the passage is from a PDF."""
        sentence = self.excerpt.text[slice(*self.excerpt.best_sentence_span)].strip("… ")
        page_count = bisect_right(self.passage.page_breaks, self.passage.text.find(sentence))
        return self.passage.page and self.passage.page + page_count


class PassageResults(Struct, frozen=True):
    """The results of a passage search, prepared for display."""

    ranking: PassageRanking
    hits: list[PassageHit]
    labels: dict[str, str]  # of the nodes of the concept graph, by key
    notices: list[str]  # each part of the request that was not used as written


def search_passages(
    plan: SearchPlan, options: PassageOptions, model_directory: Path | None, is_export: bool = False
) -> PassageResults:
    """Return the passages for the query of `plan`, with only the text that the reader may see.

    `is_export` marks JSON output, to which `Permissions.can_export_abstracts` applies.
    """
    catalog, permissions = plan.collection.catalog, plan.collection.permissions
    query = plan.analyzed_query
    phrase_filter, phrase_notices = _build_phrase_filter(plan)
    ranking = rank_passages(
        plan,
        query.text
        or " ".join(paper.title for paper in catalog.get_papers(query.exact_paper_ids))
        or plan.search.q,
        plan.search.limit,
        expand=options.expand,
        model_directory=model_directory,
        paper_filter=to_document_query(query.constraint, plan.collection.generation),
        passage_filter=phrase_filter,
        max_per_paper=None if permissions.are_all_texts_open else MAX_CLOSED_PASSAGES,
        dropped=options.dropped,
    )
    papers_by_id = {paper.id: paper for paper in catalog.get_papers(ranking.paper_scores)}
    highlighter = Highlighter(ranking.query.word_weights)
    hits = []
    for scored_passage in ranking.passages:
        passage = scored_passage.passage
        if not (paper := papers_by_id.get(passage.paper_id)):
            continue
        if passage.number:
            text, is_withheld = passage.text, not permissions.can_read_passages(paper.record)
        else:  # the first line is the title
            text = passage.text.partition("\n")[2]
            is_withheld = bool(text) and is_export and not permissions.can_export_abstracts
        is_closed = passage.number and not permissions.is_text_open(paper.record)
        max_length = MAX_CLOSED_PASSAGE_LENGTH if is_closed else MAX_EXCERPT_LENGTH
        if not (passage.number or permissions.can_list_abstracts):
            max_length = MAX_WITHHELD_ABSTRACT_LENGTH
        excerpt = build_snippet("" if is_withheld else text, highlighter, max_length)
        title_highlights = highlighter.highlight_text(paper.title)
        hits.append(PassageHit(paper, passage, scored_passage.score, excerpt, title_highlights, is_withheld))
    labels = catalog.get_labels(ranking.expansion.concept_graph.page_ranks)
    return PassageResults(ranking, hits, labels, [*plan.notices, *phrase_notices])


def _build_phrase_filter(plan: SearchPlan) -> tuple[Query, list[str]]:
    """Return the filter for passages with the query's quoted phrases, and a notice if it is not applied.

    A reader who may not see closed paragraphs could spell one out phrase by phrase, so for such a reader
    paragraphs need only the words.
    """
    if not (phrases := plan.analyzed_query.quoted_phrases):
        return MATCH_ALL, []
    generation, permissions = plan.collection.generation, plan.collection.permissions
    phrase_filter, notices = match_all_of(PhraseQuery("content", phrase) for phrase in phrases), []
    paragraph_query = RangeQuery("passageOrder", 1)
    can_read_all = permissions.are_all_texts_open or permissions.can_read_closed_passages
    if not can_read_all and generation.count_rows("passage", paragraph_query):
        word_queries = [PhraseQuery("content", word) for word in WORD_PATTERN.findall(" ".join(phrases))]
        abstract_filter = match_all_of([NotQuery(paragraph_query), phrase_filter])
        phrase_filter = match_any_of([abstract_filter, match_all_of([paragraph_query, *word_queries])])
        notices = ["Full texts are closed, so in their paragraphs the quoted words may stand apart."]
    if not generation.count_rows("passage", phrase_filter):
        return MATCH_ALL, ["No passage has the quoted words side by side, so they were searched apart."]
    return phrase_filter, notices
