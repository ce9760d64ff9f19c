"""Negation and speculation against BioScope (Vincze et al. 2008), from the output of `facetry annotate`.

A grammatical relation is gold negated, or hedged, if a negation, or speculation, scope covers the first word
of its predicate or the last word of its object. A fact is neither negated, hedged nor investigated.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.splits import is_held_out_by_crc32
from benchmarks.table import ResultTable, read_jsonl
from facetry.models.record import Record
from facetry.settings import Settings
from indexer.jobs.annotate import annotate_records

COLUMNS = ["relations", "facts", "facts in no scope"]
COLUMNS += ["negation precision", "negation recall", "hedge precision", "hedge recall"]
STEM_LENGTH = 5  # letters that a lemma or a singular label shares with its form in the text
COPULA_PATTERN = r"\b(?:is|are|was|were|be|been)\b"
JsonObject = dict[str, Any]


class ScoredRelation(NamedTuple):
    """A serialized relation, with its sentence and the types of the gold scopes that cover it."""

    relation: JsonObject
    sentence: str
    scope_types: set[str]


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the scores on the half of BioScope that rules were written from, and on the held-out half."""
    documents = read_jsonl(data_directory / "assertion" / "bioscope.dev.jsonl.gz")
    records = [Record(id=row["id"], title=row["title"], abstract=row["abstract"]) for row in documents]
    relations_by_half: dict[str, list[ScoredRelation]] = {"tuning": [], "held out": []}
    for document, annotation in zip(documents, annotate_records(settings, records, []), strict=True):
        half = "held out" if is_held_out_by_crc32(document["id"]) else "tuning"
        relations_by_half[half] += iter_scored_relations(document, annotation)
    rows: list[list[str | float]] = [
        [half, *compute_scores(relations)] for half, relations in relations_by_half.items()
    ]
    return [ResultTable(f"Assertion, BioScope, {len(documents)} abstracts", ["half", *COLUMNS], rows)]


def iter_scored_relations(document: JsonObject, annotation: JsonObject) -> Iterator[ScoredRelation]:
    """Yield each grammatical relation of `annotation` whose words are found in the BioScope `document`."""
    text = f"{document['title']} {document['abstract']}"
    sentences = [document["title"], *(sentence["text"] for sentence in annotation["sentences"])]
    for relation in annotation["relations"]:
        sentence = sentences[relation["sentence"]]
        if relation["type"] != "grammatical" or (sentence_start := text.find(sentence)) < 0:
            continue
        offsets = [sentence_start + offset for offset in _locate_words(relation, sentence)]
        if not offsets:
            continue
        scope_types = {
            scope["type"]
            for scope in document["scopes"]
            if any(scope["start"] <= offset < scope["end"] for offset in offsets)
        }
        yield ScoredRelation(relation, sentence, scope_types)


def _locate_words(relation: JsonObject, sentence: str) -> tuple[int, ...]:
    """Return the offsets in `sentence` of the predicate's first word and the object's last word, if found.

    Where the words occur several times, the two occurrences nearest to each other are taken.
    """
    stems = (
        word[:STEM_LENGTH].rstrip("ey") or word
        for word in (relation["predicate"].split()[0], relation["object"].split()[-1])
    )
    patterns = (COPULA_PATTERN if stem == "b" else rf"\b{re.escape(stem)}" for stem in stems)
    occurrences = [[match.start() for match in re.finditer(pattern, sentence, re.I)] for pattern in patterns]
    return min(
        product(*filter(None, occurrences)), key=lambda pair: max(pair, default=0) - min(pair, default=0)
    )


def compute_scores(relations: Sequence[ScoredRelation]) -> list[float]:
    """Return the values of `COLUMNS` for `relations`."""
    facts = [
        scored
        for scored in relations
        if not any(scored.relation[flag] for flag in ("negated", "hedged", "investigated"))
    ]
    unscoped_count = sum(not scored.scope_types for scored in facts)
    scores = [len(relations), len(facts) / len(relations), unscoped_count / len(facts)]
    for flag, scope_type in (("negated", "negation"), ("hedged", "speculation")):
        gold_flags = [scope_type in scored.scope_types for scored in relations if scored.relation[flag]]
        gold_count = sum(scope_type in scored.scope_types for scored in relations)
        scores += [sum(gold_flags) / len(gold_flags), sum(gold_flags) / gold_count]
    return scores
