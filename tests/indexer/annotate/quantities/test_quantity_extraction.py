"""The quantities of single sentences and short abstracts. Terms are marked with [[ ]]."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetry.models.annotation import Annotation, Sentence
from facetry.quantities.sample_size import get_sample_size
from facetry.text.markup import to_readable_text
from indexer.annotate.quantities.extraction import extract_quantities
from indexer.catalog.quantities import list_quantity_names


def build_sentence(marked_text):
    """Return the sentence of `marked_text`, with a term span for each [[term]]."""
    text, spans = to_readable_text(marked_text), []
    while match := re.search(r"\[\[(.*?)\]\]", text):
        spans.append((match.start(), match.start() + len(match[1])))
        text = text[: match.start()] + match[1] + text[match.end() :]
    return Sentence(text, "result", term_spans=tuple(spans))


def extract_from_texts(*texts, **abbreviations):
    return extract_quantities([*map(build_sentence, texts)], abbreviations, {})


@pytest.mark.parametrize(
    ("text", "value", "low", "high", "unit"),
    [
        (r"$H_0 = 71.5^{+2.0}_{-1.5}\,\mathrm{km\,s^{-1}\,Mpc^{-1}}$", 71.5, 70, 73.5, "km s⁻¹ Mpc⁻¹"),
        (r"The mass is $12_{-2}^{+3}\,M_\odot$.", 12, 10, 15, "M☉"),
        (r"The rate is $(4.0 \pm 0.3_{stat} \pm 0.4_{syst}) \times 10^{-6}$.", 4e-6, 3.5e-6, 4.5e-6, ""),
        ("The age was 61 +/- 9 years.", 61, 52, 70, "years"),
        ("The exponent is 0.672(3).", 0.672, 0.669, 0.675, ""),
        ("The flux is 2.5e-3 Jy.", 0.0025, None, None, "Jy"),
        (r"It weighs $10^{9}$ solar masses.", 1e9, None, None, "solar masses"),
        ("It lies 1,200 light years away.", 1200, None, None, "light years"),
        ("It was cooled to −40 °C.", -40, None, None, "°C"),
        (r"The density is $2-5\times10^{3}$ cm$^{-3}$.", None, 2000, 5000, "cm⁻³"),
        ("We scan between 500 MeV and 2 GeV.", None, 0.5, 2, "GeV"),
        ("We select galaxies at $6 < z < 9$.", None, 6, 9, ""),
        ("We search for sub-GeV dark matter.", None, None, 1, "GeV"),
        ("It melts at tens of kelvin.", None, 10, 100, "kelvin"),
        (r"The sum is $\lesssim 0.12$ eV.", None, None, 0.12, "eV"),
        ("We set an upper limit on the mass of 0.8 eV.", None, None, 0.8, "eV"),
        ("The patients were aged 65 or older.", None, 65, None, "years"),
        ('The seeing was 1.5" at best.', 1.5, None, None, "″"),
        ("We enrolled 2000 patients.", 2000, None, None, ""),
        ("Twenty-five patients took part.", 25, None, None, ""),
        ("One thousand two hundred patients took part.", 1200, None, None, ""),
        ("Two thousand three hundred and five patients took part.", 2305, None, None, ""),
        ("One million two hundred thousand people took part.", 1_200_000, None, None, ""),
        ("It formed two thousand million years ago.", 2e9, None, None, "years"),
        ("In İzmir, forty patients took part.", 40, None, None, ""),
        (r"It has $\log(M_*/M_\odot) = 9.5$.", 9.5, None, None, "log M☉"),
        ("They have 10⁸<log M*<10¹¹ M_sun.", None, 1e8, 1e11, "M_sun"),
        ("Smoking doubled the risk (OR 2.1, 95% CI 1.4-3.2).", 2.1, 1.4, 3.2, ""),
    ],
)
def test_value_bounds_and_unit_are_extracted(text, value, low, high, unit):
    quantity = extract_from_texts(text)[0]
    assert (quantity.value, quantity.low, quantity.high) == pytest.approx((value, low, high))
    assert quantity.unit == unit


@pytest.mark.parametrize(
    "text",
    [
        "GW170817 and NGC 1277 were observed in 2017, and again between 2019 and 2021.",
        "This was shown before [3, 12] (Author et al. 2004; Phys. Rev. D 81, 043005).",
        "We (1) measure it, 2) model it and (3) compare both, as in Fig. 3A and Table 2.",
        "Type 2 diabetes and COVID-19 were studied in a phase 3 trial in the 1990s.",
        "The 3d orbitals of 1T-TaS2 and spin-1/2 chains in 2D differ from those of 3C 273.",
        "The averages of E(0,g) and G(x,2,T) diverge.",
        "PSR J0740+6620 and SN 1987A are in DR3.",
    ],
)
def test_labels_are_not_quantities(text):
    assert extract_from_texts(text) == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The superconducting transition temperature reaches 92 K.", ["critical temperature"]),
        ("The film superconducts below 9 K at 20 GPa.", ["critical temperature", "pressure"]),
        ("There is no superconductivity above 2 K.", ["temperature"]),
        ("The Curie temperature $T_c$ = 310 K is high.", ["Curie temperature"]),
        ("The precision improves, $H_0 = 70 \\pm 2$ km/s/Mpc.", ["Hubble constant"]),
        ("The radius of the inner planet is 3 Earth radii.", ["radius"]),
        ("It has a mass and a radius of 9 kg and 4 m.", ["mass", "radius"]),
        ("The band gaps are 1.1, 1.4 and 2 eV.", ["band gap"] * 3),
        ("A 5 nm thick layer lies in a 3-day orbit.", ["thickness", "orbital period"]),
        ("We search for 10 GeV dark matter.", ["mass"]),
        ("We use high-spatial-resolution (0.7 arcsec) maps.", ["spatial resolution"]),
        ("The line widths are as narrow as 30 MHz.", ["linewidth"]),
        ("Plasma levels rose (P < 0.05).", ["p-value"]),
        ("The dynamical exponent is z = 2.", ["dynamical exponent"]),
    ],
)
def test_property_is_extracted(text, expected):
    assert [quantity.property for quantity in extract_from_texts(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Tc increases by 5 K.",
        "Tc is 5 K higher than before.",
        "The Hubble constant shifts to within 2 km/s/Mpc.",
    ],
)
def test_difference_is_not_a_value_of_the_property(text):
    assert [quantity.property_source for quantity in extract_from_texts(text)] == ["context"]


def test_pattern_speed_is_not_the_hubble_constant():
    assert [quantity.property_source for quantity in extract_from_texts("The bar turns at 40 km/s/kpc.")] == [
        "context"
    ]


def test_symbol_is_resolved_by_the_words_of_its_paper():
    (quantity,) = extract_from_texts("We measure the glass temperature ($T_g$).", "We find $T_g = 350$ K.")
    assert (quantity.property, quantity.property_source, quantity.symbol) == (
        "glass temperature",
        "words",
        "Tg",
    )
    (quantity,) = extract_from_texts("The LVEF was 35%.", LVEF="ventricular ejection fraction")
    assert quantity.property == "ventricular ejection fraction"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tc reaches 39 K in MgB$_2$ and 8 K in FeSe.", ["MgB₂", "FeSe"]),
        ("TOI-700 d has a radius of 1.1 Earth radii.", ["TOI-700 d"]),
        ("Patients received [[omeprazole]] 20 mg or 150 mg of [[ranitidine]].", ["omeprazole", "ranitidine"]),
    ],
)
def test_entity_is_extracted(text, expected):
    assert [quantity.entity for quantity in extract_from_texts(text)] == expected


def test_excluded_range_is_not_a_measurement():
    (quantity,) = extract_from_texts("Masses between 1 and 2 TeV are excluded.")
    assert (quantity.property, quantity.kind) == ("mass", "excluded")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("If it decays at 5 < z < 30, then it conflicts with data, excluding heavy axions.", ["range"]),
        ("We find masses above 2 TeV, ruling out masses below 1 TeV.", ["lower bound", "excluded"]),
        (
            "Masses below 1 TeV are excluded, while masses above 2 TeV are viable.",
            ["excluded", "lower bound"],
        ),
        ("Masses below 1 TeV cannot be excluded.", ["upper bound"]),
    ],
)
def test_exclusion_applies_only_to_its_clause(text, expected):
    assert [quantity.kind for quantity in extract_from_texts(text)] == expected


def test_value_after_a_relative_clause_belongs_to_the_subject():
    quantities = extract_from_texts(
        "We compute the melting point T_m of a superconductor.",
        "The T_m of LiB, which has a T_c of 20 K, is about 900 K.",
    )
    assert [quantity.property for quantity in quantities] == ["critical temperature", "melting point"]


@pytest.mark.parametrize("symbol", ["ΔH₀", "σ_H₀"])
def test_shift_or_uncertainty_is_not_indexed_as_the_hubble_constant(symbol):
    (quantity,) = extract_from_texts(f"The Hubble constant has {symbol} = 2 km/s/Mpc.")
    assert "Hubble constant" not in list_quantity_names(quantity, Annotation((), (), (), {}))


def test_sample_size_is_the_number_enrolled():
    quantities = extract_from_texts(
        "Of 900 patients screened, 240 patients were randomised.", "Three patients died."
    )
    assert get_sample_size(Annotation((), (), (), {}, quantities=quantities)) == 240
    assert get_sample_size(Annotation((), (), (), {})) is None


def list_indexed_values(*texts):
    """Return (property, first number) for each searchable quantity of `texts`."""
    return [
        (quantity.property, quantity.value or quantity.low or quantity.high)
        for quantity in extract_from_texts(*texts)
        if quantity.property_source != "context"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "There was a reduction in systolic blood pressure of 8 mm Hg.",
        "The mean decreases in systolic blood pressure were 61 mm Hg and 45 mm Hg.",
        "Blood pressure fell by 9 +/- 2, 8 +/- 2 and 11 +/- 3 mm Hg.",
        "The difference in body weight was 3.1 kg.",
        "Vegans had this blood pressure (-11.0 mmHg) and heart rate (+4 vs. 2 bpm).",
        "Blood pressure was 8.3 mm Hg and 3.8 mm Hg lower than with placebo.",
        "Estrogen reduced blood pressure (5 mmHg).",
        "The mean changes were: body weight 2.5 kg, waist circumference 3 cm.",
        "Responders had a 10 mm Hg fall.",
        "We find an increase in the critical temperature of 5 K.",
        "HbA1c fell (0.8%).",
    ],
)
def test_change_is_not_indexed(text):
    assert list_indexed_values(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Blood pressure fell to 85 mm Hg.", [("blood pressure", 85)]),
        (
            "It lowered blood pressure (128 mmHg vs 140 mmHg).",
            [("blood pressure", 128), ("blood pressure", 140)],
        ),
        ("Rats were bled to a blood pressure of 35 mmHg.", [("blood pressure", 35)]),
        ("We find an increase in the critical temperature to 95 K.", [("critical temperature", 95)]),
        ("The resistivity drops at a temperature of -40 °C.", [("temperature", -40)]),
        ("The fall was larger (P=0.029, and 5 mm Hg).", [("p-value", 0.029), ("pressure", 5)]),
    ],
)
def test_value_is_indexed_beside_a_change_word(text, expected):
    assert list_indexed_values(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Adults had HbA1c ≥ 7.5%.", [("HbA1c", 7.5)]),
        ("The goal was LDL-C < 100 mg/dL.", [("LDL cholesterol", 100)]),
        ("Mean glycosylated hemoglobin levels were 8.1%.", [("HbA1c", 8.1)]),
        ("Total cholesterol was 5.2 mmol/l.", [("total cholesterol", 5.2)]),
        ("We measured blood glucose levels over 24 hours.", []),
        ("The share with a normal HbA1c was 45%.", []),
    ],
)
def test_laboratory_value_is_indexed(text, expected):
    assert list_indexed_values(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It threatens 55% of the world's population (4.2 billion people).", None),
        ("Asthma affects 300 million people.", None),
        ("Studies show that an estimated 25,000 children have it.", None),
        ("The incidence is 7 per 100,000 women.", None),
        ("A total of 43 million children were overweight.", None),
        ("One in four patients is obese.", None),
        ("Asthma affects 300 million people, and we examined 40 patients.", 40),
        ("We used data from 3.1 million patients.", 3_100_000),
        ("Of 31,624,156 adults discharged, few had dementia.", 31_624_156),
        ("We enrolled 20,000 patients worldwide.", 20_000),
    ],
)
def test_population_figure_is_not_the_sample_size(text, expected):
    assert get_sample_size(Annotation((), (), (), {}, quantities=extract_from_texts(text))) == expected


FRAGMENTS = """0 1 10 2.5 1e99 999 ⁹⁹ ⁻ ² ₂ ^ _ ( ) [ ] + - − ± × = < > ~ , . / % K GeV Mpc log T_c z n
of and to between mass dose CI sub few two hundred patients below sin over İ ٣"""


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*FRAGMENTS.split(), *[" "] * 20]), max_size=24).map("".join))
def test_any_text_gives_ordered_spans(text):
    previous_end = 0
    for quantity in extract_quantities([Sentence(text, "result")], {}, {}):
        assert previous_end <= quantity.start < quantity.end <= len(text)
        assert (quantity.value, quantity.low, quantity.high) != (None, None, None)
        previous_end = quantity.end
