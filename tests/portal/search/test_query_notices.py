"""Each part of a question, a symbol or a comparison is applied as written, or has an accurate notice."""

import pytest

from facetry.models.record import Record
from indexer.jobs.import_files import ImportOptions, index_entries
from portal.search.quantities.greek_letters import convert_greek_names
from portal.search.query.element_symbols import is_element_symbol

NAME = "notices"
ONTOLOGY = "term,synonyms\nmigraine,\ngout,\nsumatriptan,\npropranolol,\naspirin,\nneutron monitor,NM\n"
ABSTRACTS = {
    "sumatriptan": "RESULTS: Sumatriptan relieved migraine.",
    "propranolol": "RESULTS: Propranolol relieved migraine.",
    "aspirin": "RESULTS: Aspirin relieved gout. Aspirin did not prevent migraine.",
    "cosmology": r"We find $\Omega_m = 0.32$ and $\sigma_8 = 0.76$.",
    "symbol": "We show that In doping hardens the crystal.",
    "indium": "Doping with indium softens the crystal.",
    "boron": "Boron doping is studied in the crystal.",
    "laser": "The laser emits at 1550 nm.",
    "monitor": "The neutron monitor (NM) counted 1550 events.",
    "superconductor": "We find a critical temperature of 50 K.",
}


@pytest.fixture(scope="module")
def fetch_response(app, home_settings, tmp_path_factory):
    """A function from a query to the search response of this module's collection, by default the API's."""
    records = [
        Record(id=key, title=f"Report {index}", abstract=abstract)
        for index, (key, abstract) in enumerate(ABSTRACTS.items())
    ]
    ontology_path = tmp_path_factory.mktemp("ontology") / "terms.csv"
    ontology_path.write_text(ONTOLOGY, encoding="utf-8")
    index_entries(home_settings, NAME, "tests", records, ImportOptions(ontologies=[str(ontology_path)]))
    return lambda query, prefix="/api": app.test_client().get(
        f"{prefix}/{NAME}/search", query_string={"q": query}
    )


def get_paper_ids(body):
    return {paper["id"] for paper in body["papers"]}


def test_negated_question_has_no_operator_suggestion(fetch_response):
    query = "What does aspirin not prevent?"
    assert fetch_response(query).json["notices"] == [
        "The question is negated, so only statements that papers deny are answers."
    ]
    assert "Did you mean" not in fetch_response(query, prefix="").text


def test_operator_suggestion_keeps_the_negation_of_a_question(fetch_response):
    assert fetch_response("What doesn't treat gout or migraine?").json["notices"][0] == (
        "“or” was read as a word. Operators are in capitals: What doesn't treat gout OR migraine?"
    )


def test_excluded_name_is_no_answer(fetch_response):
    body = fetch_response("What treats migraine other than sumatriptan?").json
    assert [answer["label"] for answer in body["answers"]] == ["propranolol"]
    assert body["notices"] == ["Papers that mention “sumatriptan” are excluded."]


def test_unanswered_topic_has_a_notice(fetch_response):
    assert fetch_response("What treats migraine OR gout?").json["notices"] == [
        "The answers are about “migraine” only, and not about “gout”."
    ]


@pytest.mark.parametrize(
    "query", ["Ω_m > 0.3", "Omega_m > 0.3", "omega_m > 0.3", "σ8 < 0.8", "sigma8 < 0.8", "sigma_8 < 0.8"]
)
def test_greek_letter_can_be_spelled_out(fetch_response, query):
    body = fetch_response(query).json
    assert (get_paper_ids(body), body["notices"]) == ({"cosmology"}, [])


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [("Omega_Lambda", "Ω_Λ"), ("Omegam", "Ωm"), ("theta13", "θ13"), ("number", "number"), ("PSI", "PSI")],
)
def test_convert_greek_names(symbol, expected):
    assert convert_greek_names(symbol) == expected


def test_element_symbol_restricts_the_result(fetch_response):
    body = fetch_response("In doping").json
    assert get_paper_ids(body) == {"symbol", "indium"}
    assert body["notices"] == ["“In” was read as an element, and searched as “indium” or “In doping”."]


def test_ambiguous_element_symbol_has_a_notice(fetch_response):
    body = fetch_response("In crystal").json
    assert get_paper_ids(body) == {"symbol", "indium", "boron"}
    assert body["notices"] == ["“In” was left out as a stop word. For the element, use “indium”."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("As doping", True),
        ("Be impurities", True),
        ("silicon doped with As", True),
        ("in doping", False),
        ("In vivo imaging", False),
        ("As doping increases, the gap closes", False),
        ("Recent Advances In Doping", False),
        ("It works. In mice it fails", False),
    ],
)
def test_is_element_symbol(text, expected):
    words = text.split()
    assert any(is_element_symbol(words, index) for index in range(len(words))) == expected


def test_unit_after_a_number_is_no_abbreviation(fetch_response):
    assert "laser" in get_paper_ids(fetch_response("1550 nm").json)
    assert fetch_response("NM").json["anchor"] == "neutron monitor"
    assert not fetch_response("1550 nm").json["anchor"]


def test_unknown_property_notice_says_that_no_value_was_extracted(fetch_response):
    assert fetch_response("wobble > 7%").json["notices"] == [
        "No value of “wobble” was extracted from the papers, so “wobble > 7%” is searched as words."
    ]


def test_unmatched_comparison_has_a_notice_and_is_relaxed_as_a_unit(fetch_response):
    query = "critical temperature < 10 K"
    assert fetch_response(query).json["notices"] == [
        "No extracted value matches “critical temperature below 10 K”. Papers may still report one."
    ]
    page = fetch_response(query, prefix="").text
    assert page.count("Leave out <b>") == page.count("Leave out <b>&lt; 10 K</b>") == 1
