"""Unit conversion, checked against Pint, and the formatting of numbers."""

import pytest

from facetry.quantities.formatting import choose_unit, format_magnitude
from facetry.quantities.units import UNITS_PATH, match_unit, parse_unit
from training.units import build_unit_table, load_registry


def test_unit_table_matches_the_table_generated_by_pint():
    assert UNITS_PATH.read_text(encoding="utf-8") == build_unit_table()


@pytest.mark.parametrize(
    ("text", "pint_expression"),
    [
        ("kK", "kK"),
        ("°C", "degC"),
        ("µm", "um"),
        ("nanometres", "nm"),
        ("km s⁻¹ Mpc⁻¹", "km/s/Mpc"),
        ("kms⁻¹Mpc⁻¹", "km/s/Mpc"),
        ("GeV/c²", "GeV/c**2"),
        ("erg s^-1 cm^(-2)", "erg/s/cm**2"),
        ("W/(m K)", "W/m/K"),
        ("cm²/Vs", "cm**2/V/s"),
        ("μΩ cm", "uohm*cm"),
        ("mg/m2 per day", "mg/m**2/day"),
        ("M_⊙ yr−1", "solar_mass/year"),
        ("fb⁻¹", "1/fbarn"),
    ],
)
def test_conversion_agrees_with_pint(text, pint_expression):
    expected = load_registry().Quantity(2.5, pint_expression).to_base_units().magnitude
    assert parse_unit(text).to_base(2.5) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(("first", "second"), [("mg/kg", "%"), ("km/s/Mpc", "Hz"), ("M☉/h", "kg/s")])
def test_ratios_do_not_cancel(first, second):
    assert parse_unit(first).dimension != parse_unit(second).dimension


@pytest.mark.parametrize(
    ("text", "expected"),
    [("K in the", "K"), ("mg per patient", "mg"), ("days a week", "days"), ("as a", ""), ("Mg atoms", "")],
)
def test_unit_ends_before_ordinary_words(text, expected):
    assert text[: match_unit(text, 0)] == expected


@pytest.mark.parametrize(
    ("number", "expected"), [(1250, "1,250"), (-0.05, "−0.05"), (3e8, "3×10⁸"), (1e-6, "10⁻⁶"), (0.0, "0")]
)
def test_format_magnitude(number, expected):
    assert format_magnitude(number) == expected


def test_choose_unit_depends_on_the_magnitude():
    count_by_unit = {"M☉": 90, "GeV": 10}
    assert choose_unit("mass", count_by_unit, 2e31) == "M☉"
    assert choose_unit("mass", count_by_unit, 2e-25) == "GeV"
