"""Converter for CSL-JSON, and for Crossref's works, which extend it."""

from typing import Any

from facetry.models.record import SourceEntry
from indexer.sources.formats.json.values import get_objects, get_strings, get_text, parse_json_authors
from indexer.sources.metadata.amendments import RAW_FIELD_BY_KIND, find_amendment_kind, format_amendment
from indexer.sources.metadata.dates import normalize_date
from indexer.sources.record_builder import build_record, find_labelled_identifiers, split_terms

_KEYS_BY_FIELD = {
    "abstract": "abstract",
    "doi": "DOI doi",
    "pmid": "PMID",
    "pmcid": "PMCID",
    "url": "URL",
    "journal": "container-title",
    "volume": "volume",
    "issue": "issue",
    "pages": "page article-number",
    "language": "language",
    "publication_types": "type",
    "subjects": "subject categories",
}
# `created` and `deposited` are omitted: a DOI may be registered decades after publication.
_DATE_KEYS = ("issued", "published", "published-print", "published-online", "posted", "approved")


def convert_csl_item(item: dict[str, Any], location: str) -> SourceEntry:
    """Return the record or rejection for a CSL or Crossref `item`."""
    raw_fields = {
        field: [text for key in keys.split() for text in get_strings(item, key)]
        for field, keys in _KEYS_BY_FIELD.items()
    }
    title = (get_strings(item, "title") or get_strings(item, "original-title"))[:1]
    subtitle = [
        text for text in get_strings(item, "subtitle")[:1] if text.lower() not in "".join(title).lower()
    ]
    raw_fields["title"] = [": ".join(title + subtitle)]
    dates = [date for key in _DATE_KEYS for date in _get_date_strings(item.get(key))]
    raw_fields["date"] = dates[:1] or get_strings(item, "year")
    raw_fields["keywords"] = [
        term for text in get_strings(item, "keyword") for term in split_terms(text, allow_commas=True)
    ]
    raw_fields["links"] = find_labelled_identifiers(
        " ".join(get_strings(item, "note") + get_strings(item, "number")), skip_cross_references=True
    )
    # `update-to` is on the notice, and `updated-by` on the paper that it amends.
    for update in get_objects(item, "updated-by"):
        if kind := find_amendment_kind(get_text(update, "type")):
            date = normalize_date("".join(_get_date_strings(update.get("updated"))[:1]))
            citation = ", ".join(filter(None, [get_text(update, "label"), date]))
            raw_fields.setdefault(RAW_FIELD_BY_KIND[kind], []).append(
                format_amendment(citation, get_text(update, "DOI"))
            )
    if raw_fields["publication_types"] == ["thesis"] and "master" in get_text(item, "genre").lower():
        raw_fields["publication_types"].append("Master's Thesis")
    raw_fields["retracted"] = [str(find_amendment_kind(get_text(item, "status")) == "retraction")]
    raw_fields["trial_numbers"] = get_strings(item, "clinical-trial-number", "clinical-trial-number")
    return build_record(raw_fields, location, parse_json_authors(item.get("author") or item.get("editor")))


def _get_date_strings(date: Any) -> list[str]:
    """Return a CSL `date` as text: its first `date-parts` if it has any, else its literal forms."""
    parts = date.get("date-parts") if isinstance(date, dict) else None
    start_date = "-".join(get_strings(parts[0])) if isinstance(parts, list) and parts else ""
    if start_date:
        return [start_date]
    return get_strings(date) + get_strings(date, "raw") + get_strings(date, "literal")
