"""The outcomes that define success against a disease: whatever lowers blood pressure treats hypertension."""

import re
from functools import lru_cache
from typing import NamedTuple

from facetry.models.annotation import Relation

_NEVER_MATCHING_PATTERN = "(?!)"


class Outcomes(NamedTuple):
    """The patterns of the keys that a treatment lowers, and of those that it raises or provides."""

    lowered: str
    raised: str = _NEVER_MATCHING_PATTERN

    def is_improved(self, relation: Relation) -> bool:
        """Return True if `relation` moves one of the outcomes in the direction of success."""
        if relation.family in _LOWERING_FAMILIES and re.search(self.lowered, relation.object):
            return True
        is_raised = relation.family in _RAISING_FAMILIES or relation.predicate in _PROVIDING_PREDICATES
        return bool(
            is_raised
            and re.search(self.raised, relation.object)
            and not _FAILURE_PATTERN.search(relation.object)
        )


# By a pattern of the disease's key.
_OUTCOMES_BY_DISEASE = {
    r"(?<!pulmonary )(?<!portal )(?<!ocular )(?<!cranial )\bhypertension$": Outcomes(
        r"(?<!pulmonary )\b(?:blood pressure|arterial pressure|[sd]?bp)$",
        r"\b(?:blood pressure|bp) (?:control|reduction)$|^antihypertensive (?:effect|efficacy)$",
    ),
    r"^diabetes mellitus": Outcomes(
        r"\b(?:glucose|hba1c|hemoglobin a1c|glycated hemoglobin a?|hyperglycemia)$",
        r"\b(?:glycemic|glucose) control$",
    ),
    r"^obesity|\bobesity$": Outcomes(
        r"^(?:body )?weight$|^body mass index$", r"\bweight (?:loss|reduction)$"
    ),
    r"^hyper(?:cholesterol|lipid)emia": Outcomes(r"^(?:total )?cholesterol(?: ldl)?$"),
    r"\bmigraine\b|^cluster headache$": Outcomes(
        r"\b(?:headache|pain)(?: severity| intensity)?$", r"\b(?:headache|pain) (?:relief|response)"
    ),
    r"\bpain\b|algia\b": Outcomes(
        r"\bpain(?: score| intensity| severity)?$", r"\b(?:analgesia|pain (?:relief|control))$"
    ),
    r"^(?:major )?depress": Outcomes(r"\b(?:depressive symptom|depression score)$"),
    r"\bschizophrenia$": Outcomes(
        r"\b(?:(?:positive|negative|psychotic) symptom|psychopathology|panss|bprs|psychiatric rating scale)"
        r"(?: total)?(?: score)?$"
    ),
    r"\basthma$|^pulmonary disease chronic obstructive$": Outcomes(
        r"\bexacerbation(?: rate)?$", r"\b(?:fev1|(?:lung|pulmonary) function|asthma control)$"
    ),
    r"^gastroesophageal reflux|\besophagitis\b": Outcomes(r"\bheartburn$", r"\bheartburn relief$"),
    r"\bangina\b": Outcomes(
        r"\banginal? (?:attack|episode|frequency)$", r"\bexercise (?:tolerance|time|duration|capacity)$"
    ),
    r"\bheart failure$": Outcomes(
        r"\b(?:mortality|death|hospitalization)$", r"\b(?:survival|exercise (?:tolerance|capacity))$"
    ),
    r"^attention deficit": Outcomes(r"\b(?:hyperactivity|inattention|impulsivity|adhd symptom)$"),
    r"\bepilepsy\b": Outcomes(r"\bseizure(?: frequency)?$", r"\bseizure (?:control|freedom)$"),
}
# These define success against whichever disease a title names as the one that is treated.
GENERAL_OUTCOMES = Outcomes(
    r"^(?:clinical |associated |core )?symptom(?: score| severity)?$|^clinical status$|\bfunctional class$",
    r"(?:^|ulcer |complete |symptom |symptomatic )(?:healing|remission|cure|relief)(?: rate)?$",
)
_LOWERING_FAMILIES = ("DECREASES", "PREVENTS", "TREATS", "IMPROVES")
_RAISING_FAMILIES = ("INCREASES", "IMPROVES", "CAUSES", "PRODUCES")
_PROVIDING_PREDICATES = frozenset(
    ["provide", "achieve", "give", "offer", "afford", "yield", "have", "show", "exert", "demonstrate"]
)
# A benefit with one of these words is none: "inadequate pain relief".
_FAILURE_PATTERN = re.compile(r"\b(?:inadequate|insufficient|poor|little|less|inferior|incomplete|minimal)\b")


@lru_cache(maxsize=1 << 14)
def get_disease_outcomes(disease_key: str) -> Outcomes | None:
    """Return the outcomes that define success against the disease `disease_key`, if any are known."""
    return next(
        (outcomes for pattern, outcomes in _OUTCOMES_BY_DISEASE.items() if re.search(pattern, disease_key)),
        None,
    )
