"""Grammatical triples against CaRB (IIT Delhi).

A triple is correct if at least half of the words of each of its arguments occur in one gold triple. Words are
compared as keys, because labels are singular. The strict criterion requires more than half, with one argument
in the gold subject and the other in the remaining gold arguments.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.stock_model import load_stock_model
from benchmarks.table import ResultTable, read_jsonl
from benchmarks.terms import annotate_abstracts
from facetry.settings import Settings
from ontology import normalize_term

ArgumentPair = tuple[str, str]


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return a table of precision and sentence coverage for Facetry and for a baseline on spaCy's parse."""
    rows = read_jsonl(data_directory / "relations/carb.dev.jsonl.gz")
    texts = [row["sentence"] for row in rows]
    gold = [[triple["args"] for triple in row["extractions"] if triple["args"]] for row in rows]
    nlp = load_stock_model(settings.cache)
    predictions_by_method = {
        "subject, verb, object": [list(_iter_baseline_pairs(doc)) for doc in nlp.pipe(texts)],
        "Facetry": [
            [
                (relation["subject"], relation["object"])
                for relation in paper["relations"]
                if relation["type"] == "grammatical"
            ]
            for paper in annotate_abstracts(texts)
        ],
    }
    cases = [(name, predicted, gold) for name, predicted in predictions_by_method.items()]
    cases.append(("Facetry, every second sentence", predictions_by_method["Facetry"][1::2], gold[1::2]))
    return [
        ResultTable(
            f"Triples, CaRB development set, {len(rows)} sentences",
            ["method", "triples", "precision", "sentences covered", "strict precision", "strict coverage"],
            [
                [
                    name,
                    sum(map(len, predicted)),
                    *_compute_scores(predicted, gold_triples, is_lenient_match),
                    *_compute_scores(predicted, gold_triples, _is_strict_match),
                ]
                for name, predicted, gold_triples in cases
            ],
        )
    ]


def _iter_baseline_pairs(doc: Any) -> Iterator[ArgumentPair]:
    """Yield (subject, object) for each two noun chunks of the spaCy `doc` that depend on one verb."""
    chunks = {chunk.root: chunk.text for chunk in doc.noun_chunks if chunk.root.pos_ != "PRON"}
    for subject, text in chunks.items():
        if subject.dep_ in ("nsubj", "nsubjpass"):
            for candidate in chunks:
                verb = candidate.head.head if candidate.dep_ == "pobj" else candidate.head
                if verb == subject.head and candidate.dep_ in ("dobj", "attr", "pobj"):
                    yield text, chunks[candidate]


def _compute_overlap(argument: str, gold_arguments: Sequence[str]) -> float:
    """Return the fraction of the words of `argument` that occur in `gold_arguments`."""
    words = normalize_term(argument).split()
    gold_words = set(normalize_term(" ".join(gold_arguments)).split())
    return sum(word in gold_words for word in words) / max(len(words), 1)


def is_lenient_match(pair: ArgumentPair, gold_arguments: Sequence[str]) -> bool:
    """Return True if at least half of each argument in `pair` occurs in `gold_arguments`."""
    return all(_compute_overlap(argument, gold_arguments) >= 0.5 for argument in pair)


def _is_strict_match(pair: ArgumentPair, gold_arguments: Sequence[str]) -> bool:
    """Return True if one argument in `pair` matches the gold subject, and the other the other arguments."""
    return any(
        _compute_overlap(first, gold_arguments[:1]) > 0.5
        and _compute_overlap(second, gold_arguments[1:]) > 0.5
        for first, second in (pair, pair[::-1])
    )


def _compute_scores(
    predicted: Sequence[Sequence[ArgumentPair]],
    gold: Sequence[Sequence[Sequence[str]]],
    is_match: Callable[[ArgumentPair, Sequence[str]], bool],
) -> tuple[float, float]:
    """Return the precision of `predicted`, and the fraction of sentences that have a correct triple."""
    match_flags = [
        [any(is_match(pair, gold_arguments) for gold_arguments in gold_triples) for pair in pairs]
        for pairs, gold_triples in zip(predicted, gold, strict=True)
    ]
    precision = sum(map(sum, match_flags)) / sum(map(len, match_flags))
    coverage = sum(map(any, match_flags)) / len(match_flags)
    return precision, coverage
