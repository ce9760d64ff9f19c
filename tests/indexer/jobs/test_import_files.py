"""Importing and publishing files, through the command line."""

import json
import re
import socket
import subprocess
import sys

import pytest

from facetry.models.record import Record
from indexer.jobs.build import sync_index
from indexer.jobs.import_files import index_entries
from indexer.jobs.locking import open_store_for_writing
from indexer.jobs.sample import SAMPLE_PATH, index_sample
from indexer.store.imports import SAMPLE_SOURCE, revert_import
from indexer.store.paths import list_collection_names
from indexer.store.store import Store
from tests.indexer.store.operations import import_entries

SPECIAL_CHARACTERS_ID = 'a,b/c!"d" \\n${e}'
EXTRA_PAPER = {
    "id": SPECIAL_CHARACTERS_ID,
    "title": "Quokka halos",
    "abstract": "Quokkas heat dark matter.",
    "year": 2026,
}


def search_ids(client, name, query):
    return [
        paper["id"] for paper in client.get(f"/api/{name}/search", query_string={"q": query}).json["papers"]
    ]


def get_row_counts(facetry, name):
    return json.loads(facetry("status", "-c", name, "--json").stdout)["rows"]


def test_index_reports_a_malformed_line_and_imports_the_others(facetry, client, name, jsonl):
    path = jsonl({"id": "1", "title": "Dark matter"})
    path.write_text(path.read_text() + '{"id": \n{"id": "3", "title": "Dark energy"}\n')
    process = facetry("index", path, "-c", name, fails=True)
    assert f"{path.name}, line 2" in process.stderr
    assert "2 added" in process.stdout
    assert "1 rejected" in process.stdout
    assert sorted(search_ids(client, name, "dark")) == ["1", "3"]


def test_incremental_add_update_and_remove_leave_no_orphan_rows(facetry, client, home_settings, name, jsonl):
    facetry("-c", name, "index", SAMPLE_PATH)
    initial_counts = get_row_counts(facetry, name)

    assert "1 added" in facetry("index", jsonl(EXTRA_PAPER), "-c", name).stdout
    assert search_ids(client, name, "quokka") == [EXTRA_PAPER["id"]]
    assert (
        client.get(f"/api/{name}/search").json["facets"]["language"][0]["count"]
        == initial_counts["document"] + 1
    )

    assert (
        "1 updated"
        in facetry("index", jsonl(EXTRA_PAPER | {"abstract": "Wombats cool it."}), "-c", name).stdout
    )
    assert (search_ids(client, name, "wombat"), search_ids(client, name, "quokka heat")) == (
        [EXTRA_PAPER["id"]],
        [],
    )

    assert (
        "Nothing was changed"
        in facetry("remove", EXTRA_PAPER["id"], "unknown", "-c", name, fails=True).stderr
    )
    facetry("remove", EXTRA_PAPER["id"], "-c", name)
    assert (search_ids(client, name, "quokka"), get_row_counts(facetry, name)) == ([], initial_counts)
    with Store.open(home_settings.home, name) as store:
        assert (store.generation, store.list_pending_paper_ids()) == (1, [])


def test_dry_run_reports_without_changing_the_collection(facetry, home_settings, sample, name, jsonl):
    initial_counts = get_row_counts(facetry, sample)
    for collection in (sample, name):
        assert "1 added" in facetry("index", jsonl(EXTRA_PAPER), "--dry-run", "-c", collection).stdout
    assert get_row_counts(facetry, sample) == initial_counts
    assert name not in list_collection_names(home_settings.home)


def test_dry_run_refuses_the_arguments_that_an_import_refuses(facetry, name, jsonl, tmp_path):
    arguments = "index", jsonl(EXTRA_PAPER), "--dry-run"
    assert "cannot name a collection" in facetry(*arguments, "-c", "My papers", fails=True).stderr
    assert (
        "no ontology file" in facetry(*arguments, "-c", name, "--ontology", "missing.ttl", fails=True).stderr
    )
    facetry(*arguments, "-c", name, "--ontology", "mesh", FACETRY_CACHE=str(tmp_path / "cache"))
    assert not (tmp_path / "cache" / "ontologies").exists()


def test_dry_run_with_embeddings_needs_the_extra(environment, name, jsonl):
    # A None in `sys.modules` makes the interpreter treat the module as not installed.
    program = "import sys; sys.modules['onnxruntime'] = None; from portal.cli import main; main()"
    command = [sys.executable, "-c", program, "index", jsonl(EXTRA_PAPER), "--dry-run", "-c", name]
    assert subprocess.run(command, env=environment, capture_output=True).returncode == 0
    process = subprocess.run([*command, "--embeddings"], env=environment, capture_output=True, text=True)
    assert process.returncode == 1 and "'.[embeddings]'" in process.stderr


def test_report_lists_merges_by_title(facetry, name, jsonl):
    paper = {"title": "Quokka halos of dwarf galaxies", "authors": "Ann Doe", "year": 2026}
    process = facetry("index", jsonl(paper | {"id": "a"}, paper | {"id": "b"}), "--dry-run", "-c", name)
    assert "Merged by title into 'a': Quokka halos of dwarf galaxies" in process.stderr


def test_real_papers_replace_the_sample(facetry, client, home_settings, name, jsonl):
    assert index_sample(home_settings, name) == name
    dry_run = facetry("index", jsonl(EXTRA_PAPER), "--dry-run", "-c", name)
    assert "would remove the invented sample" in dry_run.stderr
    facetry("index", jsonl(EXTRA_PAPER), "-c", name)
    assert search_ids(client, name, "") == [EXTRA_PAPER["id"]]
    facetry("remove", "--import", "2", "-c", name)
    assert search_ids(client, name, "") == []


def test_sample_replaces_its_earlier_version(client, home_settings, solr, sample, name):
    retired_record = Record(id="sample-999", title="Quokka halos", abstract="Quokkas heat dark matter.")
    index_entries(home_settings, name, SAMPLE_SOURCE, [retired_record])
    index_sample(home_settings, name)
    totals = [
        client.get(f"/api/{collection_name}/search").json["total"] for collection_name in (name, sample)
    ]
    assert totals[0] == totals[1]
    assert search_ids(client, name, "quokka") == []


def test_sample_is_marked_as_invented_until_its_removal_is_published(
    client, home_settings, solr, name, jsonl
):
    index_sample(home_settings, name)
    with open_store_for_writing(home_settings.home, name) as store:
        with store.transaction():
            revert_import(store, 1)
        assert "do not cite them" in client.get(f"/{name}/search").text
        sync_index(store, solr, home_settings)
    assert "do not cite them" not in client.get(f"/{name}/search").text


def test_unquoted_exclusion_gets_a_hint(facetry, sample):
    for word in ("-collider", "-wimp"):
        assert f'quote the whole query: "WORD {word}"' in facetry("search", "axion", word, fails=True).stderr
    assert "quote" not in facetry("search", "axion", "-c", "nowhere", fails=True).stderr


@pytest.mark.parametrize(
    ("arguments", "expected_words"),
    [
        (["--limit", "x"], []),
        (["--unknown"], []),
        (["-fyeer:2020"], []),
        (["-fyear:2020", "--page", "0"], []),
        (["-wimp"], ["-wimp"]),
        (["-halo"], ["-halo"]),
        (["-fusion"], ["-fusion"]),
    ],
)
def test_quoting_hint_names_only_the_argument_that_caused_the_error(
    facetry, sample, arguments, expected_words
):
    stderr = facetry("search", "axion", f"-c{sample}", *arguments, fails=True).stderr
    assert re.findall(r"(\S+) was read as", stderr) == expected_words


def test_invalid_arguments_fail_without_creating_a_collection(facetry, home_settings, name, jsonl):
    assert "nowhere.jsonl" in facetry("index", "nowhere.jsonl", "-c", name, fails=True).stderr
    assert (
        "no.ttl"
        in facetry("index", jsonl(EXTRA_PAPER), "--ontology", "no.ttl", "-c", name, fails=True).stderr
    )
    assert (
        "cannot name a collection" in facetry("index", jsonl(EXTRA_PAPER), "-c", "admin", fails=True).stderr
    )
    assert "no collection" in facetry("search", "x", "-c", name, fails=True).stderr
    assert name not in list_collection_names(home_settings.home)


def test_port_in_use_fails_before_indexing(facetry):
    with socket.create_server(("127.0.0.1", 0)) as listening_socket:
        assert "--port" in facetry("demo", "--port", listening_socket.getsockname()[1], fails=True).stderr


def test_search_command_matches_the_api(facetry, client, sample):
    output = facetry("search", "dark", "matter", "-f", "year:2020-", "--json").stdout
    assert json.loads(output) == client.get(f"/api/{sample}/search?q=dark+matter&f=year:2020-").json
    assert "is read as the concept dark matter" in facetry("search", "dark matter").stdout


def test_read_and_annotate_need_no_solr(facetry, jsonl):
    path, invalid_solr = jsonl(EXTRA_PAPER), {"FACETRY_SOLR_URL": "not an address"}
    assert json.loads(facetry("read", path, **invalid_solr).stdout)["year"] == 2026
    annotation = json.loads(facetry("annotate", path, **invalid_solr).stdout)
    assert any(entry["name"] == "dark matter" and entry["concept"] for entry in annotation["objects"])


def test_parallel_annotation_equals_serial_annotation(facetry, tmp_path):
    path = tmp_path / "many.jsonl"
    path.write_text(SAMPLE_PATH.read_text(encoding="utf-8") * 4, encoding="utf-8")
    serial, parallel = (facetry("annotate", path, FACETRY_WORKERS=workers).stdout for workers in "12")
    assert serial == parallel
    assert len(serial.splitlines()) == 320


def test_cli_and_portal_import_no_heavy_library():
    def list_imported_modules(module):
        code = f"import sys, {module}; print(*sys.modules)"
        return set(
            subprocess.run(
                [sys.executable, "-c", code], capture_output=True, text=True, check=True
            ).stdout.split()
        )

    assert not list_imported_modules("portal.cli") & {"numpy", "flask", "requests", "msgspec"}
    assert not list_imported_modules("portal.web.server") & {
        "spacy",
        "sklearn",
        "owlready2",
        "scipy",
        "onnxruntime",
    }


def test_ontology_of_a_wholly_rejected_import_applies_to_later_papers(
    facetry, home_settings, jsonl, name, tmp_path
):
    (tmp_path / "terms.csv").write_text("term\nquokka\n", encoding="utf-8")
    failure = facetry(
        "index", jsonl({"year": 2020}), "--ontology", tmp_path / "terms.csv", "-c", name, fails=True
    )
    assert "Nothing was taken in" in failure.stderr
    with Store.open(home_settings.home, name) as store:
        import_entries(store, Record(title="A quokka"))  # as if interrupted before it was published
    facetry("reindex", "--pending", "-c", name)
    status = json.loads(facetry("status", "--json", "-c", name).stdout)
    assert ([entry["name"] for entry in status["ontologies"]], status["rows"]["document"]) == (["terms"], 1)
