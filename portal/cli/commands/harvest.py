"""Commands that fetch papers from a service."""

from collections.abc import Callable
from functools import wraps

import click

from facetry.settings import Settings
from indexer.jobs.harvest import harvest_papers
from indexer.jobs.import_files import ImportOptions
from indexer.sources.harvest.request import HarvestRequest
from portal.cli.commands.index import (
    embeddings_option,
    print_report,
    raise_for_rejections,
    unpublished_option,
)
from portal.cli.options import collection_option, ontology_option

url_option = click.option("--url", default="", help="A base URL to use instead of the service's.")
set_option = click.option("--set", default="", help="An OAI-PMH set.")


def make_harvest_command(command: Callable[[], None]) -> Callable[..., None]:
    """Return `command` with the shared options and a body that harvests the service of the same name."""

    @collection_option
    @click.option(
        "--limit",
        type=click.IntRange(1),
        help="The most records to fetch. The next run continues from there.",
    )
    @click.option(
        "--since",
        default="",
        metavar="DATE",
        help="Fetch no records older than this date: 2024, 2024-05 or 2024-05-17.",
    )
    @ontology_option
    @embeddings_option
    @unpublished_option
    @wraps(command)
    def run_harvest(
        name: str,
        limit: int | None,
        ontologies: tuple[str, ...],
        embeddings: bool,
        unpublished: bool,
        allow_query_changes: bool = False,
        **request_options: str,
    ) -> None:
        if (
            not any(request_options.get(option, "").strip() for option in ("query", "set", "url", "since"))
            and not limit
        ):
            raise click.UsageError("Give a query or --set to select the records to fetch.")
        request = HarvestRequest(
            command.__name__, limit=limit, allow_query_changes=allow_query_changes, **request_options
        )
        options = ImportOptions(ontologies, embeddings, unpublished)
        report, import_id, service_error = harvest_papers(Settings.from_environment(), name, request, options)
        print_report(report, import_id, name)
        if service_error:
            raise service_error
        raise_for_rejections(report)

    return run_harvest


@click.group()
@collection_option
def harvest(name: str) -> None:
    """Fetch papers from a service. The same command again fetches only what is new."""


@harvest.command()
@click.argument("query", default="")
@set_option
@url_option
@make_harvest_command
def arxiv() -> None:
    """Fetch an arXiv search, such as "cat:astro-ph.CO"; or, with --set, a whole archive through OAI-PMH."""


@harvest.command()
@click.argument("query")
@click.option(
    "--allow-query-changes",
    is_flag=True,
    help="Harvest even if PubMed does not find a term, phrase or field.",
)
@url_option
@make_harvest_command
def pubmed() -> None:
    """Fetch a PubMed search, such as "asthma[mh]". NCBI_API_KEY makes it faster."""


@harvest.command()
@click.argument("url")
@set_option
@click.option("--prefix", default="", help="The metadata format.  [default: oai_dc]")
@make_harvest_command
def oai() -> None:
    """Fetch from the OAI-PMH repository at the base URL."""
