"""The options that several commands share."""

from pathlib import Path

import click

DEFAULT_COLLECTION = "papers"


def _resolve_collection_name(ctx: click.Context, parameter: click.Parameter, name: str | None) -> str:
    """Return the collection's name from -c, which may come before or after the command."""
    return name or (ctx.parent and ctx.parent.params.get("name")) or DEFAULT_COLLECTION


def _parse_column_mapping(
    ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    """Return the FIELD=COLUMN `pairs` of --map as a dictionary."""
    if invalid_pairs := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{invalid_pairs[0]!r} is not FIELD=COLUMN, as in abstract=Summary.")
    return dict(pair.split("=", 1) for pair in pairs)


collection_option = click.option(
    "-c",
    "--collection",
    "name",
    metavar="NAME",
    callback=_resolve_collection_name,
    help=f"The collection.  [default: {DEFAULT_COLLECTION}]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, as the API returns it.")
plain_json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print JSON."
)  # without an API route
paths_argument = click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
map_option = click.option(
    "--map",
    "columns",
    multiple=True,
    metavar="FIELD=COLUMN",
    callback=_parse_column_mapping,
    help="Read a field from this column.",
)
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of text files that are not Unicode, such as windows-1250.",
)
ontology_option = click.option(
    "--ontology",
    "ontologies",
    multiple=True,
    metavar="FILE_OR_NAME",
    help="An ontology file, or starter, physh, uat or mesh.",
)
filter_option = click.option(
    "-f",
    "--filter",
    "filters",
    multiple=True,
    metavar="FACET:VALUE",
    help="Require a value, such as year:2020-.",
)
or_option = click.option(
    "--or", "alternatives", multiple=True, metavar="FACET:VALUE", help="Require one of these values."
)
not_option = click.option(
    "--not", "exclusions", multiple=True, metavar="FACET:VALUE", help="Exclude a value."
)
narrower_option = click.option(
    "--narrower/--no-narrower", default=True, help="Also match narrower concepts.  [default: on]"
)
sort_option = click.option(
    "--sort",
    default="relevance",
    type=click.Choice(["relevance", "newest", "oldest"]),
    show_default=True,
    help="The order of the papers.",
)
match_option = click.option(
    "--match",
    default="exact",
    type=click.Choice(["exact", "related"]),
    help="With `related`, the best partial matches are in the result.",
)
