"""The keys that an argument of a relation counts under: its own, its shorter names, and its topic's."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Literal

from facetry.models.annotation import UNLINKED_SUFFIX, Annotation, KnowledgeObject, Mention, Sentence
from indexer.catalog.statements.general_terms import is_dosage_form, is_general_term
from indexer.catalog.statements.synonyms import find_long_form, get_preferred_key
from indexer.catalog.statements.word_lists import (
    NEUTRAL_MODIFIERS,
    OTHER_ENTITY_HEADS,
    POLARITY_WORDS,
    POPULATION_HEADS,
    PROCESS_HEADS,
    PROPERTY_HEADS,
    PROPERTY_SUFFIXES,
    PROXY_HEADS,
    THERAPY_HEADS,
)
from ontology import normalize_term
from ontology.drug_forms import DRUG_SALTS
from ontology.matching.word_classes import CONTEXT_REQUIRED_WORDS

# The aspect that an argument names of each key, or "" if it names the thing itself. The narrowest key first.
AspectByKey = dict[str, str]
# How far an argument is widened: to a synonym, also to its shorter names, also to the topic of an aspect.
# With "class", a proxy noun is an aspect: being a migraine treatment is not being a migraine.
# With "population", patients stand for their disease: what treats migraine patients treats migraine.
Widening = Literal["synonym", "name", "class", "population", "process", "instrument", "property", "any"]

MAX_ASPECT_WORDS = 2


class ArgumentResolver:
    """Resolves the arguments of one paper's relations."""

    def __init__(self, annotation: Annotation, is_shared: Callable[[str], bool]) -> None:
        """`is_shared` tells whether enough papers use a term for it to be kept beside a shorter name."""
        self._object_by_key = {entry.key: entry for entry in annotation.objects}
        self._annotation, self._title, self._is_shared = annotation, annotation.sentences[0], is_shared
        self._keys_by_argument: dict[tuple[str, str | None, str, Widening], AspectByKey] = {}

    @cached_property
    def _mentioned_keys(self) -> set[str]:
        return {mention.key for sentence in self._annotation.sentences for mention in sentence.mentions}

    def resolve_argument(
        self, key: str, topic_key: str | None, sentence: Sentence, widening: Widening
    ) -> AspectByKey:
        """Return the keys for the argument `key` of `sentence`, which is empty for a general argument.

        `topic_key` is set for "the KEY of TOPIC", where a single noun says nothing without its topic.
        """
        entry = self._object_by_key[key]
        if (
            not topic_key
            and key.isalpha()
            and entry.concept_iri
            and key == entry.label
            and key in sentence.text
        ):
            return {} if is_general_term(key) else {key: ""}  # one word has no shorter name and no topic
        argument = key, topic_key, sentence.text, widening
        if argument not in self._keys_by_argument:  # coordinated relations share their arguments
            self._keys_by_argument[argument] = self._collect_keys(key, topic_key, sentence, widening)
        return self._keys_by_argument[argument].copy()

    def _collect_keys(
        self, key: str, topic_key: str | None, sentence: Sentence, widening: Widening
    ) -> AspectByKey:
        words = _split_key(key)
        aspect_by_key: AspectByKey = {}
        if not (topic_key and len(words) == 1 and self._needs_topic(key)):
            aspect_by_key |= self._iter_keys(key, sentence, widening)
        if topic_key and POLARITY_WORDS.isdisjoint(words):
            aspect = _get_aspect(words[-MAX_ASPECT_WORDS:], widening)
            if aspect is not None:
                aspect_by_key |= self._iter_topic_keys(topic_key, aspect, sentence, widening)
        shared_aspects: AspectByKey = {}
        for name, aspect in aspect_by_key.items():
            preferred_key = get_preferred_key(name)
            if preferred_key != name or self._is_concept(name) or self._is_shared(name):
                shared_aspects.setdefault(preferred_key, aspect)
        return shared_aspects or dict(list(aspect_by_key.items())[:1])

    def drop_treated_diseases(self, key: str, aspect_by_key: AspectByKey) -> AspectByKey:
        """Return the keys `aspect_by_key` of the argument `key`, without diseases if it names their therapy.

        "Aspirin treatment" is aspirin, but "hypertension treatment" is not hypertension.
        """
        if key.rpartition(" ")[2] not in THERAPY_HEADS:
            return aspect_by_key
        return {
            name: aspect
            for name, aspect in aspect_by_key.items()
            if name == key or ((entry := self._object_by_key.get(name)) and entry.semantic_type != "disease")
        }

    def _iter_keys(self, key: str, sentence: Sentence, widening: Widening) -> Iterator[tuple[str, str]]:
        """Yield (key, aspect) for `key` and for each broader key that `widening` allows."""
        entry, words = self._object_by_key[key], _split_key(key)
        if long_form := find_long_form(entry, self._annotation.objects):
            yield from self._iter_keys(long_form, sentence, widening)
            return
        mention = next((mention for mention in sentence.mentions if mention.key == key), None)
        if not mention and (
            mention := next((item for item in self._title.mentions if item.key == key), None)
        ):
            sentence = self._title  # the argument is implied by the title
        if not mention and len(words) == 1 and words[0] in CONTEXT_REQUIRED_WORDS and not entry.concept_iri:
            return  # an everyday word; others without a mention are modifiers: "Chandra observations of X"
        is_polar = not POLARITY_WORDS.isdisjoint(words) and not entry.concept_iri
        is_indivisible = is_polar or self._is_title(key)
        topic = self._find_topic(mention, sentence, widening) if mention and not is_indivisible else None
        is_proxy = topic is not None and not topic[1] and not entry.concept_iri
        if not is_proxy:
            is_widened = widening != "synonym" and not is_indivisible
            shorter_keys = list(self._iter_shorter_keys(mention, sentence)) if mention and is_widened else []
            is_padded = shorter_keys and words[0] in NEUTRAL_MODIFIERS and not entry.concept_iri
            own_keys = [] if is_padded or is_general_term(key) else [key]
            yield from ((name, "") for name in (*own_keys, *shorter_keys))
        if topic and (topic[1] or is_proxy):
            yield from self._iter_topic_keys(*topic, sentence, widening)

    def _iter_topic_keys(
        self, topic_key: str, aspect: str, sentence: Sentence, widening: Widening
    ) -> Iterator[tuple[str, str]]:
        """Yield the keys of the topic `topic_key`, each with its own aspect and `aspect`."""
        if self._is_proper_name(topic_key):
            yield topic_key, aspect
        for key, inner_aspect in self._iter_keys(topic_key, sentence, widening):
            yield key, "" if key.endswith(f" {aspect}") else f"{inner_aspect} {aspect}".strip()

    def _iter_shorter_keys(self, mention: Mention, sentence: Sentence) -> Iterator[str]:
        """Yield the names inside `mention` that contain its head: "dark matter" for "cold dark matter"."""
        entry = self._object_by_key[mention.key]
        if " of " in sentence.text[mention.start : mention.end]:
            return
        keys = [
            inner.key for inner in self._iter_inner_mentions(mention, sentence) if inner.end == mention.end
        ]
        modifier, _, remainder = mention.key.partition(" ")
        if modifier in NEUTRAL_MODIFIERS and remainder in self._mentioned_keys:
            keys.append(remainder)  # one unlinked word inside a term has no mention: "oral eletriptan"
        if entry.head_key and f"{entry.head_key} " not in mention.key:  # an abbreviation has no head
            keys.append(entry.head_key)
        entries = [self._object_by_key[key] for key in (mention.key, *keys) if key in self._object_by_key]
        parent_keys = [entry.parent_key for entry in entries if entry.parent_key]
        for key in (*keys, *parent_keys):
            # A neutron star is rarely meant as a star, and "naproxen sodium" never as sodium.
            is_word_allowed = key in parent_keys or (not entry.concept_iri and key not in DRUG_SALTS)
            if not is_general_term(key) and (" " in key or is_word_allowed):
                yield key

    def _find_topic(self, mention: Mention, sentence: Sentence, widening: Widening) -> tuple[str, str] | None:
        """Return (topic key, aspect) if `mention` is a topic followed by a proxy noun or an aspect."""
        inner_mentions = [
            inner for inner in self._iter_inner_mentions(mention, sentence) if inner.end < mention.end
        ]
        for inner in sorted(inner_mentions, key=lambda inner: (-inner.end, inner.start)):
            if widening == "instrument" and self._object_by_key[inner.key].semantic_type == "instrument":
                return inner.key, ""  # "JWST near-infrared spectra"
            words = normalize_term(sentence.text[inner.end : mention.end].partition("(")[0]).split()
            inner_type = self._object_by_key[inner.key].semantic_type
            is_patient = (
                widening == "population" and inner_type == "disease" and POPULATION_HEADS.issuperset(words)
            )
            if is_patient or (inner_type == "organism" and words == ["infection"]):
                return inner.key, ""
            is_candidate = 0 < len(words) <= MAX_ASPECT_WORDS and POLARITY_WORDS.isdisjoint(words)
            aspect = _get_aspect(words, widening) if is_candidate else None
            if aspect is not None and not is_general_term(inner.key):
                return inner.key, aspect
        name, _, head = mention.key.rpartition(" ")
        if head == "infection" and name[1:2] == " ":
            organism = KnowledgeObject(name, name)
            return (
                (long_form, "") if (long_form := find_long_form(organism, self._annotation.objects)) else None
            )
        is_proxy = head in PROXY_HEADS and widening != "class"
        return (name, "") if is_proxy and self._is_proper_name(name) else None

    def _iter_inner_mentions(self, mention: Mention, sentence: Sentence) -> Iterator[Mention]:
        """Yield the mentions inside `mention`, in text order, but no part of a title such as an instrument's.

        All terms in an abbreviation have its span, and of these only the ones with its head are yielded.
        """
        previous, title_end = mention, 0
        for inner in sentence.mentions:
            is_inside = mention.start <= inner.start and title_end < inner.end <= mention.end
            is_abbreviated = (inner.start, inner.end) == (previous.start, previous.end)
            if (
                is_inside
                and inner.key != mention.key
                and (not is_abbreviated or previous.key.endswith(inner.key))
            ):
                previous = inner
                title_end = inner.end if self._is_title(inner.key) else title_end
                yield inner

    def _is_title(self, key: str) -> bool:
        """Return True if `key` is a name whose words name nothing themselves: "Dark Energy Survey"."""
        entry = self._object_by_key[key]
        if not entry.label[:1].isupper() or len(words := entry.label.split()) < 2:
            return False
        return words[0].istitle() and (words[-1].istitle() or entry.semantic_type == "instrument")

    def _needs_topic(self, key: str) -> bool:
        """Return True if the single noun `key` is incomplete without its topic, as "mass" is."""
        return not self._is_concept(key) or _get_aspect(_split_key(key), "property") is not None

    def _is_concept(self, key: str) -> bool:
        entry = self._object_by_key.get(key)
        return entry is None or entry.concept_iri is not None  # a parent need not be an object of the paper

    def _is_proper_name(self, key: str) -> bool:
        """Return True if `key` is capitalized. Inside a term, such a word has no mention: "Planck data"."""
        entry = self._object_by_key.get(key)
        return entry is not None and entry.label[:1].isupper() and not is_general_term(key)


def _get_aspect(words: list[str], widening: Widening) -> str | None:
    """Return the aspect that `words` name after a topic: "" if they add nothing, None if not allowed."""
    if widening == "class":
        return " ".join(words) if words[-1] in PROXY_HEADS else None
    if is_dosage_form(words):
        return ""
    while words and words[-1] in PROXY_HEADS:
        words = words[:-1]
    if not words:
        return ""
    head = words[-1]
    if widening == "any":
        is_name = not "".join(words).isalpha()  # "exoplanet HD 81809"
        return None if is_name or head in OTHER_ENTITY_HEADS else " ".join(words)
    is_process = widening in ("process", "instrument", "property") and head in PROCESS_HEADS
    is_property = widening == "property" and (head in PROPERTY_HEADS or head.endswith(PROPERTY_SUFFIXES))
    return " ".join(words) if is_process or is_property else None


@lru_cache(maxsize=1 << 16)
def _split_key(key: str) -> list[str]:
    return key.removesuffix(UNLINKED_SUFFIX).split()
