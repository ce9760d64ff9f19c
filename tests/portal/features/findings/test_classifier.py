"""Reading one paper's finding, without Solr."""

import pytest

from facetry.models.annotation import Annotation, KnowledgeObject, Mention, Sentence
from portal.features.findings.classifier import FindingQuestion, PaperReader
from portal.features.findings.significance import encode_statistic
from portal.features.findings.terms import parse_term


def read_finding(subject, object_text, *sentences, comparator="", title="A study", abbreviations=None):
    """Return the finding of a paper with `sentences`, each a result or a (move, text) pair."""
    pairs = [sentence if isinstance(sentence, tuple) else ("result", sentence) for sentence in sentences]
    annotation = Annotation(
        tuple(Sentence(text, move) for move, text in [("title", title), *pairs]), (), (), abbreviations or {}
    )
    terms = [parse_term(subject), parse_term(object_text, is_disorder=object_text == "gout")]
    if comparator:
        question = FindingQuestion(*terms, parse_term(comparator))
    else:
        question = FindingQuestion(*(term.require_words(term.words) for term in terms))
    reading = PaperReader(annotation, question).read_finding()
    return reading and reading.finding


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Coffee was associated with a decreased risk of gout.", "decrease"),
        ("Coffee intake was inversely related to gout.", "decrease"),
        ("We observed an increased risk of gout among users of coffee.", "increase"),
        ("The trial confirmed the increased risk of gout in women on coffee.", "increase"),
        ("We describe the prevention of coffee-induced gout.", "increase"),
        ("Coffee causes correlated gout attacks.", "increase"),
        ("Coffee is a risk factor for gout.", "increase"),
        ("Low coffee intake was associated with a higher incidence of gout.", "decrease"),
        ("Coffee was not associated with a lower risk of gout.", "no_effect"),
        ("There was no association between coffee and gout.", "no_effect"),
        ("Coffee raised the risk of gout (RR 1.2, 95% CI 0.8-1.7).", "no_effect"),
        ("The odds of gout for coffee drinkers were 0.6 (OR 0.61, 95% CI 0.45-0.82).", "decrease"),
        ("Coffee was significantly associated with gout.", "association"),
        ("Coffee improved gout.", "decrease"),
        ("Coffee is effective in the treatment of gout.", "decrease"),
        ("Coffee may prevent gout.", "investigated"),
        ("We examined whether coffee reduces gout.", "investigated"),
        ("Coffee was given to prevent gout.", "investigated"),
        ("Coffee improved sleep in patients with gout.", None),
        ("Coffee lowered sleep in patients experiencing a gout attack.", None),
        ("More patients on coffee were gout-free than on placebo (P < 0.01).", "investigated"),
        ("Coffee lowers gout, and has no significant effect on sleep.", "decrease"),
        ("Coffee is associated not only with a lower risk of gout, but also with sleep.", "decrease"),
        ("Among drinkers of coffee, exercise reduced the risk of gout.", "investigated"),
        ("After adjustment for age and coffee, beer increased the risk of gout.", "investigated"),
        ("Coffee raised alertness, whereas beer increased gout.", None),
    ],
)
def test_epidemiological_sentence(sentence, expected):
    assert read_finding("coffee", "gout", sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The band gap increases monotonically with strain.", "increase"),
        ("The band gap falls with decreasing strain.", "increase"),
        ("The band gap is suppressed by strain.", "decrease"),
        ("Under strain, the band gap decreases.", "decrease"),
        ("As the strain increases, the band gap shrinks.", "decrease"),
        ("The band gap is anti-correlated with strain.", "decrease"),
        ("The band gap is insensitive to strain.", "no_effect"),
        ("The band gap is independent of strain.", "no_effect"),
        ("Strain modifies the band gap.", "association"),
        ("Tensile strain widens the band gap, but compressive strain narrows the band gap.", "mixed"),
        ("Doping increases the band gap and strain.", None),
    ],
)
def test_physics_sentence(sentence, expected):
    assert read_finding("strain", "band gap", sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Pain was significantly lower in the lidocaine group than in the morphine group.", "decrease"),
        ("Pain was significantly lower in the morphine group than in the lidocaine group.", "increase"),
        ("Compared with morphine, lidocaine reduced pain (P = 0.01).", "decrease"),
        ("Pain was higher in group B than in group A (P < 0.001).", "decrease"),
        ("Nausea was lower with lidocaine (P = 0.01), but pain was similar (P = 0.6).", "no_effect"),
        ("Pain did not differ between the groups.", "no_effect"),
    ],
)
def test_trial_direction_is_against_the_comparator(sentence, expected):
    method = ("method", "Patients received intravenous lidocaine (group A) or morphine (group B).")
    subject, comparator = "intravenous lidocaine", "morphine 10 mg"
    assert read_finding(subject, "pain score at 2 hours", method, sentence, comparator=comparator) == expected


def test_trial_of_the_subject_needs_no_comparator():
    sentence = "Falls were less frequent in the intervention group than with placebo (P = 0.01)."
    assert read_finding("vitamin D", "falls", sentence, title="Vitamin D in care homes") == "decrease"
    assert read_finding("vitamin D", "falls", sentence, title="Exercise in care homes") is None


def test_abbreviation_and_inserted_word_name_the_subject():
    abbreviations = {"HRT": "hormone replacement therapy"}
    for sentence in (
        "HRT increased breast cancer risk.",
        "Hormone replacement therapy causes breast cancer.",
    ):
        assert (
            read_finding("hormone therapy", "breast cancer", sentence, abbreviations=abbreviations)
            == "increase"
        )


def test_other_spelling_names_the_subject():
    assert read_finding("estrogen", "hemorrhage", "Oestrogen reduced haemorrhage.") == "decrease"


def test_direction_word_inside_a_mention_is_still_read():
    text = "The band gap rises with decreasing strain."
    sentence = Sentence(text, "result", (Mention(text.index("decreasing"), len(text) - 1, "strain"),))
    annotation = Annotation((Sentence("A study", "title"), sentence), (), (), {})
    question = FindingQuestion(parse_term("strain", ["strain"]), parse_term("band gap"))
    assert PaperReader(annotation, question).read_finding().finding == "decrease"


def test_another_vitamin_is_not_the_subject():
    assert read_finding("vitamin D", "mortality", "Vitamin E increased mortality.") is None


def test_background_is_not_the_papers_finding():
    assert read_finding("coffee", "gout", ("background", "Coffee reduces gout."), "Tea was popular.") is None


def test_conclusion_determines_whether_there_is_an_effect():
    sentences = ["Coffee did not reduce gout in the first year.", ("conclusion", "Coffee reduces gout.")]
    assert read_finding("coffee", "gout", *sentences) == "decrease"


@pytest.mark.parametrize(
    ("token", "has_ratios", "expected"),
    [
        ("P<.001", False, "P"),
        ("p = 0.07", False, "Q"),
        ("P > 0.05", False, "Q"),
        ("95% CI 1.1-1.9", True, "U"),
        ("95% CI, 0.8 to 1.2", True, "N"),
        ("95% CI −3.2 to −0.4", False, "D"),
        ("95% CI 4.5-9.1", False, ""),
        ("HR = 0.71", True, "l"),
    ],
)
def test_statistic_symbol(token, has_ratios, expected):
    assert encode_statistic(token, has_ratios) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "We list masses, strain, gaps and resistance for forty samples.",
        "The resistance is higher by a third at fixed strain.",
    ],
)
def test_listed_or_constant_subject_is_only_mentioned(sentence):
    assert read_finding("strain", "resistance", sentence) is None


def test_equal_efficacy_is_not_a_null_effect():
    assert read_finding("coffee", "gout", "Coffee is equally effective in severe gout.") == "decrease"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Gout was similar with naproxen and colchicine.", "investigated"),
        ("Gout was similar with naproxen and placebo.", "no_effect"),
        ("Colchicine and naproxen caused a similar reduction in gout.", "decrease"),
    ],
)
def test_equality_with_another_drug_is_not_a_null_effect(text, expected):
    keys = [key for key in ("naproxen", "colchicine") if key in text.lower()]
    mentions = tuple(
        Mention(text.lower().index(key), text.lower().index(key) + len(key), key) for key in keys
    )
    annotation = Annotation(
        (Sentence("A study", "title"), Sentence(text, "result", mentions)),
        tuple(KnowledgeObject(key, key, semantic_type="drug") for key in keys),
        (),
        {},
    )
    terms = parse_term("naproxen", ["naproxen"]), parse_term("gout", is_disorder=True)
    question = FindingQuestion(*(term.require_words(term.words) for term in terms))
    assert PaperReader(annotation, question).read_finding().finding == expected
