"""What the pages show an anonymous reader of a collection whose abstracts are not exported."""

import lxml.html
import pytest

from portal.features.passages import service
from tests.licensed_papers import ABSTRACT_SENTENCES


def count_whole_abstracts(response):
    """Return the number of results in `response` that contain every sentence of the abstract."""
    results = lxml.html.fromstring(response.text).xpath("//main//li")
    return sum(all(text in result.text_content() for text in ABSTRACT_SENTENCES) for result in results)


@pytest.mark.parametrize("path", ["passages?q=stroke", "evidence?statement=Aspirin+prevents+stroke"])
def test_result_list_has_no_whole_abstract(client, set_profile, monkeypatch, path):
    monkeypatch.setattr(service, "MAX_WITHHELD_ABSTRACT_LENGTH", 100)  # these abstracts are short
    assert count_whole_abstracts(client.get(f"/licensed/{path}")) > 0
    set_profile(export_abstracts=False)
    response = client.get(f"/licensed/{path}")
    assert (response.status_code, count_whole_abstracts(response)) == (200, 0)


def test_search_engines_may_not_copy_the_abstract(client, set_profile):
    assert "X-Robots-Tag" not in client.get("/licensed/paper/trial-2005").headers
    set_profile(export_abstracts=False)
    assert client.get("/licensed/paper/trial-2005").headers["X-Robots-Tag"] == "nosnippet, noarchive"
