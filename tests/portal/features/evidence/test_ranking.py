"""Tests of the ranking of all candidates, of its feature matrix, and of what is reported about it."""

import json

import pytest

from indexer.jobs.import_files import ImportOptions, index_files
from portal.features.evidence.ranking.feature_cache import get_feature_matrix
from portal.features.evidence.ranking.features import build_feature_matrix
from portal.search.collection import Collection
from tests.portal.features.evidence.conftest import PAPERS


@pytest.mark.parametrize("text", ["Waiting times in clinics: a systematic review", "Software fault metrics"])
def test_every_candidate_is_ranked(find_evidence, text):
    result = find_evidence(statement=text)
    assert set(result["ids"]) == PAPERS.keys() - {"withdrawn"} and result["total"] == len(PAPERS) - 1


@pytest.mark.parametrize(
    "restriction", [{"since": 2018}, {"f": "year:2018-"}, {"since": 2018, "method": "concept"}]
)
def test_undated_papers_follow_dated_ones_if_years_are_restricted(find_evidence, restriction):
    result = find_evidence(statement="Omeprazole at night for reflux disease", **restriction)
    assert result["ids"][result["undatedStart"] :] == ["undated"]


def test_undated_papers_keep_their_rank_without_restriction(find_evidence):
    result = find_evidence(statement="Doses at night")
    assert result["ids"][0] == "undated" and result["undatedStart"] is None


def test_classifier_overrides_statement_that_marks_disagree_with(find_evidence):
    assert "heart-3" not in find_evidence()["ids"][:8]
    result = find_evidence(relevant=["heart", "heart-2"], irrelevant=["class", "member", "rats", "denial"])
    assert result["ids"][0] == "heart-3"


def test_thousands_of_marks_are_accepted(client, medical_collection, statement):
    unknown_ids = [f"W{number}" for number in range(3000)]
    body = {"statement": statement, "relevant": ["class"], "irrelevant": ["heart", *unknown_ids]}
    result = client.post(f"/api/{medical_collection}/evidence", json=body).json
    assert result["irrelevant"] == ["heart"] and result["notes"][0].endswith("and 2,980 more.")


def test_marking_every_paper_leaves_empty_ranking(find_evidence):
    assert find_evidence(relevant="class", irrelevant=list(PAPERS.keys() - {"class"}))["total"] == 0


def test_feature_matrix_follows_publication_and_survives_damage(
    client, home_settings, solr, create_medical_collection, name, tmp_path
):
    def get_first_id():
        return client.get(f"/api/{name}/evidence?statement=Zebrafish").json["papers"][0]["id"]

    create_medical_collection(name)
    assert get_first_id() != "fish"
    (path := tmp_path / "new.jsonl").write_text(json.dumps({"id": "fish", "title": "Zebrafish in clinics"}))
    index_files(home_settings, name, [path], ImportOptions())
    assert get_first_id() == "fish"
    with Collection.open(home_settings.home, solr, name) as collection:
        updated, rebuilt = get_feature_matrix(collection), build_feature_matrix(collection.catalog)
        assert updated.paper_ids == rebuilt.paper_ids and updated.norms == pytest.approx(rebuilt.norms)
        next(collection.catalog.path.parent.glob("*-features.weights.npy")).unlink()
    get_feature_matrix.cache_clear()
    assert get_first_id() == "fish"


@pytest.mark.parametrize("method", ["fusion", "keyword", "concept", "relation"])
def test_search_record_lists_narrower_terms_only_if_used(client, medical_collection, statement, method):
    form = {"statement": statement, "method": method, "format": "txt"}
    lines = client.post(f"/{medical_collection}/evidence/export", data=form).text.splitlines()
    terms_line = next(line for line in lines if line.startswith("Terms used"))
    assert ("lansoprazole" in terms_line) == (method == "fusion")


@pytest.mark.parametrize(
    ("parameters", "expected_reason"),
    [
        ({"statement": "Offer lansoprazole for heart failure."}, "no paper asserts or denies"),
        ({"cited": "class"}, "With narrower terms"),
        ({"since": 2022, "undated": "false"}, "outside the dates"),
    ],
)
def test_empty_relation_result_has_reason(find_evidence, parameters, expected_reason):
    result = find_evidence(method="relation", **parameters)
    assert not result["ids"] and expected_reason in result["notes"][0]


@pytest.mark.parametrize(
    ("text", "expected_ids"),
    [
        ("Lansoprazole use is associated with lower rates of reflux disease in infants.", ["denial"]),
        ("Bisoprolol has no effect on blood pressure.", ["heart-3"]),
        ("Bisoprolol is associated with lower blood pressure.", []),
    ],
)
def test_hints_follow_wording_of_statement(find_evidence, text, expected_ids):
    papers = find_evidence(statement=text, hints="true")["papers"]
    assert [paper["id"] for paper in papers if paper["negates"]] == expected_ids
