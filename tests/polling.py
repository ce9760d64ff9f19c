"""Polling for a condition that another process or thread makes true."""

import time


def wait_until(predicate, timeout_seconds, interval_seconds=0.05):
    """Return True once `predicate()` is true, or False after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not predicate():
        if time.monotonic() > deadline:
            return False
        time.sleep(interval_seconds)
    return True
