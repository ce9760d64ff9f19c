"""The address at which a signed-in reader can ask for mail."""

import pytest

from facetry.mail_settings import is_email_address
from portal.web.access.sign_in import _get_verified_email


def test_openid_connect_reader_is_offered_mail_at_the_providers_address(portal, sign_in):
    client = portal.test_client()
    sign_in(client)
    assert "<b>staff@example.org</b>" in client.get("/licensed/saved-search/new?q=aspirin").text


@pytest.mark.parametrize("value", [False, "false"])
def test_unverified_address_is_not_used(value):
    assert _get_verified_email({"email": "a@example.org", "email_verified": value}) == ""


@pytest.mark.parametrize(
    "text", ["staff", "a@example.org\n", "a@example.org,b@example.org", "<a@example.org>", "a%b@example.org"]
)
def test_text_that_is_not_one_plain_address_is_refused(text):
    assert not is_email_address(text)
