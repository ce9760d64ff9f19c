"""A change to the parser's output, the linker's output or the index format needs a new version.

When one of these tests fails, increment the version that it names and add the new digest under that version.
Never change the digest of a released version: collections that were built with it would keep stale data.
"""

import hashlib
import re
from importlib.resources import files
from pathlib import Path
from xml.etree.ElementTree import canonicalize

import msgspec
import pytest

import ontology
from facetry.settings import Settings
from indexer.annotate.annotator import Annotator
from indexer.annotate.pipeline import PaperParser
from indexer.annotate.versions import LINKER_VERSION, PARSER_VERSION
from indexer.catalog.passages import build_abstract_passage
from indexer.catalog.reader import INDEX_FORMAT_VERSION, BuildFingerprint, Paper
from indexer.catalog.statistics import ObjectStatistics
from indexer.catalog.writer import CatalogWriter
from indexer.publish.passage_rows import build_passage_row
from indexer.publish.rows import ROW_BUILDERS, build_ontology_rows, compute_paper_weights
from indexer.store.database import pack_value
from ontology.concept import Vocabulary
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

PARSER_DIGESTS = {"1": "80cc1abb3776aa73", "2": "4fe44dcf0ca7a191", "3": "1e1d09901b58134c"}
# By parser version and linker version.
LINKER_DIGESTS = {
    ("1", "1"): "64ef3144dcda3913",
    ("2", "2"): "423ee1bbb61afd33",
    ("3", "3"): "6c74011239a60eeb",
    ("3", "4"): "6c74011239a60eeb",
}
INDEX_FORMAT_DIGESTS = {"1": "1bb54b345c94f114", "2": "d95a8fe583a8e9d4", "3": "6a55800a01c05f73"}

# A fixed vocabulary and annotated papers, so that the index format's digest is independent of the parser.
INDEX_INPUT_PATH = Path(__file__).with_name("data") / "index-input.json"
# A fixed (title, abstract) on each line, so that the digests are independent of the demo's sample.
PARSER_INPUT_PATH = Path(__file__).with_name("data") / "parser-input.jsonl"
# What that file lacks: markup, TeX, headings, negation, hedging and the wording of clinical trials.
EXTRA_PAPERS = [
    (
        "Aspirin-induced asthma: a <i>randomized</i> trial",
        "BACKGROUND: Aspirin may cause asthma in children. METHODS: We assigned 120 patients to aspirin or "
        "placebo. RESULTS: Aspirin was no better than placebo, and did not reduce the risk of stroke. "
        "CONCLUSIONS: Nonsteroidal anti-inflammatory drugs (NSAIDs) treat migraine. Copyright 2020 A Press.",
    ),
    (
        r"The $\Lambda$CDM model and H$_2$ in Schr\"odinger's halos",
        r"We measure $M \sim 10^{12} M_\odot$ for CO<sub>2</sub>-rich galaxies. No gamma rays were detected.",
    ),
]


def compute_digest(value):
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:16]


@pytest.fixture(scope="module")
def parse_results():
    texts = msgspec.json.Decoder(tuple[str, str]).decode_lines(PARSER_INPUT_PATH.read_bytes())
    return PaperParser().parse([*texts, *EXTRA_PAPERS])


def test_parser_version_changes_with_the_parser_output(parse_results):
    assert compute_digest(parse_results) == PARSER_DIGESTS.get(PARSER_VERSION), "Increment PARSER_VERSION."


def test_linker_version_changes_with_the_linker_output(parse_results):
    lexicon = Lexicon(Ontology([ontology.load_vocabulary("starter", Settings.from_environment().cache)]))
    digest = compute_digest([*map(Annotator(lexicon).link, parse_results)])
    assert digest == LINKER_DIGESTS.get((PARSER_VERSION, LINKER_VERSION)), "Increment LINKER_VERSION."


def test_index_format_version_changes_with_the_schemas_the_rows_and_the_catalog(tmp_path):
    vocabulary, papers = msgspec.json.decode(
        INDEX_INPUT_PATH.read_bytes(), type=tuple[Vocabulary, list[Paper]]
    )
    with CatalogWriter.create(tmp_path / "catalog.sqlite", [vocabulary], BuildFingerprint()) as catalog:
        packed_papers = [(paper.id, pack_value(paper)) for paper in papers]
        catalog.replace_papers([], packed_papers, ObjectStatistics(paper.annotation for paper in papers))
        rows = [
            row
            for paper in compute_paper_weights(papers, catalog)
            for build_rows in ROW_BUILDERS.values()
            for row in build_rows(paper)
        ]
        rows += [
            *build_ontology_rows(catalog),
            *(build_passage_row(build_abstract_passage(paper), paper.title) for paper in papers),
        ]
        digest = compute_digest([read_configsets(), [*map(sort_values, rows)], dump_tables(catalog), papers])
    assert digest == INDEX_FORMAT_DIGESTS.get(INDEX_FORMAT_VERSION), "Increment INDEX_FORMAT_VERSION."


def read_configsets():
    """Return the content of each Solr configuration file by its name, without comments or indentation."""
    contents = {}
    for directory in (files("solr_config") / "configsets").iterdir():
        for path in directory.iterdir():
            text = path.read_text(encoding="utf-8")
            is_xml = path.name.endswith(".xml")
            content = canonicalize(text, strip_text=True) if is_xml else re.sub("(?m)^#.*", "", text).split()
            contents[f"{directory.name}/{path.name}"] = content
    return contents


def sort_values(row):
    """Return `row` with its multivalued fields sorted: some are built from sets."""
    return {field: sorted(value) if isinstance(value, list) else value for field, value in row.items()}


def dump_tables(catalog):
    """Return each table's columns and rows, without compressed values, which vary with the zlib build."""
    tables = {}
    for table in catalog.fetch_column("SELECT name FROM sqlite_schema WHERE type = 'table'"):
        cursor = catalog.connection.execute(f"SELECT * FROM {table}")
        rows = sorted(repr([cell for cell in row if not isinstance(cell, bytes)]) for row in cursor)
        tables[table] = [column[0] for column in cursor.description], rows
    return tables
