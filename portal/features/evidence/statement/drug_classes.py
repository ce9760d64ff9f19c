"""Resolves informal names of drug classes: "beta blockers" is a shortened form of a class's name.

The members of a class come from the catalog: its descendants, and the drugs whose names have its stem.
"""

from collections import defaultdict
from collections.abc import Container
from typing import TYPE_CHECKING

from ontology import normalize_term
from portal.features.evidence.paper_counts import count_papers_by_query
from portal.search.collection import Collection
from solr_config.query import PhraseQuery, Query, TermsQuery, match_any_of

if TYPE_CHECKING:
    from ontology.hierarchy import Ontology
    from ontology.matching.lexicon import Lexicon

# The distinctive words of a class name, with at most one omitted -> the keys of the classes with that name.
DrugClassIndex = dict[frozenset[str], set[str]]

GENERIC_DRUG_NOUNS = frozenset(
    ["agent", "drug", "medication", "medicine", "compound", "class", "therapy", "treatment"]
)
CLASS_NOUNS = ("drug", "agent", "alkaloid")
MIN_COOCCURRENCE_RATIO = 0.3  # the fraction of a name's papers that must also mention the class or a member
MAX_CLASS_SIZE = 200  # members; a larger class co-occurs with any name
MAX_CANDIDATE_CLASSES = 20  # a name that matches more is generic, such as "inhibitor"


def get_distinctive_words(name: str) -> frozenset[str]:
    """Return the words of `name` other than generic nouns such as "drug"."""
    return frozenset(name.split()) - GENERIC_DRUG_NOUNS


def get_suffix_groups(word: str, lexicon: Lexicon) -> Container[str]:
    """Return the semantic groups of the words that end in `word`: "triptan" is itself a drug suffix."""
    return lexicon.get_groups(f"any{word}")


def build_drug_class_index(ontology: Ontology) -> DrugClassIndex:
    """Return the drug classes of `ontology`, indexed by their full and shortened names."""
    drug_keys = {key for key, concept in ontology.concepts.items() if "chemical" in concept.groups}
    class_keys = drug_keys.intersection(parent for key in drug_keys for parent in ontology.get_parents(key))
    class_index: DrugClassIndex = defaultdict(set)
    for form, (key, *_) in ontology.keys_by_form.items():
        if key in class_keys:
            words = get_distinctive_words(form)
            # A word that names the class by itself cannot be omitted from "penicillin antibiotics".
            optional_words = [word for word in words if key not in ontology.keys_by_form.get(word, ())]
            for variant in filter(None, (words, *(words - {word} for word in optional_words))):
                class_index[variant].add(key)
    return dict(class_index)


def resolve_short_class_name(
    name: str, class_index: DrugClassIndex, collection: Collection, object_key: str = ""
) -> str | None:
    """Return the key of the drug class that `name` is short for, or None if the papers confirm none.

    Of several candidates, the class that co-occurs most often with `name` is chosen. With `object_key`,
    the papers that use `name` are those with that object, and not those with the phrase.
    """
    class_keys = sorted(class_index.get(get_distinctive_words(name), ()))
    if not 0 < len(class_keys) <= MAX_CANDIDATE_CLASSES:
        return None
    name_query = TermsQuery("objects", (object_key,)) if object_key else _build_phrase_query(name)
    members_by_class = {key: collection.catalog.list_descendants(key) for key in class_keys}
    class_queries = {
        key: TermsQuery("objects", (key, *members) if len(members) <= MAX_CLASS_SIZE else ())
        for key, members in members_by_class.items()
    }
    paper_counts = count_papers_by_query(collection, {**class_queries, "": name_query}, name_query)
    best_key = max(class_keys, key=paper_counts.__getitem__)
    cooccurrence_count, name_count = paper_counts[best_key], paper_counts[""]
    return best_key if cooccurrence_count >= max(MIN_COOCCURRENCE_RATIO * name_count, 1) else None


def resolve_plural_class_name(surface_form: str, lexicon: Lexicon) -> str | None:
    """Return the key of the class that a one-word plural denotes ("ergots": ergot alkaloids), or None."""
    name = normalize_term(surface_form)
    if " " in name or not surface_form.endswith("s") or name.endswith("s"):
        return None
    return next((key for noun in CLASS_NOUNS for key in lexicon.get_senses(f"{name} {noun}")), None)


def _build_phrase_query(name: str) -> Query:
    """Return a query for the papers whose title or abstract contains the phrase `name`."""
    return match_any_of(PhraseQuery(field, name) for field in ("title", "abstract"))
