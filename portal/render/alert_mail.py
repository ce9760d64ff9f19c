"""A digest as a plain-text mail. No reader's or paper's text is in a header."""

from collections.abc import Iterator
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid

from facetry.mail_settings import MailSettings
from facetry.parameters import quote_path
from facetry.text.normalization import normalize_line
from indexer.catalog.reader import Paper
from portal.features.alerts.digest import Digest

MAX_HEADER_LINE_LENGTH = 998  # RFC 5322; at the default of 78, a URL would be folded into encoded words


def render_alert_mail(digest: Digest, settings: MailSettings) -> EmailMessage:
    """Return the mail of `digest`, with one-click unsubscription (RFC 8058). It quotes no abstract."""
    subscriber = digest.subscriber
    unsubscribe_url = f"{subscriber.collection_url}unsubscribe?key={subscriber.unsubscribe_key}"
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    lines = [
        *_iter_retraction_lines(digest),
        *_iter_new_paper_lines(digest),
        "-- ",
        f"You asked for this mail in {digest.collection_title}.",
        f"Choose what you get: {subscriber.collection_url}workspace",
        f"Unsubscribe: {unsubscribe_url}",
    ]
    message.set_content("\n".join(line if line == "-- " else normalize_line(line) for line in lines))
    message.policy = message.policy.clone(max_line_length=MAX_HEADER_LINE_LENGTH)
    message["From"] = Address(settings.sender_name, addr_spec=settings.sender_address)
    message["To"] = subscriber.email
    message["Subject"] = _format_subject(digest)
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=settings.sender_address.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message["List-Unsubscribe"] = f"<{unsubscribe_url}>"
    message["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return message


def _format_subject(digest: Digest) -> str:
    """Return a subject such as "Cardiology: 1 retraction, new papers for 2 saved searches"."""
    retraction_count, search_count = len(digest.retractions), len(digest.new_papers)
    parts = (
        retraction_count and f"{retraction_count:,} retraction{'s' * (retraction_count > 1)} in your lists",
        search_count and f"new papers for {search_count} saved search{'es' * (search_count > 1)}",
    )
    title = normalize_line(digest.collection_title).replace("=?", "= ?")  # or it would be decoded
    return f"{title}: {', '.join(part for part in parts if part)}"


def _iter_retraction_lines(digest: Digest) -> Iterator[str]:
    """Yield a paragraph for each retraction of `digest`."""
    for paper, list_names in digest.retractions:
        yield f"RETRACTED OR WITHDRAWN, in your list {', '.join(f'"{name}"' for name in list_names)}:"
        yield from _iter_paper_lines(paper, digest.subscriber.collection_url)


def _iter_new_paper_lines(digest: Digest) -> Iterator[str]:
    """Yield a section for each saved search of `digest`."""
    collection_url = digest.subscriber.collection_url
    for name, papers, total, search in digest.new_papers:
        yield from (f'NEW FOR YOUR SAVED SEARCH "{name}"', "")
        for paper in papers:
            yield from _iter_paper_lines(paper, collection_url)
        yield f"All {total:,}, with filters and exports:" if total > 1 else "In the portal:"
        yield from (f"{collection_url}search?{search.to_query_string()}", "")


def _iter_paper_lines(paper: Paper, collection_url: str) -> Iterator[str]:
    """Yield the title, the source and the URL of `paper`, and an empty line."""
    record = paper.record
    author = record.authors[0].display_name + " et al." * (len(record.authors) > 1) if record.authors else ""
    yield f"* {'[RETRACTED] ' * record.retracted}{paper.title}"
    if source := ", ".join(filter(None, (author, record.journal, record.date[:4]))):
        yield source
    yield from (f"{collection_url}paper/{quote_path(paper.id)}", "")
