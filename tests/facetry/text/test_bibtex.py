"""Tests of the conversion of TeX in BibTeX values and author names."""

import pytest

from facetry.text.bibtex import convert_bibtex_to_text, convert_tex_name
from facetry.text.markup import to_readable_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"{The} {{DNA}} of M{\"u}ller \& co", "The DNA of Müller & co"),
        (r"{Mass $M_{\odot}$} in \emph{E. coli}", r"Mass $M_{\odot}$ in E. coli"),
        (r"a{\textendash}b, \textless{}5\%", "a–b, <5%"),
        (r"\ce{H2O} and {\alpha}s", r"\ce{H2O} and {\alpha}s"),
        (r"10\textsuperscript{5} t of CO\textsubscript{2}", "10⁵ t of CO₂"),
        (r"Kr\d{s}\d{n}a", "Krṣṇa"),
    ],
)
def test_convert_bibtex_to_text(text, expected):
    assert convert_bibtex_to_text(text) == expected


@pytest.mark.parametrize("convert", [convert_bibtex_to_text, convert_tex_name, to_readable_text])
def test_accents_are_converted_identically_in_bibtex_names_and_abstracts(convert):
    source = r"Mar\'{\i}a Y{\i}ld{\i}z, Erd\H{o}s, \v{S}imun Bj\o rn, Fran\c cois Gau{\ss}"
    assert convert(source) == "María Yıldız, Erdős, Šimun Bjørn, François Gauß"
