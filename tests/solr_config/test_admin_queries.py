"""The admin UI queries of docs/schema.md, run on the aliases with the read-only login."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from solr_config.client import SolrClient
from solr_config.server.lifecycle import get_admin_login

SCHEMA_DOCUMENTATION = (Path(__file__).parents[2] / "docs" / "schema.md").read_text(encoding="utf-8")
DOCUMENTED_QUERIES = re.findall(r"\| `(papers_\w+)` \| `(.+?)` \| `(.+?)` \|", SCHEMA_DOCUMENTATION)
REQUIRED_FIELDS_BY_CORE = {
    "document": "title author publishTime abstract objects background objectives methods results conclusions",
    "sentence": "content moveType objects sentenceOrder",
    "object": "objectName inOntology topCategory secondCategory weight",
    "relation": "S P O SP PO relationType",
}


@pytest.fixture(scope="module")
def read_only_solr(home_settings, sample):
    """A client with the read-only login of the admin UI."""
    login = get_admin_login(home_settings)
    return SolrClient(login.url, (login.user, login.password))


def test_every_core_has_a_documented_query():
    assert {alias for alias, _, _ in DOCUMENTED_QUERIES} == {
        f"papers_{core}" for core in REQUIRED_FIELDS_BY_CORE
    }


@pytest.mark.parametrize(("alias", "query", "raw_parameters"), DOCUMENTED_QUERIES)
def test_documented_query_returns_nonzero_counts(read_only_solr, alias, query, raw_parameters):
    parameters = dict(parse_qsl(raw_parameters))
    response = read_only_solr.select(alias, {"q": query, **parameters})
    if "json.facet" in parameters:
        assert all(
            0 < bucket["papers"] <= bucket["count"] for bucket in response["facets"]["moves"]["buckets"]
        )
    else:
        assert response["facet_counts"]["facet_fields"][parameters["facet.field"]][1] > 0
    assert response["response"]["numFound"] > 0


@pytest.mark.parametrize("core", REQUIRED_FIELDS_BY_CORE)
def test_rows_have_the_required_fields(read_only_solr, core):
    response = read_only_solr.select(f"papers_{core}", {"q": "paperId:sample-00*", "rows": 1000})
    rows = response["response"]["docs"]
    assert {"paperId", *REQUIRED_FIELDS_BY_CORE[core].split()} <= {field for row in rows for field in row}


def test_ontology_links_are_relation_rows_without_paper_id(read_only_solr):
    response = read_only_solr.select("papers_relation", {"q": 'relationType:ontology AND P:"is a part of"'})
    rows = response["response"]["docs"]
    assert rows
    assert not any("paperId" in row for row in rows)
