"""Passage search in a terminal."""

import click

from facetry.settings import Settings
from portal.cli.context import build_search_parameters, run_with_plan
from portal.cli.options import collection_option, filter_option, json_option, not_option, or_option
from portal.cli.output import (
    join_details,
    print_json,
    print_notices,
    print_paragraph,
    print_result,
    print_text,
)
from portal.features.passages.service import PassageOptions, PassageResults, search_passages
from portal.render.json.passages import serialize_passage_results
from portal.search.plan import SearchPlan


@click.command()
@click.argument("query", nargs=-1, required=True)
@collection_option
@filter_option
@or_option
@not_option
@click.option("--expand/--no-expand", default=True, help="Add terms from the first results.  [default: on]")
@click.option("--drop", multiple=True, metavar="TERM", help="Do not add this term.")
@click.option("--limit", default=20, show_default=True, help="Passages to print.")
@json_option
def passages(query: tuple[str, ...], name: str, as_json: bool, **search_options: object) -> None:
    parameters = build_search_parameters(query, **search_options)
    passage_options = PassageOptions.from_parameters(parameters)

    def execute_and_print(plan: SearchPlan) -> None:
        results = search_passages(plan, passage_options, Settings.from_environment().cache, is_export=as_json)
        print_notices([notice for notice in results.notices if notice not in plan.notices])
        if as_json:
            print_json(serialize_passage_results(results, plan.collection.catalog))
        else:
            _print_passages(results)

    run_with_plan(name, parameters, execute_and_print)


def _print_passages(results: PassageResults) -> None:
    """Print the terms that expansion added, and each passage under its paper."""
    if not results.hits:
        print_text("No passage matches.")
    added_terms = {"concepts": results.ranking.expansion.concepts, "words": results.ranking.added_words}
    for kind, terms in added_terms.items():
        if terms:
            print_paragraph(f"Added {kind}: {', '.join(terms)}")
    for rank, hit in enumerate(results.hits, 1):
        record = hit.paper.record
        page = f"page {hit.page}" if hit.page else ""
        details = join_details(record.id, record.year, hit.section, page)
        print_result(rank, hit.paper.title, record.retracted, details, hit.excerpt.text)
