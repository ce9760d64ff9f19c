"""The findings of a search's papers on a subject and an object: counts, and one row for each paper."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached
from msgspec import Struct

from facetry.errors import InputError
from facetry.parameters import decode_parameters
from facetry.quantities.sample_size import get_sample_size
from indexer.catalog.reader import Paper
from portal.features.findings.classifier import FindingQuestion, PaperReader, Reading
from portal.features.findings.comparator_arms import is_any_control
from portal.features.findings.question import build_ranking_query, build_term_query, resolve_question
from portal.features.findings.stated_effects import FINDINGS, Finding
from portal.features.findings.terms import FindingTerm
from portal.search.plan import SearchPlan
from portal.text.highlighting import Highlighter, Span
from solr_config.query import MATCH_ALL, Query, match_all_of, match_any_of

LABEL_BY_FINDING: dict[Finding, str] = {
    "increase": "Increase",
    "decrease": "Decrease",
    "no_effect": "No effect",
    "association": "Association",
    "mixed": "Mixed",
    "investigated": "Only investigated",
}
CAVEAT = (
    "This counts papers and weighs no evidence: a small study counts as much as a large trial. A program"
    " reads each title and abstract, and makes mistakes, so check the sentences."
)
MAX_WORDING_LENGTH = 500  # characters
MAX_PAPERS = 1000  # that are read for one question
MAX_PARTIAL_PAPERS = 25  # that are read although they lack some of the words
MIN_MATCH = 0.3  # the mean share of the terms' words that a paper must have
MAX_MATCH_GAP = 0.15  # below the best paper's match


class FindingsRequest(Struct, frozen=True):
    """The wording of a question, and the finding whose papers to list."""

    subject: str = ""
    object: str = ""
    comparator: str = ""
    finding: str = ""  # one of FINDINGS; by default all

    @classmethod
    def from_parameters(cls, parameters: Iterable[tuple[str, str]]) -> FindingsRequest:
        """Return the request in a URL's `parameters`, or raise InputError. Any text may be missing."""
        request = decode_parameters(cls, parameters, normalize=lambda value: " ".join(value.split()))
        for name in ("subject", "object", "comparator"):
            if (length := len(getattr(request, name))) > MAX_WORDING_LENGTH:
                raise InputError(
                    f"`{name}` has {length:,} characters, and the limit is {MAX_WORDING_LENGTH}."
                )
        if request.finding and request.finding not in FINDINGS:
            raise InputError(f"`finding` must be one of {', '.join(FINDINGS)}.")
        return request


class FindingSentence(NamedTuple):
    """A sentence that states a finding, with the spans of the subject and the object."""

    sentence_index: int
    text: str
    highlights: tuple[Span, ...]


class PaperFinding(Struct, frozen=True):
    """One row of the table."""

    paper: Paper
    finding: Finding
    sentences: list[FindingSentence]  # several for a mixed finding
    sample_size: int | None
    is_partial_match: bool  # the paper lacks some of the question's words


class FindingsReport(Struct, frozen=True):
    """The number of papers with each finding, and the requested rows."""

    counts: dict[Finding, int]
    total: int  # papers with the requested finding
    rows: list[PaperFinding]
    notices: list[str]


class _PaperReading(NamedTuple):
    """What is cached of one paper."""

    paper_id: str
    reading: Reading
    match: float
    date: str
    aliases: list[str]


class _QuestionReadings(NamedTuple):
    question: FindingQuestion
    readings: list[_PaperReading]
    notices: list[str]


def report_findings(request: FindingsRequest, plan: SearchPlan, is_paged: bool = True) -> FindingsReport:
    """Return the findings of the papers of `plan`, with the rows of its page or, unless `is_paged`, all rows.

    Raises InputError if `request` lacks the subject or the object.
    """
    if not (request.subject and request.object):
        raise InputError("Give both `subject` and `object`, as in subject=aspirin and object=stroke.")
    search = plan.search
    question, readings, notices = _read_papers(request, plan)
    counts = Counter(reading.reading.finding for reading in readings)
    selected = [reading for reading in readings if request.finding in ("", reading.reading.finding)]
    selected.sort(key=_get_date_key, reverse=search.sort != "oldest")
    if search.sort == "relevance":
        selected.sort(key=lambda reading: (-reading.match, reading.reading.finding == "investigated"))
    page = selected[search.offset : search.offset + search.limit] if is_paged else selected
    rows = _build_rows(page, question, plan)
    return FindingsReport({finding: counts[finding] for finding in FINDINGS}, len(selected), rows, notices)


def list_finding_examples(
    request: FindingsRequest, plan: SearchPlan
) -> dict[Finding, tuple[int, PaperFinding]]:
    """Return each finding that a paper of `plan` has, with its number of papers and the newest one's row."""
    question, readings, _ = _read_papers(request, plan)
    counts = Counter(reading.reading.finding for reading in readings)
    newest = {reading.reading.finding: reading for reading in sorted(readings, key=_get_date_key)}
    return {
        row.finding: (counts[row.finding], row) for row in _build_rows([*newest.values()], question, plan)
    }


def _get_date_key(reading: _PaperReading) -> tuple[str, str]:
    return reading.date, reading.paper_id


def _build_cache_key(request: FindingsRequest, plan: SearchPlan) -> Hashable:
    return request.subject, request.object, request.comparator, plan.paper_query, plan.collection.cache_key


@cached(LRUCache(128), key=_build_cache_key, lock=Lock())
def _read_papers(request: FindingsRequest, plan: SearchPlan) -> _QuestionReadings:
    """Return the readings of the papers of `plan` that match the wording of `request` best."""
    catalog = plan.collection.catalog
    question = resolve_question(request.subject, request.object, request.comparator, catalog)
    paper_ids, is_truncated = _search_papers(question, plan)
    outcomes, min_match, uncompared_count = [], MIN_MATCH, 0
    for paper in catalog.iter_papers(paper_ids):
        reader = PaperReader(paper.annotation, question)
        if reader.lacks_comparator:
            uncompared_count += 1
            continue
        match = _measure_match(reader, question)
        min_match = max(min_match, match - MAX_MATCH_GAP)
        if match >= min_match:
            outcomes.append((match, paper.record.retracted, _read_paper(paper, reader, match)))
    matched = [(is_retracted, reading) for match, is_retracted, reading in outcomes if match >= min_match]
    readings = [reading for is_retracted, reading in matched if reading and not is_retracted]
    mention_count = sum(reading is None for _, reading in matched)
    retracted_count = len(matched) - len(readings) - mention_count
    partial_count = sum(reading.match < 1 for reading in readings)
    counts_by_notice = {
        f"Only the {MAX_PAPERS:,} best matches were read. Add a filter to read the others.": is_truncated,
        f"Papers that have only part of the wording: {partial_count:,}.": partial_count,
        f"Papers left out because the comparator is not one of their groups: {uncompared_count:,}.": (
            uncompared_count
        ),
        f"Retracted papers left out: {retracted_count:,}.": retracted_count,
        f"Papers left out because they only mention the words: {mention_count:,}.": mention_count,
    }
    return _QuestionReadings(
        question, readings, [notice for notice, count in counts_by_notice.items() if count]
    )


def _read_paper(paper: Paper, reader: PaperReader, match: float) -> _PaperReading | None:
    """Return what `reader` reads in `paper`, or None if the paper only mentions the terms."""
    reading = reader.read_finding()
    return reading and _PaperReading(paper.id, reading, match, paper.record.date, reader.list_aliases())


def _search_papers(question: FindingQuestion, plan: SearchPlan) -> tuple[list[str], bool]:
    """Return the ids of the papers to read, and whether MAX_PAPERS cut off some that have all the words."""
    terms = question.subject, question.object
    complete_query = match_all_of(build_term_query(term, is_complete=True) for term in terms)
    ranking_query = build_ranking_query([term for term in question if term])
    partial_query = match_all_of(build_term_query(term, is_complete=False) for term in terms)

    def search_best_ids(query: Query, limit: int) -> list[str]:
        return plan.collection.generation.search_paper_ids(
            match_any_of([MATCH_ALL, ranking_query]),
            filter=match_all_of([plan.paper_query, query]),
            limit=limit,
        )

    complete_ids = search_best_ids(complete_query, MAX_PAPERS + 1)
    partial_ids = (
        [] if partial_query == complete_query else search_best_ids(partial_query, MAX_PARTIAL_PAPERS)
    )
    return [*dict.fromkeys([*complete_ids[:MAX_PAPERS], *partial_ids])], len(complete_ids) > MAX_PAPERS


def _measure_match(reader: PaperReader, question: FindingQuestion) -> float:
    """Return the mean share of the terms of `question` that a paper names; 0 without subject or object."""
    if question.subject.is_name and question.object.is_name:
        return 1  # the reader finds only whole names
    coverages = reader.coverages
    if question.comparator and is_any_control(question.comparator):
        coverages = coverages[:2]
    return fmean(coverages) if all(coverages[:2]) else 0


def _build_rows(
    readings: Sequence[_PaperReading], question: FindingQuestion, plan: SearchPlan
) -> list[PaperFinding]:
    """Return the row of each of `readings` whose paper is still in the catalog."""
    reading_by_id = {reading.paper_id: reading for reading in readings}
    papers = plan.collection.catalog.get_papers(reading_by_id)
    return [
        _build_row(paper, reading_by_id[paper.id], (question.subject, question.object)) for paper in papers
    ]


def _build_row(paper: Paper, reading: _PaperReading, terms: Sequence[FindingTerm]) -> PaperFinding:
    """Return the row of `paper`, with `terms` highlighted in its sentences."""
    highlighter = Highlighter(
        [
            *(word for term in terms for word in (term.words if term.is_name else term.specific_words)),
            *reading.aliases,
        ],
        frozenset().union(*(term.keys for term in terms)),
    )
    sentences = [
        FindingSentence(index, sentence.text, highlighter.highlight_sentence(sentence))
        for index, sentence in enumerate(paper.annotation.sentences)
        if index in reading.reading.sentence_indexes
    ]
    return PaperFinding(
        paper, reading.reading.finding, sentences, get_sample_size(paper.annotation), reading.match < 1
    )
