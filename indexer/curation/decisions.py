"""Reading, validating and storing a librarian's decisions on terms."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from facetry.errors import InputError
from facetry.models.term_review import DecisionInput
from facetry.tables import TableError, read_table
from indexer.catalog.reader import Catalog
from indexer.curation.local_vocabulary import LOCAL_IRI_PREFIX, make_local_iri
from indexer.store.decisions import Decision, DecisionAction, delete_decisions, list_decisions, save_decision
from indexer.store.store import Store
from ontology import normalize_term
from ontology.concept import Concept
from ontology.normalization.keys import MAX_KEY_LENGTH

UNDO = "undo"
SPELLINGS_BY_ACTION: dict[DecisionAction, tuple[str, ...]] = {
    "accept": ("accept", "accepted", "yes", "y"),
    "synonym": ("synonym",),
    "reject": ("reject", "rejected", "no", "n"),
    "block": ("block", "blocked"),
    "unlink": ("unlink", "wrong link"),
}
MAX_REPORTED_ERRORS = 10


def read_decision_sheet(path: Path) -> list[DecisionInput]:
    """Return the rows of the table at `path` that have a decision. Other columns are ignored."""
    try:
        rows = read_table(path, _parse_column_header, ["term", "decision"])
    except TableError as error:
        raise InputError(
            f"Cannot read the decisions in {path}: {error}. The columns are term, decision and concept."
        ) from None
    # A leading apostrophe only keeps a spreadsheet from evaluating the cell as a formula.
    inputs = (
        DecisionInput(**{field: cell.removeprefix("'") for field, cell in row.cells.items()}) for row in rows
    )
    return [entry for entry in inputs if normalize_term(entry.decision) not in ("", "decision")]


def apply_decisions(store: Store, catalog: Catalog, inputs: Sequence[DecisionInput]) -> None:
    """Validate `inputs` against `catalog` and save them in `store`.

    If any is invalid, raises an InputError that lists them. The caller's transaction must then roll back.
    """
    errors = list(_find_contradictions(inputs))
    accepted_terms = {
        decision.key: decision.term for decision in list_decisions(store) if decision.action == "accept"
    }
    accepted_terms |= {
        normalize_term(entry.term): entry.term for entry in inputs if _parse_action(entry) == "accept"
    }
    for entry in inputs:
        try:
            if normalize_term(entry.decision) == UNDO:
                delete_decisions(store, normalize_term(entry.term))
            else:
                save_decision(store, _build_decision(entry, catalog, accepted_terms))
        except InputError as error:
            errors.append(f"{entry.term!r}: {error}")
    errors += _find_cycles(list_decisions(store), inputs)
    if errors:
        lines = ["Nothing was decided.", *errors[:MAX_REPORTED_ERRORS]]
        if len(errors) > MAX_REPORTED_ERRORS:
            lines.append(f"and {len(errors) - MAX_REPORTED_ERRORS:,} more.")
        raise InputError("\n".join(lines))


def get_unambiguous_name(key: str, concept: Concept) -> str:
    """Return the label of `concept`, or its `key` if the label would resolve to another concept."""
    return concept.label if normalize_term(concept.label) == key else key


def _parse_column_header(header: str) -> str | None:
    """Return the field of `DecisionInput` that the column `header` names, or None."""
    field = normalize_term(header)
    return field if field in DecisionInput._fields else None


def _parse_action(entry: DecisionInput) -> DecisionAction | None:
    """Return the action that `entry.decision` spells, or None."""
    spelling = normalize_term(entry.decision)
    return next((action for action, spellings in SPELLINGS_BY_ACTION.items() if spelling in spellings), None)


def _find_contradictions(inputs: Sequence[DecisionInput]) -> Iterator[str]:
    """Yield an error for each of `inputs` that contradicts an earlier one. "unlink" never conflicts."""
    decisions_by_key: dict[str, tuple[DecisionAction, str]] = {}
    for entry in inputs:
        if (action := _parse_action(entry)) and action != "unlink":
            decision = action, normalize_term(entry.concept)
            if decisions_by_key.setdefault(normalize_term(entry.term), decision) != decision:
                yield f"{entry.term!r}: it has two different decisions."


def _find_cycles(decisions: Sequence[Decision], inputs: Sequence[DecisionInput]) -> Iterator[str]:
    """Yield an error for each of `inputs` that `decisions` make its own ancestor."""
    accepted_by_iri = {make_local_iri(item.key): item for item in decisions if item.action == "accept"}
    for entry in inputs:
        iri = start_iri = make_local_iri(normalize_term(entry.term))
        term_by_iri: dict[str, str] = {}
        while iri in accepted_by_iri and iri not in term_by_iri:
            term_by_iri[iri], iri = accepted_by_iri[iri].term, accepted_by_iri[iri].concept
        if term_by_iri and iri == start_iri:
            chain = " under ".join(map(repr, [*term_by_iri.values(), term_by_iri[iri]]))
            yield f"{entry.term!r}: it would be its own ancestor ({chain}); name another concept."


def _build_decision(entry: DecisionInput, catalog: Catalog, accepted_terms: Mapping[str, str]) -> Decision:
    """Return `entry` validated, or raise InputError. `accepted_terms` has the accepted terms by key."""
    key, term, action = normalize_term(entry.term), " ".join(entry.term.split()), _parse_action(entry)
    if not action:
        raise InputError(f"{entry.decision!r} is none of {', '.join(SPELLINGS_BY_ACTION)} and {UNDO}.")
    if not key or len(key) > MAX_KEY_LENGTH or not term.isprintable():
        raise InputError(f"a term is one or more words, of up to {MAX_KEY_LENGTH} characters.")
    if action in ("reject", "block"):
        return Decision(key, action, term)
    if action == "unlink":
        return Decision(key, action, term, *_resolve_concept(entry.concept or term, catalog, accepted_terms))
    if (existing := catalog.get_concept(key)) and not existing.iri.startswith(LOCAL_IRI_PREFIX):
        raise InputError(f"the ontology has it already, as {existing.label!r}.")
    if not entry.concept.strip():
        if action == "synonym":
            raise InputError("`concept` is empty; name the concept that it is a synonym of.")
        return Decision(key, action, term)
    iri, name = _resolve_concept(entry.concept, catalog, accepted_terms)
    if iri == make_local_iri(key):
        raise InputError(f"the concept {entry.concept!r} is the term itself; name another concept.")
    return Decision(key, action, term, iri, name)


def _resolve_concept(text: str, catalog: Catalog, accepted_terms: Mapping[str, str]) -> tuple[str, str]:
    """Return (IRI, name) of the concept with `text` as IRI, key, label or synonym. Raises InputError."""
    text, form = text.strip(), normalize_term(text)
    exact_keys = [
        key for key in (catalog.get_key_by_iri(text), text, form) if key and catalog.get_concept(key)
    ]
    keys = exact_keys[:1] or [
        sense.key for sense in catalog.find_senses([form]).get(form, []) if sense.is_concept
    ]
    concepts_by_key = {key: concept for key in keys if (concept := catalog.get_concept(key))}
    if len(concepts_by_key) > 1:
        raise InputError(f"{text!r} names several concepts. Write one of: {'; '.join(concepts_by_key)}.")
    for key, concept in concepts_by_key.items():
        # The catalog keeps a local concept until the next build, even if it is no longer accepted.
        if key in accepted_terms or not concept.iri.startswith(LOCAL_IRI_PREFIX):
            return concept.iri, get_unambiguous_name(key, concept)
    if form in accepted_terms:
        return make_local_iri(form), accepted_terms[form]
    raise InputError(f"{text!r} is neither a concept of the collection's ontologies nor an accepted term.")
