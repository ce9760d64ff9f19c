"""The addresses of the /admin pages, and paging through their lists."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from flask import request

from portal.web.templating.filters import count_pages
from portal.web.urls import build_root_url

PAGE_SIZE = 50


class Pagination(NamedTuple):
    """The position of one page in a list."""

    number: int
    page_count: int
    offset: int

    def select_items[T](self, items: Sequence[T]) -> Sequence[T]:
        """Return the part of `items` that is on this page."""
        return items[self.offset : self.offset + PAGE_SIZE]

    def build_url(self, number: int) -> str:
        """Return the relative URL of the page `number`, with the request's other parameters."""
        return "?" + urlencode(request.args.to_dict() | {"page": number})


def get_pagination(item_count: int) -> Pagination:
    """Return the page of a list of `item_count` items that is nearest to the request's `page`."""
    page_count = max(1, count_pages(item_count, PAGE_SIZE))
    number = min(max(1, request.args.get("page", 1, type=int)), page_count)
    return Pagination(number, page_count, (number - 1) * PAGE_SIZE)


def build_collection_path(collection_name: str, page: str = "", /, **parameters: object) -> str:
    """Return the path under /admin of a collection's `page`, with `parameters` as its query."""
    query = f"?{urlencode(parameters)}" if parameters else ""
    return f"/collections/{collection_name}{page}{query}"


def build_admin_url(collection_name: str, page: str = "", /, **parameters: object) -> str:
    """Return the URL of a collection's admin `page`, with `parameters` as its query."""
    return build_root_url("admin" + build_collection_path(collection_name, page, **parameters))
