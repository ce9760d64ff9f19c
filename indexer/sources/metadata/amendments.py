"""Parsing of the citations of a paper's errata, expressions of concern and retraction notices."""

import re

from facetry.models.record import Amendment, AmendmentKind
from indexer.sources.metadata.identifiers import normalize_doi, normalize_pmid

RAW_FIELD_BY_KIND: dict[AmendmentKind, str] = {
    "retraction": "retractions",
    "expression of concern": "concerns",
    "erratum": "errata",
}
# The relations of PubMed and Europe PMC, and Crossref's update types, in lower case without separators.
_RELATIONS_BY_KIND: dict[AmendmentKind, str] = {
    "retraction": "retractionin retraction withdrawal removal retracted withdrawn",
    "expression of concern": "expressionofconcernin expressionofconcern",
    "erratum": "erratumin correctedandrepublishedin retractedandrepublishedin partialretractionin"
    " erratum correction corrigendum addendum clarification partialretraction",
}
_KIND_BY_RELATION = {
    relation: kind for kind, relations in _RELATIONS_BY_KIND.items() for relation in relations.split()
}
_PMID_PATTERN = re.compile(r"[;,]? ?\bPMID: ?(\d+)\.?(?: \[https?://[^\]]*\])?", re.I)
_DOI_PATTERN = re.compile(r" ?(?:\bdoi: ?|https?://(?:dx\.)?doi\.org/)(10\.\S+)", re.I)


def find_amendment_kind(relation: str) -> AmendmentKind | None:
    """Return the kind of notice that a `relation` like "ErratumIn" points to; None for any other relation."""
    return _KIND_BY_RELATION.get(re.sub(r"[\W_]", "", relation.lower()))


def parse_amendment(kind: AmendmentKind, text: str) -> Amendment:
    """Return the Amendment for the one-line citation `text`, with its labelled PMID and DOI separated."""
    pmid, doi = ("".join(pattern.findall(text)[:1]) for pattern in (_PMID_PATTERN, _DOI_PATTERN))
    citation = _DOI_PATTERN.sub("", _PMID_PATTERN.sub("", text, count=1), count=1).strip()
    return Amendment(kind, citation, normalize_doi(doi), normalize_pmid(pmid))


def format_amendment(citation: str = "", doi: str = "", pmid: str = "") -> str:
    """Return the parts of an amendment as the text that `parse_amendment` reads."""
    doi = "" if _DOI_PATTERN.search(citation) else doi
    return " ".join(filter(None, [citation, doi and f"doi: {doi}", pmid and f"PMID: {pmid}"]))
