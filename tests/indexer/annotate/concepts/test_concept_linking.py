"""Choosing senses, finding partial names, and separating labels that are not synonyms."""

import pytest

from indexer.annotate.serialization import serialize_annotation


@pytest.mark.parametrize(
    ("abstract", "key", "is_linked"),
    [
        ("The quasar launches a jet into its host galaxy.", "jet", True),
        ("The collision of protons produces a jet of hadrons.", "jet", False),
        ("We study recombination in standard cosmology.", "recombination cosmology", True),
        ("We study the recombination of hydrogen in a nebula.", "recombination cosmology", False),
        ("Quintessence shows a freezing of the scalar field.", "freezing", False),
        ("We measure the polarization and other atomic properties.", "polarization", True),
        (
            "Atomic properties set the electric polarization. The polarization is large.",
            "polarization",
            False,
        ),
        (
            "The Sun emitted a flare with a coronal eruption in an active magnetic region.",
            "solar flare",
            True,
        ),
        (
            "The star emitted a flare with a coronal eruption in an active magnetic region.",
            "solar flare",
            False,
        ),
    ],
)
def test_sense_depends_on_the_field_and_the_context(
    physics_annotator, annotate_objects, abstract, key, is_linked
):
    assert (key in annotate_objects(physics_annotator, abstract)) == is_linked


def test_listed_label_is_its_own_object_with_the_iri_of_a_broader_concept(physics_annotator):
    (annotation,) = physics_annotator.annotate([("", "The Berry phase changes the magnetization.")])
    objects = serialize_annotation("", annotation)["objects"]
    assert {entry["name"].lower(): entry["concept"] for entry in objects} == {
        "berry phase": "p:phases",
        "magnetization": None,
    }


@pytest.mark.parametrize(
    ("abstract", "expected_iris"),
    [
        ("The patient had mania.", set()),
        ("The patient had hemiparesis.", {"mesh:Paresis"}),
        ("The crash caused liver injury.", {"mesh:Liver Diseases"}),
        (
            "We describe aspirin-induced liver injury.",
            {"mesh:Aspirin", "mesh:Chemical and Drug Induced Liver Injury"},
        ),
        ("Smoking causes gastric and lung cancer.", {"mesh:Stomach Neoplasms", "mesh:Lung Neoplasms"}),
    ],
)
def test_medical_names_are_linked_to_the_expected_concepts(medical_annotator, abstract, expected_iris):
    (annotation,) = medical_annotator.annotate([("", abstract)])
    iris = {entry["concept"] for entry in serialize_annotation("", annotation)["objects"]}
    assert iris - {None} == expected_iris


@pytest.mark.parametrize("symbol", ["$H_0$", "H0", "H₀"])
def test_symbol_defined_in_the_paper_is_linked_to_its_concept(physics_annotator, symbol):
    abstract = f"We measure the Hubble constant {symbol}. The value of {symbol} is high."
    (annotation,) = physics_annotator.annotate([("", abstract)])
    assert "hubble constant" in [mention.key for mention in annotation.sentences[2].mentions]
