"""Relations from the methods and instruments that the authors use to their topic in the same sentence.

"Here we combine DFT and molecular dynamics to reveal how water controls transport in graphene" has no clause
from a method to graphene, but says that both are used to study it. It needs the objects' types and weights.
"""

import heapq
import re
from collections.abc import Iterator, Mapping
from operator import attrgetter

from msgspec.structs import replace

from facetry.models.annotation import Annotation, KnowledgeObject, Mention, Relation, Sentence

METHOD_PREDICATE = "used to study"
METHOD_TYPES = ("method", "instrument")
# A clinical paper's methods are mostly questionnaires and statistics, which say nothing of its topic.
CLINICAL_TYPES = ("disease", "drug", "population")
LEADING_OBJECT_COUNT = 8  # the highest-weighted objects are topics, beside those of the title

_OWN_WORK_PATTERN = re.compile(r"\b(?:we|our|here|using|this (?:work|paper|study))\b", re.IGNORECASE)
_USE_CUE_PATTERN = re.compile(
    r"\b(?:us(?:e|ed|ing)|employ\w*|utili[sz]\w+|leverag\w+|appl(?:y|ying|ication of)|perform\w*|carry out"
    r"|conduct(?:ed|ing)?|combin\w+|analy[sz]\w+|with|via|by|through|from|based on)"
    r"(?: (?!(?:of|in|for|to|on) )[^ .;:]+){0,8} $",
    re.IGNORECASE,
)
# Without one of these words between them, two terms beside a comma or "and" are items of one list.
_LINKING_WORD_PATTERN = re.compile(
    r"\b(?:of|in|on|for|to|with|using|from|by|via|through|at|we|that|is|are|was|were|reveals?|shows?)\b",
    re.IGNORECASE,
)
# After a term, this gives it a source of its own: "the CMB (lensing) data from the".
_SOURCE_PATTERN = re.compile(r"(?: [^ ,]+){0,3}? from (?:the )?")
_EVIDENCE_NOUN_PATTERN = re.compile(
    r"\b(?:observation|simulation|calculation|measurement|stud(?:y|ie)|data|view|reveal|show|spectra|spectrum"
    r"|spectroscopy|imaging|image|photometry|light curve|survey|discovery|detection|constraint|analysis)s?\b",
    re.IGNORECASE,
)
_DATA_LIST_PATTERN = re.compile(
    r"\b(?:[Uu]s(?:e|ing)|[Cc]ombin(?:e|ing)|from|with) "
    r"(?P<items>(?:(?!(?:of|in|for|to|on|we) )[^ .;:]+ ){1,14}?)"
    r"(?:data|datasets?|observations|measurements)\b"
)
_ITEM_END_PATTERN = re.compile(r"\)?(?:,| \(| and | data| observations| measurements)")
_COMBINATION_PATTERN = re.compile(
    r"[Cc]ombin|[Jj]oint|together with|along with|conjunction|BAO|[Bb]aryon(?:ic)? [Aa]coustic"
    r"|Pantheon|compilation|chronometer|DESI-DR"
)
_MODIFIER_GAP_PATTERN = re.compile(
    r"\)?(?: \d+| DR\d)?(?: (?:observations|measurements|data) of(?: the)?)? \(?"
)
_SOURCE_GAP_PATTERN = re.compile(r"\)?(?: \(\w+\))?(?: (?!and )[\w-]+){0,3} (?:from|by) (?:the )?")
_STUDY_CUE_PATTERN = re.compile(
    r"\b(?:constrain\w*(?: on)?|study|investigate|probe|test|explore|examine|characterize|model|reveal)"
    r" (?:(?!using |with |and |from )[\w-]+ ){0,5}$",
    re.IGNORECASE,
)
_DESIGNATION_PATTERN = re.compile(r",? (?P<name>(?:[A-Z]\w{0,8} )?(?=[\w+-]*\d\d)[A-Z\d][\w+−-]+)")
_ALIAS_END_PATTERN = re.compile(r"s?(?:[,.]| (?:in|of|at|with|using|from|around|to|and|that|which)\b| \()")
_TARGET_CUE_PATTERN = re.compile(
    r"\b(?:of|in|for|toward|towards) (?:the|this|these|its|\d+|two|three|four|five) $"
)
_EVIDENCE_NOUN_DISTANCE = 15  # characters after the method
_PROSPECT_PATTERN = re.compile(
    r"\b(?:may|might|could|would|will|future|upcoming|proposed|prospects?|forecasts?|detectable)\b",
    re.IGNORECASE,
)


def add_method_relations(annotation: Annotation) -> Annotation:
    """Return `annotation` with a relation from each method that a sentence uses to each of its topics."""
    object_by_key = {entry.key: entry for entry in annotation.objects}
    if any(entry.semantic_type in CLINICAL_TYPES for entry in annotation.objects):
        return annotation
    leading_objects = heapq.nlargest(LEADING_OBJECT_COUNT, annotation.objects, key=lambda entry: entry.weight)
    title_objects = [object_by_key[mention.key] for mention in annotation.sentences[0].mentions]
    topic_keys = {entry.key for entry in (*leading_objects, *title_objects) if _can_be_topic(entry)}
    aliases = _collect_aliases(annotation, topic_keys, object_by_key)
    related_pairs = {
        (relation.sentence_index, *relation.family_arguments)
        for relation in annotation.relations
        if relation.family
    }
    relations = dict.fromkeys(
        Relation(
            index,
            method.key,
            METHOD_PREDICATE,
            topic.key,
            "connection",
            is_hedged=bool(_PROSPECT_PATTERN.search(sentence.text)),
            family="PROBES",
        )
        for index, sentence in enumerate(annotation.sentences)
        for method in _iter_used_methods(sentence, object_by_key)
        for topic in _iter_topics(sentence, topic_keys, aliases, method)
        if not _is_in_method_name(topic, sentence, object_by_key)
        if not _is_other_data_set(sentence.text, topic, method)
        if (index, method.key, topic.key) not in related_pairs
    )
    return replace(annotation, relations=(*annotation.relations, *relations))


def _can_be_topic(entry: KnowledgeObject) -> bool:
    """Return True if `entry` is no method, and is more than a single unknown word."""
    is_specific = bool(entry.concept_iri or entry.semantic_type) or " " in entry.label
    return is_specific and entry.semantic_type not in METHOD_TYPES


def _iter_data_sources(sentence: Sentence) -> Iterator[Mention]:
    """Yield the terms that `sentence` names as the data it uses: "using CMB, BAO and SN Ia data"."""
    for cue in _DATA_LIST_PATTERN.finditer(sentence.text):
        end = 0
        for mention in sentence.mentions:
            is_item = cue.start("items") <= mention.start and end < mention.end <= cue.end("items")
            if is_item and _ITEM_END_PATTERN.match(sentence.text, mention.end):
                end = mention.end
                yield mention


def _iter_used_methods(sentence: Sentence, object_by_key: Mapping[str, KnowledgeObject]) -> Iterator[Mention]:
    """Yield the outermost methods and instruments of `sentence` that it says the authors use."""
    text, method_end = sentence.text, 0
    is_own_work = sentence.move in ("title", "objective", "method") or (
        sentence.move != "background" and _OWN_WORK_PATTERN.search(text)
    )
    for mention in sentence.mentions if is_own_work else ():
        if (
            mention.end > method_end
            and not mention.is_negated
            and object_by_key[mention.key].semantic_type in METHOD_TYPES
        ):
            method_end = mention.end
            is_evidence = _EVIDENCE_NOUN_PATTERN.search(
                text, mention.start, mention.end + _EVIDENCE_NOUN_DISTANCE
            )
            has_target = sentence.move == "title" and text.startswith((" of ", " search"), mention.end)
            if is_evidence or has_target or _USE_CUE_PATTERN.search(text, 0, mention.start):
                yield mention
    for mention in _iter_data_sources(sentence) if is_own_work else ():
        entry = object_by_key[mention.key]
        if entry.concept_iri and entry.semantic_type not in METHOD_TYPES and " " in entry.key:
            yield mention


def _collect_aliases(
    annotation: Annotation, topic_keys: set[str], object_by_key: Mapping[str, KnowledgeObject]
) -> dict[str, str]:
    """Return the key of the astronomical object that each alias stands for in the paper.

    An alias is a designation ("the globular cluster NGC 6397"), or the head of the title's topic ("cluster").
    """
    key_by_alias: dict[str, str] = {}
    for index, sentence in enumerate(annotation.sentences):
        for mention in sentence.mentions:
            entry = object_by_key[mention.key]
            if entry.semantic_type == "astronomical object" and entry.concept_iri:
                if designation := _DESIGNATION_PATTERN.match(sentence.text, mention.end):
                    key_by_alias.setdefault(designation["name"], mention.key)
                if index == 0 and mention.key in topic_keys and " " in entry.label:
                    head = sentence.text[mention.start : mention.end].rpartition(" ")[2].lower()
                    key_by_alias.setdefault(head.removesuffix("s"), mention.key)
    return key_by_alias


def _iter_alias_mentions(sentence: Sentence, key_by_alias: Mapping[str, str]) -> Iterator[Mention]:
    """Yield a mention for each alias in `sentence` that is a target: "observations of the cluster"."""
    for alias, key in key_by_alias.items():
        start = sentence.text.find(alias)
        end = start + len(alias)
        if start > 0 and _ALIAS_END_PATTERN.match(sentence.text, end):
            is_target = _TARGET_CUE_PATTERN.search(sentence.text, max(start - 40, 0), start)
            if is_target or not alias.islower():
                yield Mention(start, end, key)


def _iter_topics(
    sentence: Sentence, topic_keys: set[str], key_by_alias: Mapping[str, str], method: Mention
) -> Iterator[Mention]:
    """Yield the outermost mentions of `topic_keys` and of aliases that are not in or beside `method`."""
    topic_end = 0
    alias_mentions = list(_iter_alias_mentions(sentence, key_by_alias))
    for mention in sorted([*sentence.mentions, *alias_mentions], key=attrgetter("start")):
        if mention.end <= topic_end or not (mention.key in topic_keys or mention in alias_mentions):
            continue
        gap = sentence.text[min(mention.end, method.end) : max(mention.start, method.start)]
        is_listed = ("," in gap or " and " in gap) and not _LINKING_WORD_PATTERN.search(gap)
        is_separate_argument = (
            bool(gap) and not is_listed and not _has_other_source(sentence.text, mention, method)
        )
        if is_separate_argument and not mention.is_negated:
            topic_end = mention.end
            yield mention


def _is_in_method_name(
    topic: Mention, sentence: Sentence, object_by_key: Mapping[str, KnowledgeObject]
) -> bool:
    """Return True if `topic` is only a part of a method's name, as dark energy is of "DESI"."""
    return any(
        other.start <= topic.start
        and topic.end <= other.end
        and object_by_key[other.key].semantic_type in METHOD_TYPES
        for other in sentence.mentions
    )


def _is_other_data_set(text: str, topic: Mention, method: Mention) -> bool:
    """Return True if `text` combines data sets, and `topic` is neither what they study nor from `method`.

    In "we combine Planck with DESI BAO and supernovae", Planck is not used to study supernovae.
    """
    if not _COMBINATION_PATTERN.search(text):
        return False
    if method.end <= topic.start:
        is_attached = _MODIFIER_GAP_PATTERN.fullmatch(text, method.end, topic.start)
    else:
        is_attached = _SOURCE_GAP_PATTERN.fullmatch(text, topic.end, method.start)
    return not (is_attached or _STUDY_CUE_PATTERN.search(text, max(topic.start - 60, 0), topic.start))


def _has_other_source(text: str, topic: Mention, method: Mention) -> bool:
    """Return True if `text` has "`topic` from NAMES", and `method` is not among these names."""
    source = _SOURCE_PATTERN.match(text, topic.end)
    if not source or not text[source.end() :][:1].isupper():
        return False
    return method.start < source.end() or bool(_LINKING_WORD_PATTERN.search(text, source.end(), method.start))
