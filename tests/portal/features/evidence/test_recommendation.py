"""Tests of recommendation parsing, with typical guideline wordings."""

import pytest

DRUG, ULCER, REFLUX = "omeprazole", "ulcer", "reflux disease"


@pytest.mark.parametrize(
    ("text", "expected_claims"),
    [
        (
            "Do not offer ergots or omeprazole for the acute treatment of reflux disease.",
            {f"ergot does not treat {REFLUX}", f"{DRUG} does not treat {REFLUX}"},
        ),
        ("Offer omeprazole to people who test positive for H pylori.", {f"{DRUG} treats h pylori"}),
        ("Offer omeprazole instead of lansoprazole for reflux disease.", {f"{DRUG} treats {REFLUX}"}),
        (
            "Offer omeprazole to adults with reflux disease who have heart failure.",
            {f"{DRUG} treats {REFLUX}"},
        ),
        (
            "In adults with heart failure, omeprazole is recommended to prevent ulcers.",
            {f"{DRUG} prevents ulcer"},
        ),
        ("The USPSTF recommends against omeprazole to prevent ulcers.", {f"{DRUG} does not prevent ulcer"}),
        ("In adults with heart failure, omeprazole should be avoided.", set()),
        ("Do not offer omeprazole to people with heart failure.", set()),
        ("In older adults with heart failure, do not use omeprazole.", set()),
        (
            "Do not offer omeprazole to people with heart failure for ulcers.",
            {f"{DRUG} does not treat ulcer"},
        ),
        (
            "Offer omeprazole for ulcers, but do not offer atenolol for heart failure.",
            {f"{DRUG} treats ulcer", "atenolol does not treat heart failure"},
        ),
    ],
)
def test_recommendation_yields_expected_claims(find_evidence, text, expected_claims):
    assert {claim["label"].lower() for claim in find_evidence(statement=text)["relations"]} == expected_claims


@pytest.mark.parametrize(
    ("text", "expected_groups"),
    [
        ("Offer omeprazole or atenolol for reflux disease.", [[REFLUX], [DRUG, "atenolol"]]),
        ("Do not offer ergots or omeprazole for the acute treatment of ulcer.", [[ULCER], ["ergots", DRUG]]),
        (
            "Offer people who test positive for H pylori a 7-day course of treatment with atenolol and "
            "either omeprazole or lansoprazole.",
            [["h pylori"], ["atenolol"], [DRUG, "lansoprazole"]],
        ),
        ("The USPSTF recommends screening for heart failure.", [["heart failure"], ["screening"]]),
        ("Consider omeprazole for reflux disease if atenolol is not tolerated.", [[REFLUX], [DRUG]]),
    ],
)
def test_pubmed_query_groups_condition_and_alternatives(find_evidence, text, expected_groups):
    clauses = find_evidence(statement=text)["pubmedQuery"].split(" AND ")
    for clause, names in zip(clauses, expected_groups, strict=True):
        assert all(f'"{name}"[tiab]' in clause for name in names)


def test_keyword_method_matches_either_alternative(find_evidence):
    result = find_evidence(statement="Offer omeprazole or lansoprazole for reflux disease.", method="keyword")
    assert {"member", "denial"} <= set(result["ids"])


@pytest.mark.parametrize(
    ("text", "expected_groups"),
    [
        (
            "Offer atenolol and omeprazole, or atenolol and lansoprazole, for ulcers.",
            [{ULCER}, {"atenolol"}, {DRUG, "lansoprazole"}],
        ),
        (
            "Offer omeprazole plus atenolol for ulcers. Consider lansoprazole for ulcers.",
            [{ULCER}, {DRUG, "lansoprazole"}, {"atenolol", "lansoprazole"}],
        ),
        ("Offer omeprazole alone or combined with atenolol for ulcers.", [{ULCER}, {DRUG, "atenolol"}]),
        ("Offer omeprazole and lansoprazole for ulcers.", [{ULCER}, {DRUG, "lansoprazole"}]),
        (
            "Offer omeprazole to adults with ulcers who have heart failure.",
            [{ULCER}, {"heart failure"}, {DRUG}],
        ),
        ("Offer omeprazole to adults with ulcers and heart failure.", [{ULCER}, {"heart failure"}, {DRUG}]),
        ("Offer omeprazole for ulcers in people with heart failure.", [{ULCER}, {"heart failure"}, {DRUG}]),
        ("Offer omeprazole to adults with ulcers who do not have heart failure.", [{ULCER}, {DRUG}]),
        ("Offer omeprazole for ulcers and reflux disease.", [{ULCER, REFLUX}, {DRUG}]),
    ],
)
def test_pubmed_query_follows_boolean_structure_of_statement(find_evidence, text, expected_groups):
    names = (DRUG, "lansoprazole", "atenolol", ULCER, REFLUX, "heart failure")
    clauses = find_evidence(statement=text)["pubmedQuery"].split(" AND ")
    assert [{name for name in names if f'"{name}"[tiab]' in clause} for clause in clauses] == expected_groups


@pytest.mark.parametrize(
    "title",
    ["Waiting in clinics: a systematic review and meta-analysis", "Noise in clinics: a scoping review"],
)
def test_pubmed_query_omits_the_review_type_of_a_title(find_evidence, title):
    query = find_evidence(statement=title)["pubmedQuery"]
    assert "clinic" in query and not any(word in query for word in ("review", "systematic", "meta"))
