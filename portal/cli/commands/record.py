"""The `record` commands, which show and correct single papers."""

from typing import Any

import click

from facetry.models.record import Record, record_to_dict
from facetry.progress import print_message
from facetry.settings import Settings
from indexer.jobs import corrections
from indexer.sources.field_edits import RECORD_FIELD_BY_NAME, format_field
from indexer.store.linkage.review import list_doubtful_pairs
from indexer.store.overrides.history import PaperHistory, load_paper_history
from indexer.store.overrides.table import Override
from indexer.store.papers import load_merged_record, resolve_single_paper
from indexer.store.store import Store
from portal.cli.options import collection_option, plain_json_option
from portal.cli.output import join_details, print_json, print_paragraph, print_text

RECORD_FIELDS = tuple(dict.fromkeys(RECORD_FIELD_BY_NAME.values()))
FIELD_INDENT = " " * 2

IdPairs = tuple[tuple[str, str], ...]

id_argument = click.argument("identifier", metavar="ID")
ids_argument = click.argument("identifiers", metavar="ID ID...", nargs=-1, required=True)


@click.group()
@collection_option
def record(name: str) -> None:
    pass


@record.command("show")
@id_argument
@collection_option
@plain_json_option
def show_record(identifier: str, name: str, as_json: bool) -> None:
    """Show a paper, its source records and its overrides."""
    with Store.open(Settings.from_environment().home, name) as store:
        history = load_paper_history(store, resolve_single_paper(store, identifier))
    if as_json:
        print_json(_serialize_history(history))
    else:
        _print_history(history)


@record.command("edit", context_settings={"allow_extra_args": True})
@id_argument
@click.option("--set", "pairs", multiple=True, required=True, metavar="FIELD=VALUE", help="A new value.")
@collection_option
@click.pass_context
def edit_record(context: click.Context, identifier: str, pairs: tuple[str, ...], name: str) -> None:
    """Override fields of a paper. They have the names that --map takes.

    Separate authors or keywords with semicolons. An empty value clears its field.
    """
    values = {}
    for pair in (*pairs, *context.args):
        field, separator, value = pair.partition("=")
        if not separator:
            raise click.BadParameter(f"{pair!r} is not FIELD=VALUE, as in year=2024.", param_hint="--set")
        values[field] = value
    paper_id = corrections.edit_record(Settings.from_environment(), name, identifier, values)
    print_message(f"{paper_id!r} is corrected and published.")


@record.command("split")
@id_argument
@collection_option
def split_record(identifier: str, name: str) -> None:
    """Make one paper of each source record, and print their ids. Later imports do not merge them."""
    for paper_id in corrections.split_record(Settings.from_environment(), name, identifier):
        print_text(paper_id)


@record.command("merge")
@ids_argument
@collection_option
def merge_duplicates(identifiers: tuple[str, ...], name: str) -> None:
    """Merge papers into one, and print its id. The other ids still resolve to it."""
    print_text(corrections.merge_duplicates(Settings.from_environment(), name, identifiers))


@record.command("distinct")
@ids_argument
@collection_option
def mark_distinct(identifiers: tuple[str, ...], name: str) -> None:
    """Mark papers as distinct, which removes them from the list of possible duplicates."""
    corrections.mark_records_distinct(Settings.from_environment(), name, identifiers)
    print_message("These papers stay apart.")


@record.command("review")
@click.option("--merge", "merges", nargs=2, multiple=True, metavar="ID ID", help="Merge these two papers.")
@click.option(
    "--distinct",
    "distinctions",
    nargs=2,
    multiple=True,
    metavar="ID ID",
    help="Mark these two papers as distinct.",
)
@collection_option
def review_duplicates(merges: IdPairs, distinctions: IdPairs, name: str) -> None:
    """Decide on many pairs of possible duplicates, and publish once."""
    if not (merges or distinctions):
        raise click.UsageError("Give --merge or --distinct for at least one pair.")
    corrections.review_duplicates(Settings.from_environment(), name, merges, distinctions)
    print_message(f"Pairs merged: {len(merges):,}. Pairs kept apart: {len(distinctions):,}.")


@record.command("undo")
@id_argument
@click.option(
    "--override", "override_id", type=click.IntRange(1), help="Undo only the override with this number."
)
@collection_option
def undo_overrides(identifier: str, override_id: int | None, name: str) -> None:
    """Drop a paper's edits, splits and merges."""
    for override in corrections.undo_overrides(Settings.from_environment(), name, identifier, override_id):
        print_message(f"Undone: {_describe_override(override)}")


@record.command("duplicates")
@collection_option
@plain_json_option
def list_duplicates(name: str, as_json: bool) -> None:
    """List the pairs of papers that may be duplicates, the likeliest first."""
    with Store.open(Settings.from_environment().home, name) as store:
        pairs = [
            [load_merged_record(store, paper_id) or Record() for paper_id in (pair.first_id, pair.second_id)]
            for pair in list_doubtful_pairs(store)
        ]
    if as_json:
        print_json([[record_to_dict(paper) for paper in pair] for pair in pairs])
        return
    for pair in pairs:
        for paper in pair:
            first_author = paper.authors[0].name if paper.authors else ""
            citation = join_details(first_author, paper.year, paper.journal, paper.volume, paper.pages)
            print_paragraph(join_details(paper.id, paper.title, citation))
        print_text()
    hint = " Decide with `facetry record merge` or `facetry record distinct`." if pairs else ""
    print_message(f"Pairs to review: {len(pairs):,}.{hint}")


def _serialize_history(history: PaperHistory) -> dict[str, Any]:
    """Return the JSON of `facetry record show`."""
    return {
        "id": history.paper_id,
        "paper": history.record and record_to_dict(history.record),
        "removed": history.is_removed,
        "added": history.added_time,
        "records": [
            {
                "record": record_to_dict(source.record),
                "state": source.state,
                "imports": [
                    {"id": import_id, "source": source_name, "time": time, "deleted": is_deletion}
                    for import_id, source_name, time, is_deletion in source.occurrences
                ],
            }
            for source in history.sources
        ],
        "overrides": [override for override in history.overrides if not override.undone_at],
        "history": history.overrides,
    }


def _print_history(history: PaperHistory) -> None:
    """Print the paper's fields, then each source record with its imports, then the overrides."""
    state = " (removed)" if history.is_removed else "" if history.record else " (deleted by its source)"
    print_text(f"Paper {history.paper_id}{state}, added {history.added_time}")
    if history.record:
        _print_fields(history.record, history.edited_fields)
    for number, source in enumerate(history.sources, 1):
        print_text(f"\nSource record {number} ({source.state})")
        for occurrence in source.occurrences:
            verb = "deleted by" if occurrence.is_deletion else "from"
            print_text(f"  {verb} import {occurrence.import_id}, {occurrence.time}: {occurrence.source}")
        _print_fields(source.record, [])
    if history.overrides:
        print_text("\nOverrides")
    for override in history.overrides:
        undone = f" (undone {override.undone_at})" if override.undone_at else ""
        print_paragraph(f"{_describe_override(override)}, {override.created_at}{undone}", FIELD_INDENT)


def _print_fields(paper: Record, edited_fields: list[str]) -> None:
    """Print the fields of `paper` that have a value or are among `edited_fields`."""
    for field in RECORD_FIELDS:
        if getattr(paper, field) or field in edited_fields:
            label = f"{field} (edited)" if field in edited_fields else field
            print_paragraph(f"{label}: {format_field(paper, field)}", FIELD_INDENT)


def _describe_override(override: Override) -> str:
    """Return the number and kind of `override`, with the fields of an edit."""
    fields = f" of {', '.join(override.fields)}" if override.fields else ""
    return f"{override.id}. {override.kind}{fields}"
