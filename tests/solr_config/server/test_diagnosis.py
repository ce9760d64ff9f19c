"""Recognizing a lack of heap or disk space in Solr's logs."""

import pytest

from facetry.errors import SolrUnavailableError
from solr_config.server import lifecycle
from solr_config.server.diagnosis import HEAP_ADVICE, describe_resource_shortage


def format_gc_log(interval_seconds):
    return "".join(
        f"[{interval_seconds * index:.3f}s] GC(1) Pause Full (Ergonomics) 47M->46M(48M) 400.123ms\n"
        for index in range(12)
    )


@pytest.mark.parametrize(
    ("file_name", "content", "expected"),
    [
        (
            "console.log",
            "Terminating due to java.lang.OutOfMemoryError: Java heap space\n",
            "FACETRY_SOLR_HEAP",
        ),
        ("console.log", "java.lang.OutOfMemoryError: GC overhead limit exceeded\n", "FACETRY_SOLR_HEAP"),
        ("gc.log", format_gc_log(0.5), "FACETRY_SOLR_HEAP"),
        ("gc.log", format_gc_log(60), ""),
        ("gc.log", format_gc_log(0.5) + "[900.000s] GC(13) Pause Young (Normal) 30M->9M(48M) 2.0ms\n", ""),
        ("solr.log", "Caused by: java.io.IOException: No space left on device\n", "disk was full"),
    ],
    ids=["out of memory", "overhead limit", "stalled", "rare pauses", "recovered", "full disk"],
)
def test_shortage_is_recognized(tmp_path, file_name, content, expected):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / file_name).write_text(content)
    advice = describe_resource_shortage(tmp_path)
    assert expected in advice if expected else not advice


def test_running_solr_writes_a_gc_log_and_has_no_resource_shortage(home_settings, solr):
    assert (home_settings.home / "solr" / "logs" / "gc.log").read_text().startswith("[")
    assert not describe_resource_shortage(home_settings.home / "solr")


def test_solr_error_includes_the_heap_advice(home_settings, solr, monkeypatch):
    monkeypatch.setattr(lifecycle, "describe_resource_shortage", lambda solr_home: HEAP_ADVICE)
    with (
        pytest.raises(SolrUnavailableError, match=r"cannot be reached\. Solr's heap is too small"),
        lifecycle.acquire_local_solr(home_settings),
    ):
        raise SolrUnavailableError("Solr cannot be reached.")
