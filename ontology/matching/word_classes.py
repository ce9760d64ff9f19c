"""The classes of words that name a concept only under some condition."""

import re

from facetry.text.stop_words import UNLINKABLE_STOP_WORDS
from ontology.data import DATA_DIRECTORY


def _read_words(file_name: str) -> frozenset[str]:
    """Return the whitespace-separated words of the data file `file_name`."""
    return frozenset((DATA_DIRECTORY / file_name).read_text(encoding="utf-8").split())


# Everyday words are linked only beside a related concept. An unlinked vague word is not even an object.
VAGUE_WORDS = _read_words("vague.txt")
CONTEXT_REQUIRED_WORDS = VAGUE_WORDS | _read_words("everyday.txt")
# Technical terms with another sense in another field: a jet of hadrons is not an astrophysical jet.
FIELD_DEPENDENT_WORDS = _read_words("field_dependent.txt")
# Generic medical nouns, stop words, single characters and numbers.
NEVER_LINKED_PATTERN = re.compile(
    r"abnormality|disease|disorder|drug|effect|illness|injury|risk|sign|(sign and )?symptom|syndrome"
    rf"|therapy|treatment|{'|'.join(sorted(UNLINKABLE_STOP_WORDS))}"
    r"|.|[\d. ]+"
)
