"""Normalization of each format's publication types, so that a facet lists each type once."""

import re
from functools import lru_cache

_SYNONYMS_BY_TYPE = {
    "Journal Article": "article journalarticle articlejournal jour ejour articleinpress researcharticle",
    "Conference Paper": "conferencepaper paperconference proceedingspaper proceedingsarticle inproceedings"
    " conference conferenceproceedingsarticle conferenceobject conf cpaper",
    "Book": "book ebook edbook mvbook monograph editedbook collection",
    "Book Chapter": "bookchapter chapter booksection bookpart inbook incollection chap echap",
    "Thesis": "thesis thes dissertation phdthesis doctoralthesis bachelorthesis",
    "Master's Thesis": "mastersthesis masterthesis mathesis mscthesis msthesis mastersdissertation",
    "Report": "report rprt techreport",
    "Preprint": "preprint postedcontent",
    "Dataset": "dataset data",
    "Web Page": "webpage elec web online",
    "Patent": "patent pat",
    "Abstract": "abst",
    "Unpublished": "unpb unpd",
    # These say nothing about the kind.
    "": "b c j p s gen generic misc other text document publishedversion acceptedversion submittedversion",
}
_TYPE_BY_SYNONYM = {
    synonym: name for name, synonyms in _SYNONYMS_BY_TYPE.items() for synonym in synonyms.split()
}


@lru_cache(maxsize=1024)
def normalize_publication_type(text: str) -> str:
    """Return the canonical name of the type `text`, or "" for a generic one. An unknown type is retained."""
    text = text.strip()
    return _TYPE_BY_SYNONYM.get(
        re.sub(r"[\W_]", "", text.lower()), text.replace("-", " ").title() if text.islower() else text
    )
