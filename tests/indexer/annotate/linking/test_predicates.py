"""Reading and selecting predicate rules."""

import pytest

from facetry.errors import InputError
from indexer.annotate.linking.predicates import PredicateRule, find_predicate_rule, read_predicate_rules


@pytest.mark.parametrize(
    ("indicator", "subject_group", "object_group", "expected"),
    [
        ("reduce", "chemical", "disorder", "TREATS"),
        ("reduce", "chemical", "chemical", "INHIBITS"),
        ("approved for treatment of", "chemical", "disorder", "TREATS"),
        ("produce", "chemical", "disorder", "CAUSES"),
        ("produce", "process", "particle", "PRODUCES"),
        ("decay into", "particle", "particle", "DECAYS_INTO"),
        ("linked to", "protein", "disorder", "ASSOCIATED_WITH"),
        ("be", "chemical", "chemical", "ISA"),
        ("be", "chemical", "disorder", None),
        ("for", "particle", "disorder", None),
        ("modifier", "particle", "process", None),
    ],
)
def test_semantic_groups_select_the_predicate_of_an_indicator(
    indicator, subject_group, object_group, expected
):
    rule = find_predicate_rule(indicator, (subject_group,), (object_group,), ())
    assert (rule and rule.predicate) == expected


def test_custom_rules_precede_built_in_rules(tmp_path):
    path = tmp_path / "rules.csv"
    path.write_text("Predicate;Indicators;Subject\r\nslows down;Reduces|Slows;Chemical\r\n", "utf-8-sig")
    rules = read_predicate_rules(path)
    assert rules == (PredicateRule("SLOWS_DOWN", ("reduce", "slow"), ("chemical",)),)
    assert find_predicate_rule("reduce", ("chemical",), ("disorder",), rules) == rules[0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("verb\ncause\n", "no column `predicate`"),
        ("predicate,indicators\nCURES,heal\nHARMS,\n", "line 3"),
        ("predicate,indicators\n<b>,heal\n", "line 2"),
    ],
)
def test_invalid_rule_table_is_rejected_with_the_line_number(tmp_path, table, message):
    (tmp_path / "rules.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        read_predicate_rules(tmp_path / "rules.csv")
