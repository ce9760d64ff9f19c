"""Failures that a user can act on. The command line and the portal report them without a traceback."""


class FacetryError(Exception):
    """The base class of these errors. The message says what failed and what to do about it."""


class InputError(FacetryError):
    """A file, a query or a setting is invalid."""


class NotFoundError(FacetryError):
    """The requested collection, paper or concept does not exist."""


class SignInRequiredError(FacetryError):
    """The request needs a reader's identity, and has none or an invalid one."""


class SetupError(FacetryError):
    """A program or a model could not be installed or started."""


class StoreError(FacetryError):
    """A collection's files cannot be opened or written."""


class StoreUnavailableError(StoreError):
    """A collection's file is not damaged, but it has a newer format, is locked, or its disk is full."""


class ServiceError(FacetryError):
    """A remote data service refused a request or did not answer."""


class SolrError(FacetryError):
    """Solr refused a request."""


class SolrUnavailableError(SolrError):
    """Solr is down, timed out, or could search only part of the collection."""
