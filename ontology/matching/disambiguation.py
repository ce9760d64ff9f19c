"""Word sense disambiguation: a form has at most one sense per paper, chosen by its field and its concepts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence, Set
from functools import cache, cached_property

from msgspec import Struct
from msgspec.structs import replace

from facetry.text.word_lists import parse_word_set
from ontology.concept import LARGE_ONTOLOGY_SIZE
from ontology.hierarchy import Ontology
from ontology.matching.stems import get_stem
from ontology.matching.subject_profiles import load_subject_profiles

# The top concepts of the UAT are branches of one field, astronomy. Its labels have too many words of general
# physics to recognize that field by, so these words do.
UAT_NAMESPACE = "http://astrothesaurus.org/uat/"
UAT_GENERAL_CATEGORY = "Interdisciplinary astronomy"  # statistics, chemistry, atomic physics
ASTRONOMY = "astronomy"
ASTRONOMY_WORDS = parse_word_set(
    """accretion agn asteroid astronomy astrophysics blazar celestial circumstellar comet corona cosmic
    cosmology dwarf ejecta exoplanet extragalactic galaxy gravity heliosphere horizon hubble intergalactic
    interplanetary interstellar ionosphere jupiter jwst kpc luminosity magnetar magnetosphere mars meteorite
    meteor milky moon mpc nebula observatory photometry planet protostar protoplanetary pulsar quasar redshift
    saturn sky spacecraft spacetime star sun supernova telescope universe venus"""
)
ASTRONOMY_STEMS = frozenset(map(get_stem, ASTRONOMY_WORDS))
MIN_ABSTRACT_STEM_COUNT = 40  # a shorter text may lack the words of its field
MIN_FIELD_WORD_SHARE = 0.7  # a word indicates a field that has this share of the concepts named with it
# A text is in a field if it has this many of its words, and this share of the count of its likeliest field.
MIN_FIELD_WORD_COUNT = 2
MIN_FIELD_RATIO = 0.5
MIN_TYPICAL_OVERLAP = 0.3


class ConceptCandidate(Struct, frozen=True, gc=False):
    """An occurrence of a known form at characters `start` to `end` of a text, before disambiguation."""

    start: int
    end: int
    form: str
    senses: tuple[str, ...]  # concept keys
    needs_context: bool = False  # an everyday word or a short acronym: it needs a related concept in the text
    is_noun_only: bool = False  # a word that names the concept only where it is a noun
    needs_field: bool = False  # "jet", "mantle": it needs a related concept, or a text of the concept's field


class SenseDisambiguator:
    """Chooses among the senses of a form by their proximity in `ontology` to a text's concepts and words."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._get_neighborhood = cache(self._compute_neighborhood)
        self._get_fields = cache(self._list_fields)
        self._get_signature = cache(self._compute_signature)

    def disambiguate(self, candidates: Sequence[ConceptCandidate], stems: Set[str]) -> dict[str, str]:
        """Return the concept key of each form in `candidates`, for a text that has the word `stems`.

        A form that needs context or a field is omitted if the text supports none of its senses.
        """
        if len(stems) >= MIN_ABSTRACT_STEM_COUNT and ASTRONOMY_STEMS.isdisjoint(stems):
            candidates = [
                replace(candidate, senses=keys)
                for candidate in candidates
                if (keys := tuple(key for key in candidate.senses if key not in self._astronomy_keys))
            ]
        key_by_form = {
            candidate.form: candidate.senses[0]
            for candidate in candidates
            if len(candidate.senses) == 1 and not (candidate.needs_context or candidate.needs_field)
        }
        ambiguous = {
            candidate.form: candidate for candidate in candidates if candidate.form not in key_by_form
        }
        if not ambiguous:
            return key_by_form
        context_keys = set(key_by_form.values())
        neighbor_counts = Counter([other for key in context_keys for other in self._get_neighborhood(key)])
        field_counts = self._count_field_words(stems)
        is_in_field = self.build_field_test(stems)

        def count_neighbors(key: str) -> int:
            return sum(neighbor_counts[other] for other in self._get_neighborhood(key))

        def score_sense(key: str) -> tuple[bool, bool, int, int]:
            """Return (is in the text, is in its field, shared neighbors and words, words of its field)."""
            overlap = count_neighbors(key) + len(self._get_signature(key) & stems)
            field_count = max((field_counts[field] for field in self._get_fields(key)), default=0)
            return key in context_keys, is_in_field(key), overlap, field_count

        for form, candidate in ambiguous.items():
            senses = [
                key
                for key in candidate.senses
                if key in context_keys or self._has_qualifier(candidate, key, stems)
            ]
            if not senses:
                continue
            key = max(senses, key=score_sense) if len(senses) > 1 else senses[0]
            if candidate.needs_context:
                is_supported = count_neighbors(key) > 0 or self._has_typical_words(key, stems)
            else:
                is_supported = not candidate.needs_field or count_neighbors(key) > 0 or is_in_field(key)
            is_conditional = candidate.needs_context or candidate.needs_field
            if is_supported and not (
                is_conditional and self._is_short_for_other_concept(form, key, context_keys)
            ):
                key_by_form[form] = key
        return key_by_form

    def build_field_test(self, stems: Set[str]) -> Callable[[str], bool]:
        """Return a function that tells whether a concept key is in a field of the text with `stems`."""
        field_counts = self._count_field_words(stems)
        min_count = max(MIN_FIELD_WORD_COUNT, MIN_FIELD_RATIO * max(field_counts.values(), default=0))
        text_fields = {field for field, count in field_counts.items() if count >= min_count}
        if len(ASTRONOMY_STEMS.intersection(stems)) >= MIN_FIELD_WORD_COUNT:
            text_fields.add(ASTRONOMY)
        return lambda key: not text_fields.isdisjoint(self._get_fields(key))

    def _has_qualifier(self, candidate: ConceptCandidate, key: str, stems: Set[str]) -> bool:
        """Return False if `candidate` omits a qualifier of `key` that the text's `stems` lack too.

        "Recombination" is Recombination (cosmology) only in a text that says "cosmological" or the like.
        """
        form = candidate.form
        is_qualified = key.startswith(f"{form} ") and self._ontology.concepts[key].label.endswith(")")
        is_shortened = len(candidate.senses) > 1 and key.endswith(f" {form}")
        if not (is_qualified or is_shortened):
            return True
        qualifier_stems = map(get_stem, set(key.split()).difference(form.split()))
        return stems >= set(qualifier_stems)

    def _has_typical_words(self, key: str, stems: Set[str]) -> bool:
        """Return True if `stems` are typical of the papers to which indexers assign the concept `key`."""
        profile = load_subject_profiles().get(self._ontology.concepts[key].iri)
        return profile is not None and (profile.compute_overlap(stems) or 0.0) >= MIN_TYPICAL_OVERLAP

    def _is_short_for_other_concept(self, form: str, key: str, context_keys: Set[str]) -> bool:
        """Return True if `form` ends the name of one of `context_keys` that is not a descendant of `key`.

        Beside "electric polarization", "polarization" is short for that, and is not the atomic property.
        """
        return any(
            other.endswith(f" {form}") and other != key and key not in self._ontology.get_ancestors(other)
            for other in context_keys
        )

    def _count_field_words(self, stems: Set[str]) -> Counter[str]:
        """Return, by field, the number of `stems` that indicate it."""
        fields_by_stem = self._fields_by_stem
        return Counter([field for stem in fields_by_stem.keys() & stems for field in fields_by_stem[stem]])

    @cached_property
    def _fields_by_stem(self) -> dict[str, list[str]]:
        """The fields that each word of the concepts' names indicates, for the words that indicate any."""
        stem_counts: Counter[str] = Counter()
        field_counts: dict[str, Counter[str]] = defaultdict(Counter)
        for key, concept in self._ontology.concepts.items():
            # The categories of MeSH are kinds of things, not fields.
            if not concept.tree_numbers and key not in self._astronomy_keys:
                for stem in set(map(get_stem, key.split())):
                    stem_counts[stem] += 1
                    field_counts[stem].update(self._get_fields(key) - {ASTRONOMY})
        min_concept_count = 2 if len(self._ontology.concepts) > LARGE_ONTOLOGY_SIZE else 1
        return {
            stem: [field for field, count in counts.items() if count >= MIN_FIELD_WORD_SHARE * total]
            for stem, counts in field_counts.items()
            if (total := stem_counts[stem]) >= min_concept_count and len(stem) > 3
        }

    def _list_fields(self, key: str) -> set[str]:
        """Return the names of the fields of the concept `key`."""
        if key in self._astronomy_keys:
            return {ASTRONOMY}
        return self._ontology.get_top_categories(key) | ({ASTRONOMY} if key in self._uat_keys else set())

    @cached_property
    def _uat_keys(self) -> set[str]:
        """The keys of all concepts that the UAT has, including those merged with another vocabulary's."""
        return {key for iri, key in self._ontology.keys_by_iri.items() if iri.startswith(UAT_NAMESPACE)}

    @cached_property
    def _astronomy_keys(self) -> set[str]:
        """The concepts that only the UAT has, outside its general branch: "Domes", "Magnetic anomalies"."""
        ontology = self._ontology
        other_keys = {key for iri, key in ontology.keys_by_iri.items() if not iri.startswith(UAT_NAMESPACE)}
        return {
            key
            for key in self._uat_keys - other_keys
            if UAT_GENERAL_CATEGORY not in ontology.get_top_categories(key)
        }

    def _compute_signature(self, key: str) -> frozenset[str]:
        """Return the word stems in the names of `key`, its ancestors and its link targets (Lesk 1986)."""
        related_keys = (*self._get_neighborhood(key), *self._ontology.get_ancestors(key))
        return frozenset(get_stem(word) for other in related_keys for word in other.split() if len(word) > 3)

    def _compute_neighborhood(self, key: str) -> frozenset[str]:
        """Return `key`, its parents and its link targets. Related concepts have overlapping neighborhoods.

        The top concepts of a large ontology are omitted: their children are too diverse to be related.
        """
        ontology = self._ontology
        is_small = len(ontology.concepts) < LARGE_ONTOLOGY_SIZE
        parents = (parent for parent in ontology.get_parents(key) if is_small or ontology.get_parents(parent))
        return frozenset((key, *parents, *(target for _, target in ontology.get_links(key))))
