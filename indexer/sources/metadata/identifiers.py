"""Normalization of paper identifiers: DOI, PMID, PMCID and arXiv id."""

import re
from collections.abc import Callable
from urllib.parse import unquote

_DOI_PATTERN = re.compile(r"(?<![\d.])10\.\d{4,9}(?:\.\d+)*/\S+")
_STANDALONE_DOI_PATTERN = re.compile(
    r"(?:doi:?\s*|(?:https?://)?\S+/|info:doi/)?10\.\d{4,9}(?:\.\d+)*(?:/|%2f)\S+", re.I
)
_PMID_PATTERN = re.compile(
    r"(?:(?:pmid|pubmed|medline):?\s*(?:nlm)?|nlm|(?:https?://)?(?:pubmed\.ncbi\.nlm\.nih\.gov"
    r"|(?:www\.)?ncbi\.nlm\.nih\.gov/pubmed|europepmc\.org/(?:article|abstract)/med)/(?:\?term=)?)?"
    r"0*([1-9]\d{0,8})(?:\.0)?/?(?:[?#]\S*|\s*\[(?:http|pmid)[^\]]*\])?",
    re.I | re.A,
)
_PMCID_PATTERN = re.compile(r"(?:pmcid:?\s*|\S*/)?PMC ?(\d{1,9})(?:\.\d+)?/?(?:[?#]\S*)?", re.I | re.A)
_ARXIV_ARCHIVES = (
    "acc-phys|adap-org|alg-geom|ao-sci|astro-ph|atom-ph|bayes-an|chao-dyn|chem-ph|cmp-lg|comp-gas|cond-mat|cs"
    "|dg-ga|funct-an|gr-qc|hep-ex|hep-lat|hep-ph|hep-th|math|math-ph|mtrl-th|nlin|nucl-ex|nucl-th|patt-sol"
    "|physics|plasm-ph|q-alg|q-bio|quant-ph|solv-int|supr-con"
)
_MONTH = r"(?:0[1-9]|1[0-2])"
_ARXIV_ID_PATTERN = re.compile(
    r"(?:(?:oai:)?arxiv(?:\.org)?:?\s*|(?:https?://)?(?:\w+\.)?arxiv\.org/(?:abs|pdf|html)/"
    r"|(?:(?:https?://)?(?:dx\.)?doi\.org/|doi:\s*)?10\.48550/arxiv\.)?"
    rf"(?:(?P<new>(?:0[7-9]|[1-8]\d){_MONTH}\.\d{{4,5}})"
    rf"|(?P<archive>{_ARXIV_ARCHIVES})(?:\.[a-z-]+)?/(?P<old>\d\d{_MONTH}\d{{3}}))"
    r"(?:v\d+)?(?:\.pdf)?/?(?:[?#]\S*|\s*\[[\w.-]+\])?",
    re.I | re.A,
)
_MAX_IDENTIFIER_LENGTH = 500
_MIN_UNLABELLED_PMID_DIGITS = 5  # shorter numbers are years and quantities
_PLAIN_NUMBER_PATTERN = re.compile(rf"\d{{0,{_MIN_UNLABELLED_PMID_DIGITS - 1}}}|\d+\.0")


def normalize_doi(text: str) -> str:
    """Return the first DOI in `text`, which may be a URL or a citation, in lower case; "" if it has none."""
    match = _DOI_PATTERN.search(unquote(text) if "%" in text else text)
    if not match:
        return ""
    doi = match[0].lower().replace("\\_", "_")
    if text.lstrip().lower().startswith("http"):
        doi = doi.partition("?")[0]
    doi = doi.rstrip(".,;\"'")
    for opening, closing in ("()", "[]", "{}", "<>"):
        if doi.endswith(closing) and doi.count(closing) > doi.count(opening):
            doi = doi[:-1]
    return doi


def normalize_pmid(text: str) -> str:
    """Return the digits of the PMID or PubMed URL `text`; "" for any other text."""
    match = _PMID_PATTERN.fullmatch(text.strip())
    return match[1] if match else ""


def normalize_pmcid(text: str) -> str:
    """Return the PMCID or PubMed Central URL `text` as "PMC123"; "" for any other text."""
    match = _PMCID_PATTERN.fullmatch(text.strip())
    return f"PMC{match[1]}" if match else ""


def normalize_arxiv_id(text: str) -> str:
    """Return the arXiv id, URL or DOI `text` as an id without a version; "" for any other text."""
    match = _ARXIV_ID_PATTERN.fullmatch(text.strip())
    if not match:
        return ""
    return match["new"] or f"{match['archive'].lower()}/{match['old']}"


def get_arxiv_month(arxiv_id: str) -> str:
    """Return the month of first submission, like "2024-05", that a normalized `arxiv_id` encodes."""
    digits = arxiv_id.rpartition("/")[2]
    century = "19" if digits[0] == "9" else "20"  # arXiv opened in 1991
    return f"{century}{digits[:2]}-{digits[2:4]}"


def _normalize_standalone_doi(text: str) -> str:
    """Return the DOI if `text` contains nothing else, else ""."""
    return normalize_doi(text) if _STANDALONE_DOI_PATTERN.fullmatch(text) else ""


_NORMALIZER_BY_FIELD: dict[str, Callable[[str], str]] = {
    "arxiv": normalize_arxiv_id,
    "pmcid": normalize_pmcid,
    "pmid": normalize_pmid,
    "doi": _normalize_standalone_doi,
}


def parse_identifier(text: str) -> tuple[str, str] | None:
    """Return the Record field and the normalized value of the identifier or URL `text`, or None."""
    text = text.strip()
    if len(text) > _MAX_IDENTIFIER_LENGTH or _PLAIN_NUMBER_PATTERN.fullmatch(text):
        return None
    return next(
        ((field, value) for field, normalize in _NORMALIZER_BY_FIELD.items() if (value := normalize(text))),
        None,
    )
