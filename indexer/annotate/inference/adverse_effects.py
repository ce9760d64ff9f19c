"""Relations from a drug to the adverse effects that a sentence lists: "the side effects were A, B and C"."""

import re
from collections.abc import Iterator

from facetry.models.annotation import Relation, Sentence
from indexer.annotate.inference.typed_paper import (
    DISEASE_TYPES,
    HEDGE_PATTERN,
    NON_ASSERTION_PATTERN,
    TypedPaper,
    find_clause_span,
)

ADVERSE_EFFECT_PREDICATE = "reported with"

_LIST_PATTERN = re.compile(
    r"(?P<attribution>(?:drug|treatment)-related )?"
    r"(?:side[ -]effects?|adverse (?:drug )?(?:effects?|reactions?|(?P<event>events?|experiences?)))\b"
    r"(?P<gap>[^.;]{0,90}?)\b(?:were|was|are|is|included?|including|such as|being|consisted of):? "
)
# What may stand before an item of the list: a separator, figures and modifiers, but no other clause.
_ITEM_GAP_PATTERN = re.compile(
    r"(?: ?\([^()]*\))?[,/]? ?(?:(?:and|or) )?"
    r"(?:(?!in |with |of |than |to |for |on |was |were )[\w-]+,? ){0,2}"
)
_COMPARISON_PATTERN = re.compile(
    r"\b(?:placebo|than|less|fewer|lower|similar|other|avoid\w*|reduc\w+|prevent\w*)\b"
)


def iter_adverse_effect_relations(paper: TypedPaper) -> Iterator[Relation]:
    """Yield a relation for each listed adverse effect of a sentence that has only one possible drug.

    An adverse event is only associated with the drug, unless the sentence calls it drug-related.
    """
    sentences = paper.annotation.sentences
    for index, sentence in enumerate(sentences):
        text = sentence.text
        has_cue = ("side" in text or "adverse" in text) and sentence.move not in ("objective", "method")
        if not (has_cue and (cue := _LIST_PATTERN.search(text))):
            continue
        start, _ = find_clause_span(text, cue.start())
        if NON_ASSERTION_PATTERN.search(text, start, cue.end()) or _COMPARISON_PATTERN.search(text, start):
            continue
        drug_keys = paper.list_drug_keys(sentence)
        if not drug_keys and sentence.move != "background":
            drug_keys = paper.list_drug_keys(sentences[0])
        for key in _iter_listed_keys(paper, sentence, cue.end()) if len(drug_keys) == 1 else ():
            yield Relation(
                index,
                drug_keys[0],
                ADVERSE_EFFECT_PREDICATE,
                key,
                "connection",
                is_hedged=bool(HEDGE_PATTERN.search(text, start, cue.end())),
                family="ASSOCIATED_WITH" if cue["event"] and not cue["attribution"] else "CAUSES",
            )


def _iter_listed_keys(paper: TypedPaper, sentence: Sentence, offset: int) -> Iterator[str]:
    """Yield the keys of the diseases in the list that starts at the character `offset` of `sentence`."""
    for mention in sentence.mentions:
        if mention.start >= offset and not mention.is_nested:
            if mention.is_negated or not _ITEM_GAP_PATTERN.fullmatch(sentence.text, offset, mention.start):
                return
            offset = mention.end
            if paper.get_type(mention.key) in DISEASE_TYPES:
                yield mention.key
