"""Request and collection metrics for Prometheus, open to loopback and to FACETRY_METRICS_TOKEN."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from flask import Blueprint, Response, abort, g, request
from prometheus_client import (
    PLATFORM_COLLECTOR,
    REGISTRY,
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import choose_encoder
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from facetry.errors import FacetryError
from indexer.store.paths import list_collection_names
from portal.access.sessions import matches_secret
from portal.search.collection import Collection
from portal.web.access.connection import get_connection
from portal.web.access.identity import get_bearer_token
from portal.web.context import get_portal_context, get_portal_settings
from portal.web.health import check_collection_health

blueprint = Blueprint("metrics", __name__)

# The label `route` is a URL rule, never a path, so that clients cannot create series.
REQUEST_COUNT = Counter("facetry_requests", "Requests, by route and status.", ["route", "status"])
REQUEST_DURATION = Histogram(
    "facetry_request_duration_seconds",
    "Time until the response begins, by route.",
    ["route"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)


class _CollectionCollector(Collector):
    """Reads the state of every collection, unpublished ones included, at each scrape."""

    def collect(self) -> Iterator[Metric]:
        up, papers, pending = (
            GaugeMetricFamily(f"facetry_collection_{name}", description, labels=["collection"])
            for name, description in (
                ("up", "1 if the collection's files are intact and all its Solr cores answer."),
                ("papers", "Papers that can be searched."),
                ("pending_papers", "Papers whose changes are not yet published."),
            )
        )
        context = get_portal_context()
        for name in list_collection_names(context.settings.home):
            is_up = False
            with (
                suppress(FacetryError, sqlite3.Error),
                Collection.open(context.settings.home, context.solr, name) as collection,
            ):
                papers.add_metric([name], collection.catalog.paper_count)
                pending.add_metric([name], len(collection.store.list_pending_paper_ids()))
                check_collection_health(collection)
                is_up = True
            up.add_metric([name], is_up)
        yield from (up, papers, pending)


class _WorkerCollector(Collector):
    """Reads the `process_` metrics of each live worker that has a file PID.pid, with the label `pid`."""

    def __init__(self, metrics_directory: Path) -> None:
        self._metrics_directory = metrics_directory

    def collect(self) -> Iterator[Metric]:
        metric_by_name: dict[str, Metric] = {}
        for path in self._metrics_directory.glob("*.pid"):
            pid = path.stem
            for metric in ProcessCollector(pid=partial(str, pid), registry=None).collect():
                merged = metric_by_name.setdefault(
                    metric.name, Metric(metric.name, metric.documentation, metric.type)
                )
                merged.samples += [sample._replace(labels={"pid": pid}) for sample in metric.samples]
        yield from metric_by_name.values()


@blueprint.after_app_request
def observe_request(response: Response) -> Response:
    """Count the request and its duration, and return `response` unchanged."""
    route, now = request.url_rule.rule if request.url_rule else "unmatched", time.perf_counter()
    REQUEST_COUNT.labels(route, response.status_code).inc()
    REQUEST_DURATION.labels(route).observe(now - g.get("start_time", now))
    return response


@blueprint.get("/metrics")
def get_metrics() -> Response:
    """Return the metrics. With PROMETHEUS_MULTIPROC_DIR, requests are summed over the server's processes."""
    token = get_portal_settings().metrics_token
    if not (get_connection().is_loopback or (token and matches_secret(get_bearer_token(), token))):
        abort(403, "Metrics are open to this machine, and to the bearer of FACETRY_METRICS_TOKEN.")
    registry = CollectorRegistry()
    registry.register(_CollectionCollector())
    if metrics_directory := os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        MultiProcessCollector(registry)
        registry.register(_WorkerCollector(Path(metrics_directory)))
        registry.register(PLATFORM_COLLECTOR)
    else:
        registry.register(REGISTRY)
    encode, content_type = choose_encoder(request.headers.get("Accept", ""))
    return Response(encode(registry), content_type=content_type)
