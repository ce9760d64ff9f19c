"""Patterns for section headings and front-matter labels, for formats that do not mark them up."""

import re

SECTION_SEPARATOR = " > "
SECTION_NUMBER_PATTERN = re.compile(r"^(?:(?:\d{1,2}|[A-Z](?=\.))(?:\.\d{1,2})*\.?|[IVX]+\.) +(?:\| )?(?=\S)")
_OPTIONAL_NUMBER = r"(?:(?:\d{1,2}|[IVX]+)\.? *(?:\| )?|[■▪] ?)?"
REFERENCES_HEADING_PATTERN = re.compile(
    _OPTIONAL_NUMBER
    + r"(?:r ?e ?f ?e ?r ?e ?n ?c ?e ?s(?: and notes| cited)?|notes and references|bibliography"
    r"|(?:literature|works) cited|références|referencias|literatur(?:verzeichnis)?|参考文献)[:.]?",
    re.I,
)
STANDARD_HEADING_PATTERN = re.compile(
    _OPTIONAL_NUMBER + r"(?:abstract|summary|introduction|background|(?:(?:materials?|patients) and )?methods"
    r"|results(?: and discussion)?|discussion|conclusions?|acknowledge?ments?|appendix(?: \w)?):?",
    re.I,
)
ABSTRACT_LABEL_PATTERN = re.compile(
    r"(?i:a ?b ?s ?t ?r ?a ?c ?t|s ?u ?m ?m ?a ?r ?y)(?: ?[:.—–|-]+ ?|$| (?=[A-Z]))"
)
KEYWORDS_LABEL_PATTERN = re.compile(
    r"(?i:k ?e ?y[ -]?w ?o ?r ?d ?s?|index terms)(?: and phrases)?(?: ?[:.—–|-]+ ?|$| )"
)
AFFILIATION_PATTERN = re.compile(
    r"@|\b(?:univers|institu|depart[ae]ment|dipartimento|dept\b|laborato|school of|college|faculty|hospital"
    r"|cent(?:er|re) (?:for|of|de)|academy|observator|division|received|accepted|published|dated|e-?mail)",
    re.I,
)
_KEYWORD_SEPARATORS = (";", "·", "•", "|", " . ", " – ", " — ")


def split_keywords(text: str) -> list[str]:
    """Return the keywords in `text`, without a label like "Keywords:". The default separator is ","."""
    keyword_list = KEYWORDS_LABEL_PATTERN.sub("", text, count=1).rstrip(".")
    separator = next((separator for separator in _KEYWORD_SEPARATORS if separator in keyword_list), ",")
    return keyword_list.split(separator)


def format_section_path(headings: list[str]) -> str:
    """Return `headings`, outermost first, as a paragraph's section: "Methods > Cooling"."""
    return SECTION_SEPARATOR.join(filter(None, headings))
