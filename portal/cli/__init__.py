"""The `facetry` command. A command's module is imported only when it runs, so `--help` is instant."""

import importlib
import signal
import sqlite3
import sys

import click

from facetry.errors import FacetryError, InputError
from facetry.settings import Settings
from facetry.system_errors import describe_failure
from portal.cli.options import collection_option
from portal.cli.quoting_hint import build_quoting_hint

# command: (module, one-line help)
COMMANDS = {
    "demo": ("serve", "Index the bundled sample, then serve it."),
    "index": ("index", "Add or update papers from files or directories."),
    "serve": ("serve", "Serve every collection."),
    "search": ("search", "Show the results page in the terminal."),
    "export": ("export", "Print a search's papers as RIS, BibTeX, CSL-JSON or CSV, or its triples."),
    "summarize": ("summarize", "Summarise a concept in cited sentences."),
    "findings": ("findings", "Sort papers by the effect that they report of one thing on another."),
    "passages": ("passages", "Find the paragraphs that answer a question."),
    "evidence": ("evidence", "Find the papers that are relevant to a guideline statement."),
    "quantities": ("quantities", "List the values that papers report for a property."),
    "read": ("inspect", "Print the records that the importer reads, as JSON Lines."),
    "annotate": ("inspect", "Print the annotation of each paper, as JSON Lines."),
    "harvest": ("harvest", "Fetch papers from arXiv, PubMed or an OAI-PMH repository."),
    "status": ("maintenance", "Show a collection's counts, ontologies and imports."),
    "verify": ("maintenance", "Check the store against Solr."),
    "reindex": ("index", "Rebuild a collection's index beside the live one, then switch to it."),
    "remove": ("index", "Remove papers, or undo an import."),
    "record": ("record", "Show, correct, split or merge papers, and review possible duplicates."),
    "backup": ("maintenance", "Back up a collection to one file."),
    "restore": ("maintenance", "Restore a collection from a backup."),
    "collections": ("collections", "List, configure or delete collections."),
    "tokens": ("tokens", "Create, list or revoke the tokens of a collection's API and feeds."),
    "alerts": ("alerts", "Mail readers the new papers of their saved searches, and retractions."),
    "mcp": ("mcp", "Serve AI assistants by the Model Context Protocol, on stdio."),
    "ontology": ("ontology", "Manage a collection's ontologies."),
    "solr": ("solr", "Start or stop the local Solr, or open its admin UI."),
}
QUERY_COMMANDS = ("search", "export", "passages")


class _LazyCommandGroup(click.Group):
    """Loads each of COMMANDS on demand, and prints expected errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"portal.cli.commands.{COMMANDS[cmd_name][0]}"), cmd_name
        )
        command.help = command.help or COMMANDS[cmd_name][1]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        arguments = list(ctx.args)
        try:
            return self._invoke_command(ctx)
        except click.ClickException as error:
            if ctx.invoked_subcommand in QUERY_COMMANDS and (hint := build_quoting_hint(error, arguments)):
                raise click.UsageError(f"{error.format_message()}\n{hint}") from None
            raise

    def _invoke_command(self, ctx: click.Context) -> object:
        """Run the command of `ctx`, and raise an expected error as a `ClickException`."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # stdout was closed; click exits without a message
        except InputError as error:  # it may be about the settings, which then cannot be read
            raise click.ClickException(str(error)) from None
        except (FacetryError, OSError, sqlite3.DatabaseError) as error:
            raise click.ClickException(describe_failure(error, Settings.from_environment().home)) from None


@click.group(
    cls=_LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@collection_option
@click.version_option(package_name="facetry")
def cli(name: str) -> None:
    """Semantic faceted search for scientific papers."""


def main() -> None:
    """Run the command line."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # unwind, to release Solr
    cli(prog_name="facetry")
