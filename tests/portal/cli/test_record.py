"""The `record` and `remove --erase` commands, and what the portal shows after each."""

import json

FILLER = [{"id": f"p{number}", "title": f"Phonons in crystal {number}"} for number in range(80)]
FIRST = {"title": "Dark matter halos of dwarf galaxies", "pmid": "5", "year": 2020, "journal": "Stars"}
SECOND = {"title": "Dark matter halos of giant clusters", "pmid": "5", "year": 2021}


def test_corrections_are_published_at_once_and_persist_after_a_restore(
    facetry, client, jsonl, name, tmp_path
):
    def run_record(*arguments):
        return facetry("record", *arguments, "-c", name).stdout

    def search_titles():
        papers = client.get(f"/api/{name}/search?q=dark+matter").json["papers"]
        return {paper["id"]: paper["title"] for paper in papers}

    facetry("index", jsonl(FIRST, SECOND, *FILLER), "-c", name)
    assert run_record("split", "5").split() == ["5", "5-2"]
    run_record("edit", "5-2", "--set", "title=Dark matter = <mass>", "year=1999")
    assert search_titles() == {"5": FIRST["title"], "5-2": "Dark matter = <mass>"}
    history = json.loads(run_record("show", "5-2", "--json"))
    assert (history["paper"]["year"], history["records"][0]["record"]["year"]) == (1999, 2021)
    assert [override["kind"] for override in history["overrides"]] == ["split", "edit"]
    assert "date (edited): 1999" in run_record("show", "5-2")

    facetry("backup", tmp_path / "backup", "-c", name)
    facetry("remove", "--erase", "5", "-c", name)
    assert list(search_titles()) == ["5-2"]
    assert "stay out: 1" in facetry("restore", tmp_path / "backup", "--overwrite").stderr
    assert search_titles() == {"5-2": "Dark matter = <mass>"}

    merges = ["--merge", "p1", "5-2", "--merge", "p1", "p2", "--merge", "p2", "5-2"]
    conflict = facetry("record", "review", *merges, "--distinct", "p1", "p2", "-c", name, fails=True)
    assert "cannot stay apart" in conflict.stderr
    run_record("review", *merges, "--distinct", "p3", "p4")
    assert run_record("merge", "p5", "p2").split() == ["p1"]
    assert client.get(f"/api/{name}/paper/5-2").json["id"] == "p1"
    run_record("undo", "5-2")
    assert search_titles() == {"5-2": SECOND["title"]}
    assert client.get(f"/api/{name}/paper/p1").json["id"] == "p1"
