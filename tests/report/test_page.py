"""The page in a real browser, opened from disk and from the server."""

import csv
import json
import os
import shutil
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright
from report_results import FORMULA, MARKUP, create_empty_project, make_fake_models, write_results

from tagscout.commands.merge import main as merge_choices
from tagscout.inputs.catalog import read_catalog
from tagscout.inputs.tables import open_language
from tagscout.paths import REPORT, Paths
from tagscout.report.document import make_report
from tagscout.server.app import make_app

NO_BROWSER_MESSAGE = (
    "needs Chromium: `apt install chromium`, or `playwright install chromium`, or its path in $CHROMIUM"
)
# Only a failing assertion waits for the full timeout.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        candidate_paths = (os.environ.get("CHROMIUM"), shutil.which("chromium"), playwright.chromium.executable_path)
        if not (path := next((path for path in candidate_paths if path and Path(path).exists()), None)):
            pytest.skip(NO_BROWSER_MESSAGE)
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_empty_project("en", "de")
    write_results("en")
    Paths("de").output.mkdir()
    shutil.copy(Paths("en").candidates, Paths("de").candidates)
    make_report()


@pytest.fixture
def open_page(browser):
    """Yield a function that opens `url` in a new browser context. A script error or an external request fails."""
    errors = []

    def create_page(url=None, **options):
        url = url or REPORT.absolute().as_uri()
        page = contexts.enter_context(browser.new_context(**options)).new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("request", lambda request: request.url.startswith((url, "data:")) or errors.append(request.url))
        page.goto(f"{url}#en/candidates")
        page.wait_for_selector(".row")
        return page

    with ExitStack() as contexts:
        yield create_page
    assert not errors


@pytest.fixture
def server_url(request):
    app = make_app({"en": make_fake_models()}, token=getattr(request, "param", ""))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = server.force_exit = True
        thread.join()


def press_keys(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def locate_phrases(page):
    return page.locator(".row strong")


def read_saved_rows(table_name, *columns, lang="en"):
    with Path("assets", lang, f"{table_name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def download_and_merge(page):
    with page.expect_download() as download:
        page.click("#download")
    merge_choices(Path(download.value.path()))


def test_candidates_can_be_searched_filtered_and_sorted(open_page):
    page = open_page()
    expect(locate_phrases(page)).to_have_text(["cavern tour", "cave tour", "crêpe class", FORMULA])
    expect(page.locator(".detail mark")).to_have_text(["Cavern Tours", "cavern tour"])
    page.get_by_label("Sort").select_option("count")
    expect(locate_phrases(page)).to_have_text(["crêpe class", "cavern tour", "cave tour", FORMULA])
    press_keys(page, "/ C R E P E")
    expect(locate_phrases(page)).to_have_text(["crêpe class"])
    page.get_by_label("Search phrases").fill("")
    page.get_by_role("button", name="Misspelled").click()
    expect(locate_phrases(page)).to_have_text(["kayakking"])
    expect(page.locator("#download")).to_be_disabled()


def test_keyboard_choices_persist_across_reload_and_merge_into_catalogue(open_page):
    page = open_page()
    page.get_by_label("Your name").press_sequentially("Ana")
    press_keys(page, "Enter Shift+A r u l Enter a")
    # Renaming a tag also updates its alias.
    press_keys(page, "Home e")
    page.get_by_role("dialog").get_by_label("Name").fill("caving")
    page.get_by_role("dialog").get_by_label("Group").fill("outdoors")
    press_keys(page, "Enter")
    page.get_by_role("button", name="Misspelled").click()
    press_keys(page, "a")
    page.get_by_label("Language").select_option("de")
    expect(page).to_have_title("Candidates · German · Tagscout")
    press_keys(page, "j x x r")
    page.reload()
    download_and_merge(page)
    assert [(tag.names, tag.group) for tag in read_catalog(open_language("en")).tags[1:]] == [
        (["wine tasting", "crêpe class"], "food"),
        (["caving", "cavern tour", "cave tour"], "outdoors"),
        ([FORMULA], ""),
        (["kayaking", "kayakking"], ""),
    ]
    assert read_saved_rows("decisions", "phrase", "decision", "by", lang="de") == [
        ("cave tour", "reject", "Ana"),
        ("crêpe class", "reject", "Ana"),
    ]

    make_report()
    page.get_by_label("Language").select_option("en")
    page.reload()
    expect(locate_phrases(page)).to_have_count(0)
    expect(page.locator(".metric").last).to_contain_text("50%")
    expect(page.locator("#download")).to_be_disabled()


def test_undo_after_download_is_merged_with_next_download(open_page):
    page = open_page()
    press_keys(page, "r r")
    download_and_merge(page)
    press_keys(page, "u")
    download_and_merge(page)
    assert read_saved_rows("decisions", "phrase") == [("cavern tour",)]


def test_views_escape_markup_and_fit_mobile_viewport(open_page):
    page = open_page(viewport={"width": 360, "height": 700})
    press_keys(page, "End")
    expect(page.locator(".detail blockquote")).to_have_text(f"{MARKUP} and {FORMULA}")
    expect(page.get_by_role("button", name="Accept")).to_be_in_viewport()
    expected_by_view = {
        "Tags": (2, ["80%", "Deep Caves", "Bring boots."]),
        "Products": (0, ["Like City Museum.", "3 positive", "1 negative", "The guide said 1 < 2 & <b>left</b>."]),
        "Models": (1, ["57.1", "your dev gold", "zip line"]),
        "Candidates": (0, ["cavern tour"]),
    }
    for name, (chart_count, expected_texts) in expected_by_view.items():
        page.get_by_role("link", name=name).click()
        for text in expected_texts:
            expect(page.locator("main")).to_contain_text(text)
        assert (
            page.evaluate("Object.values(Chart.instances).filter(chart => chart.canvas.isConnected).length")
            == chart_count
        )
        assert page.evaluate("[...document.querySelectorAll('body, main')].every(node => node.scrollWidth <= 360)"), (
            name
        )
        expect(page.locator("main img, main b")).to_have_count(0)
    page.get_by_label("Language").select_option("de")
    expect(page).to_have_title("Candidates · German · Tagscout")
    page.get_by_role("link", name="Tags").click()
    expect(page.locator("main")).to_contain_text("Add products.csv to assets/de")


def test_served_page_uploads_immediately_and_shows_other_curators_choices(open_page, server_url):
    first_page, second_page = open_page(server_url), open_page(server_url)
    press_keys(first_page, "a r r u")
    first_page.get_by_role("link", name="Tags").click()
    expect(first_page.locator(".check")).to_have_count(2)
    press_keys(first_page, "y n")
    expect(first_page.locator("#save-status")).to_have_text("All saved")
    assert read_saved_rows("decisions", "phrase", "decision") == [("cavern tour", "accept"), ("cave tour", "reject")]
    assert read_saved_rows("tag_checks", "product_id", "tag", "answer") == [
        ("007", "museum", "yes"),
        ("8", "museum", "no"),
    ]

    press_keys(second_page, "r")
    expect(second_page.locator("#notices")).to_contain_text("'cavern tour' was accepted, and is now rejected")
    second_page.reload()
    expect(locate_phrases(second_page)).to_have_text(["crêpe class", FORMULA])


@pytest.mark.parametrize("server_url", ["s3cret"], indirect=True, ids=["with a token"])
def test_offline_choices_are_uploaded_after_reconnecting(open_page, server_url):
    page = open_page(server_url, http_credentials={"username": "Ana", "password": "s3cret"})
    page.context.set_offline(True)
    press_keys(page, "a")
    expect(page.locator("#save-status")).to_have_text("Not saved yet")
    page.context.set_offline(False)
    page.reload()
    expect(page.locator("#save-status")).to_have_text("All saved")
    assert read_saved_rows("decisions", "phrase") == [("cavern tour",)]


def test_try_view_marks_mentions_by_code_point_offset(open_page, server_url):
    page = open_page(server_url)
    page.get_by_role("link", name="Try").click()
    page.get_by_label("Text").fill("😀 <b>A</b> sauna!")
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator("blockquote")).to_have_text("😀 <b>A</b> sauna!")
    expect(page.locator("mark")).to_have_text("sauna")
    expect(page.locator("main")).to_contain_text("Add reviews.csv")


@pytest.mark.parametrize(
    ("metrics", "expected"),
    [
        ({"measured_on": "notes that you labelled", "measured_on_gold": True}, "Measured on notes that you labelled"),
        ({"measured_on": "only starter texts", "measured_on_gold": False}, "Only starter texts"),
        # Version 0.2.0 wrote no measured_on_gold.
        ({"measured_on": "your gold test set"}, "Data: your gold test set"),
        ({"measured_on": "not measured on your data"}, "Data: not measured on your data"),
    ],
)
def test_models_view_describes_evaluation_data(open_page, metrics, expected):
    Paths("en").metrics.write_text(json.dumps(metrics))
    make_report()
    page = open_page()
    page.get_by_role("link", name="Models").click()
    expect(page.locator(".evaluation-data")).to_have_text(expected)


def test_choices_stored_by_version_0_2_0_are_restored(open_page):
    row = {"phrase": "cave tour", "decision": "reject", "tag": "", "group": "", "replaces": ""}
    row |= {"by": "Ana", "date": "2027-01-04T10:00:00.000Z"}
    stored = {"own": {'["decisions","cavetour"]': {"row": row, "state": "made"}}, "withdrawn": []}
    page = open_page()
    page.evaluate("json => localStorage.setItem(`tagscout ${location.pathname} assets/en`, json)", json.dumps(stored))
    page.reload()
    expect(locate_phrases(page)).to_have_text(["cavern tour", "crêpe class", FORMULA])
    expect(page.locator("#save-status")).to_have_text("1 not downloaded")


def test_content_security_policy_blocks_scripts_in_unescaped_data(open_page):
    markup = '<script>window.executed = 1</script><script src="data:text/javascript,window.executed=2"></script>'
    REPORT.write_text(REPORT.read_text("utf-8").replace("</body>", f"{markup}</body>"), "utf-8")
    assert open_page().evaluate("window.executed") is None


def test_content_security_policy_rejects_nonce_after_startup(open_page):
    append_script = """() => {
        const script = document.createElement("script");
        script.nonce = document.querySelector("script[type=module]").nonce;
        script.textContent = "window.executed = 1";
        document.body.append(script);
        return [script.nonce.length, window.executed];
    }"""
    assert open_page().evaluate(append_script) == [64, None]
