"""The normalized key of a word, cached because the extraction rules look up each word many times."""

from facetry.caching import memoize
from ontology import normalize_term


@memoize(1 << 17)
def get_key(text: str) -> str:
    """Return the key of `text`: lower case, singular and in American spelling."""
    return normalize_term(text)
