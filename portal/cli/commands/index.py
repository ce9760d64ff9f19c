"""Commands that change which papers are published."""

from contextlib import ExitStack
from pathlib import Path

import click

from facetry.errors import InputError
from facetry.progress import print_message
from facetry.settings import Settings
from indexer.jobs.build import reindex_collection
from indexer.jobs.collections import read_collection_info
from indexer.jobs.corrections import erase_records, set_papers_removed, undo_import
from indexer.jobs.import_files import ImportOptions, index_files, publish_pending, simulate_import
from indexer.store.imports import ImportReport
from portal.cli.commands.serve import Listener, add_listener_options
from portal.cli.options import collection_option, encoding_option, map_option, ontology_option, paths_argument
from portal.cli.output import print_text
from solr_config.connection import connect_to_solr

MAX_ITEMS_SHOWN = 10  # of each list in an import's report, which the store keeps in full

embeddings_option = click.option(
    "--embeddings", is_flag=True, help="Compute sentence embeddings of passages, in later imports too."
)
unpublished_option = click.option("--unpublished", is_flag=True, help="Hide the collection from the portal.")


@click.command()
@paths_argument
@collection_option
@ontology_option
@map_option
@encoding_option
@embeddings_option
@unpublished_option
@click.option("--dry-run", is_flag=True, help="Print the import report without changing anything.")
@click.option("--serve", "serve_afterwards", is_flag=True, help="Start the portal after the import.")
@add_listener_options
def index(
    paths: tuple[Path, ...],
    name: str,
    ontologies: tuple[str, ...],
    columns: dict[str, str],
    encoding: str | None,
    embeddings: bool,
    unpublished: bool,
    dry_run: bool,
    serve_afterwards: bool,
    listener: Listener,
) -> None:
    settings = Settings.from_environment()
    with ExitStack() as stack:
        if serve_afterwards:  # so that a busy port fails before the import, and Solr starts only once
            stack.enter_context(listener.bind())
            solr = stack.enter_context(connect_to_solr(settings))
        options = ImportOptions(ontologies, embeddings, unpublished)
        if dry_run:
            report, import_id = simulate_import(settings, name, paths, options, columns, encoding), None
        else:
            report, import_id = index_files(settings, name, paths, options, columns, encoding)
        print_report(report, import_id, "Dry run" if dry_run else name)
        if report.closed_texts and not dry_run:
            _print_closed_texts_notice(settings, name, report.closed_texts)
        if serve_afterwards:
            listener.serve(settings, solr, "" if dry_run else name)
    raise_for_rejections(report, dry_run)


def _print_closed_texts_notice(settings: Settings, name: str, closed_count: int) -> None:
    """Print how to open `closed_count` full texts, unless the collection `name` has opened all of them."""
    if not read_collection_info(settings.home, name).profile.open_full_text:
        print_message(
            f"Closed full texts: {closed_count:,}. They state no Creative Commons licence, so "
            "anonymous readers see where they match, but not their words. If you may share them, run "
            f"`facetry collections set {name} --open-full-text`."
        )


def print_report(report: ImportReport, import_id: int | None, heading: str) -> None:
    """Print the details of `report` to stderr, and its summary to stdout after `heading`."""
    for rejection in report.rejected:
        print_message(f"Rejected {rejection.location}: {rejection.reason}")
    for record_id, paper_id in report.renamed[:MAX_ITEMS_SHOWN]:
        print_message(f"The id {record_id!r} is another paper's, so this one is {paper_id!r}.")
    if omitted_count := len(report.renamed[MAX_ITEMS_SHOWN:]):
        print_message(f"{omitted_count:,} more were renamed: see `facetry status --json`.")
    for notice in report.notices:
        print_message(f"{notice.location}: {notice.message}")
    for method, merges in (("title", report.by_title), ("identifier", report.by_identifier)):
        # A dry run's report is not stored, so it is printed in full.
        shown_merges = merges[:MAX_ITEMS_SHOWN] if import_id else merges
        for title, paper_id in shown_merges:
            print_message(f"Merged by {method} into {paper_id!r}: {title}")
        if omitted_count := len(merges) - len(shown_merges):
            print_message(f"{omitted_count:,} more were merged by {method}: see `facetry status --json`.")
    if report.doubtful:
        print_message(
            f"Possible duplicates, kept apart: {report.doubtful:,}. See `facetry record duplicates`."
        )
    if report.kept_removed:
        print_message("Removed papers were not added again. `facetry remove --undo ID` restores one.")
    import_note = f" (import {import_id})" if import_id else ""
    print_text(f"{heading}: {report.format_summary()}{import_note}.")


def raise_for_rejections(report: ImportReport, is_dry_run: bool = False) -> None:
    """Raise InputError if `report` has rejections, so that the exit status shows them."""
    if report.rejected:
        is_imported = report.record_count and not is_dry_run
        outcome = "The rest was taken in." if is_imported else "Nothing was taken in."
        raise InputError(f"{len(report.rejected):,} rejected, as listed above. {outcome}")


@click.command()
@collection_option
@click.option("--pending", is_flag=True, help="Only finish what an interrupted command left unpublished.")
def reindex(name: str, pending: bool) -> None:
    if pending:
        publish_pending(Settings.from_environment(), name)
        print_message(f"{name} has nothing left to publish.")
        return
    reindex_collection(Settings.from_environment(), name)
    print_message(f"{name} is rebuilt and published.")


@click.command()
@click.argument("ids", nargs=-1)
@collection_option
@click.option(
    "--import", "import_id", type=click.IntRange(1, 2**62), help="Undo this import, its merges included."
)
@click.option("--undo", is_flag=True, help="Restore removed papers.")
@click.option("--erase", is_flag=True, help="Delete the papers from the store. This cannot be undone.")
def remove(ids: tuple[str, ...], name: str, import_id: int | None, undo: bool, erase: bool) -> None:
    """Remove papers, by any of their ids. Later imports and harvests do not add them again."""
    settings = Settings.from_environment()
    if bool(ids) == bool(import_id) or (import_id and undo):
        raise click.UsageError("Give the papers' ids, or --import with an import's number.")
    if erase and (undo or import_id):
        raise click.UsageError("--erase takes papers' ids, and neither --undo nor --import.")
    if erase:
        paper_count = erase_records(settings, name, ids)
        print_message(
            f"Erased: {paper_count:,}. Earlier backups still hold them, and an import can add them again."
        )
    elif import_id:
        paper_count = undo_import(settings, name, import_id)
        print_message(f"Import {import_id} is undone. It affected {paper_count:,} papers.")
    else:
        paper_count = set_papers_removed(settings, name, ids, is_removed=not undo)
        print_message(f"{'Brought back' if undo else 'Removed'}: {paper_count:,}.")
