"""The page and API route of the research thread."""

from flask import Blueprint, render_template
from msgspec import structs

from portal.access.policy import Permissions
from portal.features.research_thread import ThreadStep, build_research_thread
from portal.features.thread_quotes import ThreadQuote
from portal.features.trends import Trend
from portal.render.json.search import Json
from portal.search.collection import Collection
from portal.search.facets.values import describe_active_filters
from portal.search.plan import SearchPlan
from portal.web.context import with_collection
from portal.web.parameters import create_request_plan
from portal.web.urls import build_search_api_url

blueprint = Blueprint("thread", __name__)


@blueprint.get("/<name>/thread")
@with_collection
def show_thread(collection: Collection) -> str:
    """Render the typical terms and sentences of each move in the requested search, and its rising terms."""
    plan = _create_paper_plan(collection)
    return render_template(
        "thread.html",
        search=plan.search,
        active_filters=describe_active_filters(plan),
        thread=build_research_thread(plan),
    )


@blueprint.get("/api/<name>/thread")
@with_collection
def get_thread_json(collection: Collection) -> Json:
    """Return the research thread of the requested search. Each term has the API URL of its papers."""
    plan = _create_paper_plan(collection)
    thread = build_research_thread(plan)
    search_api_url = build_search_api_url()

    def build_filter_url(facet_name: str, value: str) -> str:
        return f"{search_api_url}?{plan.search.with_required(facet_name, value).to_query_string()}"

    def serialize_step(step: ThreadStep) -> Json:
        return {
            "move": step.move,
            "papers": step.paper_count,
            "terms": [
                structs.asdict(term) | {"url": build_filter_url("move", term.value)} for term in step.terms
            ],
            "sentences": [_serialize_quote(quote, collection.permissions) for quote in step.quotes],
        }

    def serialize_trend(trend: Trend) -> Json:
        return {
            "earlier": structs.asdict(trend.earlier),
            "recent": structs.asdict(trend.recent),
            "terms": [
                structs.asdict(term) | {"url": build_filter_url("paperTerm", term.key)}
                for term in trend.terms
            ],
        }

    return {
        "total": thread.total,
        "sampled": thread.sample_size,
        "moves": [*map(serialize_step, thread.steps)],
        "rising": thread.trend and serialize_trend(thread.trend),
    }


def _create_paper_plan(collection: Collection) -> SearchPlan:
    """Return the request's plan in the papers view: the thread counts papers, so its links must list them."""
    plan = create_request_plan(collection)
    return plan.with_search(plan.search.replace(view="papers"))


def _serialize_quote(quote: ThreadQuote, permissions: Permissions) -> Json:
    """Return the JSON of `quote`. Its text is null if `permissions` withhold abstracts."""
    paper, text = quote.paper, permissions.export_sentence(quote.sentence.text)
    return {
        "text": text,
        "marks": quote.highlights if text else (),
        "paperId": paper.id,
        "title": paper.title,
    }
