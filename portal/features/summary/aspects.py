"""The aspects of a concept (definition, causes, treatment...), and the relations that belong to each."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from facetry.models.annotation import UNLINKED_SUFFIX
from facetry.text.word_lists import parse_word_set
from indexer.catalog.reader import Catalog
from ontology import normalize_term
from ontology.semantic_groups import infer_groups_from_key


class Aspect(NamedTuple):
    """An aspect's heading and its cues, separated by commas: families, other predicates, and nouns."""

    title: str
    subject_predicates: str  # with the concept as the subject
    object_predicates: str
    nouns: str  # as in "the origin of" the concept
    disorder_title: str = ""  # if it differs


# In the order of a summary's sentences.
ASPECTS = {
    "definition": Aspect(
        "What it is",
        "ISA, CANDIDATE_FOR, CONTAINS, PART_OF, be, remain, represent, constitute, defined as, defined by, "
        "known as, refer to, consist of, composed of, made of, make up, comprise, considered as, "
        "recognized as",
        "CANDIDATE_FOR, characterize, define, be candidate for",
        "definition, form, type, subtype, composition, hallmark",
    ),
    "occurrence": Aspect(
        "Where it occurs",
        "PROCESS_OF, LOCATED_IN, occur in, common in, common among, prevalent in, found in, reside in, "
        "exist in, begin in, occur at, occur during, occur, ORBITS",
        "LOCATION_OF, CONTAINS",
        "prevalence, incidence, epidemiology, onset",
    ),
    "causes": Aspect(
        "Causes and origin",
        "DEPENDS_ON, originate from, originate in, form from, form in, form through, formed from, formed in, "
        "formed through, formed during, arise in, emerge from, occur after, develop after, induced in",
        "CAUSES, PREDISPOSES, PRODUCES, EXPLAINS, INCREASES, ASSOCIATED_WITH_MORE, CONVERTS_TO, ENHANCES, "
        "STIMULATES, AUGMENTS, DECAYS_INTO, contribute to, underlie, form, produce, generate, create, "
        "collapse into, TRANSMITS, MEDIATES, ACCELERATES",
        "cause, origin, etiology, pathogenesis, pathophysiology, risk factor, formation, development",
    ),
    "effects": Aspect(
        "Properties and effects",
        "CAUSES, PREDISPOSES, PRODUCES, AFFECTS, COMPLICATES, COEXISTS_WITH, ASSOCIATED_WITH, EXHIBITS, "
        "EMITS, ABSORBS, EXPLAINS, INTERACTS_WITH, DECAYS_INTO, ANNIHILATES_INTO, ENHANCES, SUPPRESSES, "
        "RESOLVES, INHIBITS, STIMULATES, DISRUPTS, AUGMENTS, INCREASES, DECREASES, IMPROVES, IMPAIRS, "
        "CONVERTS_TO, ASSOCIATED_WITH_MORE, ASSOCIATED_WITH_LESS, manifest as, present with, present as, "
        "MEDIATES, ACCELERATES, TRANSMITS, impair, dominate",
        "ASSOCIATED_WITH, COEXISTS_WITH, COMPLICATES, INTERACTS_WITH, accompany",
        "symptom, sign, manifestation, clinical manifestation, feature, clinical feature, complication, "
        "consequence, signature",
        "Signs and effects",
    ),
    "measurement": Aspect(
        "How it is detected",
        "DIAGNOSES, MEASURES, DETECTS, CONSTRAINS, diagnosed with, diagnosed by, diagnosed in",
        "DIAGNOSES, MEASURES, DETECTS, CONSTRAINS, PROBES, diagnose, detect, observe, probe, search for, "
        "discover",
        "diagnosis, detection, direct detection, measurement, observation, discovery, search",
    ),
    "treatment": Aspect(
        "Uses",
        "TREATS, PREVENTS, ENABLES, ADMINISTERED_TO, METHOD_OF, treated with, respond to, used in, used for, "
        "used as",
        "TREATS, PREVENTS, USES, DECREASES, IMPROVES, ASSOCIATED_WITH_LESS, INHIBITS, SUPPRESSES, "
        "treat, cure, prevent, effective for",
        "treatment, therapy, therapeutics, management, prevention, cure, application",
        "Treatment and prevention",
    ),
    "adverse": Aspect("Adverse effects", "", "", "adverse effect, adverse event, side effect, toxicity"),
}
OTHER_ASPECT = "other"
# The aspect of a drug or a procedure, where the object is a disorder.
ASPECT_BY_CLINICAL_PREDICATE = {
    **dict.fromkeys(
        ("CAUSES", "PREDISPOSES", "PRODUCES", "INCREASES", "ASSOCIATED_WITH_MORE", "IMPAIRS"), "adverse"
    ),
    **dict.fromkeys(("DECREASES", "IMPROVES", "ASSOCIATED_WITH_LESS"), "treatment"),
}
# Common words that signal to a reader that a sentence covers an aspect or is a general statement.
ASPECT_CUE_WORDS = parse_word_set(
    """common people affect risk cause caused lead origin symptom sign include diagnose diagnosed diagnosis
    detect detected treat treated treatment prevent can may often usually or if when"""
)
COMPOUND_PREDICATE = "combines with"

_ASPECT_BY_PREDICATE = {
    (predicate, is_subject): name
    for name, aspect in ASPECTS.items()
    for is_subject, predicates in ((True, aspect.subject_predicates), (False, aspect.object_predicates))
    for predicate in predicates.split(", ")
    if predicate
}
# A word that is also a concept's name has a second key, for its everyday sense.
ASPECT_BY_NOUN = {
    normalize_term(noun) + suffix: name
    for name, aspect in ASPECTS.items()
    for noun in aspect.nouns.split(", ")
    for suffix in ("", UNLINKED_SUFFIX)
}


class AspectClassifier:
    """Assigns the relations of one concept to aspects, which depend on what kind of thing it is."""

    def __init__(self, key: str, catalog: Catalog) -> None:
        self._catalog = catalog
        self._get_groups = cache(self._load_groups)
        self.is_disorder = self.has_group(key, "disorder")
        self._is_intervention = not self.is_disorder and self.has_group(key, "chemical", "procedure")

    def has_group(self, key: str, *groups: str) -> bool:
        """Return True if the object `key` is in one of the semantic `groups`."""
        return any(group in groups for group in self._get_groups(key))

    def get_title(self, aspect: str) -> str:
        """Return the heading of `aspect` for this concept."""
        return (self.is_disorder and ASPECTS[aspect].disorder_title) or ASPECTS[aspect].title

    def classify_relation(self, predicates: Sequence[str], other_key: str, is_subject: bool) -> str:
        """Return the aspect of a relation with `other_key`, in which the concept `is_subject` or the object.

        `predicates` are its family, its semantic predicate or its wording; the first known one decides.
        """
        if predicates[-1] in (COMPOUND_PREDICATE, "for") and other_key in ASPECT_BY_NOUN:
            aspect = ASPECT_BY_NOUN[other_key]
            return OTHER_ASPECT if aspect == "adverse" and not self._is_intervention else aspect
        predicate = next((name for name in predicates if (name, is_subject) in _ASPECT_BY_PREDICATE), "")
        is_clinical = self._is_intervention and is_subject and predicate in ASPECT_BY_CLINICAL_PREDICATE
        if is_clinical and self.has_group(other_key, "disorder"):
            return ASPECT_BY_CLINICAL_PREDICATE[predicate]
        aspect = _ASPECT_BY_PREDICATE.get((predicate, is_subject), OTHER_ASPECT)
        # Only a disorder is treated. What reduces anything else is not a use of it.
        is_treated = aspect == "treatment" and not is_subject and predicate != "USES"
        return OTHER_ASPECT if is_treated and not self.is_disorder else aspect

    def _load_groups(self, key: str) -> tuple[str, ...]:
        concept = self._catalog.get_concept(key)
        return (concept and concept.groups) or infer_groups_from_key(key)
