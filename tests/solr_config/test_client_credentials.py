"""The Authorization header of the Solr client. No request is sent."""

from base64 import b64encode
from urllib.parse import quote

import pytest
import requests

from solr_config.client import SolrClient


@pytest.mark.parametrize("password", ["plain", "grüße", "пароль"])
def test_updates_and_searches_send_the_password_as_utf8(password):
    solr = SolrClient(f"http://user:{quote(password)}@solr.example.org/solr")
    expected_header = f"Basic {b64encode(f'user:{password}'.encode()).decode()}"
    update_request = solr._session.prepare_request(requests.Request("POST", solr.url))
    assert update_request.headers["Authorization"] == expected_header
    assert solr._search_transport._headers["Authorization"] == expected_header
