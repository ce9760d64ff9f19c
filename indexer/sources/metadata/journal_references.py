"""Parsing of a free-text journal reference, such as arXiv's `journal-ref`."""

import re

_MAX_REFERENCE_LENGTH = 300
_YEAR = r"(?:19|20)\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = rf"(?:(?:\d\d? )?{_MONTH}(?:[-/]{_MONTH})?(?: \d\d?)?,? )?{_YEAR}"
# The positions of the date, most certain first. Only one is removed, since a page may look like a year.
_DATE_PATTERNS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"\( ?{_DATE} ?\)",
        rf"^{_YEAR},",
        rf"(?<=[^\d\s,:;]),? {_YEAR}(?: {_MONTH}(?: \d\d?)?)?(?=[,;] ?(?:\d|vol))",
        rf"[,;] ?{_DATE}(?=,|$)",
        rf"(?<=[\d)]) {_DATE}$",
    )
]
_PAGES = r"(?P<pages>[A-Z]{0,2}\d+[A-Z]?\d*(?: ?[-–]+ ?[A-Z]{0,2}\d+)?)(?: ?\(R\))?"
_PAGES_LABEL = r"(?:pp?|pages?|art(?:icle)?\.?(?: (?:id|no|number))?|id|paper)[.:]? ?"
_ISSUE = r"\d+(?:[-/]\d+)?"
_SEPARATOR = r"[ ,:;.]"
_REFERENCE_PATTERNS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"(?P<journal>[^\W\d]\D*?) (?P<pages>P\d{5})",  # J. Stat. Mech. numbers its articles by year
        rf"(?P<journal>(?:\dD )?[^\W\d]\D*?){_SEPARATOR}*+(?:\b(?:volume|vol|v)[.:]? ?)?"
        r"(?<!-)(?P<volume>\d{1,5}+)"
        rf"(?:(?: ?\(|{_SEPARATOR}+(?:no|nr|n|number|issue|iss)[.:]? ?|, (?={_ISSUE}, \w))"
        rf"(?P<issue>{_ISSUE})\)?)?+"
        rf"(?:{_SEPARATOR}+(?:{_PAGES_LABEL})?{_PAGES})?",
        rf"(?P<journal>(?!.*\bvol).+?), (?:pp|pages)\.? ?{_PAGES}",  # proceedings have no volume
    )
]
# A second reference, to an erratum or a translation.
_LATER_REFERENCE_PATTERN = re.compile(r"(?<=[\d)]); (?!pp|vol|no)[a-z]{3}.*", re.I)
_NOT_A_JOURNAL_PATTERN = re.compile(
    r"\b(?:arxiv|doi|isbn|https?|accepted|submitted|to appear|chapter|pp|pages?|no|issue|vol)\b|\([^)]*$",
    re.I,
)


def parse_journal_reference(text: str) -> dict[str, str]:
    """Return the journal, volume, issue and pages that `text` states; all of it as the journal if unclear."""
    if len(text) > _MAX_REFERENCE_LENGTH:
        return {"journal": text}
    reference = _LATER_REFERENCE_PATTERN.sub("", text).rstrip(". ")
    date_pattern = next((pattern for pattern in _DATE_PATTERNS if pattern.search(reference)), None)
    if date_pattern:
        reference = " ".join(date_pattern.sub(" ", reference, count=1).split()).strip(",;: ")
    for pattern in _REFERENCE_PATTERNS:
        match = pattern.fullmatch(reference)
        if not match or _NOT_A_JOURNAL_PATTERN.search(match["journal"]):
            continue
        parts = match.groupdict("")
        # A lone number may belong to the name of a conference: "NeurIPS 2020".
        if parts["pages"] or parts.get("issue") or (date_pattern and len(parts["volume"]) < 4):
            has_final_period = reference[match.end("journal")] == "."
            return parts | {"journal": _normalize_journal(match["journal"] + "." * has_final_period)}
    return {"journal": text}


def _normalize_journal(name: str) -> str:
    """Return `name` with a space after each abbreviation, so that "Phys.Rev.D" equals "Phys. Rev. D"."""
    return re.sub(r"\.(?=[A-Z&])", ". ", name).strip(" ,")
