"""Which values a paper gets from its records."""

import pytest
from msgspec.structs import replace

from facetry.models.record import Amendment, Author
from indexer.deduplication.merge import merge_records
from indexer.store import papers
from tests.indexer.deduplication.samples import (
    CITATION,
    PAPER,
    RETRACTION_NOTICE,
    TITLE,
)
from tests.indexer.store.operations import import_entries, load_all_papers


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "other_fields",
    [
        {"journal": "Transactions of a Meeting with a Longer Name", "pages": "1000-1001"},
        {"journal": "arXiv preprint arXiv:2001.00001", "date": "2019-05-01", "doi": "10.48550/x"},
    ],
)
def test_citation_fields_come_from_one_record(store, other_fields, step):
    article = replace(PAPER, arxiv="2001.00001", doi="10.1/a", **CITATION)
    import_entries(store, *[article, replace(PAPER, arxiv="2001.00001", **other_fields)][::step])
    assert load_all_papers(store) == {"2001.00001": replace(article, id="2001.00001")}


def test_revision_in_another_journal_replaces_all_citation_fields(store):
    import_entries(store, replace(PAPER, id="x", **CITATION), replace(PAPER, id="x", journal="Gut"))
    assert papers.load_merged_record(store, "x") == replace(PAPER, id="x", journal="Gut")


@pytest.mark.parametrize(("record_id", "step"), [("", 1), ("", -1), ("x", 1)])
def test_retraction_sets_the_flag_and_keeps_the_text(store, record_id, step):
    paper = replace(PAPER, id=record_id, doi="10.1/a")
    notice = replace(paper, title=f"RETRACTED: {TITLE}", abstract=RETRACTION_NOTICE, retracted=True)
    import_entries(store, *[paper, notice][::step])
    (merged,) = load_all_papers(store).values()
    assert (merged.title, merged.abstract, merged.retracted) == (TITLE, PAPER.abstract, True)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("field", "damaged", "intact"),
    [
        ("abstract", "The energy is 12 mv2 in CO2.", "The energy is 1/2 mv² in CO₂."),
        ("title", "Spin 12 chains", r"Spin $\frac{1}{2}$ chains"),
        ("title", "SchrÃ¶dinger operators", "Schrödinger operators"),
        ("title", "Schr\ufffddinger operators", "Schrödinger operators"),
        ("title", f"{TITLE}. [Review] [12 refs]", TITLE),
        ("authors", (Author("Poœpiech", "A."),), (Author("Pośpiech", "A."),)),
        ("authors", (Author("Ko z żuch", "A."),), (Author("Kożuch", "A."),)),
        ("authors", (Author("Muller", "A."),), (Author("Müller", "A."),)),
        ("keywords", ("SchrÃ¶dinger",), ("Schrödinger",)),
    ],
)
def test_intact_value_replaces_its_damaged_copy(field, damaged, intact, step):
    records = [replace(PAPER, **{field: value}) for value in (damaged, intact)]
    assert merge_records(records[::step]) == records[1]


def test_merge_takes_the_union_of_amendments_and_trial_numbers():
    amendments = (Amendment("erratum", "2021;1:1"), Amendment("expression of concern", "2022;2:2"))
    records = [replace(PAPER, amendments=(amendments[n],), trial_numbers=(f"NCT0000000{n}",)) for n in (0, 1)]
    assert merge_records(records) == replace(
        PAPER, amendments=amendments, trial_numbers=("NCT00000000", "NCT00000001")
    )


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("reference", [{}, {"journal": "JSP", "journal_reference": "JSP, in press"}])
def test_article_takes_precedence_over_its_preprint(reference, step):
    article = replace(PAPER, doi="10.1/a", **CITATION)
    preprint = replace(
        PAPER, title=f"On the {TITLE}", date="2019-05-01", arxiv="1905.00001", doi="10.48550/x", **reference
    )
    merged = merge_records([preprint, article][::step])
    assert replace(merged, journal_reference="") == replace(article, arxiv="1905.00001")
