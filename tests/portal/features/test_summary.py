"""Summaries, on a small collection in which every rule has a case."""

import json
import re
from xml.etree import ElementTree

import pytest

from portal.features.summary import relation_queries
from portal.features.summary.relation_graph import find_generic_keys
from portal.features.summary.service import summarize_concept
from portal.search.collection import Collection
from portal.text.sentence_quality import is_self_contained

ONTOLOGY = """id,label,synonyms,parent,group,definition
disease,disease,,,disorder,
animal,animal,,,organism,
http://id.nlm.nih.gov/mesh/D008881,migraine,hemicrania,disease,disorder,The ontology's own words.
nausea,nausea,,disease,disorder,
dizziness,dizziness,,disease,disorder,
gout,gout,,disease,disorder,
stroke,stroke,,disease,disorder,
sumatriptan,sumatriptan,,,chemical,
allopurinol,allopurinol,,,chemical,
estrogen,estrogen,,,chemical,
""" + "".join(f"a{n},beast{n},,animal,organism,\n" for n in range(160))
DEFINITION = "Migraine is a common disorder of the brain that often begins in youth."
SIDE_EFFECT = "Sumatriptan often causes dizziness in some of the people who take it."
ABSTRACTS = [
    (2020, f"{DEFINITION} These results suggest that caffeine causes migraine in most adults."),
    (2020, f"{DEFINITION} Coffee does not cause migraine, whatever many people believe."),
    (2020, f"Sumatriptan is effective for migraine in most of the people who try it. {SIDE_EFFECT}"),
    (
        2021,
        f"Migraine is often treated with sumatriptan when painkillers fail to help. {SIDE_EFFECT}",
    ),
    (2021, "Migraine often causes nausea, and many people must lie down in the dark."),
    (2025, "Migraine causes nausea in about half of the children who have it."),
    (2025, "Chronic stress often causes migraine in people who sleep too little."),
    (2025, "Chronic stress causes migraine during long periods of hard work."),
    (2025, "Gout is a painful disease of the joints that is common in men."),
    (2025, "Bright light may cause migraine in people who sleep too little."),
    (2025, "Bright light might cause migraine during long periods of hard work."),
    (2025, "OBJECTIVE: We investigate whether allopurinol is effective for gout in older people."),
    (2025, "CONCLUSIONS: Allopurinol is effective for gout."),
    (2002, "RESULTS: Estrogen increased the risk of stroke."),
    (2003, "RESULTS: Estrogen was associated with an increased risk of stroke."),
    (2004, "RESULTS: Estrogen was associated with a decreased risk of stroke."),
]
RETRACTED = "Migraine is a common curse that moonlight can often bring on in people."


@pytest.fixture(scope="module")
def migraine_collection(facetry, tmp_path_factory):
    directory = tmp_path_factory.mktemp("migraine")
    papers = [
        {"id": f"p{index}", "title": f"Report <b> {index}", "year": year, "abstract": abstract}
        for index, (year, abstract) in enumerate(ABSTRACTS)
    ]
    papers.append({"id": "title", "title": "Allopurinol is effective for gout", "year": 2025})
    papers.append({"id": "gone", "title": "Withdrawn", "abstract": RETRACTED, "retracted": True})
    (directory / "papers.jsonl").write_text("\n".join(map(json.dumps, papers)), encoding="utf-8")
    (directory / "ontology.csv").write_text(ONTOLOGY, encoding="utf-8")
    facetry("index", directory / "papers.jsonl", "--ontology", directory / "ontology.csv", "-c", "migraine")
    return "migraine"


@pytest.fixture
def get_summary(client, migraine_collection):
    def request_summary(concept="migraine", **parameters):
        return client.get("/api/migraine/summary", query_string={"concept": concept, **parameters}).json

    return request_summary


def get_edges_by_triple(summary):
    return {
        (relation["subject"], relation["predicate"], relation["object"]): relation
        for relation in summary["relations"]
    }


def test_sentences_are_unique_and_ordered_by_aspect(get_summary):
    sentences = get_summary()["sentences"]
    texts, aspects = (
        [sentence["text"] for sentence in sentences],
        [sentence["aspect"] for sentence in sentences],
    )
    assert texts[0] == DEFINITION and len(set(texts)) == len(texts)
    assert aspects.index("causes") < aspects.index("effects") < aspects.index("treatment")
    assert all(sentence["text"] in ABSTRACTS[int(sentence["paperId"][1:])][1] for sentence in sentences)


def test_negated_retracted_and_context_dependent_sentences_are_excluded(get_summary):
    serialized = json.dumps(get_summary(length=30)).lower()
    assert not any(
        word in serialized for word in ("coffee", "moonlight", "curse", "these results", "own words")
    )


def test_predicate_variants_share_an_edge_and_neighbours_are_expanded(get_summary):
    edges = get_edges_by_triple(get_summary())
    treats, side_effect = (
        edges["sumatriptan", "TREATS", "migraine"],
        edges["sumatriptan", "CAUSES", "dizziness"],
    )
    assert (treats["papers"], treats["core"], treats["label"]) == (2, True, "sumatriptan treats migraine")
    assert not side_effect["core"]


@pytest.mark.parametrize("parameters", [{}, {"q": "migraine people"}, {"f": "year:2021-"}])
def test_every_relation_count_equals_its_link(client, get_summary, parameters):
    summary = get_summary(**parameters)
    relations = [
        *summary["relations"],
        *(row for quote in summary["sentences"] for row in quote["relations"]),
    ]
    assert relations
    assert [client.get(row["url"]).json["total"] for row in relations] == [row["papers"] for row in relations]


def test_edge_counts_titles_and_not_aims(get_summary):
    assert get_edges_by_triple(get_summary("gout"))["allopurinol", "TREATS", "gout"]["papers"] == 2


def test_hedges_and_aims_make_no_edge_and_are_not_quoted(get_summary):
    serialized = json.dumps([get_summary(length=30), get_summary("gout")]).lower()
    assert "bright light" not in serialized and "whether" not in serialized


def test_treatment_is_not_a_cause(get_summary):
    assert "sumatriptan" not in json.dumps(get_summary(viewpoint="causes")["relations"])


def test_viewpoints_suit_the_concept(get_summary):
    assert get_summary()["viewpoints"]["treatment"] == "Treatment and prevention"
    assert "adverse" not in get_summary()["viewpoints"]
    assert get_summary("sumatriptan")["viewpoints"] == {"treatment": "Uses", "adverse": "Adverse effects"}
    adverse_effects = get_summary("sumatriptan", viewpoint="adverse")
    assert list(get_edges_by_triple(adverse_effects)) == [("sumatriptan", "CAUSES", "dizziness")]


@pytest.mark.parametrize(("concept", "query"), [("estrogen", ""), ("estrogen", "stroke"), ("stroke", "")])
def test_both_sides_of_a_disagreement_are_quoted(client, get_summary, concept, query):
    (disagreement,) = get_summary(concept, q=query)["disagreements"]
    sides = {side["finding"]: side for side in disagreement["sides"]}
    assert (disagreement["subject"], disagreement["object"]) == ("estrogen", "stroke")
    assert {finding: side["papers"] for finding, side in sides.items()} == {"increase": 2, "decrease": 1}
    assert "decreased risk" in sides["decrease"]["example"]["sentence"]
    assert all(client.get(side["url"]).json["total"] == side["papers"] for side in sides.values())


def test_page_marks_a_disputed_edge(client, migraine_collection):
    html = client.get("/migraine/summary?concept=estrogen").text
    assert "Papers disagree on estrogen and stroke" in html and "(disputed)" in html


def test_shallow_concept_is_generic_only_with_many_descendants(home_settings, solr, migraine_collection):
    with Collection.open(home_settings.home, solr, migraine_collection) as collection:
        keys = ["animal", "nausea", "chronic stress", "disease", "effect"]
        assert find_generic_keys(keys, collection.catalog) == {"animal", "disease", "effect"}


@pytest.mark.parametrize("name", ["Hemicrania", "D008881", "http://id.nlm.nih.gov/mesh/D008881"])
def test_concept_is_resolved_by_synonym_or_id(get_summary, name):
    assert get_summary(name) == get_summary()


def test_unlinked_term_has_a_summary(get_summary):
    paper_ids = {sentence["paperId"] for sentence in get_summary("chronic stress")["sentences"]}
    assert paper_ids
    assert paper_ids <= {"p6", "p7"}
    assert ("chronic stress", "CAUSES", "migraine") in get_edges_by_triple(get_summary("chronic stress"))


def test_filters_length_and_viewpoint(get_summary):
    assert {sentence["year"] for sentence in get_summary(f="year:2025-")["sentences"]} == {2025}
    assert get_summary(since="2025") == get_summary(f="year:2025-")
    assert len(get_summary(length=2)["sentences"]) == 2
    treatment = get_summary(viewpoint="treatment")
    assert {sentence["paperId"] for sentence in treatment["sentences"]} == {"p2", "p3"}
    assert ("migraine", "CAUSES", "nausea") not in get_edges_by_triple(treatment)


def test_sparse_evidence_gives_a_note_and_no_low_score_sentences(get_summary):
    gout, empty_summary = get_summary("gout", viewpoint="definition"), get_summary("beast7")
    assert len(gout["sentences"]) == 1 and "only one paper" in gout["note"]
    assert (
        empty_summary["sentences"] == empty_summary["relations"] == []
        and "None of these papers" in empty_summary["note"]
    )


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ("", 400, "`concept`"),
        ("concept=unicorn", 404, "unicorn"),
        ("concept=migraine&length=0", 400, "`length`"),
        ("concept=migraine&length=many", 400, "`length`"),
        ("concept=migraine&viewpoint=above", 400, "treatment"),
        ("concept=migraine&since=soon", 400, "year"),
    ],
)
def test_bad_requests_name_their_cause(client, migraine_collection, query, status, cause):
    response = client.get(f"/api/migraine/summary?{query}")
    assert response.status_code == status and cause in response.text


@pytest.mark.parametrize(
    "page", ["/migraine/concept/migraine", "/migraine/summary?concept=migraine&f=year:2020-"]
)
def test_pages_show_sentences_graph_and_table(client, migraine_collection, page):
    html = client.get(page).text
    assert DEFINITION in html and 'class="graph"' in html and "<td>expanded</td>" in html
    assert "/migraine/paper/p" in html and "Report <b>" not in html


def test_expensive_summary_is_deferred_and_then_cached(client, migraine_collection, monkeypatch):
    monkeypatch.setattr("portal.features.summary.service.MAX_INEXPENSIVE_PAPER_COUNT", 0)
    summarize_concept.cache_clear()
    first_page = client.get("/migraine/concept/gout").text
    assert "/migraine/summary?concept=gout" in first_page and 'class="quote"' not in first_page
    assert 'class="quote"' in client.get(re.search('data-part="(.*?)"', first_page)[1]).text
    assert 'class="quote"' in client.get("/migraine/concept/gout").text


def test_counts_are_exact_when_only_a_sample_is_read(get_summary, monkeypatch):
    monkeypatch.setattr(relation_queries, "MAX_VERB_RELATIONS", 3)
    monkeypatch.setattr(relation_queries, "SUFFICIENT_RELATION_COUNT", 3)
    sampled = get_summary(length=29)
    monkeypatch.undo()
    exact_edges = get_edges_by_triple(get_summary(length=28))
    assert sampled["truncated"] and any(relation["papers"] > 1 for relation in sampled["relations"])
    assert all(
        relation["papers"] == exact_edges[triple]["papers"]
        for triple, relation in get_edges_by_triple(sampled).items()
    )


def test_svg_download_has_absolute_links(client, migraine_collection):
    response = client.get("/migraine/summary.svg?concept=migraine")
    links = [anchor.get("href") for anchor in ElementTree.fromstring(response.data).iterfind("{*}a")]
    assert response.mimetype == "image/svg+xml" and "http://localhost/migraine/concept/nausea" in links
    assert all(client.get(link).status_code == 200 for link in links)


def test_summarize_command_matches_the_api(facetry, get_summary):
    process = facetry(
        "summarize", "migraine", "-c", "migraine", "--length", "3", "-f", "year:2020-", "--json"
    )
    assert json.loads(process.stdout) == get_summary(length=3, f="year:2020-")
    assert "sumatriptan treats migraine" in facetry("summarize", "migraine", "-c", "migraine").stdout


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pulsars are neutron stars that spin, and this makes their light flash.", True),
        ("mRNA vaccines teach the body to make a harmless protein.", True),
        ("However, pulsars are neutron stars that spin very fast.", False),
        ("They are neutron stars that spin very fast indeed.", False),
        ("Pulsars of this kind are neutron stars that spin fast.", False),
        ("To assess whether pulsars are neutron stars that spin.", False),
        ("Are pulsars neutron stars that spin very fast?", False),
        ("If pulsars are quark stars, their radius is much smaller.", False),
        ("The new version also improves the treatment of young pulsars.", False),
        ("Pulsars spin.", False),
    ],
)
def test_is_self_contained(text, expected):
    assert is_self_contained(text) == expected
