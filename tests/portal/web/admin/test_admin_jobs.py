"""An upload, term decisions and a correction in /admin, with real jobs and Solr."""

import io
import json

from indexer.jobs.status import get_collection_status
from indexer.store.store import Store


def test_upload_review_reindex_edit_and_finish(solr_admin_client, solr, name):
    client, root = solr_admin_client, f"/admin/collections/{name}"
    paper = {"title": "Quokka blobs", "abstract": "Quokka blobs heat dark matter. <b>x</b> < y."}
    papers = [{"id": f"-p{index}", "doi": f"10.1000/{index}", **paper} for index in range(3)]
    lines = "".join(json.dumps(paper) + "\n" for paper in papers) + "{broken\n"
    client.post("/admin/collections", name=name)
    client.post(f"{root}/upload", files=(io.BytesIO(lines.encode()), "../<img src=x> $(id).jsonl"))
    page = client.wait_for_job(name)
    assert "3 added" in page.text and "some input was rejected" in page.text
    assert '<progress max="100" value="100">' in page.text and "Refresh" not in page.headers
    assert (
        "<td>.._&lt;img src=x&gt; $(id).jsonl, line 4" in client.get(f"{root}/imports/1?show=rejected").text
    )
    assert not list(client.home.glob(f"admin/{name}/uploads/*"))
    assert client.get(f"/api/{name}/search").status_code == 404
    client.post(f"{root}/publish")

    path = f"{root}/suggestions"
    assert "<mark>Quokka blobs</mark>" in client.get(path).text
    assert "black hole" in [text.lower() for text in client.get(f"{root}/concepts.json?q=black+ho").json]
    response = client.post(path, term="quokka blob", decision="accept", concept="typo", own="")
    assert (response.status_code, 'value="typo"' in response.text) == (400, True)
    client.post(path, term=["wombat", "numbat"], decision=["accept"] * 2, concept=["numbat", ""], start=25)
    assert "its own ancestor" in client.post(path, term="numbat", decision="accept", concept="wombat").text
    client.post(path, term="quokka blob", decision="synonym", concept="black hole", undo="wombat")
    vocabulary = client.get(f"{root}/local.ttl").text
    assert "quokka blob" in vocabulary and "numbat" in vocabulary and "wombat" not in vocabulary
    assert "decisions on terms have changed" in client.get(root).text

    client.post(f"{root}/paper/edit?id=-p0", journal="--help")
    assert "The changes are saved." in client.wait_for_job(name).text
    assert client.get(f"/api/{name}/paper/-p0").json["journal"] == "--help"
    assert client.get(f"/api/{name}/search?q=black+hole").json["total"] == 3

    with Store.open(client.home, name) as store:
        store.mark_pending(["deleted"])  # as an interrupted removal leaves it
        assert "reindex --pending" in dict(get_collection_status(store, solr).format_fields())["Interrupted"]
    assert "Finish publishing" in client.get(root).text
    client.post(f"{root}/finish")
    assert "Done." in client.wait_for_job(name).text
    assert "interrupted" not in client.get(root).text
