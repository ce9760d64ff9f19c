"""Which pairs of records are one paper, through the importer and the store."""

import pytest
from msgspec.structs import replace

from facetry.models.record import Author, Paragraph
from indexer.deduplication.comparison import compare_records
from indexer.deduplication.evidence import extract_features
from indexer.store.linkage.review import list_doubtful_pairs
from tests.indexer.deduplication.samples import (
    CITATION,
    LONG_ABSTRACT,
    PAPER,
    RETRACTION_NOTICE,
    TEAM,
    TITLE,
    make_authors,
)
from tests.indexer.store.operations import import_entries

PREPRINT = {"arxiv": "1901.00001", "doi": "10.48550/arxiv.1901.00001", "date": "2018-12"}
COCHRANE = TEAM | {"journal": "Cochrane Database Syst Rev", "pages": "CD000001"}
SUPPLEMENT = CITATION | TEAM | {"issue": "Suppl 2", "pages": "S31", "doi": "10.1/supplement"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"doi": "10.1/a"}, {"doi": "10.1/a", "title": f"{TITLE}: a survey", "authors": ()}),
        ({"pmid": "5"}, {"pmid": "5", "title": "[Translated]"}),
        ({"arxiv": "2001.00001", "doi": "10.48550/x"}, {"arxiv": "2001.00001", "doi": "10.1/b"}),
        ({"id": "1"}, {"id": "77", "title": f"{TITLE.upper()}.", "authors": (Author("Áuthor", "Anon"),)}),
        ({"doi": "10.1/a"}, {"authors": (), "date": "", "full_text": (Paragraph("Body."),)}),
        (CITATION, {"journal": "J. Sampl. Phys. (Oslo)", "volume": "45 Pt 1", "pages": "10-9"}),
        (CITATION, {"journal": "JSP"}),
        (CITATION, CITATION | {"journal": "Its translated name"}),
        (CITATION, {"journal": "CoRR", "volume": "abs/2001.00001"}),
        (CITATION | {"pages": "1-12"}, CITATION | {"pages": "345"}),
        (make_authors("Ann Bo"), make_authors("AB")),
        (make_authors("Ann-Bo"), make_authors("Annbo")),
        (make_authors("Tim B. Jr."), make_authors("TIMOTHY")),
        (make_authors("A. Bo"), make_authors("Bo")),
        ({"title": f"{TITLE} with H$^{{+}}$"}, {"title": f"{TITLE} with H(+)"}),
        ({}, {"title": f"RETRACTED: {TITLE}", "abstract": RETRACTION_NOTICE}),
        (CITATION, CITATION | {"volume": "46"}),
        (CITATION, CITATION | {"issue": "3"}),
        (CITATION, CITATION | {"date": "2021"}),
        (CITATION, CITATION | {"date": "2002"}),
        (CITATION, {"journal": "Its translated name", "volume": "45"}),
        (CITATION, CITATION | {"pages": "10", "title": TITLE.replace("nearby", "local")}),
        (
            TEAM | {"title": "Oedema after oesophageal surgery"},
            TEAM | {"title": "Edema after esophageal surgery"},
        ),
        (CITATION, CITATION | {"pages": "Suppl-19"}),
        (CITATION, CITATION | {"pages": "16-19"}),
        (CITATION, CITATION | {"authors": (Author("Other", "B."),)}),
        (CITATION, CITATION | {"authors": (Author("The Sample Study Group"),)}),
        (CITATION, CITATION | {"title": "Rotationskurven naher Zwerggalaxien"}),
        (CITATION, CITATION | {"title": TITLE.replace("curves", "curvs"), "authors": ()}),
        (CITATION, CITATION | {"title": f"{TITLE}: a survey"}),
        (CITATION | {"doi": "10.1/a"}, CITATION | {"doi": "10.1/b"}),
        (CITATION | {"date": "2021"}, {"journal": "J Sample Phys", "pages": "1-10"}),
        ({}, {"title": f"[{TITLE}]. [Review] [12 refs] [French]"}),
        ({}, {"title": f"{TITLE}.[Erratum appears in J Sample Phys. 2021;46(1):5]"}),
        ({"authors": (Author("Sørensen", "A."),)}, {"authors": (Author("Sorensen", "A."),)}),
        ({"authors": (Author("Müller", "A."),)}, {"authors": (Author("Mueller", "A."),)}),
        ({"authors": (Author("Wang", "Lei"),)}, {"authors": (Author("Lei", "Wang"),)}),
        ({"authors": (Author("Pośpiech", "A."),)}, {"authors": (Author("Poœpiech", "A."),)}),
        ({"authors": (Author("Kożuch", "A."),)}, {"authors": (Author("Ko z żuch", "A."),)}),
        ({"title": f"{TITLE} in Łódź"}, {"title": f"{TITLE} in £ódŸ"}),
        ({"title": f"{TITLE} in Hα"}, {"title": f"{TITLE} in HÎ±"}),
        ({"title": "Вращение карликовых галактик"}, {"title": "Âðàùåíèå êàðëèêîâûõ ãàëàêòèê"}),
        ({"title": f"{TITLE} at spin 12 and mc2"}, {"title": f"{TITLE} at spin 1/2 and mc²"}),
        ({"title": rf"{TITLE} in $\mathrm{{H}}\alpha$"}, {"title": f"{TITLE} in Hα"}),
        (PREPRINT, CITATION | {"doi": "10.1/a"}),
        ({"doi": "10.1101/2019.01.02.123456", "date": "2019"}, CITATION | {"doi": "10.1/a"}),
        (
            PREPRINT | {"abstract": LONG_ABSTRACT},
            CITATION | {"title": TITLE.replace("nearby", "local"), "abstract": LONG_ABSTRACT},
        ),
    ],
)
def test_duplicate_records_are_merged(store, first, second):
    report, _ = import_entries(store, replace(PAPER, **first), replace(PAPER, **second))
    assert (report.added, report.merged, store.count_papers()) == (1, 1, 1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"id": "1"}, {"id": "1", "title": "Phonons in graphene", "abstract": "They are quick."}),
        ({"id": "1", "title": f"{TITLE} I"}, {"id": "1", "title": f"{TITLE} II"}),
        (
            {"id": "1", "title": "Editorial"},
            {"id": "1", "title": "Editorial", "date": "2021", "abstract": ""},
        ),
        ({"doi": "10.1/book"}, {"doi": "10.1/book", "title": "Phonons in graphene"}),
        ({"doi": "10.1/book", "title": f"{TITLE} 1"}, {"doi": "10.1/book", "title": f"{TITLE} 2"}),
        ({"doi": "10.1/a"}, {"doi": "10.1/b"}),
        ({"pmid": "5"}, {"pmid": "6"}),
        ({"title": "Introduction"}, {"title": "Introduction", "journal": "Another book"}),
        ({}, {"date": "2021"}),
        ({}, {"authors": (Author("Other", "B."),)}),
        (make_authors("Yan"), make_authors("Yu")),
        (make_authors("Yan"), make_authors("Yang")),
        (make_authors("Ann B."), make_authors("AC")),
        (make_authors("Yan") | {"id": "1"}, make_authors("Yu") | {"id": "1", "abstract": ""}),
        (CITATION, {"volume": "46"}),
        (CITATION, {"journal": CITATION["journal"], "volume": "45", "issue": "3"}),
        (CITATION, CITATION | {"volume": "46", "date": "2021"}),  # a yearly report
        (CITATION | {"pages": "3"}, CITATION | {"pages": "3", "issue": "4"}),  # a regular column
        (CITATION | {"title": "Editorial"}, CITATION | {"title": "Editorial", "issue": "4"}),
        (CITATION | {"pages": "77"}, CITATION | {"pages": "77", "authors": (Author("Other", "B."),)}),
        (CITATION | {"pages": "77"}, CITATION | {"pages": "77", "title": f"{TITLE}: reply"}),
        (CITATION | TEAM, TEAM | {"title": f"Erratum: {TITLE}", "journal": CITATION["journal"]}),
        (CITATION | TEAM, TEAM | {"title": f"{TITLE} (vol 45, pg 10, 2020)", "volume": "45"}),
        (CITATION | TEAM, TEAM | {"journal": CITATION["journal"], "volume": "45", "pages": "S12"}),
        (TEAM, TEAM | {"title": f"Comment on '{TITLE}'"}),
        (TEAM, TEAM | {"title": f"{TITLE} II"}),
        (CITATION | {"pages": "77-79"}, CITATION | {"pages": "77-79", "authors": (Author("Other", "B."),)}),
        (TEAM, TEAM | {"title": f"{TITLE}: a follow-up"}),
        (TEAM | {"title": f"{TITLE} [part 1]"}, TEAM | {"title": f"{TITLE} [part 2]"}),
        (TEAM | {"title": f"{TITLE} in [CII]"}, TEAM | {"title": f"{TITLE} in [OIII]"}),
        (TEAM | {"title": "Hypertension after surgery"}, TEAM | {"title": "Hypotension after surgery"}),
        (TEAM | {"title": "Vaccines for hepatitis A"}, TEAM | {"title": "Vaccines for hepatitis B"}),
        (TEAM | {"title": "Outcome of arterial stents"}, TEAM | {"title": "Outcome of arterial stenosis"}),
        (COCHRANE | {"issue": "2"}, COCHRANE | {"date": "2021"}),
        (SUPPLEMENT, SUPPLEMENT | {"title": "Phonons in graphene"}),
        (SUPPLEMENT, SUPPLEMENT | {"title": TITLE.replace("nearby", "distant")}),
        (
            {"id": "a", "abstract": f"{LONG_ABSTRACT} Compliance rose."},
            {"id": "b", "abstract": f"{LONG_ABSTRACT} Compliance fell."},
        ),
        ({"abstract": LONG_ABSTRACT}, {"abstract": LONG_ABSTRACT.replace("26", "41")}),
        ({"pmid": "5", "doi": "10.1/a"}, {"pmid": "5", "doi": "10.1/b", "title": "Phonons in graphene"}),
        (PREPRINT | {"date": "2010"}, CITATION),
        (PREPRINT, PREPRINT | {"arxiv": "1901.00002", "doi": ""}),
        (CITATION, CITATION | {"pages": "900"}),
        (CITATION, {"journal": "Gut"}),
        (CITATION, {"volume": "46", "full_text": (Paragraph("Body."),)}),
        ({"publication_types": ("Conference Abstract",)}, {"publication_types": ("Journal Article",)}),
        ({"abstract": "Lumbar fusion costs money."}, {"abstract": "Screening intervals should shrink."}),
        (
            {"authors": (*PAPER.authors, Author("Doe", "B."))},
            {"authors": (*PAPER.authors, Author("Roe", "B."))},
        ),
        ({"title": f"B+ {TITLE}"}, {"title": f"B- {TITLE}"}),
        ({"title": f"{TITLE} at z < 2"}, {"title": f"{TITLE} at z > 2"}),
    ],
)
def test_distinct_papers_are_not_merged(store, first, second):
    report, _ = import_entries(store, replace(PAPER, **first), replace(PAPER, **second))
    assert (report.added, store.count_papers()) == (2, 2)


@pytest.mark.parametrize(
    ("fields", "pair_count"),
    [
        ({"pages": "900-909"}, 1),
        ({"pmid": "6"}, 1),
        ({"volume": "50", "pages": "900-909"}, 0),
        ({"pmid": ""}, 0),
    ],
)
def test_only_doubtful_pairs_are_listed_for_review(store, fields, pair_count):
    article = replace(PAPER, **CITATION, pmid="5")
    import_entries(store, article, replace(article, **{"pmid": ""} | fields))
    assert len(list_doubtful_pairs(store)) == pair_count


def test_comparison_is_symmetric():
    variants = [
        {},
        CITATION,
        TEAM,
        PREPRINT,
        COCHRANE,
        SUPPLEMENT,
        {"abstract": LONG_ABSTRACT},
        {"date": "2021"},
    ]
    variants += [{"title": f"Nearby {TITLE}"}, {"title": "Galaxies: rotation curves"}, {"id": "1"}]
    features = [
        extract_features(replace(PAPER, **base | changes)) for base in variants for changes in variants
    ]
    for index, first in enumerate(features):
        for second in features[:index]:
            assert compare_records(first, second) == compare_records(second, first)
