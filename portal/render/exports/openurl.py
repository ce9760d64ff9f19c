"""A paper's citation as an OpenURL 1.0 ContextObject (Z39.88-2004), for link resolvers and COinS."""

from typing import NamedTuple

from facetry.models.record import Author
from indexer.catalog.reader import Paper
from portal.render.exports.meta_tags import format_marked_title
from portal.render.exports.reference import ARTICLE, PREPRINT, Reference
from portal.text.percent_encoding import encode_component

MAX_COINS_AUTHORS = 30
MAX_RESOLVER_TITLE_LENGTH = 300  # keeps the URL within the limits of resolvers
_ENCODED_PREFIX = (
    "ctx_ver=Z39.88-2004&rfr_id=info%3Asid%2Ffacetry&rft_val_fmt=info%3Aofi%2Ffmt%3Akev%3Amtx%3A"
)


class MetadataFormat(NamedTuple):
    """How one kind of publication is written in a ContextObject."""

    name: str
    genre: str
    title_key: str
    container_key: str  # for the record's `journal`


JOURNAL_ARTICLE = MetadataFormat("journal", "article", "atitle", "jtitle")
# By the type's name in RIS. Other types are written as JOURNAL_ARTICLE with the genre "unknown".
FORMAT_BY_RIS_TYPE = {
    ARTICLE.ris: JOURNAL_ARTICLE,
    PREPRINT.ris: JOURNAL_ARTICLE._replace(genre="preprint"),
    "CPAPER": MetadataFormat("book", "proceeding", "atitle", "btitle"),
    "CHAP": MetadataFormat("book", "bookitem", "atitle", "btitle"),
    "BOOK": MetadataFormat("book", "book", "btitle", "series"),
    "RPRT": MetadataFormat("book", "report", "btitle", "pub"),
    "THES": MetadataFormat("dissertation", "", "title", "inst"),
}


def build_resolver_url(paper: Paper, resolver_url: str) -> str:
    """Return the URL at which the link resolver at `resolver_url` finds the library's copy of `paper`."""
    context_object = _encode_context_object(paper, paper.title[:MAX_RESOLVER_TITLE_LENGTH], max_authors=0)
    base_url = resolver_url.rstrip("?&")
    return f"{base_url}{'&' if '?' in base_url else '?'}url_ver=Z39.88-2004&{context_object}"


def build_coins(paper: Paper) -> str:
    """Return the `title` of the COinS span of `paper`, from which a reference manager saves it."""
    return _encode_context_object(paper, format_marked_title(paper), MAX_COINS_AUTHORS)


def _encode_context_object(paper: Paper, title: str, max_authors: int) -> str:
    """Return the key/encoded-value form of `paper`, with its first author and `max_authors` full names."""
    record, ris_type = paper.record, Reference(paper, "", with_abstract=False).entry_type.ris
    metadata_format = FORMAT_BY_RIS_TYPE.get(ris_type) or JOURNAL_ARTICLE._replace(genre="unknown")
    identifiers = {"info:doi/": record.doi, "info:pmid/": record.pmid, "info:arxiv/": record.arxiv}
    first_page, last_page = record.page_range
    first_author = record.authors[0] if record.authors else Author("")
    pairs = [
        *[("rft_id", prefix + value) for prefix, value in identifiers.items() if value],
        ("rft.genre", metadata_format.genre),
        (f"rft.{metadata_format.title_key}", title),
        (f"rft.{metadata_format.container_key}", record.journal),
        ("rft.date", record.date),
        ("rft.volume", record.volume),
        ("rft.issue", record.issue),
        ("rft.spage", first_page),
        ("rft.epage", last_page),
        ("rft.aulast", first_author.family),
        ("rft.aufirst", first_author.given),
        *[("rft.au", author.name) for author in record.authors[:max_authors]],
    ]
    encoded_pairs = [f"&{key}={encode_component(value)}" for key, value in pairs if value]
    return f"{_ENCODED_PREFIX}{metadata_format.name}{''.join(encoded_pairs)}"
