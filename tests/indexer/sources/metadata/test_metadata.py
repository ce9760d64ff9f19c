"""Tests of author, identifier, date and language parsing."""

import pytest

from indexer.sources.metadata import authors, dates, identifiers, languages


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann B. Doe Jr., Bo Roe", "Doe, Ann B. Jr.|Roe, Bo"),
        ("Ann Doe, Jr., Bo Roe and Cy Poe", "Doe, Ann Jr.|Roe, Bo|Poe, Cy"),
        ("A. Doe (1 and 2), B. Roe (2) ((1) Here, There, (2) Elsewhere)", "Doe, A.|Roe, B."),
        ("A. Doe, B. Roe (for the XYZ Collaboration)", "Doe, A.|Roe, B.|XYZ Collaboration"),
        (
            "The XYZ collaboration:A. Doe, et al. (9 additional authors not shown)",
            "XYZ Collaboration|Doe, A.",
        ),
        ("ABC Collaboration and XYZ Collaboration", "ABC Collaboration|XYZ Collaboration"),
        ("A. Doe, Heart and Lung Study Group", "Doe, A.|Heart and Lung Study Group"),
        (r"Jos\'e D\"oe, \v{S}imun R{\o}e, Mar\'{\i}a Po\l ka", "Döe, José|Røe, Šimun|Połka, María"),
        ("Ann van der Doe, Bo De Roe,\n  Ben Poe", "van der Doe, Ann|De Roe, Bo|Poe, Ben"),
        ("Doe J., Roe K.L.", "Doe, J.|Roe, K.L."),
        ("Doe, J., Van Roe, K.-L., & Poe, M.", "Doe, J.|Van Roe, K.-L.|Poe, M."),
        ("Doe J.; Roe K.", "Doe, J.|Roe, K."),
        ("Doe JK, de la Roe L, O'Poe RE.", "Doe, JK|de la Roe, L|O'Poe, RE."),
        ("Doe Roe, Ann B. (5897); Poe, Cy (5719)", "Doe Roe, Ann B.|Poe, Cy"),
        ("Doe Roe, Ann Bo and Poe, Cy", "Doe Roe, Ann Bo|Poe, Cy"),
        ("Doe, Ann, Roe, Bo", "Doe, Ann|Roe, Bo"),
        ("Doe, Ann\nRoe, Bo", "Doe, Ann|Roe, Bo"),
        ("Ann Doe<sup>1,2</sup>, Bo Roe<sup>a</sup>", "Doe, Ann|Roe, Bo"),
        ("Ann Doe1*, Bo Roe2", "Doe, Ann|Roe, Bo"),
        ("Ann Doe, Solo, Bo Roe, Cy Poe", "Doe, Ann|Solo|Roe, Bo|Poe, Cy"),
        ("Roe, Bo;Doe, Ann, PhD, RN;Poe, Cy, MD", "Roe, Bo|Doe, Ann|Poe, Cy"),
        ("Ann Doe, MD, PhD, Bo Roe, RN, Cy Poe PhD", "Doe, Ann|Roe, Bo|Poe, Cy"),
        ("Doe, RN, van Roe, MD; Doe Poe, MA", "Doe, RN|van Roe, MD|Doe Poe, MA"),
        (
            "Ann B Doe; Bo Roe; Cy POE; null null; null Solo; Di Null",
            "Doe, Ann B|Roe, Bo|POE, Cy|Solo|Null, Di",
        ),
        ("Mou LI, Roe JA, Heart Study Group", "Mou, LI|Roe, JA|Heart Study Group"),
        ("Doe A., Van Der Roe J.-P., Poe Jr. J.", "Doe, A.|Van Der Roe, J.-P.|Poe, J. Jr."),
        ("张三, 李四", "张三|李四"),
        ("[No author name available]", ""),
    ],
)
def test_parse_author_list(text, expected):
    assert "|".join(author.name for author in authors.parse_author_list(text)) == expected


@pytest.mark.parametrize(
    ("text", "family", "given"),
    [
        ("G Doe", "Doe", "G"),
        ("J M Doe Roe", "Doe Roe", "J M"),
        ("Doe, R H", "Doe", "R H"),
        ("Doe J", "Doe", "J"),
        ("DOE JK", "DOE", "JK"),
        ("Doe, Ann, PhD, RN", "Doe", "Ann"),
        ("van der Doe, null", "van der Doe", ""),
        ("Mou LI", "LI", "Mou"),
        ("A.B.Doe", "Doe", "A.B."),
        ("Doe, Ann, 1900-1980", "Doe", "Ann"),
        ("Иванов Иван Иванович", "Иванов", "Иван Иванович"),
    ],
)
def test_parse_author_names_splits_family_and_given(text, family, given):
    assert [(author.family, author.given) for author in authors.parse_author_names([text])] == [
        (family, given)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://doi.org/10.1000/AB%2Fc?via=x", ("doi", "10.1000/ab/c")),
        ("doi:10.1000/a(1)2.", ("doi", "10.1000/a(1)2")),
        ("arXiv:2401.01234v3 [hep-th]", ("arxiv", "2401.01234")),
        ("https://arxiv.org/pdf/math.GT/0309136v2.pdf", ("arxiv", "math/0309136")),
        ("10.48550/arXiv.2401.01234", ("arxiv", "2401.01234")),
        ("https://pubmed.ncbi.nlm.nih.gov/12345678/", ("pmid", "12345678")),
        ("PMID: 12", ("pmid", "12")),
        ("https://pmc.ncbi.nlm.nih.gov/articles/PMC123/", ("pmcid", "PMC123")),
        ("2024", None),
        ("1234.5678", None),
        ("dark matter 10.1000/x", None),
    ],
)
def test_parse_identifier(text, expected):
    assert identifiers.parse_identifier(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024/05/17/", "2024-05-17"),
        ("2024///", "2024"),
        ("2024-05-17T10:00:00Z", "2024-05-17"),
        ("20240517", "2024-05-17"),
        ("17.05.2024", "2024-05-17"),
        ("5/17/2024", "2024-05-17"),
        ("01/02/2024", "2024"),
        ("May 17, 2024", "2024-05-17"),
        ("Fri, 17 May 2024 10:00:00 GMT", "2024-05-17"),
        ("1990 May-Jun", "1990-05"),
        ("Summer 1990", "1990"),
        ("2023-02-30", "2023-02"),
        ("01.02.2024", "2024-02-01"),
        ("2024.0", "2024"),
        ("in press", ""),
    ],
)
def test_normalize_date(text, expected):
    assert dates.normalize_date(text) == expected


def test_normalize_language():
    assert list(map(languages.normalize_language, ["ger", "English; French", "pt-BR", "und", ""])) == [
        "de",
        "en",
        "pt",
        "",
        "",
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Doe, Jr., Ann", ("Doe", "Ann", "Jr.")),
        ("Doe, Ann Jr", ("Doe", "Ann", "Jr")),
        ("Doe JK 3rd", ("Doe", "JK", "3rd")),
        ("Doe III J.K.", ("Doe", "J.K.", "III")),
        ("Ann Doe, Jr.", ("Doe", "Ann", "Jr.")),
        ("Doe, IV", ("Doe", "IV", "")),
    ],
)
def test_parse_author_names_separates_suffix(name, expected):
    [author] = authors.parse_author_names([name])
    assert (author.family, author.given, author.suffix) == expected
    assert authors.parse_author_names([author.name]) == (author,)
