"""Statements and the answers to a question as JSON."""

from collections.abc import Sequence
from typing import Any

from portal.features.answers import AnsweredQuestion
from portal.search.facets.base import AssertionCount
from portal.search.plan import SearchPlan
from portal.search.state import Search


def serialize_assertions(
    assertions: Sequence[AssertionCount], search: Search, search_path: str
) -> dict[str, Any]:
    """Return the paper count of each of `assertions` by its name, with the URL of `search` narrowed to it."""
    return {
        entry.assertion: {
            "count": entry.paper_count,
            "url": f"{search_path}?{search.to_filtered_query_string(entry.facet, entry.value)}",
        }
        for entry in assertions
    }


def serialize_answers(
    answered: AnsweredQuestion | None, plan: SearchPlan, search_path: str
) -> dict[str, Any]:
    """Return the fields `question`, `answers` and `suggestedAnswers` of a search's JSON."""
    search, export_sentence = plan.search.replace(view="papers"), plan.collection.permissions.export_sentence
    entries_by_field: dict[str, list[dict[str, Any]]] = {"answers": [], "suggestedAnswers": []}
    for answer in answered.answers if answered else ():
        assertions = serialize_assertions(answer.assertions, search, search_path)
        main_assertion, paper = answer.assertions[0].assertion, answer.hit.paper
        text = answer.hit.sentence.text if answer.hit.sentence else ""
        entries_by_field["suggestedAnswers" if main_assertion == "hedged" else "answers"].append(
            {
                "label": answer.label,
                "key": answer.key,
                "predicate": answer.verb,
                **assertions[main_assertion],
                "assertions": assertions,
                "paperId": paper.id,
                "title": paper.title,
                "retracted": paper.record.retracted,
                "sentence": export_sentence(text) if answer.hit.sentence_index else text,
            }
        )
    return {"question": answered.title if answered else None, **entries_by_field}
