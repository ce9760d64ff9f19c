"""arXiv's metadata formats in OAI-PMH responses."""

import io

import pytest

from facetry.models.record import Author
from indexer.sources.formats.xml.oai_pmh import read_oai_pmh

LONG_COMMENT = "31 pages, 12 figures, lecture notes for a summer school, with exercises and their solutions"


def read_record(metadata, oai_id="oai:arXiv.org:2302.00042"):
    header = f"<header><identifier>{oai_id}</identifier></header>"
    xml = f"<OAI-PMH><record>{header}<metadata>{metadata}</metadata></record></OAI-PMH>"
    (record,) = read_oai_pmh(io.BytesIO(xml.encode()), "response.xml")
    return record


def make_dublin_core(*descriptions, identifiers=("http://arxiv.org/abs/2302.00042",)):
    elements = [f"<description>{text}</description>" for text in descriptions]
    elements += [f"<identifier>{text}</identifier>" for text in identifiers]
    return f"<dc><title>Halos</title>{''.join(elements)}</dc>"


@pytest.mark.parametrize(
    ("versions", "is_withdrawn"),
    [
        ([("90kb", ""), ("0kb", "I")], True),
        ([("90kb", ""), ("0kb", "")], True),
        ([("90kb", ""), ("1kb", "I")], True),
        ([("90kb", ""), ("0kb", "I"), ("95kb", "D")], False),
        ([("0kb", "H")], False),
        ([("10kb", "")], False),
    ],
)
def test_withdrawal_is_read_from_the_last_version(versions, is_withdrawn):
    elements = "".join(
        f"<version><size>{size}</size><source_type>{source_type}</source_type></version>"
        for size, source_type in versions
    )
    record = read_record(
        f"<arXivRaw>{elements}<title>Halos</title><comments>A sign error</comments></arXivRaw>"
    )
    assert record.retracted == is_withdrawn


@pytest.mark.parametrize("label", ["", "Comment: "])
def test_arxiv_comment_is_a_note_and_never_the_abstract(label):
    record = read_record(make_dublin_core("We count halos.", label + LONG_COMMENT))
    assert (record.abstract, record.retracted) == ("We count halos.", False)
    assert read_record(make_dublin_core("We count halos.", f"{label}Withdrawn due to an error")).retracted


def test_collaboration_is_one_name():
    author = "<author><keyname>Collaboration</keyname><forenames>The Halo</forenames></author>"
    record = read_record(f"<arXiv><authors>{author}</authors><title>Halos</title></arXiv>")
    assert record.authors == (Author("Halo Collaboration"),)


def test_longest_description_of_another_repository_is_the_abstract():
    assert read_record(make_dublin_core("Thesis", LONG_COMMENT), "oai:example.org:1").abstract == LONG_COMMENT


@pytest.mark.parametrize(
    "metadata",
    [
        "<arXivRaw><title>Halos</title><journal-ref>Nucl. Phys. B 812, 45 (2023)</journal-ref></arXivRaw>",
        "<arXivOld><title>Halos</title><journal-ref>Nucl. Phys. B 812, 45 (2023)</journal-ref></arXivOld>",
        make_dublin_core(
            identifiers=["http://arxiv.org/abs/2302.00042", "Nucl. Phys. B 812, 45 (2023)", "doi:10.1000/x"]
        ),
    ],
    ids=["arXivRaw", "arXivOld", "oai_dc"],
)
def test_journal_reference_is_split_into_its_fields(metadata):
    record = read_record(metadata)
    assert (record.journal, record.volume, record.pages) == ("Nucl. Phys. B", "812", "45")
