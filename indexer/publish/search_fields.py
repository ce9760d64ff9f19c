"""The fields of a document row that serve only the query language: exact words, and keys for lookups."""

from collections.abc import Iterable, Sequence

from facetry.models.record import Author, Record
from indexer.catalog.passages import SolrRow
from indexer.catalog.reader import Paper
from ontology.normalization.search_keys import (
    build_citation_key,
    build_heading_key,
    build_last_day_key,
    build_text_key,
    list_author_keys,
)
from ontology.normalization.search_words import TextWords, encode_words, join_words


def build_search_fields(paper: Paper, sentence_words: Sequence[TextWords]) -> SolrRow:
    """Return the document row's search fields of `paper`, with its `sentence_words`. Some are empty."""
    record, annotation = paper.record, paper.annotation
    first_page = record.page_range[0]
    return {
        "titleWords": join_words(sentence_words[:1]),
        "abstractWords": join_words(sentence_words[1:]),
        "keywordWords": [*map(encode_words, record.keywords)],
        "headingWords": [*map(encode_words, (*record.subjects, *record.trial_numbers))],
        "titleKey": build_text_key(annotation.title),
        "citationKey": record.volume and first_page and build_citation_key(record.volume, first_page),
        "authorKeys": _list_distinct_author_keys(record.authors),
        "firstAuthorKeys": _list_distinct_author_keys(record.authors[:1]),
        "lastAuthorKeys": _list_distinct_author_keys(record.authors[-1:]),
        "headingKeys": _list_heading_keys(record),
        "publicationTypeKeys": [*filter(None, map(build_heading_key, record.publication_types))],
        "lastDay": record.date and build_last_day_key(record.date),
    }


def _list_distinct_author_keys(authors: Iterable[Author]) -> list[str]:
    """Return the search keys of all `authors`, in order and without repetitions."""
    return list(dict.fromkeys(key for author in authors for key in list_author_keys(author)))


def _list_heading_keys(record: Record) -> list[str]:
    """Return the keys of the headings of `record`: alone, with each subheading, and as major topics."""
    keys = [build_heading_key(subject, "", subject in record.major_topics) for subject in record.subjects]
    keys += map(build_heading_key, record.subjects)
    for qualified_heading in record.subheadings:
        heading, _, subheading = qualified_heading.rpartition("/")
        keys += [build_heading_key(heading, subheading), build_heading_key("", subheading)]
        if qualified_heading in record.major_topics or heading in record.major_topics:
            keys += [build_heading_key(heading, subheading, True), build_heading_key(heading, "", True)]
    return list(dict.fromkeys(filter(None, keys)))
