"""Readers that use the workspace as a browser without JavaScript does, and a real SMTP server."""

import itertools
import socket
from contextlib import ExitStack
from email import message_from_bytes, policy
from ipaddress import ip_network

import lxml.html
import pytest
from aiosmtpd.controller import Controller

from facetry.settings import PortalSettings
from portal.web.app import create_app

_reader_numbers = itertools.count(1)


class Visitor:
    """A client with its own cookies and address, signed in at the proxy as `user` if that is given."""

    def __init__(self, app, collection_name, user=""):
        self.client, self.root, self.user = app.test_client(), f"/{collection_name}/", user
        self.client.environ_base["HTTP_X_FORWARDED_FOR"] = f"2001:db8:{next(_reader_numbers):x}::1"
        self.client.environ_base["HTTP_X_REMOTE_USER"] = user

    def get(self, url, **options):
        """Return the response for `url`, which may be relative to the collection."""
        return self.client.get(url if url.startswith(("/", "http")) else self.root + url, **options)

    def fetch_document(self, url):
        response = self.get(url)
        assert response.status_code == 200, response.text
        return lxml.html.fromstring(response.text)

    def post(self, path, **fields):
        """Post `fields` with this reader's CSRF token."""
        token = self.fetch_document("workspace").xpath("//input[@name='token']/@value")[0]
        return self.client.post(self.root + path, data={"token": token, **fields})

    def click_button(self, page, label, index=0, **fields):
        """Submit the form of the button `index` among those of `page` that start with `label`."""
        button = page.xpath("//button[starts-with(normalize-space(), $label)]", label=label)[index]
        (form,) = button.xpath("//form[@id=$id] | ancestor::form[not($id)]", id=button.get("form", ""))
        values = {name: [] for name, _ in form.form_values()}
        for name, value in [*form.form_values(), (button.get("name"), button.get("value"))]:
            values.setdefault(name, []).append(value)
        values.pop(None, None)
        return self.client.post(button.get("formaction") or form.action, data=values | fields)

    def create_list(self, *paper_ids, name="Seminar"):
        """Create a list of `paper_ids`, and return its URL."""
        response = self.post("list/add", name=name, paper=list(paper_ids))
        assert response.status_code == 303, response.text
        return response.location

    def save_search(self, **fields):
        """Save the search in `fields`, and return its URL."""
        response = self.post("saved-search/new", **{"name": "Watch", **fields})
        assert response.status_code == 303, response.text
        return response.location

    def list_paper_ids(self, url):
        """Return the ids of the papers that the page at `url` shows."""
        return self.fetch_document(url).xpath("//button[@form='list-add']/@value")


class MailHandler:
    """Keeps the messages that it accepts. `replies` maps RCPT or DATA to a function that gives the reply."""

    def __init__(self):
        self.messages, self.replies = [], {}

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.replies.get("RCPT", lambda server: "250 OK")(server)

    async def handle_DATA(self, server, session, envelope):
        reply = self.replies.get("DATA", lambda server: "250 OK")(server)
        if reply.startswith("250"):
            self.messages.append(
                (envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.SMTP))
            )
        return reply


@pytest.fixture(scope="session")
def proxied_app(home_settings, solr):
    settings = PortalSettings(proxy_networks=(ip_network("127.0.0.1"),), reader_header="X-Remote-User")
    return create_app(home_settings, solr, settings)


@pytest.fixture
def create_visitor(proxied_app, collection_name):
    """A function that returns a new visitor, who `is_signed_in` under a new address or is anonymous."""

    def create(is_signed_in=False, name=collection_name):
        return Visitor(proxied_app, name, f"reader{next(_reader_numbers)}@example.org" * is_signed_in)

    return create


@pytest.fixture
def start_mail_server():
    """A function that starts aiosmtpd on loopback with its `options`, and returns the controller."""
    with ExitStack() as stack:

        def start(**options):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            controller = Controller(
                MailHandler(), "127.0.0.1", port, server_hostname="localhost", ready_timeout=60, **options
            )
            controller.start()
            stack.callback(controller.stop)
            return controller

        yield start
