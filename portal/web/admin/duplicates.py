"""The /admin page on which doubtful duplicates are reviewed, a page of pairs at a time."""

from typing import NamedTuple

from flask import Blueprint, Response, render_template, request

from facetry.errors import InputError
from indexer.jobs.collections import require_collection
from indexer.store.linkage.review import DoubtfulPair, list_doubtful_pairs
from indexer.store.store import Store
from portal.web.admin.auth import redirect_to_admin
from portal.web.admin.comparison import FieldComparison, compare_fields
from portal.web.admin.job_runner import JobRequest
from portal.web.admin.jobs import start_job
from portal.web.admin.navigation import build_collection_path
from portal.web.admin.papers import PaperSummary, load_paper_summary
from portal.web.context import get_settings

blueprint = Blueprint("duplicates", __name__, url_prefix="/collections/<name>")

PAIRS_PER_PAGE = 20
DECISIONS = ("merge", "distinct")  # the options of `facetry record review`


class PairComparison(NamedTuple):
    """Two papers that may be one, and their fields side by side."""

    papers: list[PaperSummary]
    rows: list[FieldComparison]


@blueprint.get("/duplicates")
def show_duplicates(name: str) -> str:
    """Render the undecided pairs after the first `skip`, the likeliest duplicates first."""
    with Store.open(get_settings().home, name) as store:
        pairs = list_doubtful_pairs(store)
        skipped_count = min(_get_skipped_count(), len(pairs))
        comparisons = [_compare_pair(store, pair) for pair in pairs[skipped_count:][:PAIRS_PER_PAGE]]
    return render_template(
        "admin/duplicates.html", comparisons=comparisons, pair_count=len(pairs), skipped_count=skipped_count
    )


@blueprint.post("/duplicates")
def save_decisions(name: str) -> Response:
    """Apply the posted decisions in one job, and go on to the pairs after those that are left undecided."""
    require_collection(get_settings().home, name)
    pairs = list(zip(request.form.getlist("first"), request.form.getlist("second"), strict=False))
    decisions = [request.form.get(f"decision_{index}", "") for index in range(len(pairs))]
    if not set(decisions) <= {"", *DECISIONS}:
        raise InputError(f"A decision must be {' or '.join(DECISIONS)}, or empty.")
    next_path = build_collection_path(name, "/duplicates", skip=_get_skipped_count() + decisions.count(""))
    # Each option takes two values, so an id that starts with "-" is not read as an option.
    options = [
        argument
        for decision, pair in zip(decisions, pairs, strict=True)
        if decision
        for argument in (f"--{decision}", *pair)
    ]
    if not options:
        return redirect_to_admin(next_path)
    message = f"Pairs merged: {decisions.count('merge')}. Pairs kept apart: {decisions.count('distinct')}."
    return start_job(
        name, JobRequest("Save the decisions", ["record", "review", *options], next_path, message)
    )


def _get_skipped_count() -> int:
    """Return the number of pairs that the librarian has left undecided, from the query's `skip`."""
    return max(0, request.args.get("skip", 0, type=int))


def _compare_pair(store: Store, pair: DoubtfulPair) -> PairComparison:
    """Return the papers of `pair` with their differences."""
    papers = [load_paper_summary(store, paper_id) for paper_id in (pair.first_id, pair.second_id)]
    return PairComparison(papers, compare_fields(papers[0].record, papers[1].record))
