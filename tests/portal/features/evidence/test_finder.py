"""Tests of the evidence finder through its JSON API."""

from urllib.parse import parse_qsl

import pytest

from indexer.jobs.build import reindex_collection
from indexer.jobs.ontologies import add_ontologies_and_rules
from portal.features.evidence import notes
from portal.features.evidence.request import EVIDENCE_METHODS, EvidenceRequest


def get_paper(result, paper_id):
    """Return the paper `paper_id` from the API's `result`."""
    return next(candidate for candidate in result["papers"] if candidate["id"] == paper_id)


def test_drug_class_retrieves_members_and_ranks_trials_above_animal_studies(find_evidence):
    result = find_evidence()
    assert [term["key"] for term in result["terms"]] == ["proton pump inhibitor", "reflux disease"]
    assert [claim["key"] for claim in result["relations"]] == ["proton pump inhibitor|TREATS|reflux disease"]
    assert result["ids"].index("member") < result["ids"].index("rats")
    assert result["ids"].index("member") < result["ids"].index("ulcer")
    assert set(result["ids"][:8]) == {
        "class",
        "member",
        "denial",
        "infants",
        "rats",
        "undated",
        "ulcer",
        "aim",
    }
    assert [get_paper(result, paper_id)["study"] for paper_id in ("member", "rats")] == [
        "randomised trial",
        "animal study",
    ]


def test_short_class_name_expands_to_members_missing_from_ontology(find_evidence):
    result = find_evidence(statement="Consider beta blockers in heart failure.")
    assert result["terms"][0]["concepts"] == ["adrenergic beta blocker"]
    assert {"atenolol", "bisoprolol"} <= set(result["terms"][0]["narrower"])
    assert "heart-3" in result["ids"][:3]


def test_baseline_methods_return_expected_papers(find_evidence):
    assert find_evidence(method="keyword")["ids"] == ["class"]
    assert find_evidence(method="relation")["ids"] == ["class"]
    assert {"class", "member", "rats"} <= set(find_evidence(method="concept")["ids"])
    assert "ulcer" not in find_evidence(method="concept")["ids"]


def test_relation_method_uses_claims_from_section_text(find_evidence):
    without_section = find_evidence(statement="Omeprazole is the first choice.", method="relation")
    assert not without_section["ids"] and "No relation" in without_section["notes"][0]
    with_section = find_evidence(
        statement="Omeprazole is the first choice.", method="relation", section="Omeprazole treats GORD."
    )
    assert "member" in with_section["ids"]


def test_candidate_includes_best_sentence_and_matching_relation(find_evidence):
    result = find_evidence()
    assert get_paper(result, "class")["sentence"]["text"] == "Proton pump inhibitors relieve reflux disease."
    assert get_paper(result, "member")["relation"]["label"] == "omeprazole relieves reflux disease"


def test_hints_flag_papers_with_opposite_polarity(find_evidence):
    assert get_paper(find_evidence(), "denial")["negates"] is None
    assert [paper["id"] for paper in find_evidence(hints="true")["papers"] if paper["negates"]] == ["denial"]
    negative_result = find_evidence(
        hints="true", statement="Do not offer proton pump inhibitors for reflux disease."
    )
    assert (
        get_paper(negative_result, "member")["negates"]
        and not get_paper(negative_result, "denial")["negates"]
    )


def test_hints_flag_papers_with_opposite_direction(find_evidence):
    assert get_paper(
        find_evidence(hints="true", statement="Bisoprolol increases blood pressure."), "heart-3"
    )["negates"]
    candidate = get_paper(
        find_evidence(hints="true", statement="Bisoprolol reduces blood pressure."), "heart-3"
    )
    assert candidate["relation"] and not candidate["negates"]


def test_candidate_has_its_finding_and_no_relation_from_an_aim(find_evidence):
    result = find_evidence(statement="Omeprazole treats reflux disease.")
    assert [get_paper(result, name)["finding"] for name in ("member", "aim")] == ["decrease", None]
    assert get_paper(result, "aim")["relation"] is None
    assert "aim" not in find_evidence(statement="Omeprazole treats reflux disease.", method="relation")["ids"]


def test_drop_removes_terms_and_claims(find_evidence):
    result = find_evidence(drop="proton pump inhibitor")
    assert [term["key"] for term in result["dropped"]] == ["proton pump inhibitor"]
    assert (
        result["ids"].index("ulcer") > result["ids"].index("aim")
        and not result["relations"]
        and "pump" not in result["pubmedQuery"]
    )
    assert find_evidence(drop="proton pump inhibitor|TREATS|reflux disease", method="relation")["ids"] == []


def test_relevance_feedback_reranks_unmarked_papers(find_evidence):
    positive_ranking, negative_ranking = (
        find_evidence(relevant="infants")["ids"],
        find_evidence(irrelevant="infants")["ids"],
    )
    assert "infants" not in positive_ranking + negative_ranking
    assert positive_ranking.index("denial") < negative_ranking.index("denial")


def test_date_retraction_and_query_filters_restrict_results(find_evidence):
    for result in (find_evidence(since=2021), find_evidence(f="year:2021-")):
        assert set(result["ids"]) == {"member", "denial", "rats", "undated"}
    assert "undated" not in find_evidence(since=2021, undated="false")["ids"]
    assert get_paper(find_evidence(retracted="true"), "withdrawn")["retracted"]
    assert set(find_evidence(q="infants")["ids"]) == {"denial", "infants"}


def test_comparison_reports_overlap_and_recovered_citations(find_evidence):
    result = find_evidence(cited="doi: 10.1000/class; PMID 999999, member", since=2022, compare="true")
    assert result["cited"] == {"found": ["class", "member"], "lacking": ["PMID:999999"]}
    assert [row["recovered"] for row in result["comparison"]] == [2, 2, 2, 1]
    ids_by_method = {method: set(find_evidence(method=method)["ids"]) for method in EVIDENCE_METHODS}
    for row in find_evidence(compare="true")["comparison"]:
        assert row["shared"] == {
            method: len(ids_by_method[row["method"]] & paper_ids)
            for method, paper_ids in ids_by_method.items()
        }
    assert (result["collection"]["papers"], result["collection"]["newest"]) == (13, "2023")


def test_pagination_is_consistent_with_full_ranking(find_evidence):
    assert (
        find_evidence(limit=2)["ids"] + find_evidence(limit=2, page=2)["ids"]
        == find_evidence(limit=200)["ids"][:4]
    )


def test_pubmed_query_includes_drug_missing_from_collection(find_evidence):
    query = find_evidence(statement='Offer "rabeprazole"[au] for reflux disease.', since=2020)["pubmedQuery"]
    assert query == '("reflux disease"[tiab]) AND ("rabeprazole"[tiab]) AND 2020:3000[dp]'


@pytest.mark.parametrize("method", EVIDENCE_METHODS)
def test_statement_without_terms_falls_back_to_word_search(find_evidence, method):
    result = find_evidence(statement="Do it gladly.", method=method)
    assert result["ids"][0] == "waiting" and "keyword results" in result["notes"][0]
    assert find_evidence(statement="{!lucene} *:* ???", method=method)["total"] == (
        12 if method == "fusion" else 0
    )


@pytest.mark.parametrize("method", EVIDENCE_METHODS)
def test_long_statement_is_truncated_with_note(client, medical_collection, statement, method):
    text = statement + "".join(
        f" Compound x{index}y{index} treats the q{index} syndrome." for index in range(700)
    )
    result = client.post(
        f"/api/{medical_collection}/evidence", json={"statement": text, "method": method, "compare": True}
    ).json
    assert "class" in [paper["id"] for paper in result["papers"]] and "long" in result["notes"][0]


def test_rerun_parameters_exclude_previously_added_papers(client, find_evidence, medical_collection):
    result = find_evidence()
    assert find_evidence(**dict(parse_qsl(result["repeat"])))["ids"] == result["ids"]
    assert find_evidence(**dict(parse_qsl(result["rerun"])))["ids"] == []
    assert find_evidence(added=result["collection"]["lastAdded"][:10])["ids"] == result["ids"]


def test_statement_is_linked_with_ontologies_of_live_generation(
    client, home_settings, create_medical_collection, name, tmp_path
):
    def get_concepts_and_ontologies():
        result = client.get(f"/api/{name}/evidence?statement=Offer+thickened+milk.").json
        return [key for term in result["terms"] for key in term["concepts"]], result["collection"][
            "ontologies"
        ]

    create_medical_collection(name)
    ontology_path = tmp_path / "diet.obo"
    ontology_path.write_text(
        "format-version: 1.2\nontology: diet\n\n[Term]\nid: DIET:1\nname: thickened milk\n"
    )
    add_ontologies_and_rules(home_settings, name, [str(ontology_path)], None, True)  # without a reindex
    assert get_concepts_and_ontologies() == ([], ["care"])
    reindex_collection(home_settings, name)
    assert get_concepts_and_ontologies() == (["thickened milk"], ["care", "diet"])


@pytest.mark.parametrize(
    ("body", "expected_error"),
    [
        ({"statement": " "}, "Give a statement"),
        ({"statement": "x" * 100_001}, "limit is 100,000"),
        ({"statement": "x", "since": "May"}, "a year"),
        ({"statement": "x", "added": "17/05/24"}, "a date"),
        ({"statement": "x", "method": "magic"}, "one of fusion"),
        ({"statement": "x", "relevant": ["a"], "irrelevant": ["a"]}, "both"),
        ({"statement": {"a": 1}}, "must be a text"),
        (["x"], "JSON object"),
    ],
)
def test_invalid_request_returns_400(client, medical_collection, body, expected_error):
    response = client.post(f"/api/{medical_collection}/evidence", json=body)
    assert response.status_code == 400 and expected_error in response.json["error"]


def test_deeply_nested_json_returns_400(client, medical_collection):
    response = client.post(
        f"/api/{medical_collection}/evidence", data="[" * 1_000_000, content_type="application/json"
    )
    assert response.status_code == 400 and "JSON object" in response.json["error"]


def test_request_round_trips_through_url_parameters():
    request = EvidenceRequest("a\nb", cited=("1", "2"), since=2020, undated=False, drop=("x, y",))
    assert EvidenceRequest.from_parameters(request.to_parameters()) == request


def test_note_says_when_few_candidates_name_a_term(find_evidence, monkeypatch):
    monkeypatch.setattr(notes, "MIN_RELATED_COUNT", 5)
    assert find_evidence()["notes"] == []
    assert find_evidence(statement="Offer atenolol.")["notes"] == [
        "Of the 12 candidates, 2 name a term of the statement. The others are probably unrelated."
    ]
    assert find_evidence(statement="Offer lansoprazole.", since=2019)["notes"] == [
        "Of the 6 dated candidates, 1 names a term of the statement. The others are probably unrelated."
    ]


def test_api_names_an_unknown_parameter(find_evidence):
    assert find_evidence(since=2016, relevant=["ulcer", "heart"], compare="true", limit=2)["notes"] == []
    assert find_evidence(irelevant="ulcer")["notes"] == [
        "There is no parameter `irelevant`, so it was left out."
    ]
