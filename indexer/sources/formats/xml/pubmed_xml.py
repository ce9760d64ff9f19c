"""Reader for PubMed XML: efetch responses, and the baseline and update files."""

from collections.abc import Iterator
from functools import cache
from typing import Any, BinaryIO

from lxml import etree

from facetry.models.record import Author, Deletion, Record, SourceEntry
from indexer.sources.formats.xml.reader import (
    Element,
    format_location,
    get_local_name,
    get_text,
    iter_elements,
)
from indexer.sources.metadata.amendments import RAW_FIELD_BY_KIND, find_amendment_kind, format_amendment
from indexer.sources.metadata.authors import make_author
from indexer.sources.metadata.headings import format_heading
from indexer.sources.metadata.identifiers import normalize_pmid
from indexer.sources.record_builder import build_record

# Raw field -> its paths under MedlineCitation or BookDocument, best first.
_PATHS_BY_FIELD = {
    "title": "Article/ArticleTitle ArticleTitle Article/VernacularTitle Book/BookTitle",
    "pmid": "PMID",
    "doi": "../*/ArticleIdList/ArticleId[@IdType='doi'] Article/ELocationID[@EIdType='doi']",
    "pmcid": "../*/ArticleIdList/ArticleId[@IdType='pmc']",
    "journal": "Article/Journal/Title MedlineJournalInfo/MedlineTA Book/BookTitle",
    "volume": "Article/Journal/JournalIssue/Volume",
    "issue": "Article/Journal/JournalIssue/Issue",
    "pages": "Article/Pagination/MedlinePgn",
    "first_page": "Article/Pagination/StartPage",
    "last_page": "Article/Pagination/EndPage",
    "language": "Article/Language Language",
    "keywords": "KeywordList/Keyword",
    "publication_types": "Article/PublicationTypeList/PublicationType PublicationType",
}
_DATE_PATHS = "Article/Journal/JournalIssue/PubDate Article/ArticleDate ContributionDate Book/PubDate"
_AUTHOR_LIST_PATHS = "Article/AuthorList AuthorList Book/AuthorList"
_ABSTRACT_PATHS = "Article/Abstract Abstract OtherAbstract"


def read_pubmed_xml(stream: BinaryIO, location: str) -> Iterator[SourceEntry]:
    """Yield an entry for each article of `stream`, and a Deletion for each deleted PMID."""
    tags = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation", "DeleteCitation", "DeleteDocument")
    for record_number, element in enumerate(iter_elements(stream, *tags), 1):
        if get_local_name(element).startswith("Delete"):
            pmids = (normalize_pmid(get_text(child)) for child in element)
            yield from (Deletion(Record(pmid=pmid)) for pmid in pmids if pmid)
        else:
            yield convert_pubmed_article(element, format_location(element, location, record_number))


def convert_pubmed_article(article: Element, location: str) -> SourceEntry:
    """Return the record or rejection for a PubmedArticle, PubmedBookArticle or MedlineCitation element."""
    citation = next(article.iter("MedlineCitation", "BookDocument"), article)

    def find_elements(paths: str) -> list[Element]:
        return [element for xpath in _compile_paths(paths) for element in xpath(citation)]

    raw_fields = {
        field: [get_text(element) for element in find_elements(paths)]
        for field, paths in _PATHS_BY_FIELD.items()
    }
    raw_fields["title"] = [
        title for title in raw_fields["title"] if title.strip("[]. ") != "Not Available"
    ] or raw_fields["title"]
    raw_fields["date"] = [
        " ".join(get_text(part).strip() for part in date) for date in find_elements(_DATE_PATHS)
    ]
    raw_fields["abstract"] = [
        "\n".join(map(_format_abstract_section, abstract.iter("AbstractText")))
        for abstract in find_elements(_ABSTRACT_PATHS)
    ]
    raw_fields["headings"] = list(map(_format_mesh_heading, find_elements("MeshHeadingList/MeshHeading")))
    raw_fields["accession_numbers"] = [
        f"{databank.findtext('DataBankName', '')}/{get_text(number)}"
        for databank in find_elements("Article/DataBankList/DataBank")
        for number in databank.iter("AccessionNumber")
    ]
    for comment in find_elements("CommentsCorrectionsList/CommentsCorrections"):
        if kind := find_amendment_kind(comment.get("RefType", "")):
            source = " ".join(map(get_text, comment.iterchildren("RefSource", "Note")))
            amendment = format_amendment(source, pmid=comment.findtext("PMID", "").strip())
            raw_fields.setdefault(RAW_FIELD_BY_KIND[kind], []).append(amendment)
    authors = [
        _parse_author(author)
        for author_list in find_elements(_AUTHOR_LIST_PATHS)[:1]
        for author in author_list
        if author.get("ValidYN") != "N"
    ]
    return build_record(raw_fields, location, authors)


@cache
def _compile_paths(paths: str) -> list[Any]:
    """Return an XPath evaluator for each of the space-separated `paths`. They are faster than `findall`."""
    return [etree.XPath(path) for path in paths.split()]


def _format_abstract_section(section: Element) -> str:
    """Return an <AbstractText> element as one line, preceded by its label if it has one."""
    label, text = section.get("Label", "").strip(": "), " ".join(get_text(section).split())
    return f"{label}: {text}" if label and text and label != "UNLABELLED" else text


def _format_mesh_heading(heading: Element) -> str:
    """Return a <MeshHeading> element, which is a descriptor followed by qualifiers, in MEDLINE's notation."""
    parts = [(get_text(part).strip(), part.get("MajorTopicYN") == "Y") for part in heading]
    return format_heading(*parts[0], dict(parts[1:])) if parts else ""


def _parse_author(author: Element) -> Author:
    """Return the person or collective that an <Author> element names."""
    parts = {str(part.tag): get_text(part) for part in author}
    family = parts.get("LastName") or parts.get("CollectiveName", "")
    return make_author(family, parts.get("ForeName") or parts.get("Initials", ""), parts.get("Suffix", ""))
