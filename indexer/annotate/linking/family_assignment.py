"""The predicate family of a relation, from its wording, its direction and the classes of its arguments."""

import re
from functools import lru_cache
from typing import NamedTuple

from facetry.models.annotation import Direction
from facetry.text.generic_nouns import GENERIC_NOUNS
from facetry.text.word_lists import parse_word_set
from facetry.text.wordings import FAMILY_BY_WORDING
from indexer.annotate.relations.direction import SIGN_BY_CHANGE_NOUN
from indexer.annotate.relations.word_lists import MEASURE_NOUNS, RISK_NOUNS

FamilyMatch = tuple[str | None, bool]  # the family, and whether it runs from object to subject
NO_FAMILY: FamilyMatch = (None, False)


class _ClassRule(NamedTuple):
    """Gives `family` to `wordings` if both arguments have one of their classes. No class allows any."""

    wordings: str  # with commas between them
    subject_classes: str
    object_classes: str
    family: str | None  # "~" marks one that runs from object to subject


_INTERVENTIONS = "chemical drug procedure"
_ENTITY_CLASSES = "body material people organism anatomy"
_SOURCES = "body process particle source"
# The first rule that matches precedes `FAMILY_BY_WORDING`.
_CLASS_RULES = (
    _ClassRule("treat, be treatment for, be therapy for", "disorder", "", None),
    _ClassRule("treat", "", "disorder", "TREATS"),
    _ClassRule("treat, relieve", _INTERVENTIONS, "", "TREATS"),
    _ClassRule(
        """relieve, alleviate, ameliorate, improve, abort, effective in, effective for, effective against,
        efficacious in, efficacious for, beneficial in, beneficial for, useful in, useful for, used for,
        approved for, indicated for, recommended for, be option for, be drug for, be agent for,
        be medication for, be mainstay of, heal, eradicate, control, effective in eradication of,
        effective for eradication of, effective in healing of, for, against""",
        _INTERVENTIONS,
        "disorder",
        "TREATS",
    ),
    _ClassRule(
        "eradicate, effective against, effective in eradication of", _INTERVENTIONS, "organism", "TREATS"
    ),
    _ClassRule("treated with, managed with, respond to", "disorder", _INTERVENTIONS, "~TREATS"),
    _ClassRule("prevent", "", "disorder", "PREVENTS"),
    _ClassRule("prevent", "", "process quantity radiation function", "DECREASES"),
    _ClassRule(
        "provide, achieve, give, afford, cause, induce, result in", _INTERVENTIONS, "relief", "PRODUCES"
    ),
    _ClassRule("produce", "", "disorder", "CAUSES"),
    _ClassRule("carry risk of", _INTERVENTIONS, "disorder", "ASSOCIATED_WITH"),
    _ClassRule(
        "alleviate, relieve, address, mitigate, reduce, resolve, solve, ease, reconcile",
        "",
        "problem",
        "RESOLVES",
    ),
    _ClassRule("resolve, solve, ease, reconcile, treat", "", "", None),
    _ClassRule("account for, comprise, form, contribute to", "particle body", "matter", "PART_OF"),
    _ClassRule("be, as", "particle body", "matter", "CANDIDATE_FOR"),
    _ClassRule("combines with", "candidate", "matter", "CANDIDATE_FOR"),
    _ClassRule("sensitive to", "instrument method", "", "PROBES"),
    _ClassRule("reveal, identify, resolve", "instrument", "", "DETECTS"),
    _ClassRule("support", "material", "", "EXHIBITS"),
    _ClassRule("exclude", "", "particle theory matter", "CONTRADICTS"),
    _ClassRule(
        "host, support, show, harbor, realize, feature, display",
        "material body",
        "phenomenon process radiation activity",
        "EXHIBITS",
    ),
    _ClassRule(
        """in, observed in, found in, discovered in, realized in, emerge in, occur in, arise in, appear in,
        seen in""",
        "phenomenon",
        "material",
        "~EXHIBITS",
    ),
    _ClassRule("from", "", "instrument method evidence", None),
    _ClassRule("from, observed from, detected from", "radiation particle", _SOURCES, "~PRODUCES"),
    _ClassRule("accelerate", "", "particle radiation", "ACCELERATES"),
    _ClassRule("around", "planet", "body", "ORBITS"),
    _ClassRule("capture, recover", "theory", "", "DESCRIBES"),
    _ClassRule("transmit", "", "disorder organism", "TRANSMITS"),
    _ClassRule("transmit", "", "", None),
    _ClassRule("common in, prevalent in, frequent in", "disorder", "disorder people", "ASSOCIATED_WITH"),
    _ClassRule(
        "be feature of, be hallmark of, be symptom of, be manifestation of", "", "disorder", "~EXHIBITS"
    ),
    _ClassRule("in, observed in, detected in, seen in", "process radiation activity", "body", "~EXHIBITS"),
    _ClassRule(
        "in, inside, found in, detected in, observed in, present in",
        "body substance particle",
        "body",
        "LOCATED_IN",
    ),
    _ClassRule("determine, characterize", "method instrument", "", "MEASURES"),
    _ClassRule("determine", "", "", "AFFECTS"),
    _ClassRule("characterize, accompany", "", "disorder", "~EXHIBITS"),
    _ClassRule("such as", "", "", "~ISA"),
)
_RULES_BY_WORDING: dict[str, list[_ClassRule]] = {}
for _rule in _CLASS_RULES:
    for _wording in _rule.wordings.split(","):
        _RULES_BY_WORDING.setdefault(" ".join(_wording.split()), []).append(_rule)

# The classes that families need beside the semantic groups, by a pattern of the key.
_PATTERN_BY_CLASS = {
    "problem": re.compile(r"\b(?:tension|problem|puzzle|anomaly|discrepancy|paradox|singularity)$"),
    "matter": re.compile(r"\bdark (?:matter|energy)(?: particle)?$"),
    "candidate": re.compile(r"(?:black hole|axion|particle|neutrino|dark photon|wimp|[a-z]ino)$"),
    "phenomenon": re.compile(
        r"(?:(?:conductiv|electric|fluid|nematic|critical)ity|magnetism|resistance|\b(?:effect|state|phase|order"
        r"|transition|wave|gap|band|pairing|plasmon|polariton|exciton|fermion|skyrmion|cone|oscillation"
        r"|phonon|magnon|polaron|anyon|soliton|vortex|domain wall|zero mode|coupling|splitting|anisotropy"
        r"|localization|chirality|excitation|spin liquid|spin texture|insulator|singularity))$"
    ),
    "activity": re.compile(
        r"\b(?:outflow|jet|wind|variability|pulsation|oscillation|flare|outburst|glitch|turbulence"
        r"|magnetic field|star formation|accretion|instability|shock|substructure|nucleosynthesis"
        r"|convection)$"
    ),
    "source": re.compile(
        r"\b(?:transition|inflation|string|domain wall|merger|inspiral|collapse|decay|annihilation"
        r"|evaporation|binary|jet|shock|accretion|reheating|reactor|burst|explosion)$"
    ),
    "evidence": re.compile(r"\b(?:data|observation|sample|catalog|survey|measurement|simulation|model)$"),
    "relief": re.compile(r"\b(?:analgesia|anesthesia|sedation|relief)$"),
    "planet": re.compile(r"(?:planet|jupiter|neptune|super earth)$"),
}
# One of them is chosen for a source of radiation, whatever the wording.
_SOURCE_FAMILIES = ("CAUSES", "EMITS", "PRODUCES")
# They hold of a thing if they hold of its aspect: "explain origin of".
ASPECT_FAMILIES = parse_word_set("AFFECTS CONSTRAINS DESCRIBES DETECTS EXPLAINS MEASURES PREDICTS PROBES")
# The words that can follow a wording without changing what its object is: "lead to decreased risk of".
_AMOUNT_WORDS = MEASURE_NOUNS.union(
    SIGN_BY_CHANGE_NOUN,
    parse_word_set(
        "decreased of in formation production generation expression level concentration size improvement"
    ),
)
# A family -> (the family for an increase, the family for a decrease), of an amount and of a risk.
_CAUSAL_FAMILIES = (("INCREASES", "DECREASES"), ("PREDISPOSES", "PREVENTS"))
_ASSOCIATIVE_FAMILIES = (("ASSOCIATED_WITH_MORE", "ASSOCIATED_WITH_LESS"),) * 2
_DIRECTED_FAMILIES = {
    **dict.fromkeys(["INCREASES", "DECREASES", "CAUSES", "PRODUCES", "AFFECTS"], _CAUSAL_FAMILIES),
    **dict.fromkeys(["PREDISPOSES", "PREVENTS"], _CAUSAL_FAMILIES[1:] * 2),
    "ASSOCIATED_WITH": _ASSOCIATIVE_FAMILIES,
}


class ArgumentClass(NamedTuple):
    """The key and the semantic groups of an argument, by which a class rule matches it."""

    key: str
    groups: tuple[str, ...]


def find_family(
    predicate: str, direction: Direction | None, subject: ArgumentClass, object_: ArgumentClass
) -> FamilyMatch:
    """Return the family in which `predicate`, with its `direction`, relates `subject` and `object_`."""
    wording, extra_words = _split_predicate(predicate)
    if not wording:
        return NO_FAMILY
    family, is_inverse = _match_wording(wording, subject, object_)
    if family == "ISA" and (subject if is_inverse else object_).key.rpartition(" ")[2] in GENERIC_NOUNS:
        return NO_FAMILY  # "X is a key feature"
    if family in ("CAUSES", "INCREASES") and not is_inverse and _has_class(object_, _ENTITY_CLASSES):
        return NO_FAMILY  # "strain-induced graphene", "stimulated cells"
    if family in _SOURCE_FAMILIES and not extra_words:
        source, product = (object_, subject) if is_inverse else (subject, object_)
        if "radiation" in product.groups:
            family = "EMITS" if "body" in source.groups else "PRODUCES"
    if extra_words and not (family in ASPECT_FAMILIES and not is_inverse):
        is_amount = _AMOUNT_WORDS.issuperset(extra_words) and not is_inverse
        if not is_amount or (family not in _DIRECTED_FAMILIES and family != "IMPROVES"):
            return NO_FAMILY
        if "improvement" in extra_words:
            return ("IMPROVES", False) if family in ("CAUSES", "PRODUCES") else NO_FAMILY
    if not direction or family not in _DIRECTED_FAMILIES or is_inverse:
        return family, is_inverse
    is_risk = not RISK_NOUNS.isdisjoint(extra_words)
    if family == "PREVENTS" and direction == "increase" and not is_risk:
        return "INCREASES", False  # "prevents the loss of bone"
    return _DIRECTED_FAMILIES[family][is_risk][direction == "decrease"], False


def has_known_wording(predicate: str) -> bool:
    """Return True if `predicate` can have a family, given the right arguments."""
    return bool(_split_predicate(predicate)[0])


def has_aspect(predicate: str) -> bool:
    """Return True if `predicate` is about one aspect of its object: "affect efficacy of"."""
    return not _AMOUNT_WORDS.issuperset(_split_predicate(predicate)[1])


@lru_cache(maxsize=1 << 14)
def _split_predicate(predicate: str) -> tuple[str, tuple[str, ...]]:
    """Return the longest known wording that `predicate` starts with, or "", and the words after it."""
    words = predicate.split()
    for length in range(len(words), 0, -1):
        wording, extra_words = " ".join(words[:length]), tuple(words[length:])
        if wording in FAMILY_BY_WORDING or wording in _RULES_BY_WORDING:
            # A lone preposition changes the verb's sense: "increase with", "probe into".
            is_known = len(extra_words) != 1 or extra_words == ("decreased",)
            return (wording, extra_words) if is_known else ("", ())
    return "", ()


def _match_wording(wording: str, subject: ArgumentClass, object_: ArgumentClass) -> FamilyMatch:
    """Return the family of the first class rule for `wording` that matches, or else that of `wording`."""
    for rule in _RULES_BY_WORDING.get(wording, ()):
        if _has_class(subject, rule.subject_classes) and _has_class(object_, rule.object_classes):
            return (rule.family.removeprefix("~"), rule.family[0] == "~") if rule.family else NO_FAMILY
    return FAMILY_BY_WORDING.get(wording, NO_FAMILY)


@lru_cache(maxsize=1 << 16)
def _has_class(argument: ArgumentClass, classes: str) -> bool:
    """Return True if `classes` is empty, or `argument` has one of the classes that it lists."""
    return not classes or any(
        _PATTERN_BY_CLASS[name].search(argument.key) if name in _PATTERN_BY_CLASS else name in argument.groups
        for name in classes.split()
    )
