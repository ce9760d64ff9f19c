"""The tasks of a build that run in a worker process or a background thread, and the resources they use."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from facetry.models.record import Record
from indexer.annotate.annotator import Annotator
from indexer.annotate.concepts.usage import UsageCounts, collect_usage
from indexer.annotate.parse_result import ParseResult
from indexer.annotate.versions import PARSER_VERSION
from indexer.catalog.linker_inputs import load_linker_inputs
from indexer.catalog.reader import Catalog, Paper, get_catalog_path
from indexer.catalog.statistics import ObjectStatistics
from indexer.catalog.vectors import save_term_model
from indexer.classification.fields import FieldClassifier, TrainingExample
from indexer.classification.study_types import classify_study
from indexer.publish.generations import build_paper_rows, send_rows
from indexer.publish.passage_rows import PassageBuilder
from indexer.store.database import pack_derived_value, unpack_value
from indexer.store.papers import get_added_time, get_updated_time, load_merged_record
from indexer.store.parse_cache import compute_text_digest, get_cached_parse
from indexer.store.store import Store
from ontology.usage import CollectionUsage
from solr_config.generation import Generation

# Bounds the time and memory of `train_term_model`, whatever the collection's size. About 7,000 abstracts.
MAX_TRAINING_CHARACTERS = 8_000_000


class BuildContext:
    """One worker's database connections and models for building `generation`. Models load on first use."""

    def __init__(self, store_path: Path, cache_directory: Path, generation: Generation) -> None:
        self.generation = generation
        self.store = Store.open_path(store_path)
        self.catalog = Catalog(get_catalog_path(self.store, generation.number))
        self.passage_builder = PassageBuilder(self.store, cache_directory, lambda: self.annotator.lexicon)

    @cached_property
    def survey_annotator(self) -> Annotator:
        """An annotator with the generation's ontologies, decisions and rules, but no usage statistics."""
        linker_inputs = structs.replace(load_linker_inputs(self.catalog), usage=CollectionUsage())
        return Annotator(linker_inputs.build_lexicon(), linker_inputs.rules)

    @cached_property
    def annotator(self) -> Annotator:
        """`survey_annotator`, after applying the generation's usage statistics to its lexicon in place."""
        self.survey_annotator.lexicon.apply_usage(load_linker_inputs(self.catalog).usage)
        return self.survey_annotator

    @cached_property
    def field_classifier(self) -> FieldClassifier:
        """The classifier of the generation's fields, which caches each concept's vote."""
        return FieldClassifier(self.catalog)


class SurveyedBatch(NamedTuple):
    """The result of `survey_batch`."""

    paper_count: int
    new_parses: list[tuple[bytes, bytes]]  # as in `AnnotatedBatch`
    usage_counts: UsageCounts


class AnnotatedBatch(NamedTuple):
    """The result of `annotate_batch`, serialized in the worker to offload the single writer process."""

    packed_papers: list[tuple[str, bytes]]  # (paper id, packed Paper)
    new_parses: list[tuple[bytes, bytes]]  # (text digest, packed ParseResult), for the parse cache
    statistics: ObjectStatistics


def survey_batch(context: BuildContext, paper_ids: list[str]) -> SurveyedBatch:
    """Return how the papers of `paper_ids` use the ontologies' names. They are parsed, but not linked."""
    parse_by_digest, new_parses = _parse_records(context, _load_records(context, paper_ids))
    usage_counts = collect_usage(parse_by_digest.values(), context.survey_annotator.lexicon)
    return SurveyedBatch(len(paper_ids), new_parses, usage_counts)


def annotate_batch(context: BuildContext, paper_ids: list[str]) -> AnnotatedBatch:
    """Return the annotated papers of `paper_ids`. Only text that is not in the parse cache is parsed."""
    records = _load_records(context, paper_ids)
    parse_by_digest, new_parses = _parse_records(context, records)
    parses = [parse_by_digest[compute_text_digest(record)] for record in records]
    papers = _build_papers(context, records, parses)
    packed_papers = [(paper.id, pack_derived_value(paper)) for paper in papers]
    return AnnotatedBatch(packed_papers, new_parses, ObjectStatistics(paper.annotation for paper in papers))


def build_example_batch(context: BuildContext, paper_ids: list[str]) -> list[TrainingExample]:
    """Return the field model's training example for each paper of `paper_ids`."""
    return [*map(context.field_classifier.build_example, context.catalog.get_papers(paper_ids))]


def send_batch(context: BuildContext, paper_ids: list[str], cores: Sequence[str]) -> tuple[int, Counter[str]]:
    """Send the rows of `paper_ids` to `cores`. Return the number of papers, and the row count by core."""
    catalog = context.catalog
    rows_by_core = build_paper_rows(
        catalog.get_papers(paper_ids), catalog, context.passage_builder, cores, context.field_classifier
    )
    context.passage_builder.add_embeddings(rows_by_core.get("passage", []), catalog.fingerprint.embeddings)
    return len(paper_ids), send_rows(context.generation, rows_by_core)


def train_term_model(context: BuildContext, paper_ids: list[str]) -> None:
    """Save word statistics and term vectors from a sample of `paper_ids`, and close the databases."""
    # Imported here, because SciPy and scikit-learn load slowly, and workers and updates need neither.
    from indexer.embeddings.term_vectors import train_term_vectors
    from indexer.embeddings.word_statistics import compute_word_statistics

    with context.store, context.catalog as catalog:
        passages = list(context.passage_builder.sample_passages(catalog, paper_ids, MAX_TRAINING_CHARACTERS))
        save_term_model(catalog, compute_word_statistics(passages), train_term_vectors(passages))


def _load_records(context: BuildContext, paper_ids: list[str]) -> list[Record]:
    """Return the merged record of each paper of `paper_ids` that the store still has."""
    with context.store.read_transaction():
        return [record for paper_id in paper_ids if (record := load_merged_record(context.store, paper_id))]


def _build_papers(context: BuildContext, records: list[Record], parses: list[ParseResult]) -> list[Paper]:
    """Return the papers of `records` as the catalog holds them: linked, classified and without full text.

    Each step runs over the whole batch, so that its code and tables stay in the CPU's caches.
    """
    annotations = context.annotator.link_batch(parses, [record.subjects for record in records])
    studies = [
        classify_study(record, [sentence.text for sentence in parse_result.sentences])
        for record, parse_result in zip(records, parses, strict=True)
    ]
    with context.store.read_transaction():
        return [
            Paper(
                structs.replace(record, full_text=()),
                annotation,
                get_added_time(context.store, record.id),
                len(record.full_text),
                get_updated_time(context.store, record.id),
                study,
            )
            for record, annotation, study in zip(records, annotations, studies, strict=True)
        ]


def _parse_records(
    context: BuildContext, records: list[Record]
) -> tuple[dict[bytes, ParseResult], list[tuple[bytes, bytes]]]:
    """Return the parses of `records` by text digest, and (digest, packed parse) of the uncached ones."""
    text_by_digest = {compute_text_digest(record): (record.title, record.abstract) for record in records}
    with context.store.read_transaction():
        parse_by_digest = {
            digest: unpack_value(blob, ParseResult)
            for digest in text_by_digest
            if (blob := get_cached_parse(context.store, digest, PARSER_VERSION))
        }
    if uncached_digests := [digest for digest in text_by_digest if digest not in parse_by_digest]:
        parses = context.survey_annotator.parse([text_by_digest[digest] for digest in uncached_digests])
        parse_by_digest |= zip(uncached_digests, parses, strict=True)
    return parse_by_digest, [
        (digest, pack_derived_value(parse_by_digest[digest])) for digest in uncached_digests
    ]
