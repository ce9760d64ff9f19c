"""Fixtures for screening: a small collection with a duplicate record, and a client that fills in forms."""

import csv
import html
import io
import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from indexer.jobs.import_files import ImportOptions, index_files
from portal.web.screening import context

STATEMENT = "Offer omeprazole to people with reflux disease."
PAPERS = [
    *(
        {
            "id": f"reflux-{number}",
            "title": f"Omeprazole for reflux disease in {group}",
            "abstract": f"We treated {group} with omeprazole. Omeprazole relieved their reflux disease.",
            "doi": f"10.1000/reflux-{number}",
            "year": 2018 + number,
        }
        for number, group in enumerate(["infants", "runners", "singers", "divers", "pilots", "miners"])
    ),
    *(
        {"id": f"quokka-{number}", "title": f"Quokka β burrows on {island}", "year": 2021}
        | {"abstract": f"Marsupials dig burrows on {island}. We counted quokka burrows."}
        for number, island in enumerate(["islands", "cliffs", "beaches"])
    ),
    {
        "id": "undated",
        "title": "Omeprazole relieves reflux disease",
        "abstract": "Omeprazole treats reflux disease.",
    },
    {"id": "0704.0010", "title": "=Ulcers <b>healed</b>", "pmid": "12345678", "year": 2020},
    {
        "id": "copy",
        "title": "Omeprazole for reflux disease in infants",
        "doi": "10.1000/reflux-0",
        "year": 2018,
    },
]


class ScreeningClient:
    """One browser, with its own cookies and CSRF token. `key` is that of the project that it works on."""

    def __init__(self, app, collection_name, key="", **environ):
        self.http, self.prefix, self.key = app.test_client(), f"/{collection_name}", key
        self.http.environ_base |= environ
        self.token = self.find_input(self.http.get(f"{self.prefix}/screening"), "token")

    @staticmethod
    def find_input(response, name):
        match = re.search(f'name="{name}" value="(.*?)"', response.text)
        return match and html.unescape(match[1])

    def get(self, page="", **parameters):
        path = f"{self.prefix}/screening/{page}".rstrip("/")
        return self.http.get(path, query_string={"key": self.key} | parameters)

    def post(self, page, /, **fields):
        query = {"key": self.key} if self.key else {}
        return self.http.post(
            f"{self.prefix}/{page}", query_string=query, data={"token": self.token} | fields
        )

    def adopt_key(self, response):
        self.key = parse_qs(urlsplit(response.location).query)["key"][0]
        return response

    def start_project(self, **fields):
        self.adopt_key(self.post("screening/new", **{"statement": STATEMENT} | fields))
        return self

    def set_name(self, name):
        assert self.post("screening/screener", screener=name).status_code == 303
        return self

    def get_next_id(self):
        return self.find_input(self.get(), "paper")

    def post_decision(self, paper_id, verdict, **fields):
        response = self.post("screening/decide", paper=paper_id, verdict=verdict, origin="queue", **fields)
        assert response.status_code == 303, response.text

    def import_file(self, data):
        return self.post("screening/import", file=(io.BytesIO(data), "decisions"))

    def export_rows(self, export_format="csv"):
        return list(
            csv.DictReader(io.StringIO(self.get("export", format=export_format).data.decode("utf-8-sig")))
        )

    def get_counts(self):
        """Return the PRISMA counts that are not 0, by label."""
        return {row["item"]: int(row["count"]) for row in self.export_rows("prisma") if int(row["count"])}


@pytest.fixture(scope="session")
def screening_collection(home_settings, solr, tmp_path_factory):
    path = tmp_path_factory.mktemp("screening") / "papers.jsonl"
    path.write_text("".join(json.dumps(paper) + "\n" for paper in PAPERS))
    index_files(home_settings, "screened", [path], ImportOptions())
    return "screened"


@pytest.fixture
def create_browser(app, screening_collection, monkeypatch):
    """A function that returns a new ScreeningClient. Retraining runs before the response, in its thread."""
    monkeypatch.setattr(context, "run_in_background", lambda job: job())
    return lambda key="", name=screening_collection: ScreeningClient(app, name, key)


@pytest.fixture
def owner(create_browser):
    """The browser of "Author, A.", with a new project about STATEMENT."""
    return create_browser().start_project().set_name("Author, A.")
