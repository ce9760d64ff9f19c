"""Fields against the disciplines that APS assigned, and inferred kinds of study against PubMed's.

Only the held-out half of each set is scored. The other half was used for writing rules and for tuning.
"""

from collections.abc import Iterable, Sequence, Set
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.metrics import compute_micro_scores
from benchmarks.splits import is_held_out_by_crc32
from benchmarks.table import ResultTable, read_jsonl
from facetry.models.record import Record
from facetry.settings import Settings
from facetry.text.markup import to_readable_text
from indexer.annotate.annotator import Annotator
from indexer.annotate.concepts.usage import collect_usage, learn_usage
from indexer.annotate.parse_result import ParseResult
from indexer.annotate.segmentation.sentences import split_sentences
from indexer.catalog.linker_inputs import LinkerInputs
from indexer.catalog.reader import BuildFingerprint, Paper
from indexer.catalog.statistics import ObjectStatistics
from indexer.catalog.writer import CatalogWriter
from indexer.classification.fields import FieldClassifier, learn_field_model
from indexer.classification.study_types import PHYSICS_KINDS, classify_study, list_recorded_study_types
from indexer.store.database import pack_value
from ontology import load_vocabulary

COLUMNS = ["gold", "found", "precision", "recall"]
PHYSICS_LABELS_PATH = Path(__file__).with_name("physics-kinds-model-labelled.tsv")
PHYSICS_LABELS_SHARD = "physics-03.jsonl.gz"
MEDICAL_TYPES = ("randomised trial", "review", "systematic review", "meta-analysis", "case report", "animals")
Row = list[str | int | float]


def run(data_directory: Path, settings: Settings) -> list[ResultTable]:
    """Return the scores of fields, and of the kinds of study in medicine and in physics."""
    return [
        ResultTable("Fields", ["collection", *COLUMNS], evaluate_fields(data_directory, settings)),
        ResultTable("Kind of study, PubMed", ["type", *COLUMNS], evaluate_medical_studies(data_directory)),
        ResultTable("Kind of study, arXiv", ["type", *COLUMNS], evaluate_physics_studies(data_directory)),
    ]


def evaluate_fields(data_directory: Path, settings: Settings) -> list[Row]:
    """Return a row of scores for each variant of a collection of the papers that APS classified."""
    disciplines_by_id = {
        paper["id"]: set(paper["disciplines"])
        for paper in read_jsonl(data_directory / "subjects" / "physh.dev.jsonl.gz")
    }
    shards = sorted((data_directory / "arxiv").glob("*.jsonl.gz"))
    records = [record for shard in shards for record in load_arxiv_records(shard, disciplines_by_id.keys())]
    parses = Annotator(LinkerInputs([], [], ()).build_lexicon()).parse(
        [(record.title, record.abstract) for record in records]
    )

    def score_collection(
        name: str, papers: list[Paper], catalog: CatalogWriter, use_shipped_model: bool
    ) -> Row:
        classifier = FieldClassifier(catalog, use_shipped_model)
        pairs = (
            (disciplines_by_id[paper.id], {category.top for category in classifier.classify_paper(paper)})
            for paper in papers
            if is_held_out_by_crc32(paper.id)
        )
        return [name, *score_label_sets(pairs)]

    rows = []
    for ontology_name, file_names in {"PhySH": ["physh.ttl"], "PhySH, UAT": ["physh.ttl", "uat.rdf"]}.items():
        paths = [data_directory / "ontologies" / file_name for file_name in file_names]
        inputs = LinkerInputs([load_vocabulary(str(path), settings.cache) for path in paths], [], ())
        with (
            TemporaryDirectory() as directory,
            CatalogWriter.create(Path(directory, "catalog"), [], BuildFingerprint()) as catalog,
        ):
            papers = _link_papers(records, parses, inputs, catalog)
            papers_without_subjects = [
                replace(paper, record=replace(paper.record, subjects=())) for paper in papers
            ]
            variants = [("", papers, True)]
            if len(file_names) == 1:
                # Without a learned model, the catalog classifies as in a collection too small to train one.
                rows.append(score_collection("PhySH, nothing learned", papers, catalog, True))
                rows.append(score_collection("PhySH, nothing learned or shipped", papers, catalog, False))
                variants += [
                    (", no arXiv categories", papers_without_subjects, True),
                    (", no shipped model", papers, False),
                ]
            for suffix, variant_papers, use_shipped_model in variants:
                packed_papers = [(paper.id, pack_value(paper)) for paper in variant_papers]
                catalog.replace_papers([], packed_papers, ObjectStatistics())
                learn_field_model(catalog, use_shipped_model)
                rows.append(
                    score_collection(ontology_name + suffix, variant_papers, catalog, use_shipped_model)
                )
    return rows


def evaluate_medical_studies(data_directory: Path) -> list[Row]:
    """Return a row of scores for each of `MEDICAL_TYPES`, inferred from title and abstract alone."""
    pairs = [
        (set(list_recorded_study_types(record)), set(classify_study(Record(), list_sentences(record)).types))
        for record in load_typed_pubmed_records(data_directory)
        if is_held_out_by_crc32(record.id)
    ]
    return [_score_label(study_type, pairs) for study_type in MEDICAL_TYPES]


def evaluate_physics_studies(data_directory: Path) -> list[Row]:
    """Return a row of scores for each kind of study in physics, and one for all, against a model's labels."""
    lines = (line.partition("\t") for line in PHYSICS_LABELS_PATH.read_text(encoding="utf-8").splitlines())
    kinds_by_id = {paper_id: set(kinds.split()) for paper_id, _, kinds in lines}
    pairs = [
        (kinds_by_id[record.id], set(classify_study(record, list_sentences(record)).types))
        for record in load_arxiv_records(data_directory / "arxiv" / PHYSICS_LABELS_SHARD, kinds_by_id.keys())
    ]
    return [
        *(_score_label(kind, pairs) for kind in (*PHYSICS_KINDS, "review")),
        ["all", *score_label_sets(pairs)],
    ]


def score_label_sets(pairs: Iterable[tuple[Set[str], Set[str]]]) -> Row:
    """Return the `COLUMNS`, micro-averaged over `pairs` of gold and predicted labels."""
    scores = compute_micro_scores(pairs)
    return [scores.gold_count, scores.predicted_count, scores.precision, scores.recall]


def load_arxiv_records(path: Path, paper_ids: Set[str]) -> list[Record]:
    """Return the records of `paper_ids` that the shard at `path` has."""
    return [
        Record(
            id=paper["id"],
            title=paper["title"],
            abstract=paper["abstract"],
            subjects=tuple(paper["categories"].split()),
        )
        for paper in read_jsonl(path)
        if paper["id"] in paper_ids
    ]


def load_typed_pubmed_records(data_directory: Path) -> list[Record]:
    """Return the PubMed records that have publication types."""
    return [
        Record(
            id=paper["id"],
            title=paper["title"],
            abstract=paper["abstract"],
            subjects=tuple(paper["mesh"]),
            publication_types=tuple(paper["publication_types"]),
        )
        for path in sorted((data_directory / "pubmed").glob("*.jsonl.gz"))
        for paper in read_jsonl(path)
        if paper["publication_types"]
    ]


def list_sentences(record: Record) -> list[str]:
    """Return the title of `record` and the sentences of its abstract, as its annotation has them."""
    return [to_readable_text(record.title), *(segment.text for segment in split_sentences(record.abstract))]


def _score_label(label: str, pairs: Sequence[tuple[Set[str], Set[str]]]) -> Row:
    """Return the row of `label` alone in `pairs` of gold and predicted labels."""
    return [label, *score_label_sets((gold & {label}, predicted & {label}) for gold, predicted in pairs)]


def _link_papers(
    records: list[Record],
    parses: list[ParseResult],
    inputs: LinkerInputs,
    catalog: CatalogWriter,
) -> list[Paper]:
    """Return the papers of `records`, linked as in a full build, and save their ontology in `catalog`."""
    lexicon = inputs.build_lexicon()
    lexicon.apply_usage(learn_usage(collect_usage(parses, lexicon), lexicon))
    catalog.save_ontology(lexicon.ontology, inputs.vocabularies)
    annotator = Annotator(lexicon)
    return [
        Paper(record, annotator.link(parse_result, record.subjects), "")
        for record, parse_result in zip(records, parses, strict=True)
    ]
