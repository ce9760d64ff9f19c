"""Two nodes and two shards return the same results as one shard, and never return partial results."""

import itertools
import time
from dataclasses import replace

import pytest

from indexer.jobs.corrections import set_papers_removed
from indexer.jobs.sample import index_sample
from indexer.publish.generations import get_generation
from indexer.store.store import Store
from portal.web.app import create_app
from solr_config.cluster_layout import choose_cluster_layout
from tests.cloud import start_two_node_cluster

QUERIES = [
    "q=dark+matter",
    "q=dark+matter+dwarf+galaxy",
    "q=dark+matter&f=sentenceTerm:dark+matter|dwarf+galaxy",
    "q=dark+matter&f=move:findings|dark+matter&not=year:2020",
    "q=black+hole&view=sentences",
    "q=dark+matter&view=sentences&f=compound:dark+matter|combines+with|halo",
    "q=we+find",
    "q=graphene&engine=intersect",
    "q=",
]


def run_search(client, name, query):
    """Return the total, the paper ids and the (label, count) pairs of each facet for `query`."""
    response = client.get(f"/api/{name}/search?{query}&limit=200")
    assert response.status_code == 200, (query, response.text)
    result = response.json
    facets = {
        facet: [(value["label"], value["count"]) for value in values]
        for facet, values in result["facets"].items()
    }
    return result["total"], [paper["id"] for paper in result["papers"]], facets


@pytest.fixture(scope="module")
def cloud(home_settings, tmp_path_factory):
    """The cluster, its settings and a portal client. The sample is in "single" (1 replica) and "double"."""
    with start_two_node_cluster(
        replace(home_settings, home=tmp_path_factory.mktemp("cloud"), solr_heap="512m")
    ) as cluster:
        cluster_settings = replace(
            home_settings, home=tmp_path_factory.mktemp("remote"), solr_url=cluster.url, shard_count=2
        )
        index_sample(replace(cluster_settings, replica_count=1), "single")
        index_sample(replace(cluster_settings, replica_count=2), "double")
        yield cluster, cluster_settings, create_app(cluster_settings, cluster.solr).test_client()


def test_rebuild_without_settings_keeps_the_shards_and_replicas(cloud):
    cluster, cluster_settings, _ = cloud
    with Store.open(cluster_settings.home, "double") as store:
        generation = get_generation(store, cluster.solr)
    unset_settings = replace(cluster_settings, shard_count=None, replica_count=None)
    assert choose_cluster_layout(generation, unset_settings) == (2, 2)
    assert choose_cluster_layout(generation, replace(unset_settings, replica_count=3)) == (2, 3)


@pytest.mark.parametrize(("name", "query"), list(itertools.product(["single", "double"], QUERIES)))
def test_two_shards_return_the_same_results_and_counts_as_one(cloud, client, sample, name, query):
    _, _, cluster_client = cloud
    expected = run_search(client, sample, query)
    assert expected[0]
    assert run_search(cluster_client, name, query) == expected


def test_removal_applies_to_every_shard(cloud):
    _, cluster_settings, cluster_client = cloud
    cluster_settings = replace(cluster_settings, replica_count=2)
    _, paper_ids, _ = run_search(cluster_client, "double", "q=dark+matter")
    set_papers_removed(cluster_settings, "double", paper_ids[:3], True)
    assert set(run_search(cluster_client, "double", "q=dark+matter")[1]) == set(paper_ids[3:])
    set_papers_removed(cluster_settings, "double", paper_ids[:3], False)


def test_killed_node_is_covered_by_replicas_and_a_missing_shard_gives_503(cloud, client, sample):
    cluster, _, cluster_client = cloud
    cluster.kill_second_node()
    for is_failure_detected in (False, True):
        if is_failure_detected:
            cluster.wait_for_live_nodes(1)
            time.sleep(1)
        for query in QUERIES:
            total, paper_ids, facets = run_search(cluster_client, "double", query)
            expected_total, expected_paper_ids, expected_facets = run_search(client, sample, query)
            assert (total, set(paper_ids), facets["move"]) == (
                expected_total,
                set(expected_paper_ids),
                expected_facets["move"],
            )
        assert cluster_client.get("/single/search?q=dark+matter").status_code == 503
    assert cluster_client.get("/healthz").status_code == 503
