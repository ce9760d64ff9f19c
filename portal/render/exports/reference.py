"""The bibliographic view of a paper that all export formats and the feed share."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote

from msgspec import Struct

from facetry.models.record import Amendment, Record
from indexer.catalog.reader import Paper
from portal.search.collection import Collection

ARXIV_URL_PREFIX = "https://arxiv.org/abs/"
_RESOLVER_PREFIXES = (ARXIV_URL_PREFIX, "https://doi.org/", "https://pubmed.ncbi.nlm.nih.gov/")
RETRACTION_NOTE = "Retracted or withdrawn"
RETRACTED_TYPE = "Retracted Publication"  # PubMed's name, which other tools look for
_LABELLED_IDENTIFIER_PATTERN = re.compile(r" ?\b(?:doi|pmid|pmcid): ?\S+", re.I)


class EntryType(NamedTuple):
    """The name of one kind of publication in each format."""

    ris: str
    bibtex: str
    csl: str
    zotero: str
    container_tag: str = "citation_series_title"  # the <meta> tag for the record's `journal`


ARTICLE = EntryType("JOUR", "article", "article-journal", "journalArticle", "citation_journal_title")
PREPRINT = EntryType("UNPD", "misc", "article", "preprint")
THESIS = EntryType("THES", "phdthesis", "thesis", "thesis", "citation_dissertation_institution")
MASTERS_THESIS = THESIS._replace(bibtex="mastersthesis")
# A paper with several types takes the first.
ENTRY_TYPE_BY_PUBLICATION_TYPE = {
    "Conference Paper": EntryType(
        "CPAPER", "inproceedings", "paper-conference", "conferencePaper", "citation_conference_title"
    ),
    "Book Chapter": EntryType("CHAP", "incollection", "chapter", "bookSection", "citation_inbook_title"),
    "Book": EntryType("BOOK", "book", "book", "book"),
    "Master's Thesis": MASTERS_THESIS,
    "Thesis": THESIS,
    "Report": EntryType("RPRT", "techreport", "report", "report", "citation_technical_report_institution"),
    "Dataset": EntryType("DATA", "misc", "dataset", "dataset"),
    "Patent": EntryType("PAT", "misc", "patent", "patent"),
}
_UNPUBLISHED_TYPES = frozenset(["Preprint", "Unpublished"])


class Reference(Struct, frozen=True):
    """A paper to export, with an optional note. Its abstract is withheld unless `with_abstract`."""

    paper: Paper
    collection_name: str
    with_abstract: bool
    note: str = ""

    @property
    def record(self) -> Record:
        return self.paper.record

    @property
    def iri(self) -> str:
        """The paper's IRI, independent of the portal's URL.

        It is not the DOI, which a book's chapters can share.
        """
        return f"urn:facetry:paper:{self.collection_name}:{quote(self.paper.id, safe='/')}"

    @property
    def abstract(self) -> str:
        """The abstract without markup, with its section headings; "" if it is withheld."""
        sentences = self.paper.annotation.sentences[1:] if self.with_abstract else ()
        return " ".join(
            [
                f"{sentence.heading_label}: {sentence.text}" if sentence.heading else sentence.text
                for sentence in sentences
            ]
        )

    @property
    def notices(self) -> list[str]:
        """The retraction, and the journal's notices about the paper."""
        record = self.paper.record
        notices = RETRACTION_NOTE * record.retracted, *map(_format_amendment, record.amendments)
        return [notice for notice in notices if notice]

    @property
    def notes(self) -> list[str]:
        """The `notices`, and the export's own note."""
        return [*self.notices, self.note] if self.note else self.notices

    @property
    def page_range(self) -> tuple[str, str]:
        """The first and the full last page. A list of several ranges is whole in the first item."""
        pages = self.record.pages
        return (pages, "") if not pages or "," in pages or ";" in pages else self.record.page_range

    @property
    def pages(self) -> str:
        """The pages with a full last page, such as "2489-2495"."""
        return "-".join(filter(None, self.page_range))

    @property
    def publication_types(self) -> list[str]:
        """The record's publication types, and RETRACTED_TYPE if it is retracted."""
        return list(
            dict.fromkeys([*self.record.publication_types, *[RETRACTED_TYPE] * self.record.retracted])
        )

    @property
    def entry_type(self) -> EntryType:
        record = self.record
        for name, entry_type in ENTRY_TYPE_BY_PUBLICATION_TYPE.items():
            if name in record.publication_types:
                return entry_type
        is_preprint = record.arxiv or not _UNPUBLISHED_TYPES.isdisjoint(record.publication_types)
        return PREPRINT if is_preprint and not record.journal else ARTICLE

    @property
    def url(self) -> str:
        """The paper's URL outside the portal, or "" if it has none."""
        record = self.record
        return record.url or _build_resolver_url(record.arxiv, record.doi, record.pmid)


def _format_amendment(amendment: Amendment) -> str:
    """Return a note such as "Erratum in: Lancet. 2020;395:1. https://doi.org/10.1000/1".

    The notice's identifier is a URL, because importers take "DOI:" or "PMID:" in a note for the paper's own.
    """
    citation = _LABELLED_IDENTIFIER_PATTERN.sub("", amendment.citation).strip()
    source = " ".join(filter(None, (citation, _build_resolver_url(doi=amendment.doi, pmid=amendment.pmid))))
    return amendment.kind.capitalize() + (f" in: {source}" if source else "")


def _build_resolver_url(arxiv: str = "", doi: str = "", pmid: str = "") -> str:
    """Return the URL of the first identifier that is given, or ""."""
    for prefix, identifier in zip(_RESOLVER_PREFIXES, (arxiv, doi, pmid), strict=True):
        if identifier:
            return prefix + quote(identifier)
    return ""


def build_references(
    papers: Iterable[Paper], collection: Collection, notes: Mapping[str, str] = {}
) -> Iterator[Reference]:
    """Return a lazy reference for each of `papers`, with its entry of `notes`, which is keyed by paperId.

    `collection` is read immediately, and may be closed while the references are consumed.
    """
    name, with_abstracts = collection.name, collection.permissions.can_export_abstracts
    return (Reference(paper, name, with_abstracts, notes.get(paper.id, "")) for paper in papers)
