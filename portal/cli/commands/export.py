"""The `export` command: a search's papers in a format for other tools."""

import sys

import click

from facetry.progress import print_message
from portal.cli.context import build_search_parameters, run_with_plan
from portal.cli.options import (
    collection_option,
    filter_option,
    match_option,
    narrower_option,
    not_option,
    or_option,
    sort_option,
)
from portal.render.exports import EXPORT_FORMATS
from portal.render.exports.selection import select_references


@click.command()
@click.argument("query", nargs=-1)
@collection_option
@click.option(
    "--format",
    "format_name",
    default="ris",
    show_default=True,
    type=click.Choice(list(EXPORT_FORMATS)),
    help="The output format.",
)
@filter_option
@or_option
@not_option
@sort_option
@narrower_option
@match_option
@click.option(
    "--id", "paper_ids", multiple=True, metavar="ID", help="Export these papers instead of a search."
)
def export(
    query: tuple[str, ...], name: str, format_name: str, paper_ids: tuple[str, ...], **search_options: object
) -> None:
    """Print all of a search's papers, or their triples. Without a query, the whole collection."""
    paper_count, references = run_with_plan(
        name,
        build_search_parameters(query, **search_options),
        lambda plan: select_references(plan, paper_ids, EXPORT_FORMATS[format_name].detail),
    )
    output = sys.stdout.buffer  # UTF-8 and the format's own line ends, whatever the locale
    output.writelines(chunk.encode() for chunk in EXPORT_FORMATS[format_name].write(references))
    output.flush()
    print_message(f"Exported {paper_count:,} paper{'' if paper_count == 1 else 's'}.")
