"""deploy/nginx.conf in a real nginx, with TLS and a path prefix, in front of `facetry serve`."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from solr_config.server.startup import find_free_port
from tests.oidc_provider import CLIENT_ID, CLIENT_SECRET, authorize_account, register_redirect_uri

NGINX_CONFIG_PATH = Path(__file__).parents[4] / "deploy" / "nginx.conf"
ADMIN_PASSWORD = "administrator"


@contextmanager
def run_listening_process(command, port, **options):
    """Run `command` for the duration of the block, which starts once it listens on `port`."""
    with subprocess.Popen(command, **options) as process:
        try:
            deadline = time.monotonic() + 300
            while not is_listening(port):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def write_nginx_config(directory, nginx_port, portal_port):
    """Write a certificate and the config, with only its ports, name and paths changed, to `directory`."""
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    files = ["-keyout", "library.key", "-out", "library.crt"]
    subprocess.run([*command.split(), *files], cwd=directory, check=True, capture_output=True)
    config = NGINX_CONFIG_PATH.read_text().replace("listen 443", f"listen 127.0.0.1:{nginx_port}")
    config = config.replace(":8000", f":{portal_port}").replace("library.example.org", "localhost")
    config = re.sub("/etc/ssl|/var/log/nginx", str(directory), config)
    modules = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary_paths = "".join(f"{module}_temp_path {directory / module};" for module in modules)
    (directory / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {directory}/pid; events {{}}"
        f" http {{ access_log off; {temporary_paths}\n{config} }}"
    )


@pytest.fixture(scope="module")
def nginx_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("nginx")


@pytest.fixture(scope="module")
def site_url(environment, licensed_collection, issuer, nginx_directory):
    """The portal's URL at nginx."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not nginx:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("nginx is not installed.")
    portal_port = find_free_port()
    nginx_port = find_free_port(excluded_port=portal_port)
    write_nginx_config(nginx_directory, nginx_port, portal_port)
    url = f"https://localhost:{nginx_port}/papers"
    register_redirect_uri(f"{url}/sign-in/callback")
    variables = {
        "FACETRY_ADMIN_PASSWORD": ADMIN_PASSWORD,
        "FACETRY_READER_HEADER": "X-Remote-User",
        "FACETRY_OIDC_ISSUER": issuer,
        "FACETRY_OIDC_CLIENT_ID": CLIENT_ID,
        "FACETRY_OIDC_CLIENT_SECRET": CLIENT_SECRET,
    }
    options = f"serve --port {portal_port} --prefix /papers --proxy localhost".split()
    with (
        run_listening_process(
            [sys.executable, "-m", "portal.cli", *options], portal_port, env=environment | variables
        ),
        run_listening_process([nginx, "-e", "stderr", "-c", nginx_directory / "nginx.conf"], nginx_port),
    ):
        yield url


@pytest.fixture
def session(site_url, nginx_directory):
    """An HTTP session that trusts the certificate."""
    with requests.Session() as session:
        session.trust_env, session.verify = False, str(nginx_directory / "library.crt")
        yield session


def post_page_form(session, page_url, action_url, files=None, **fields):
    """Post `fields` to `action_url` with the CSRF token of `page_url`, and return the response."""
    token = re.search('name="token" value="(.*?)"', session.get(page_url).text)[1]
    return session.post(action_url, data={"token": token, **fields}, files=files)


def test_reader_signs_in_and_follows_a_feed_with_a_token(session, site_url, set_profile, nginx_directory):
    set_profile(restricted=True)
    tokens_url = f"{site_url}/licensed/tokens"
    assert session.get(tokens_url, headers={"X-Remote-User": "staff"}).status_code == 401
    provider_url = session.get(f"{site_url}/sign-in?next=licensed/tokens", allow_redirects=False).headers[
        "Location"
    ]
    assert session.get(authorize_account(provider_url, "staff")).url == tokens_url
    assert [(cookie.path, cookie.secure) for cookie in session.cookies] == [("/papers/", True)]
    secret = re.search(
        'id="new-token">(.*?)<', post_page_form(session, tokens_url, tokens_url, label="Feed").text
    )[1]
    session.cookies.clear()
    feed = session.get(f"{site_url}/licensed/feed?access_token={secret}").text
    assert f'href="{site_url}/licensed/paper/closed"' in feed
    assert secret not in (nginx_directory / "facetry.log").read_text()


def test_long_urls_pass_and_robots_txt_is_at_the_root(session, site_url):
    assert session.get(f"{site_url}/licensed/help?unused={'x' * 30_000}").status_code == 200
    robots_txt = session.get(site_url.replace("/papers", "/robots.txt")).text
    assert "Disallow: /papers/api/" in robots_txt and f"Sitemap: {site_url}/sitemap.xml" in robots_txt


def test_administrator_uploads_more_than_a_megabyte(session, site_url):
    admin_url = f"{site_url}/admin"
    post_page_form(session, admin_url, f"{admin_url}/login", password=ADMIN_PASSWORD)
    table = "title,abstract\n" + f"A title,{'word ' * 1000}\n" * 400
    upload_url = f"{admin_url}/collections/licensed/upload"
    response = post_page_form(session, upload_url, upload_url, files={"files": ("large.csv", table)})
    assert response.status_code == 200 and "/uploads/" in response.url
