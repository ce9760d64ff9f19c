"""Recognition of the Creative Commons licence of a full text.

An uncertain match is ignored, because a licence makes the text public.
"""

import re
from collections.abc import Iterable

MAX_STATEMENT_LENGTH = 250  # characters after "under" that can name the licence

_ELEMENT_PATTERNS = {
    "NC": re.compile(r"\bnc\b|non-? ?commercial"),
    "SA": re.compile(r"\bsa\b|share-? ?alike"),
    "ND": re.compile(r"\bnd\b|no-? ?deriv"),
}
_ATTRIBUTION_PATTERN = re.compile(
    r"creativecommons\.org/licenses/by|\bcc[- _]?by\b"
    r"|creative ?commons[ :(-]+(?:licen[cs]e[ :(-]+)?attribution"
)
_PUBLIC_DOMAIN_PATTERN = re.compile(
    r"creativecommons\.org/publicdomain/zero|\bcc-?0\b|creative commons (?:zero|public domain)"
)
_VERSION_PATTERN = re.compile(r"(?<![\d.])[1-4]\.[05](?!\d)")
# The subject is the paper itself, since a closed paper can credit a figure or a data set to such a licence.
_STATEMENT_PATTERN = re.compile(
    r"(?:This is an open[- ]?access (?:article|paper|work|chapter|book),?"
    r"(?: (?:distributed|published|licensed))?"
    r"|This (?:open[- ]access )?(?:article|paper|work|chapter|book|thesis|preprint|report|manuscript version)"
    r" is (?:an open[- ]?access article )?(?:distributed|published|licensed|(?:made )?available)"
    r"|Content from this work may be used|in perpetuity\. It is made available"
    r"|(?-i:Published by [\w ]{2,60}?))"
    r" under (?:the terms (?:and conditions )?of )?(?:an? |the )?(?=creative ?commons|cc[- 0])",
    re.IGNORECASE,
)
_CREDIT_PATTERN = re.compile(
    r"\b(?:reproduced|reprinted|adapted|modified|courtesy|fig(?:ure)?s?\.? ?\d)", re.I
)


def normalize_license(text: str) -> str:
    """Return the licence that the name or URL `text` denotes, such as "CC BY-NC 4.0", or "" for any other."""
    text = text.lower()
    attribution, public_domain = _ATTRIBUTION_PATTERN.search(text), _PUBLIC_DOMAIN_PATTERN.search(text)
    if not attribution:
        return "CC0" if public_domain else ""
    name = re.split(r", which|\. ", text[attribution.start() :])[0]
    elements = [element for element, pattern in _ELEMENT_PATTERNS.items() if pattern.search(name)]
    return " ".join(["CC", "-".join(["BY", *elements]), *_VERSION_PATTERN.findall(name)[:1]])


def find_stated_license(paragraphs: Iterable[str]) -> str:
    """Return the licence under which one of `paragraphs` says that the paper is published, or ""."""
    for text in paragraphs:
        for statement in _STATEMENT_PATTERN.finditer(text) if " under " in text else ():
            preceding_text = text[max(0, statement.start() - MAX_STATEMENT_LENGTH) : statement.start()]
            name = normalize_license(text[statement.end() : statement.end() + MAX_STATEMENT_LENGTH])
            if name and not _CREDIT_PATTERN.search(preceding_text):
                return name
    return ""
