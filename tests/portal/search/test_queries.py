"""The results of queries and filters through the API, on a small synthetic collection."""

import json
import random

import pytest

from indexer.jobs.import_files import index_files

SPECIAL_CHARACTER_JOURNAL = 'The "A, B" \\ {!x} ${y} Journal | AND'
PAPERS = [
    {
        "id": "relation",
        "title": "A note",
        "abstract": "Many effects are known. Dark matter heats neutron stars.",
        "authors": [{"family": "Müller", "given": "Placeholder"}],
        "year": 2020,
        "doi": "10.1000/Note.1",
        "journal": SPECIAL_CHARACTER_JOURNAL,
    },
    {
        "id": "sentence",
        "title": "Another note",
        "abstract": "Although dark matter is invisible, neutron stars shine. We simulate MoS$_2$ films.",
        "year": 2022,
        "keywords": ["quokka"],
    },
    {
        "id": "hep-th/9901001",
        "title": r"Dark matter, NOT neutron stars (or: $\Lambda$CDM AND more)",
        "abstract": "Dark matter (DM) is common, and DM is dark. Dark matter matters. Neutron stars spin.",
    },
    {
        "id": "burst",
        "title": "Radio bursts",
        "abstract": "Methods. We measure the dispersion measure (DM) by telescope. Results. The DM is high.",
    },
    {"id": "narrow", "title": "Cold things", "abstract": "We weigh magnetars.", "year": 2024},
    {"id": "denial", "title": "A quiet patch", "abstract": "The patch has no quasars."},
    {"id": "cjk", "title": "暗物质粒子的探测研究", "abstract": "我们研究了暗物质粒子的直接探测方法。"},
    {"id": "leukemia", "title": "Blood", "abstract": "We treat acute lymphoblastic leukemia (ALL) early."},
    *({"id": f"all{n}", "title": f"Things {n}", "abstract": f"We count all {n} things."} for n in range(4)),
    {"id": "bare", "title": "A title with no abstract"},
]


@pytest.fixture(scope="module")
def search(home_settings, app, tmp_path_factory):
    """Index `PAPERS`, and return a function that searches them and returns the JSON response."""
    path = tmp_path_factory.mktemp("queries") / "papers.jsonl"
    path.write_text("\n".join(map(json.dumps, PAPERS)), encoding="utf-8")
    index_files(home_settings, "queries", [path])

    def get_search_json(q="", status=200, **parameters):
        response = app.test_client().get("/api/queries/search", query_string={"q": q, **parameters})
        assert response.status_code == status, (q, response.text)
        return response.json

    return get_search_json


def get_paper_ids(response):
    return [paper["id"] for paper in response["papers"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("dark-matter", {"relation", "sentence", "hep-th/9901001"}),
        ("Dark Matter NOT year:2021-", {"relation", "hep-th/9901001"}),
        ("author:Muller", {"relation"}),
        ('author:"Placeholder Müller"', {"relation"}),
        ('author:"Müller, P"', {"relation"}),
        ('author:"Müller PQ"', {"relation"}),
        ('author:"Müller, P.Q."', {"relation"}),
        ("journal:JOURNAL", {"relation"}),
        ("year:>2020", {"sentence", "narrow"}),
        ("year:<=2020", {"relation", "hep-th/9901001"}),
        ("magnetars vs cold", {"narrow"}),
        ("ALL", {"leukemia"}),
        ("title:note", {"relation", "sentence"}),
        ("simulating", {"sentence"}),
        ("MoS2", {"sentence"}),
        ("MoS$_2$", {"sentence"}),
        ("quokka", {"sentence"}),
        ("暗物质", {"cjk"}),
        ("method:telescope", {"burst"}),
        ("result:telescope", set()),
        ("(telescope OR magnetar) year:2020-2024", {"narrow"}),
        ("https://doi.org/10.1000/note.1", {"relation"}),
        ("arXiv:hep-th/9901001v2", {"hep-th/9901001"}),
        ("a title with no abstract", {"bare"}),
        ("*:*", set()),
        ("{!lucene}paperId:burst", set()),
        ('concept:"quasar"', set()),
    ],
)
def test_query_matches_expected_papers(search, query, expected):
    assert set(get_paper_ids(search(query))) == expected


def test_exact_title_ranks_first_despite_operators(search):
    assert get_paper_ids(search(PAPERS[2]["title"]))[0] == "hep-th/9901001"


def test_relation_ranks_above_sentence_and_paper_cooccurrence(search):
    assert get_paper_ids(search("dark matter neutron star"))[0] == "relation"


def test_ambiguous_abbreviation_matches_one_sense_and_lists_the_other(search):
    default_response = search("DM")
    (term,) = default_response["understood"]
    alternative_response = search("DM", meaning=term["otherMeanings"][0]["key"])
    assert {term["key"], alternative_response["anchor"]} == {"dark matter", "dispersion measure"}
    assert not set(get_paper_ids(default_response)) & set(get_paper_ids(alternative_response))


def test_narrower_concepts_match_by_default_and_rank_last(search):
    default_response, narrower_response = search("neutron star", narrower="false"), search("neutron star")
    assert set(get_paper_ids(narrower_response)) - set(get_paper_ids(default_response)) == {"narrow"}
    assert narrower_response["anchor"] == default_response["anchor"] == "neutron star"
    assert get_paper_ids(narrower_response)[-1] == "narrow"


def test_year_filter_reports_the_excluded_undated_count(search):
    assert search("note OR bursts", f="year:2020-")["undated"] == 1
    assert search("note OR bursts", **{"not": "year:2020"})["undated"] == 0


@pytest.mark.parametrize("engine", ["fast", "intersect"])
def test_filter_value_may_contain_solr_syntax(search, client, engine):
    values = {value["label"]: value for value in search(engine=engine)["facets"]["journal"]}
    assert get_paper_ids(client.get(values[SPECIAL_CHARACTER_JOURNAL]["url"]).json) == ["relation"]
    assert client.get(values["unknown"]["url"]).json["total"] == len(PAPERS) - 1


def test_sentences_view_binds_filters_within_one_sentence(search):
    same_paper_response = search("dark matter", view="sentences", f="paperTerm:neutron star")
    same_sentence_response = search(
        "dark matter", view="sentences", f="sentenceTerm:dark matter|neutron star"
    )
    assert (
        set(get_paper_ids(same_sentence_response))
        == {"relation", "sentence"}
        < set(get_paper_ids(same_paper_response))
    )


def test_hit_highlights_the_matching_sentence(search):
    sentence = search("author:Muller heats")["papers"][0]["sentence"]
    assert [sentence["text"][start:end] for start, end in sentence["marks"]] == ["heats"]


def test_date_sort_puts_undated_papers_last(search):
    assert get_paper_ids(search(sort="oldest"))[:4] == ["hep-th/9901001", "relation", "sentence", "narrow"]
    assert get_paper_ids(search(sort="newest"))[:4] == ["narrow", "sentence", "relation", "hep-th/9901001"]


@pytest.mark.parametrize("facet_filter", ["colour:red", "year:soon", "move:preface", "grammatical:a|b"])
def test_invalid_filter_returns_400(search, facet_filter):
    assert search(f=facet_filter, status=400)["error"]


def test_longest_query_stays_under_the_clause_limit(search):
    assert search(" OR ".join(["DM", "quasar", "magnetar"] * 20), narrower="true")["total"]
    assert search(" ".join(f"w{number}" for number in range(120)))["total"] == 0


def test_random_queries_and_filter_values_never_fail(search):
    fragments = [
        *"()\"\\{}[]*?~^:/|$&!+-'<>%\0\t½ᲀ\U00016fe3ªᅠ",
        " ",
        " ",
        " OR ",
        " NOT ",
        "${q}",
        "dark matter",
        "a",
    ]
    fragments += ["title:", "author:", "year:", "concept:", "method:", "journal:", "{!func}", "_query_:"]
    fragments += [
        "[tiab]",
        "[mh]",
        ".ti,ab.",
        " adj2 ",
        "exp ",
        "\n1. ",
        "#1",
        "subject:",
        "dar",
        "Doe J",
        " 2020",
    ]
    rng = random.Random(0)
    for _ in range(150):
        query, value = ("".join(rng.choices(fragments, k=rng.randint(1, 6))) for _ in range(2))
        facet = rng.choice(["author:", "paperTerm:", "sentenceTerm:", "move:result|", "move:result||"])
        filters = {rng.choice(["f", "or", "not"]): facet + value} if rng.random() < 0.5 else {}
        view = rng.choice([{}, {"view": "sentences"}, {"engine": "intersect"}])
        assert search(query, **filters, **view)["total"] >= 0


def test_abbreviation_is_expanded_inside_a_longer_name(client, sample):
    abbreviated, expanded = (
        client.get(f"/api/{sample}/search?q={q}").json for q in ("BH mass", "black hole mass")
    )
    assert expanded["anchor"]
    assert abbreviated["anchor"] == expanded["anchor"]
