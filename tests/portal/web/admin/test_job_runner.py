"""Jobs are detached from the worker that starts them, and every worker sees them."""

import os
from dataclasses import replace

import psutil
import pytest

from portal.web.admin import job_runner
from portal.web.admin.job_runner import JobRequest, JobRunner
from solr_config.server.state import lock_file


@pytest.fixture
def run_script(home_settings, tmp_path, monkeypatch):
    """A function that starts a shell script as a job, and returns a getter of it from another runner."""
    settings = replace(home_settings, home=tmp_path)
    monkeypatch.setattr(job_runner, "build_job_command", lambda name, arguments: ["sh", "-c", *arguments])

    def start_job(script, **options):
        JobRunner(settings).start_job("review", JobRequest("Script", [script], **options))
        return lambda: JobRunner(settings).get_latest_job("review")

    return start_job


def wait_for_job(get_job):
    with lock_file(get_job().directory / "running.lock"):
        pass
    return get_job()


def test_job_is_detached_and_another_worker_can_stop_it(run_script):
    get_job = run_script("exec sleep 600")
    process = psutil.Process(int((get_job().directory / "pid").read_text()))
    assert get_job().is_running and os.getsid(process.pid) != os.getsid(0)
    assert process not in psutil.Process().children(recursive=True)
    get_job().terminate()
    assert wait_for_job(get_job).was_stopped


@pytest.mark.parametrize("exit_status", [0, 1])
def test_result_is_recorded_and_the_upload_deleted(run_script, tmp_path, exit_status):
    (upload_directory := tmp_path / "an upload; $(id)").mkdir()
    get_job = run_script(
        f"echo out; echo err >&2; exit {exit_status}", temporary_directory=str(upload_directory)
    )
    job = wait_for_job(get_job)
    assert (job.has_succeeded, job.was_stopped) == (exit_status == 0, False)
    assert [event.text for event in job.read_events()] == ["out", "err"]
    assert not upload_directory.exists()


def test_job_without_a_status_file_is_reported_as_stopped(run_script):
    get_job = run_script("true")
    (wait_for_job(get_job).directory / "status").unlink()
    assert (get_job().was_stopped, get_job().has_succeeded) == (True, False)
