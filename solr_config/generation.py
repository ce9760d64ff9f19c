"""A generation of the index: one Solr collection for each core, created, aliased and dropped together."""

import json
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec import Struct

from solr_config.client import SolrClient, SolrParams
from solr_config.configset import upload_configset
from solr_config.query import MATCH_ALL, MATCH_NONE, Query

CHILD_CORES = ("sentence", "object", "relation", "quantity", "passage")
CORES = ("document", *CHILD_CORES)

SORT_BY_SCORE = "score desc, paperId desc"


class QueryResponse(Struct, frozen=True):
    """The parts of Solr's response to one search."""

    total: int  # matching rows, including those beyond the limit
    rows: list[dict[str, Any]]
    field_facets: dict[str, list[Any]]  # by `facet.field`: [value, count, value, count, ...]
    json_facets: dict[str, Any]
    next_cursor: str  # only for a request with `cursorMark`

    @property
    def paper_ids(self) -> list[str]:
        """The `paperId` of each of `rows`, which the request's fields must include."""
        return [row["paperId"] for row in self.rows]


@dataclass(frozen=True)
class Generation:
    """The Solr collections that hold one build of a Facetry collection. `core` is always one of `CORES`."""

    solr: SolrClient
    collection_name: str
    store_id: str  # distinguishes two homes that use one SolrCloud and the same collection name
    number: int

    @classmethod
    def from_aliases(cls, solr: SolrClient, collection_name: str) -> Generation | None:
        """Return the generation that the aliases of `collection_name` point to, or None."""
        target = _fetch_aliases(solr).get(f"{collection_name}_document", "")
        match = re.fullmatch(rf"{re.escape(collection_name)}_([0-9a-f]+)_(\d+)_document", target)
        return cls(solr, collection_name, match[1], int(match[2])) if match else None

    def get_core_name(self, core: str) -> str:
        """Return the name of the Solr collection that holds `core` in this generation."""
        return f"{self._name_prefix}{self.number}_{core}"

    def get_alias(self, core: str) -> str:
        """Return the alias of `core`, which is the same in every generation, for use in the admin UI."""
        return f"{self.collection_name}_{core}"

    def execute_query(
        self,
        core: str,
        query: Query = MATCH_ALL,
        *,
        filter: Query = MATCH_ALL,
        params: SolrParams | None = None,
        **json_request: Any,
    ) -> QueryResponse:
        """Return the rows and facets of `core` that match both `query`, which scores, and `filter`.

        `json_request` holds further keys of Solr's JSON Request API: facet, fields, sort, offset, and
        limit, which defaults to 0.
        """
        json_request = {"query": query.as_json(), "limit": 0, **json_request}
        if filter != MATCH_ALL:
            json_request["filter"] = [filter.as_json()]
        response = self.solr.select(self.get_core_name(core), params or {}, **json_request)
        return QueryResponse(
            response["response"]["numFound"],
            response["response"]["docs"],
            response.get("facet_counts", {}).get("facet_fields", {}),
            response.get("facets", {}),
            response.get("nextCursorMark", ""),
        )

    def search_rows(
        self,
        core: str,
        query: Query = MATCH_ALL,
        *,
        fields: Sequence[str],
        limit: int,
        filter: Query = MATCH_ALL,
        sort: str = "score desc",
        params: SolrParams | None = None,
    ) -> list[dict[str, Any]]:
        """Return `fields` of the first `limit` rows of `core` that match `query` and `filter`."""
        return self.execute_query(
            core, query, filter=filter, params=params, fields=list(fields), sort=sort, limit=limit
        ).rows

    def search_paper_ids(
        self,
        query: Query = MATCH_ALL,
        *,
        limit: int,
        filter: Query = MATCH_ALL,
        sort: str = SORT_BY_SCORE,
        core: str = "document",
    ) -> list[str]:
        """Return the paper id of each of the first `limit` rows of `core` that match `query` and `filter`."""
        return self.execute_query(
            core, query, filter=filter, fields="paperId", sort=sort, limit=limit
        ).paper_ids

    def count_rows(self, core: str, query: Query = MATCH_ALL) -> int:
        """Return the number of rows of `core` that match `query`."""
        return self.execute_query(core, query).total

    def count_rows_by_paper(self, core: str, query: Query = MATCH_ALL) -> dict[str, int]:
        """Return the number of rows of `core` that match `query`, by paper id. No count is 0."""
        params: SolrParams = {
            "facet": "true",
            "facet.field": "paperId",
            "facet.limit": -1,
            "facet.mincount": 1,
            "facet.sort": "index",
        }
        ids_and_counts = self.execute_query(core, query, params=params).field_facets["paperId"]
        return dict(zip(ids_and_counts[::2], ids_and_counts[1::2], strict=True))

    def check_health(self) -> None:
        """Raise `SolrError` unless every core answers an empty query."""
        for core in CORES:
            self.count_rows(core, MATCH_NONE)

    def delete_papers(self, core: str, paper_ids: Iterable[str]) -> None:
        """Delete the rows of `core` that belong to `paper_ids`. Does not commit."""
        # A delete takes no JSON query, so the ids are the value of a terms query. Solr reads JSON's string
        # escapes there, which protect the control characters that pysolr would remove.
        quoted_ids = json.dumps("\t".join(paper_ids))
        self.solr.delete(self.get_core_name(core), rf'{{!terms f=paperId separator="\t" v={quoted_ids}}}')

    def commit(self, cores: Iterable[str]) -> None:
        """Commit `cores` in parallel."""
        with ThreadPoolExecutor() as executor:
            list(executor.map(self.solr.commit, map(self.get_core_name, cores)))

    def merge_segments(self, cores: Iterable[str]) -> None:
        """Merge the index of each of `cores` into one Lucene segment, in parallel."""
        merge = partial(self.solr.update, body={"optimize": {"maxSegments": 1}})
        with ThreadPoolExecutor() as executor:
            list(executor.map(merge, map(self.get_core_name, cores)))

    def has_all_cores(self) -> bool:
        """Return True if Solr has a collection for every core of this generation."""
        return set(map(self.get_core_name, CORES)) <= set(self._list_solr_collections())

    def fetch_document_shards(self) -> dict[str, Any]:
        """Return the cluster state of each shard of the document core, with its replicas, by shard name."""
        name = self.get_core_name("document")
        status = self.solr.call_admin_api("collections", {"action": "CLUSTERSTATUS", "collection": name})
        return dict(status["cluster"]["collections"][name]["shards"])

    def create(self, shard_count: int, replica_count: int, dimensions: int = 1) -> None:
        """Create the empty Solr collections. `dimensions` is the size of the passages' embeddings.

        A join needs the same shard of both collections on one node, which Solr does not arrange, so the
        replicas of the child cores are placed on the nodes of the document core's replicas.
        """
        is_distributed = shard_count > 1 or replica_count > 1
        common_params: SolrParams = {
            "action": "CREATE",
            "numShards": shard_count,
            "router.field": "paperId",
            "waitForFinalState": "true",  # otherwise a busy Solr answers the first update with 404
            "property.facetry.sharded": str(shard_count > 1).lower(),
            "property.facetry.replicated": str(replica_count > 1).lower(),
            "property.facetry.distributor": "Distributed" if is_distributed else "NoOpDistributing",
            "property.facetry.dimensions": dimensions,
        }
        self._create_core("document", {**common_params, "replicationFactor": replica_count})
        document_shards = self.fetch_document_shards()
        with ThreadPoolExecutor() as executor:
            list(executor.map(partial(self._create_child_core, common_params, document_shards), CHILD_CORES))

    def list_outdated_aliases(self) -> list[str]:
        """Return the cores whose alias is missing or points to another generation of this store.

        An alias that belongs to another store is not reported, so that it is never taken over.
        """
        targets_by_alias = _fetch_aliases(self.solr)
        targets = {core: targets_by_alias.get(self.get_alias(core), self._name_prefix) for core in CORES}
        return [
            core
            for core, target in targets.items()
            if target.startswith(self._name_prefix) and target != self.get_core_name(core)
        ]

    def update_aliases(self) -> None:
        """Point the outdated aliases to this generation."""
        self._run_commands(
            {"action": "CREATEALIAS", "name": self.get_alias(core), "collections": self.get_core_name(core)}
            for core in self.list_outdated_aliases()
        )

    def list_stale_collections(self) -> list[str]:
        """Return the names of this store's Solr collections that belong to other generations."""
        current_names = set(map(self.get_core_name, CORES))
        return [
            name
            for name in self._list_solr_collections()
            if name.startswith(self._name_prefix) and name not in current_names
        ]

    def drop_stale_collections(self) -> None:
        """Delete this store's Solr collections of other generations, and the aliases that point to them."""
        stale_names = self.list_stale_collections()
        for alias, target in _fetch_aliases(self.solr).items():
            if target in stale_names:
                self.solr.call_admin_api("collections", {"action": "DELETEALIAS", "name": alias})
        self._run_commands({"action": "DELETE", "name": name} for name in stale_names)

    @property
    def _name_prefix(self) -> str:
        """The prefix of all Solr collection names of this store."""
        return f"{self.collection_name}_{self.store_id}_"

    def _run_commands(self, commands: Iterable[SolrParams]) -> None:
        """Run the Collections API's `commands` in parallel."""
        with ThreadPoolExecutor(len(CORES)) as executor:
            list(executor.map(partial(self.solr.call_admin_api, "collections"), commands))

    def _create_core(self, core: str, params: SolrParams) -> None:
        """Create the Solr collection of `core` with the Collections API's `params`."""
        names = {"name": self.get_core_name(core), "collection.configName": upload_configset(self.solr, core)}
        self.solr.call_admin_api("collections", {**params, **names})

    def _create_child_core(self, params: SolrParams, document_shards: dict[str, Any], core: str) -> None:
        """Create the Solr collection of `core` with one replica beside each replica in `document_shards`."""
        self._create_core(core, {**params, "createNodeSet": "EMPTY"})
        core_name = self.get_core_name(core)
        for shard_name, shard in document_shards.items():
            for replica in shard["replicas"].values():
                replica_params = {
                    "action": "ADDREPLICA",
                    "collection": core_name,
                    "shard": shard_name,
                    "node": replica["node_name"],
                    # When a node dies, another repeats its unfinished commands. Without a name that would
                    # add a second replica, which locks the collection while it waits for the first.
                    "name": replica["core"].replace(self.get_core_name("document"), core_name),
                }
                self.solr.call_admin_api("collections", {**params, **replica_params})

    def _list_solr_collections(self) -> list[str]:
        """Return the names of all collections in the SolrCloud."""
        return list(self.solr.call_admin_api("collections", {"action": "LIST"})["collections"])


def _fetch_aliases(solr: SolrClient) -> dict[str, str]:
    """Return the target collection of each alias in the SolrCloud."""
    return dict(solr.call_admin_api("collections", {"action": "LISTALIASES"}).get("aliases", {}))
