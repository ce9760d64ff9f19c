"""Predicate families: the one table of what a statement can say, with its labels.

A family is named like the semantic predicate that it extends. `facetry.text.wordings` lists its wordings.
"""

from functools import lru_cache
from typing import NamedTuple


class PredicateFamily(NamedTuple):
    """The wordings that state one relation from a subject to an object."""

    name: str  # "CAUSES"
    label: str  # "causes": subject, label, object
    negated_label: str  # "does not cause"
    inverse_label: str  # "is caused by": object, inverse label, subject
    subject_question: str  # "What causes it": asks for the subjects of one object
    object_question: str  # "What it causes": asks for the objects of one subject

    @property
    def is_symmetric(self) -> bool:
        """True if subject and object can be exchanged."""
        return self.label == self.inverse_label


# name | label | negated label | inverse label | subject question | object question (both only if irregular)
_FAMILY_TABLE = """
CAUSES | causes | does not cause | is caused by
TREATS | treats | does not treat | is treated with
PREVENTS | reduces the risk of | does not reduce the risk of | is less likely with | What reduces its risk
PREDISPOSES | raises the risk of | does not raise the risk of | is more likely with | What raises its risk
INCREASES | increases | does not increase | is increased by
DECREASES | reduces | does not reduce | is reduced by
IMPROVES | improves | does not improve | is improved by
IMPAIRS | impairs | does not impair | is impaired by
AFFECTS | affects | does not affect | is affected by
ASSOCIATED_WITH | is linked to | is not linked to | is linked to | What it is linked to | What it is linked to
ASSOCIATED_WITH_MORE | is linked to more | is not linked to more | rises with | | What rises with it
ASSOCIATED_WITH_LESS | is linked to less | is not linked to less | falls with | | What falls with it
INTERACTS_WITH | interacts with | does not interact with | interacts with | What it interacts with
PRODUCES | produces | does not produce | is produced by
EMITS | emits | does not emit | is emitted by
ABSORBS | absorbs | does not absorb | is absorbed by
CONVERTS_TO | turns into | does not turn into | forms from
DETECTS | detects | does not detect | is detected with
MEASURES | measures | does not measure | is measured with
PROBES | is used to study | is not used to study | is studied with
CONSTRAINS | constrains | does not constrain | is constrained by
EXPLAINS | explains | does not explain | is explained by
RESOLVES | eases or resolves | does not resolve | is eased or resolved by
PREDICTS | predicts | does not predict | is predicted by
DESCRIBES | describes | does not describe | is described by
SUPPORTS | supports | does not support | is supported by
CONSISTENT_WITH | is consistent with | is not consistent with | is consistent with | What it agrees with
CONTRADICTS | disfavors | does not disfavor | is disfavored by
CANDIDATE_FOR | is a candidate for | is not a candidate for | has as a candidate | What the candidates are
ENABLES | enables | does not enable | is enabled by
REQUIRES | requires | does not require | is required by
USES | uses | does not use | is used in
EXHIBITS | exhibits | does not exhibit | is seen in
PART_OF | is part of | is not part of | contains | What it contains | What it is part of
LOCATED_IN | is found in | is not found in | hosts | What is found in it | Where it is found
ISA | is | is not | includes | What is a kind of it | What it is
MEDIATES | mediates | does not mediate | is mediated by
ACCELERATES | accelerates | does not accelerate | is accelerated by
TRANSMITS | transmits | does not transmit | is transmitted by
ORBITS | orbits | does not orbit | is orbited by
EQUALS | is as effective as | is not as effective as | is as effective as | | What it is as effective as
OUTPERFORMS | outperforms | does not outperform | is outperformed by
"""


def _build_family(
    name: str,
    label: str,
    negated_label: str,
    inverse_label: str,
    subject_question: str = "",
    object_question: str = "",
) -> PredicateFamily:
    """Return the family with these fields, forming a missing question from `label`."""
    return PredicateFamily(
        name,
        label,
        negated_label,
        inverse_label,
        subject_question or f"What {label} it",
        object_question or f"What it {label}",
    )


FAMILIES: dict[str, PredicateFamily] = {
    family.name: family
    for row in _FAMILY_TABLE.strip().splitlines()
    for family in [_build_family(*map(str.strip, row.split("|")))]
}


# Of the same two things, the families of one row say nearly the same. Those under "" say less than any other.
_NAMES_BY_SENSE = {
    "more": "CAUSES PRODUCES EMITS INCREASES PREDISPOSES ASSOCIATED_WITH_MORE",
    "less": "TREATS PREVENTS DECREASES ASSOCIATED_WITH_LESS",
    "study": "PROBES DETECTS MEASURES CONSTRAINS",
    "": "AFFECTS ASSOCIATED_WITH",
}
_SENSE_BY_NAME = {name: sense for sense, names in _NAMES_BY_SENSE.items() for name in names.split()}


def get_family_sense(name: str) -> str:
    """Return a value that the family `name` shares with its near synonyms, or "" for a vague family."""
    return _SENSE_BY_NAME.get(name, name)


@lru_cache(maxsize=1 << 10)
def get_family(name: str) -> PredicateFamily:
    """Return the family `name`. A predicate from a collection's own rules is a family of its own."""
    label = name.lower().replace("_", " ")
    return FAMILIES.get(name) or _build_family(name, label, f"not: {label}", f"{label} (inverse)")
