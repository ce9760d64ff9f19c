"""Disease linking on three corpora, chemical-induces-disease pairs, and predicates on SemRep's gold standard.

Every figure is taken from the output of `facetry annotate`, with MeSH.
"""

import gzip
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from benchmarks.metrics import compute_micro_scores, compute_scores
from benchmarks.splits import is_held_out_by_sha256
from benchmarks.table import ResultTable, read_jsonl
from facetry.settings import Settings
from indexer.annotate.annotator import Annotator
from indexer.annotate.serialization import serialize_annotation
from ontology import load_vocabulary, normalize_term
from ontology.formats.mesh import MESH_NAMESPACE
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

COLUMNS = ["gold", "found", "precision", "recall", "F1"]
MIN_GOLD_COUNT = 10  # rarer predicates count only in the total
DISEASE_TREES = ("C", "F03")
CHEMICAL_TREES = ("D",)
JsonObject = dict[str, Any]
TreeNumbersByIri = dict[str, list[str]]


class PubtatorDocument(NamedTuple):
    """An abstract with its gold MeSH ids."""

    id: str
    title: str
    abstract: str
    diseases: set[str]
    causes: set[tuple[str, str]]  # (chemical, disease)


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the scores on BC5CDR and on the SemRep gold standard."""
    mesh_path = data_directory / "ontologies" / "mesh2019.xml.gz"
    tree_numbers = read_tree_numbers(mesh_path)
    annotator = Annotator(Lexicon(Ontology([load_vocabulary(str(mesh_path), settings.cache)])))

    def annotate_texts(texts: list[tuple[str, str]]) -> list[JsonObject]:
        return [serialize_annotation("", annotation) for annotation in annotator.annotate(texts)]

    bc5cdr_rows = []
    for split in ("train", "dev"):
        documents = read_pubtator(data_directory / "linking" / f"bc5cdr.{split}.pubtator.gz")
        annotations = annotate_texts([(document.title, document.abstract) for document in documents])
        rows = evaluate_bc5cdr(documents, annotations, tree_numbers)
        bc5cdr_rows += [[f"{name}, {split}", *scores] for name, *scores in rows]
    disease_rows: list[list[Any]] = []
    for name, documents in read_disease_corpora(data_directory).items():
        documents = [document for document in documents if is_held_out_by_sha256(document.id)]
        annotations = annotate_texts([(document.title, document.abstract) for document in documents])
        # The gold also has OMIM ids and supplementary records, which the descriptors cannot give.
        pairs = [
            (
                {mesh_id for mesh_id in document.diseases if is_disease(mesh_id, tree_numbers)},
                extract_predictions(annotation, tree_numbers)[0],
            )
            for document, annotation in zip(documents, annotations, strict=True)
        ]
        disease_rows.append([name, *compute_micro_scores(pairs)])
    gold_sentences = read_jsonl(data_directory / "relations" / "semrep.jsonl.gz")
    annotations = annotate_texts([("", sentence["text"]) for sentence in gold_sentences])
    return [
        ResultTable("BC5CDR", ["measure", *COLUMNS], bc5cdr_rows),
        ResultTable("Disease linking, held-out halves", ["corpus", *COLUMNS], disease_rows),
        ResultTable(
            "SemRep gold standard", ["predicate", *COLUMNS], evaluate_semrep(gold_sentences, annotations)
        ),
    ]


def read_pubtator(path: Path) -> list[PubtatorDocument]:
    """Return the documents of the gzipped PubTator file at `path`."""
    documents = []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        title, abstract, *lines = block.strip().split("\n")
        rows = [line.split("\t") for line in lines]
        diseases = {
            mesh_id.strip()
            for row in rows
            if len(row) > 5 and row[4] != "Chemical"
            for mesh_id in re.split(r"[|+]", row[5])
        }
        causes = {(row[2], row[3]) for row in rows if row[1] == "CID"}
        document_id, _, title = title.split("|", 2)
        documents.append(
            PubtatorDocument(document_id, title, abstract.split("|", 2)[2], diseases - {"-1"}, causes)
        )
    return documents


def read_disease_corpora(data_directory: Path) -> dict[str, list[PubtatorDocument]]:
    """Return the training and development documents of BioRED and of NCBI Disease, by corpus name."""
    corpora: dict[str, list[PubtatorDocument]] = {"BioRED": [], "NCBI Disease": []}
    for split in ("train", "dev"):
        corpora["NCBI Disease"] += read_pubtator(
            data_directory / "linking" / f"ncbi-disease.{split}.pubtator.gz"
        )
        for row in read_jsonl(data_directory / "relations" / f"biored.{split}.jsonl.gz"):
            entities = [entity for entity in row["entities"] if entity["type"].startswith("Disease")]
            diseases = {mesh_id for entity in entities for mesh_id in entity["ids"]}
            corpora["BioRED"].append(
                PubtatorDocument(row["id"], row["title"], row["abstract"], diseases, set())
            )
    return corpora


def is_disease(mesh_id: str, tree_numbers: TreeNumbersByIri) -> bool:
    """Return True if the descriptor `mesh_id` is in one of `DISEASE_TREES`."""
    return any(number.startswith(DISEASE_TREES) for number in tree_numbers.get(MESH_NAMESPACE + mesh_id, ()))


def read_tree_numbers(path: Path) -> TreeNumbersByIri:
    """Return the tree numbers of each descriptor in the gzipped MeSH XML at `path`."""
    with gzip.open(path) as file:
        return {
            MESH_NAMESPACE + record.findtext("DescriptorUI"): [
                number.text for number in record.iter("TreeNumber")
            ]
            for _, record in etree.iterparse(file, tag="DescriptorRecord")
        }


def extract_predictions(
    annotation: JsonObject, tree_numbers: TreeNumbersByIri
) -> tuple[set[str], set[tuple[str, str]]]:
    """Return the MeSH ids of the diseases in `annotation`, and of its (chemical, caused disease) pairs."""

    def get_mesh_id(iri: str, trees: tuple[str, ...]) -> str:
        """Return the MeSH id of `iri` if it is in one of `trees`, and else ""."""
        is_in_tree = any(number.startswith(trees) for number in tree_numbers.get(iri, ()))
        return iri.removeprefix(MESH_NAMESPACE) if is_in_tree else ""

    diseases = {get_mesh_id(term["concept"], DISEASE_TREES) for term in annotation["objects"]} - {""}
    pairs = {
        (
            get_mesh_id(relation["subjectConcept"], CHEMICAL_TREES),
            get_mesh_id(relation["objectConcept"], DISEASE_TREES),
        )
        for relation in annotation["relations"]
        if relation["semantic"] == "CAUSES" and not relation["negated"]
    }
    return diseases, set(filter(all, pairs))


def evaluate_bc5cdr(
    documents: Sequence[PubtatorDocument], annotations: Sequence[JsonObject], tree_numbers: TreeNumbersByIri
) -> list[list[Any]]:
    """Return a row of scores for disease linking, and one for chemical-induced diseases."""
    predictions = (extract_predictions(annotation, tree_numbers) for annotation in annotations)
    diseases, causes = zip(*predictions, strict=True)
    gold_diseases = [document.diseases for document in documents]
    gold_causes = [document.causes for document in documents]
    return [
        ["disease linking", *compute_micro_scores(zip(gold_diseases, diseases, strict=True))],
        ["causes", *compute_micro_scores(zip(gold_causes, causes, strict=True))],
    ]


def evaluate_semrep(
    gold_sentences: Sequence[JsonObject], annotations: Sequence[JsonObject]
) -> list[list[Any]]:
    """Return a row of scores for each frequent predicate, and one for all predicates."""
    gold_counts, predicted_counts, correct_counts = Counter[str](), Counter[str](), Counter[str]()
    for sentence, annotation in zip(gold_sentences, annotations, strict=True):
        unmatched_triples = {
            ("NEG_" * relation["negated"] + relation["semantic"], relation["subject"], relation["object"])
            for relation in annotation["relations"]
            if relation["semantic"]
        }
        predicted_counts.update(predicate for predicate, _, _ in unmatched_triples)
        for predication in sentence["predications"]:
            gold_predicate = predication["predicate"].upper().partition("(")[0]
            gold_counts[gold_predicate] += 1
            for predicate, subject_label, object_label in sorted(unmatched_triples):
                if (
                    predicate == gold_predicate
                    and _matches_argument(subject_label, predication["subject"])
                    and _matches_argument(object_label, predication["object"])
                ):
                    unmatched_triples.remove((predicate, subject_label, object_label))
                    correct_counts[predicate] += 1
                    break
    rows = [
        [predicate, *compute_scores(gold_count, predicted_counts[predicate], correct_counts[predicate])]
        for predicate, gold_count in gold_counts.most_common()
        if gold_count >= MIN_GOLD_COUNT
    ]
    total_scores = compute_scores(gold_counts.total(), predicted_counts.total(), correct_counts.total())
    return [*rows, ["all", *total_scores]]


def _matches_argument(label: str, gold_argument: JsonObject) -> bool:
    """Return True if the words of one argument contain the other's. The gold has UMLS ids, not MeSH ids."""
    words = set(normalize_term(label).split())
    gold_names = (set(normalize_term(gold_argument[field] or "").split()) for field in ("text", "name"))
    return any(name and (name <= words or words <= name) for name in gold_names)
