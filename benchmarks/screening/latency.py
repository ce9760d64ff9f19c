"""The time from a decision to the next paper, against a results page's, over HTTP on a real server."""

import re
import time
from statistics import median, quantiles

from benchmarks.speed.indexing import PUBMED
from benchmarks.speed.pages import build_results_path
from benchmarks.speed.programs import ServerProcess, build_facetry_command, run_server_process
from benchmarks.speed.queries import create_query_sampler
from benchmarks.table import ResultTable
from facetry.settings import Settings
from indexer.store.store import Store
from portal.render.exports.spreadsheet import write_csv_table

STATEMENT = "Offer a triptan to adults with acute migraine."
DECISION_COUNT, TIMED_COUNT, WARM_UP_COUNT = 5_000, 100, 20
INCLUSION_INTERVAL = 20  # one paper in this many is included


def measure_latency(settings: Settings) -> ResultTable:
    """Return the times in a project of all papers of the collection PUBMED, which is deleted afterwards."""
    with Store.open(settings.home, PUBMED) as store:
        paper_ids = store.list_live_paper_ids()[:DECISION_COUNT]
    rows = [(paper_id, _choose_verdict(index), "queue") for index, paper_id in enumerate(paper_ids)]
    table = "".join(write_csv_table(("id", "decision", "origin"), rows))
    queries = create_query_sampler(settings, PUBMED)(WARM_UP_COUNT + TIMED_COUNT)
    with run_server_process(build_facetry_command("serve"), settings) as server:
        form = {"token": _find_input(server.get(f"/{PUBMED}/screening").text, "token")}
        page = _post_form(server, "screening/new", form | {"statement": STATEMENT})
        key = re.findall(r"screening\?key=(\w+)", page)[0]
        try:
            _post_form(server, f"screening/import?key={key}", form, {"file": table})
            page, decision_times, page_times = server.get(f"/{PUBMED}/screening?key={key}").text, [], []
            for index, query in enumerate(queries):
                fields = {"paper": _find_input(page, "paper"), "verdict": _choose_verdict(index)}
                started = time.perf_counter()
                page = _post_form(server, f"screening/decide?key={key}", form | fields | {"origin": "queue"})
                decision_times.append(1000 * (time.perf_counter() - started))
                page_times.append(server.time_request(build_results_path(PUBMED, query)))
        finally:
            _post_form(server, "workspace/item", form | {"key": key, "action": "delete"})
    statistics = {"median": median, "95th percentile": lambda times: quantiles(times, n=20)[-1]}
    result_rows = []
    for label, compute in statistics.items():
        decision_time, page_time = (
            compute(decision_times[WARM_UP_COUNT:]),
            compute(page_times[WARM_UP_COUNT:]),
        )
        result_rows.append((label, decision_time, page_time, decision_time / page_time))
    columns = ("", "decision and next paper, ms", "results page, ms", "ratio (at most 2)")
    return ResultTable(f"The next paper after {DECISION_COUNT:,} decisions", columns, result_rows)


def _choose_verdict(index: int) -> str:
    return "exclude" if index % INCLUSION_INTERVAL else "include"


def _find_input(page: str, name: str) -> str:
    """Return the value of the first input `name` in the HTML `page`."""
    return str(re.findall(f'name="{name}" value="(.*?)"', page)[0])


def _post_form(
    server: ServerProcess, path: str, fields: dict[str, str], files: dict[str, str] | None = None
) -> str:
    """Post `fields` and `files` to `path` in PUBMED, and return the page that it redirects to."""
    response = server.session.post(f"{server.address}/{PUBMED}/{path}", fields, files=files, timeout=600)
    response.raise_for_status()
    return response.text
