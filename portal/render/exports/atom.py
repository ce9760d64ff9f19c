"""An Atom feed (RFC 4287) of the papers that were last added to a search."""

import uuid
from collections.abc import Callable

from lxml import etree
from lxml.builder import ElementMaker

from facetry.text.normalization import normalize_line
from indexer.catalog.partial_papers import get_partial_papers
from portal.render.exports.reference import RETRACTION_NOTE, Reference, build_references
from portal.search.facets.values import describe_active_filters
from portal.search.plan import SearchPlan

ATOM_NAMESPACE = "http://www.w3.org/2005/Atom"
MAX_ENTRIES = 100
MAX_AUTHORS = 20  # of an entry; a collaboration's thousands would be most of the feed
EPOCH = "1970-01-01T00:00:00Z"

_E = ElementMaker(namespace=ATOM_NAMESPACE, nsmap={None: ATOM_NAMESPACE})


def render_atom_feed(
    plan: SearchPlan, feed_url: str, page_url: str, build_paper_url: Callable[[str], str]
) -> bytes:
    """Return the feed of the papers of `plan` that were added last. All three URLs are absolute."""
    collection = plan.collection
    paper_ids = collection.generation.search_paper_ids(
        filter=plan.paper_query, sort="added desc, publishTime desc, paperId desc", limit=MAX_ENTRIES
    )
    papers = get_partial_papers(collection.catalog, paper_ids, "text")
    collection_title = normalize_line(collection.store.profile.title or collection.name)
    title_parts = [
        plan.search.q,
        *(
            "not " * (active_filter.filter.mode == "exclude") + active_filter.label
            for active_filter in describe_active_filters(plan)
        ),
    ]
    feed = _E.feed(
        _E.id(uuid.uuid5(uuid.NAMESPACE_URL, feed_url).urn),
        _E.title(
            normalize_line(f"{', '.join(filter(None, title_parts)) or 'New papers'} · {collection_title}")
        ),
        _E.updated(max((paper.updated or paper.added for paper in papers), default=EPOCH)),
        _E.author(_E.name(collection_title)),
        _E.generator("Facetry"),
        _E.link(rel="self", type="application/atom+xml", href=feed_url),
        _E.link(rel="alternate", type="text/html", href=page_url),
        *(
            _build_entry(reference, build_paper_url(reference.paper.id))
            for reference in build_references(papers, collection)
        ),
    )
    return etree.tostring(feed, encoding="utf-8", xml_declaration=True, pretty_print=True)


def _build_entry(reference: Reference, url: str) -> etree._Element:
    """Return the feed entry of `reference`, which links to its page at `url`."""
    paper, record = reference.paper, reference.record
    summary = reference.abstract or ", ".join(filter(None, (record.journal, record.date[:4])))
    warning = (
        RETRACTION_NOTE if record.retracted else "Expression of concern" * record.has_expression_of_concern
    )
    entry: etree._Element = _E.entry(
        _E.id(reference.iri),
        _E.title(normalize_line(f"[{warning}] {paper.title}" if warning else paper.title)),
        _E.published(paper.added),
        _E.updated(paper.updated or paper.added),
        *(_E.author(_E.name(normalize_line(author.display_name))) for author in record.authors[:MAX_AUTHORS]),
        _E.link(rel="alternate", type="text/html", href=url),
        *([_E.link(rel="related", href=normalize_line(reference.url))] if reference.url else []),
        *([_E.summary(normalize_line(summary))] if summary else []),
    )
    return entry
