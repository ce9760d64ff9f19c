"""`python -m training.classification.disciplines DATA` trains the shipped model of PhySH's disciplines.

The examples are titles that the American Physical Society classified (CC BY 4.0). Its journals publish little
astronomy, so titles from arXiv's astronomy categories (CC0) are added.
"""

from pathlib import Path

import click

from benchmarks.table import read_jsonl
from facetry.settings import Settings
from facetry.text.markup import to_readable_text
from indexer.classification.fields import DISCIPLINE_MODEL_PATH
from indexer.classification.text_model import extract_features
from ontology import load_vocabulary
from ontology.categories import ASTRONOMY_DISCIPLINE
from training.classification.fitting import Example, write_logistic_model

ASTRONOMY_CATEGORIES = {"astro-ph.EP", "astro-ph.GA", "astro-ph.SR"}
MAX_DISCIPLINE_COUNT = 5  # editorials are filed under every discipline
L2_PENALTY = 0.3
MIN_FEATURE_FREQUENCY = 4
MAX_FEATURES = 25_000


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def main(data_directory: Path) -> None:
    """Train the model of disciplines on the titles in DATA, and replace the shipped model."""
    physh = load_vocabulary(
        str(data_directory / "ontologies" / "physh.ttl"), Settings.from_environment().cache
    )
    label_by_iri = {concept.iri: concept.label for concept in physh.concepts}
    examples: list[Example] = []
    for paper in read_jsonl(data_directory / "subjects" / "physh.titles.jsonl.gz"):
        if 0 < len(paper["disciplines"]) <= MAX_DISCIPLINE_COUNT:
            # The assigned concepts substitute for the abstract, which the data lacks.
            concept_labels = ". ".join(label_by_iri.get(iri, "") for iri in paper["concepts"])
            title = to_readable_text(paper["title"])
            examples.append((extract_features(title, ""), paper["disciplines"]))
            examples.append((extract_features(title, concept_labels), paper["disciplines"]))
    benchmark_ids = {paper["id"] for paper in read_jsonl(data_directory / "subjects" / "physh.dev.jsonl.gz")}
    examples += [
        (extract_features(to_readable_text(paper["title"]), ""), [ASTRONOMY_DISCIPLINE])
        for paper in read_jsonl(data_directory / "arxiv" / "physics-09.jsonl.gz")
        if ASTRONOMY_CATEGORIES.issuperset(paper["categories"].split()) and paper["id"] not in benchmark_ids
    ]
    labels = sorted({name for _, disciplines in examples for name in disciplines})
    write_logistic_model(
        DISCIPLINE_MODEL_PATH,
        examples,
        labels,
        l2_penalty=L2_PENALTY,
        min_feature_frequency=MIN_FEATURE_FREQUENCY,
        max_features=MAX_FEATURES,
    )


if __name__ == "__main__":
    main()
