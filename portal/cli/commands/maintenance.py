"""Commands that inspect, verify, back up and restore a collection."""

from pathlib import Path

import click
from click.core import ParameterSource

from facetry.errors import StoreError
from facetry.progress import print_message
from facetry.settings import Settings
from indexer.jobs.backup import create_backup, restore_backup
from indexer.jobs.status import get_collection_status
from indexer.jobs.verify import verify_collection
from indexer.store.store import Store
from portal.cli.options import collection_option
from portal.cli.output import print_json, print_text
from solr_config.connection import connect_to_solr

MAX_IMPORTS_SHOWN = 5


@click.command()
@collection_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each import's whole report.")
def status(name: str, as_json: bool) -> None:
    settings = Settings.from_environment()
    with Store.open(settings.home, name) as store, connect_to_solr(settings) as solr:
        collection_status = get_collection_status(store, solr)
    if as_json:
        print_json(collection_status)
        return
    for label, value in collection_status.format_fields():
        print_text(f"{label + ':':<13}{value}")
    if collection_status.imports:
        print_text("Latest imports:")
    for entry in collection_status.imports[:MAX_IMPORTS_SHOWN]:
        print_text(f"{entry.id:>5}  {entry.started}  {entry.source}\n       {entry.report.format_summary()}")


@click.command()
@collection_option
@click.option("--repair", is_flag=True, help="Republish whatever differs from the store.")
def verify(name: str, repair: bool) -> None:
    """Check the store, the catalog and every core against each other."""
    result = verify_collection(Settings.from_environment(), name, repair)
    for problem in result.repaired:
        print_text(f"Found: {problem}")
    for problem in result.remaining:
        print_text(str(problem))
    if result.remaining:
        next_command = f"reindex -c {name}" if repair else f"verify -c {name} --repair"
        raise StoreError(
            f"{name} needs repair. Its store is sound, so nothing is lost: run `facetry {next_command}`."
        )
    outcome = "is repaired" if result.repaired else "is sound"
    print_text(f"{name} {outcome}: the store, the catalog and Solr agree on {result.paper_count:,} papers.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@collection_option
def backup(file: Path, name: str) -> None:
    """Back up a collection to one file. The portal and other commands can run during the backup."""
    manifest = create_backup(Settings.from_environment(), name, file)
    print_message(f"{name}, with {manifest.paper_count:,} papers, is backed up in {file}.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "-c",
    "--collection",
    "name",
    metavar="NAME",
    help="The collection to restore to.  [default: the backup's own]",
)
@click.option("--overwrite", is_flag=True, help="Replace the collection of that name.")
@click.pass_context
def restore(ctx: click.Context, file: Path, name: str | None, overwrite: bool) -> None:
    """Restore a collection from a backup, and publish it."""
    if ctx.parent and ctx.parent.get_parameter_source("name") == ParameterSource.COMMANDLINE:
        name = name or ctx.parent.params["name"]
    manifest = restore_backup(Settings.from_environment(), file, name, overwrite)
    print_message(
        f"{manifest.collection} is restored, with the {manifest.paper_count:,} papers "
        f"that it had at {manifest.created_at}."
    )
