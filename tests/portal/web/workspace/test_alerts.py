"""Saved searches and their mail, on a small collection that changes, against a real SMTP server."""

import itertools
import ssl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from click.testing import CliRunner
from filelock import FileLock

from facetry.errors import InputError, ServiceError
from facetry.mail_settings import MailSettings
from facetry.models.record import Record
from indexer.jobs import build
from indexer.jobs.backup import create_backup, restore_backup
from indexer.jobs.collections import update_profile
from indexer.jobs.corrections import merge_duplicates
from indexer.jobs.import_files import index_entries
from indexer.store.paths import get_collection_directory
from indexer.store.reader_data import ReaderDatabase
from portal.cli import cli
from portal.features.alerts.smtp import open_smtp_session

NAME = "watched"
SENDER = "Bibliothèque <alerts@example.org>"
_paper_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def add_paper(home_settings, solr):
    """A function that imports one paper with `title` without a rebuild, and returns its id."""

    def import_paper(title, **fields):
        record = Record(title=title, **{"id": f"p{next(_paper_numbers)}", **fields})
        index_entries(home_settings, NAME, "tests", [record])
        return record.id

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(build, "REBUILD_CHANGE_RATIO", 1000)
        import_paper("Zinc in an earlier study of colds")
        yield import_paper


@pytest.fixture
def collection_name(add_paper, home_settings):
    yield NAME
    update_profile(home_settings.home, NAME, {"restricted": False, "published": True})
    with open_reader_data(home_settings) as database:
        database.execute("DELETE FROM subscriber")


@pytest.fixture
def mail_server(start_mail_server):
    return start_mail_server()


@pytest.fixture
def run_alerts(environment, mail_server):
    """A function that runs `facetry alerts`, and returns its output and the mail that has arrived."""

    def run_command(*arguments, exit_code=0):
        variables = {"FACETRY_SMTP_URL": f"smtp://127.0.0.1:{mail_server.port}", "FACETRY_MAIL_FROM": SENDER}
        result = CliRunner().invoke(
            cli,
            ["alerts", *(arguments or ["send"]), "-c", NAME],
            env=environment | variables,
            catch_exceptions=False,
        )
        assert result.exit_code == exit_code, result.output
        messages, mail_server.handler.messages = mail_server.handler.messages, []
        return result.output, messages

    return run_command


def open_reader_data(settings):
    return ReaderDatabase.open(get_collection_directory(settings.home, NAME))


def test_saved_search_shows_new_papers_once(create_visitor, add_paper):
    reader, student = create_visitor(), create_visitor()
    url = reader.save_search(q="zinc")
    (view_url,) = reader.fetch_document(url).xpath("//input[@id='view-link']/@value")
    assert reader.list_paper_ids(url) == []
    paper_id = add_paper("Zinc and the healing of wounds", date="1990")
    add_paper("Boron in vineyards")
    assert student.list_paper_ids(view_url) == [paper_id]
    assert "1 new" in reader.get("workspace").text
    page = reader.fetch_document(url)
    assert reader.list_paper_ids(url) == []
    new_url = page.get_element_by_id("new-results").get("href")
    assert reader.fetch_document(url).get_element_by_id("previous-results").get("href") == new_url
    for engine in ("fast", "intersect"):
        assert reader.list_paper_ids(f"{new_url}&engine={engine}") == [paper_id]


def test_mail_goes_once_to_those_who_asked_until_they_unsubscribe(create_visitor, add_paper, run_alerts):
    reader, silent_reader, anonymous = create_visitor(True), create_visitor(True), create_visitor()
    reader.save_search(
        q="iodine", name="Iodine\r\nBcc: other@example.org", mail="on", email="other@example.org"
    )
    silent_reader.save_search(q="iodine")
    assert anonymous.post("saved-search/new", name="Iodine", mail="on").status_code == 401
    paper_id = add_paper("Iodine in Ålesund's water", abstract="Licensed words follow.")
    ((recipients, message),) = run_alerts()[1]
    assert recipients == [reader.user] == [message["To"]] and not message["Bcc"]
    assert (message["From"], message["Subject"]) == (SENDER, "watched: new papers for 1 saved search")
    body = message.get_content()
    assert "Iodine in Ålesund" in body and f"/watched/paper/{paper_id}" in body and "Licensed" not in body
    assert reader.list_paper_ids(next(line for line in body.splitlines() if "/search?" in line)) == [paper_id]
    assert run_alerts()[1] == []

    unsubscribe_url = dict(message.raw_items())["List-Unsubscribe"].strip("<>")
    assert message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click" and unsubscribe_url in body
    assert anonymous.get(unsubscribe_url).status_code == 200
    assert reader.user in run_alerts("list")[0]
    one_click = create_visitor().client.post(unsubscribe_url, data={"List-Unsubscribe": "One-Click"})
    assert "You are unsubscribed" in one_click.text
    add_paper("Iodine deficiency in mountain villages")
    assert run_alerts()[1] == []


def test_retraction_in_a_list_is_mailed_once(create_visitor, add_paper, run_alerts):
    reader, title = create_visitor(True), "Selenium cures every known disease"
    paper_id = add_paper(title)
    for name in ("Seminar", "Thesis"):
        reader.create_list(paper_id, name=name)
    reader.click_button(reader.fetch_document("workspace"), "Mail me retractions")
    assert run_alerts()[1] == []
    add_paper(title, id=paper_id, retracted=True)
    late_reader = create_visitor(True)
    late_reader.create_list(paper_id)
    late_reader.post("workspace/mail", mail="on")
    ((recipients, message),) = run_alerts()[1]
    assert recipients == [reader.user] and "1 retraction" in message["Subject"]
    assert '"Thesis", "Seminar"' in message.get_content() and title in message.get_content()
    assert run_alerts()[1] == []
    run_alerts("remove", reader.user)
    assert reader.user not in run_alerts("list")[0]


def test_refused_mail_is_retried_and_an_uncertain_one_is_not(
    create_visitor, add_paper, run_alerts, mail_server, home_settings
):
    create_visitor(True).save_search(q="copper", mail="on")
    add_paper("Copper pipes and drinking water")
    with FileLock(get_collection_directory(home_settings.home, NAME) / "alerts.lock"):
        assert "Another command is sending" in run_alerts(exit_code=1)[0]
    for command in ("RCPT", "DATA"):
        mail_server.handler.replies = {command: lambda server: "451 Try later"}
        output, messages = run_alerts(exit_code=1)
        assert "tries again" in output and not messages
    mail_server.handler.replies = {"DATA": lambda server: server.transport.abort() or "250 OK"}
    output, messages = run_alerts(exit_code=1)
    assert "is not repeated" in output and len(messages) == 1
    mail_server.handler.replies = {}
    assert run_alerts()[1] == []


def test_restricted_collection_is_closed_to_links_and_to_absent_subscribers(
    create_visitor, add_paper, run_alerts, home_settings
):
    reader, anonymous = create_visitor(True), create_visitor()
    urls = [anonymous.create_list("p1"), anonymous.save_search(q="cobalt")]
    reader.save_search(q="cobalt", mail="on")
    add_paper("Cobalt in hip implants")
    update_profile(home_settings.home, NAME, {"restricted": True, "published": False})
    assert run_alerts()[1] == []
    update_profile(home_settings.home, NAME, {"published": True})
    assert [visitor.get(url).status_code for url in urls for visitor in (anonymous, reader)] == [401, 200] * 2
    with open_reader_data(home_settings) as database:
        database.execute("UPDATE subscriber SET last_seen = '2020-01-01T00:00:00Z'")
    assert run_alerts()[1] == []
    reader.get("workspace")
    ((_, message),) = run_alerts()[1]
    assert "You are unsubscribed" in anonymous.client.post(message["List-Unsubscribe"].strip("<>")).text


def test_work_survives_a_merge_and_a_restore_and_nothing_becomes_new(
    create_visitor, add_paper, run_alerts, home_settings, tmp_path
):
    reader = create_visitor(True)
    first_id, second_id = add_paper("Nickel allergy in jewellers"), add_paper("Dermatitis from nickel coins")
    list_url, deleted_url = reader.create_list(second_id), reader.create_list(first_id)
    reader.click_button(reader.fetch_document(list_url), "Save the note", note="Patch tests")
    search_url = reader.save_search(q="nickel", mail="on")
    merge_duplicates(home_settings, NAME, [first_id, second_id, add_paper("A late duplicate on nickel")])
    create_backup(home_settings, NAME, tmp_path / "backup")
    reader.click_button(reader.fetch_document(deleted_url), "Delete this list")
    later_url = reader.create_list("p1")
    restore_backup(home_settings, tmp_path / "backup", overwrite=True)  # which also reindexes

    lists = [reader.list_paper_ids(url) for url in (list_url, deleted_url, later_url, search_url)]
    assert lists == [[first_id], [first_id], ["p1"], []]
    assert "Patch tests" in reader.get(list_url).text and run_alerts()[1] == []
    paper_id = add_paper("Nickel in batteries")
    assert reader.list_paper_ids(search_url) == [paper_id] and len(run_alerts()[1]) == 1


def test_login_needs_tls_with_a_trusted_certificate(start_mail_server, monkeypatch, tmp_path):
    authority, context, logins = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    authority.issue_cert("127.0.0.1").configure_cert(context)

    def authenticate(server, session, envelope, mechanism, credentials):
        logins.append(credentials.password)
        return AuthResult(success=True)

    def log_in(scheme, **options):
        port = start_mail_server(authenticator=authenticate, **options).port
        variables = {"SMTP_URL": f"{scheme}://127.0.0.1:{port}", "SMTP_USER": "u", "SMTP_PASSWORD": "secret"}
        environment = {f"FACETRY_{name}": value for name, value in variables.items()}
        with open_smtp_session(MailSettings.from_environment(environment | {"FACETRY_MAIL_FROM": SENDER})):
            pass

    for options, expected_message in (({}, "STARTTLS"), ({"tls_context": context}, "CERTIFICATE_VERIFY")):
        with pytest.raises(ServiceError, match=expected_message):
            log_in("smtp", auth_require_tls=False, **options)
    assert logins == []
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    log_in("smtp", tls_context=context)
    log_in("smtps", ssl_context=context, auth_require_tls=False)
    assert logins == [b"secret"] * 2


def test_mail_settings_require_tls_beyond_loopback_and_never_print_a_password():
    def parse_url(url):
        return MailSettings.from_environment({"FACETRY_SMTP_URL": url, "FACETRY_MAIL_FROM": SENDER})

    assert (
        parse_url("smtp://mail.example.org").uses_starttls and not parse_url("smtp://[::1]:25").uses_starttls
    )
    for url in ("", "mail.example.org", "http://host:25", "smtp://host:x", "smtp://u:secret@host"):
        with pytest.raises(InputError, match="FACETRY_SMTP_URL must be") as error:
            parse_url(url)
        assert "secret" not in str(error.value)
