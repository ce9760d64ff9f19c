"""The Jinja options, and the filters and global functions that every template can use."""

from flask import Flask
from jinja2 import StrictUndefined

from portal.render.exports import meta_tags
from portal.search.state import PARAMETER_BY_MODE
from portal.web import urls
from portal.web.templating import charts, facet_links, filters, type_facets

TEMPLATE_FILTERS = (
    filters.capitalize_label,
    filters.count_pages,
    filters.format_authors,
    filters.format_count,
    filters.format_date,
    filters.format_formulas,
    filters.format_number,
    filters.format_source,
    filters.format_svg_text,
    filters.highlight_spans,
)
TEMPLATE_GLOBALS = (
    charts.build_year_count_chart,
    charts.build_year_share_chart,
    facet_links.build_category_tree,
    facet_links.get_date_bounds,
    facet_links.get_facet_title,
    facet_links.get_inclusive_filters,
    facet_links.get_replaceable_filters,
    meta_tags.build_meta_tags,
    type_facets.select_type_facets,
    urls.build_author_url,
    urls.build_concept_url,
    urls.build_ontology_url,
    urls.build_page_url,
    urls.build_paper_url,
    urls.build_root_url,
    urls.build_static_url,
)


def configure_templates(app: Flask) -> None:
    """Set the Jinja options of `app`, and register each filter and global under its function name.

    An undefined variable or attribute raises an error, where Jinja's default would render nothing.
    """
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.filters.update({function.__name__: function for function in TEMPLATE_FILTERS})
    app.jinja_env.globals.update({function.__name__: function for function in TEMPLATE_GLOBALS})
    app.jinja_env.globals["PARAMETER_BY_MODE"] = PARAMETER_BY_MODE
