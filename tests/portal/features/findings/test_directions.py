"""Inverse measures, the comparator's group and abbreviations of statistics, without Solr."""

import pytest

from facetry.models.annotation import Annotation, KnowledgeObject, Mention, Sentence
from portal.features.findings.classifier import FindingQuestion, PaperReader
from portal.features.findings.terms import parse_term
from tests.portal.features.findings.test_classifier import read_finding

RESULT = "Blood pressure was similar in the two groups."


@pytest.mark.parametrize("comparator", ["", "placebo"])
@pytest.mark.parametrize(
    ("object_text", "sentence", "expected"),
    [
        ("headache", "More patients receiving zolamide than placebo reported headache relief", "decrease"),
        ("headache", "Headache response rates were higher with zolamide than with placebo", "decrease"),
        ("headache", "Headache relief was lower with zolamide than with placebo", "increase"),
        ("headache", "Zolamide was superior to placebo for relief of headache", "decrease"),
        ("headache", "More patients on zolamide than on placebo were headache-free", "decrease"),
        ("headache", "More patients on zolamide than on placebo had no headache", "decrease"),
        ("headache", "Time to headache relief was shorter with zolamide than with placebo", "decrease"),
        ("headache", "Headache recurrence was higher with zolamide than with placebo", "increase"),
        ("headache relief", "Headache relief was greater with zolamide than with placebo", "increase"),
        ("gout", "The healing rate was higher with zolamide than placebo in patients with gout", "decrease"),
        ("lesions", "Zolamide healed more lesions than placebo", "decrease"),
        ("pain", "Pain tolerance was higher with zolamide than with placebo", "decrease"),
        ("pain", "Pain control was better with zolamide than with placebo", "decrease"),
        ("pylori", "Eradication of pylori was higher with zolamide than with placebo", "decrease"),
        ("glucose", "The glucose response was higher with zolamide than with placebo", "increase"),
        ("mortality", "Zolamide induced a mortality rate reduction compared with placebo", "decrease"),
        ("blood pressure", "Zolamide caused a greater blood pressure fall than placebo", "decrease"),
        ("blood pressure", "The fall in blood pressure was greater with zolamide than placebo", "decrease"),
        ("bone", "Bone decreased significantly less with zolamide than with placebo", "increase"),
        ("weight", "Weight loss was greater with zolamide than with placebo", "decrease"),
        ("bone", "Zolamide ameliorated bone loss compared with placebo", "increase"),
    ],
)
def test_direction_of_inverse_measure(object_text, sentence, expected, comparator):
    text, title = f"{sentence} (P < 0.01).", "Zolamide: a controlled trial"
    assert read_finding("zolamide", object_text, text, comparator=comparator, title=title) == expected


@pytest.mark.parametrize(
    ("object_text", "sentence", "expected"),
    [
        ("mortality", "Enalapril therapy induced a mortality rate reduction from 17% to 12%.", "decrease"),
        ("blood pressure", "Enalapril caused the greatest blood pressure fall.", "decrease"),
        ("blood pressure", "Enalapril caused a blood pressure rise.", "increase"),
        ("pain", "Enalapril provided pain relief.", "decrease"),
        ("pain", "Enalapril was associated with pain relief.", "decrease"),
        ("pain", "Enalapril did not produce pain relief.", "no_effect"),
        ("lesions", "Enalapril is effective in healing lesions.", "decrease"),
    ],
)
def test_inverse_measure_after_a_verb(object_text, sentence, expected):
    assert read_finding("enalapril", object_text, sentence) == expected


@pytest.mark.parametrize(
    ("move", "design", "expected"),
    [
        ("method", "After a 3-week, single-blind placebo washout phase, patients took enalapril.", None),
        ("method", "After 4 weeks of placebo, patients were randomized to enalapril or diet.", None),
        ("method", "A 2-week placebo period preceded enalapril or diet.", None),
        ("method", "Patients received enalapril or diet.", None),
        ("background", "Enalapril is more effective than placebo.", None),
        ("conclusion", "Placebo-controlled trials of enalapril are needed.", None),
        ("method", "After a placebo run-in, patients were randomized to enalapril or placebo.", "no_effect"),
        ("method", "This crossover trial had an enalapril period and a placebo period.", "no_effect"),
        ("method", "Patients received enalapril or saline.", "no_effect"),
    ],
)
def test_comparator_must_be_a_group(move, design, expected):
    assert (
        read_finding("enalapril", "blood pressure", (move, design), RESULT, comparator="placebo") == expected
    )


@pytest.mark.parametrize(
    ("comparator", "expected"),
    [("xyzzy", None), ("xyzzy tablets", None), ("losarten", "no_effect"), ("control group", "no_effect")],
)
def test_comparator_that_the_paper_does_not_name(comparator, expected):
    method = ("method", "Patients received enalapril tablets or losartan.")
    assert (
        read_finding("enalapril tablets", "blood pressure", method, RESULT, comparator=comparator) == expected
    )


def test_comparator_may_be_the_implicit_level_of_the_subject():
    sentence = "Greater attendance was associated with higher grades (P < 0.01)."
    assert (
        read_finding("greater attendance", "grades", sentence, comparator="lesser attendance") == "increase"
    )


def test_comparison_with_a_third_drug_is_not_against_the_comparator():
    keys, text = ("enalapril", "losartan"), "Blood pressure was similar with enalapril and losartan."
    mentions = tuple(Mention(text.index(key), text.index(key) + len(key), key) for key in keys)
    annotation = Annotation(
        (Sentence("Enalapril, losartan or placebo", "title"), Sentence(text, "result", mentions)),
        tuple(KnowledgeObject(key, key, semantic_type="drug") for key in keys),
        (),
        {},
    )
    subject, object_term = parse_term("enalapril", ["enalapril"]), parse_term("blood pressure")
    for name, expected in (("placebo", "investigated"), ("losartan", "no_effect")):
        question = FindingQuestion(subject, object_term, parse_term(name, [name]))
        assert PaperReader(annotation, question).read_finding().finding == expected


@pytest.mark.parametrize(("values", "expected"), [((18, 12), "decrease"), ((12, 18), "increase")])
def test_values_of_the_groups_give_the_direction(values, expected):
    text = "Bleeding was observed in {}% in the controls and in {}% of the heparin group (P = 0.01)."
    assert read_finding("heparin", "bleeding", text.format(*values), comparator="control") == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Accretion increases the spin of a neutron star (NS).", "increase"),
        ("Accretion increases the spin of WD, NS and BH remnants.", "increase"),
        ("Accretion increases the spin (P = 1.27 days).", "increase"),
        ("Accretion increases the spin (NS).", "no_effect"),
        ("Accretion increases the spin (5% vs 4%, NS).", "no_effect"),
        ("Accretion increases the spin of a neutron star (NS) in mice (P = NS).", "no_effect"),
    ],
)
def test_abbreviation_of_a_statistic_with_another_meaning(sentence, expected):
    assert read_finding("accretion", "spin", sentence) == expected


def test_cause_that_a_method_assumes_is_only_investigated():
    text = "Neutron star (NS) masses as well as failed SNe leading to black hole formation are modelled."
    assert read_finding("star", "black hole formation", ("method", text)) == "investigated"


def test_failed_before_a_noun_is_no_negation():
    assert read_finding("accretion", "spin", "Accretion in failed supernovae increases spin.") == "increase"
    assert read_finding("accretion", "spin", "Accretion failed to increase spin.") == "no_effect"


def test_heart_rate_is_not_a_hazard_ratio():
    sentence = "Coffee raised heart rate (HR) by 2.1 (95% CI 0.5-3.7)."
    assert read_finding("coffee", "heart rate", sentence) == "increase"
