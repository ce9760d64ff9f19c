"""The portal in Chromium, served under a path prefix."""

import os
import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

from portal.web.app import create_app
from tests.screening_project import PROJECT_KEY, create_fixed_project
from tests.workspace_items import LIST_KEY, SEARCH_KEY, create_fixed_items

PASSWORD = "for the tests"
SEARCH_QUERY = "q=dark+matter+OR+axion&f=move:findings|dark+matter&or=year:2000-2030&not=paperTerm:neutrino"
# Every page, in each of its variants. test_pages_list_covers_every_route fails if a route is missing.
PAGES = [
    "/",
    "/papers/",
    "/papers/help",
    f"/papers/search?{SEARCH_QUERY}",
    f"/papers/search?{SEARCH_QUERY}&view=sentences",
    "/papers/search?q=drak+matter",
    "/awkward/search",
    f"/papers/facet/year?{SEARCH_QUERY}&alternatives=true",
    f"/papers/explain?{SEARCH_QUERY}",
    "/papers/paper/sample-015?abstract=structured",
    "/awkward/paper/%2Fodd%2F%2F..%2Fid%3F%23%2541",
    "/papers/concept/dark matter",
    "/awkward/concept/oxidative stress",
    "/awkward/author/Zeta, Author",
    "/papers/ontology/axion",
    "/papers/thread?q=dark+matter",
    "/papers/summary?concept=dark+matter",
    "/papers/passages",
    "/papers/passages?q=what+forms+halos",
    "/awkward/text/undated",
    "/papers/advanced",
    "/papers/findings?subject=dark+matter&object=halo",
    "/papers/quantities?property=redshift",
    "/papers/evidence",
    "/awkward/evidence?statement=Zinc+reduces+oxidative+stress",
    f"/papers/evidence?key={PROJECT_KEY}",
    "/papers/screening",
    f"/papers/screening?key={PROJECT_KEY}",
    f"/papers/screening?key={PROJECT_KEY}&review=conflict",
    f"/papers/screening/progress?key={PROJECT_KEY}",
    f"/papers/screening/decisions?key={PROJECT_KEY}",
    f"/papers/screening/settings?key={PROJECT_KEY}",
    "/papers/workspace",
    f"/papers/list?key={LIST_KEY}",
    "/papers/list/choose?q=axion",
    "/papers/saved-search/new?q=axion&not=year:2020",
    f"/papers/saved-search?key={SEARCH_KEY}",
    "/papers/unsubscribe",
    "/papers/paper/missing",
    "/papers/search?limit=many",
    "/admin/",
    "/admin/collections/review",
    "/admin/collections/review/settings",
    "/admin/collections/review/delete",
    "/admin/collections/review/upload",
    "/admin/collections/review/uploads/ID",
    "/admin/collections/review/harvest",
    "/admin/collections/review/imports",
    "/admin/collections/review/imports/1?show=rejected",
    "/admin/collections/review/imports/1/undo",
    "/admin/collections/review/papers",
    "/admin/collections/review/paper?id=c",
    "/admin/collections/review/paper/edit?id=c",
    "/admin/collections/review/paper/erase?id=c",
    "/admin/collections/review/paper/undo?id=c&override=1",
    "/admin/collections/review/paper/merge?id=c&other=-a",
    "/admin/collections/review/duplicates",
    "/admin/collections/papers/searches",
    "/admin/collections/review/tokens",
    "/papers/tokens",
    "/admin/collections/awkward/progress?paused",
    "/admin/collections/papers/suggestions",
]
NON_PAGE_PATH_PARTS = (
    "/figure/",
    "/summary/part",
    ".svg",
    "/api/",
    "/static/",
    "/export",
    "/feed",
    "/years",
    "/quantities/filter",
    "/healthz",
    "/login",
    "/logo",
    "/metrics",
    "/sign-in",
    ".css",
    ".xml",
    ".txt",
    ".csv",
    ".ttl",
    ".json",
)
PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1400, "height": 900}
LIGHT_DESKTOP, DARK_PHONE = ("light", DESKTOP), ("dark", PHONE)
expect.set_options(timeout=30_000)


@contextmanager
def serve_app(app):
    """Serve `app` under a path prefix on a free local port, and yield its URL."""
    server = make_server("127.0.0.1", 0, DispatcherMiddleware(NotFound(), {"/library": app}), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}/library"
    server.shutdown()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def site_url(browser, home_settings, solr, sample, edge_case_collection, create_review_collection):
    create_review_collection(home_settings.home)
    create_fixed_items(home_settings.home, sample)
    create_fixed_project(home_settings, solr, sample, "Dark matter forms halos")
    with serve_app(create_app(replace(home_settings, admin_password=PASSWORD), solr)) as url:
        yield url


@contextmanager
def open_page(browser, site_url, **options):
    """Yield a new page; then fail on a CSP violation, a script error or a request outside `site_url`."""
    violations = []
    with browser.new_context(viewport=DESKTOP, **options) as context:
        page = context.new_page()
        page.on("pageerror", violations.append)
        page.on(
            "console", lambda message: "Content Security" in message.text and violations.append(message.text)
        )
        page.on("request", lambda request: request.url.startswith(site_url) or violations.append(request.url))
        yield page
    assert not violations


@pytest.fixture(params=[True, False], ids=["script", "no script"])
def is_script_enabled(request):
    return request.param


@pytest.fixture
def page(browser, site_url, is_script_enabled):
    with open_page(browser, site_url, java_script_enabled=is_script_enabled) as page:
        yield page


def assert_accessible(page, variants=(LIGHT_DESKTOP, DARK_PHONE)):
    """Assert that `page` has no axe violation or horizontal overflow in any (scheme, size) of `variants`."""
    for scheme, size in variants:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        page.evaluate(
            "document.querySelectorAll('details:not(.menu)').forEach(details => details.open = true)"
        )
        axe_results = Axe().run(page)
        assert not axe_results.violations_count, axe_results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def click_link(page, name, container=None, exact=True):
    (container or page).get_by_role("link", name=name, exact=exact).first.click()
    page.wait_for_load_state()


def get_heading(page):
    return page.get_by_role("heading", level=1)


def test_pages_list_covers_every_route(app):
    routes = app.url_map.bind("localhost")
    covered_endpoints = {routes.match(path.partition("?")[0])[0] for path in PAGES}
    rules = [rule for rule in app.url_map.iter_rules() if "GET" in rule.methods]
    assert {
        rule.endpoint for rule in rules if not any(part in rule.rule for part in NON_PAGE_PATH_PARTS)
    } <= covered_endpoints


@pytest.mark.parametrize("path", PAGES)
def test_axe_finds_no_violation(browser, site_url, path):
    with open_page(browser, site_url) as page:
        if path.startswith("/admin"):
            page.goto(f"{site_url}/admin")
            if path == "/admin/":
                assert_accessible(page)
            page.get_by_label("Password").fill(PASSWORD)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        if path.startswith("/admin") and "/progress" in path:
            page.goto(f"{site_url}/admin/collections/awkward")
            page.get_by_role("button", name="Verify").click()
            page.wait_for_url("**/progress")
        if "/uploads/" in path:
            page.goto(f"{site_url}/admin/collections/review/upload")
            file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Name,Year\nZinc,2020\n"}
            page.get_by_label("Files").set_input_files(file)
            page.get_by_role("button", name="Upload and import").click()
            page.wait_for_url("**/uploads/*")
            path = page.url.removeprefix(site_url)
        assert page.goto(site_url + path).ok != (
            path.endswith(("missing", "many")) or path == "/papers/tokens"
        )
        # The many subpages of an admin collection share their colours, so one variant of each is enough.
        assert_accessible(page, [DARK_PHONE] if "/review/" in path else [LIGHT_DESKTOP, DARK_PHONE])


def test_solr_unavailable_page_is_accessible(browser, app_without_solr):
    with serve_app(app_without_solr) as site_url, open_page(browser, site_url) as page:
        assert page.goto(f"{site_url}/papers/search?q=axion").status == 503
        assert_accessible(page)


def test_navigation_from_search_to_paper_to_concept(page, site_url):
    page.goto(f"{site_url}/papers/")
    page.get_by_label("Search the papers").fill("DM")
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_text("Read as the concept dark matter")).to_be_visible()
    conclusions = page.locator("[data-facet=move] li", has_text="Conclusions")
    count = conclusions.locator(".count").first.inner_text()
    click_link(page, "Conclusions")
    expect(get_heading(page)).to_have_text(f"{count} papers")
    expect(page.locator(".found .move").first).to_have_text("conclusion")
    click_link(page, "Sentences")
    expect(get_heading(page)).to_contain_text(f"in {count} papers")
    page.locator(".found li a").first.click()
    click_link(page, "Structured")
    expect(page.locator(".part.conclusion").first).to_be_visible()
    click_link(page, "dark matter")
    expect(get_heading(page)).to_have_text("Dark matter")
    click_link(page, "Show it in the tree")
    click_link(page, "Cold dark matter")
    expect(get_heading(page)).to_have_text("Cold dark matter")


def test_facet_values_can_be_excluded_combined_and_removed(page, site_url):
    page.goto(f"{site_url}/awkward/search?q=zinc")
    page.get_by_text("Author", exact=True).click()
    click_link(page, "Exclude Zeta, Author")
    expect(get_heading(page)).to_have_text("2 papers")
    click_link(page, "Beta, Author")
    expect(get_heading(page)).to_have_text("1 paper")
    click_link(page, "Or another: Author")
    page.get_by_role("checkbox", name="Müller, Author").check()
    page.get_by_role("button", name="any ticked value").click()
    expect(get_heading(page)).to_have_text("2 papers")
    click_link(page, "Clear all")
    expect(get_heading(page)).to_have_text("3 papers")


def test_filters_are_collapsed_on_a_phone(page, site_url):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}/awkward/search?q=zinc")
    expect(page.locator(".paper-title").first).to_be_in_viewport()
    expect(page.get_by_label("To the year")).to_be_hidden()
    page.get_by_text("Filter by year").click()
    page.get_by_label("To the year").fill("1999")
    page.get_by_role("button", name="Set").click()
    expect(get_heading(page)).to_have_text("1 paper")


def test_export_contains_the_checked_papers(page, site_url):
    page.goto(f"{site_url}/papers/search?q=dark+matter")
    for checked_count, expected_count in ((0, int(get_heading(page).inner_text().split()[0])), (2, 2)):
        page.reload()
        for index in range(checked_count):
            page.get_by_role("checkbox").nth(index).check()
        page.get_by_text("Export", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("button", name="RIS").click()
        assert download.value.path().read_text(encoding="utf-8").count("ER  -") == expected_count


def test_explanation_is_loaded_on_demand(page, site_url, is_script_enabled):
    page.goto(f"{site_url}/papers/search?q=axion")
    assert "papers_object" not in page.content()
    page.get_by_text("How this was found").click()
    if not is_script_enabled:
        click_link(page, "each core selects", exact=False)
    expect(page.get_by_text("papers_object")).to_be_visible()


def test_autocomplete_works_with_keyboard_and_pointer(browser, site_url):
    with open_page(browser, site_url) as page:
        page.goto(f"{site_url}/papers/")
        page.get_by_role("combobox").fill("dark m")
        expect(page.get_by_role("option").first).to_contain_text("Cosmology")
        page.keyboard.press("ArrowDown")
        assert not (axe_results := Axe().run(page)).violations_count, axe_results.generate_report()
        page.keyboard.press("Enter")
        expect(page.get_by_text("Read as the concept dark matter")).to_be_visible()
        page.goto(f"{site_url}/awkward/")
        page.get_by_role("combobox").fill("amyl")
        page.get_by_role("option", name="amyloid <xss> plaque").click()
        expect(get_heading(page)).to_have_text("3 papers")


def test_ticks_survive_paging_and_sorting(page, site_url):
    page.goto(f"{site_url}/papers/search?q=dark+matter&limit=3")
    for button_name in ("Next", "Oldest"):
        page.get_by_role("checkbox").last.check()
        page.get_by_role("button", name=button_name).click()
    expect(page.get_by_role("status")).to_have_text("2 ticked")
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="RIS").click()
    assert download.value.path().read_text(encoding="utf-8").count("ER  -") == 2


def test_keyboard_reaches_a_facet_and_keeps_the_focus_after_a_choice(page, site_url, is_script_enabled):
    page.goto(f"{site_url}/papers/search?q=dark+matter")
    page.get_by_role("link", name="Skip to the filters").press("Enter")
    expect(page.locator("#filters")).to_be_focused()
    if is_script_enabled:
        page.get_by_label("Go to a facet").select_option(label="Author", force=True)
        page.get_by_label("Go to a facet").press("Enter")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("[data-facet=author] .chosen a").first).to_be_focused()
