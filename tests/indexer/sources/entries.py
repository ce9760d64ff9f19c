"""Filters on the entries that a reader yields: records, deletions, rejections and notices."""

from facetry.models.record import Record


def select_entries(entries, entry_type):
    """Return the `entries` that are instances of `entry_type`."""
    return [entry for entry in entries if isinstance(entry, entry_type)]


def list_titles(entries):
    """Return the title of each record in `entries`."""
    return [record.title for record in select_entries(entries, Record)]
