"""The marks of a quantity plot as SVG. A template's loop is too slow for 2,000 of them."""

from collections.abc import Iterable

from markupsafe import Markup

from facetry.parameters import quote_path
from portal.render.quantity_plot import PlotMark
from portal.web.templating.formulas import escape_text
from portal.web.urls import build_page_url


def render_plot_marks(
    marks: Iterable[PlotMark], is_measured: bool, radius: float, with_links: bool
) -> Markup:
    """Return the SVG of the `marks` of measured values if `is_measured`, or else of ranges and bounds."""
    url_prefix = build_page_url("paper/") if with_links else ""
    elements = []
    for value, (x, y), path in marks:
        if (value.kind == "value") != is_measured:
            continue
        element = f'<path fill="none" d="{path}"/>' if path else ""
        if is_measured:
            element += f'<circle cx="{x}" cy="{y}" r="{radius}" stroke="none"/>'
        if with_links:
            title = f"{value.entity}: {value.text}" if value.entity else value.text
            year = f" ({int(value.time)})" if value.time else ""
            url = f"{url_prefix}{quote_path(value.paper_id)}#s{value.sentence_index}"
            element = (
                f'<a rel="nofollow" tabindex="-1" href="{url}">'
                f"<title>{escape_text(title)}{year}</title>{element}</a>"
            )
        elements.append(element)
    return Markup("".join(elements))
