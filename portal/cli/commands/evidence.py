"""The evidence finder in a terminal, for one statement or a sheet of them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from facetry.errors import InputError
from facetry.parameters import encode_options
from facetry.progress import print_message, track_progress
from facetry.settings import Settings
from portal.cli.context import run_with_plan
from portal.cli.options import collection_option, filter_option, json_option
from portal.cli.output import join_details, print_json, print_paragraph, print_result, print_table, print_text
from portal.features.evidence.batch import (
    GuidelineStatement,
    StatementResult,
    build_statement_result,
    read_statements,
)
from portal.features.evidence.explanation.candidates import CONTRADICTION_HINT
from portal.features.evidence.finder import CAVEAT, MAX_EXPORT_SIZE, SHORTLIST_SIZE, EvidenceFinder
from portal.features.evidence.provenance import capture_snapshot
from portal.features.evidence.ranking.comparison import compare_methods
from portal.features.evidence.request import EVIDENCE_METHODS, EvidenceRequest
from portal.render.evidence import get_evidence_format, report
from portal.render.json.evidence import serialize_evidence, serialize_statement_result
from portal.search.plan import SearchPlan

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
DEFAULT_HARVEST_LIMIT = 2000


@click.command()
@click.argument("words", metavar="STATEMENT", nargs=-1)
@collection_option
@click.option("--sheet", type=click.Path(path_type=Path), help="A CSV or Excel file of statements.")
@click.option("--heading", help="The heading of the statement's section.")
@click.option("--section", help="The text of the statement's section.")
@click.option("--neighbour", multiple=True, help="Another statement of the section.")
@click.option(
    "--cited",
    multiple=True,
    metavar="IDS",
    help="Papers that the statement already cites: PMIDs, DOIs or other ids.",
)
@click.option("--since", metavar="YEAR", help="Published in this year or later.")
@click.option("--added", metavar="DATE", help="Only papers added to the collection since then.")
@click.option("--method", type=click.Choice(EVIDENCE_METHODS), help="The ranking method.  [default: fusion]")
@click.option("--drop", multiple=True, metavar="TERM", help="Leave out a term, or a relation by its key.")
@click.option("--relevant", multiple=True, metavar="ID", help="Rank papers like this one higher.")
@click.option("--irrelevant", multiple=True, metavar="ID", help="Rank papers like this one lower.")
@click.option("--undated", type=bool, help="Keep papers without a date.  [default: true]")
@click.option("--retracted", type=bool, help="Keep retracted papers.  [default: false]")
@click.option(
    "--hints", type=bool, help="Flag where a paper seems to negate the statement.  [default: false]"
)
@click.option("--embeddings", type=bool, help="Use the collection's embeddings.  [default: true]")
@click.option("--q", metavar="QUERY", help="Only papers that this search finds.")
@filter_option
@click.option("--or", multiple=True, metavar="FACET:VALUE", help="Require one of these values.")
@click.option("--not", multiple=True, metavar="FACET:VALUE", help="Exclude a value.")
@click.option("--meaning", multiple=True, hidden=True)
@click.option("--synonyms", hidden=True)
@click.option("--narrower", hidden=True)
@click.option("--limit", type=int, help="Papers to print.  [default: 20]")
@click.option("--page", type=int, help="The page number.  [default: 1]")
@click.option("--compare", "include_comparison", is_flag=True, help="Also compare the methods.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the candidates to this .xlsx, .ris, .zip or .txt file.",
)
@click.option(
    "--top",
    default=SHORTLIST_SIZE,
    type=click.IntRange(1, MAX_EXPORT_SIZE),
    show_default=True,
    help="Papers per statement in a file.",
)
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
@click.option("--harvest", is_flag=True, help="First fetch the keyword method's query from PubMed.")
@click.option(
    "--harvest-limit",
    default=DEFAULT_HARVEST_LIMIT,
    type=click.IntRange(1),
    show_default=True,
    help="Records to fetch per statement.",
)
@click.option("--harvest-url", default="", help="A base URL to use instead of PubMed's.")
@json_option
def evidence(
    words: tuple[str, ...],
    name: str,
    sheet: Path | None,
    filters: tuple[str, ...],
    include_comparison: bool,
    output: Path | None,
    top: int,
    force: bool,
    harvest: bool,
    harvest_limit: int,
    harvest_url: str,
    as_json: bool,
    **request_options: object,
) -> None:
    """Find the papers that are relevant to a guideline statement, or to each one in a sheet."""
    if len(words) == 1 and words[0].lower().endswith(SHEET_SUFFIXES) and not sheet:
        sheet, words = Path(words[0]), ()
    if bool(sheet) == bool("".join(words).strip()):
        raise InputError("Give either a statement or a sheet of statements.")
    write_results = output and _get_output_writer(output, force)
    parameters = encode_options({"statement": " ".join(words), "f": filters, **request_options})
    request, settings = EvidenceRequest.from_parameters(parameters), Settings.from_environment()
    statements = read_statements(sheet, request) if sheet else [GuidelineStatement("1", request)]

    def create_finders(plan: SearchPlan) -> list[EvidenceFinder]:
        return [EvidenceFinder(plan, statement.request, settings.cache) for statement in statements]

    def execute_and_print(plan: SearchPlan) -> None:
        finders = create_finders(plan)
        results = _build_results(statements, finders, top) if sheet or output else []
        if output and write_results:
            output.write_bytes(write_results(results))
            candidate_count = sum(len(result.candidate_ids) for result in results)
            print_message(f"Wrote {candidate_count:,} candidates to {output}.")
        if as_json and sheet:
            serialized = [serialize_statement_result(result, include_comparison) for result in results]
            print_json({"statements": serialized})
        elif as_json:
            print_json(serialize_evidence(finders[0], include_comparison))
        elif sheet:
            _print_guideline(results)
            if not output:
                print_message("Add -o candidates.xlsx, or .ris, for the papers themselves.")
        else:
            _print_statement(finders[0], include_comparison)

    if harvest:
        queries = run_with_plan(
            name, parameters, lambda plan: [finder.pubmed_query for finder in create_finders(plan)]
        )
        _harvest_from_pubmed(settings, name, queries, harvest_url, harvest_limit)
    run_with_plan(name, parameters, execute_and_print)


def _get_output_writer(output_path: Path, force: bool) -> Callable[[Sequence[StatementResult]], bytes]:
    """Return the writer for the suffix of `output_path`. Raise InputError if the file cannot be written."""
    write = get_evidence_format(output_path.suffix.lower().lstrip(".")).write
    if output_path.exists() and not force:
        raise InputError(
            f"{output_path} exists, and may hold decisions. Choose another name, or add --force."
        )
    if not output_path.parent.is_dir():
        raise InputError(f"The directory of --output, {output_path.parent}, does not exist.")
    return write


def _build_results(
    statements: Sequence[GuidelineStatement], finders: Sequence[EvidenceFinder], limit: int
) -> list[StatementResult]:
    """Return the first `limit` candidates of each of `statements`, under a progress bar."""
    results = []
    with track_progress("Searching", total=len(statements), unit="statements") as bar:
        for statement, finder in zip(statements, finders, strict=True):
            results.append(build_statement_result(finder, limit, statement.name, statement.known_identifiers))
            bar.update()
    return results


def _harvest_from_pubmed(settings: Settings, name: str, queries: Sequence[str], url: str, limit: int) -> None:
    """Import up to `limit` records for each of `queries` into the collection `name`."""
    from indexer.jobs.harvest import harvest_papers
    from indexer.sources.harvest.request import HarvestRequest

    for query in dict.fromkeys(filter(None, queries)):
        print_message(f"Fetching from PubMed: {query}")
        # The generated query has synonyms that PubMed may not find, and the user cannot edit it.
        request = HarvestRequest("pubmed", query, url, limit=limit, allow_query_changes=True)
        import_report, _, service_error = harvest_papers(settings, name, request)
        for notice in import_report.notices:
            print_message(f"{notice.location}: {notice.message}")
        print_message(f"{import_report.added:,} papers added.")
        if import_report.added + import_report.updated + import_report.unchanged >= limit:
            print_message(f"That is the limit of {limit:,}. The same command again fetches more.")
        if service_error:
            raise service_error


def _print_statement(finder: EvidenceFinder, include_comparison: bool) -> None:
    """Print the analysis of one statement, one page of its candidates and its PubMed query."""
    snapshot, statement = capture_snapshot(finder.collection), finder.analyzed_statement
    newest_date = snapshot.newest_date or "an unknown date"
    fields = {
        "Collection": f"{snapshot.paper_count:,} papers, the newest from {newest_date}",
        "Terms": "; ".join(
            f"{term.label} (+{len(term.narrower)} narrower)" if term.narrower else term.label
            for term in finder.searched_terms
        ),
        "Relations": "; ".join(claim.key for claim in statement.claims),
        "Dropped": "; ".join(item.label for item in statement.dropped),
        "Cited, but not in the collection": ", ".join(finder.cited.missing_identifiers),
        "Note": " ".join(finder.notes),
        "Found": f"{finder.total_count:,} papers, by the {finder.request.method} method",
    }
    for label, text in fields.items():
        print_paragraph(text and f"{label}: {text}")
    for rank, candidate in enumerate(finder.page_candidates, finder.plan.search.offset + 1):
        if rank - 1 == finder.undated_start:
            print_paragraph("Undated papers, which may be older:")
        record, sentence = candidate.paper.record, candidate.sentence
        print_result(
            rank,
            candidate.paper.title,
            record.retracted,
            join_details(record.year or "undated", candidate.paper.study.label, record.id),
            f"[{sentence.move or 'text'}] {sentence.text}" if sentence else "",
            f"Relation: {candidate.claim_match.label}" if candidate.claim_match else "",
            CONTRADICTION_HINT if candidate.may_contradict else "",
        )
    print_text()
    if include_comparison:
        header = ("method", "count", *(f"with {method}" for method in EVIDENCE_METHODS), "only", "cited")
        rows = [
            (
                row.method,
                row.paper_count,
                *row.overlap_by_method.values(),
                row.unique_count,
                row.recovered_count,
            )
            for row in compare_methods(finder)
        ]
        print_table(header, rows)
    print_text(f"PubMed: {finder.pubmed_query}")
    print_paragraph(CAVEAT)


def _print_guideline(results: Sequence[StatementResult]) -> None:
    """Print each method's recall, or its counts if no papers are known, and each statement's notes."""
    if score_rows := report.build_score_rows(results):
        print_table(report.SCORE_COLUMNS, score_rows)
    else:
        count_rows = [(result.name, *result.count_by_method.values()) for result in results]
        print_table(("statement", *EVIDENCE_METHODS), count_rows)
    for result in results:
        missing = ", ".join([*result.finder.cited.missing_identifiers, *result.missing_known_identifiers])
        for note in filter(None, (*result.notes, missing and f"Not in the collection: {missing}.")):
            print_paragraph(f"Statement {result.name}: {note}")
    print_paragraph(CAVEAT)
