"""Batch processing of a guideline: reads a table of statements and builds the result for each."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from facetry.cancellation import raise_if_cancelled
from facetry.column_aliases import create_header_matcher
from facetry.errors import InputError
from facetry.tables import MissingHeaderError, TableError, read_table
from facetry.text.normalization import normalize_line
from ontology import normalize_term
from portal.features.evidence.explanation.candidates import EvidenceCandidate
from portal.features.evidence.finder import MAX_EXPORT_SIZE, EvidenceFinder
from portal.features.evidence.identifiers import parse_identifier_list, resolve_identifiers
from portal.features.evidence.notes import explain_empty_result, format_list_note
from portal.features.evidence.paper_counts import count_papers_by_query
from portal.features.evidence.provenance import SearchProvenance, build_provenance
from portal.features.evidence.ranking.comparison import build_method_queries
from portal.features.evidence.request import EvidenceMethod, EvidenceRequest
from solr_config.query import TermsQuery, match_all_of

MAX_STATEMENTS = 500
NEIGHBOUR_WINDOW = 5  # the statements on each side that count as a statement's neighbours
COLUMN_ALIASES = {
    "statement": "statement|recommendation|statement text|recommendation text|question|claim",
    "name": "id|no|nr|number|statement id|statement number|recommendation id|recommendation number|#",
    "heading": "heading|section heading|section title|topic|chapter",
    "section": "section|section text|context",
    "cited": "cited|cited paper|cites|citation|reference|current evidence",
    "since": "since|since year|from|from year|year|search from",
    "known": "evidence|known|known evidence|new evidence|goal|goal evidence",
    "drop": "drop|dropped|dropped term",
}
IDENTIFIER_COLUMNS = ("cited", "known")  # a line break in these separates two references
_get_column_field = create_header_matcher(COLUMN_ALIASES)


class GuidelineStatement(Struct, frozen=True):
    """One row of a guideline table."""

    name: str  # from the table's id column, or else the 1-based position
    request: EvidenceRequest
    known_identifiers: tuple[str, ...] = ()  # the papers that are known to be relevant, for measuring recall


class RecallScore(Struct, frozen=True):
    """How many of the known relevant papers one method retrieves."""

    method: EvidenceMethod
    known_count: int = msgspec.field(name="goal")  # includes those that the collection lacks
    hit_count: int = msgspec.field(name="hits")
    retrieved_count: int = msgspec.field(name="count")

    @property
    def recall(self) -> float:
        return self.hit_count / self.known_count


class StatementResult(Struct, frozen=True):
    """Everything that an export contains for one statement. Papers are read on each use, and not retained."""

    name: str
    finder: EvidenceFinder
    provenance: SearchProvenance
    candidate_ids: list[str]
    count_by_method: dict[EvidenceMethod, int]
    recall_scores: list[RecallScore]
    missing_known_identifiers: list[str]
    notes: list[str]  # those of `finder`, and those on the counts and the known papers

    def explain_marked_papers(self) -> list[EvidenceCandidate]:
        """Return the papers that the user marked as relevant."""
        return self.finder.explain_papers(self.finder.relevant.paper_ids)

    def explain_candidates(self) -> list[EvidenceCandidate]:
        """Return the papers of `candidate_ids`."""
        raise_if_cancelled()
        return self.finder.explain_papers(self.candidate_ids)


def read_statements(
    source: Path | bytes, base_request: EvidenceRequest, max_statements: int = MAX_STATEMENTS
) -> list[GuidelineStatement]:
    """Return the statements of the CSV file or workbook `source`, in row order.

    A row's cells override `base_request`. Statements under one heading become each other's neighbours.
    """
    rows = _read_statement_rows(source)
    if not 0 < len(rows) <= max_statements:
        raise InputError(
            f"The sheet has {len(rows):,} statements, and can have from 1 to {max_statements:,}."
        )
    row_indexes_by_section: dict[str, list[int]] = defaultdict(list)
    for row_index, row in enumerate(rows):
        section_key = normalize_term(row.get("heading", row.get("section", ""))) or f"#{row_index}"
        row_indexes_by_section[section_key].append(row_index)
    statements_by_index = {}
    for row_indexes in row_indexes_by_section.values():
        section_text = next((rows[index]["section"] for index in row_indexes if "section" in rows[index]), "")
        for position, row_index in enumerate(row_indexes):
            window = row_indexes[max(position - NEIGHBOUR_WINDOW, 0) : position + NEIGHBOUR_WINDOW + 1]
            neighbours = [rows[index]["statement"] for index in window if index != row_index]
            cells = {"name": str(row_index + 1), "section": section_text} | rows[row_index]
            statements_by_index[row_index] = _build_statement(cells, neighbours, base_request)
    return [statements_by_index[row_index] for row_index in range(len(rows))]


def build_statement_result(
    finder: EvidenceFinder, limit: int, name: str = "1", known_identifiers: Sequence[str] = ()
) -> StatementResult:
    """Return the top `limit` candidates of `finder`, with each method's recall of `known_identifiers`.

    The top `limit` papers are also the result set of the fusion. Cited papers do not count toward recall.
    """
    if not 1 <= limit <= MAX_EXPORT_SIZE:
        raise InputError(f"`top` must be from 1 to {MAX_EXPORT_SIZE:,}, not {limit}.")
    raise_if_cancelled()
    queries = build_method_queries(finder, limit)
    paper_counts = count_papers_by_query(finder.collection, queries, finder.candidate_filter)
    known_papers = resolve_identifiers(known_identifiers, finder.collection)
    uncited_ids = tuple(
        paper_id for paper_id in known_papers.paper_ids if paper_id not in finder.cited.paper_ids
    )
    recall_scores = []
    if known_count := len(uncited_ids) + len(known_papers.missing_identifiers):
        known_filter = match_all_of([finder.candidate_filter, TermsQuery("paperId", uncited_ids)])
        hit_counts = count_papers_by_query(finder.collection, queries, known_filter)
        recall_scores = [
            RecallScore(method, known_count, hit_counts[method], paper_counts[method]) for method in queries
        ]
    notes = [
        *finder.notes,
        *(
            explain_empty_result(finder, method)
            for method in finder.baseline_queries
            if not paper_counts[method]
        ),
        *format_list_note("Known evidence without an id, and ignored", known_papers.unrecognized_texts),
    ]
    return StatementResult(
        name=name,
        finder=finder,
        provenance=build_provenance(finder),
        candidate_ids=finder.ranking.get_paper_ids(0, limit),
        count_by_method=paper_counts,
        recall_scores=recall_scores,
        missing_known_identifiers=known_papers.missing_identifiers,
        notes=list(dict.fromkeys(notes)),
    )


def _read_statement_rows(source: Path | bytes) -> list[dict[str, str]]:
    """Return the non-empty cells, by field, of each row of `source` that has a statement."""
    try:
        rows = read_table(source, _get_column_field, ["statement"], keep_line_breaks=True)
    except MissingHeaderError:
        aliases = COLUMN_ALIASES["statement"].replace("|", ", ")
        raise InputError(f"The sheet needs a header row, with a column named one of: {aliases}.") from None
    except TableError as error:
        source_name = "The sheet" if isinstance(source, bytes) else str(source)
        raise InputError(f"{source_name} cannot be read: {error}.") from error
    return [
        {
            field: cell if field in IDENTIFIER_COLUMNS else normalize_line(cell)
            for field, cell in cells.items()
            if cell
        }
        for _, cells in rows
        if normalize_line(cells["statement"])
    ]


def _build_statement(
    cells: dict[str, str], neighbours: list[str], base_request: EvidenceRequest
) -> GuidelineStatement:
    """Return the statement of one row, whose `cells` override `base_request`."""
    parameters = base_request.to_parameters()
    parameters += [(name, value) for name, value in cells.items() if name != "drop"]
    parameters += [("drop", term) for term in cells.get("drop", "").split(";")]
    parameters += [("neighbour", neighbour) for neighbour in neighbours]
    try:
        request = EvidenceRequest.from_parameters(parameters)
    except InputError as error:
        raise InputError(f"Statement {cells['name']}: {error}") from None
    known_identifiers = tuple(parse_identifier_list(cells.get("known", "")))
    return GuidelineStatement(cells["name"], request, known_identifiers)
