"""Recognition of trial registration numbers among a record's accession numbers."""

import re

# The WHO's primary registries and ClinicalTrials.gov, as PubMed and Crossref name them, in lower case.
_REGISTRY_PATTERN = re.compile(
    r".*(?:trial|isrctn).*|anzctr|chictr|cris|ctis|ctri|drks|eudract|eu-ctr|irct|itmctr|japiccti|jmacct|jprn"
    r"|jrct|lbctr|ntr|omon|pactr|rebec|repec|rpcec|slctr|tctr|umin[- ]?ctr"
)
_TRIAL_NUMBER_PATTERN = re.compile(
    r"\b(?:NCT|ISRCTN|ACTRN|ChiCTR|CTRI/|DRKS|EUCTR|IRCT|JPRN-|jRCT|KCT|NTR|PACTR|RBR-|RPCEC|SLCTR/|TCTR|UMIN)"
    r"[\w/-]*\d[\w/-]*|\b20\d\d-\d{6}-\d\d(?:-\d\d)?",
    re.I,
)


def find_trial_numbers(text: str) -> list[str]:
    """Return the registration numbers in `text`; [`text`] if it has none in a known form."""
    return _TRIAL_NUMBER_PATTERN.findall(_normalize_prefixes(text)) or [text]


def normalize_trial_number(text: str) -> str:
    """Return the number in `text`, which is "registry/number" or a bare number; "" if it is not a trial's.

    MEDLINE lists trial registries in one field with databanks such as GenBank.
    """
    text = _normalize_prefixes(text.strip())
    registry, _, number = (part.strip() for part in text.partition("/"))
    if _TRIAL_NUMBER_PATTERN.fullmatch(number):
        return number
    if _TRIAL_NUMBER_PATTERN.fullmatch(text):
        return text
    if not (number and _REGISTRY_PATTERN.fullmatch(registry.lower())):
        return ""
    return f"{registry.upper()}{number}" if number.isdigit() and registry.isalpha() else number


def _normalize_prefixes(text: str) -> str:
    """Return `text` with "nct 012" written as "NCT012"."""
    return re.sub(r"(?i)\b(NCT|ISRCTN) ?(?=\d)", lambda match: match[1].upper(), text)
