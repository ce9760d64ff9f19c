"""Tests of the conversion of HTML, MathML and LaTeX to Unicode."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from facetry.text.elements import convert_content_to_text
from facetry.text.latex import FORMULA_END, FORMULA_START
from facetry.text.markup import convert_html_to_text, to_readable_text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"H$_2$O and Fe$_{1-x}$Se", "H₂O and Fe₁₋ₓSe"),
        (r"$10^{-3}\,M_\odot$", "10⁻³ M☉"),
        (r"$\sqrt{s}=13$~TeV", "√s = 13 TeV"),
        (r"$\Lambda$CDM and \(\gamma\)-rays", "ΛCDM and γ-rays"),
        (r"M\"uller, Schr{\"o}dinger, Erd\H{o}s, Bj\o rn", "Müller, Schrödinger, Erdős, Bjørn"),
        (r"\emph{in situ} and {\it ab initio}", "in situ and ab initio"),
        (r"$z\sim 2$ or $\sim$10", "z ∼ 2 or ∼10"),
        (r"$T_{\rm eff}$ and $x^{1/2}$", "T_eff and x^(1/2)"),
        (r"$\frac{a+b}{2}$ and $\sqrt[3]{2}$", "(a+b)/2 and ³√2"),
        (r"$\log L = 3\pm1$ for $W^\pm$", "log L = 3 ± 1 for W±"),
        (r"$\mathbb{Z}_2$ at $30^\circ$", "ℤ₂ at 30°"),
        (r"5\% of ``cold'' gas, 2--4~km", "5% of “cold” gas, 2–4 km"),
        (r"10^{-3} cm^-2 of CO_2", "10⁻³ cm⁻² of CO₂"),
        (r"the \Euclid survey", "the Euclid survey"),
        (r"It costs $5, with $\alpha$ fixed", "It costs $5, with α fixed"),
        ("$10 km$ for $5 per cm^2 or $10", "10 km for $5 per cm² or $10"),
        ("$1/2^-$ and $0^+$", "1/2⁻ and 0⁺"),
        ("CO<sub>2</sub> in <i>E. coli</i> &amp; <b>yeast</b>", "CO₂ in E. coli & yeast"),
        ("&lt;i&gt;Homo&lt;/i&gt; at 5&#8201;&micro;m", "Homo at 5 µm"),
        ("<p>One.</p><p>Two.<br>Three.</p>", "One. Two. Three."),
        ("<jats:title>Aims</jats:title><jats:p>Ca<jats:sup>2+</jats:sup></jats:p>", "Aims: Ca²⁺"),
        ("<mml:math><mml:msup><mml:mi>x</mml:mi> <mml:mn>2</mml:mn></mml:msup></mml:math>", "x²"),
        (
            r"<alternatives><tex-math>\documentclass{a}\begin{document}$$\beta$$\end{document}</tex-math>"
            "<mml:math><mml:mi>β</mml:mi></mml:math></alternatives> decay",
            "β decay",
        ),
        ("line\n  break\u00a0and soft\u00adhyphen", "line break and softhyphen"),
    ],
)
def test_to_readable_text_converts_markup(source, expected):
    assert to_readable_text(source) == expected


@pytest.mark.parametrize(
    "text",
    [
        "p<0.05 and x>3",
        "if a<b and c>d",
        "the mean <p> and <111> axes",
        "50% of R&D at AT&T; see a&b;",
        "$5 and $10",
        r"C:\Users\name",
        "from US$ 5-$10 a day",
        "<script>alert(1)</script>",
        "the {111} facets and the set {a, b}",
        "snake_case, about ~5 and --verbose",
        "https://example.org/a_b?x=1&copy=2",
    ],
)
def test_to_readable_text_preserves_plain_text(text):
    assert to_readable_text(text) == text


@pytest.mark.parametrize(
    "fragment", ["{", "}", "$", r"\(", r"\frac", r"\hat{", "^{", "<i>", "<i ", "</b>", "&#", "$x^"]
)
def test_unbalanced_markup_loses_no_words(fragment):
    text = to_readable_text(f"first {fragment * 3000} last")
    assert text.startswith("first")
    assert "last" in text or fragment == r"\hat{"


MARKUP_FRAGMENTS = [
    *"{}$^_\\ a1<>&;[]~",
    FORMULA_START,
    FORMULA_END,
    r"\frac",
    r"\sqrt",
    r"\rm",
    r"\"",
    "<sub>",
    "</sub>",
    "<mml:math>",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(MARKUP_FRAGMENTS), max_size=25).map("".join))
def test_output_is_one_line_without_formula_marks(text):
    assert not {FORMULA_START, FORMULA_END, "\n"} & set(to_readable_text(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<jats:title>Abstract</jats:title><jats:title>Aim</jats:title> <jats:p>Go.</jats:p>", "Aim: Go."),
        ("10<sup>5</sup> CO<sub>2</sub> &amp; <i>E. coli</i>", "10⁵ CO₂ & E. coli"),
        ("&lt;p&gt;a&amp;lt;b&lt;/p&gt;", "a<b"),
        ("if a<b and c>d, <p> is R&D; &notaword;", "if a<b and c>d, <p> is R&D; &notaword;"),
        ("HbA<sub>1c</sub>, PM<sub>2.5</sub>, T<sub>c</sub>", "HbA₁c, PM₂.₅, T_c"),
        ("the mean <p> of <i>x</i>", "the mean <p> of x"),
        ("Text.<p>More.<ul><li>one<li>two</ul>", "Text.\nMore.\none\ntwo"),
        (r"<inline-formula> <tex-math>$\beta$ </tex-math></inline-formula>-decay", r"$\beta$-decay"),
    ],
)
def test_convert_html_to_text(text, expected):
    assert convert_html_to_text(text) == expected


@pytest.mark.parametrize(
    ("mathml", "expected"),
    [
        ("<mn>2</mn><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow></mfrac>", "2 1/(a+b)"),
        ("<msup><mrow/><mn>14</mn></msup><mi>N</mi>", "¹⁴N"),
        ("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>12</mn></mmultiscripts>", "¹²C"),
        ("<msub><mi>k</mi><mi>B</mi></msub> <mi>T</mi>", "k_B T"),
        ("<mover><mi>a</mi><mo>¯</mo></mover><mroot><mi>x</mi><mn>3</mn></mroot>", "ā³√x"),
        ('<mfenced open="{" close="}"><mi>a</mi><mi>b</mi></mfenced><msqrt><mi>s</mi></msqrt>', "{a,b}√s"),
        ("<semantics><mi>α</mi><annotation>alpha</annotation></semantics>", "α"),
    ],
)
def test_mathml_structure_is_retained_in_strings_and_in_trees(mathml, expected):
    markup = f"<math>{mathml}</math>"
    assert convert_html_to_text(markup) == expected
    assert convert_content_to_text(etree.fromstring(f"<p>{markup}</p>")) == expected
