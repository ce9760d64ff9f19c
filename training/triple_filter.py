"""Fits the weights of `indexer.annotate.triple_filter.classifier`.

python -m training.triple_filter DATA

The examples are model-labelled triples from arXiv and PubMed abstracts, and the triples of the tuning half of
CaRB, labelled by its gold. A label is used only if the extractor still gives its triple.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import click
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.table import read_jsonl
from benchmarks.triples import is_lenient_match
from facetry.models.annotation import Relation
from facetry.settings import Settings
from indexer.annotate.annotator import Annotator
from indexer.annotate.concepts.concept_linking import find_paper_concepts
from indexer.annotate.concepts.short_names import expand_short_names
from indexer.annotate.linking.relation_linking import RelationLinker
from indexer.annotate.linking.term_linking import link_terms
from indexer.annotate.triple_filter.classifier import WEIGHTS_PATH
from ontology import load_vocabulary
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

LABELS_PATH = Path(__file__).with_name("triples-model-labelled.tsv")
CREDIT = (
    "# Trained on model-labelled triples and on CaRB (IIT Delhi; MIT licence) by training/triple_filter.py."
)
# By field: a pattern of the files with its papers, and its ontologies.
SOURCES_BY_FIELD = {
    "physics": ("arxiv/physics-08.jsonl.gz", ("physh_skos_compat.ttl", "uat.rdf")),
    "medicine": ("pubmed/*.jsonl.gz", ("mesh2019.xml.gz",)),
}
L2_PENALTY = 10.0
CARB_WEIGHT = 2.0  # of an example, since CaRB is the only text without an ontology
MIN_FEATURE_COUNT = 2
MIN_WEIGHT = 0.01
BATCH_SIZE = 50


class Example(NamedTuple):
    """The features of a triple, with its label and its weight in training."""

    features: list[str]
    is_sound: bool
    weight: float = 1.0


def iter_candidates(
    lexicon: Lexicon, texts: Sequence[tuple[str, str]]
) -> Iterator[tuple[int, Relation, list[str]]]:
    """Yield (index in `texts`, relation, features) for each triple that the filter would score."""
    annotator = Annotator(lexicon)
    parse_results = (
        result for batch in batched(texts, BATCH_SIZE, strict=False) for result in annotator.parse(batch)
    )
    for text_index, parse_result in enumerate(parse_results):
        expanded_result = expand_short_names(parse_result, lexicon)
        sentence_concepts = find_paper_concepts(expanded_result, lexicon)[0]
        for index, sentence in enumerate(expanded_result.sentences):
            linked_terms = link_terms(sentence.terms, sentence_concepts[index][0], lexicon)
            linker = RelationLinker(index, sentence, linked_terms, lexicon, ())
            for relations, features in linker.list_candidates():
                if features:
                    yield text_index, relations[0], features


def iter_labelled_examples(data_directory: Path, field: str) -> Iterator[Example]:
    """Yield the model-labelled examples of `field`."""
    with LABELS_PATH.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    label_by_triple = {tuple(row[1:-1]): row[-1] for row in rows if row[0] == field}
    paper_ids = {triple[0] for triple in label_by_triple}
    pattern, ontologies = SOURCES_BY_FIELD[field]
    papers = [
        row
        for path in sorted(data_directory.glob(pattern))
        for row in read_jsonl(path)
        if row["id"] in paper_ids
    ]
    cache = Settings.from_environment().cache
    lexicon = Lexicon(
        Ontology([load_vocabulary(str(data_directory / "ontologies" / name), cache) for name in ontologies])
    )
    for index, relation, features in iter_candidates(
        lexicon, [(row["title"], row["abstract"]) for row in papers]
    ):
        triple = (
            papers[index]["id"],
            str(relation.sentence_index),
            relation.subject,
            relation.predicate,
            relation.object,
        )
        if label := label_by_triple.get(triple):
            yield Example(features, label == "sound")


def iter_carb_examples(data_directory: Path) -> Iterator[Example]:
    """Yield the examples of the tuning half of CaRB."""
    rows = read_jsonl(data_directory / "relations/carb.dev.jsonl.gz")[::2]
    for index, relation, features in iter_candidates(
        Lexicon(Ontology([])), [("", row["sentence"]) for row in rows]
    ):
        gold = [triple["args"] for triple in rows[index]["extractions"] if triple["args"]]
        is_sound = any(is_lenient_match((relation.subject, relation.object), arguments) for arguments in gold)
        yield Example(features, is_sound, CARB_WEIGHT)


def fit_weights(examples: Sequence[Example]) -> dict[str, float]:
    """Return the weight of each feature, except those below `MIN_WEIGHT`."""
    features, labels, sample_weights = zip(*examples, strict=True)
    vectorizer = CountVectorizer(analyzer=list, min_df=MIN_FEATURE_COUNT)
    model = LogisticRegression(alpha=L2_PENALTY, fit_intercept=False, max_iter=500)
    model.fit(vectorizer.fit_transform(features), labels, sample_weights)
    weights = zip(vectorizer.get_feature_names_out(), model.coef_[0], strict=True)
    return {feature: weight for feature, weight in weights if abs(weight) >= MIN_WEIGHT}


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def main(data_directory: Path) -> None:
    """Write the weights that are fitted on the papers and on CaRB in DATA."""
    examples = [
        example for field in SOURCES_BY_FIELD for example in iter_labelled_examples(data_directory, field)
    ]
    examples += iter_carb_examples(data_directory)
    lines = [f"{feature}\t{weight:.2f}" for feature, weight in fit_weights(examples).items()]
    WEIGHTS_PATH.write_text("\n".join([CREDIT, *lines, ""]), encoding="utf-8")
    label_counts = Counter(example.is_sound for example in examples)
    click.echo(f"{len(lines)} weights from {label_counts[True]} sound and {label_counts[False]} junk triples")


if __name__ == "__main__":
    main()
