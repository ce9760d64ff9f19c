"""A linked paper with the lookups by semantic type that the inference rules share."""

import re
from collections.abc import Container

from facetry.models.annotation import Annotation, Mention, Sentence
from facetry.models.semantic_types import SemanticType

INTERVENTION_TYPES = ("drug", "procedure")
DISEASE_TYPES = ("disease", "adverse effect")

# Cues of a negation, a question or an aim. A rule that has no tree skips a clause with one.
NON_ASSERTION_PATTERN = re.compile(
    r"\b(?:no|not|non|none|nor|neither|never|without|cannot|fail\w*|lack\w*|whether|if|unless|un(?:known|clear"
    r"|certain|proven|likely)|further|hypothes\w+|aim\w*|to (?:be )?(?:assess|determin|evaluat|establish|test"
    r"|investigat|compar|confirm)\w*)\b|n['’]t|\?",
    re.IGNORECASE,
)
HEDGE_PATTERN = re.compile(
    r"\b(?:may|might|could|would|should|suggest\w*|appear\w*|seem\w*|likely|possibl[ey]|probabl[ey]|potential\w*"
    r"|thought|believed|considered)\b",
    re.IGNORECASE,
)
_CLAUSE_BOUNDARY_PATTERN = re.compile(r"[;:] |\b(?:but|while|whilst|whereas|although|though|however)\b", re.I)


class TypedPaper:
    """The objects of `annotation` by key, with their semantic types."""

    def __init__(self, annotation: Annotation) -> None:
        self.annotation = annotation
        self.object_by_key = {entry.key: entry for entry in annotation.objects}
        self._type_by_key: dict[str, SemanticType] = {
            entry.key: entry.semantic_type for entry in annotation.objects if entry.semantic_type
        }
        self.has_intervention = any(name in INTERVENTION_TYPES for name in self._type_by_key.values())

    def get_type(self, key: str) -> SemanticType | None:
        """Return the semantic type of the object `key`, or else that of the concept at its head."""
        entry = self.object_by_key.get(key)
        return self._type_by_key.get(key) or (self._type_by_key.get(entry.head_key or "") if entry else None)

    def list_mentions(self, sentence: Sentence, types: Container[str]) -> list[Mention]:
        """Return the outermost mentions of `sentence` that have one of `types` and are not negated."""
        mentions: list[Mention] = []
        for mention in sentence.mentions:
            is_outermost = not mentions or mention.end > mentions[-1].end
            if is_outermost and not mention.is_negated and self._type_by_key.get(mention.key) in types:
                mentions.append(mention)
        return mentions

    def list_drug_keys(self, sentence: Sentence) -> list[str]:
        """Return the distinct keys of the drugs that `list_mentions` finds in `sentence`, in text order."""
        return list(dict.fromkeys(mention.key for mention in self.list_mentions(sentence, ("drug",))))


def find_clause_span(text: str, offset: int) -> tuple[int, int]:
    """Return the (start, end) of the clause of `text` that contains the character at `offset`."""
    start = 0
    for boundary in _CLAUSE_BOUNDARY_PATTERN.finditer(text):
        if boundary.start() > offset:
            return start, boundary.start()
        start = boundary.end()
    return start, len(text)
