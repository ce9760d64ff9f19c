"""Commands that list, configure and delete the collections of a home directory."""

import sys

import click

from facetry.errors import InputError
from facetry.progress import print_message
from facetry.settings import Settings
from indexer.jobs.collections import delete_collection, list_collections, require_collection, update_profile
from indexer.store.paths import list_collection_names
from portal.cli.options import collection_option
from portal.cli.output import print_json, print_text


@click.group()
@collection_option
def collections(name: str) -> None:
    pass


@collections.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each whole profile.")
def print_collections(as_json: bool) -> None:
    """List the collections in FACETRY_HOME."""
    entries = list_collections(Settings.from_environment().home)
    if as_json:
        print_json(entries)
        return
    if not entries:
        print_message("There is no collection yet. `facetry index FILE_OR_DIRECTORY` makes one.")
    name_width = max((len(entry.name) for entry in entries), default=0)
    for entry in entries:
        size_text = "damaged" if entry.paper_count is None else f"{entry.paper_count:,} papers"
        audience = "restricted" if entry.profile.restricted else "published"
        visibility = audience if entry.profile.published else "unpublished"
        print_text(
            f"{entry.name:<{name_width}}  {size_text:>16}  {visibility:<11}  {entry.profile.title}".rstrip()
        )


@collections.command("set")
@click.argument("name_argument", metavar="[NAME]", required=False)
@collection_option
@click.option("--title", help="The title that the portal shows.")
@click.option("--contact", help="The contact that the portal shows to readers.")
@click.option("--published/--unpublished", default=None, help="Whether the portal shows it.")
@click.option(
    "--restricted/--public", default=None, help="Whether reading needs a sign-in or an allowed network."
)
@click.option(
    "--export-abstracts/--no-export-abstracts", default=None, help="Whether exports include abstracts."
)
@click.option("--open-full-text/--closed-full-text", default=None, help="Whether readers see whole texts.")
@click.option(
    "--no-embeddings",
    "embedding_model",
    flag_value="",
    default=None,
    help="Drop the sentence embeddings at the next reindex.",
)
def set_profile(name_argument: str | None, name: str, **profile_options: str | bool | None) -> None:
    """Set a collection's profile, also before its first import. Changes take effect at once."""
    home, name = Settings.from_environment().home, name_argument or name
    if not (changes := {field: value for field, value in profile_options.items() if value is not None}):
        raise click.UsageError("Give at least one option to set.")
    existed = name in list_collection_names(home)
    update_profile(home, name, changes)
    print_message(
        f"{name} is changed."
        if existed
        else f"There was no collection {name!r}. The profile applies from its first import."
    )


@collections.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
def delete(name: str, yes: bool) -> None:
    """Delete a collection permanently: its records, its decisions and its cores in Solr."""
    settings = Settings.from_environment()
    require_collection(settings.home, name)
    if not yes:
        if not sys.stdin.isatty():
            raise InputError(f"Nothing was deleted. Add --yes to delete {name!r} permanently.")
        click.confirm(f"Permanently delete {name!r} and all its records?", abort=True, err=True)
    delete_collection(settings, name)
    print_message(f"{name} is deleted.")
