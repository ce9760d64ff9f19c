"""Reader for Zotero RDF.

It is read as XML: Zotero writes one fixed layout, but identifies items by URLs that an RDF parser rejects.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import BinaryIO

from facetry.errors import InputError
from facetry.models.record import Author, Notice, Rejection, SourceEntry
from indexer.sources.formats.xml.reader import (
    Element,
    find_all,
    find_joined_text,
    find_texts,
    format_location,
    get_local_name,
    iter_elements,
)
from indexer.sources.metadata.authors import make_author
from indexer.sources.record_builder import build_record, find_labelled_identifiers

_ABOUT, _RESOURCE = (
    f"{{http://www.w3.org/1999/02/22-rdf-syntax-ns#}}{name}" for name in ("about", "resource")
)
# The elements of items and their containers. An outermost itemType belongs to an element that is not listed.
_NODE_NAMES = (
    "Article Attachment Blog Book BookSection ConferenceProceedings CourtReporter Data Description "
    "Document Forum Illustration Image Interview Journal Legislation Letter Manuscript Memo MotionPicture "
    "Newspaper Patent Periodical Recording Report Thesis Website itemType"
)
# Raw field -> its paths below an item, best first.
_PATHS_BY_FIELD = {
    "title": ("title",),
    "abstract": ("abstract",),
    "date": ("date", "issued"),
    "url": ("identifier/URI/value",),
    "pages": ("pages",),
    "language": ("language",),
    "pmid": ("PMID",),
    "pmcid": ("PMCID",),
    "notes": ("description",),  # Zotero's Extra field
    "publication_types": ("itemType",),
}
# Where an item's creators are, best first.
_CREATOR_ROLES = ("authors", "inventors", "presenters", "programmers", "editors", "contributors")


def read_zotero_rdf(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield an entry for each item of `stream`. All are parsed first: an item's journal may follow it."""
    nodes, parse_error = [], None
    try:
        for element in iter_elements(stream, *_NODE_NAMES.split()):
            nodes.append(deepcopy(element))
    except InputError as error:
        parse_error = error
    node_by_uri = {node.get(_ABOUT, ""): node for node in nodes if node.get(_ABOUT)}
    child_uris = {
        link.get(_RESOURCE)
        for node in nodes
        for name in ("link", "isReferencedBy")
        for link in find_all(node, name)
    }
    record_number = standalone_count = 0
    for node in nodes:
        if get_local_name(node) in ("Attachment", "Memo"):
            standalone_count += node.get(_ABOUT) not in child_uris
            continue
        for item_type in node.iter("{*}itemType"):
            if item_type.text in ("attachment", "note"):
                continue
            record_number += 1
            item_location = format_location(item_type, location, record_number)
            if (item := item_type.getparent()) is None:
                yield Rejection(item_location, f'its item type, "{item_type.text}", has an unknown element')
            else:
                yield _convert_item(item, node_by_uri, item_location)
    if standalone_count:
        yield Notice(
            location, f"notes and attachments without a parent item were not read: {standalone_count:,}"
        )
    if parse_error:
        raise parse_error


def _convert_item(item: Element, node_by_uri: Mapping[str, Element], location: str) -> SourceEntry:
    """Return the record or rejection for `item`. Its volume, issue and DOI may be in its container."""
    raw_fields = {field: find_texts(item, *paths) for field, paths in _PATHS_BY_FIELD.items()}
    containers = [
        container
        for link in find_all(item, "isPartOf") + find_all(item, "isPartOf/Part/isPartOf")
        for container in (*link, node_by_uri.get(link.get(_RESOURCE, "")))
        if container is not None and get_local_name(container) not in ("Series", "Part")
    ]

    def find_inherited_texts(path: str) -> list[str]:
        return [text for node in (item, *containers) for text in find_texts(node, path)]

    raw_fields["journal"] = [
        text for container in containers for text in find_texts(container, "title", "alternative")
    ] + find_texts(item, "presentedAt/Conference/title")
    raw_fields["volume"] = find_inherited_texts("volume")
    numbers = find_inherited_texts("number")
    raw_fields["issue"] = numbers if containers else []
    raw_fields["doi"] = [text[4:] for text in find_inherited_texts("identifier") if text.startswith("DOI ")]
    raw_fields["links"] = find_labelled_identifiers(" ".join(raw_fields["notes"] + numbers))
    raw_fields["keywords"] = [
        subject.text or "" for subject in find_all(item, "subject") if not len(subject)
    ] + find_texts(item, "subject/AutomaticTag/value")
    return build_record(raw_fields, location, _parse_creators(item))


def _parse_creators(item: Element) -> list[Author]:
    """Return the creators of `item` in the first role that has any. Older versions write "givenname"."""
    people = next(filter(None, (find_all(item, f"{role}/Seq/li/Person") for role in _CREATOR_ROLES)), [])
    return [
        make_author(find_joined_text(person, "surname"), find_joined_text(person, "givenName", "givenname"))
        for person in people
    ]
