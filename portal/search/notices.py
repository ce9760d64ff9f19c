"""Notices for the parameters of a request that are not used as written."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from facetry.parameters import MAX_QUOTED_LENGTH
from portal.search.facets.registry import FACETS
from portal.search.query.analysis import AnalyzedQuery
from portal.search.query.parser import rewrite_informal_operators
from portal.search.state import PARAMETER_NAMES, REPEATABLE_PARAMETER_NAMES, Search

MAX_PARAMETER_NOTICES = 10

_HINT_BY_PARAMETER = {
    **dict.fromkeys(("since", "from", "after"), "For a first year, use f=year:2020-."),
    **dict.fromkeys(("until", "to", "before"), "For a last year, use f=year:-2020."),
    **dict.fromkeys(("query", "search", "term"), "The query is `q`."),
    **dict.fromkeys(("rows", "size", "per_page"), "The size of a page is `limit`."),
    **dict.fromkeys(("start", "offset"), "Use `page`."),
}


def list_parameter_notices(
    parameters: Iterable[tuple[str, str]], other_names: Collection[str] = ()
) -> list[str]:
    """Return a notice for each of `parameters` that is unknown or repeated. `other_names` are known too."""
    values_by_name: dict[str, set[str]] = defaultdict(set)
    for name, value in parameters:
        if value and name not in other_names:
            values_by_name[name].add(value)
    notices = []
    for name, values in values_by_name.items():
        if name not in PARAMETER_NAMES:
            hint = f"To filter, use f={name}:VALUE." if name in FACETS else _HINT_BY_PARAMETER.get(name, "")
            notices.append(
                f"There is no parameter `{name[:MAX_QUOTED_LENGTH]}`, so it was left out. {hint}".strip()
            )
        elif len(values) > 1 and name not in REPEATABLE_PARAMETER_NAMES:
            notices.append(f"`{name}` has several values, and only the last was used.")
    return notices[:MAX_PARAMETER_NOTICES]


def list_search_notices(search: Search, query: AnalyzedQuery) -> list[str]:
    """Return the notices of `query`, and those for the options of `search` that do not apply to it."""
    notices = list(query.notices)
    if not query.exact_paper_ids and (rewritten_query := rewrite_informal_operators(search.q)) != search.q:
        word_pairs = zip(search.q.split(), rewritten_query.split(), strict=True)
        words = dict.fromkeys(f"“{word}”" for word, new_word in word_pairs if word != new_word)
        reading = "were read as words" if len(words) > 1 else "was read as a word"
        notices.append(f"{' and '.join(words)} {reading}. Operators are in capitals: {rewritten_query}")
    if search.anchor and search.anchor != query.anchor:
        notices.append(f"The query does not name the anchor “{search.anchor}”, so that was left out.")
    selected_keys = {term.sense.key for term in query.terms}
    unused_keys = [key for key in search.meaning if key not in selected_keys and "NOT" not in search.q]
    return notices + [
        f"No word of the query has the meaning “{key}”, so that was left out." for key in unused_keys
    ]
