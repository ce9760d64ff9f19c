"""Tests of directory traversal, archives, limits and streaming."""

import bz2
import gzip
import io
import zipfile

import pytest

from facetry import limits
from facetry.errors import InputError
from facetry.models.record import Record, Rejection
from facetry.text import encoding
from indexer.sources.files import get_total_size, read_paths

PAPER = b'{"title": "A"}\n'


def make_zip(content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inside", content)
    return data.getvalue()


def test_read_paths_walks_directory_and_reports_progress(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    (tmp_path / "dangling").symlink_to(tmp_path / "nowhere")
    for name, content in {
        "a.zip": make_zip(PAPER),
        "b\n.png": b"\x89PNG\0",
        ".hidden": PAPER,
        "sub/c": PAPER,
    }.items():
        (tmp_path / name).write_bytes(content)
    byte_counts = []
    first, image, link, last = read_paths([tmp_path], on_bytes=byte_counts.append)
    assert first == last == Record(title="A")
    assert image.location.endswith("b?.png")
    assert "cannot be opened" in link.reason
    assert sum(byte_counts) == get_total_size([tmp_path])


def test_read_paths_validates_arguments_before_reading(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        read_paths([tmp_path, tmp_path / "nowhere"])
    with pytest.raises(InputError, match="Choose from: abstract"):
        read_paths([tmp_path], {"heading": "Title"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"<eSearchResult></eSearchResult>", "harvest pubmed"),
        (b"1. J Cells. 2019.\n\nA title.\n\nPMID: 7\n", "export it as RIS"),
        (make_zip(PAPER)[:-30], "damaged"),
        (make_zip(make_zip(make_zip(make_zip(make_zip(PAPER))))), "nested"),
        (b"<feed><entry>" + b"<a>" * 300, "depth"),
    ],
    ids=range(7),
)
def test_unsupported_file_is_rejected_with_cause(read_file, content, cause):
    [rejection] = read_file(content)
    assert cause in rejection.reason


@pytest.mark.parametrize("compression_level", [1, 5, 9])
def test_bzip2_is_unpacked_at_any_compression_level(read_file, compression_level):
    assert read_file(bz2.compress(PAPER, compression_level)) == [Record(title="A")]


@pytest.mark.parametrize("compress", [gzip.compress, make_zip])
def test_archive_over_expansion_limit_is_rejected(read_file, monkeypatch, compress):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 1000)
    [rejection] = read_file(compress(PAPER + b" " * 2_000_000))
    assert "times its size" in rejection.reason


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        ('{"title": "A"}\n{"title": "', "x"),
        ('[{"title": "', "x"),
        ("TY  - JOUR\n", "KW  - x\n"),
        ("@misc{a,\n", "b={x},\n"),
        ('title,year\n"', "x\n"),
        ("<feed><entry>", "<a/>"),
    ],
)
def test_record_over_size_limit_is_rejected(read_file, monkeypatch, start, filler):
    monkeypatch.setattr(limits, "MAX_RECORD_SIZE", 1000)
    assert "larger than the limit" in read_file(start + filler * 30_000)[-1].reason


def test_truncated_gzip_yields_leading_records(read_file):
    papers = b"".join(b'{"title": "%d"}\n' % number for number in range(2000))
    *records, rejection = read_file(gzip.compress(papers)[:-500])
    assert [record.title for record in records] == [str(number) for number in range(len(records))] != []
    assert "cut short" in rejection.reason


def test_xml_external_entity_is_not_resolved(read_file, tmp_path):
    (tmp_path / "private").write_text("private words")
    doctype = f'<!DOCTYPE feed [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    [entry] = read_file(f"{doctype}<feed><entry><title>A &x;</title></entry></feed>")
    assert isinstance(entry, Rejection)
    assert "private words" not in entry.reason


@pytest.mark.parametrize(
    ("start", "record", "end"),
    [
        ("", '{"title": "%s"}\n', ""),
        ('[{"title": "A"}', ',{"title": "%s"}', "]"),
        ("", "TY  - JOUR\nTI  - %s\nER  - \n", ""),
        ("title,year\n", "%s,2020\n", ""),
        ("<feed>", "<entry><title>%s</title></entry>", "</feed>"),
    ],
)
def test_large_file_is_streamed(tmp_path, monkeypatch, start, record, end):
    monkeypatch.setattr(encoding, "SAMPLE_SIZE", 4096)
    title, path, byte_counts = "é漢" * 500, tmp_path / "large", []
    path.write_text(start + record % title * 400 + end, encoding="utf-8")
    entries = read_paths([path], on_bytes=byte_counts.append)
    next(entries)
    assert sum(byte_counts) < path.stat().st_size / 2
    assert [entry.title for entry in entries].count(title) >= 399
