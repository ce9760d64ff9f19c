"""While Solr is suspended or killed the portal answers 503, and it recovers without intervention."""

import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest
import requests

from solr_config.connection import connect_to_solr
from solr_config.server.lifecycle import is_solr_running
from tests.polling import wait_until
from tests.processes import wait_until_exited


@pytest.fixture(scope="module")
def demo(home_settings, environment, tmp_path_factory):
    """Run `facetry demo` under a prefix. Yields its home, its log path, a page getter and itself."""
    home, log_path = tmp_path_factory.mktemp("faults"), tmp_path_factory.mktemp("log") / "stderr"
    command = [sys.executable, "-m", "portal.cli", "demo", "--port", "0", "--prefix", "/library"]
    with log_path.open("w") as stderr:
        process = subprocess.Popen(command, env=environment | {"FACETRY_HOME": str(home)}, stderr=stderr)
    try:
        wait_until(lambda: "Serving at " in log_path.read_text() or process.poll() is not None, 600)
        assert "Serving at " in log_path.read_text()
        session = requests.Session()
        session.trust_env = False
        base_url = log_path.read_text().split("Serving at ")[1].split()[0]

        def get_page(path="search?q=dark+matter"):
            return session.get(base_url + path, timeout=60)

        yield home, log_path, get_page, process
    finally:
        process.terminate()
        process.wait()
    assert not is_solr_running(replace(home_settings, home=home))


def find_solr_pid(home):
    option = f"-Dsolr.solr.home={home}/solr"
    processes = psutil.process_iter(["cmdline"])
    (pid,) = (process.pid for process in processes if option in (process.info["cmdline"] or ()))
    return pid


def wait_until_available(get_page):
    """Return True once the portal answers 200, or False after two minutes of 503."""
    for _ in range(240):
        if (status := get_page().status_code) == 200:
            return True
        assert status == 503
        time.sleep(0.5)
    return False


def test_links_keep_the_path_prefix_and_requests_are_logged(demo):
    _, log_path, get_page, _ = demo
    links = re.findall(r'(?:href|src|action)="(/[^"]*)"', get_page().text)
    assert len(links) > 50
    assert [link for link in links if not link.startswith("/library/")] == []
    assert "/papers/search" in log_path.read_text()


@pytest.mark.parametrize("signal_number", [signal.SIGSTOP, signal.SIGKILL])
def test_portal_answers_503_during_an_outage_and_recovers(demo, home_settings, signal_number):
    home, log_path, get_page, _ = demo
    assert wait_until_available(get_page)
    pid = find_solr_pid(home)
    os.kill(pid, signal_number)
    try:
        page = get_page()
    finally:
        if signal_number == signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)
    assert (page.status_code, "Retry-After" in page.headers) == (503, True)
    assert wait_until_available(get_page)
    with connect_to_solr(replace(home_settings, home=home)) as solr:
        assert solr.credentials[1] not in page.text + log_path.read_text()


def test_killed_command_leaves_neither_workers_nor_solr(demo):
    """It ends the demo, so it is the last test of this module."""
    home, _, _, process = demo
    remaining = [*psutil.Process(process.pid).children(recursive=True), psutil.Process(find_solr_pid(home))]
    process.kill()
    assert wait_until_exited(remaining)
