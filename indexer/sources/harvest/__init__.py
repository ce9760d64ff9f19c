"""Harvesters, which fetch papers from remote services page by page.

The caller stores each page's entries and state in one transaction, and passes that state to the next run.
"""

import time
from collections.abc import Callable, Iterator
from importlib import import_module

from facetry.errors import InputError
from indexer.sources.harvest.request import HarvestPage, HarvestRequest

# Each names a module with a function `fetch_pages(request, saved_state, sleep)`.
SERVICES = ("arxiv", "pubmed", "oai")


def fetch_harvest_pages(
    request: HarvestRequest, saved_state: str, sleep: Callable[[float], object] = time.sleep
) -> Iterator[HarvestPage]:
    """Return the pages of what changed since `saved_state`, which is "" for the first run of `request`.

    The iterator raises `ServiceError` if the harvest is incomplete.
    """
    if request.service not in SERVICES:
        raise InputError(f"The service must be one of {', '.join(SERVICES)}, not {request.service!r}.")
    request.validate()
    return import_module(f"{__name__}.{request.service}").fetch_pages(request, saved_state, sleep)
