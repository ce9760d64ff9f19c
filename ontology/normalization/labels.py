"""Converting headings such as "Diabetes Mellitus, Type 2" to the names that running text uses."""

import re
from collections.abc import Container, Iterable

from ontology.concept import Concept
from ontology.normalization.spelling import singularize_word
from ontology.semantic_groups import load_groups_by_cue

QUALIFIER_PATTERN = re.compile(r"\s+[(\[]([^()\[\]]*)[)\]]$")
PLURAL_PATTERN = re.compile(r".*[^sui]s|.*(ae|ena|ctra)")
LIST_SEPARATOR_PATTERN = re.compile(r",? & |, ")
MAX_SHORT_HEADING_WORDS = 4  # including the "&"
MULTIPLE_NOUNS_PATTERN = re.compile(r", | (&|and|of|in|for) ")
CAPITALIZED_WORD_PATTERN = re.compile(r"\b[A-Z][a-z]{2,}\b")
LAST_WORD_PATTERN = re.compile(r"\b[a-z]+$")
# Suffixes that are unlikely in a proper noun.
COMMON_NOUN_SUFFIX_PATTERN = re.compile(
    r"..([ts]ion|ic|ical|[nr]al|lar|ous|ive|ity|ism|ogy|phy|try|opy|thy|my|nce|ment|[^kw]ing|ed|[st]is|oma|[mgs]ia"
    r"|[ai]ne|ole?|[ai][dt]e|ase|ium|[cfrtx]in|pam|pril|mab|nib|oid|tor|ton|ure)s?$"
)


def is_acronym(label: str) -> bool:
    """Return True if `label` is an acronym, which matches only in capitals: "AIDS", "SNe", "QCD"."""
    return len(label) < 8 and " " not in label and not label[1:].islower() and not label.islower()


def is_title_case(labels: Iterable[str]) -> bool:
    """Return True if most multi-word `labels` capitalize their last word."""
    last_words = [label.rpartition(" ")[2] for label in labels if " " in label]
    return 2 * sum(map(str.istitle, last_words)) > len(last_words)


def reorder_inverted_label(label: str) -> str:
    """Return `label` in reading order: "Hypertension, Pulmonary" gives "Pulmonary Hypertension"."""
    return label if "&" in label else " ".join(reversed(label.split(", ")))


def generate_label_variants(label: str) -> list[str]:
    """Return equivalents of `label`: in reading order, with "and" for "&", or without its qualifier."""
    variants = [reorder_inverted_label(label)] if ", " in label else []
    if " & " in label:
        variants.append(label.replace(" & ", " and "))
    if qualifier := QUALIFIER_PATTERN.search(label):
        variants.append(label[: qualifier.start()])
    if label.count(": ") == 1:  # INSPIRE's "neutrino: sterile"
        variants.append(" ".join(reversed(label.split(": "))))
    return variants


def split_coordinated_label(label: str) -> list[str]:
    """Return the names that `label` coordinates, each with the shared head or modifier.

    "Optical & microwave phenomena" gives "Optical phenomena" and "microwave phenomena".
    """
    if " & " not in label:
        conjuncts = label.split(" and ")
        are_two_plurals = len(conjuncts) == 2 and all(
            " " not in conjunct and PLURAL_PATTERN.fullmatch(conjunct) for conjunct in conjuncts
        )
        return conjuncts if are_two_plurals else []
    *conjuncts, last_conjunct = LIST_SEPARATOR_PATTERN.split(label)
    head = last_conjunct.partition(" ")[2]
    modifier = conjuncts[0].rpartition(" ")[0]
    names = [
        f"{conjunct} {head}" if head and not PLURAL_PATTERN.fullmatch(conjunct) else conjunct
        for conjunct in conjuncts
    ]
    names.append(f"{modifier} {last_conjunct}" if modifier and not head else last_conjunct)
    # A single word of a long heading loses what restricts it: "Fluids & fields in curved space".
    return [name for name in names if " " in name or label.count(" ") < MAX_SHORT_HEADING_WORDS]


def format_inline_label(concept: Concept, common_words: Container[str], uses_title_case: bool) -> str:
    """Return the label of `concept` as written inside a sentence: "Dwarf galaxies" gives "dwarf galaxy".

    `common_words` are known not to be proper nouns. Unless the vocabulary `uses_title_case`, a capital after
    the first word marks a proper noun, which keeps it.
    """
    label = concept.label.removeprefix("The ")
    if ", " in label and reorder_inverted_label(label) in concept.synonyms:
        label = reorder_inverted_label(label)
    if "name" in concept.groups or concept.label.startswith("The "):
        return label
    # In title-case vocabularies, only disorders are named after people.
    has_no_eponym = uses_title_case and bool(concept.groups) and "disorder" not in concept.groups

    def convert_case(match: re.Match[str]) -> str:
        """Return the matched capitalized word in lower case, unless it may be a proper noun."""
        word = match[0].lower()
        is_plural = match.end() == len(label) and singularize_word(word) != word
        is_proper_noun = not uses_title_case and (
            match.start() or CAPITALIZED_WORD_PATTERN.match(label, match.end() + 1)
        )
        is_common = (
            has_no_eponym
            or is_plural
            or singularize_word(word) in common_words
            or COMMON_NOUN_SUFFIX_PATTERN.search(word)
            or (len(word) > 3 and word in load_groups_by_cue())
        )
        return word if is_common and not is_proper_noun else match[0]

    return singularize_name(CAPITALIZED_WORD_PATTERN.sub(convert_case, label))


def singularize_name(name: str) -> str:
    """Return `name` with its last word in the singular, unless `name` has several nouns."""
    if MULTIPLE_NOUNS_PATTERN.search(name):
        return name
    return LAST_WORD_PATTERN.sub(lambda match: singularize_word(match[0]), name)
