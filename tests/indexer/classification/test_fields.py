"""A paper's fields: from its concepts, its headings, the collection's own model and the shipped one."""

from contextlib import ExitStack

import pytest

from facetry.models.annotation import Annotation, KnowledgeObject, Mention, Sentence
from facetry.models.record import Record
from indexer.catalog.queries import list_child_nodes, list_root_nodes
from indexer.catalog.reader import BuildFingerprint, Catalog, Paper
from indexer.catalog.statistics import ObjectStatistics
from indexer.catalog.writer import CatalogWriter
from indexer.classification.fields import FieldClassifier, learn_field_model
from indexer.store.database import pack_value
from ontology import categories, load_vocabulary
from ontology.categories import ASTRONOMY_DISCIPLINE, PHYSH_SUBFIELDS_BY_UAT_FIELD
from ontology.concept import Category, Concept, Vocabulary
from ontology.formats.cleanup import clean_concepts

CONDENSED_MATTER = "Condensed Matter, Materials & Applied Physics"


def build_vocabulary(name, paths):
    """Return a vocabulary of `paths`, each of which is labels from a root down, with ">" between them."""
    parents_by_label = {}
    for path in paths:
        labels = path.split(" > ")
        for parent, label in zip([None, *labels], labels, strict=False):
            parents_by_label.setdefault(label, set()).update([f"{name}:{parent}"] if parent else [])
    concepts = [
        Concept(f"{name}:{label}", label, parents=tuple(sorted(parents)))
        for label, parents in parents_by_label.items()
    ]
    return Vocabulary(name, clean_concepts(concepts))


GARDEN = build_vocabulary(
    "garden",
    ["Botany > Trees > Oak", "Zoology > Birds > Wren", "Botany > Trees > Bark", "Zoology > Calls > Bark"],
)
PHYSH = build_vocabulary(
    "physh", [f"{CONDENSED_MATTER} > Superconductivity", f"{ASTRONOMY_DISCIPLINE} > Stars > Sunlike stars"]
)
UAT = build_vocabulary(
    "uat",
    [
        *(f"{field} > Topics in {field}" for field in PHYSH_SUBFIELDS_BY_UAT_FIELD),
        "Observational astronomy > Astronomical techniques > Spectroscopy",
        "Stellar astronomy > Stellar remnants > Pulsar",
    ],
)
MESH = build_vocabulary(
    "mesh",
    [
        "Nervous System Diseases > Brain Diseases > Headache Disorders > Migraine",
        "Nervous System Diseases > Brain Diseases > Epilepsy",
        "Chemical Actions and Uses > Pharmacologic Actions > Therapeutic Uses"
        " > Nerve Agents > Analgesics > Aspirin",
        "Organic Chemicals > Acids > Aspirin",
        "Eukaryota > Animals > Human",
    ],
)


def build_paper(title, keys=(), subjects=()):
    """Return a paper that has only a `title`, which mentions the concepts `keys`."""
    sentence = Sentence(title, "title", tuple(Mention(0, 0, key) for key in keys))
    objects = tuple(KnowledgeObject(key, key, f"iri:{key}") for key in dict.fromkeys(keys))
    return Paper(Record(title=title, subjects=subjects), Annotation((sentence,), objects, (), {}), "")


NICKELATE_PAPER = build_paper("Raman spectroscopy of a superconducting nickelate film", ["spectroscopy"])
PULSAR_PAPER = build_paper("Radio timing of a millisecond pulsar in a binary", ["pulsar"])


@pytest.fixture
def build_catalog(tmp_path):
    """A function that writes a catalog, trains its field model as a full build does, and reopens it."""
    path = tmp_path / "catalog.sqlite"

    def build(vocabularies, papers=()):
        with CatalogWriter.create(path, vocabularies, BuildFingerprint()) as writer:
            packed_papers = [(str(index), pack_value(paper)) for index, paper in enumerate(papers)]
            writer.replace_papers([], packed_papers, ObjectStatistics())
            learn_field_model(writer)
        return exit_stack.enter_context(Catalog(path))

    with ExitStack() as exit_stack:
        yield build


def test_small_collection_is_classified_by_concepts_and_headings(build_catalog):
    classify_paper = FieldClassifier(build_catalog([GARDEN])).classify_paper
    assert classify_paper(build_paper("Wrens", ["wren", "bark"])) == [Category("Zoology", "Birds")]
    assert classify_paper(build_paper("Oaks", ["oak", "bark"])) == [Category("Botany", "Trees")]
    assert classify_paper(build_paper("A survey", subjects=("Wren",))) == [Category("Zoology", "Birds")]
    assert classify_paper(build_paper("A survey")) == []


def test_field_model_learns_the_words_of_each_field(build_catalog):
    papers = [
        build_paper("Acorns and timber", ["oak"]),
        build_paper("Nests and feathers", subjects=("Wren",)),
    ]
    classify_paper = FieldClassifier(build_catalog([GARDEN], papers * 30)).classify_paper
    assert classify_paper(build_paper("Feathers in nests")) == [Category("Zoology", "Birds")]
    assert classify_paper(build_paper("Acorns and timber", ["bark"])) == [Category("Botany", "Trees")]
    assert classify_paper(build_paper("Unrelated words")) == []


@pytest.mark.parametrize(
    "paper", [build_paper("Acorns"), build_paper("", ["oak"]), build_paper("Oaks", ["oak"])]
)
def test_degenerate_training_set_does_not_affect_classification_by_concepts(build_catalog, paper):
    classifier = FieldClassifier(build_catalog([GARDEN], [paper] * 60))
    assert classifier.classify_paper(build_paper("Wrens", ["wren"])) == [Category("Zoology", "Birds")]


def test_physh_and_uat_form_one_tree(build_catalog):
    catalog = build_catalog([PHYSH, UAT])
    assert [node.label for node in list_root_nodes(catalog)] == [CONDENSED_MATTER, ASTRONOMY_DISCIPLINE]
    assert "Stars" in [node.label for node in list_child_nodes(catalog, "stellar astronomy")]
    stellar_astronomy = [Category(ASTRONOMY_DISCIPLINE, "Stellar astronomy")]
    assert catalog.get_categories(["sunlike star"]) == {"sunlike star": stellar_astronomy}
    assert FieldClassifier(catalog).classify_paper(PULSAR_PAPER) == stellar_astronomy
    assert FieldClassifier(catalog).classify_paper(NICKELATE_PAPER) == [Category(CONDENSED_MATTER)]


def test_starter_ontology_uses_the_shipped_model(build_catalog, tmp_path):
    classify_paper = FieldClassifier(build_catalog([load_vocabulary("starter", tmp_path)])).classify_paper
    assert [category.top for category in classify_paper(NICKELATE_PAPER)] == [
        "Matter, light and quantum systems"
    ]


def test_uat_alone_has_no_field_for_a_paper_outside_astronomy(build_catalog):
    classify_paper = FieldClassifier(build_catalog([UAT])).classify_paper
    assert classify_paper(NICKELATE_PAPER) == []
    assert classify_paper(PULSAR_PAPER) == [Category("Stellar astronomy", "Stellar remnants")]
    assert classify_paper(build_paper("A catalog", subjects=("astro-ph.CO",))) == [Category("Cosmology")]


def test_medical_fields_are_diseases_and_drug_classes(build_catalog, monkeypatch):
    monkeypatch.setattr(categories, "MAX_SUBFIELD_SIZE", 2)
    monkeypatch.setattr(categories, "MIN_SUBFIELD_SIZE", 1)
    catalog = build_catalog([MESH])
    paper = build_paper("Aspirin for migraine in humans", ["aspirin", "migraine", "human"])
    assert FieldClassifier(catalog).classify_paper(paper) == [
        Category("Nervous System Diseases", "Headache Disorders"),
        Category("Nervous System Diseases", "Brain Diseases"),
        Category("Nerve Agents", "Analgesics"),
    ]
    assert list(catalog.get_top_categories(["Brain Diseases", "Headache Disorders"])) == [
        "Headache Disorders"
    ]
