"""The results page in a terminal."""

import click

from portal.cli.answers import print_answers
from portal.cli.context import build_search_parameters, run_with_plan
from portal.cli.options import (
    collection_option,
    filter_option,
    json_option,
    match_option,
    narrower_option,
    not_option,
    or_option,
    sort_option,
)
from portal.cli.output import join_details, print_json, print_paragraph, print_result, print_text
from portal.features.answers import answer_question
from portal.render.json.search import serialize_results
from portal.search.executor import SearchResults, execute_search
from portal.search.facets.registry import FACETS
from portal.search.hits import SearchHit
from portal.search.plan import SearchPlan

MAX_FACET_VALUES = 6
MAX_AUTHORS = 3


@click.command()
@click.argument("query", nargs=-1)
@collection_option
@filter_option
@or_option
@not_option
@sort_option
@click.option(
    "--view",
    default="papers",
    type=click.Choice(["papers", "sentences"]),
    show_default=True,
    help="What to list and count.",
)
@click.option(
    "--engine",
    default="fast",
    type=click.Choice(["fast", "intersect"]),
    show_default=True,
    help="`intersect` is the slower reference engine, with the same results.",
)
@narrower_option
@match_option
@click.option("--facets", metavar="NAME,...", help="Count only these facets, or none.")
@click.option("--limit", default=20, show_default=True, help="Results per page.")
@click.option("--page", default=1, show_default=True, help="The page number.")
@json_option
def search(query: tuple[str, ...], name: str, as_json: bool, **search_options: object) -> None:
    """Show the results page in the terminal. --json gives each facet value as a filter takes it."""

    def execute_and_print(plan: SearchPlan) -> None:
        results = execute_search(plan)
        if as_json:
            print_json(serialize_results(results, f"/api/{name}/search"))
        else:
            _print_results(results)

    run_with_plan(name, build_search_parameters(query, **search_options), execute_and_print)


def _print_results(results: SearchResults) -> None:
    """Print the total, the analysis of the query, one page of hits and the facets."""
    print_text(f"{results.total:,} {results.plan.search.view}")
    query = results.plan.analyzed_query
    for term in () if query.is_strategy else query.terms:
        kind = "concept" if term.sense.is_concept else "term"
        print_text(f'"{term.text}" is read as the {kind} {term.sense.label}.')
    for reading in (*query.readings, *(comparison.reading for comparison in query.comparisons)):
        print_text(f"Read as {reading}.")
    for line, count in results.line_counts:
        print_paragraph(line.text, f"{line.number:>3}. {count:>9,}  ", " " * 16)
    if results.undated_count:
        print_text(f"{results.undated_count:,} papers without a precise enough date are left out.")
    if answered := answer_question(results.plan):
        print_answers(answered)
    _print_hits(results.hits, results.plan.search.offset + 1)
    if results.related_hits:
        print_text("\nRelated papers, which match only a part of the query (--match related includes them):")
        _print_hits(results.related_hits, results.total + 1)
    print_text()
    for facet_name, values in results.facets.items():
        if any(value.value for value in values):
            labels = ", ".join(f"{value.label} ({value.count:,})" for value in values[:MAX_FACET_VALUES])
            print_paragraph(f"{FACETS[facet_name].title} [{facet_name}]: {labels}")


def _print_hits(hits: list[SearchHit], first_rank: int) -> None:
    """Print each of `hits` with its authors and its sentence, numbered from `first_rank`."""
    for rank, hit in enumerate(hits, first_rank):
        record = hit.paper.record
        authors = "; ".join(author.name for author in record.authors[:MAX_AUTHORS])
        if len(record.authors) > MAX_AUTHORS:
            authors += " et al."
        sentence = f"[{hit.sentence.move or 'text'}] {hit.sentence.text}" if hit.sentence else ""
        details = join_details(authors, record.year, record.id)
        print_result(rank, hit.paper.title, record.retracted, details, sentence)
