"""The values that papers report for a property, in a terminal."""

import click

from facetry.parameters import encode_options
from facetry.quantities.formatting import append_unit, format_magnitude
from portal.cli.context import build_search_parameters, run_with_plan
from portal.cli.options import collection_option, filter_option, json_option, not_option, or_option
from portal.cli.output import join_details, print_json, print_result, print_text
from portal.features.quantities.service import (
    MAX_VALUE_LIMIT,
    QuantityRequest,
    ReportedValue,
    ValueSelection,
    select_values,
)
from portal.render.json.quantities import serialize_values, write_values_csv
from portal.search.plan import SearchPlan

DEFAULT_TEXT_LIMIT = 20


@click.command()
@click.argument("words", metavar="PROPERTY", nargs=-1, required=True)
@collection_option
@click.option("--min", metavar="NUMBER", help="The minimum value.")
@click.option("--max", metavar="NUMBER", help="The maximum value.")
@click.option("--unit", help="The unit of --min, --max and the printed values.")
@click.option("-q", "--query", default="", help="Only the papers of this search.")
@filter_option
@or_option
@not_option
@click.option(
    "--list",
    default="newest",
    type=click.Choice(["newest", "highest", "lowest"]),
    show_default=True,
    help="The order of the values.",
)
@click.option(
    "--limit",
    type=int,
    help=f"Values per page.  [default: {DEFAULT_TEXT_LIMIT}; with --json, {MAX_VALUE_LIMIT}]",
)
@click.option("--page", default=1, show_default=True, help="The page number.")
@click.option("--csv", "as_csv", is_flag=True, help="Print all values as CSV.")
@json_option
def quantities(
    words: tuple[str, ...], name: str, query: str, as_json: bool, as_csv: bool, **options: object
) -> None:
    """List the values that papers report for a property, given by its name or its symbol."""
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, not both.")
    filters = {key: options.pop(key) for key in ("filters", "alternatives", "exclusions")}
    defaults = {"property": " ".join(words), "limit": MAX_VALUE_LIMIT if as_json else DEFAULT_TEXT_LIMIT}
    request = QuantityRequest.from_parameters([*encode_options(defaults), *encode_options(options)])

    def select_and_print(plan: SearchPlan) -> None:
        selection = select_values(plan, request)
        if as_json:
            print_json(serialize_values(selection, request))
        elif as_csv:
            for line in write_values_csv(selection, request.order):
                click.echo(line, nl=False)
        else:
            _print_values(selection, request)

    run_with_plan(name, build_search_parameters([query], **filters), select_and_print)


def _print_values(selection: ValueSelection, request: QuantityRequest) -> None:
    """Print the totals of `selection`, and the page of values that `request` asks for."""
    print_text(
        f"{selection.interval.describe()}: {selection.total:,} values in {selection.paper_count:,} papers"
    )
    for unit, total in selection.other_units:
        print_text(f"{total:,} more do not convert. List them with --unit '{unit or 1}'.")
    for rank, (value, paper) in enumerate(
        selection.fetch_page(request), (request.page - 1) * request.limit + 1
    ):
        heading = join_details(append_unit(_format_numbers(value), selection.interval.unit), value.entity)
        sentence = paper.annotation.sentences[value.sentence_index].text
        print_result(
            rank,
            heading,
            value.is_retracted,
            sentence,
            join_details(paper.title, paper.record.year, paper.id),
        )


def _format_numbers(value: ReportedValue) -> str:
    """Return the numbers of `value`: "73 (72 to 74)", "5 to 9" or "< 0.1"."""
    centre, low, high = (
        None if number is None else format_magnitude(number)
        for number in (value.value, value.low, value.high)
    )
    if centre:
        return f"{centre} ({low} to {high})" if low and high else centre
    prefix = "not " if value.kind == "excluded" else ""
    return prefix + (f"{low} to {high}" if low and high else f"> {low}" if low else f"< {high}")
