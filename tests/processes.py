"""Waiting for processes that are not children of the test."""

import psutil

from tests.polling import wait_until


def wait_until_exited(processes, timeout_seconds=120):
    """Return True once each of `processes` has exited, reaped or not, or False after `timeout_seconds`."""
    return wait_until(lambda: not any(map(_is_alive, processes)), timeout_seconds)


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
