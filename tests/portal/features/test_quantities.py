"""Reported values from import to query, facet, page and API, on a small synthetic collection."""

import csv
import io
import json
import re
from html import unescape

import pytest
from click.testing import CliRunner
from lxml import etree

from indexer.jobs.import_files import index_files
from portal.cli import cli
from portal.features.quantities.scales import fit_scale

ABSTRACTS = {
    "hot": "The superconducting transition temperature $T_c$ is 92 K in YBa$_2$Cu$_3$O$_7$. It is brittle.",
    "edge": "We find a critical temperature of 50 K in this superconductor.",
    "cold": "Superconductivity is common. MgB$_2$ superconducts at $39 \\pm 1$ K.",
    "celsius": "The hydride has a critical temperature of -23 °C.",
    "upper": "Any superconductivity has $T_c < 80$ K.",
    "lower": "We predict superconductivity with $T_c > 60$ K.",
    "far": "We confirm a galaxy at $z = 11.4$ with $\\log(M_*/M_\\odot) = 9$.",
    "near": "We study galaxies at $6 < z < 10$.",
    "hubble": "We measure $H_0 = 73.0^{+1.5}_{-1.0}$ km/s/Mpc.",
    "axion": "The axion has a mass of 500 MeV.",
    "excluded": "Masses between 100 and 900 MeV are ruled out.",
    "trial": "We randomised 1,200 patients to placebo or to a dose of 20 mg or 0.5 mg/kg.",
    "bars": "We determine $|V_{cb}| = 0.04$.",
    "defined": "The glass temperature ($T_g$) is low. We find $T_g = 350$ K.",
    "chain": "The S=1/2 chain has N=4 sites at a blood pressure of 140/90 mmHg and vitamin E of 30 IU.",
    "polymer": "=1+1 is a formula, and this polymer has $T_g = 400$ K.",
}


@pytest.fixture(scope="module")
def fetch_response(home_settings, app, tmp_path_factory):
    """Index ABSTRACTS, and return a function that requests a path of that collection."""
    path = tmp_path_factory.mktemp("quantities") / "papers.jsonl"
    records = (
        {"id": key, "title": f"Note {key}", "abstract": abstract, "year": 2010 + index}
        for index, (key, abstract) in enumerate(ABSTRACTS.items())
    )
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    index_files(home_settings, "values", [path])

    def get_response(path, status=200, **parameters):
        response = app.test_client().get(path, query_string=parameters or None)
        assert response.status_code == status, response.text
        return response

    return get_response


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Tc > 50 K", "hot celsius lower"),
        ("T_c>=0.05 kK", "hot edge celsius lower"),
        ("critical temperature below 90 K", "edge cold upper"),
        ("critical temperature between 30 and 60 K", "edge cold"),
        ("Tc > 50 K NOT brittle", "celsius lower"),
        ("z > 10", "far"),
        ("z < 10", "near"),
        ("z > 10 year:2000-2030", "far"),
        ("H0 67-74 year:2000-2030", "hubble"),
        ("z > 10 -year:1999", "far"),
        ("7 < z < 8 OR H0 67-74", "near hubble"),
        ("H0 = 73", "hubble"),
        ("mass < 1 GeV", "axion"),
        ("mass > 0.4 gev", "axion far"),
        ("stellar mass > 5e8 Msun", "far"),
        ('"sample size" >= 1000', "trial"),
        ("glass temperature > 360 K", "polymer"),
        ("Tc > 45 K and < 100 K", "hot edge"),
        ("Tc > 45 and Tc < 100 K", "hot edge"),
        ("100 K > Tc > 45 K", "hot edge"),
        ("12 > z > 10.5", "far"),
        ("Tc > 200 K or Tc < 45 K", "celsius cold"),
        ("hydride Tc > 200 K or < 45 K", "celsius"),
        ("z > 10 and mass > 1 kg", "far"),
        ("galaxy beyond z = 10", "far"),
        ("galaxies below redshift 10", "near"),
        ("between z = 7 and z = 12", "near far"),
        ("from z = 12 to z = 11", "far"),
        ("z != 11.4", "near"),
        ("which materials superconduct above 50 K", "hot celsius lower"),
        ("stellar mass > 10^{8} M_sun", "far"),
        (r"$M_* > 5\times10^{8} M_\odot$", "far"),
        ("placebo[tiab] AND dose > 10 mg", "trial"),
        ("placebo[tiab] and dose > 50 mg", ""),
        ("1. placeb$.tw.\n2. dose > 10 mg\n3. 1 and 2", "trial"),
    ],
)
@pytest.mark.parametrize("engine", ["fast", "intersect"])
def test_comparison_selects_papers(fetch_response, query, expected, engine):
    result = fetch_response("/api/values/search", q=query, engine=engine, facets="quantity").json
    assert {paper["id"] for paper in result["papers"]} == set(expected.split())


def test_results_page_explains_the_query_and_marks_the_value(fetch_response):
    html = fetch_response("/values/search", q="Tc < 45 K").text
    assert "critical temperature below 45 K" in html
    assert "<mark>39 ± 1 K</mark>" in html


def test_unit_that_does_not_fit_is_refused(fetch_response):
    assert (
        "The unit “kg” does not fit critical temperature"
        in fetch_response("/api/values/search", 400, q="Tc > 5 kg").json["error"]
    )


@pytest.mark.parametrize(
    "query", ["S=1/2 chain", "N=4 chain", "blood pressure > 140/90 mmHg", "vitamin E > 30 IU", "4 < sites"]
)
def test_unreadable_comparison_is_searched_as_words(fetch_response, query):
    result = fetch_response("/api/values/search", q=query).json
    assert [paper["id"] for paper in result["papers"]] == ["chain"]
    assert "is searched as words" in " ".join(result["notices"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [("z > 4 C IV", ["redshift above 4"]), ("z>9 or z<1", ["redshift above 9", "redshift below 1"])],
)
def test_comparison_is_read_without_a_notice(fetch_response, query, expected):
    result = fetch_response("/api/values/search", q=query).json
    assert (result["readings"], result["notices"]) == (expected, [])


def test_strategy_line_shows_its_comparison(fetch_response):
    html = fetch_response("/values/search", q="1. placebo.tw.\n2. dose > 10 mg\n3. 1 and 2").text
    assert "<td>dose &gt; 10 mg</td>" in html


def test_sort_parameter_gets_a_notice(fetch_response):
    (notice,) = fetch_response("/api/values/quantities", property="Tc", sort="oldest").json["notices"]
    assert "list=newest" in notice


def test_unknown_property_is_reported(fetch_response):
    assert "“wobble”" in " ".join(fetch_response("/api/values/search", q="wobble > 5").json["notices"])


def test_facet_counts_equal_their_links_in_both_engines(fetch_response):
    fast, intersect = (
        fetch_response("/api/values/search", engine=engine, facets="quantity").json["facets"]["quantity"]
        for engine in ("fast", "intersect")
    )
    counts = {value["label"]: value["count"] for value in fast}
    assert counts == {value["label"]: value["count"] for value in intersect}
    assert counts["critical temperature"] == 6
    assert [fetch_response(value["url"]).json["total"] for value in fast] == list(counts.values())


def test_histogram_bars_and_range_form_lead_to_papers(fetch_response):
    html = fetch_response("/values/search", q="superconductivity OR superconductor").text
    bar_url = unescape(re.search(r'class="histogram".*?href="([^"]+)"', html, re.DOTALL)[1])
    assert fetch_response(f"/api{bar_url}").json["total"] > 0
    location = fetch_response(
        "/values/quantities/filter", 302, property="Tc", min="45", max="95", unit="K"
    ).location
    assert {paper["id"] for paper in fetch_response(f"/api{location}").json["papers"]} == {"hot", "edge"}


def test_api_converts_all_values_to_the_unit(fetch_response):
    result = fetch_response("/api/values/quantities", property="Tc", max="45000", unit="mK").json
    assert (result["total"], result["unit"]) == (1, "mK")
    expected = {"paperId": "cold", "value": 39000, "low": 38000, "high": 40000, "entity": "MgB₂"}
    assert expected.items() <= result["values"][0].items()
    assert result["values"][0]["sentence"] == "MgB₂ superconducts at 39 ± 1 K."


def test_units_that_do_not_convert_are_listed_apart(fetch_response):
    result = fetch_response("/api/values/quantities", property="dose", unit="g").json
    assert [value["value"] for value in result["values"]] == [0.02]
    assert result["otherUnits"] == [{"unit": "mg/kg", "total": 1}]


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"property": "Tc", "min": "nan"},
        {"property": "Tc", "min": "9", "max": "1"},
        {"property": "Tc", "unit": "GHz"},
        {"property": "Tc", "unit": "furlongs"},
        {"property": "Tc", "limit": "5000"},
    ],
)
def test_invalid_request_is_refused(fetch_response, parameters):
    assert fetch_response("/api/values/quantities", 400, **parameters).json["error"]


def test_each_mark_leads_to_its_sentence(fetch_response):
    html = fetch_response("/values/quantities", property="critical temperature").text
    urls = re.findall(r'tabindex="-1" href="([^"]+)"', html)
    assert len(urls) == 6
    assert "/values/paper/cold#s2" in urls
    assert re.search(r'id="s2">.*superconducts', fetch_response("/values/paper/cold").text)


def test_page_without_values_lists_the_properties(fetch_response):
    assert "property=redshift" in fetch_response("/values/quantities").text
    assert "No paper reports such a value" in fetch_response("/values/quantities", property="wobble").text


def test_csv_and_svg_exports_have_the_values(fetch_response):
    text = fetch_response("/values/quantities/export", property="glass temperature", list="highest").text
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert [(row["paperId"], row["value"]) for row in rows] == [("polymer", "400.0"), ("defined", "350.0")]
    assert rows[0]["sentence"].startswith("'=1+1")
    svg = etree.fromstring(
        fetch_response("/values/quantities/export", property="Tc", by="entity", format="svg").data
    )
    assert {"MgB₂", "YBa₂Cu₃O₇"} <= set(svg.itertext())


def test_concept_page_plots_its_values(fetch_response):
    assert 'class="plot"' in fetch_response("/values/concept/critical temperature").text


def test_command_prints_what_the_api_answers(fetch_response, environment):
    result = CliRunner().invoke(cli, ["quantities", "H0", "-c", "values", "--json"], env=environment)
    assert json.loads(result.stdout) == fetch_response("/api/values/quantities", property="H0").json
    result = CliRunner().invoke(cli, ["quantities", "H0", "-c", "values"], env=environment)
    assert "73 (72 to 74.5) km/s/Mpc" in result.stdout


def test_scale_is_logarithmic_for_wide_values_and_ignores_far_outliers():
    assert fit_scale([1, 30, 1000]).list_ticks(3) == [1, 10, 100, 1000]
    assert fit_scale([*range(60, 80), 5000, 6000])[:2] == (60, 79)
    assert fit_scale([0, *(10.0**power for power in range(9))]).is_logarithmic
    assert fit_scale([7]).low < 7 < fit_scale([7]).high
