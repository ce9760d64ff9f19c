"""Changing a collection's ontologies, coverage warnings, term suggestions and decisions."""

import csv
import json

import pytest

import ontology
from facetry.errors import InputError
from facetry.models.term_review import DecisionInput, DecisionProposal, TermSuggestion, UsageExample
from indexer.catalog.reader import open_live_catalog
from indexer.curation.decisions import read_decision_sheet
from indexer.curation.ontology_coverage import check_ontology_coverage
from indexer.jobs.term_decisions import record_decisions
from indexer.store.decisions import list_decisions
from indexer.store.store import Store
from portal.render.exports.decisions import render_suggestion_sheet

ABSTRACT = (
    "We study woolly dark matter in recent years. Woolly dark matter heats galaxies such as quokka blobs. "
    "Quokka blobs tickle black holes. The BH is large. The BH spins. A wombat trap holds the wombat trap."
)
PAPERS = [
    {"id": f"p{index}", "title": f"Woolly dark matter in quokka blobs, part {index}", "abstract": ABSTRACT}
    for index in range(4)
]
MEDICAL_PAPER = {"title": "Asthma in children", "abstract": "Patients took a placebo for chronic disease."}


def load_first_annotation(home, name):
    with Store.open(home, name) as store, open_live_catalog(store) as catalog:
        return catalog.get_papers(["p0"])[0].annotation


def test_decisions_on_suggestions_take_effect_at_the_next_reindex(
    facetry, home_settings, name, jsonl, tmp_path
):
    facetry("index", jsonl(*PAPERS), "-c", name)
    sheet = tmp_path / "terms.csv"
    suggestions = json.loads(facetry("ontology", "suggest", "-c", name, "--json", "--csv", sheet).stdout)
    proposed_parents = {
        entry["key"]: ontology.normalize_term(entry["proposal"]["concept"]) for entry in suggestions
    }
    assert (proposed_parents["woolly dark matter"], proposed_parents["quokka blob"]) == (
        "dark matter",
        "galaxy",
    )
    assert "recent year" not in proposed_parents
    assert all(entry["examples"] for entry in suggestions)
    facetry("ontology", "suggest", "-c", name, "--csv", sheet, fails=True)

    completed_rows = sheet.read_text("utf-8-sig").replace("dark matter,,", "dark matter,Accept,")
    extra_rows = "WODM,synonym,woolly dark matter\nquokka blobs,synonym,galaxies\n"
    extra_rows += "wombat trap,block\nblack holes,unlink\n"
    sheet.write_text(completed_rows + extra_rows, "utf-8")
    facetry("ontology", "decide", sheet, "-c", name)
    assert "decisions on terms have changed" in facetry("status", "-c", name).stdout
    assert "woolly dark matter (" not in facetry("ontology", "suggest", "-c", name).stdout

    (tmp_path / "rules.csv").write_text("predicate,indicators\nWARMS,heat\n")
    facetry("ontology", "add", "--rules", tmp_path / "rules.csv", "-c", name)
    annotation = load_first_annotation(home_settings.home, name)
    concepts = {term.key: term.concept_iri for term in annotation.objects}
    assert concepts["woolly dark matter"].startswith("urn:facetry:local:")
    assert {"quokka blob", "wombat trap", "black hole"}.isdisjoint(concepts)
    assert "WARMS" in {relation.semantic_predicate for relation in annotation.relations}

    (tmp_path / "local.ttl").write_text(facetry("ontology", "export", "-c", name).stdout)
    exported_concepts = {
        concept.label: concept
        for concept in ontology.load_vocabulary(str(tmp_path / "local.ttl"), tmp_path).concepts
    }
    assert exported_concepts["woolly dark matter"].synonyms == ("WODM",)
    assert exported_concepts["woolly dark matter"].parents == (concepts["dark matter"],)

    sheet.write_text(facetry("ontology", "decisions", "-c", name).stdout)
    assert "published with" in facetry("ontology", "decide", sheet, "-c", name).stderr


def test_low_coverage_is_reported_and_an_added_ontology_takes_effect(
    facetry, home_settings, name, jsonl, tmp_path
):
    assert "ontology add mesh" in facetry("index", jsonl({"id": "p0", **MEDICAL_PAPER}), "-c", name).stderr
    ontology_path = tmp_path / "ills.csv"
    ontology_path.write_text("label,parent\nlung disease,\nasthma,lung disease\n")
    facetry("ontology", "add", ontology_path, "-c", name)
    assert " ".join(facetry("ontology", "list", "-c", name).stdout.split()) == "ills 2 concepts in its file"
    assert "It has: ills" in facetry("ontology", "remove", "mesh", "-c", name, fails=True).stderr
    assert "reindex" in facetry("ontology", "remove", "ills", "--later", "-c", name).stderr
    annotation = load_first_annotation(home_settings.home, name)
    assert [term.key for term in annotation.objects if term.concept_iri] == ["asthma"]


def test_sufficient_coverage_gives_no_warning(collection):
    assert check_ontology_coverage(collection.store) == ""


@pytest.mark.parametrize(
    ("invalid_input", "message"),
    [
        (DecisionInput("quokka", "maybe"), "none of accept"),
        (DecisionInput("quokka", "synonym"), "name the concept"),
        (DecisionInput("quokka", "accept", "marsupials"), "neither a concept"),
        (DecisionInput("quokka", "accept", "quokkas"), "itself"),
        (DecisionInput("dark matter", "accept"), "already"),
        (DecisionInput("wombats", "reject"), "two different"),
        (DecisionInput("???", "block"), "one or more words"),
    ],
)
def test_invalid_decision_rolls_back_all_decisions(home_settings, collection, invalid_input, message):
    with pytest.raises(InputError, match=message):
        record_decisions(
            home_settings.home, collection.name, [DecisionInput("wombat", "accept"), invalid_input]
        )
    assert list_decisions(collection.store) == []


def test_formula_cells_are_escaped_and_round_trip(tmp_path):
    example = UsageExample("1", "@SUM(A1)", 0, 1, False)
    sheet = render_suggestion_sheet(
        [TermSuggestion("k", "=cmd|x", 2, DecisionProposal(concept="-x"), [example])]
    ).decode()
    row = list(csv.reader(sheet.splitlines()))[1]
    assert not any(cell.startswith(tuple("=+-@")) for cell in row)
    (tmp_path / "s.csv").write_text(sheet.replace("x,,", "x,accept,", 1), "utf-8")
    assert read_decision_sheet(tmp_path / "s.csv") == [DecisionInput("=cmd|x", "accept", "-x")]


def test_decision_sheet_with_title_semicolons_and_cp1252_is_read(tmp_path):
    text = "Our terms;;\r\n\r\nDecision;TERM;Concept\r\n;skipped;\r\naccept;moiré band;Bands, flat\r\n"
    (tmp_path / "s.csv").write_bytes(text.encode("cp1252"))
    assert read_decision_sheet(tmp_path / "s.csv") == [DecisionInput("moiré band", "accept", "Bands, flat")]
