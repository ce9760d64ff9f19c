"""The page and API route of passage search, and the pages of open full texts."""

from collections import Counter

from flask import Blueprint, Response, render_template, request
from markupsafe import Markup

from portal.features.overview import find_example_effect
from portal.features.passages import full_text
from portal.features.passages.service import PassageOptions, PassageResults, search_passages
from portal.render.graph.features import render_concept_graph
from portal.render.json.passages import serialize_passage_results
from portal.render.json.search import Json
from portal.search.collection import Collection
from portal.search.facets.values import describe_active_filters
from portal.search.state import MAX_LIMIT, Search
from portal.web.context import get_settings, with_collection
from portal.web.parameters import create_request_plan
from portal.web.urls import (
    build_concept_url,
    build_parameter_url,
)

blueprint = Blueprint("passages", __name__)

OPTION_NAMES = ("expand", "drop")
RECENT_YEAR_SPANS = (2, 5, 10)
MAX_STUDY_TYPE_FILTERS = 4


@blueprint.get("/api/<name>/passages")
@with_collection
def get_passages_json(collection: Collection) -> Json:
    """Return the passages that best match the query."""
    results = search_passages(
        create_request_plan(collection, OPTION_NAMES), _parse_options(), get_settings().cache, is_export=True
    )
    return serialize_passage_results(results, collection.catalog)


@blueprint.get("/<name>/passages")
@with_collection
def show_passages(collection: Collection) -> str:
    """Render the passages that best match the query, with its expansion terms and concept graph."""
    plan, options = create_request_plan(collection, OPTION_NAMES), _parse_options()
    results = search_passages(plan, options, get_settings().cache)
    return render_template(
        "passages.html",
        results=results,
        example=None if plan.search.q else find_example_effect(collection),
        search=plan.search,
        options=options,
        unexpanded_options=PassageOptions(expand=False),
        default_options=PassageOptions(),
        active_filters=describe_active_filters(plan),
        suggested_filters=_suggest_filters(results, plan.search),
        graph_svg=Markup(render_concept_graph(results, build_concept_url)),
        next_limit=min(2 * plan.search.limit, collection.permissions.max_page_size or MAX_LIMIT),
        has_embeddings=bool(collection.catalog.fingerprint.embeddings),
    )


@blueprint.get("/<name>/text/<rest:identifier>")
@with_collection
def show_full_text(collection: Collection, identifier: str) -> str:
    """Render a paper's full text, if the collection allows it."""
    paper = collection.get_paper(identifier)
    return render_template(
        "full_text.html", paper=paper, paragraphs=full_text.get_paragraphs(paper, collection)
    )


@blueprint.get("/<name>/figure/<int:paragraph_number>/<rest:identifier>")
@with_collection
def get_figure(collection: Collection, paragraph_number: int, identifier: str) -> Response:
    """Return the PNG image of the figure at `paragraph_number` in a paper's full text."""
    image = full_text.get_figure_image(collection.get_paper(identifier), paragraph_number, collection)
    return Response(image, mimetype="image/png")


@blueprint.app_template_global()
def build_passages_url(search: Search, options: PassageOptions) -> str:
    """Return the URL of the passages page for `search` and `options`."""
    return build_parameter_url("passages", [*search.to_parameters(), *options.to_parameters()])


def _parse_options() -> PassageOptions:
    """Return the query expansion options in the query string."""
    return PassageOptions.from_parameters(request.args.items(multi=True))


def _suggest_filters(results: PassageResults, search: Search) -> list[tuple[str, Search]]:
    """Return (label, filtered search) for year and study type filters that keep only some of `results`."""
    papers = {hit.paper.id: hit.paper for hit in results.hits}.values()
    records = [paper.record for paper in papers]
    suggestions = []
    if (years := [record.year for record in records if record.year]) and not search.get_filters("year"):
        start_years = [year for span in RECENT_YEAR_SPANS if (year := max(years) - span + 1) > min(years)]
        suggestions += [(f"since {year}", search.with_required("year", f"{year}-")) for year in start_years]
    type_counts = Counter(study_type for paper in papers for study_type in paper.study.types)
    selective_types = [study_type for study_type, count in type_counts.most_common() if count < len(records)]
    return suggestions + [
        (study_type, search.with_required("study", study_type))
        for study_type in selective_types[:MAX_STUDY_TYPE_FILTERS]
    ]
