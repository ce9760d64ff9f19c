"""The counts that `facetry status` reports."""

import json


def test_status_gives_the_concepts_of_each_file_and_of_the_portal(facetry, client, name, jsonl, tmp_path):
    options = []
    for file_name, labels in (("animals", ["quokka", "wombat"]), ("diggers", ["wombat", "badger"])):
        path = tmp_path / f"{file_name}.csv"
        path.write_text("id,label\n" + "".join(f"{label},{label}\n" for label in labels))
        options += ["--ontology", path]
    facetry("index", jsonl({"title": "Quokkas avoid wombats"}), "-c", name, *options)
    stdout = facetry("status", "-c", name).stdout
    assert "animals (2 concepts in its file), diggers (2 concepts in its file)" in stdout
    assert "3 on the portal" in stdout and "of its 3 concepts" in client.get(f"/{name}/ontology").text
    assert json.loads(facetry("status", "--json", "-c", name).stdout)["concepts"] == 3
