"""Statements in facets, filters and answers, on a small synthetic collection."""

import json

import pytest

from facetry.errors import InputError
from facetry.models.families import FAMILIES
from indexer.jobs.import_files import ImportOptions, index_files
from portal.search.collection import Collection
from portal.search.executor import execute_search, list_facet_values
from portal.search.plan import SearchPlan
from portal.search.state import Search

NAME = "statements"
CONCEPTS = (
    *("zolmitriptan", "propranolol", "lidocaine", "neuralgia", "calcium", "rickets", "osteoporosis"),
    *("dark matter", "gamma ray", "black hole", "dark energy", "neutron star", "vitamin D", "vitamin D2"),
    *("nasal spray", "rhinitis", "pulsar"),
)
ABSTRACTS = {
    "relieved": "RESULTS: Zolmitriptan relieved neuralgia in patients.",
    "cured": "RESULTS: Oral zolmitriptan cured neuralgia attacks in patients.",
    "aim-and-result": "OBJECTIVE: We asked whether zolmitriptan can relieve neuralgia in patients. "
    "RESULTS: Zolmitriptan relieved neuralgia.",
    "aim": "OBJECTIVE: We investigated whether zolmitriptan can relieve neuralgia. "
    "METHODS: We studied neuralgia.",
    "hedge": "CONCLUSIONS: Zolmitriptan may relieve neuralgia in patients.",
    "denial": "METHODS: We surveyed patients. RESULTS: Zolmitriptan did not relieve neuralgia.",
    "background": "BACKGROUND: Lidocaine relieves neuralgia. METHODS: We surveyed patients with neuralgia.",
    "finding": "RESULTS: Propranolol relieved neuralgia. Tablets relieved neuralgia.",
    "annihilation": "RESULTS: Gamma rays constrain dark matter annihilation.",
    "mass": "RESULTS: Gamma rays constrain the mass of dark matter.",
    "halo": "RESULTS: Dark matter halos emit gamma rays.",
    "coupling": "RESULTS: Dark matter interacts with dark energy.",
    "mirror": "RESULTS: Dark energy interacts with dark matter.",
    **{f"primordial-{index}": "RESULTS: Primordial black holes emit gamma rays." for index in range(3)},
    "telescope": "RESULTS: The radio telescope detects pulsars. Numerical simulations detect pulsars.",
    "spray": "RESULTS: The nasal spray relieved rhinitis. Lidocaine nasal spray relieved rhinitis.",
    "deficiency": "RESULTS: Calcium deficiency causes rickets. Low calcium causes osteoporosis.",
    "qualified-denial": "RESULTS: Cold dark matter does not produce neutron stars.",
}
TREATS = "zolmitriptan|treats|neuralgia"


@pytest.fixture(scope="module")
def small_collection(home_settings, solr, tmp_path_factory):
    directory = tmp_path_factory.mktemp(NAME)
    records = [{"id": key, "title": f"Report {key}", "abstract": text} for key, text in ABSTRACTS.items()]
    records.append(
        {"id": "title", "title": "Neutron stars emit gamma rays", "abstract": "We report a result."}
    )
    (directory / "papers.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (directory / "terms.csv").write_text("\n".join(["term", *CONCEPTS]))
    index_files(
        home_settings, NAME, [directory / "papers.jsonl"], ImportOptions([str(directory / "terms.csv")])
    )
    with Collection.open(home_settings.home, solr, NAME) as opened:
        yield opened


@pytest.fixture
def run_search(small_collection):
    """A function that returns the results of a query with required filters, after comparing the engines."""

    def execute_with_both_engines(query, *filters, **options):
        parameters = [("q", query), *(("f", text) for text in filters), *options.items()]
        search = Search.from_parameters(parameters)
        fast, intersect = (
            execute_search(SearchPlan(small_collection, search.replace(engine=engine)))
            for engine in ("fast", "intersect")
        )
        assert (fast.total, fast.facets) == (intersect.total, intersect.facets)
        return fast

    return execute_with_both_engines


def get_counts(values):
    return {value.label: value.count for value in values}


def get_paper_ids(results):
    return {hit.paper.id for hit in results.hits}


def test_wordings_and_arguments_merge_and_a_finding_breaks_a_tie(run_search):
    assert list(get_counts(run_search("neuralgia").facets["grammatical"]).items()) == [
        ("zolmitriptan treats neuralgia", 3),
        ("propranolol treats neuralgia", 1),
        ("lidocaine treats neuralgia", 1),
    ]


@pytest.mark.parametrize("query", ["neuralgia", "zolmitriptan", ""])
def test_each_assertion_count_selects_its_papers(run_search, query):
    (value,) = [value for value in run_search(query).facets["grammatical"] if value.value == TREATS]
    ids_by_assertion = {}
    for entry in value.statement.assertions:
        ids_by_assertion[entry.assertion] = get_paper_ids(run_search(query, f"{entry.facet}:{entry.value}"))
        assert len(ids_by_assertion[entry.assertion]) == entry.paper_count
    assert ids_by_assertion == {
        "asserted": {"relieved", "cured", "aim-and-result"},
        "hedged": {"hedge"},
        "investigated": {"aim"},
        "negated": {"denial"},
    }


def test_hit_shows_the_sentence_with_the_required_assertion(run_search):
    hits = run_search("neuralgia", f"grammatical:{TREATS}").hits
    assert {hit.sentence.move for hit in hits} == {"result"}


def test_statement_in_a_title_leads_to_the_title(run_search):
    for view in ("papers", "sentences"):
        (hit,) = run_search("", "grammatical:neutron star|emits|gamma ray", view=view).hits
        assert hit.sentence_index == 0


def test_group_counts_papers_once_and_lists_its_answers(run_search):
    (group,) = run_search("neuralgia").facets["statementGroup"]
    assert (group.label, group.count) == ("What treats it", 5)
    assert [answer.answer_label for answer in group.answers] == ["zolmitriptan", "propranolol", "lidocaine"]
    assert run_search("neuralgia", f"statementGroup:{group.value}").total == 5


def test_aspects_add_up_but_other_objects_do_not(run_search):
    assert get_counts(run_search("dark matter").facets["grammatical"]) == {
        "gamma ray constrains dark matter (annihilation, mass)": 2,
        "dark energy interacts with dark matter": 2,
    }


def test_broader_term_with_the_same_papers_is_not_listed_but_is_a_filter(run_search):
    labels = get_counts(run_search("gamma ray").facets["grammatical"])
    assert [label for label in labels if "black hole" in label] == ["primordial black hole emits gamma ray"]
    assert run_search("", "grammatical:black hole|emits|gamma ray").total == 3


def test_deficiency_and_qualified_denial_give_no_statement_about_the_term(run_search):
    assert not [value for value in run_search("calcium").facets["grammatical"] if "|causes|" in value.value]
    assert run_search("dark matter").facets["denied"] == []


def test_worded_filter_selects_every_affirmed_relation(run_search):
    expected_ids = {"relieved", "aim-and-result", "aim", "hedge"}
    assert get_paper_ids(run_search("", "grammatical:zolmitriptan|relieve|neuralgia")) == expected_ids
    assert get_paper_ids(run_search("", "denied:zolmitriptan|relieve|neuralgia")) == {"denial"}


def test_wordings_of_a_required_statement_are_filters(run_search):
    values = run_search("neuralgia", f"grammatical:{TREATS}").facets["wording"]
    assert get_counts(values) == {"relieve": 2, "cure": 1}
    assert get_paper_ids(run_search("neuralgia", f"wording:{values[1].value}")) == {"cured"}


def test_general_values_are_not_listed_but_are_filters(run_search, small_collection):
    facets = run_search("neuralgia").facets
    assert "patient" not in get_counts(facets["sentenceTerm"]) | get_counts(facets["paperTerm"])
    assert "study neuralgia" not in get_counts(facets["action"])
    assert get_paper_ids(run_search("", "action:we|study|neuralgia")) == {"aim"}
    plan = SearchPlan(small_collection, Search("neuralgia"))
    assert "patient" in get_counts(list_facet_values(plan, "paperTerm", "patient"))


@pytest.mark.parametrize(
    "text",
    [
        f"grammatical:{TREATS}|believed",
        "grammatical:a|heals|b|asserted",
        "grammatical:|treats|",
        f"grammatical:a|{'/'.join(family.label for family in FAMILIES.values())}|b",
        "statementGroup:neuralgia|treats",
        "statementGroup:neuralgia|<|",
        f"wording:{TREATS}",
    ],
)
def test_malformed_filter_is_refused(run_search, text):
    with pytest.raises(InputError):
        run_search("", text)


@pytest.mark.usefixtures("small_collection")
def test_question_is_answered_in_the_api_and_on_the_page(client):
    body = client.get(f"/api/{NAME}/search", query_string={"q": "What treats neuralgia?"}).json
    assert body["question"] == "What treats neuralgia"
    assert [(answer["label"], answer["count"]) for answer in body["answers"][:2]] == [
        ("zolmitriptan", 3),
        ("propranolol", 1),
    ]
    assert body["answers"][1]["sentence"] == "Propranolol relieved neuralgia."
    for entry in body["answers"][0]["assertions"].values():
        assert client.get(entry["url"]).json["total"] == entry["count"]
    page = client.get(f"/{NAME}/search", query_string={"q": "What treats neuralgia?"}).text
    assert page.index("What treats neuralgia</h2>") < page.index("1 denies") < page.index('class="papers')


@pytest.mark.usefixtures("small_collection")
def test_question_includes_related_families(client):
    body = client.get(f"/api/{NAME}/search", query_string={"q": "what causes gamma rays"}).json
    predicates = {answer["label"]: answer["predicate"] for answer in body["answers"]}
    assert (predicates["primordial black hole"], predicates["neutron star"]) == ("emits", "emits")


@pytest.fixture
def fetch_results(client, small_collection):
    """A function that returns the search API's response for a query."""
    return lambda query: client.get(f"/api/{NAME}/search", query_string={"q": query}).json


def test_negated_question_is_answered_with_denials(client, fetch_results):
    body = fetch_results("What does not treat neuralgia?")
    assert body["question"] == "What does not treat neuralgia"
    (answer,) = body["answers"]
    assert (answer["label"], answer["predicate"]) == ("zolmitriptan", "does not treat")
    assert answer["sentence"] == "Zolmitriptan did not relieve neuralgia."
    assert client.get(answer["url"]).json["total"] == answer["count"] == 1


def test_negated_question_without_denials_has_a_notice(client, fetch_results):
    query = "what does dark matter not interact with"
    body = fetch_results(query)
    assert body["answers"] == body["suggestedAnswers"] == []
    assert "is negated" in body["notices"][0]
    assert "is negated" in client.get(f"/{NAME}/search", query_string={"q": query}).text


def test_answers_are_limited_to_the_type_that_the_question_names(fetch_results):
    assert len(fetch_results("what detects pulsars")["answers"]) == 2
    body = fetch_results("which telescopes detect pulsars")
    assert [answer["label"] for answer in body["answers"]] == ["radio telescope"]
    assert "instrument" in body["notices"][0]


def test_dosage_form_counts_only_under_its_drug(fetch_results):
    assert [answer["label"] for answer in fetch_results("what treats rhinitis")["answers"]] == ["lidocaine"]
