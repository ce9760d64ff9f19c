"""The reference engine: fetch the paper ids that each condition selects, and combine the sets in Python."""

from collections.abc import Callable
from functools import cache

from portal.search.conditions import (
    ALWAYS,
    AndCondition,
    Condition,
    ConditionTree,
    NotCondition,
    OrCondition,
)
from solr_config.generation import Generation

PaperSelector = Callable[[ConditionTree], frozenset[str]]


def select_paper_ids(tree: ConditionTree, generation: Generation) -> frozenset[str]:
    """Return the ids of the papers that satisfy `tree`."""
    return create_paper_selector(generation)(tree)


def create_paper_selector(generation: Generation) -> PaperSelector:
    """Return a memoized `select_paper_ids` for `generation`, which queries Solr once for each condition."""

    @cache
    def select_ids(tree: ConditionTree) -> frozenset[str]:
        match tree:
            case Condition(core, row_query):
                return frozenset(generation.count_rows_by_paper(core, row_query))
            case AndCondition(()):
                return frozenset(generation.count_rows_by_paper("document"))
            case AndCondition(operands):
                included = [operand for operand in operands if not isinstance(operand, NotCondition)]
                excluded = [operand.operand for operand in operands if isinstance(operand, NotCondition)]
                included_ids = frozenset.intersection(*map(select_ids, included or [ALWAYS]))
                return included_ids.difference(*map(select_ids, excluded))
            case OrCondition(operands):
                return frozenset().union(*map(select_ids, operands))
            case NotCondition(operand):
                return select_ids(ALWAYS) - select_ids(operand)

    return select_ids
