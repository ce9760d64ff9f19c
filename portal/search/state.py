"""A search as an immutable value. Every link on a page is a modified copy of it."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct, structs

from facetry.errors import InputError
from facetry.parameters import Parameters, decode_parameters, encode_parameters
from portal.search.query.parser import MAX_QUERY_LENGTH as MAX_QUERY_LENGTH
from portal.search.query.parser import normalize_query
from portal.text.percent_encoding import encode_query_value

FilterMode = Literal["require", "any", "exclude"]
PARAMETER_BY_MODE: dict[FilterMode, str] = {"require": "f", "any": "or", "exclude": "not"}
_MODE_BY_PARAMETER = {name: mode for mode, name in PARAMETER_BY_MODE.items()}

MAX_FILTERS = 30
MAX_LIMIT = 200
MAX_PAGING_DEPTH = 10_000  # results; an export is not limited


class FacetFilter(Struct, frozen=True):
    """A filter on one value of a facet. The filters of one facet with mode "any" are alternatives.

    `value` includes its anchor, so a filter has the same meaning under any query.
    """

    facet: str
    value: str
    mode: FilterMode = "require"


class Search(Struct, frozen=True):
    """A query with its filters and options. Apart from `filters`, the field names are the URL parameters."""

    q: str = ""
    filters: tuple[FacetFilter, ...] = ()
    anchor: str = ""  # the key of the query's object that the facets are about; by default the first
    meaning: tuple[str, ...] = ()  # the keys of the senses selected for ambiguous words
    synonyms: bool = True
    narrower: bool = True
    match: Literal["exact", "related"] = "exact"  # "related" adds the best partial matches to the result
    view: Literal["papers", "sentences"] = "papers"
    sort: Literal["relevance", "newest", "oldest"] = "relevance"
    order: Literal["count", "distinctive"] = "count"  # of the terms in facets
    engine: Literal["fast", "intersect"] = "fast"
    facets: str = ""  # the names of those to count, with commas between them; by default all
    page: int = 1
    limit: int = 20

    @classmethod
    def from_parameters(cls, parameters: Iterable[tuple[str, str]]) -> Search:
        """Return the search for a URL's `parameters`, or raise `InputError`. Unknown names are ignored."""
        filters, field_parameters = [], []
        for name, value in parameters:
            if name not in PARAMETER_NAMES:
                continue
            if name == "q":
                field_parameters.append((name, normalize_query(value)))
                continue
            if len(value) > MAX_QUERY_LENGTH:
                raise InputError(
                    f"`{name}` has {len(value):,} characters, and the limit is {MAX_QUERY_LENGTH:,}."
                )
            if name in _MODE_BY_PARAMETER:
                facet, _, facet_value = value.partition(":")
                filters.append(FacetFilter(facet, facet_value, _MODE_BY_PARAMETER[name]))
            else:
                field_parameters.append((name, " ".join(value.split())))
        search = decode_parameters(cls, field_parameters)
        search = structs.replace(search, filters=tuple(dict.fromkeys(filters)))
        if len(search.filters) + len(search.meaning) > MAX_FILTERS:
            raise InputError(f"A search can have {MAX_FILTERS} filters at most.")
        if not 0 <= search.limit <= MAX_LIMIT:
            raise InputError(f"`limit` goes from 0 to {MAX_LIMIT}.")
        if search.page < 1:
            raise InputError(f"`page` starts at 1, not at {search.page}.")
        if search.page > search.max_page:
            raise InputError(
                f"Pages reach the first {MAX_PAGING_DEPTH:,} results. Narrow the search, or export it."
            )
        return search

    def to_parameters(self) -> Parameters:
        """Return the URL parameters of this search, without those that have their default values."""
        filter_parameters = [
            (PARAMETER_BY_MODE[facet_filter.mode], f"{facet_filter.facet}:{facet_filter.value}")
            for facet_filter in self.filters
        ]
        return [*encode_parameters(self, ("q",)), *filter_parameters, *encode_parameters(self, _OPTION_NAMES)]

    def to_query_string(self) -> str:
        """Return `to_parameters` URL-encoded, without a leading "?"."""
        return _encode_search(self)

    def to_filtered_query_string(self, facet: str, value: str, mode: FilterMode = "require") -> str:
        """Return the query string of `with_required`, or with mode "exclude" of `with_excluded`.

        A response has some 400 of these, so their common prefix and suffix are encoded once.
        """
        prefix, suffix, active_values = _split_query_string(self)
        if (facet, value) in active_values:
            return self._with_filter(FacetFilter(facet, value, mode)).to_query_string()
        return f"{prefix}{PARAMETER_BY_MODE[mode]}={facet}:{encode_query_value(value)}{suffix}"

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.limit

    @property
    def max_page(self) -> int:
        return MAX_PAGING_DEPTH // max(self.limit, 1)

    def replace(self, **changes: Any) -> Search:
        """Return a copy with `changes` to its fields, on the first page unless they include `page`."""
        return structs.replace(self, **{"page": 1, **changes})

    def with_required(self, facet: str, value: str) -> Search:
        """Return a copy that requires `value` of `facet`."""
        return self._with_filter(FacetFilter(facet, value))

    def with_excluded(self, facet: str, value: str) -> Search:
        """Return a copy that excludes `value` of `facet`."""
        return self._with_filter(FacetFilter(facet, value, "exclude"))

    def with_alternative(self, facet: str, value: str) -> Search:
        """Return a copy in which `value` and the required values of `facet` are alternatives."""
        filters = tuple(
            FacetFilter(facet, existing.value, "any")
            if (existing.facet, existing.mode) == (facet, "require")
            else existing
            for existing in self.filters
        )
        return self.replace(filters=filters)._with_filter(FacetFilter(facet, value, "any"))

    def without_filters(self, *filters: FacetFilter) -> Search:
        """Return a copy without `filters`."""
        return self.replace(filters=tuple(existing for existing in self.filters if existing not in filters))

    def get_filters(self, facet: str) -> tuple[FacetFilter, ...]:
        """Return the filters on `facet`."""
        return tuple(existing for existing in self.filters if existing.facet == facet)

    def _with_filter(self, new_filter: FacetFilter) -> Search:
        """Return a copy with `new_filter` in place of any filter on the same value.

        Requiring one of a facet's alternatives removes all of them.
        """
        facet_filters = self.get_filters(new_filter.facet)
        replaced_filters = [existing for existing in facet_filters if existing.value == new_filter.value]
        if new_filter.mode == "require" and any(existing.mode == "any" for existing in replaced_filters):
            replaced_filters += [existing for existing in facet_filters if existing.mode == "any"]
        return self.replace(filters=(*self.without_filters(*replaced_filters).filters, new_filter))


@lru_cache(maxsize=32)
def _encode_search(search: Search) -> str:
    """Return the query string of `search`, which a page has in many links."""
    return "&".join([f"{name}={encode_query_value(value)}" for name, value in search.to_parameters()])


@lru_cache(maxsize=32)
def _split_query_string(search: Search) -> tuple[str, str, frozenset[tuple[str, str]]]:
    """Return the query string before and after a new filter, and the (facet, value) of each filter."""
    leading_query = Search(search.q, search.filters).to_query_string()
    trailing_query = search.replace(q="", filters=()).to_query_string()
    active_values = frozenset((active.facet, active.value) for active in search.filters)
    return leading_query and f"{leading_query}&", trailing_query and f"&{trailing_query}", active_values


# The parameters that follow the query and the filters in a URL.
_OPTION_NAMES = (
    "meaning",
    *(name for name in Search.__struct_fields__ if name not in ("q", "filters", "meaning")),
)
PARAMETER_NAMES = frozenset(("q", *_MODE_BY_PARAMETER, *_OPTION_NAMES))
REPEATABLE_PARAMETER_NAMES = frozenset(("meaning", *_MODE_BY_PARAMETER))
