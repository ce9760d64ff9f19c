"""`authorize`, the one function that decides what a reader may see of a collection."""

from typing import Literal

from msgspec import Struct

from facetry.errors import NotFoundError, SignInRequiredError
from facetry.models.record import Record
from indexer.store.store import CollectionProfile

# Results on a page, for an anonymous reader of abstracts that are not exported. More would be an export.
MAX_WITHHELD_PAGE_SIZE = 40

AuthenticationMethod = Literal["anonymous", "network", "oidc", "header", "token", "owner"]


class Reader(Struct, frozen=True):
    """The origin of a request. `id` is stable across sessions, and empty unless the reader is one person."""

    method: AuthenticationMethod
    id: str = ""
    name: str = ""  # for display
    email: str = ""  # from the sign-in, if it gave one that is not marked as unverified

    @property
    def is_anonymous(self) -> bool:
        return self.method == "anonymous"


ANONYMOUS_READER = Reader("anonymous")
NETWORK_READER = Reader("network")  # any client in an allowed network
OWNER = Reader("owner")  # a process that can open FACETRY_HOME, such as the command line


class Permissions(Struct, frozen=True):
    """What one reader may see of one collection, besides its records, terms and counts."""

    can_export_abstracts: bool  # in JSON, feeds and files; a page can always show them
    can_read_closed_passages: bool
    are_all_texts_open: bool
    max_page_size: int | None = None  # of a page that quotes abstracts

    @property
    def can_list_abstracts(self) -> bool:
        """Whether a page with many papers may show whole abstracts, and not only an excerpt of each."""
        return self.max_page_size is None

    def export_sentence(self, text: str) -> str | None:
        """Return `text`, a part of an abstract, for JSON, a feed or a file; None if that is not allowed."""
        return text if self.can_export_abstracts else None

    def is_text_open(self, record: Record) -> bool:
        """Return True if the whole full text of `record` may be shown, with its figures."""
        return self.are_all_texts_open or bool(record.license)

    def can_read_passages(self, record: Record) -> bool:
        """Return True if the paragraphs of the full text of `record` that match a search may be shown."""
        return self.can_read_closed_passages or self.is_text_open(record)


def authorize(reader: Reader, collection_name: str, profile: CollectionProfile) -> Permissions:
    """Return the permissions of `reader` in the collection with `profile`.

    Raise NotFoundError, as for a missing collection, if it is unpublished and `reader` is not its owner.
    Raise SignInRequiredError if it is restricted and `reader` is anonymous.
    """
    if not profile.published and reader != OWNER:
        raise NotFoundError(f"There is no collection named {collection_name!r}.")
    if profile.restricted and reader.is_anonymous:
        raise SignInRequiredError("This collection is restricted to the library's readers.")
    is_page_size_limited = reader.is_anonymous and not profile.export_abstracts
    return Permissions(
        can_export_abstracts=profile.export_abstracts,
        can_read_closed_passages=not reader.is_anonymous,
        are_all_texts_open=profile.open_full_text,
        max_page_size=MAX_WITHHELD_PAGE_SIZE if is_page_size_limited else None,
    )
