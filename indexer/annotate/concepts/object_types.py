"""The semantic type of each object of a paper: by its name, or by what the paper says of it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from facetry.models.annotation import Annotation
from facetry.models.semantic_types import SemanticType
from facetry.text.word_lists import parse_word_set
from indexer.annotate.parse_result import ParseResult
from ontology.matching.lexicon import Lexicon
from ontology.semantic_types import Domain

MEDICAL_WORDS = parse_word_set(
    """patient clinical disease drug treatment therapy dose placebo trial gene protein mouse rat blood cancer
    tumor infection symptom health hospital child woman receptor tissue surgery diagnosis virus serum chronic
    acute syndrome pain"""
)
PHYSICAL_WORDS = parse_word_set(
    """quantum galaxy stellar star spin electron magnetic photon particle lattice optical energy gravitational
    cosmological orbital superconducting topological emission scattering boson fermion qubit telescope solar
    redshift phonon symmetry wave crystal atom"""
)
# The count of words by which a paper must belong to the other domain than its ontologies.
MIN_DOMAIN_MARGIN = 3

ADVERSE_EVENT_PATTERN = re.compile(
    r"\b(?:side[ -]effect|adverse (?:drug )?(?:event|effect|reaction|experience)|toxicities|AEs?\b|ADRs?\b)"
)
# After these the disease is the indication: "adverse events in patients with migraine".
INDICATION_PATTERN = re.compile(r"(?:patients? with|treat\w+(?: of| for)?|therapy (?:of|for)) (?:\w+ )?$")
MAX_CUE_DISTANCE = 160  # characters between an adverse effect and the words that introduce it

# A name before one of these is an instrument's: "the CHIME telescope".
INSTRUMENT_NOUNS = parse_word_set(
    "telescope observatory spectrograph mission collaboration spacecraft satellite"
)
_INSTRUMENT_NAME_PATTERN = re.compile(r"[A-Z][\w-]*[A-Z]")


def infer_object_types(annotation: Annotation, lexicon: Lexicon) -> dict[str, SemanticType]:
    """Return the semantic type of each object of `annotation` that has a clear one, by key."""
    domain = _infer_domain(annotation, lexicon)
    types_by_name = lexicon.usage.types_by_name if domain == "physics" else {}
    types = {
        entry.key: semantic_type
        for entry in annotation.objects
        if not entry.is_auxiliary
        and (
            semantic_type := types_by_name.get(entry.label)
            or lexicon.get_type(entry.key, entry.label, domain)
        )
    }
    if domain == "medicine":
        types |= dict.fromkeys(_find_adverse_effects(annotation, types), "adverse effect")
    else:
        for key in _find_name_parts(annotation, types):
            del types[key]
    return types


def find_instrument_names(parse_result: ParseResult) -> set[str]:
    """Return the acronyms that `parse_result` uses as the names of instruments: "the CHIME telescope"."""
    return {
        name
        for sentence in parse_result.sentences
        for term in sentence.terms
        if term.key.rpartition(" ")[2] in INSTRUMENT_NOUNS
        for name, noun in pairwise(term.label.split()[-2:])
        if _INSTRUMENT_NAME_PATTERN.fullmatch(name)
    }


def list_object_words(annotation: Annotation) -> list[str]:
    """Return the words of the keys of the objects of `annotation`, with repetitions."""
    return " ".join([entry.key for entry in annotation.objects]).split()


def _infer_domain(annotation: Annotation, lexicon: Lexicon) -> Domain:
    """Return the domain of the words in the objects of `annotation`. The ontologies decide a close count."""
    words = set(list_object_words(annotation))
    medical_margin = len(words & MEDICAL_WORDS) - len(words & PHYSICAL_WORDS)
    if lexicon.main_domain and abs(medical_margin) < MIN_DOMAIN_MARGIN:
        return lexicon.main_domain
    return "medicine" if medical_margin > 0 else "physics"


def _find_name_parts(annotation: Annotation, types: dict[str, SemanticType]) -> set[str]:
    """Return the keys of `types` that the paper names only in part, or only as a part of another's name.

    "Topological" lists no material, and the Hubble Space Telescope is one instrument, not also a telescope.
    """
    lowercase_keys = {entry.key for entry in annotation.objects if entry.label.islower()}
    whole_keys = {entry.key for entry in annotation.objects if entry.is_heading}
    for sentence in annotation.sentences:
        instrument_end = 0
        for mention in sentence.mentions:
            is_instrument = types.get(mention.key) == "instrument"
            is_nested = is_instrument and mention.end <= instrument_end and mention.key in lowercase_keys
            if not (mention.is_implicit or is_nested):
                whole_keys.add(mention.key)
            if is_instrument:
                instrument_end = max(instrument_end, mention.end)
    return types.keys() - whole_keys


def _find_adverse_effects(annotation: Annotation, types: dict[str, SemanticType]) -> Iterator[str]:
    """Yield the diseases that a drug causes, and those that a sentence lists as adverse events."""
    disease_keys = {key for key, semantic_type in types.items() if semantic_type == "disease"}
    head_keys = {entry.key: entry.head_key or entry.key for entry in annotation.objects}
    treated_keys = set()
    for relation in annotation.relations:
        subject_key, object_key = head_keys.get(relation.subject, ""), head_keys[relation.object]
        if object_key in disease_keys and not relation.is_negated:
            if relation.semantic_predicate == "TREATS":
                treated_keys.add(object_key)
            elif relation.semantic_predicate == "CAUSES" and types.get(subject_key) == "drug":
                yield object_key
    title, *sentences = annotation.sentences
    # A disease in the title, or named before any adverse event, is the paper's subject.
    earlier_keys = treated_keys | {mention.key for mention in title.mentions}
    for sentence in sentences:
        keys = {mention.key for mention in sentence.mentions} & disease_keys
        if keys and (cue := ADVERSE_EVENT_PATTERN.search(sentence.text)):
            yield from (
                mention.key
                for mention in sentence.mentions
                if mention.key in keys - earlier_keys
                and abs(mention.start - cue.start()) < MAX_CUE_DISTANCE
                and not INDICATION_PATTERN.search(sentence.text, max(mention.start - 40, 0), mention.start)
            )
        else:
            earlier_keys |= keys
