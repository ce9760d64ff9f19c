"""Collects the inputs of a build from the store, and compares them with those of the live generation."""

import hashlib
from collections.abc import Sequence

import msgspec
from msgspec import structs

from indexer.annotate.annotator import PredicateRule
from indexer.annotate.versions import LINKER_VERSION, PARSER_VERSION
from indexer.catalog.linker_inputs import LinkerInputs
from indexer.catalog.reader import INDEX_FORMAT_VERSION, BuildFingerprint, read_live_fingerprint
from indexer.curation.local_vocabulary import build_local_vocabulary, list_blocked_links
from indexer.store.decisions import list_decisions
from indexer.store.store import Store
from indexer.store.vocabularies import list_vocabularies, load_vocabularies
from ontology.hierarchy import Ontology

# By the field of BuildFingerprint that differs.
REINDEX_REASONS = {
    "parser": "the text analysis has changed",
    "linker": "the linking rules have changed",
    "ontologies": "the ontologies have changed",
    "schema": "the index format has changed",
    "embeddings": "the embedding model has changed",
    "decisions": "the decisions on terms have changed",
    "rules": "the predicate rules have changed",
}


def collect_linker_inputs(store: Store) -> LinkerInputs:
    """Return the current ontologies, decisions and predicate rules of `store`, as the linker takes them."""
    vocabularies, decisions = load_vocabularies(store), list_decisions(store)
    local_vocabulary = build_local_vocabulary(decisions, vocabularies)
    if local_vocabulary.concepts:
        vocabularies.append(local_vocabulary)
    blocked_links = list_blocked_links(decisions, Ontology(vocabularies)) if decisions else []
    return LinkerInputs(vocabularies, blocked_links, load_predicate_rules(store))


def load_predicate_rules(store: Store) -> tuple[PredicateRule, ...]:
    """Return the predicate rules that the librarian added to `store`, without the built-in ones."""
    return msgspec.convert(store.get_setting("rules", []), tuple[PredicateRule, ...])


def compute_fingerprint(store: Store) -> BuildFingerprint:
    """Return the fingerprint that a build of `store` would have now."""
    # A rejected suggestion changes no annotation.
    effective_decisions = [decision for decision in list_decisions(store) if decision.action != "reject"]
    return BuildFingerprint(
        parser=PARSER_VERSION,
        linker=LINKER_VERSION,
        ontologies=" ".join(vocabulary.digest for vocabulary in list_vocabularies(store)),
        schema=INDEX_FORMAT_VERSION,
        embeddings=store.profile.embedding_model,
        decisions=_compute_digest(effective_decisions),
        rules=_compute_digest(load_predicate_rules(store)),
    )


def list_reindex_reasons(store: Store) -> list[str]:
    """Return why `store` needs a reindex, as phrases for the user; an empty list if it does not."""
    if (live_fingerprint := read_live_fingerprint(store)) is None:
        return ["nothing is published yet"]
    live_values, current_values = structs.asdict(live_fingerprint), structs.asdict(compute_fingerprint(store))
    return [REINDEX_REASONS[field] for field, value in current_values.items() if live_values[field] != value]


def _compute_digest(values: Sequence[object]) -> str:
    """Return a short hash of `values`, or "" if there are none."""
    return hashlib.sha256(msgspec.msgpack.encode(values)).hexdigest()[:12] if values else ""
