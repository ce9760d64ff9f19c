"""The /admin pages that find a paper and show its source records and history."""

from typing import NamedTuple

import msgspec
from flask import Blueprint, g, render_template, request

from facetry.errors import InputError
from facetry.models.record import Record
from indexer.store.lookup import is_paper_removed, list_override_papers, search_papers
from indexer.store.overrides.history import PaperHistory, load_paper_history
from indexer.store.overrides.table import Override
from indexer.store.papers import load_merged_record, load_record_versions, resolve_single_paper
from indexer.store.store import Store
from portal.web.admin.comparison import EDITABLE_FIELDS
from portal.web.admin.navigation import get_pagination
from portal.web.context import get_settings

blueprint = Blueprint("papers", __name__, url_prefix="/collections/<name>")

MAX_QUERY_LENGTH = 1000


class PaperSummary(NamedTuple):
    """A paper in a list."""

    paper_id: str
    record: Record  # its last version, if its sources have deleted it
    state: str  # why readers do not see it, or ""


def load_paper_summary(store: Store, paper_id: str) -> PaperSummary:
    """Return the summary of `paper_id`, which must exist."""
    if record := load_merged_record(store, paper_id):
        return PaperSummary(paper_id, record, "Removed" if is_paper_removed(store, paper_id) else "")
    return PaperSummary(paper_id, load_record_versions(store, paper_id)[-1].record, "Deleted by its source")


def load_requested_paper(store: Store, parameter: str = "id") -> tuple[PaperSummary, PaperHistory]:
    """Return the paper that the query's `parameter` names by any of its identifiers, or raise an error."""
    paper_id = resolve_single_paper(store, request.args.get(parameter, ""))
    return load_paper_summary(store, paper_id), load_paper_history(store, paper_id)


@blueprint.app_template_global()
def build_edited_record(override: Override) -> Record:
    """Return a record with only the fields that the edit `override` sets."""
    return msgspec.convert(override.fields, Record)


@blueprint.get("/papers")
def find_papers(name: str) -> str:
    """Render a page of the papers that match `q`. With `merge`, each can be chosen to merge with that one."""
    query = request.args.get("q", "")
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"`q` has {len(query):,} characters, and the limit is {MAX_QUERY_LENGTH:,}.")
    with Store.open(get_settings().home, name) as store:
        merge_paper = load_requested_paper(store, "merge")[0] if "merge" in request.args else None
        paper_ids = search_papers(store, query, removed_only="removed" in request.args)
        if merge_paper and merge_paper.paper_id in paper_ids:
            paper_ids.remove(merge_paper.paper_id)
        pagination = get_pagination(len(paper_ids))
        papers = [load_paper_summary(store, paper_id) for paper_id in pagination.select_items(paper_ids)]
    return render_template(
        "admin/papers.html",
        query=query,
        papers=papers,
        paper_count=len(paper_ids),
        pagination=pagination,
        merge_paper=merge_paper,
    )


@blueprint.get("/paper")
def show_paper(name: str) -> str:
    """Render the paper `id` with its source records and its overrides."""
    with Store.open(get_settings().home, name) as store:
        paper, history = load_requested_paper(store)
        other_ids_by_override = {
            override.id: [
                other for other in list_override_papers(store, override.id) if other != paper.paper_id
            ]
            for override in history.overrides
            if override.kind in ("split", "distinct", "merge")
        }
        is_public = store.profile.published and bool(store.generation) and not paper.state
    g.collection_name = name  # for `build_paper_url`
    return render_template(
        "admin/paper.html",
        paper=paper,
        history=history,
        other_ids_by_override=other_ids_by_override,
        is_public=is_public,
        fields=EDITABLE_FIELDS,
    )
