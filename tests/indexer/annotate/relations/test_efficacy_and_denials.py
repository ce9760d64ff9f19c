"""Triples from trial results, and the restrictions that keep a denial from making a statement."""

import pytest


@pytest.fixture(scope="module")
def parse_triples(parser):
    """Return a function from a sentence to its grammatical triples, by "subject | predicate | object"."""

    def parse(text):
        (result,) = parser.parse([("", text)])
        labels = [term.label for term in result.sentences[1].terms]
        return {
            f"{labels[triple.subject_index]} | {triple.predicate} | {labels[triple.object_index]}": triple
            for triple in result.sentences[1].triples
            if triple.type == "grammatical" and triple.subject_index is not None
        }

    return parse


ASSERTED_CASES = {
    "Topiramate was superior to placebo in chronic migraine.": "topiramate | effective in | chronic migraine",
    "Topiramate was superior to placebo for the prevention of migraine.": "topiramate | prevent | migraine",
    "Naproxen was well tolerated and effective in patients with gout.": "naproxen | effective in | gout",
    "In patients with gout, naproxen is highly effective.": "naproxen | effective in | gout",
    "Losartan was more effective than atenolol in reducing mortality.": "losartan | reduce | mortality",
    "Omeprazole is effective in the healing of ulcers.": "omeprazole | heal | ulcer",
    "Risk factors for stroke were hypertension and obesity.": "obesity | be risk factor for | stroke",
    "Obesity, a major risk factor for diabetes, is common.": "obesity | be risk factor for | diabetes",
    "Selenium has a protective effect against cancer.": "selenium | protect against | cancer",
    "Inflammation plays a key role in the pathogenesis of asthma.": "inflammation | play role in | asthma",
    "Cortisol showed an inverse correlation with memory.": "cortisol | correlate with decreased | memory",
    "Strain induces a shift in the band gap.": "strain | induce shift in | band gap",
}


@pytest.mark.parametrize(("text", "expected"), ASSERTED_CASES.items())
def test_result_gives_asserted_triple(parse_triples, text, expected):
    triple = parse_triples(text)[expected]
    assert not (triple.is_negated or triple.is_hedged or triple.is_investigated or triple.is_qualified)


@pytest.mark.parametrize(
    ("text", "unexpected"),
    [
        ("Patients received naproxen or placebo for the treatment of gout.", "placebo | treat | gout"),
        ("Naproxen was well tolerated and there were no safety concerns.", "naproxen | be | safety concern"),
        ("The serum sodium was 109 mEq/L.", "serum sodium | be | mEq/L"),
        ("Most adults were vitamin D deficient.", "adult | be | deficient"),
        (
            "Graphene is superior to silicon in carrier mobility.",
            "graphene | effective in | carrier mobility",
        ),
    ],
)
def test_misleading_triple_is_absent(parse_triples, text, unexpected):
    assert unexpected not in parse_triples(text)


def test_equality_with_placebo_is_no_claim_of_efficacy(parse_triples):
    triples = parse_triples("Sertraline was as effective as placebo in the treatment of anorexia.")
    assert triples["sertraline | treat | anorexia"].is_qualified


@pytest.mark.parametrize(
    ("text", "is_qualified"),
    [
        ("Ibuprofen did not reduce pain.", False),
        ("In this study, ibuprofen did not reduce pain compared with placebo.", False),
        ("Ibuprofen did not reduce pain, but naproxen helped in children.", False),
        ("Ibuprofen did not reduce pain in children.", True),
        ("In smokers, ibuprofen did not reduce pain.", True),
        ("Ibuprofen did not reduce pain at 24 hours.", True),
        ("During surgery, ibuprofen lowered fever but did not reduce pain.", True),
        ("Ibuprofen did not reduce pain when given late.", True),
    ],
)
def test_adjunct_restricts_denial(parse_triples, text, is_qualified):
    triple = parse_triples(text)["ibuprofen | reduce | pain"]
    assert triple.is_negated
    assert triple.is_qualified == is_qualified
