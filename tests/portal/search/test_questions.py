"""Recognizing questions in the search box."""

import pytest

from portal.search.questions import NegatedQuestion, parse_question


@pytest.mark.parametrize(
    ("text", "topic", "family", "is_topic_subject"),
    [
        ("What causes fast radio bursts?", "fast radio bursts", "CAUSES", False),
        ("what can cause asthma", "asthma", "CAUSES", False),
        ("what is caused by smoking", "smoking", "CAUSES", True),
        ("what is migraine caused by", "migraine", "CAUSES", False),
        ("what do magnetars emit", "magnetars", "EMITS", True),
        ("What does vitamin A prevent?", "vitamin A", "PREVENTS", True),
        ("what is dark matter made of?", "dark matter", "PART_OF", False),
        ("what is metformin used for", "metformin", "TREATS", True),
        ("what increases the risk of stroke", "stroke", "PREDISPOSES", False),
        ("what models explain the Hubble tension", "Hubble tension", "EXPLAINS", False),
        ("What are the side effects of statins?", "statins", "CAUSES", True),
        ("what are the therapies for gout", "gout", "TREATS", False),
        ("How is migraine treated?", "migraine", "TREATS", False),
        ("how can axions be detected", "axions", "DETECTS", False),
        ("how to treat asthma in children", "asthma in children", "TREATS", False),
    ],
)
def test_question_has_topic_family_and_role(text, topic, family, is_topic_subject):
    question = parse_question(text)
    assert (question.topic, question.families[0], question.is_topic_subject) == (
        topic,
        family,
        is_topic_subject,
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "what",
        "what causes",
        "what is the power spectrum",
        "what is known about host galaxies",
        "how",
        "whatever",
        "what does not fail to treat gout",
        "what does aspirin not often prevent",
    ],
)
def test_other_text_is_no_question(text):
    assert parse_question(text) is None


def test_category_of_the_answers_is_kept_for_a_notice():
    assert parse_question("Which drugs treat migraine?").category == "drugs"


@pytest.mark.parametrize(
    ("text", "topic", "family", "is_topic_subject"),
    [
        ("what do neutrinos not interact with", "neutrinos", "INTERACTS_WITH", True),
        ("What doesn't warfarin prevent?", "warfarin", "PREVENTS", True),
        ("what does warfarin fail to prevent", "warfarin", "PREVENTS", True),
        ("what does not cause asthma", "asthma", "CAUSES", False),
        ("which models cannot explain the Hubble tension", "Hubble tension", "EXPLAINS", False),
        ("what is not a risk factor for stroke", "stroke", "PREDISPOSES", False),
    ],
)
def test_negated_verb_gives_a_negated_question(text, topic, family, is_topic_subject):
    question = parse_question(text)
    assert isinstance(question, NegatedQuestion)
    assert (question.topic, question.families[0]) == (topic, family)
    assert question.is_topic_subject == is_topic_subject


@pytest.mark.parametrize("topic", ["NO release", "asthma not controlled by steroids", "gout NOT arthritis"])
def test_negation_inside_the_topic_does_not_negate_the_question(topic):
    question = parse_question(f"what causes {topic}")
    assert (question.topic, question.answer_assertions) == (topic, ("asserted", "hedged"))


@pytest.mark.parametrize(
    ("text", "expected_types"),
    [
        ("which radio observatories detect pulsars", ("instrument",)),
        ("what are the drugs for gout", ("drug",)),
        ("what are the side-effects of warfarin", ("adverse effect", "disease")),
        ("what adverse events does warfarin cause", ("adverse effect", "disease")),
        ("which foods cause gout", ()),
        ("what are the consequences of inflation", ()),
    ],
)
def test_noun_of_the_question_sets_the_answer_types(text, expected_types):
    assert parse_question(text).answer_types == expected_types


@pytest.mark.parametrize(
    ("text", "expected_query"),
    [
        *(
            (f"What treats migraine {marker} sumatriptan?", "(migraine) NOT (sumatriptan)")
            for marker in ("other than", "except", "except for", "besides", "apart from")
        ),
        ("Apart from sumatriptan, what treats migraine?", "(migraine) NOT (sumatriptan)"),
        ("Which drugs other than valproic acid treat migraine?", "(migraine) NOT (valproic acid)"),
        ("What treats gout (besides aspirin, rest and ice)?", "(gout) NOT (aspirin OR rest OR ice)"),
        ("What treats migraine except aspirin in children?", "(migraine in children) NOT (aspirin)"),
        ("What does aspirin not prevent, other than stroke?", "(aspirin) NOT (stroke)"),
        ("What treats migraine?", "migraine"),
    ],
)
def test_exclusion_becomes_a_not_clause(text, expected_query):
    assert parse_question(text).query == expected_query
