"""Tests of sentence splitting, heading detection and language detection."""

import pytest

from indexer.annotate.segmentation.language_detection import is_english
from indexer.annotate.segmentation.sentences import SentenceSegment, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Author A et al. (2010) saw it in Fig. 2.", "We do not."],
        ["It was seen by Author A et al.", "We confirm it."],
        ["The mass is 3.5 kg, i.e. Small.", "Is it?", "Yes!"],
        ["It melts at 300 K.", "Cooling restores it."],
        [
            "We use the Vera C. Rubin Observatory and work by J. R. Author.",
            "Patients took vitamin D.",
            "Levels rose.",
        ],
        ["It was predicted [Author et al., Phys. Rev. A, 2024].", "See Phys. Rev. A 103, 1 for more."],
        ["E. coli grew in the U.S. Midwest.", "mRNA levels fell.", "25 mice died."],
        ["There are two steps.", "(i) We heat it.", "(ii) We cool it."],
        ["It is 0.6 (stat.) + 0.1 (syst.).", "That is small."],
        ["第一句。", "第二句。"],
    ],
)
def test_split_sentences_finds_boundaries(sentences):
    assert [segment.text for segment in split_sentences(" ".join(sentences))] == sentences


def test_split_sentences_handles_missing_space_after_period():
    assert [segment.text for segment in split_sentences("It was detected.The gas is cold.")] == [
        "It was detected.",
        "The gas is cold.",
    ]


def test_formula_is_one_span_and_never_ends_sentence():
    first, second = split_sentences(r"In $\Lambda$CDM, H$_2$O has $n! A = 1. B$ and $x=1.$ We stop.")
    assert [first.text[start:end] for start, end in first.formula_spans] == [
        "ΛCDM",
        "H₂O",
        "n!A = 1.B",
        "x = 1",
    ]
    assert second == SentenceSegment("We stop.")


@pytest.mark.parametrize(
    ("abstract", "expected"),
    [
        ("Context. Stars form. They die. Aims. We ask why.", ["Context.", "", "Aims."]),
        (r"\textit{Aims.} We ask. {\bf Methods.} We look.", ["Aims.", "Methods."]),
        ("Main outcome measures: Pain.RESULTS: It fell.", ["Main outcome measures:", "RESULTS:"]),
        ("Design: Population study. Main Results: None seen", ["Design:", "Main Results:"]),
        ("Background Pain is common. Methods Nurses asked.", ["Background", "Methods"]),
        ("<title>Abstract</title><p>Stars form.</p>", [""]),
        ("AIMS: To look. AREAS COVERED: Drugs.", ["AIMS:", "AREAS COVERED:"]),
        (
            "<sec><title>Aims</title><p>To look</p></sec><sec><title>Results</title><p>None</p></sec>",
            ["Aims:", "Results:"],
        ),
        ("Objective Bayesian analysis is old. Two things matter: mass and age.", ["", ""]),
    ],
)
def test_split_sentences_separates_headings(abstract, expected):
    segments = split_sentences(abstract)
    assert [segment.heading for segment in segments] == expected
    assert not any(segment.heading and segment.text.startswith(segment.heading) for segment in segments)


@pytest.mark.parametrize(
    "boilerplate",
    [
        "Copyright © 2011 Example Ltd. All rights reserved.",
        "© 2014 The Authors. Example Press, Basel.",
        "Trial registration: NCT00000000. It began in May.",
        "This trial is registered with a registry.",
        "(ABSTRACT TRUNCATED AT 250 WORDS)",
    ],
)
def test_trailing_notice_is_boilerplate(boilerplate):
    body, *trailing_segments = split_sentences("The signal was registered with a diode. " + boilerplate)
    assert not body.is_boilerplate
    assert trailing_segments
    assert all(segment.is_boilerplate for segment in trailing_segments)


def test_leading_copyright_does_not_mark_next_sentence_as_boilerplate():
    segments = split_sentences(
        "© 2019 Example B.V. Graphene is the thinnest of all the materials that we know. We bend it."
    )
    assert [segment.is_boilerplate for segment in segments] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "expected"), [("", []), (" \n", []), ("Results.", [SentenceSegment("Results.")])]
)
def test_split_sentences_handles_empty_or_heading_only_text(text, expected):
    assert split_sentences(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Dark matter",
        "Anti-de Sitter van der Waals fluids",
        "La₂CuO₄ at Los Alamos",
        "B → Kμμ, αβγδ, ΛCDM",
        "We observe 北京 from space.",
        "",
    ],
)
def test_is_english_accepts_english_names_and_formulas(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Nous étudions la matière noire dans les galaxies naines.",
        "Wir untersuchen die Dunkle Materie in Zwerggalaxien.",
        "Estudiamos la materia oscura en las galaxias enanas.",
        "Studiamo la materia oscura nella galassia.",
        "我们研究矮星系中的暗物质 (dark matter)。",
        "Мы изучаем тёмную материю в карликовых галактиках.",
        "Μελετάμε τη σκοτεινή ύλη.",
    ],
)
def test_is_english_rejects_other_languages(text):
    assert not is_english(text)
