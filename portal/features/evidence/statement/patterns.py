"""Word lists and regular expressions for the language of clinical guidelines."""

import re
from typing import Literal

from ontology import normalize_term

# The function of a term in a recommendation; the JSON API exposes it as "part".
# "named": no cue applies. "aside": a comparator, a proviso or a manner of care.
# "qualifier": narrows the population ("who have"). "setting": what the population undergoes.
ClauseSlot = Literal[
    "named", "advised", "population", "qualifier", "setting", "prevented", "outcome", "aside"
]


def _build_word_set(text: str) -> frozenset[str]:
    """Return the normalized words of `text`."""
    return frozenset(normalize_term(text).split())


def _compile_alternatives(*alternatives: str) -> re.Pattern[str]:
    """Return a case-insensitive pattern that matches any of `alternatives` between word boundaries."""
    return re.compile(rf"\b(?:{'|'.join(alternatives)})\b", re.I)


# Domain stop words: a phrase that consists only of these is not a term.
BOILERPLATE_WORDS = _build_word_set(
    "a adult adverse agent alternative benefit best care choice clinical clinician "
    "condition course daily day discussion disease disorder dose drug effect effective effectiveness "
    "efficacy event evidence first full good grade guideline harm high human increased individual initial "
    "intervention level line long low management medication medicine mild moderate month new "
    "option outcome patient people person pharmacologic pharmacological pharmacotherapy practice "
    "prevention quality recommendation risk routine safety second severe short side standard strong "
    "study symptom term therapy those time treatment trial use weak week year"
)
# A manner modifier with a care noun ("acute treatment") says how or when, and is not an intervention.
CARE_NOUNS = _build_word_set("treatment therapy management prevention prophylaxis regimen monotherapy")
MANNER_MODIFIERS = _build_word_set(
    "acute add additional adjunctive adjuvant chronic combination combined dual early empirical immediate "
    "maintenance medical on ongoing oral preventative preventive primary prophylactic rescue secondary "
    "symptomatic triple"
)
# A phrase that ends in one of these says what is assessed ("relative efficacy"), and is not a topic.
ASSESSMENT_NOUNS = _build_word_set("benefit effectiveness efficacy harm safety")
DRUG_MODIFIERS = _build_word_set("oral topical intravenous intramuscular subcutaneous inhaled systemic other")
# Each forms one term with the anatomical term before it: "hip replacement".
SURGERY_NOUNS = _build_word_set("replacement surgery repair transplant transplantation")

_RECOMMENDING_VERBS_REGEX = (
    r"offer(?:s|ing)?|recommends?|we suggest|suggests?(?! that)"
    r"|consider(?:ing)?|prescrib(?:e|ing)|give|start|advises?"
    r"|avoid|administer|initiate|provide|(?:^|(?<=not )|(?<=, )|(?<=routinely ))(?:use(?! of)|treat|screen)"
)
_POPULATION_REGEX = (
    r"(?:people|persons?|adults?|patients?|child(?:ren)?|(?:wo)?men|infants?|adolescents?|individuals?|those)"
)
# The recommended intervention is the subject, and so precedes the match.
PASSIVE_RECOMMENDATION_PATTERN = _compile_alternatives(
    r"(?:is|are) (?:not |\w+ly )?(?:recommended|indicated|suggested|advised|reasonable|contraindicated)",
    r"(?:should|must) (?:not |\w+ly )*be",
    r"(?:may|can|might) be (?:considered|offered|reasonable|useful|beneficial)",
)
# In the singular, these describe the review whose title the statement is, and not its topic.
REVIEW_TYPE_PATTERN = _compile_alternatives(
    r"(?:(?:systematic|scoping|rapid|umbrella|narrative|integrative|literature) )+review",
    r"(?:network )?meta[- ]?analysis",
)
RECOMMENDATION_PATTERN = _compile_alternatives(
    _RECOMMENDING_VERBS_REGEX, PASSIVE_RECOMMENDATION_PATTERN.pattern, "should"
)
# Speaks of the treatment of a condition without naming one.
UNNAMED_TREATMENT_PATTERN = _compile_alternatives(
    r"(?:treatments?|(?:pharmaco)?therap(?:y|ies)|drugs|medications?|agents|interventions) (?:for|of|in|to)"
)
# Follows the name of the recommending organization ("The USPSTF recommends"), which is not a term.
RECOMMENDER_SUFFIX_PATTERN = re.compile(r" (?:\w+ly )?(?:recommends|suggests|advises|does not recommend)\b")
CLAUSE_BOUNDARY_PATTERN = re.compile(r";|\b(?:but|and) (?=do not|avoid|offer|consider)|\bwhereas\b", re.I)
COMBINATION_PATTERN = _compile_alternatives(
    "combination|combined|plus|together|(?:dual|triple) therapy|and either"
)
AND_PATTERN = _compile_alternatives("and(?!/or)|plus|with")
OR_PATTERN = _compile_alternatives("or")
# Between two conditions: the second narrows the first, and is no alternative to it.
RESTRICTION_PATTERN = _compile_alternatives(
    "who|whose|with|in|among|have|has|having|undergoing|complicated by|due to|caused by|secondary to|risk",
    "coexisting|concomitant|comorbid",
)
# Starts the text between two conditions that are alternatives: "with X, and in those with Y".
OPTION_BOUNDARY_PATTERN = re.compile(r"[\s,]*(?:or|and/or|and (?:in|for|to|those))\b", re.I)
# Precedes "X and Y" if the same people have both.
COMORBIDITY_PATTERN = re.compile(r"\b(?:with|ha(?:ve|s)|both) (?:an? )?$", re.I)
# The complete text between two items of a list.
LIST_SEPARATOR_PATTERN = re.compile(r"(?:\([^()]*\)|[\s,/]|\b(?:and/or|or|either|an?|the)\b)*", re.I)
RECOMMENDED_ACTIVITY_PATTERN = re.compile(
    r"\b(?:recommends?|against|offer|consider) (?:routine )?(screening|testing)\b", re.I
)
# A recommendation about a test, or a warning of harm, makes no claim about efficacy.
NON_EFFICACY_PATTERN = _compile_alternatives(
    "screen(?:ing)? for|to (?:diagnose|detect)|avoided|contraindicated|because of the risk"
)
# In advice against a treatment, what follows is a contraindication, and not what the treatment is for.
PATIENT_GROUP_PATTERN = re.compile(
    rf"\b(?:to|in|for|if) (?:[\w-]+ ){{0,3}}(?:{_POPULATION_REGEX}|anyone)\b(?:(?! for | to ).){{0,200}}$",
    re.I,
)
DIAGNOSTIC_PATTERN = re.compile(r"\b(?:screening|test(?:ing)?|assessment|monitoring)\b", re.I)

# A term gets the slot of the last cue before it. If two cues end at the same offset, the first listed wins.
SLOT_CUES: tuple[tuple[re.Pattern[str], ClauseSlot], ...] = (
    (
        _compile_alternatives(
            "instead of|rather than|in preference to|over(?! \\d)|compared (?:with|to)|as an?|as the"
        ),
        "aside",
    ),
    (
        _compile_alternatives(
            "if|unless|when|after|despite|except|without|cannot|because|(?:due|owing) to",
            "contraindications? to|intolerant (?:of|to)|allergic to",
            "ha(?:ve|s) (?:no|not|never)|do(?:es)? not have",
        ),
        "aside",
    ),
    (
        _compile_alternatives(
            f"(?:{_POPULATION_REGEX}|who are) (?:already )?(?:on|taking|receiving|starting|treated with)"
        ),
        "aside",
    ),
    (
        _compile_alternatives(
            "prevent(?:ion of|ing)?|prophylaxis (?:of|against)|(?:reduce|lower) (?:the )?risk of",
            r"at (?:\w+ )?risk (?:of|for)",
        ),
        "prevented",
    ),
    (
        _compile_alternatives("to (?:reduce|improve|lower|decrease|increase|achieve|maintain|slow|relieve)"),
        "outcome",
    ),
    (_compile_alternatives("undergoing|having|before|during"), "setting"),
    (_compile_alternatives("(?:who|and) (?:also )?ha(?:ve|s)(?: had)?"), "qualifier"),
    (
        _compile_alternatives(
            "(?:treatment|therapy|combination|combined) with",
            _RECOMMENDING_VERBS_REGEX,
            "should (?:not )?receive",
        ),
        "advised",
    ),
    (
        _compile_alternatives(
            rf"{_POPULATION_REGEX}(?: [\w-]+){{0,7}}? with",
            "(?:treatment|management) of|to (?:treat|manage)|for",
        ),
        "population",
    ),
    (re.compile(r"\b(?:to|in)\b|\((?:e\.g\.|such as|for example)", re.I), "named"),
)
