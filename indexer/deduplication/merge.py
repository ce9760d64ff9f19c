"""Combines several records of one paper into one record."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from msgspec import structs

from facetry.models.record import Author, Record
from indexer.deduplication.citations import (
    compare_journals,
    has_citation_conflict,
    is_preprint,
    is_preprint_doi,
)
from indexer.deduplication.matching import IDENTIFIER_FIELDS
from indexer.deduplication.normalization import is_damaged_copy
from indexer.deduplication.titles import strip_title_tags
from indexer.sources.metadata.retractions import is_retraction_notice, strip_retraction_marker

CITATION_FIELDS = ("journal", "volume", "issue", "pages")
MAX_COMPARED_TERMS = 50
ARTICLE_FIELDS = ("title", "date", "doi", *CITATION_FIELDS)
MIN_LENGTH_RATIO = 0.9  # a later source's text replaces an earlier one if it has this share of its length


def apply_revision(old: Record, new: Record) -> Record:
    """Return `old` updated with every non-empty field of `new`, a later version from the same source."""
    changes = {field: value for field, value in structs.asdict(new).items() if value}
    if compare_journals(old.journal, new.journal) == "different":
        changes |= _get_citation(new)
    if new.full_text:
        changes["license"] = new.license  # even if empty: the old licence was that of the old text
    if new.abstract.endswith(("...", "…")) and old.abstract.startswith(new.abstract.rstrip(".… ")):
        del changes["abstract"]  # a truncated copy
    changes |= _get_pre_retraction_text(old, new) | {"retracted": new.retracted}
    return structs.replace(old, **changes)


def merge_records(records: Sequence[Record]) -> Record:
    """Return a record with the most complete value of each field of `records`, which are oldest first.

    Metadata that was extracted from a document's layout is unreliable, so it only fills empty fields.
    """
    metadata_records = [record for record in records if not record.full_text]
    document_records = [record for record in records if record.full_text]
    if metadata_records and document_records:
        metadata, document = _merge_metadata(metadata_records), reduce(_merge_pair, document_records)
        is_retracted = metadata.retracted or document.retracted
        return structs.replace(apply_revision(document, metadata), retracted=is_retracted)
    return _merge_metadata(records)


def _merge_metadata(records: Sequence[Record]) -> Record:
    """Return the merge of `records`, in which an article overrules its preprint in `ARTICLE_FIELDS`."""
    merged = reduce(_merge_pair, records)
    articles = [record for record in records if record.journal and not _is_from_preprint_server(record)]
    if not (articles and any(map(_is_from_preprint_server, records))):
        return merged
    article = reduce(_merge_pair, articles)
    changes = {field: value for field in ARTICLE_FIELDS if (value := getattr(article, field))}
    if has_citation_conflict(merged, article):
        changes |= _get_citation(article)
    return structs.replace(merged, **changes | _get_pre_retraction_text(merged, article))


def _merge_pair(old: Record, new: Record) -> Record:
    """Return the merge of two records from different sources."""
    new_values = structs.asdict(new)
    values = {
        field: _merge_values(field, old_value, new_values[field])
        for field, old_value in structs.asdict(old).items()
    }
    values["license"] = new.license if values["full_text"] is new.full_text else old.license
    if has_citation_conflict(old, new):
        values |= _get_citation_with_doi_and_date(max(new, old, key=_rank_citation), values["date"])
    return Record(**values | _get_pre_retraction_text(old, new) | _get_pre_retraction_text(new, old))


def _merge_values(field: str, old_value: Any, new_value: Any) -> Any:
    """Return the merged value of `field`: the older identifier, the union of lists, or the longer value."""
    if field == "doi" and is_preprint_doi(old_value):
        return old_value if is_preprint_doi(new_value) else new_value or old_value
    if not (old_value and new_value) or field in ("id", "retracted", *IDENTIFIER_FIELDS):
        return old_value or new_value
    if field == "authors":
        return _choose_authors(old_value, new_value)
    if isinstance(old_value, tuple) and field != "full_text":
        return _merge_tuples(old_value, new_value)
    if isinstance(old_value, str) and (intact_text := _find_intact_text(old_value, new_value)):
        return intact_text
    if field == "title":  # "[Review] [42 refs]" does not make a title more complete
        old_length, new_length = len(strip_title_tags(old_value)), len(strip_title_tags(new_value))
        if old_length >= new_length - 1 and old_length == len(old_value) and new_length < len(new_value):
            return old_value
    else:
        old_length, new_length = len(old_value), len(new_value)
    return new_value if new_length >= MIN_LENGTH_RATIO * old_length else old_value


def _find_intact_text(old_text: str, new_text: str) -> str:
    """Return the one of the texts of which the other is a damaged copy, or "" if neither is."""
    if is_damaged_copy(old_text, new_text):
        return new_text
    return old_text if is_damaged_copy(new_text, old_text) else ""


def _choose_authors(old: tuple[Author, ...], new: tuple[Author, ...]) -> tuple[Author, ...]:
    """Return the author list with intact names, or else the one with more authors or fuller names."""
    old_names, new_names = ("; ".join(author.name for author in authors) for authors in (old, new))
    if intact_names := _find_intact_text(old_names, new_names):
        return old if intact_names == old_names else new
    return old if (len(old), len(old_names)) > (len(new), len(new_names)) else new


def _merge_tuples(old_values: tuple[Any, ...], new_values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return the distinct values of both tuples, in order, without misdecoded copies of others."""
    values = dict.fromkeys(old_values + new_values)
    texts = [value for value in values if isinstance(value, str) and not value.isascii()]
    misdecoded = {
        text for text in texts for other in texts[:MAX_COMPARED_TERMS] if is_damaged_copy(text, other)
    }
    return tuple(value for value in values if value not in misdecoded)


def _is_from_preprint_server(record: Record) -> bool:
    """Return True for a preprint, also if its authors have added a reference to the journal."""
    return is_preprint(record) or bool(record.journal_reference)


def _get_citation(record: Record) -> dict[str, Any]:
    """Return the citation fields of `record`, with the free text that they were parsed from."""
    return {field: getattr(record, field) for field in (*CITATION_FIELDS, "journal_reference")}


def _rank_citation(record: Record) -> tuple[bool, int]:
    """Return a sort key that prefers a journal to a preprint server, then the more complete citation."""
    is_in_journal = bool(record.journal) and not is_preprint(record)
    return is_in_journal, sum(bool(getattr(record, field)) for field in CITATION_FIELDS)


def _get_citation_with_doi_and_date(record: Record, merged_date: str) -> dict[str, Any]:
    """Return the citation fields of `record`, with its DOI, and its date unless `merged_date` refines it.

    They are taken together, because a mix of two citations would cite a paper that does not exist.
    """
    values = _get_citation(record)
    if not merged_date.startswith(record.date):
        values["date"] = record.date
    return values | ({"doi": record.doi} if record.doi and not is_preprint_doi(record.doi) else {})


def _get_pre_retraction_text(original: Record, other: Record) -> dict[str, Any]:
    """Return the abstract and title of `original` where `other` has a retraction notice or marker instead."""
    values = {}
    if (
        original.abstract
        and is_retraction_notice(other.abstract)
        and not is_retraction_notice(original.abstract)
    ):
        values["abstract"] = original.abstract
    has_marker = [strip_retraction_marker(record.title) != record.title for record in (original, other)]
    if original.title and has_marker == [False, True] and not original.full_text:
        values["title"] = original.title
    return values
