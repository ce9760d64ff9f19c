"""The librarian's decisions on terms, from which the collection's local vocabulary is built."""

from typing import Literal

from msgspec import Struct, structs

from indexer.store.store import Store

# A term has any number of "unlink" decisions, and at most one of the others.
DecisionAction = Literal["accept", "synonym", "reject", "block", "unlink"]


class Decision(Struct, frozen=True):
    """One decision on the term with the normalized form `key`."""

    key: str
    action: DecisionAction
    term: str  # as it is written
    concept: str = ""  # the IRI of the parent (accept), the target (synonym) or the wrong target (unlink)
    concept_name: str = ""


def list_decisions(store: Store) -> list[Decision]:
    """Return all decisions, sorted by key, action and concept."""
    return [Decision(*row) for row in store.execute("SELECT * FROM decision ORDER BY key, action, concept")]


def save_decision(store: Store, decision: Decision) -> None:
    """Save `decision`. Unless it is an "unlink", it replaces the term's earlier decision."""
    if decision.action != "unlink":
        store.execute("DELETE FROM decision WHERE key = ? AND action != 'unlink'", decision.key)
    store.execute("REPLACE INTO decision VALUES (?, ?, ?, ?, ?)", *structs.astuple(decision))


def delete_decisions(store: Store, key: str) -> None:
    """Delete every decision on the term `key`."""
    store.execute("DELETE FROM decision WHERE key = ?", key)
