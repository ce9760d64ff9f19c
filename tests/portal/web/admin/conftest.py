"""Clients that request /admin as a browser without JavaScript would."""

import re
from dataclasses import replace

import pytest

from portal.web.admin import job_runner
from portal.web.app import create_app
from solr_config.server.state import lock_file

PASSWORD = "correct horse ☃"


class AdminClient:
    """A test client that adds the CSRF token to every form that it posts."""

    def __init__(self, settings, solr):
        self.password, self.home = PASSWORD, settings.home
        self.app = create_app(replace(settings, admin_password=PASSWORD), solr)
        self.client = self.app.test_client()
        self.get = self.client.get

    def post(self, path, **form):
        token = re.search('name="token" value="(.*?)"', self.get("/admin").text)[1]
        return self.client.post(path, data={"token": token, **form})

    def log_in(self):
        assert self.post("/admin/login", password=PASSWORD).status_code == 303
        return self

    def wait_for_job(self, name):
        """Wait for the latest job of the collection `name` to end, and return the page that it leads to."""
        with lock_file(self.home / "admin" / name / "running.lock"):
            pass
        return self.get(f"/admin/collections/{name}/progress", follow_redirects=True)


@pytest.fixture
def anonymous_client(home_settings, tmp_path, create_review_collection):
    """A client without a session, on a home that has only the collection "review", and no Solr."""
    create_review_collection(tmp_path)
    return AdminClient(replace(home_settings, home=tmp_path), None)


@pytest.fixture
def admin_client(anonymous_client):
    return anonymous_client.log_in()


@pytest.fixture
def solr_admin_client(home_settings, solr):
    """A client with a session, on the shared home and its Solr."""
    return AdminClient(home_settings, solr).log_in()


@pytest.fixture
def started_commands(monkeypatch, home_settings, tmp_path):
    """The arguments of each job, after `-c NAME`. Its process only waits, until the test has ended."""
    commands, names = [], set()

    def build_idle_command(collection_name, arguments):
        commands.append(arguments)
        names.add(collection_name)
        return ["sleep", "600"]

    monkeypatch.setattr(job_runner, "build_job_command", build_idle_command)
    yield commands
    for name in names:
        if job := job_runner.JobRunner(replace(home_settings, home=tmp_path)).get_running_job(name):
            job.terminate()
