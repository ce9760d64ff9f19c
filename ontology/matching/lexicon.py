"""Finding concepts in text: forms are looked up word by word, and ambiguous ones need context."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct

from facetry.caching import Memo
from ontology.drug_classes import list_class_forms
from ontology.hierarchy import Ontology
from ontology.matching.disambiguation import ConceptCandidate, SenseDisambiguator
from ontology.matching.implicit_names import ImplicitNameIndex
from ontology.matching.paraphrases import FILLER_WORDS, ParaphraseIndex
from ontology.matching.stems import get_stem
from ontology.matching.subject_profiles import load_subject_profiles
from ontology.matching.word_classes import CONTEXT_REQUIRED_WORDS, FIELD_DEPENDENT_WORDS, NEVER_LINKED_PATTERN
from ontology.normalization.keys import normalize_term
from ontology.normalization.tokenizer import NormalizedWords, split_normalized_words
from ontology.semantic_groups import infer_groups_from_key
from ontology.semantic_types import Domain, infer_type, is_compound_formula, load_types
from ontology.usage import CollectionUsage

CASE_SENSITIVE_PREFIXES = ("a ", "after ", "am ", "be ", "of ", "the ")  # "Be stars", "the Galaxy"
PHRASE_BOUNDARY_PATTERN = re.compile(r"[,;:.!?]\s|\n\n| [(\[–—]|[)\]] ")  # no name spans one
NEGATING_PREFIX_PATTERN = re.compile(r"(?<=\bnon-)|(?<=\banti-)", re.IGNORECASE)
MEDICAL_GROUPS = frozenset(["chemical", "disorder"])
# Concepts of these groups keep their sense inside a longer name: "heroin dependence", "neutrino oscillation".
NESTABLE_GROUPS = frozenset(["chemical", "particle", "body"])
MIN_UNAMBIGUOUS_LENGTH = 3  # letters; a shorter form that a paper does not define could mean anything
MIN_DOMAIN_CONCEPT_COUNT = 1000
MAX_PARAPHRASE_WORDS = 6
MAX_NAME_LENGTH = 200  # characters
CACHE_SIZE = 1 << 17


class ConceptMatch(Struct, frozen=True, gc=False):
    """An occurrence of the concept `key`, written as `form`, at characters `start` to `end` of a text."""

    start: int
    end: int
    key: str
    form: str
    is_nested: bool  # inside or overlapping a longer match


class _FormEntry(NamedTuple):
    """The senses of a form, and the conditions under which an occurrence of it is linked."""

    senses: tuple[str, ...]
    needs_context: bool
    is_noun_only: bool
    needs_capitals: bool  # "AIDS" but not "aids"
    uppercase_senses: tuple[str, ...] = ()  # replace `senses` in capitals: STAR the experiment
    needs_field: bool = False


class Lexicon:
    """Finds the concepts of `ontology` in text.

    `blocked` has (key, "") for a term that is never an object, and (form, concept key) for a wrong link.
    """

    def __init__(self, ontology: Ontology, blocked: Iterable[tuple[str, str]] = ()) -> None:
        self.ontology = ontology
        self.usage = CollectionUsage()
        blocked = list(blocked)
        self.blocked_keys = frozenset(key for key, concept_key in blocked if not concept_key)
        self._blocked_links = {(normalize_term(form), key) for form, key in blocked if key}
        self._paraphrases = ParaphraseIndex(ontology)
        self._prefixes = {prefix for form in ontology.keys_by_form for prefix in _iter_prefixes(form)}
        self._first_words = {*ontology.keys_by_form, *self._prefixes, *self._paraphrases.words}
        self._entry_by_form = Memo(self._build_entry, CACHE_SIZE)
        self.disambiguator = SenseDisambiguator(ontology)
        self.get_label = cache(ontology.get_label)
        self.get_type = lru_cache(CACHE_SIZE)(partial(infer_type, ontology=ontology))
        self._groups_by_key = Memo(self._infer_groups, CACHE_SIZE)
        self.get_groups = self._groups_by_key.__getitem__

    @cached_property
    def implicit_names(self) -> ImplicitNameIndex:
        """The index of the names that have only a part of a label."""
        return ImplicitNameIndex(self.ontology, self.get_senses)

    @cached_property
    def main_domain(self) -> Domain | None:
        """The domain of a large ontology: medicine if a tenth of its concepts are disorders or chemicals."""
        concepts = self.ontology.concepts.values()
        if len(concepts) < MIN_DOMAIN_CONCEPT_COUNT:
            return None
        medical_count = sum(not MEDICAL_GROUPS.isdisjoint(concept.groups) for concept in concepts)
        return "medicine" if medical_count * 10 > len(concepts) else "physics"

    def is_known_name(self, key: str, label: str) -> bool:
        """Return True if the word `label` names one thing in any phrase: "Gaia", "MoS₂", "rizatriptan"."""
        if label.islower():
            return bool(list_class_forms(key))
        return (
            key in self.usage.symbol_keys
            or label in self.usage.types_by_name
            or label in load_types("physics", "name")
            or is_compound_formula(label)
        )

    def apply_usage(self, usage: CollectionUsage) -> None:
        """Link as `usage` says from now on. It modifies `ontology`, and takes effect once per lexicon."""
        self.usage = usage
        for label in usage.distinct_labels:
            self.ontology.separate_label(label)
        self._entry_by_form.clear()
        self._groups_by_key.clear()
        self.disambiguator = SenseDisambiguator(self.ontology)
        vars(self).pop("implicit_names", None)

    def find_concepts(self, text: str, abbreviations: Mapping[str, str] | None = None) -> list[ConceptMatch]:
        """Return the concepts in plain `text`. If all of `text` is one name, it needs no context.

        `abbreviations` maps each of the paper's short forms, as written, to its long form.
        """
        keys, starts, ends = words = split_normalized_words(text, abbreviations or {})
        candidates = self.find_candidates(text, words)
        if len(text) < MAX_NAME_LENGTH and (senses := self.get_senses(form := " ".join(keys))):
            candidates = [candidate for candidate in candidates if candidate.form != form]
            candidates.append(ConceptCandidate(starts[0], ends[-1], form, senses))
        key_by_form = self.disambiguator.disambiguate(candidates, set(map(get_stem, keys)))
        return self.select_matches(candidates, key_by_form)

    def find_candidates(self, text: str, words: NormalizedWords) -> list[ConceptCandidate]:
        """Return every span of `text`, split into `words`, that is a known form or a paraphrase."""
        keys, starts, ends = words
        forms, prefixes, first_words = self.ontology.keys_by_form, self._prefixes, self._first_words
        paraphrase_words = self._paraphrases.words
        candidates = []
        for first in [index for index, key in enumerate(keys) if key in first_words]:
            form, last = keys[first], first
            is_inside_long_form = first and starts[first - 1] == starts[first]
            may_be_paraphrase = form in paraphrase_words and form not in FILLER_WORDS
            while True:
                entry = (may_be_paraphrase or form in forms) and self._entry_by_form[form]
                if entry and (candidate := _make_candidate(text, starts[first], ends[last], form, entry)):
                    candidates.append(candidate)
                last += 1
                # "CETP deficiency" expands to "... protein deficiency", but is not Protein Deficiency.
                if last == len(keys) or (is_inside_long_form and starts[last] != starts[first]):
                    break
                may_be_paraphrase = (
                    may_be_paraphrase
                    and keys[last] in paraphrase_words
                    and last - first < MAX_PARAPHRASE_WORDS
                )
                if not may_be_paraphrase and form not in prefixes:
                    break
                gap_start, gap_end = ends[last - 1], starts[last]
                if gap_end - gap_start > 1 and PHRASE_BOUNDARY_PATTERN.search(text, gap_start, gap_end):
                    break
                form = f"{form} {keys[last]}"
        if not paraphrase_words:
            return candidates
        return [
            candidate
            for candidate in candidates
            if not (
                self._paraphrases.is_adjective(candidate.form)
                and self._precedes_disorder(candidate, candidates)
            )
        ]

    def _precedes_disorder(self, adjective: ConceptCandidate, candidates: list[ConceptCandidate]) -> bool:
        """Return True if `adjective` only qualifies another disorder, as in "metastatic colon cancer"."""
        return any(
            other.start == adjective.end + 1 and "disorder" in self.get_groups(other.senses[0])
            for other in candidates
        )

    def select_matches(
        self, candidates: Sequence[ConceptCandidate], key_by_form: Mapping[str, str]
    ) -> list[ConceptMatch]:
        """Return the `candidates` that have a sense in `key_by_form` and that no longer match suppresses.

        The matches are in text order, and longest first at the same start.
        """
        matches: list[ConceptMatch] = []
        open_matches: list[ConceptMatch] = []  # those that extend past the start of the candidate
        for candidate in sorted(candidates, key=lambda span: (span.start, -span.end, -len(span.form))):
            if key := key_by_form.get(form := candidate.form):
                start, end = candidate.start, candidate.end
                open_matches = open_matches and [outer for outer in open_matches if outer.end > start]
                if not open_matches or all(
                    not splits_concept_name(start, form, outer)
                    and (outer.end < end or self._can_nest(form, key, outer.key))
                    for outer in open_matches
                ):
                    matches.append(ConceptMatch(start, end, key, form, bool(open_matches)))
                    open_matches.append(matches[-1])
        return matches

    def get_senses(self, form: str) -> tuple[str, ...]:
        """Return the keys of the concepts that the normalized `form` may be linked to, best first."""
        concepts = self.ontology.concepts
        return tuple(
            key
            for key in self.ontology.keys_by_form.get(form) or self._paraphrases.get_senses(form)
            if concepts[key].is_standalone
            and (form, key) not in self._blocked_links
            and self.blocked_keys.isdisjoint((form, key))
        )

    def _infer_groups(self, key: str) -> tuple[str, ...]:
        """Return the semantic groups of the concept `key`, or those that a term's head noun indicates."""
        concept = self.ontology.concepts.get(key)
        return concept.groups if concept else infer_groups_from_key(key.partition(" (")[0])

    def _build_entry(self, form: str) -> _FormEntry | None:
        """Return the senses and linking conditions of `form`, or None if it is never linked."""
        if not (senses := self.get_senses(form)):
            return None
        acronym_keys = tuple(key for key in senses if (form, key) in self.ontology.acronym_senses)
        if acronym_keys == senses and len(form) > 1 and not form[0].isdigit():
            return _FormEntry(
                senses,
                # Diseases share their acronyms with genes and proteins: NF1, CRP.
                needs_context=len(form) < MIN_UNAMBIGUOUS_LENGTH + ("disorder" in self.get_groups(senses[0]))
                or self._has_lowercase_acronym(form, senses[0]),
                is_noun_only=False,
                needs_capitals=len(form) < 6 and form.isalpha(),
                needs_field=len(form) == MIN_UNAMBIGUOUS_LENGTH and not self._is_mesh_concept(senses[0]),
            )
        if NEVER_LINKED_PATTERN.fullmatch(form):
            return None
        senses = tuple(key for key in senses if key not in acronym_keys) or senses
        is_medical = not MEDICAL_GROUPS.isdisjoint(self.get_groups(senses[0]))
        needs_context = (
            form in CONTEXT_REQUIRED_WORDS
            or len(form) < MIN_UNAMBIGUOUS_LENGTH
            or (not is_medical and self._is_elliptic(form, senses[0]))
        )
        # The name of a drug or a disease is never a verb, so its part-of-speech tag is ignored.
        is_short = len(form) < 6 and form in self.ontology.keys_by_form
        is_noun_only = " " not in form and (needs_context or not is_medical or is_short)
        needs_capitals = form.startswith(CASE_SENSITIVE_PREFIXES)
        needs_field = not self._is_mesh_concept(senses[0]) and (
            form in FIELD_DEPENDENT_WORDS or self._is_rare_everyday_phrase(form, senses[0])
        )
        return _FormEntry(senses, needs_context, is_noun_only, needs_capitals, acronym_keys, needs_field)

    def _has_lowercase_acronym(self, form: str, key: str) -> bool:
        """Return True if `key` has the acronym `form` with a small initial: "dEs", which is not "DES"."""
        names = self.ontology.concepts[key].synonyms
        return len(form) <= MIN_UNAMBIGUOUS_LENGTH and any(
            name[0].islower() and name.lower() == form for name in names
        )

    def _is_rare_everyday_phrase(self, form: str, key: str) -> bool:
        """Return True if `form` has only everyday words, and indexers rarely assign `key`."""
        profile = load_subject_profiles().get(self.ontology.concepts[key].iri)
        return bool(profile and not profile.typical_stems and CONTEXT_REQUIRED_WORDS.issuperset(form.split()))

    def _is_mesh_concept(self, key: str) -> bool:
        """Return True if the concept `key` has MeSH tree numbers."""
        return bool(self.ontology.concepts[key].tree_numbers)

    def _is_elliptic(self, form: str, key: str) -> bool:
        """Return True if `form` omits the words that restrict `key`, as "probe" does for "space probe"."""
        form_words, key_words = form.split(), key.split()
        if form_words == key_words:
            return False
        if len(form_words) == 1:
            return form in key_words
        is_qualified = key.startswith(form) and self.ontology.concepts[key].label.endswith(")")
        return is_qualified or (
            CONTEXT_REQUIRED_WORDS.issuperset(form_words) and set(form_words).isdisjoint(key_words)
        )

    def _can_nest(self, form: str, key: str, outer_key: str) -> bool:
        """Return True if `form` keeps the sense `key` inside `outer_key`. "Hole" in "black hole" does not."""
        groups, outer_groups = self.get_groups(key), self.get_groups(outer_key)
        # Pulmonary hypertension is not hypertension; a true parent is reached through the hierarchy.
        if key == outer_key or ("disorder" in groups and "disorder" in outer_groups):
            return False
        # A celestial body is only named after its particles: neutron stars are not about the neutron.
        is_nestable = (
            groups != outer_groups and not NESTABLE_GROUPS.isdisjoint(groups) and "body" not in outer_groups
        )
        return " " in form or is_nestable or key in self.ontology.get_ancestors(outer_key)


def splits_concept_name(start: int, form: str, match: ConceptMatch) -> bool:
    """Return True if the phrase `form` at `start` begins with the last word of `match`, an everyday word.

    "Matter density" in "dark matter density" is such a phrase.
    """
    first_word, _, other_words = form.partition(" ")
    return (
        match.start < start < match.end
        and bool(other_words)
        and first_word in CONTEXT_REQUIRED_WORDS
        and match.form.endswith(f" {first_word}")
    )


def _make_candidate(text: str, start: int, end: int, form: str, entry: _FormEntry) -> ConceptCandidate | None:
    """Return the candidate at `text[start:end]`, or None if its case or a negating prefix rules it out."""
    senses, needs_context, is_noun_only, needs_capitals, uppercase_senses, needs_field = entry
    if uppercase_senses and text[start:end].isupper():
        senses = uppercase_senses
    if needs_capitals:
        # An initial capital is no evidence where it may only mark the start of a sentence.
        skips_initial = " " not in form or (not start and form.startswith(("a ", "after ", "the ")))
        surface_text = text[start + skips_initial : end]
        if surface_text == surface_text.lower() or "_" in surface_text:  # R_V is not a radial velocity
            return None
    if start and text[start - 1] == "-":
        if NEGATING_PREFIX_PATTERN.match(text, start):
            return None
        # "Many-body system" does not mention a "body system".
        needs_context |= " " in form and form.partition(" ")[0] in CONTEXT_REQUIRED_WORDS
    return ConceptCandidate(start, end, form, senses, needs_context, is_noun_only, needs_field)


def _iter_prefixes(form: str) -> Iterable[str]:
    """Yield the proper prefixes of `form` in words: "a b c" gives "a" and "a b"."""
    return accumulate(form.split(" ")[:-1], "{} {}".format)
